/* What equal.c proves of looma_step_chains and looma_finish_chains, and ../wots takes for them. */
#ifndef LOOMA_PROOFS_LANES_TERMS_H
#define LOOMA_PROOFS_LANES_TERMS_H

#include "core/lanes.h"
#include "hashing.h"
#include "with_terms.h"

/* The watched chain's value before the call. The harness fills it, as far as it follows it, and
 * shows it to the spec. */
static uint8_t *value_before;
static void remember_value(const uint8_t *values);
static u32 spec_value_before(void);

static u32 spec_ends(const uint8_t *values);

static bool covers_looma_step_chains(uint8_t *values, const looma_hasher *used,
                                     looma_address_type type, uint32_t key, const uint8_t *starts,
                                     unsigned step) {
  return used == &hasher;
}

static void reads_looma_step_chains(uint8_t *values, const looma_hasher *used,
                                    looma_address_type type, uint32_t key, const uint8_t *starts,
                                    unsigned step) {
  remember_value(values);
}

static bool promises_looma_step_chains(uint8_t *values, const looma_hasher *used,
                                       looma_address_type type, uint32_t key, const uint8_t *starts,
                                       unsigned step) {
  const u32 before = spec_value_before();
  uint8_t due = value_before[watched_byte];
  if (starts[watched_chain] <= step) {
    due = type == LOOMA_WOTS_PRF ? SPEC(chain_secret, N, before, key, watched_chain)
                                 : SPEC(chain_step, N, before, key, watched_chain, step);
  }
  return byte_at(values, WATCHED_OFFSET) == due;
}

static bool covers_looma_finish_chains(uint8_t *leaf, uint8_t *row, const looma_hasher *used,
                                       uint32_t key, const uint8_t *starts) {
  return used == &hasher;
}

static void reads_looma_finish_chains(uint8_t *leaf, uint8_t *row, const looma_hasher *used,
                                      uint32_t key, const uint8_t *starts) {
  remember_value(row + LOOMA_ADDRESS_BYTES);
}

static bool promises_looma_finish_chains(uint8_t *leaf, uint8_t *row, const looma_hasher *used,
                                         uint32_t key, const uint8_t *starts) {
  uint8_t *values = row + LOOMA_ADDRESS_BYTES;
  const bool stepped =
      promises_looma_step_chains(values, used, LOOMA_WOTS_HASH, key, starts, W - 2);
  return stepped & (leaf[watched_byte] == SPEC(leaf_from_ends, N, spec_ends(values), key));
}

#endif
