/* SHA-256's padding and buffering, over a back end's compression function. FIPS 180-4. */
#ifndef LOOMA_CORE_SHA256_H
#define LOOMA_CORE_SHA256_H

#include "core/contract.h"
#include "hash/backend.h"

#define LOOMA_SHA256_BYTES 32

/* The size of a message of `size` bytes once padded. */
#define LOOMA_PADDED(size)                                                                         \
  (((size) + 8) / LOOMA_BLOCK_BYTES * LOOMA_BLOCK_BYTES + LOOMA_BLOCK_BYTES)

typedef struct {
  const looma_backend *backend;
  uint32_t state[LOOMA_STATE_WORDS];
  uint64_t length;
  uint8_t pending[LOOMA_BLOCK_BYTES]; /* the last length % 64 bytes */
} looma_sha256_state;

/* SHA-256 and the addresses are big-endian. */
static inline void looma_store_word(uint8_t *out, uint32_t word) {
  out[0] = (uint8_t)(word >> 24);
  out[1] = (uint8_t)(word >> 16 & 0xFF);
  out[2] = (uint8_t)(word >> 8 & 0xFF);
  out[3] = (uint8_t)(word & 0xFF);
}

void looma_sha256_init(looma_sha256_state *sha, const looma_backend *backend)
    LOOMA_WRITES(sha, sizeof *sha);

/* `data` may be NULL if `size` is 0. */
void looma_sha256_update(looma_sha256_state *sha, const uint8_t *data, size_t size)
    LOOMA_READS(data, size) LOOMA_WRITES(sha, sizeof *sha);

/* Writes 32 bytes. `sha` must be initialised again before another use. */
void looma_sha256_final(uint8_t *digest, looma_sha256_state *sha)
    LOOMA_WRITES(digest, LOOMA_SHA256_BYTES) LOOMA_WRITES(sha, sizeof *sha);

void looma_sha256(uint8_t *digest, const looma_backend *backend, const uint8_t *data, size_t size)
    LOOMA_READS(data, size) LOOMA_WRITES(digest, LOOMA_SHA256_BYTES);

/* Pads in place the `size` bytes that follow a message's first block. Section 5.1.1. */
void looma_sha256_pad(uint8_t *rest, size_t size) LOOMA_REQUIRES(size <= UINT16_MAX)
    LOOMA_REQUIRES(LOOMA_WRITABLE(rest, LOOMA_PADDED(size)))
        LOOMA_ASSIGNS(LOOMA_BYTES(rest + size, LOOMA_PADDED(size) - size));

/* The first `size` bytes of the digest that a final state stands for. */
void looma_sha256_output(uint8_t *digest, size_t size, const uint32_t *state)
    LOOMA_REQUIRES(size == 16 || size == 32) LOOMA_READS(state, LOOMA_SHA256_BYTES)
        LOOMA_WRITES(digest, size);

#endif
