/* Woven together, the chains' rounds are still the standard's, and the serial lane still does what
 * shani_block does to each of its blocks. That holds whatever function shani_quad is. */
#define UNKNOWN_ROUNDS
#define OWN_QUAD_STUB
#include "kernel.h"

#include "hash/avx512.c"

#include "shani_stubs.h"
#include "wide_stubs.h"

shani_lane nondet_shani_lane(void);

static size_t quads;
static packed quad_arguments[COUNT - 1][16];
static shani_lane quad_results[COUNT - 1][16];

void stub_shani_quad(shani_lane *lane, size_t quad) {
  const shani_lane in = *lane;
  const packed arguments = PACK_AT(in.state.abef, 0) | PACK_AT(in.state.cdgh, 0) << 128 |
                           PACK_AT(in.words[0], 0) << 256 | PACK_AT(in.words[1], 0) << 384 |
                           PACK_AT(in.words[2], 0) << 512 | PACK_AT(in.words[3], 0) << 640;
  if (recording) {
    quad_arguments[quads / 16][quads % 16] = arguments;
    quad_results[quads / 16][quads % 16] = nondet_shani_lane();
  }
  CHECK(quad == quads % 16 && arguments == quad_arguments[quads / 16][quads % 16],
        "the quads are shani_block's");
  *lane = quad_results[quads / 16][quads % 16];
  quads++;
}

void kernel_avx512_weave(void) {
  start();
  watched_lane = any_up_to(WIDE_LANES - 1);
  const uint32_t blocks[COUNT - 1][16];
  wide_lanes v = nondet_wide_lanes();
  shani_state state = shani_state_of(nondet_state());

  recording = true, quads = 0;
  const shani_state serial_due = promises_run_woven(state, (const uint8_t *)blocks, COUNT);
  fips_state chain_due;
  RECORD(chain_due = LANE_WORK(v, watched_lane));
  quads = 0;

  ASSUME(covers_run_woven(COUNT));
  run_woven(&v, &state, (const uint8_t *)blocks, COUNT);
  CHECK(same_state(TURNED_STATE(v.state, 0, [watched_lane]), chain_due),
        "the rounds are the standard's");
  CHECK(same_state(SHANI_STATE(state), SHANI_STATE(serial_due)),
        "each block is compressed in turn");
  REACHABLE(true);
}
