#include "signer/load.h"

/* The addresses of the keys that this thread last loaded in each way. */
static _Thread_local struct {
  uintptr_t ahead, while_signing;
} loaded;

void looma_load_ahead(const uint8_t *chains, size_t size) {
  looma_touch(chains, size);
  loaded.ahead = (uintptr_t)chains;
}

size_t looma_load_and_sign(uint8_t *out, looma_key_view *key, looma_signature_type type,
                           looma_purpose purpose, looma_span message) {
  const uintptr_t address = (uintptr_t)key->chains;
  const size_t size = LOOMA_KEY_BYTES(key->batch->header.params);
  key->loads_next = loaded.ahead != address;
  if (key->loads_next) {
    if (loaded.while_signing != address) {
      looma_touch(key->chains, size);
    }
    loaded.while_signing = address + size;
  }
  return looma_sign_message(out, key, type, purpose, message);
}
