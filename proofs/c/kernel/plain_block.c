/* Without SHA-NI, a block's rounds come in the standard's order. */
#ifdef PAIRED
#define UNINTERPRETED_HALVES
#else
#define UNKNOWN_ROUNDS
#endif
#include "kernel.h"

#include SOURCE_OF(ISA)

#include "wide_stubs.h"

void kernel_plain_block(void) {
  start();
  const uint32_t inputs[LANE_ROOM];
  const plain_state before = nondet_plain_state();
  fips_state last;
  RECORD(last = fips_rounds(PLAIN_STATE(before), lane_inputs(inputs)));
  const plain_state after = plain_block(before, inputs);
  CHECK(same_state(PLAIN_STATE(after), fips_add(last, PLAIN_STATE(before))),
        "the rounds are the standard's");
  REACHABLE(true);
}
