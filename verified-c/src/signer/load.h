/* Brings stored keys into the CPU's caches. Reading one from memory takes longer than signing with
 * it. Only the speed depends on any of this. */
#ifndef LOOMA_SIGNER_LOAD_H
#define LOOMA_SIGNER_LOAD_H

#include "core/sign.h"

/* For a key that this thread expects to sign with soon. */
void looma_load_ahead(const uint8_t *chains, size_t size);

/* looma_sign_message. Unless its key was loaded ahead, it loads the next one meanwhile. */
size_t looma_load_and_sign(uint8_t *out, looma_key_view *key, looma_signature_type type,
                           looma_purpose purpose, looma_span message);

#endif
