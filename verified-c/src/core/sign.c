#include "core/sign.h"

#include "core/wots.h"

looma_signature_type looma_choose_type(bool hybrid, const looma_hint_view *hint,
                                       const looma_probes *probes) {
  if (!hybrid || hint->k == 0) {
    return LOOMA_DUAL;
  }
  return looma_bloom_contains(hint->bloom, hint->k, probes) ? LOOMA_HYBRID_HIT : LOOMA_HYBRID_MISS;
}

void looma_plan_signature(looma_signature *signature, const looma_key_view *key,
                          looma_signature_type type) {
  const looma_header *header = &key->batch->header;
  *signature = (looma_signature){.params = header->params,
                                 .type = type,
                                 .owner_id = header->owner_id,
                                 .batch_id = key->batch->id,
                                 .index = key->index,
                                 .nonce = key->nonce};
  if (type != LOOMA_HYBRID_HIT) {
    signature->header = key->batch->encoded;
    signature->auth_path.length = header->height * header->params->n;
    signature->sig_lt = key->sig_lt;
  }
}

size_t looma_sign_digest(uint8_t *out, const looma_key_view *key, looma_signature_type type,
                         const uint8_t *digest) {
  looma_signature signature;
  looma_plan_signature(&signature, key, type);
  looma_wots_sign(out + LOOMA_WOTS_SIG_AT(&signature), signature.params, key->chains, digest);
  if (type != LOOMA_HYBRID_HIT) {
    looma_auth_path(out + LOOMA_AUTH_PATH_AT(&signature), signature.params, key->tree, key->index,
                    key->batch->header.height);
  }
  return looma_frame_signature(out, &signature);
}

size_t looma_sign_message(uint8_t *out, const looma_key_view *key, looma_signature_type type,
                          looma_purpose purpose, looma_span message) {
  looma_signature signature;
  uint8_t digest[LOOMA_SHA256_BYTES];
  looma_plan_signature(&signature, key, type);
  looma_digest(digest, key->batch->hasher.backend, &signature, purpose, message);
  return looma_sign_digest(out, key, type, digest);
}
