/* What the verifier calls of WOTS+ and the tree. ../wots and ../merkle have their proofs. */
#ifndef LOOMA_PROOFS_ORACLE_TREE_H
#define LOOMA_PROOFS_ORACLE_TREE_H

#include "core/merkle.h"
#include "oracle.h"

/* A hasher counts as the arguments that it was made from. */
void stub_looma_hasher_init(looma_hasher *hasher, const looma_backend *backend,
                            const looma_params *params, const uint8_t *pk_seed) {
  hasher->params = *params;
  hasher->tree = string(pk_seed, params->n);
}

#define HASHER(hasher) ((hasher)->tree)

static uint64_t spec_hasher;

void IMPORT(use_hasher, u32 n, u32 lg_w, u32 pk_seed, u32 at_top) {
  CHECK(lg_w == 2 && at_top, "the spec's hasher is a batch's");
  spec_hasher = spec_string(pk_seed, n);
}

static oracle leaf_from_signature;
static oracle root_from_path;
static oracle root_from_leaves;
static shared leaf;
static shared root;
static bool spec_has_leaf;

void stub_looma_leaf_from_signature(uint8_t *out, const looma_hasher *hasher,
                                    const uint8_t *signature, const uint8_t *digest,
                                    uint32_t index) {
  CALL(&leaf_from_signature, HASHER(hasher), string(signature, LOOMA_WOTS_BYTES(&hasher->params)),
       index, string(digest, hasher->params.n));
  give(out, leaf, hasher->params.n);
}

u32 IMPORT(recover_leaf, u32 signature, u32 size, u32 index, u32 digest, u32 n) {
  CALL(&leaf_from_signature, spec_hasher, spec_string(signature, size), index,
       spec_string(digest, n));
  spec_has_leaf = true;
  return leaf.address;
}

void stub_looma_root_from_path(uint8_t *out, const looma_hasher *hasher, const uint8_t *from,
                               uint32_t index, const uint8_t *path, unsigned height) {
  size_t n = hasher->params.n;
  CALL(&root_from_path, HASHER(hasher), string(from, n), index, string(path, height * n), height);
  give(out, root, n);
}

u32 IMPORT(climb, u32 from, u32 n, u32 index, u32 path, u32 size, u32 height) {
  CALL(&root_from_path, spec_hasher, spec_string(from, n), index, spec_string(path, size), height);
  return root.address;
}

void stub_looma_root_from_leaves(uint8_t *out, const looma_hasher *hasher, const uint8_t *leaves,
                                 unsigned height) {
  CALL(&root_from_leaves, HASHER(hasher),
       string(leaves, LOOMA_LEAVES_BYTES(&hasher->params, height)), height);
  give(out, root, hasher->params.n);
}

u32 IMPORT(rebuild, u32 leaves, u32 size, u32 height) {
  CALL(&root_from_leaves, spec_hasher, spec_string(leaves, size), height);
  return root.address;
}

#endif
