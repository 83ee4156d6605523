/* Sixteen lanes of AVX-512 for the chains, while SHA-NI runs the serial lane between their rounds.
 *
 * Offered on AMD only. SHA-NI has no VEX encoding, and Intel cores are slow to switch between
 * such instructions and wide ones. */
#include "hash/kernel.h"

#if defined(__x86_64__)

#include "hash/shani.h"

#define WIDE __attribute__((target("avx512f,avx512bw,avx512vl,sha")))

/* With fewer chains than this, SHA-NI alone is quicker. */
#define FEWEST_CHAINS 6

typedef uint32_t wide __attribute__((vector_size(64)));

#define TERNARY(a, b, c, table)                                                                    \
  ((wide)_mm512_ternarylogic_epi32((__m512i)(a), (__m512i)(b), (__m512i)(c), table))

WIDE LOOMA_INLINE wide wide_choose(wide e, wide f, wide g) {
  return TERNARY(e, f, g, 0xCA);
}

WIDE LOOMA_INLINE wide wide_majority(wide a, wide b, wide c) {
  return TERNARY(a, b, c, 0xE8);
}

WIDE LOOMA_INLINE wide wide_xor(wide a, wide b, wide c) {
  return TERNARY(a, b, c, 0x96);
}

WIDE LOOMA_INLINE wide wide_swap_bytes(wide x) {
  const __m512i order = _mm512_set4_epi32(0x0c0d0e0f, 0x08090a0b, 0x04050607, 0x00010203);
  return (wide)_mm512_shuffle_epi8((__m512i)x, order);
}

WIDE LOOMA_INLINE void wide_zip32(wide *a, wide *b) {
  __m512i low = _mm512_unpacklo_epi32((__m512i)*a, (__m512i)*b);
  *b = (wide)_mm512_unpackhi_epi32((__m512i)*a, (__m512i)*b);
  *a = (wide)low;
}

WIDE LOOMA_INLINE void wide_zip64(wide *a, wide *b) {
  __m512i low = _mm512_unpacklo_epi64((__m512i)*a, (__m512i)*b);
  *b = (wide)_mm512_unpackhi_epi64((__m512i)*a, (__m512i)*b);
  *a = (wide)low;
}

WIDE LOOMA_INLINE wide wide_of(const uint32_t *x) {
  return (wide){x[0], x[1], x[2],  x[3],  x[4],  x[5],  x[6],  x[7],
                x[8], x[9], x[10], x[11], x[12], x[13], x[14], x[15]};
}

/* 16 bytes of every fourth lane's value. */
WIDE LOOMA_INLINE wide wide_gather(const uint8_t *values, const uint32_t *chains, size_t n) {
  __m512i row = _mm512_castsi128_si512(shani_load(values + chains[0] * n));
  row = _mm512_inserti32x4(row, shani_load(values + chains[4] * n), 1);
  row = _mm512_inserti32x4(row, shani_load(values + chains[8] * n), 2);
  return (wide)_mm512_inserti32x4(row, shani_load(values + chains[12] * n), 3);
}

WIDE LOOMA_INLINE void wide_scatter(uint8_t *values, const uint32_t *chains, size_t n, wide row) {
  _mm_storeu_si128((__m128i *)(values + chains[0] * n), _mm512_castsi512_si128((__m512i)row));
  _mm_storeu_si128((__m128i *)(values + chains[4] * n), _mm512_extracti32x4_epi32((__m512i)row, 1));
  _mm_storeu_si128((__m128i *)(values + chains[8] * n), _mm512_extracti32x4_epi32((__m512i)row, 2));
  _mm_storeu_si128((__m128i *)(values + chains[12] * n),
                   _mm512_extracti32x4_epi32((__m512i)row, 3));
}

#include "hash/wide.h"

/* Sixteen rounds of the chains, and between them `count` whole blocks of the serial lane. */
WIDE LOOMA_INLINE void run_pass(wide_lanes *v, size_t pass, bool last, shani_state *serial,
                                const uint8_t **block, size_t count) {
  shani_lane lane = {0};
  LOOMA_UNROLL
  for (size_t round = 0; round < 16; round++) {
    LOOMA_UNROLL
    for (size_t quad = round * count; quad < (round + 1) * count; quad++) {
      if (quad % 16 == 0) {
        lane = shani_start(*serial, *block);
        *block += LOOMA_BLOCK_BYTES;
      }
      shani_quad(&lane, quad % 16);
      if (quad % 16 == 15) {
        *serial = shani_add(lane.state, *serial);
      }
    }
    wide_round(v, pass, round, last);
  }
}

/* Advances the chains, and the serial lane by `count` blocks: 0, 4 or 8. */
WIDE LOOMA_INLINE void compress_sixteen(const looma_lanes *lanes, size_t n, size_t count) {
  const uint8_t *block = lanes->serial_blocks;
  shani_state serial = {0};
  if (count > 0) { /* the first block runs while the values are gathered */
    serial = shani_block(shani_load_state(lanes->serial_state), block);
    block += LOOMA_BLOCK_BYTES;
  }
  uint32_t chains[WIDE_LANES];
  wide_lanes v;
  wide_assign(chains, lanes, 0);
  wide_start(&v, lanes, chains, n);
  LOOMA_ROLL
  for (size_t pass = 0; pass < 3; pass++) {
    run_pass(&v, pass, false, &serial, &block, count / 4);
  }
  run_pass(&v, 3, true, &serial, &block, count / 8);
  if (count > 0) {
    shani_store_state(lanes->serial_state, serial);
  }
  wide_finish(&v, lanes, chains, n);
}

/* The serial lane normally has nothing, or the blocks that sixteen values fill. */
WIDE LOOMA_INLINE void compress_lanes_of(const looma_lanes *lanes, size_t n) {
  const size_t usual = LOOMA_LANES * n / LOOMA_BLOCK_BYTES;
  if (lanes->count >= FEWEST_CHAINS && lanes->serial_count == 0) {
    compress_sixteen(lanes, n, 0);
  } else if (lanes->count >= FEWEST_CHAINS && lanes->serial_count == usual) {
    compress_sixteen(lanes, n, usual);
  } else {
    looma_backend_shani.compress_lanes(lanes);
  }
}

WIDE static void compress_lanes(const looma_lanes *lanes) {
  if (lanes->n == 32) {
    compress_lanes_of(lanes, 32);
  } else {
    compress_lanes_of(lanes, 16);
  }
}

static void compress(uint32_t state[LOOMA_STATE_WORDS], const uint8_t *blocks, size_t count) {
  looma_backend_shani.compress(state, blocks, count);
}

static bool runs_here(void) {
  return __builtin_cpu_is("amd") && __builtin_cpu_supports("avx512bw") &&
         __builtin_cpu_supports("avx512vl") && looma_backend_shani.runs_here();
}

const looma_backend looma_backend_avx512 = {"avx512", runs_here, compress, compress_lanes};

#endif
