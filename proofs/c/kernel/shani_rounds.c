/* SHA-NI's rounds and schedule are FIPS 180-4's. */
#define UNINTERPRETED_ROUNDS
#include "kernel.h"

#include "hash/shani.c"

#include "shani_stubs.h"

void kernel_shani_parts(void) {
  fips_state s = nondet_state();
  fips_block block = nondet_block();
  CHECK(same_state(FIPS_IN_TWO(s, block), fips_work(s, block)), "the parts make the whole");
  REACHABLE(true);
}

/* A macro, since CBMC cannot hand Bitwuzla a lane that is passed by value. */
#define check_same_lane(real, stub)                                                                \
  CHECK(same_state(SHANI_STATE(real.state), SHANI_STATE(stub.state)),                              \
        "the rounds are the standard's")

void kernel_shani_block(void) {
  start();
  const uint32_t words[16];
  const fips_state s = nondet_state();
  ASSUME(covers_shani_block((const uint8_t *)words));
  const shani_state after = shani_block(shani_state_of(s), (const uint8_t *)words);
  fips_block block;
  for (size_t i = 0; i < 16; i++) {
    block.m[i] = SWAPPED(words[i]);
  }
  CHECK(same_state(SHANI_STATE(after), promises_shani_block(s, block)),
        "it is the compression function");
  REACHABLE(true);
}

void kernel_shani_moves(void) {
  start();
  uint8_t bytes[64];
  uint32_t real[8], stub[8];
  const fips_block block = block_at(bytes);
  const shani_state s = shani_state_of(nondet_state());
  ASSUME(covers_shani_start(bytes));
  const shani_lane lane = shani_start(s, bytes), expected = promises_shani_start(s, block);
  check_same_lane(lane, expected);
  for (size_t i = 0; i < 16; i++) {
    CHECK(lane.words[i / 4][i % 4] == expected.words[i / 4][i % 4], "the words are big-endian");
  }
  const fips_block kept = block_at(bytes);
  CHECK(PACK16(kept.m, 0) == PACK16(block.m, 0), "the block stays");
  shani_store_state(real, s);
  stub_shani_store_state(stub, s);
  const shani_state back = shani_load_state(real), back_due = stub_shani_load_state(stub);
  CHECK(same_state(STATE_OF(real), STATE_OF(stub)), "the state is stored in order");
  CHECK(same_state(SHANI_STATE(back), SHANI_STATE(back_due)), "the state is loaded in order");
  REACHABLE(true);
}

void kernel_shani_quad(void) {
  start();
  shani_lane real = any_lane_in(nondet_state());
  shani_lane stub = real;
  shani_quad(&real, 0);
  stub_shani_quad(&stub, 0);
  check_same_lane(real, stub);
  for (size_t i = 0; i < 16; i++) {
    CHECK(real.words[i / 4][i % 4] == stub.words[i / 4][i % 4], "the words stay");
  }
  REACHABLE(true);
}

void kernel_shani_one(void) {
  start();
  shani_lane real = any_lane_in(nondet_state());
  shani_lane stub = real;
  run_one(&real);
  stub_run_one(&stub);
  check_same_lane(real, stub);
  REACHABLE(true);
}

void kernel_shani_pair(void) {
  start();
  shani_lane real_a = any_lane_in(nondet_state()), real_b = any_lane_in(nondet_state());
  shani_lane stub_a = real_a, stub_b = real_b;
  run_pair(&real_a, &real_b);
  stub_run_pair(&stub_a, &stub_b);
  check_same_lane(real_a, stub_a);
  check_same_lane(real_b, stub_b);
  REACHABLE(true);
}
