/* What stands for the functions of shani.h and shani.c in their callers' proofs. */
#ifndef LOOMA_PROOFS_SHANI_STUBS_H
#define LOOMA_PROOFS_SHANI_STUBS_H

#include "serial_terms.h"

#define SHANI_STATE(s)                                                                             \
  ((fips_state){(s).abef[3], (s).abef[2], (s).cdgh[3], (s).cdgh[2], (s).abef[1], (s).abef[0],      \
                (s).cdgh[1], (s).cdgh[0]})

static shani_state shani_state_of(fips_state s) {
  return (shani_state){{s.f, s.e, s.b, s.a}, {s.h, s.g, s.d, s.c}};
}

static shani_lane any_lane_in(fips_state s) {
  return (shani_lane){shani_state_of(s), {ANY_M128, ANY_M128, ANY_M128, ANY_M128}};
}

shani_state stub_shani_load_state(const uint32_t *words) {
  return shani_state_of(STATE_OF(words));
}

void stub_shani_store_state(uint32_t *words, shani_state s) {
  put_state(words, SHANI_STATE(s));
}

static fips_block block_at(const uint8_t *bytes) {
  fips_block block;
  for (size_t i = 0; i < 16; i++) {
    block.m[i] = MODEL_WORD(bytes[4 * i + 3], bytes[4 * i + 2], bytes[4 * i + 1], bytes[4 * i]);
  }
  return block;
}

static bool covers_shani_start(const uint8_t *block) {
  return __CPROVER_r_ok(block, 64);
}

static shani_lane promises_shani_start(shani_state state, fips_block block) {
#define FOUR(i)                                                                                    \
  {                                                                                                \
    block.m[i], block.m[(i) + 1], block.m[(i) + 2], block.m[(i) + 3]                               \
  }
  return (shani_lane){state, {FOUR(0), FOUR(4), FOUR(8), FOUR(12)}};
}

static bool covers_shani_block(const uint8_t *block) {
  return __CPROVER_r_ok(block, 64);
}

static fips_state promises_shani_block(fips_state state, fips_block block) {
  return fips_compress(state, block);
}

shani_state stub_shani_block(shani_state state, const uint8_t *block) {
  CHECK(covers_shani_block(block) && are_next(SHANI_STATE(state), block, 1),
        "it is the next block");
  return shani_state_of(promises_shani_block(SHANI_STATE(state), next_block()));
}

/* The weave does to its chains what wide_rounds does, and this to its serial lane. */
static shani_state promises_run_woven(shani_state state, const uint8_t *blocks, size_t count) {
  for (size_t i = 0; i + 1 < count; i++) {
    state = shani_block(state, blocks + 64 * i);
  }
  return state;
}

static bool covers_run_woven(size_t count) {
  return count == 4 || count == 8;
}

#ifndef OWN_QUAD_STUB
/* Outside the functions below, only the first quad is run. */
void stub_shani_quad(shani_lane *lane, size_t quad) {
  CHECK(quad == 0, "it is the first quad");
  const shani_state s = lane->state;
  const __m128i m = lane->words[0];
  lane->state = shani_state_of(fips_head(SHANI_STATE(s), m[0], m[1], m[2], m[3]));
}
#endif

void stub_run_one(shani_lane *lane) {
  const shani_lane in = *lane;
  const fips_block block = {{MODEL_REPEAT(0, in.words[0]), MODEL_REPEAT(0, in.words[1]),
                             MODEL_REPEAT(0, in.words[2]), MODEL_REPEAT(0, in.words[3])}};
  *lane = any_lane_in(fips_rest(SHANI_STATE(in.state), block));
}

void stub_run_pair(shani_lane *a, shani_lane *b) {
  CHECK(!__CPROVER_same_object(a, b), "the lanes are two");
  stub_run_one(a);
  stub_run_one(b);
}

#endif
