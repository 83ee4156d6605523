/* The digest that a one-time key signs. docs/protocol.md#digest.
 *
 * It is passed around as the whole SHA-256 output, of which the first n bytes count. Of a
 * signature, these functions read the nonce, the type, owner_id and pk_id. */
#ifndef LOOMA_CORE_DIGEST_H
#define LOOMA_CORE_DIGEST_H

#include "core/sha256.h"
#include "core/signature.h"

#define LOOMA_PREFIX_BYTES(p) ((p)->n + 62)
#define LOOMA_MAX_PREFIX_BYTES (LOOMA_MAX_N + 62)

/* It is not sent, so a signature made for one purpose fails for the other. */
typedef enum { LOOMA_PURPOSE_TLS = 0, LOOMA_PURPOSE_APPLICATION = 1 } looma_purpose;

/* clang-format off */

/* Writes what is hashed before the message, and returns its length. */
size_t looma_digest_prefix(uint8_t *out, const looma_signature *signature, looma_purpose purpose)
  LOOMA_REQUIRES(LOOMA_SIGNATURE_FRAME_OK(signature))
  LOOMA_WRITES(out, LOOMA_PREFIX_BYTES(signature->params))
  LOOMA_ENSURES(LOOMA_RESULT == LOOMA_PREFIX_BYTES(signature->params));

/* For a message in pieces: give each to looma_sha256_update, then call looma_sha256_final. */
void looma_digest_start(looma_sha256_state *sha, const looma_backend *backend,
                        const looma_signature *signature, looma_purpose purpose)
  LOOMA_REQUIRES(LOOMA_SIGNATURE_FRAME_OK(signature))
  LOOMA_WRITES(sha, sizeof *sha);

void looma_digest(uint8_t *digest, const looma_backend *backend, const looma_signature *signature,
                  looma_purpose purpose, looma_span message)
  LOOMA_REQUIRES(LOOMA_SIGNATURE_FRAME_OK(signature) && LOOMA_SPAN_OK(message))
  LOOMA_WRITES(digest, LOOMA_SHA256_BYTES);

/* clang-format on */

#endif
