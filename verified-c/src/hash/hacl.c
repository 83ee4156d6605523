/* HACL*'s verified SHA-256: Vale's assembly where the CPU has SHA-NI, and portable C elsewhere. */
#include "hash/kernel.h"

#include <pthread.h>
#include <string.h>

/* HACL* declares the second in an internal header only. Neither writes to `blocks`. */
void EverCrypt_AutoConfig2_init(void);
void EverCrypt_Hash_update_multi_256(uint32_t *state, uint8_t *blocks, uint32_t count);

static bool runs_here(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  return pthread_once(&once, EverCrypt_AutoConfig2_init) == 0;
}

static void compress(uint32_t state[LOOMA_STATE_WORDS], const uint8_t *blocks, size_t count) {
  const size_t most = UINT32_MAX / LOOMA_BLOCK_BYTES; /* HACL* counts bytes in 32 bits */
  while (count > 0) {
    size_t now = count < most ? count : most;
    EverCrypt_Hash_update_multi_256(state, (uint8_t *)blocks, (uint32_t)now);
    blocks += now * LOOMA_BLOCK_BYTES;
    count -= now;
  }
}

/* One lane at a time: the description in backend.h, word for word. */
static void compress_lanes(const looma_lanes *lanes) {
  for (size_t lane = 0; lane < lanes->count; lane++) {
    size_t chain = lanes->chains[lane];
    uint8_t *value = lanes->values + chain * lanes->n;
    uint8_t block[LOOMA_BLOCK_BYTES];
    uint32_t state[LOOMA_STATE_WORDS];
    memcpy(block, lanes->block, sizeof block);
    block[LOOMA_LANE_CHAIN_AT] = (uint8_t)(chain >> 8);
    block[LOOMA_LANE_CHAIN_AT + 1] = (uint8_t)chain;
    memcpy(block + LOOMA_LANE_VALUE_AT, value, lanes->n);
    memcpy(state, lanes->midstate, sizeof state);
    compress(state, block, 1);
    for (size_t i = 0; i < lanes->n; i++) {
      value[i] = (uint8_t)(state[i / 4] >> (24 - 8 * (i % 4)));
    }
  }
  compress(lanes->serial_state, lanes->serial_blocks, lanes->serial_count);
}

const looma_backend looma_backend_hacl = {"hacl", runs_here, compress, compress_lanes};
