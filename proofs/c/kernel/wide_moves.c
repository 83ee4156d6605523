/* The wide kernels gather, transpose and scatter as backend.h says. */
#define OWN_MEMORY
#include "kernel.h"

#include SOURCE_OF(ISA)

#include "journal.h"
#include "wide_stubs.h"
#include "wide_terms.h"

static looma_lanes given, given_was;
static uint8_t block[64], block_was[64];
static uint32_t midstate[8], midstate_was[8], chains[WIDE_LANES], chains_were[WIDE_LANES];
static sample value_byte;

static void any_move(void) {
  start();
  loads = stores = 0;
  const size_t size = N * (size_t)any_up_to(1 << 16);
  given.values = ANY_BYTES(size), given.block = block, given.midstate = midstate;
  given_was = given;
  value_byte = any_sample(given.values, size);
  for (size_t i = 0; i < 64; i++) {
    block_was[i] = block[i] = is_zero_in_shared_block(i) ? 0 : nondet_u8();
    midstate_was[i % 8] = midstate[i % 8];
    chains_were[i % WIDE_LANES] = chains[i % WIDE_LANES];
  }
}

static void check_entries(void) {
  for (size_t lane = 0; lane < WIDE_LANES; lane++) {
    for (size_t half = 0; half < N / 16; half++) {
      const void *address = entry_address[entry_of(lane, half)];
      CHECK(__CPROVER_same_object(address, given.values) &&
                __CPROVER_POINTER_OFFSET(address) == chains[lane] * (size_t)N + 16 * half,
            "a lane's bytes are its chain's value");
    }
  }
  bool same = __CPROVER_equal(given, given_was);
  for (size_t i = 0; i < 64; i++) {
    same &= (block[i] == block_was[i]) & (midstate[i % 8] == midstate_was[i % 8]) &
            (chains[i % WIDE_LANES] == chains_were[i % WIDE_LANES]);
  }
  CHECK(same, "the inputs stay");
  check_untouched(value_byte);
  REACHABLE(chains[0] == UINT16_MAX && chains[1] == 0);
}

void kernel_wide_start(void) {
  any_move();
  ASSUME(covers_wide_start(&given, chains, N));
  wide_lanes v;
  wide_start(&v, &given, chains, N);
  CHECK(loads == WIDE_LANES * N / 16 && stores == 0, "each lane loads one value");
  for (size_t lane = 0; lane < WIDE_LANES; lane++) {
    const __m128i value[2] = {entry_bytes[entry_of(lane, 0)], entry_bytes[entry_of(lane, N / 32)]};
    const lane_view due_view = promises_wide_start(&given, chains[lane], value);
    bool same = same_state(TURNED_STATE(v.state, 0, [lane]), due_view.state);
    for (size_t i = 0; i < 16; i++) {
      same &= v.words[i][lane] == due_view.block.m[i];
    }
    CHECK(same, "a lane has the midstate and its chain's block");
  }
  check_entries();
}

void kernel_wide_finish(void) {
  any_move();
  ASSUME(covers_wide_finish(&given, chains, N));
  const wide_lanes v = nondet_wide_lanes();
  wide_finish(&v, &given, chains, N);
  CHECK(stores == WIDE_LANES * N / 16 && loads == 0, "each lane stores one value");
  for (size_t lane = 0; lane < WIDE_LANES; lane++) {
    for (size_t half = 0; half < N / 16; half++) {
      const __m128i made = entry_bytes[entry_of(lane, half)];
      const __m128i result = promises_wide_finish(&given, TURNED_STATE(v.state, 0, [lane]), half);
      CHECK(SAME_M128(made, result), "it is the lane's result");
    }
  }
  check_entries();
}
