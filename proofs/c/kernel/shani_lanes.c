/* SHA-NI's kernels deal chains and serial blocks to their rounds as backend.h says. */
#define UNKNOWN_PARTS
#define OWN_MEMORY
#include "kernel.h"

#include "hash/shani.c"

#include "lanes_terms.h"
#include "shani_stubs.h"

#include "shani_common.h"

static uint32_t watched_place; /* bit i: the watched chain is at list[i] */

/* A serial block's contents are drawn when the kernel comes to it. */
shani_lane stub_shani_start(shani_state state, const uint8_t *from) {
  CHECK(covers_shani_start(from), "there is a block");
  if (from == block) {
    return promises_shani_start(state, block_at(block));
  }
  CHECK(are_next(SHANI_STATE(state), from, 1), "it is the next block");
  return promises_shani_start(state, next_block());
}

static void any_shani_lanes(void) {
  any_lanes();
  watched_place = 0;
  for (size_t i = 0; i < 16; i++) {
    watched_place |= (uint32_t)(is_watched(list[i])) << i;
  }
  expect_common();
}

#define PACK_SHANI(s) (PACK_AT((s).abef, 0) | PACK_AT((s).cdgh, 0) << 128)

static void check_common(const shani_common *common) {
  const shani_common x = *common;
  const shani_common y = expected;
  bool same = PACK_SHANI(x.midstate) == PACK_SHANI(y.midstate) &&
              PACK_SHANI(x.shared.state) == PACK_SHANI(y.shared.state);
  for (size_t i = 0; i < 4; i++) {
    same &= SAME_M128(x.shared.words[i], y.shared.words[i]);
  }
  CHECK(same, "the chains start from the shared block and the midstate");
}

void kernel_shani_share(void) {
  any_shani_lanes();
  const shani_common real = shani_share(&given);
  expected = stub_shani_share(&given);
  check_common(&real);
  check_progress(false, 0);
  REACHABLE(true);
}

void kernel_shani_finish(void) {
  any_shani_lanes();
  shani_common common;
  const size_t chain = nondet_u64();
  const fips_state last = nondet_state();
  ASSUME(covers_shani_finish(&common, values, chain, N, last));
  expected = common;
  shani_finish(&common, values, chain, N, shani_state_of(last));
  CHECK(promises_shani_finish(chain, false), "just that value is replaced");
  check_common(&common);
  check_progress(is_watched(chain), 0);
  REACHABLE(is_watched(chain) && chain == 65535);
}

/* The terms of the three steps, which each take `count` chains of the list. */
static bool step_has_watched(const uint16_t *chains, size_t count) {
  return (watched_place >> (__CPROVER_POINTER_OFFSET(chains) >> 1 & 15) & ((1U << count) - 1)) != 0;
}

static bool covers_step(const uint8_t *to, const uint16_t *chains, size_t n, size_t count) {
  const size_t offset = __CPROVER_POINTER_OFFSET(chains), place = offset >> 1;
  return to == values && n == N && __CPROVER_same_object(chains, list) && (offset & 1) == 0 &&
         place + given.count >= 16 && place + count <= 16 &&
         PACK16(list, 0) == PACK16(list_was, 0) &&
         !(is_stored[0] && step_has_watched(chains, count));
}

#define STEP_TERMS(step, count)                                                                    \
  static bool covers_##step(const uint8_t *to, const uint16_t *chains, size_t n) {                 \
    return covers_step(to, chains, n, count);                                                      \
  }                                                                                                \
  static bool promises_##step(const uint16_t *chains, bool was_stored) {                           \
    return has_advanced(was_stored | step_has_watched(chains, count));                             \
  }                                                                                                \
  static void follow_##step(const shani_common *common, uint8_t *to, const uint16_t *chains,       \
                            size_t n) {                                                            \
    check_common(common);                                                                          \
    CHECK(covers_##step(to, chains, n), "the chains are a new part of the list");                  \
    const bool was_stored = is_stored[0];                                                          \
    note_advanced(step_has_watched(chains, count));                                                \
    CHECK(promises_##step(chains, was_stored), "the stub keeps to the proof");                     \
  }

/* `call` runs the step at any place in any list, after any earlier steps. */
#define PROVE_STEP(step, call, blocks)                                                             \
  void kernel_shani_##step(void) {                                                                 \
    any_shani_lanes();                                                                             \
    const shani_common common = expected;                                                          \
    const uint16_t *chains = list + any_up_to(15);                                                 \
    const bool was_stored = watched_is_listed && nondet_bool();                                    \
    const size_t first = serial_done = nondet_u64();                                               \
    note_advanced(was_stored);                                                                     \
    ASSUME(covers_##step(values, chains, N) && first <= serial_total &&                            \
           blocks <= serial_total - first);                                                        \
    call;                                                                                          \
    CHECK(promises_##step(chains, was_stored), "just those values are replaced");                  \
    check_common(&common);                                                                         \
    check_progress(is_stored[0], first + blocks);                                                  \
    REACHABLE(is_stored[0] && !was_stored && given.count == 11 && first > 1000);                   \
  }

STEP_TERMS(advance_one, 1)
STEP_TERMS(advance_pair, 2)
STEP_TERMS(advance_beside, 1)

PROVE_STEP(advance_one, advance_one(&common, values, chains, N), 0)
PROVE_STEP(advance_pair, advance_pair(&common, values, chains, N), 0)
PROVE_STEP(advance_beside,
           stub_shani_store_state(serial_state,
                                  advance_beside(&common, values, chains, N, shani_state_of(due),
                                                 serial + 64 * first)),
           1)

void stub_advance_one(const shani_common *common, uint8_t *to, const uint16_t *chains, size_t n) {
  follow_advance_one(common, to, chains, n);
}

void stub_advance_pair(const shani_common *common, uint8_t *to, const uint16_t *chains, size_t n) {
  follow_advance_pair(common, to, chains, n);
}

shani_state stub_advance_beside(const shani_common *common, uint8_t *to, const uint16_t *chains,
                                size_t n, shani_state state, const uint8_t *from) {
  follow_advance_beside(common, to, chains, n);
  CHECK(are_next(SHANI_STATE(state), from, 1), "it is the next block");
  return shani_state_of(next_blocks(1));
}

void kernel_shani_lanes(void) {
  any_shani_lanes();
  PROVE_LANES(compress_lanes_of, &given, N);
  REACHABLE(watched_is_listed && given.count == 16 && serial_total == 1);
}

void kernel_shani_entry(void) {
  any_lanes();
  CHECK(looma_backend_shani.compress_lanes == looma_shani_compress_lanes,
        "the table has this function");
  if (nondet_bool()) {
    looma_shani_compress_lanes(&given);
    check_lanes();
  } else {
    PROVE_ENTRY(looma_shani_avx_compress_lanes);
  }
  REACHABLE(watched_is_listed);
}
