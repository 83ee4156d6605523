/* After looma_build_tree, the spec's node (level, index) is at STORED_AT(height, level, index).
 *
 * First, at each height, CBMC runs the loops: they write each inner node once, in stored order, as
 * the parent of two nodes that are already final, and write nothing else. Then the induction step:
 * if those two are the spec's nodes, so is their parent. */
#include "spec_side.h"

static uint8_t *tree;
static unsigned tree_height;
static size_t final_size;

/* Writes nothing, so that a write by looma_build_tree itself shows in the sampled byte. */
void stub_looma_parent(uint8_t *node, const looma_hasher *used, unsigned level, uint32_t index,
                       const uint8_t *left, const uint8_t *right) {
  CHECK(used == &hasher && 0 < level && level <= tree_height &&
            index < 1U << (tree_height - level) && node == tree + final_size &&
            final_size == STORED_AT(tree_height, level, index) &&
            left == tree + STORED_AT(tree_height, level - 1, 2 * index) && right == left + N &&
            right < node,
        "the next node is made from its children");
  final_size += N;
}

static void check_loops(unsigned height) {
  const size_t size = ((2U << height) - 1) * N;
  tree_height = height;
  tree = ANY_BYTES(size);
  final_size = N << height;
  size_t sampled_at = any_up_to(size - 1);
  uint8_t sampled_byte = tree[sampled_at];

  looma_build_tree(tree, &hasher, height);
  CHECK(final_size == size && tree[sampled_at] == sampled_byte, "the tree is complete");
  CHECK(LOOMA_TREE_ROOT(tree, &hasher.params, height) == tree + STORED_AT(height, height, 0),
        "the root is its last node");
}

void equal_build_tree(void) {
  start_tree();
  for (unsigned height = 0; height <= LOOMA_MAX_HEIGHT; height++) {
    check_loops(height);
  }

  unsigned height = any_up_to(LOOMA_MAX_HEIGHT);
  unsigned level = known_below = any_up_to(height);
  uint32_t index = any_up_to((1U << (height - level)) - 1);
  make_leaves(1U << height, 1U << height);
  uint8_t stored = level == 0 ? leaves[STORED_AT(height, 0, index) + watched_byte]
                              : spec_parent(level, index, SPEC_NODE(level - 1, 2 * index),
                                            SPEC_NODE(level - 1, 2 * index + 1));
  turn_to_spec();
  CHECK(stored == SPEC(node, N, leaves_address, leaves_size, level, index),
        "the stored node is the spec's");
  REACHABLE(level == LOOMA_MAX_HEIGHT);
}
