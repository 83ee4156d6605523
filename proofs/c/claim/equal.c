#include "compare.h"
#include "core/claim.h"

void equal_claim(void) {
  start();
  unsigned height = any_up_to(LOOMA_MAX_HEIGHT);
  uint32_t before = any_up_to(1U << height);
  _Atomic uint32_t used = before;
  uint32_t index;

  bool claimed = looma_claim(&index, &used, height);
  CHECK(claimed == SPEC(claim, before, height) && used == reported[0], "the counter is the spec's");
  CHECK(!claimed || index == reported[1], "the index is the spec's");
  REACHABLE(claimed);
  REACHABLE(!claimed);
}
