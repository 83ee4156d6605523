/* ARMv8's SHA-2 instructions, two compressions interleaved. */
#include "hash/kernel.h"

#if defined(__AARCH64EL__)

#include <arm_neon.h>
#include <sys/auxv.h>

#if defined(__clang__)
#define SHA2 __attribute__((target("sha2")))
#else
#define SHA2 __attribute__((target("+crypto")))
#endif

typedef struct {
  uint32x4_t abcd, efgh;
  uint32x4_t words[4];
} armv8_lane;

SHA2 LOOMA_INLINE armv8_lane start(const uint32_t *state, const uint8_t *block) {
  armv8_lane lane = {.abcd = vld1q_u32(state), .efgh = vld1q_u32(state + 4)};
  LOOMA_UNROLL
  for (size_t i = 0; i < 4; i++) {
    lane.words[i] = vreinterpretq_u32_u8(vrev32q_u8(vld1q_u8(block + 16 * i)));
  }
  return lane;
}

SHA2 LOOMA_INLINE armv8_lane start_chain(const looma_lanes *lanes, size_t lane) {
  uint8_t block[LOOMA_BLOCK_BYTES];
  looma_lane_block(block, lanes, lane);
  return start(lanes->midstate, block);
}

/* Rounds 4 * quad to 4 * quad + 3, with a part of the message schedule. */
SHA2 LOOMA_INLINE void run_quad(armv8_lane *lane, size_t quad) {
  uint32x4_t *w = lane->words;
  uint32x4_t input = vaddq_u32(w[quad % 4], vld1q_u32(looma_round_constants + 4 * quad));
  uint32x4_t abcd = lane->abcd;
  lane->abcd = vsha256hq_u32(abcd, lane->efgh, input);
  lane->efgh = vsha256h2q_u32(lane->efgh, abcd, input);
  if (quad < 12) {
    w[quad % 4] = vsha256su1q_u32(vsha256su0q_u32(w[quad % 4], w[(quad + 1) % 4]),
                                  w[(quad + 2) % 4], w[(quad + 3) % 4]);
  }
}

SHA2 LOOMA_INLINE void run_pair(armv8_lane *a, armv8_lane *b) {
  LOOMA_UNROLL
  for (size_t quad = 0; quad < 16; quad++) {
    run_quad(a, quad);
    run_quad(b, quad);
  }
}

SHA2 LOOMA_INLINE void finish(uint32_t *state, const armv8_lane *lane) {
  vst1q_u32(state, vaddq_u32(lane->abcd, vld1q_u32(state)));
  vst1q_u32(state + 4, vaddq_u32(lane->efgh, vld1q_u32(state + 4)));
}

SHA2 LOOMA_INLINE void finish_chain(const looma_lanes *lanes, size_t lane, const armv8_lane *ran) {
  uint8_t *value = lanes->values + lanes->chains[lane] * lanes->n;
  uint32x4_t abcd = vaddq_u32(ran->abcd, vld1q_u32(lanes->midstate));
  uint32x4_t efgh = vaddq_u32(ran->efgh, vld1q_u32(lanes->midstate + 4));
  vst1q_u8(value, vrev32q_u8(vreinterpretq_u8_u32(abcd)));
  if (lanes->n == 32) {
    vst1q_u8(value + 16, vrev32q_u8(vreinterpretq_u8_u32(efgh)));
  }
}

SHA2 static void compress(uint32_t state[LOOMA_STATE_WORDS], const uint8_t *blocks, size_t count) {
  for (size_t i = 0; i < count; i++) {
    armv8_lane lane = start(state, blocks + i * LOOMA_BLOCK_BYTES);
    LOOMA_UNROLL
    for (size_t quad = 0; quad < 16; quad++) {
      run_quad(&lane, quad);
    }
    finish(state, &lane);
  }
}

SHA2 static void compress_lanes(const looma_lanes *lanes) {
  size_t done = 0;
  for (; done < lanes->serial_count && done < lanes->count; done++) {
    armv8_lane a = start(lanes->serial_state, lanes->serial_blocks + done * LOOMA_BLOCK_BYTES);
    armv8_lane b = start_chain(lanes, done);
    run_pair(&a, &b);
    finish(lanes->serial_state, &a);
    finish_chain(lanes, done, &b);
  }
  if (done < lanes->serial_count) {
    compress(lanes->serial_state, lanes->serial_blocks + done * LOOMA_BLOCK_BYTES,
             lanes->serial_count - done);
  }
  for (; done < lanes->count; done += 2) {
    size_t other = done + 1 < lanes->count ? done + 1 : done; /* an odd chain pairs with itself */
    armv8_lane a = start_chain(lanes, done);
    armv8_lane b = start_chain(lanes, other);
    run_pair(&a, &b);
    finish_chain(lanes, done, &a);
    finish_chain(lanes, other, &b);
  }
}

static bool runs_here(void) {
  return (getauxval(AT_HWCAP) & HWCAP_SHA2) != 0;
}

const looma_backend looma_backend_armv8 = {"armv8", runs_here, compress, compress_lanes};

#endif
