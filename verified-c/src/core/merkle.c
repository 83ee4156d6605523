#include "core/merkle.h"

#include "core/sha256.h"

#include <string.h>

void looma_parent(uint8_t *node, const looma_hasher *hasher, unsigned level, uint32_t index,
                  const uint8_t *left, const uint8_t *right) {
  const size_t n = hasher->params.n;
  const size_t size = LOOMA_ADDRESS_BYTES + 2 * n;
  uint8_t blocks[LOOMA_PADDED(LOOMA_ADDRESS_BYTES + 2 * LOOMA_MAX_N)];
  uint32_t state[LOOMA_STATE_WORDS];
  looma_address(blocks, hasher, LOOMA_TREE, 0, level, index);
  memcpy(blocks + LOOMA_ADDRESS_BYTES, left, n);
  memcpy(blocks + LOOMA_ADDRESS_BYTES + n, right, n);
  looma_sha256_pad(blocks, size);
  memcpy(state, hasher->midstate, sizeof state);
  looma_compress(hasher->backend, state, blocks, LOOMA_PADDED(size) / LOOMA_BLOCK_BYTES);
  looma_sha256_output(node, n, state);
}

/* Where a node is in a stored tree, counted in nodes. */
static size_t place(unsigned height, unsigned level, uint32_t index) {
  return ((size_t)2 << height) - ((size_t)2 << (height - level)) + index;
}

void looma_build_tree(uint8_t *tree, const looma_hasher *hasher, unsigned height) {
  const size_t n = hasher->params.n;
  /* clang-format off */
  for (unsigned level = 1; level <= height; level++)
    LOOMA_ASSIGNS(level, LOOMA_BYTES(tree, LOOMA_TREE_BYTES(&hasher->params, height)))
    LOOMA_INVARIANT(1 <= level && level <= height + 1) LOOMA_DECREASES(height + 1 - level)
  {
    const uint32_t width = 1U << (height - level);
    for (uint32_t index = 0; index < width; index++)
      LOOMA_ASSIGNS(index, LOOMA_BYTES(tree, LOOMA_TREE_BYTES(&hasher->params, height)))
      LOOMA_INVARIANT(index <= width) LOOMA_DECREASES(width - index)
    {
      const uint8_t *left = tree + place(height, level - 1, 2 * index) * n;
      looma_parent(tree + place(height, level, index) * n, hasher, level, index, left, left + n);
    }
  }
  /* clang-format on */
}

/* NOLINTBEGIN(misc-no-recursion): one level each time, and at most LOOMA_MAX_HEIGHT of them. */
void looma_node(uint8_t *node, const looma_hasher *hasher, const uint8_t *leaves, unsigned level,
                uint32_t index) {
  if (level == 0) {
    memcpy(node, leaves + index * hasher->params.n, hasher->params.n);
  } else {
    looma_inner_node(node, hasher, leaves, level, index);
  }
}

void looma_inner_node(uint8_t *node, const looma_hasher *hasher, const uint8_t *leaves,
                      unsigned level, uint32_t index) {
  uint8_t left[LOOMA_MAX_N];
  uint8_t right[LOOMA_MAX_N];
  looma_node(left, hasher, leaves, level - 1, 2 * index);
  looma_node(right, hasher, leaves, level - 1, 2 * index + 1);
  looma_parent(node, hasher, level, index, left, right);
}
/* NOLINTEND(misc-no-recursion) */

void looma_root_from_leaves(uint8_t *root, const looma_hasher *hasher, const uint8_t *leaves,
                            unsigned height) {
  looma_node(root, hasher, leaves, height, 0);
}

void looma_auth_path(uint8_t *path, const looma_params *params, const uint8_t *tree, uint32_t index,
                     unsigned height) {
  const size_t n = params->n;
  /* clang-format off */
  for (unsigned level = 0; level < height; level++)
    LOOMA_ASSIGNS(level, LOOMA_BYTES(path, height * n))
    LOOMA_INVARIANT(level <= height) LOOMA_DECREASES(height - level)
  {
    memcpy(path + level * n, tree + place(height, level, (index >> level) ^ 1) * n, n);
  }
  /* clang-format on */
}

void looma_root_from_path(uint8_t *root, const looma_hasher *hasher, const uint8_t *leaf,
                          uint32_t index, const uint8_t *path, unsigned height) {
  const size_t n = hasher->params.n;
  memcpy(root, leaf, n);
  /* clang-format off */
  for (unsigned level = 0; level < height; level++)
    LOOMA_ASSIGNS(level, LOOMA_BYTES(root, n))
    LOOMA_INVARIANT(level <= height) LOOMA_DECREASES(height - level)
  {
    const uint8_t *sibling = path + level * n;
    bool on_left = (index >> level) % 2 == 0;
    looma_parent(root, hasher, level + 1, index >> (level + 1), on_left ? root : sibling,
                 on_left ? sibling : root);
  }
  /* clang-format on */
}
