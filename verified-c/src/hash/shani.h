/* One SHA-256 compression in SHA-NI registers, cut into pieces that a kernel can interleave. */
#ifndef LOOMA_HASH_SHANI_H
#define LOOMA_HASH_SHANI_H

#include "hash/kernel.h"

#include <immintrin.h>

#define SHANI __attribute__((target("sha,sse4.1")))

/* The `shani` back end's two calls, which other kernels pass work to. */
void looma_shani_compress(uint32_t words[LOOMA_STATE_WORDS], const uint8_t *blocks, size_t count);
void looma_shani_compress_lanes(const looma_lanes *lanes);

/* The same source in AVX's encodings, which need fewer moves. */
void looma_shani_avx_compress_lanes(const looma_lanes *lanes);

/* The instructions want the state as two halves, each with its first word on top. */
typedef struct {
  __m128i abef, cdgh;
} shani_state;

typedef struct {
  shani_state state;
  __m128i words[4];
} shani_lane;

LOOMA_INLINE __m128i shani_load(const void *from) {
  return _mm_loadu_si128((const __m128i *)from);
}

SHANI LOOMA_INLINE __m128i shani_swap_bytes(__m128i words) {
  return _mm_shuffle_epi8(words, _mm_set_epi64x(0x0c0d0e0f08090a0b, 0x0405060700010203));
}

SHANI LOOMA_INLINE shani_state shani_load_state(const uint32_t *words) {
  __m128i dcba = _mm_shuffle_epi32(shani_load(words), 0x1B);
  __m128i hgfe = _mm_shuffle_epi32(shani_load(words + 4), 0x1B);
  return (shani_state){_mm_unpackhi_epi64(hgfe, dcba), _mm_unpacklo_epi64(hgfe, dcba)};
}

SHANI LOOMA_INLINE void shani_store_state(uint32_t *words, shani_state state) {
  __m128i dcba = _mm_unpackhi_epi64(state.cdgh, state.abef);
  __m128i hgfe = _mm_unpacklo_epi64(state.cdgh, state.abef);
  _mm_storeu_si128((__m128i *)words, _mm_shuffle_epi32(dcba, 0x1B));
  _mm_storeu_si128((__m128i *)(words + 4), _mm_shuffle_epi32(hgfe, 0x1B));
}

SHANI LOOMA_INLINE shani_state shani_add(shani_state a, shani_state b) {
  return (shani_state){_mm_add_epi32(a.abef, b.abef), _mm_add_epi32(a.cdgh, b.cdgh)};
}

SHANI LOOMA_INLINE shani_lane shani_start(shani_state state, const uint8_t *block) {
  return (shani_lane){
      state,
      {shani_swap_bytes(shani_load(block)), shani_swap_bytes(shani_load(block + 16)),
       shani_swap_bytes(shani_load(block + 32)), shani_swap_bytes(shani_load(block + 48))}};
}

/* Rounds 4 * quad to 4 * quad + 3, with a part of the message schedule. */
SHANI LOOMA_INLINE void shani_quad(shani_lane *lane, size_t quad) {
  __m128i *w = lane->words;
  __m128i input = _mm_add_epi32(w[quad % 4], shani_load(looma_round_constants + 4 * quad));
  shani_state *s = &lane->state;
  s->cdgh = _mm_sha256rnds2_epu32(s->cdgh, s->abef, input);
  s->abef = _mm_sha256rnds2_epu32(s->abef, s->cdgh, _mm_shuffle_epi32(input, 0x0E));
  if (quad >= 1 && quad <= 12) { /* three quads ahead, to hide its latency */
    __m128i last = w[(quad + 2) % 4];
    __m128i sum = _mm_sha256msg1_epu32(w[(quad + 3) % 4], w[quad % 4]);
    sum = _mm_add_epi32(sum, _mm_alignr_epi8(last, w[(quad + 1) % 4], 4));
    w[(quad + 3) % 4] = _mm_sha256msg2_epu32(sum, last);
  }
}

SHANI LOOMA_INLINE shani_state shani_block(shani_state state, const uint8_t *block) {
  shani_lane lane = shani_start(state, block);
  LOOMA_UNROLL
  for (size_t quad = 0; quad < 16; quad++) {
    shani_quad(&lane, quad);
  }
  return shani_add(lane.state, state);
}

/* What the lanes of one call have in common. */
typedef struct {
  shani_state midstate;
  shani_lane shared; /* after the first four rounds, which come before the chain's number */
} shani_common;

SHANI LOOMA_INLINE shani_common shani_share(const looma_lanes *lanes) {
  shani_common common;
  common.midstate = shani_load_state(lanes->midstate);
  common.shared = shani_start(common.midstate, lanes->block);
  shani_quad(&common.shared, 0);
  return common;
}

/* Replaces a chain's value, given the state after its last round. */
SHANI LOOMA_INLINE void shani_finish(const shani_common *common, uint8_t *values, size_t chain,
                                     size_t n, shani_state state) {
  const __m128i reverse = _mm_setr_epi8(15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0);
  state = shani_add(state, common->midstate);
  __m128i *value = (__m128i *)(values + chain * n);
  _mm_storeu_si128(value, _mm_shuffle_epi8(_mm_unpackhi_epi64(state.cdgh, state.abef), reverse));
  if (n == 32) {
    _mm_storeu_si128(value + 1,
                     _mm_shuffle_epi8(_mm_unpacklo_epi64(state.cdgh, state.abef), reverse));
  }
}

#endif
