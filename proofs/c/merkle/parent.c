#include "parent_terms.h"
#include "trace.h"

static void remember(uint8_t *to, const uint8_t *value) {
  for (size_t i = 0; i < N; i++) {
    to[i] = value[i];
  }
}

#include "calls.inc"

void equal_parent(void) {
  start_tracing();
  make_room_for_children();
  call_looma_parent call = draw_looma_parent();
  call.node = (uint8_t *)(nondet_bool() ? call.node : nondet_bool() ? call.left : call.right);
  run_looma_parent(&call);
  check_looma_parent(&call);
  REACHABLE(call.node == call.right);
}
