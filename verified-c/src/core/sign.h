/* Signing with one stored key. */
#ifndef LOOMA_CORE_SIGN_H
#define LOOMA_CORE_SIGN_H

#include "core/digest.h"
#include "core/hint.h"
#include "core/merkle.h"

/* A claimed key, and its batch. Two signatures from one key allow a forgery: `index` must come
 * from looma_claim, and the view must sign once. */
typedef struct {
  const looma_batch *batch;
  const uint8_t *tree; /* from looma_build_tree */
  looma_span sig_lt;
  uint32_t index;
  const uint8_t *chains; /* from looma_wots_keygen */
  const uint8_t *nonce;  /* n random bytes, secret until the signature leaves */
  bool loads_next;       /* signing also prefetches the next key; changes only the speed */
} looma_key_view;

#define LOOMA_KEY_OK(key, type)                                                                    \
  (LOOMA_READABLE(key, sizeof(looma_key_view)) && LOOMA_BATCH_OK((key)->batch) &&                  \
   (unsigned)(type) <= LOOMA_HYBRID_MISS && (key)->index < 1U << (key)->batch->header.height &&    \
   LOOMA_READABLE((key)->tree,                                                                     \
                  LOOMA_TREE_BYTES((key)->batch->header.params, (key)->batch->header.height)) &&   \
   (key)->sig_lt.length <= UINT16_MAX && LOOMA_SPAN_OK((key)->sig_lt) &&                           \
   LOOMA_READABLE((key)->chains, LOOMA_KEY_BYTES((key)->batch->header.params)) &&                  \
   LOOMA_READABLE((key)->nonce, (key)->batch->header.params->n))

/* The length of a signature. It is the same for every key of a batch. */
#define LOOMA_SIGNED_BYTES(batch, sig_lt, type)                                                    \
  (LOOMA_HIT_BYTES((batch)->header.params) +                                                       \
   ((type) != LOOMA_HYBRID_HIT) *                                                                  \
       (6 + (batch)->encoded.length + (batch)->header.height * (batch)->header.params->n +         \
        (sig_lt).length))

/* clang-format off */

/* The type to send, given the peer's hint (k is 0 if none came) and the batch's probes.
 * docs/protocol.md#choosing-the-type. */
looma_signature_type looma_choose_type(bool hybrid, const looma_hint_view *hint,
                                       const looma_probes *probes)
  LOOMA_REQUIRES(LOOMA_HINT_OK(hint))
  LOOMA_READS(probes, sizeof *probes)
  LOOMA_ENSURES((unsigned)LOOMA_RESULT <= LOOMA_HYBRID_MISS);

/* The signature that a key will make, without the contents of wots_sig and auth_path. That is
 * enough for looma_digest_start. */
void looma_plan_signature(looma_signature *signature, const looma_key_view *key,
                          looma_signature_type type)
  LOOMA_REQUIRES(LOOMA_KEY_OK(key, type))
  LOOMA_WRITES(signature, sizeof *signature)
  LOOMA_ENSURES(LOOMA_SIGNATURE_FRAME_OK(signature));

/* Signs a digest that was started from this key's plan for this type. Returns the length. */
size_t looma_sign_digest(uint8_t *out, const looma_key_view *key, looma_signature_type type,
                         const uint8_t *digest)
  LOOMA_REQUIRES(LOOMA_KEY_OK(key, type))
  LOOMA_READS(digest, key->batch->header.params->n)
  LOOMA_WRITES(out, LOOMA_SIGNED_BYTES(key->batch, key->sig_lt, type))
  LOOMA_ENSURES(LOOMA_RESULT == LOOMA_SIGNED_BYTES(key->batch, key->sig_lt, type));

/* Returns the length. */
size_t looma_sign_message(uint8_t *out, const looma_key_view *key, looma_signature_type type,
                          looma_purpose purpose, looma_span message)
  LOOMA_REQUIRES(LOOMA_KEY_OK(key, type) && LOOMA_SPAN_OK(message))
  LOOMA_WRITES(out, LOOMA_SIGNED_BYTES(key->batch, key->sig_lt, type))
  LOOMA_ENSURES(LOOMA_RESULT == LOOMA_SIGNED_BYTES(key->batch, key->sig_lt, type));

/* clang-format on */

#endif
