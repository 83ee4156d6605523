/* The stubs that take a group through a wide kernel. A group is the chains that one vector holds,
 * from the one at `first` in the list.
 *
 * The vectors are arbitrary, and must pass unchanged from stub to stub. What the watched lane of
 * them holds is kept beside them, which spares the solver a choice among lanes at each bit. */
#ifndef LOOMA_PROOFS_WIDE_GROUPS_H
#define LOOMA_PROOFS_WIDE_GROUPS_H

#include "wide_terms.h"

static wide_lanes vectors;
static lane_view view;

static void any_wide_lanes(void) {
  any_lanes();
  watched_lane = any_up_to(WIDE_LANES - 1);
}

static bool group_has_watched(size_t first) {
  uint32_t places = 0;
  for (size_t i = 0; i < 16; i++) {
    places |= (uint32_t)is_watched(list[i]) << i;
  }
  return (places >> (16 - given.count + first) & ((1U << WIDE_LANES) - 1)) != 0;
}

static bool has_watched(const uint32_t *chains) {
  bool found = false;
  for (size_t lane = 0; lane < WIDE_LANES; lane++) {
    found |= is_watched(chains[lane]);
  }
  return found;
}

static bool covers_wide_assign(const looma_lanes *lanes, size_t first) {
  return lanes == &given && first < given.count && (first & (WIDE_LANES - 1)) == 0;
}

/* The lanes' chains are just those of the group, and lanes past its end repeat one before it. */
static bool promises_wide_assign(const uint32_t *chains, size_t first) {
  bool holds = has_watched(chains) == group_has_watched(first);
  bool found = false;
  for (size_t lane = 0; lane < WIDE_LANES; lane++) {
    holds &= may_advance(chains[lane]);
    found |= (first + lane < given.count) & is_watched(chains[lane]);
  }
  return holds & (found == has_watched(chains));
}

void stub_wide_assign(uint32_t *chains, const looma_lanes *lanes, size_t first) {
  CHECK(covers_wide_assign(lanes, first), "there is such a group");
  for (size_t lane = 0; lane < WIDE_LANES; lane++) {
    chains[lane] = nondet_u32();
  }
  ASSUME(promises_wide_assign(chains, first));
}

static void renew(wide_lanes *v) {
  *v = vectors = nondet_wide_lanes();
}

static void check_vectors(const wide_lanes *v) {
  CHECK(__CPROVER_equal(*v, vectors), "the vectors are as the last step left them");
}

void stub_wide_start(wide_lanes *v, const looma_lanes *lanes, const uint32_t *chains, size_t n) {
  CHECK(lanes == &given && covers_wide_start(lanes, chains, n), "the chains exist");
  const uint32_t chain = chains[watched_lane];
  __m128i value[2];
  for (size_t half = 0; half < N / 16; half++) {
    value[half] = model_load(values + chain * (size_t)N + 16 * half);
  }
  view = promises_wide_start(lanes, chain, value);
  renew(v);
}

void stub_wide_rounds(wide_lanes *v) {
  CHECK(covers_wide_rounds(v), "there are vectors");
  check_vectors(v);
  view.state = promises_wide_rounds(view.state, view.block);
  view.block = nondet_block();
  renew(v);
}

void stub_wide_finish(const wide_lanes *v, const looma_lanes *lanes, const uint32_t *chains,
                      size_t n) {
  CHECK(lanes == &given && covers_wide_finish(lanes, chains, n), "the chains exist");
  check_vectors(v);
  for (size_t half = 0; half < N / 16; half++) {
    model_store(values + chains[watched_lane] * (size_t)N + 16 * half,
                promises_wide_finish(lanes, view.state, half));
  }
  note_advanced(has_watched(chains));
}

#endif
