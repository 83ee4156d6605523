/* Fed from a schedule, four chains each take the standard's rounds 4 to 63. */
#define UNINTERPRETED_ROUNDS
#include "kernel.h"

#include "hash/avx512.c"

#include "shani_stubs.h"
#include "wide_stubs.h"

void kernel_fed_rounds(void) {
  start();
  const uint32_t inputs[GROUP_ROOM];
  shani_state group[FED_GROUP];
  fips_state expected[FED_GROUP];
  for (size_t i = 0; i < FED_GROUP; i++) {
    const fips_state s = nondet_state();
    group[i] = shani_state_of(s);
    expected[i] = promises_fed_rounds(s, lane_inputs(inputs + schedule_place(i)));
  }
  ASSUME(covers_fed_rounds(inputs));
  fed_rounds(group, inputs);
  for (size_t i = 0; i < FED_GROUP; i++) {
    CHECK(same_state(SHANI_STATE(group[i]), expected[i]), "the rounds are the standard's");
  }
  REACHABLE(true);
}
