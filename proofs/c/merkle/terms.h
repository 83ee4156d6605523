/* What equal.c proves of whole trees and paths. ../oracles fits the callers' oracles to it. */
#ifndef LOOMA_PROOFS_MERKLE_TERMS_H
#define LOOMA_PROOFS_MERKLE_TERMS_H

#include "core/merkle.h"
#include "with_terms.h"

static uint8_t watched_level; /* of a path */

/* Where the spec finds some leaves, or those that looma_build_tree made a tree from. */
static u32 spec_leaves(const uint8_t *from, size_t size);

static bool covers_looma_root_from_leaves(uint8_t *out, const looma_hasher *used,
                                          const uint8_t *from, unsigned height) {
  return used == given_hasher();
}

static bool promises_looma_root_from_leaves(uint8_t *out, const looma_hasher *used,
                                            const uint8_t *from, unsigned height) {
  const u32 size = N << height;
  return out[watched_byte] == SPEC(root_from_leaves, N, spec_leaves(from, size), size, height);
}

static bool covers_looma_root_from_path(uint8_t *out, const looma_hasher *used, const uint8_t *from,
                                        uint32_t index, const uint8_t *siblings, unsigned height) {
  return used == given_hasher();
}

static bool promises_looma_root_from_path(uint8_t *out, const looma_hasher *used,
                                          const uint8_t *from, uint32_t index,
                                          const uint8_t *siblings, unsigned height) {
  return out[watched_byte] == SPEC(root_from_path, N, spec_view(from, N), index,
                                   spec_view(siblings, height * N), height);
}

static bool covers_looma_auth_path(uint8_t *out, const looma_params *params, const uint8_t *tree,
                                   uint32_t index, unsigned height) {
  return params == given_params();
}

static bool promises_looma_auth_path(uint8_t *out, const looma_params *params, const uint8_t *tree,
                                     uint32_t index, unsigned height) {
  const u32 room = spec_room(LOOMA_MAX_HEIGHT * N);
  const uint16_t at = (uint16_t)(watched_level * N + watched_byte);
  SPEC(auth_path, N, room, spec_leaves(tree, N << height), index, height);
  return watched_level >= height || out[at] == spec_wrote(room, at);
}

#endif
