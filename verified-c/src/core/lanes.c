#include "core/lanes.h"

#include <string.h>

_Static_assert(LOOMA_LANE_VALUE_AT == LOOMA_ADDRESS_BYTES, "a lane's value follows its address");

/* Of the LOOMA_LANES chains that begin at `from`, adds those that need `step` to a list of `count`,
 * and returns its new length. Digits are random, so a branch here would often miss. */
static uint8_t select_chains(uint16_t *list, uint8_t count, const looma_params *params,
                             const uint8_t *starts, size_t from, unsigned step) {
  size_t to = params->chains - from < LOOMA_LANES ? params->chains : from + LOOMA_LANES;
  for (size_t chain = from; chain < to; chain++) {
    list[count] = (uint16_t)chain;
    count += starts[chain] <= step;
  }
  return count;
}

/* The block that all lanes of a step share. */
static void step_block(uint8_t block[LOOMA_BLOCK_BYTES], const looma_hasher *hasher,
                       looma_address_type type, uint32_t key, unsigned step) {
  memset(block, 0, LOOMA_BLOCK_BYTES);
  looma_address(block, hasher, type, key, 0, step);
  looma_sha256_pad(block, LOOMA_ADDRESS_BYTES + hasher->params.n);
}

void looma_step_chains(uint8_t *values, const looma_hasher *hasher, looma_address_type type,
                       uint32_t key, const uint8_t *starts, unsigned step) {
  uint8_t block[LOOMA_BLOCK_BYTES];
  uint16_t waiting[2 * LOOMA_LANES] = {0};
  step_block(block, hasher, type, key, step);

  looma_lanes lanes = {.midstate = hasher->midstate,
                       .block = block,
                       .n = hasher->params.n,
                       .chains = waiting,
                       .count = LOOMA_LANES};
  lanes.values = values;
  uint8_t count = 0;
  for (size_t from = 0; from < hasher->params.chains; from += LOOMA_LANES) {
    count = select_chains(waiting, count, &hasher->params, starts, from, step);
    if (count >= LOOMA_LANES) {
      looma_compress_lanes(hasher->backend, &lanes);
      for (size_t i = 0; i < LOOMA_LANES; i++) {
        waiting[i] = waiting[LOOMA_LANES + i];
      }
    }
    count %= LOOMA_LANES;
  }
  lanes.count = count;
  looma_compress_lanes(hasher->backend, &lanes);
}

void looma_finish_chains(uint8_t *leaf, uint8_t *row, const looma_hasher *hasher, uint32_t key,
                         const uint8_t *starts) {
  const looma_params *params = &hasher->params;
  const unsigned step = (1U << params->lg_w) - 2;
  uint8_t block[LOOMA_BLOCK_BYTES];
  uint16_t chains[LOOMA_LANES];
  uint32_t state[LOOMA_STATE_WORDS];
  step_block(block, hasher, LOOMA_WOTS_HASH, key, step);
  looma_address(row, hasher, LOOMA_WOTS_PK, key, 0, 0);
  looma_sha256_pad(row, LOOMA_ADDRESS_BYTES + LOOMA_WOTS_BYTES(params));
  memcpy(state, hasher->midstate, sizeof state);

  looma_lanes lanes = {.midstate = hasher->midstate,
                       .block = block,
                       .n = params->n,
                       .values = row + LOOMA_ADDRESS_BYTES,
                       .chains = chains,
                       .serial_state = state};
  size_t absorbed = 0;
  for (size_t from = 0; from < params->chains; from += LOOMA_LANES) {
    /* The chains before `from` have ended, so the blocks wholly before it are final. */
    size_t final = (LOOMA_ADDRESS_BYTES + from * params->n) / LOOMA_BLOCK_BYTES;
    lanes.count = select_chains(chains, 0, params, starts, from, step);
    lanes.serial_blocks = row + absorbed * LOOMA_BLOCK_BYTES;
    lanes.serial_count = final - absorbed;
    looma_compress_lanes(hasher->backend, &lanes);
    absorbed = final;
  }
  looma_compress(hasher->backend, state, row + absorbed * LOOMA_BLOCK_BYTES,
                 LOOMA_ROW_BYTES(params) / LOOMA_BLOCK_BYTES - absorbed);
  looma_sha256_output(leaf, params->n, state);
}
