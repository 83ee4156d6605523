#include "core/wots.h"
#include "hashing_inputs.h"

void safe_wots_keygen(void) {
  looma_wots_keygen(any_buffer(), any_buffer(), any_hasher(), any_buffer(), nondet_u32());
  REACHABLE(true);
}

void safe_wots_sign(void) {
  looma_wots_sign(any_buffer(), &any_hasher()->params, any_buffer(), any_buffer());
  REACHABLE(true);
}

void safe_leaf_from_signature(void) {
  looma_leaf_from_signature(any_buffer(), any_hasher(), any_buffer(), any_buffer(), nondet_u32());
  REACHABLE(true);
}
