/* WOTS+ one-time keys. FIPS 205, section 5.
 *
 * A stored key is w rows, and row s holds every chain's value at position s. Signing reads one
 * value of each chain, and neighbours with equal digits then share a cache line.
 *
 * No branch or address depends on a seed or a chain value. They do depend on the digest, which
 * anyone can compute from the signature. */
#ifndef LOOMA_CORE_WOTS_H
#define LOOMA_CORE_WOTS_H

#include "core/address.h"

/* Makes key `index` of a batch: its secret chains and its public leaf. Algorithm 6. */
void looma_wots_keygen(uint8_t *key, uint8_t *leaf, const looma_hasher *hasher,
                       const uint8_t *sk_seed, uint32_t index)
    LOOMA_REQUIRES(LOOMA_HASHER_OK(hasher)) LOOMA_READS(sk_seed, hasher->params.n)
        LOOMA_WRITES(key, LOOMA_KEY_BYTES(&hasher->params)) LOOMA_WRITES(leaf, hasher->params.n);

/* Signs an n-byte digest by copying; equal to algorithm 7. A key must sign only once.
 * The time goes to reading the key, so a caller does well to prefetch it. */
void looma_wots_sign(uint8_t *signature, const looma_params *params, const uint8_t *key,
                     const uint8_t *digest) LOOMA_READS(params, sizeof *params)
    LOOMA_REQUIRES(LOOMA_PARAMS_OK(params)) LOOMA_READS(key, LOOMA_KEY_BYTES(params))
        LOOMA_READS(digest, params->n) LOOMA_WRITES(signature, LOOMA_WOTS_BYTES(params));

/* The leaf under which `signature` is key `index`'s signature of `digest`. Algorithm 8. */
void looma_leaf_from_signature(uint8_t *leaf, const looma_hasher *hasher, const uint8_t *signature,
                               const uint8_t *digest, uint32_t index)
    LOOMA_REQUIRES(LOOMA_HASHER_OK(hasher))
        LOOMA_READS(signature, LOOMA_WOTS_BYTES(&hasher->params))
            LOOMA_READS(digest, hasher->params.n) LOOMA_WRITES(leaf, hasher->params.n);

#endif
