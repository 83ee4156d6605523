/* What select.c proves of select_chains, and equal.c then takes for it. */
#ifndef LOOMA_PROOFS_LANES_LIST_H
#define LOOMA_PROOFS_LANES_LIST_H

#include "chain_list.h"
#include "core/lanes.h"
#include "suite.h"

static bool covers_select_chains(chain_list list, const looma_params *params, const uint8_t *starts,
                                 size_t from, uint16_t chain) {
  looma_params suite = SUITE_COPY;
  suite.suite = params->suite;
  return __CPROVER_equal(*params, suite) & __CPROVER_r_ok(starts, CHAINS) &
         (from < CHAINS && from % LOOMA_LANES == 0) & (list.count < LOOMA_LANES) &
         (list.count + LOOMA_LANES <= list.room) & is_sound(list, CHAINS, chain) &
         (!has(list, chain) | (chain < from));
}

static bool promises_select_chains(chain_list list, uint8_t old_count, size_t from, uint16_t chain,
                                   bool was_listed, bool needs_step) {
  bool in_group = chain / LOOMA_LANES == from / LOOMA_LANES;
  return (list.count <= old_count + LOOMA_LANES) & is_sound(list, CHAINS, chain) &
         (has(list, chain) == (was_listed | (in_group & needs_step)));
}

#endif
