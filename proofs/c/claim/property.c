/* Other threads may raise the counter at any time, up to the number of keys. A call does no more
 * than that itself, and returns only the indices that its own step raised the counter past. The
 * counter passes each index once, so no index is given out twice. */
#include "core/claim.h"
#include "harness.h"

static _Atomic uint32_t used;
static uint32_t keys;

/* Any index. The proof looks at the runs in which this call's own steps do not pass it. */
static uint32_t not_taken;

void interfere(void) {
  uint32_t raised = nondet_u32();
  ASSUME(used <= raised && raised <= keys);
  used = raised;
}

uint32_t step(const void *object, uint32_t value) {
  CHECK(object == &used && used <= value && value <= keys,
        "the counter only rises, and stops at the end");
  uint32_t before = used;
  ASSUME(not_taken < before || not_taken >= value);
  used = value;
  return before;
}

static unsigned any_batch(void) {
  unsigned height = any_up_to(LOOMA_MAX_HEIGHT);
  keys = 1U << height;
  used = any_up_to(keys);
  not_taken = nondet_u32();
  return height;
}

void property_claim(void) {
  uint32_t index;
  bool claimed = looma_claim(&index, &used, any_batch());
  CHECK(!claimed || (index != not_taken && index < keys), "this call took the index itself");
  CHECK(claimed || used == keys, "a claim fails only when the keys are gone");
  REACHABLE(claimed);
  REACHABLE(!claimed);
}

void property_claim_rest(void) {
  uint32_t first = looma_claim_rest(&used, any_batch());
  CHECK(used == keys && (not_taken < first || not_taken >= keys),
        "this call took all that were left");
  REACHABLE(first < keys);
}
