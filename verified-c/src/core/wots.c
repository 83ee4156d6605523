#include "core/wots.h"

#include "core/digits.h"
#include "core/lanes.h"

#include <string.h>

/* Starts a row so that its values, after the address, are aligned. */
#define ROW_AT (LOOMA_BLOCK_BYTES - LOOMA_ADDRESS_BYTES)

/* A constant size lets the compiler copy in registers. */
static void copy_value(uint8_t *to, const uint8_t *from, size_t n) {
  if (n == 32) {
    memcpy(to, from, 32);
  } else {
    memcpy(to, from, 16);
  }
}

void looma_wots_keygen(uint8_t *key, uint8_t *leaf, const looma_hasher *hasher,
                       const uint8_t *sk_seed, uint32_t index) {
  static const uint8_t starts[LOOMA_MAX_CHAINS] = {0};
  const looma_params p = hasher->params;
  const size_t size = LOOMA_WOTS_BYTES(&p);
  const unsigned end = (1U << p.lg_w) - 1;
  /* Each step overwrites the secrets here, and the last leaves the chains' public ends. */
  _Alignas(LOOMA_BLOCK_BYTES) uint8_t space[ROW_AT + LOOMA_MAX_ROW_BYTES];
  uint8_t *values = space + ROW_AT + LOOMA_ADDRESS_BYTES;

  /* clang-format off */
  for (size_t chain = 0; chain < p.chains; chain++)
    LOOMA_ASSIGNS(chain, LOOMA_BYTES(space, sizeof space))
    LOOMA_INVARIANT(chain <= p.chains) LOOMA_DECREASES(p.chains - chain)
  {
    copy_value(values + chain * p.n, sk_seed, p.n);
  }
  /* The key's memory is cold, so each part of it is fetched during the step that fills it. */
  looma_prefetch(key, 0, size);
  looma_step_chains(values, hasher, LOOMA_WOTS_PRF, index, starts, 0);
  memcpy(key, values, size);
  for (unsigned position = 1; position < end; position++)
    LOOMA_ASSIGNS(position, LOOMA_BYTES(space, sizeof space), LOOMA_BYTES(key, LOOMA_KEY_BYTES(&p)))
    LOOMA_INVARIANT(1 <= position && position <= end) LOOMA_DECREASES(end - position)
  {
    looma_prefetch(key + position * size, 0, size);
    looma_step_chains(values, hasher, LOOMA_WOTS_HASH, index, starts, position - 1);
    memcpy(key + position * size, values, size);
  }
  /* clang-format on */
  looma_prefetch(key + end * size, 0, size);
  looma_finish_chains(leaf, space + ROW_AT, hasher, index, starts);
  memcpy(key + end * size, values, size);
  looma_scrub_stack();
}

void looma_wots_sign(uint8_t *signature, const looma_params *params, const uint8_t *key,
                     const uint8_t *digest) {
  const looma_params p = *params;
  uint8_t digits[LOOMA_MAX_CHAINS];
  looma_digits(digits, params, digest);
  /* clang-format off */
  for (size_t chain = 0; chain < p.chains; chain++)
    LOOMA_ASSIGNS(chain, LOOMA_BYTES(signature, LOOMA_WOTS_BYTES(&p)))
    LOOMA_INVARIANT(chain <= p.chains) LOOMA_DECREASES(p.chains - chain)
  {
    copy_value(signature + chain * p.n, key + (digits[chain] * p.chains + chain) * p.n, p.n);
  }
  /* clang-format on */
}

void looma_leaf_from_signature(uint8_t *leaf, const looma_hasher *hasher, const uint8_t *signature,
                               const uint8_t *digest, uint32_t index) {
  const looma_params *params = &hasher->params;
  uint8_t digits[LOOMA_MAX_CHAINS];
  _Alignas(LOOMA_BLOCK_BYTES) uint8_t space[ROW_AT + LOOMA_MAX_ROW_BYTES];
  uint8_t *values = space + ROW_AT + LOOMA_ADDRESS_BYTES;

  looma_digits(digits, params, digest);
  memcpy(values, signature, LOOMA_WOTS_BYTES(params));
  for (unsigned step = 0; step + 2 < 1U << params->lg_w; step++) {
    looma_step_chains(values, hasher, LOOMA_WOTS_HASH, index, digits, step);
  }
  looma_finish_chains(leaf, space + ROW_AT, hasher, index, digits);
}
