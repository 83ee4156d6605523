#include "core/params.h"
#include "hashing_inputs.h"

void safe_params_init(void) {
  looma_params_init(ANY(looma_params), nondet_u64(), nondet_u32());
  REACHABLE(true);
}
