/* SHA-NI's kernels deal chains and serial blocks to their rounds as backend.h says. */
#define UNKNOWN_PARTS
#define OWN_MEMORY
#include "kernel.h"

#include "hash/shani.c"

#include "lanes.h"
#include "shani_stubs.h"

#include "shani_common.h"

static uint32_t watched_place; /* bit i: the watched chain is at list[i] */

/* A serial block's contents are drawn when the kernel comes to it. */
shani_lane stub_shani_start(shani_state state, const uint8_t *from) {
  if (from == block) {
    return started(state, block_at(block));
  }
  CHECK(serial_done < serial_total && from == serial + 64 * serial_done, "the block is the next");
  const fips_block next;
  recording = true, fact = SERIAL_FACT;
  due = fips_compress(due, next);
  recording = false;
  serial_done++;
  return started(state, next);
}

static void any_shani_lanes(void) {
  any_lanes();
  watched_place = 0;
  for (size_t i = 0; i < 16; i++) {
    watched_place |= (uint32_t)(is_watched(list[i])) << i;
  }
  expect_common();
}

/* `count` chains of the list, and perhaps a serial block, go through one of the three steps. */
static shani_common any_step(size_t count) {
  any_shani_lanes();
  ASSUME(given.count == count && serial_total == 1);
  return expected;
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

#define PROVE_STEP(step, count)                                                                    \
  void kernel_shani_##step(void) {                                                                 \
    const shani_common common = any_step(count);                                                   \
    step(&common, values, list + 16 - count, N);                                                   \
    check_common(&common);                                                                         \
    check_progress(true, 0);                                                                       \
    REACHABLE(watched_is_listed);                                                                  \
  }

PROVE_STEP(advance_one, 1)
PROVE_STEP(advance_pair, 2)

void kernel_shani_advance_beside(void) {
  const shani_common common = any_step(1);
  const shani_state after =
      advance_beside(&common, values, list + 15, N, shani_state_of(due), serial);
  stub_shani_store_state(serial_state, after);
  check_common(&common);
  check_progress(true, 1);
  REACHABLE(watched_is_listed);
}

static void advanced(const shani_common *common, uint8_t *to, const uint16_t *chains, size_t n,
                     size_t count) {
  check_common(common);
  CHECK(to == values && n == N, "the values are passed on");
  const size_t offset = __CPROVER_POINTER_OFFSET(chains), place = offset >> 1;
  CHECK(__CPROVER_same_object(chains, list) && (offset & 1) == 0 && place + given.count >= 16 &&
            place + count <= 16 && PACK16(list, 0) == PACK16(list_was, 0),
        "the chains are a part of the list");
  const bool is_here = (watched_place >> (place & 15) & ((1U << count) - 1)) != 0;
  CHECK(!is_here || !is_stored[0], "a chain is advanced once");
  note_advanced(is_here);
}

void stub_advance_one(const shani_common *common, uint8_t *to, const uint16_t *chains, size_t n) {
  advanced(common, to, chains, n, 1);
}

void stub_advance_pair(const shani_common *common, uint8_t *to, const uint16_t *chains, size_t n) {
  advanced(common, to, chains, n, 2);
}

shani_state stub_advance_beside(const shani_common *common, uint8_t *to, const uint16_t *chains,
                                size_t n, shani_state state, const uint8_t *from) {
  advanced(common, to, chains, n, 1);
  return stub_shani_block(state, from);
}

void kernel_shani_lanes(void) {
  any_shani_lanes();
  compress_lanes_of(&given, N);
  check_lanes();
  REACHABLE(watched_is_listed && given.count == 16 && serial_total == 1);
}

void stub_compress_lanes_of(const looma_lanes *lanes, size_t n) {
  CHECK(n == N, "n is passed on");
  advance_lanes(lanes);
}

void kernel_shani_entry(void) {
  any_lanes();
  CHECK(looma_backend_shani.compress_lanes == looma_shani_compress_lanes, "the table has this function");
  if (nondet_bool()) {
    looma_shani_compress_lanes(&given);
  } else {
    looma_shani_avx_compress_lanes(&given);
  }
  check_lanes();
  REACHABLE(watched_is_listed);
}
