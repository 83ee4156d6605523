/* The 64 rounds in vectors come in the standard's order. */
#define UNKNOWN_ROUNDS
#include "kernel.h"

#include SOURCE_OF(ISA)

#include "wide_stubs.h"

void kernel_wide_rounds(void) {
  start();
  watched_lane = any_up_to(WIDE_LANES - 1);
  wide_lanes v = nondet_wide_lanes();
  ASSUME(covers_wide_rounds(&v));
  fips_state expected;
  RECORD(expected = LANE_WORK(v, watched_lane));
  wide_rounds(&v);
  CHECK(same_state(TURNED_STATE(v.state, 0, [watched_lane]), expected),
        "the rounds are the standard's");
  REACHABLE(true);
}
