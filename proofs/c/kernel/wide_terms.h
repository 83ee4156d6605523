/* The terms of wide_start and wide_finish, which their proofs and their stubs share. */
#ifndef LOOMA_PROOFS_WIDE_TERMS_H
#define LOOMA_PROOFS_WIDE_TERMS_H

#include "lane.h"

static bool covers_wide_finish(const looma_lanes *lanes, const uint32_t *chains, size_t n) {
  bool holds = n == N && __CPROVER_r_ok(lanes->midstate, 32);
  for (size_t lane = 0; lane < WIDE_LANES; lane++) {
    holds &= (chains[lane] <= UINT16_MAX) &
             (chains[lane] * (size_t)N + N <= __CPROVER_OBJECT_SIZE(lanes->values));
  }
  return holds && __CPROVER_POINTER_OFFSET(lanes->values) == 0;
}

static bool covers_wide_start(const looma_lanes *lanes, const uint32_t *chains, size_t n) {
  bool holds = covers_wide_finish(lanes, chains, n);
  for (size_t at = 0; at < 64; at++) {
    holds &= !is_zero_in_shared_block(at) || lanes->block[at] == 0;
  }
  return holds;
}

/* What one lane of a wide_lanes holds. */
typedef struct {
  fips_state state;
  fips_block block;
} lane_view;

/* Each lane loads its chain's value, and no more is loaded or stored. The lane then holds this. */
static lane_view promises_wide_start(const looma_lanes *lanes, uint32_t chain,
                                     const __m128i value[2]) {
  return (lane_view){STATE_OF(lanes->midstate), lane_block(lanes->block, (uint16_t)chain, value)};
}

/* Each lane stores this in a half of its chain's value, and no more is loaded or stored. */
static __m128i promises_wide_finish(const looma_lanes *lanes, fips_state last, size_t half) {
  return lane_result(last, STATE_OF(lanes->midstate), half);
}

#endif
