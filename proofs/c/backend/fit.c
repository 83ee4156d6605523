/* terms.h follows from the kernels' proofs. Each of those begins with `any_lanes` and ends with
 * `check_lanes`. Here the two only note what they assume and what they check, and between them
 * stands a kernel that does anything. */
#include <stdbool.h>

static bool admitted = true, concluded = true;
#define __CPROVER_assume(condition) (admitted &= (condition))
#define __CPROVER_assert(condition, claim) (concluded &= (condition))

#define UNKNOWN_WORK
#define OWN_MEMORY
#include "kernel.h"
#include "terms.h"

#include "lanes.h"

#undef __CPROVER_assume
#undef __CPROVER_assert

static uint8_t value_byte(const __m128i *halves, uint8_t at) {
  return MODEL_BYTE(halves[at / 16], at % 16);
}

/* What the terms say that a listed chain's lane computes. */
static fips_state by_the_terms(uint16_t chain) {
  fips_block words = {{0}};
  for (uint8_t at = 0; at < LOOMA_BLOCK_BYTES; at++) {
    const uint8_t of_value = value_byte(value_before, (uint8_t)(at - LOOMA_LANE_VALUE_AT) % N);
    words.m[at / 4] = words.m[at / 4] << 8 | lane_byte(&given, chain, at, of_value);
  }
  return fips_compress(STATE_OF(given.midstate), words);
}

void fit_compress_lanes(void) {
  any_lanes();
  const uint16_t chain = (uint16_t)(watched_at / N);
  const bool is_listed = has(list_of(&given), chain);
  ASSUME(covers_looma_compress_lanes(&given, values_size / N, chain));
  CHECK(admitted, "the kernels' proofs assume no more than the core's stubs check");

  uint32_t result[LOOMA_STATE_WORDS];
  put_state(result, by_the_terms(chain));
  const __m128i stored[2] = {ANY_M128, ANY_M128};
  bool replaced[2] = {false, false};
  for (size_t half = 0; half < N / 16; half++) {
    if (nondet_bool()) {
      model_store(values + watched_at + 16 * half, stored[half]);
      replaced[half] = true;
    }
  }
  serial_done = nondet_u64();
  put_state(serial_state, nondet_state());
  check_lanes();
  ASSUME(admitted && concluded);

  for (uint8_t at = 0; at < N; at++) {
    CHECK(replaced[at / 16] == is_listed, "just the listed values are replaced");
    CHECK(!is_listed || value_byte(stored, at) == digest_byte(result, at),
          "the new value is as the terms say");
  }
  CHECK(serial_done == given.serial_count && same_state(STATE_OF(serial_state), due),
        "the serial lane has compressed each of its blocks");
  REACHABLE(is_listed && given.count == LOOMA_LANES && given.serial_count > 1000);
  REACHABLE(!is_listed && given.serial_state == NULL);
}
