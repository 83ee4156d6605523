/* What parent.c proves of looma_parent, and equal.c takes for it. The node may be either child. */
#ifndef LOOMA_PROOFS_MERKLE_PARENT_TERMS_H
#define LOOMA_PROOFS_MERKLE_PARENT_TERMS_H

#include "core/merkle.h"
#include "hashing.h"
#include "with_terms.h"

static uint8_t *children;
static u32 children_address;

/* Copies a value, as far as the harness follows it. */
static void remember(uint8_t *to, const uint8_t *value);

static void make_room_for_children(void) {
  children = ANY_BYTES(2 * N);
  children_address = spec_input(children, 2 * N);
}

static bool covers_looma_parent(uint8_t *node, const looma_hasher *used, unsigned level,
                                uint32_t index, const uint8_t *left, const uint8_t *right) {
  return used == &hasher && (node == left || !__CPROVER_same_object(node, left)) &&
         (node == right || !__CPROVER_same_object(node, right));
}

static void reads_looma_parent(uint8_t *node, const looma_hasher *used, unsigned level,
                               uint32_t index, const uint8_t *left, const uint8_t *right) {
  remember(children, left);
  remember(children + N, right);
}

static bool promises_looma_parent(uint8_t *node, const looma_hasher *used, unsigned level,
                                  uint32_t index, const uint8_t *left, const uint8_t *right) {
  return node[watched_byte] ==
         SPEC(parent, N, children_address, children_address + N, level, index);
}

#endif
