#include "core/marks.h"

looma_refusal looma_mark(_Atomic uint8_t *marks, uint32_t index) {
  uint8_t bit = (uint8_t)(1U << (index % 8));
  uint8_t before = atomic_fetch_or(marks + index / 8, bit);
  return (before & bit) == 0 ? LOOMA_ACCEPTED : LOOMA_KEY_REUSED;
}
