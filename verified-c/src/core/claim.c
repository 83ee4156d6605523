#include "core/claim.h"

/* Not an atomic add: that would count on past the end, and at last wrap round to key 0. */
bool looma_claim(uint32_t *index, _Atomic uint32_t *used, unsigned height) {
  uint32_t keys = UINT32_C(1) << height;
  uint32_t next = atomic_load(used);
  /* clang-format off */
  while (next < keys)
    LOOMA_ASSIGNS(next, *index, *used)
    LOOMA_INVARIANT(next <= *used && *used <= keys) LOOMA_DECREASES(keys - next)
  {
    if (atomic_compare_exchange_strong(used, &next, next + 1)) {
      *index = next;
      return true;
    }
  }
  /* clang-format on */
  return false;
}

uint32_t looma_claim_rest(_Atomic uint32_t *used, unsigned height) {
  return atomic_exchange(used, UINT32_C(1) << height);
}
