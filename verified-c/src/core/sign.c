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

/* Starts loading some sixteenths of the batch's next key. */
static void fetch(const looma_key_view *key, size_t from, size_t to) {
  size_t sixteenth = LOOMA_KEY_BYTES(key->batch->header.params) / 16;
  if (key->loads_next) {
    looma_prefetch(key->chains, (16 + from) * sixteenth, (16 + to) * sixteenth);
  }
}

/* A key has long left the CPU's caches, and streaming all of it is faster than gathering the part
 * that a digest selects. A CPU drops prefetches that come faster than memory answers, so each step
 * asks for a few. */
size_t looma_sign_message(uint8_t *out, const looma_key_view *key, looma_signature_type type,
                          looma_purpose purpose, looma_span message) {
  looma_signature signature;
  looma_sha256_state sha;
  uint8_t digest[LOOMA_SHA256_BYTES];
  fetch(key, 0, 3);
  looma_plan_signature(&signature, key, type);
  looma_digest_start(&sha, key->batch->hasher.backend, &signature, purpose);
  fetch(key, 3, 6);
  looma_sha256_update(&sha, message.data, message.length);
  fetch(key, 6, 8);
  looma_sha256_final(digest, &sha);
  fetch(key, 8, 10);
  size_t length = looma_sign_digest(out, key, type, digest);
  fetch(key, 10, 16);
  return length;
}
