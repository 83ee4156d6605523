#include "core/lanes.h"
#include "hashing_inputs.h"

void safe_step_chains(void) {
  looma_step_chains(any_buffer(), any_hasher(), nondet_u32(), nondet_u32(), any_buffer(),
                    nondet_u32());
  REACHABLE(true);
}

void safe_finish_chains(void) {
  looma_finish_chains(any_buffer(), any_buffer(), any_hasher(), nondet_u32(), any_buffer());
  REACHABLE(true);
}
