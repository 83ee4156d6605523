/* Other threads may set marks at any time. A call only sets its own, and accepts exactly if its own
 * step found that mark clear. A mark is set once, so a key is accepted once. */
#include "core/marks.h"
#include "harness.h"

/* The byte that holds the key's mark. `step` allows no write to another. */
static _Atomic uint8_t *byte;
static uint8_t bit;
static bool set_by_this_call;

void interfere(void) {
  *byte |= nondet_u8();
}

uint32_t step(const void *object, uint32_t value) {
  uint8_t before = *byte;
  CHECK(object == byte && value == (before | bit), "the key's mark is set, and no other changes");
  set_by_this_call |= (before & bit) == 0;
  *byte = (uint8_t)value;
  return before;
}

void property_mark(void) {
  unsigned height = any_up_to(LOOMA_MAX_HEIGHT);
  uint32_t index = any_up_to((1U << height) - 1);
  _Atomic uint8_t *marks = (_Atomic uint8_t *)ANY_BYTES(LOOMA_MARKS_BYTES(height));
  byte = marks + index / 8;
  bit = (uint8_t)(1U << index % 8);

  looma_refusal refusal = looma_mark(marks, index);
  CHECK(refusal == (set_by_this_call ? LOOMA_ACCEPTED : LOOMA_KEY_REUSED),
        "only the call that sets the mark is accepted");
  CHECK((*byte & bit) != 0, "the key has a mark");
  REACHABLE(refusal == LOOMA_ACCEPTED);
  REACHABLE(refusal == LOOMA_KEY_REUSED);
}
