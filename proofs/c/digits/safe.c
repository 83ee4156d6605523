#include "core/digits.h"
#include "hashing_inputs.h"

void safe_digits(void) {
  const looma_params *params = &any_hasher()->params;
  looma_digits(ANY_BYTES(params->chains), params, ANY_BYTES(N));
  REACHABLE(true);
}
