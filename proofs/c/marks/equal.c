#include "compare.h"
#include "core/marks.h"

void equal_mark(void) {
  start();
  unsigned height = any_up_to(LOOMA_MAX_HEIGHT);
  uint32_t index = any_up_to((1U << height) - 1);
  size_t size = LOOMA_MARKS_BYTES(height);
  make_outputs(size);
  ASSUME(SAME_BYTES(c_out, spec_out, size) && c_out[index / 8] == spec_out[index / 8]);

  looma_refusal refusal = looma_mark((_Atomic uint8_t *)c_out, index);
  CHECK(refusal == SPEC(mark, spec_out_address, size, index), "the verdict is the spec's");
  CHECK(SAME_BYTES(c_out, spec_out, size), "the marks are the spec's");
  REACHABLE(refusal == LOOMA_ACCEPTED);
  REACHABLE(refusal == LOOMA_KEY_REUSED);
}
