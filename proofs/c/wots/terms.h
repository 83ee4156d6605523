/* What equal.c proves of signing and verifying. ../oracles fits the callers' oracles to it. */
#ifndef LOOMA_PROOFS_WOTS_TERMS_H
#define LOOMA_PROOFS_WOTS_TERMS_H

#include "core/wots.h"
#include "with_terms.h"

/* What looma_wots_keygen made the stored key from, beside the hasher. */
static uint32_t key_index;
static u32 sk_seed_address;

static bool covers_looma_wots_sign(uint8_t *out, const looma_params *params, const uint8_t *stored,
                                   const uint8_t *signed_digest) {
  return params == given_params();
}

static bool promises_looma_wots_sign(uint8_t *out, const looma_params *params,
                                     const uint8_t *stored, const uint8_t *signed_digest) {
  const u32 room = spec_room(WOTS_BYTES);
  SPEC(wots_sign, N, room, sk_seed_address, key_index, spec_view(signed_digest, N));
  return byte_at(out, WATCHED_OFFSET) == spec_wrote(room, WATCHED_OFFSET);
}

static bool covers_looma_leaf_from_signature(uint8_t *out, const looma_hasher *used,
                                             const uint8_t *values, const uint8_t *signed_digest,
                                             uint32_t index) {
  return used == given_hasher();
}

static bool promises_looma_leaf_from_signature(uint8_t *out, const looma_hasher *used,
                                               const uint8_t *values, const uint8_t *signed_digest,
                                               uint32_t index) {
  return out[watched_byte] == SPEC(leaf_from_signature, N, spec_view(values, WOTS_BYTES), index,
                                   spec_view(signed_digest, N));
}

#endif
