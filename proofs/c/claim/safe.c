#include "core/claim.h"
#include "inputs.h"

void safe_claim(void) {
  bool claimed = looma_claim(ANY(uint32_t), ANY(_Atomic uint32_t), nondet_u32());
  REACHABLE(claimed);
}

void safe_claim_rest(void) {
  looma_claim_rest(ANY(_Atomic uint32_t), nondet_u32());
  REACHABLE(true);
}
