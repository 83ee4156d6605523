/* The tree at every height, by induction on the level. */
#include "spec_side.h"

/* The terms of the two functions that are proved from each other. */
static bool covers_looma_node(uint8_t *node, const looma_hasher *used, const uint8_t *from,
                              unsigned level, uint32_t index) {
  return used == &hasher && from == leaves && is_known(level, index);
}

static bool promises_looma_node(uint8_t *node, const looma_hasher *used, const uint8_t *from,
                                unsigned level, uint32_t index) {
  return node[watched_byte] == SPEC_NODE(level, index);
}

static bool covers_looma_inner_node(uint8_t *node, const looma_hasher *used, const uint8_t *from,
                                    unsigned level, uint32_t index) {
  return used == &hasher && from == leaves;
}

static bool promises_looma_inner_node(uint8_t *node, const looma_hasher *used, const uint8_t *from,
                                      unsigned level, uint32_t index) {
  return promises_looma_node(node, used, from, level, index);
}

/* SPEC_NODE is the spec's function. This unfolds it once. */
static void define_node(unsigned level, uint32_t index) {
  turn_to_spec();
  ASSUME(SPEC_NODE(level, index) == SPEC(node, N, leaves_address, leaves_size, level, index));
}

/* Moves only the watched byte of a value, and leaves the others arbitrary. */
void *stub_memcpy(void *to, const void *from, size_t size) {
  CHECK(size == N && __CPROVER_r_ok(from, N) && !__CPROVER_same_object(to, from),
        "memcpy copies one value to another object");
  set_value(to, ((const uint8_t *)from)[watched_byte]);
  return to;
}

/* There may be more leaves than lie under the node. */
static uint8_t *node_leaves(size_t size) {
  uint32_t count = any_up_to(1 << LOOMA_MAX_HEIGHT);
  ASSUME(size <= count * N);
  return make_leaves(count, count);
}

static uint8_t *inner_node_leaves(size_t size) {
  return node_leaves(size);
}

static uint8_t *root_from_leaves_leaves(size_t size) {
  return make_leaves(size / N, size / N);
}

static uint8_t *auth_path_tree(size_t size) {
  return make_leaves((size / N + 1) / 2, size / N);
}

/* auth_path.safe has the exact size. */
static uint8_t *auth_path_path(size_t size) {
  return ANY_BYTES(LOOMA_MAX_HEIGHT * N);
}

#include "calls.inc"

void equal_node(void) {
  start_tree();
  const call_looma_node call = draw_looma_node();
  run_looma_node(&call);
  if (call.level == 0) {
    define_node(0, call.index);
  }
  check_looma_node(&call);
  REACHABLE(call.level == 0 && call.index == 4095);
}

void equal_inner_node(void) {
  start_tree();
  const call_looma_inner_node call = draw_looma_inner_node();
  known_below = call.level;
  run_looma_inner_node(&call);
  define_node(call.level, call.index);
  check_looma_inner_node(&call);
  REACHABLE(call.level == LOOMA_MAX_HEIGHT);
}

void equal_root_from_leaves(void) {
  start_tree();
  const call_looma_root_from_leaves call = draw_looma_root_from_leaves();
  run_looma_root_from_leaves(&call);
  check_looma_root_from_leaves(&call);
  REACHABLE(call.height == LOOMA_MAX_HEIGHT);
}

void equal_root_from_path(void) {
  start_tree();
  const call_looma_root_from_path call = draw_looma_root_from_path();
  run_looma_root_from_path(&call);
  turn_to_spec();
  check_looma_root_from_path(&call);
  REACHABLE(call.height == LOOMA_MAX_HEIGHT && call.index == 1234);
}

/* What building a tree is proved to leave, and looma_auth_path is given. */
static bool is_stored_node(const uint8_t *node, unsigned level, uint32_t index) {
  return node[watched_byte] == SPEC_NODE(level, index);
}

void equal_auth_path(void) {
  start_tree();
  const call_looma_auth_path call = draw_looma_auth_path();
  const unsigned level = watched_level = any_up_to(LOOMA_MAX_HEIGHT - 1) & 15;
  const uint32_t sibling = call.index >> level ^ 1;
  ASSUME(level >= call.height ||
         is_stored_node(leaves + STORED_AT(call.height, level, sibling), level, sibling));
  run_looma_auth_path(&call);
  check_looma_auth_path(&call);
  REACHABLE(level == LOOMA_MAX_HEIGHT - 1 && level < call.height);
}

/* The induction step over what build_tree.property shows of the loops. */
void equal_build_tree(void) {
  start_tree();
  unsigned height = any_up_to(LOOMA_MAX_HEIGHT);
  unsigned level = known_below = any_up_to(height);
  uint32_t index = any_up_to((1U << (height - level)) - 1);
  make_leaves(1U << height, 1U << height);
  uint8_t *node = ANY_BYTES(N);
  if (level == 0) {
    node[watched_byte] = leaves[STORED_AT(height, 0, index) + watched_byte];
  } else {
    const uint8_t *left = ANY_BYTES(2 * N);
    ASSUME(is_stored_node(left, level - 1, 2 * index) &&
           is_stored_node(left + N, level - 1, 2 * index + 1));
    looma_parent(node, &hasher, level, index, left, left + N);
  }
  define_node(level, index);
  CHECK(is_stored_node(node, level, index), "the stored node is the spec's");
  REACHABLE(level == LOOMA_MAX_HEIGHT);
}
