#include "core/marks.h"
#include "inputs.h"

void safe_mark(void) {
  looma_refusal refusal = looma_mark((_Atomic uint8_t *)any_buffer(), nondet_u32());
  REACHABLE(refusal == LOOMA_ACCEPTED);
}
