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
  ASSUME(covers_plain_block(inputs));
  fips_state expected;
  RECORD(expected = promises_plain_block(PLAIN_STATE(before), lane_inputs(inputs)));
  const plain_state after = plain_block(before, inputs);
  CHECK(same_state(PLAIN_STATE(after), expected), "the rounds are the standard's");
  REACHABLE(true);
}
