#include "core/address.h"

#include "core/sha256.h"

#include <string.h>

void looma_hasher_init(looma_hasher *hasher, const looma_backend *backend,
                       const looma_params *params, const uint8_t *pk_seed) {
  uint8_t block[LOOMA_BLOCK_BYTES] = {0};
  memcpy(block, pk_seed, params->n);
  looma_sha256_state sha;
  looma_sha256_init(&sha, backend);
  looma_compress(backend, sha.state, block, 1);

  hasher->params = *params;
  hasher->backend = backend;
  memcpy(hasher->midstate, sha.state, sizeof hasher->midstate);
  hasher->layer = 0;
  hasher->tree = 0;
}

void looma_address(uint8_t *address, const looma_hasher *hasher, looma_address_type type,
                   uint32_t key, uint32_t chain_or_height, uint32_t step_or_index) {
  uint64_t tree = hasher->tree;
  address[0] = hasher->layer;
  looma_store_word(address + 1, (uint32_t)(tree >> 32));
  looma_store_word(address + 5, (uint32_t)(tree & UINT32_MAX));
  address[9] = (uint8_t)type;
  looma_store_word(address + 10, key);
  looma_store_word(address + 14, chain_or_height);
  looma_store_word(address + 18, step_or_index);
}
