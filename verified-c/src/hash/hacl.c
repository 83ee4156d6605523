/* HACL*'s verified SHA-256: Vale's assembly where the CPU has SHA-NI, and portable C elsewhere. */
#include "hash/kernel.h"

#include <pthread.h>

/* HACL* declares the last two in internal headers only. Neither writes to `blocks`. */
void EverCrypt_AutoConfig2_init(void);
void EverCrypt_Hash_update_multi_256(uint32_t *state, uint8_t *blocks, uint32_t count);
void Hacl_SHA2_Scalar32_sha256_update_nblocks(uint32_t size, uint8_t *blocks, uint32_t *state);

static bool runs_here(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  return pthread_once(&once, EverCrypt_AutoConfig2_init) == 0;
}

/* HACL* counts bytes in 32 bits, so it gets one block at a time here. */
void looma_compress_portable(uint32_t state[LOOMA_STATE_WORDS], const uint8_t *blocks,
                             size_t count) {
  for (size_t i = 0; i < count; i++) {
    Hacl_SHA2_Scalar32_sha256_update_nblocks(LOOMA_BLOCK_BYTES,
                                             (uint8_t *)blocks + i * LOOMA_BLOCK_BYTES, state);
  }
}

static void compress(uint32_t state[LOOMA_STATE_WORDS], const uint8_t *blocks, size_t count) {
  for (size_t i = 0; i < count; i++) {
    EverCrypt_Hash_update_multi_256(state, (uint8_t *)blocks + i * LOOMA_BLOCK_BYTES, 1);
  }
}

/* One lane at a time: the description in backend.h, word for word. */
static void compress_lanes(const looma_lanes *lanes) {
  for (size_t lane = 0; lane < lanes->count; lane++) {
    uint8_t *value = lanes->values + lanes->chains[lane] * lanes->n;
    uint8_t block[LOOMA_BLOCK_BYTES];
    uint32_t state[LOOMA_STATE_WORDS];
    looma_lane_block(block, lanes, lane);
    memcpy(state, lanes->midstate, sizeof state);
    compress(state, block, 1);
    for (size_t i = 0; i < lanes->n; i++) {
      value[i] = (uint8_t)(state[i / 4] >> (24 - 8 * (i % 4)));
    }
  }
  compress(lanes->serial_state, lanes->serial_blocks, lanes->serial_count);
}

const looma_backend looma_backend_hacl = {"hacl", runs_here, compress, compress_lanes};
