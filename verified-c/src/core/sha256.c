#include "core/sha256.h"

#include <string.h>

#define LENGTH_BYTES 8

static void store_bit_length(uint8_t *out, uint64_t bytes) {
  looma_store_word(out, (uint32_t)(bytes >> 29 & UINT32_MAX));
  looma_store_word(out + 4, (uint32_t)((bytes & (UINT32_MAX >> 3)) << 3));
}

void looma_sha256_init(looma_sha256_state *sha, const looma_backend *backend) {
  static const uint32_t initial[LOOMA_STATE_WORDS] = {0x6a09e667, 0xbb67ae85, 0x3c6ef372,
                                                      0xa54ff53a, 0x510e527f, 0x9b05688c,
                                                      0x1f83d9ab, 0x5be0cd19};
  sha->backend = backend;
  for (size_t i = 0; i < LOOMA_STATE_WORDS; i++) {
    sha->state[i] = initial[i];
  }
  sha->length = 0;
}

void looma_sha256_update(looma_sha256_state *sha, const uint8_t *data, size_t size) {
  if (size == 0) {
    return;
  }
  size_t held = (size_t)(sha->length % LOOMA_BLOCK_BYTES);
  size_t room = LOOMA_BLOCK_BYTES - held;
  sha->length += size;
  if (size < room) {
    memcpy(sha->pending + held, data, size);
    return;
  }
  if (held > 0) {
    memcpy(sha->pending + held, data, room);
    looma_compress(sha->backend, sha->state, sha->pending, 1);
    data += room;
    size -= room;
  }
  size_t left = size % LOOMA_BLOCK_BYTES;
  if (size > left) {
    looma_compress(sha->backend, sha->state, data, size / LOOMA_BLOCK_BYTES);
  }
  if (left > 0) {
    memcpy(sha->pending, data + (size - left), left);
  }
}

void looma_sha256_final(uint8_t *digest, looma_sha256_state *sha) {
  size_t held = (size_t)(sha->length % LOOMA_BLOCK_BYTES);
  sha->pending[held] = 0x80;
  memset(sha->pending + held + 1, 0, LOOMA_BLOCK_BYTES - held - 1);
  if (held >= LOOMA_BLOCK_BYTES - LENGTH_BYTES) {
    looma_compress(sha->backend, sha->state, sha->pending, 1);
    memset(sha->pending, 0, LOOMA_BLOCK_BYTES);
  }
  store_bit_length(sha->pending + LOOMA_BLOCK_BYTES - LENGTH_BYTES, sha->length);
  looma_compress(sha->backend, sha->state, sha->pending, 1);
  looma_sha256_output(digest, LOOMA_SHA256_BYTES, sha->state);
}

void looma_sha256(uint8_t *digest, const looma_backend *backend, const uint8_t *data, size_t size) {
  looma_sha256_state sha;
  looma_sha256_init(&sha, backend);
  looma_sha256_update(&sha, data, size);
  looma_sha256_final(digest, &sha);
}

void looma_sha256_pad(uint8_t *rest, size_t size) {
  size_t length_at = LOOMA_PADDED(size) - LENGTH_BYTES;
  rest[size] = 0x80;
  memset(rest + size + 1, 0, length_at - size - 1);
  store_bit_length(rest + length_at, LOOMA_BLOCK_BYTES + size);
}

void looma_sha256_output(uint8_t *digest, size_t size, const uint32_t *state) {
  for (size_t i = 0; i < size / 4; i++) {
    looma_store_word(digest + 4 * i, state[i]);
  }
}
