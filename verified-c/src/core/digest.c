#include "core/digest.h"

size_t looma_digest_prefix(uint8_t *out, const looma_signature *signature, looma_purpose purpose) {
  static const char label[] = "LoomaSig";
  uint8_t *at = looma_put(out, signature->nonce, signature->params->n);
  at = looma_put(at, label, sizeof label - 1);
  at = looma_put_uint(at, 1, purpose);
  at = looma_put_uint(at, 1, signature->type);
  at = looma_put(at, signature->owner_id, LOOMA_OWNER_ID_BYTES);
  at = looma_put(at, signature->batch_id, LOOMA_BATCH_ID_BYTES);
  at = looma_put_uint(at, 4, signature->index);
  return (size_t)(at - out);
}

void looma_digest_start(looma_sha256_state *sha, const looma_backend *backend,
                        const looma_signature *signature, looma_purpose purpose) {
  uint8_t prefix[LOOMA_MAX_PREFIX_BYTES];
  size_t size = looma_digest_prefix(prefix, signature, purpose);
  looma_sha256_init(sha, backend);
  looma_sha256_update(sha, prefix, size);
}

void looma_digest(uint8_t *digest, const looma_backend *backend, const looma_signature *signature,
                  looma_purpose purpose, looma_span message) {
  looma_sha256_state sha;
  looma_digest_start(&sha, backend, signature, purpose);
  looma_sha256_update(&sha, message.data, message.length);
  looma_sha256_final(digest, &sha);
}
