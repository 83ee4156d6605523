/* Any looma_lanes that backend.h allows, with n = N, and what backend.h says must come of it. */
#ifndef LOOMA_PROOFS_KERNEL_LANES_H
#define LOOMA_PROOFS_KERNEL_LANES_H

#include "lane.h"

/* The values are a real object too, but their contents live here. One arbitrary chain is watched,
 * listed or not, so what holds for it holds for all. Any other value reads as anything. */
static uint8_t *values;
static size_t values_size, watched_at;
static uint32_t values_count;
static uint16_t watched_number;
static bool watched_is_listed;
static __m128i value_before[2], value_after[2]; /* in halves */
static bool is_stored[2];
static fips_state watched_last; /* its state after the last round */

/* 0 or 1 for a half of the watched value, and 2 for any other. */
static uint8_t watched_half(const void *pointer) {
  const size_t at = __CPROVER_POINTER_OFFSET(pointer);
  const uint8_t half = at == watched_at ? 0 : N == 32 && at == (watched_at | 16) ? 1 : 2;
  CHECK(__CPROVER_same_object(pointer, values) && (at & 15) == 0 && at < values_size,
        "an access lies within one value");
  CHECK(half == 2 || watched_is_listed, "only listed values are read or written");
  return half;
}

static __m128i model_load(const void *from) {
  const uint8_t half = watched_half(from);
  const __m128i any = ANY_M128;
  CHECK(half == 2 || !is_stored[half], "a value is read before it is replaced");
  return half == 0 ? value_before[0] : half == 1 ? value_before[1] : any;
}

static void model_store(void *to, __m128i x) {
  const uint8_t half = watched_half(to);
  CHECK(half != 0 || SAME_M128(x, value_after[0]), "a new value's first half is the standard's");
  CHECK(half != 1 || SAME_M128(x, value_after[1]), "a new value's second half is the standard's");
  is_stored[0] |= half == 0;
  is_stored[1] |= half == 1;
}

static looma_lanes given;
static uint32_t serial_state[8];
static sample samples[2];

/* Small inputs, with copies that the kernel cannot reach. */
static uint8_t block[64], block_was[64];
static uint16_t list[16], list_was[16];
static uint32_t midstate[8], midstate_was[8];
static looma_lanes given_was;

static void any_chains(uint16_t watched_chain) {
  const size_t count = given.count = any_up_to(16);
  const size_t room = values_count = any_up_to(1 << 16);
  /* The list ends where its array does, so a read past it is caught. */
  const size_t first = 16 - count;
  watched_is_listed = false;
  for (size_t i = 0; i < 16; i++) {
    list_was[i] = list[i] = nondet_u16();
    ASSUME(i < first || list[i] < room);
    bool here = i >= first && list[i] == watched_chain;
    ASSUME(!here || !watched_is_listed); /* no chain is listed twice, so neither is this one */
    watched_is_listed |= here;
  }
  given.chains = list + first;
  given.values = values = ANY_BYTES(values_size = room * N);
  given.n = N;
  watched_number = watched_chain;
  watched_at = watched_chain * (size_t)N;
  samples[0] = any_sample(values, room * N);
}

static void any_lanes(void) {
  start();
  const uint16_t watched_chain = nondet_u16();
  any_chains(watched_chain);
  for (size_t i = 0; i < 64; i++) {
    block_was[i] = block[i] = is_zero_in_shared_block(i) ? 0 : nondet_u8();
  }
  put_state(midstate, nondet_state());
  put_state(midstate_was, STATE_OF(midstate));
  given.block = block;
  given.midstate = midstate;

  any_serial(nondet_u64());
  put_state(serial_state, due);
  const bool unused = serial_total == 0 && nondet_bool();
  given.serial_state = unused ? NULL : serial_state;
  given.serial_blocks = unused ? NULL : serial;
  given.serial_count = serial_total;

  is_stored[0] = is_stored[1] = false;
  value_before[0] = ANY_M128;
  value_before[1] = ANY_M128;
  recording = true, fact = WATCHED_FACT;
  const fips_block watched_block = lane_block(block, watched_chain, value_before);
  watched_last = fips_work(STATE_OF(midstate), watched_block);
  recording = false;
  value_after[0] = lane_result(watched_last, STATE_OF(midstate), 0);
  value_after[1] = lane_result(watched_last, STATE_OF(midstate), 1);

  samples[1] = any_sample(serial, 64 * serial_total);
  given_was = given;
}

static bool is_watched(size_t chain) {
  return chain == watched_number;
}

/* A lane may take this chain. */
static bool may_advance(size_t chain) {
  return (chain < values_count) & (watched_is_listed | !is_watched(chain));
}

static void note_advanced(bool is_here) {
  is_stored[0] |= is_here;
  is_stored[1] |= is_here && N == 32;
}

static bool has_advanced(bool advanced) {
  return (is_stored[0] == advanced) & (is_stored[1] == (advanced && N == 32));
}

static void check_progress(bool advanced, size_t blocks) {
  CHECK(has_advanced(advanced & watched_is_listed), "each listed value is replaced");
  CHECK(serial_done == blocks && same_state(STATE_OF(serial_state), due),
        "the serial state is as backend.h says");
  for (size_t i = 0; i < 2; i++) {
    check_untouched(samples[i]);
  }
  for (size_t i = 0; i < 64; i++) {
    CHECK(block[i] == block_was[i] && midstate[i % 8] == midstate_was[i % 8] &&
              list[i % 16] == list_was[i % 16],
          "the inputs stay");
  }
  CHECK(__CPROVER_equal(given, given_was), "the description stays");
}

static void check_lanes(void) {
  check_progress(true, serial_total);
}

#endif
