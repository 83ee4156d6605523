#include "core/merkle.h"
#include "trace.h"

void equal_parent(void) {
  start_tracing();
  uint8_t *left = ANY_BYTES(N);
  uint8_t *right = ANY_BYTES(N);
  uint8_t *node = nondet_bool() ? ANY_BYTES(N) : nondet_bool() ? left : right;
  unsigned level = any_up_to(LOOMA_MAX_HEIGHT);
  uint32_t index = nondet_u32();
  uint8_t children[2 * N];
  for (size_t i = 0; i < N; i++) {
    children[i] = left[i];
    children[N + i] = right[i];
  }

  looma_parent(node, &hasher, level, index, left, right);
  u32 before = spec_input(children, sizeof children);
  CHECK(node[watched_byte] == SPEC(traced_parent, N, before, before + N, level, index),
        "the node is the spec's");
  REACHABLE(node == right);
}
