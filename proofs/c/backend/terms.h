/* backend.h's two calls, as the core's stubs take them. fit.c shows that the kernels' proofs assume
 * no more than this, and conclude no less. */
#ifndef LOOMA_PROOFS_BACKEND_TERMS_H
#define LOOMA_PROOFS_BACKEND_TERMS_H

#include "chain_list.h"
#include "fips180.h"
#include "hash/backend.h"

#define APART(left, right) (!__CPROVER_same_object(left, right))

/* The state may lie before the blocks in one structure. */
static bool covers_looma_compress(const uint32_t *state, const uint8_t *blocks, size_t count) {
  const size_t state_size = LOOMA_STATE_WORDS * sizeof *state;
  return count <= (size_t)1 << 44 && __CPROVER_w_ok(state, state_size) &&
         __CPROVER_r_ok(blocks, count * LOOMA_BLOCK_BYTES) &&
         (APART(state, blocks) ||
          __CPROVER_POINTER_OFFSET(state) + state_size <= __CPROVER_POINTER_OFFSET(blocks));
}

static chain_list list_of(const looma_lanes *lanes) {
  return (chain_list){lanes->chains, LOOMA_LANES, (uint8_t)lanes->count};
}

/* Whether an input lies apart from all that the kernel writes. */
static bool is_only_read(const looma_lanes *lanes, const void *object) {
  return APART(object, lanes->values) &&
         (lanes->serial_count == 0 || APART(object, lanes->serial_state));
}

/* For `room` values, and any one chain. */
static bool covers_looma_compress_lanes(const looma_lanes *lanes, size_t room, uint16_t chain) {
  bool holds = (lanes->n == 16 || lanes->n == 32) && lanes->count <= LOOMA_LANES &&
               room <= UINT16_MAX && __CPROVER_w_ok(lanes->values, room * lanes->n) &&
               __CPROVER_r_ok(lanes->block, LOOMA_BLOCK_BYTES);
  holds &= is_sound(list_of(lanes), room, chain);
  for (size_t i = 0; i < 32; i++) {
    holds &= (lanes->block[LOOMA_LANE_CHAIN_AT + i % 2] == 0) &
             (i >= lanes->n || lanes->block[LOOMA_LANE_VALUE_AT + i] == 0);
  }
  holds &= is_only_read(lanes, lanes) & is_only_read(lanes, lanes->block) &
           is_only_read(lanes, lanes->chains) & is_only_read(lanes, lanes->midstate);
  return holds &
         (lanes->serial_count == 0 ||
          (APART(lanes->serial_state, lanes->values) &&
           covers_looma_compress(lanes->serial_state, lanes->serial_blocks, lanes->serial_count)));
}

/* Byte `at` of the block that a listed chain's lane compresses, given the byte of the chain's value
 * that may land there. The new value is `digest_byte` of the result. */
static uint8_t lane_byte(const looma_lanes *lanes, uint16_t chain, uint8_t at, uint8_t of_value) {
  if (at == LOOMA_LANE_CHAIN_AT || at == LOOMA_LANE_CHAIN_AT + 1) {
    return (uint8_t)(at == LOOMA_LANE_CHAIN_AT ? chain >> 8 : chain);
  }
  const bool in_value = LOOMA_LANE_VALUE_AT <= at && at < LOOMA_LANE_VALUE_AT + lanes->n;
  return in_value ? of_value : lanes->block[at];
}

#endif
