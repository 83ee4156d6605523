/* A back end without SHA-NI. The serial lane's rounds depend on each other; its blocks' schedules
 * do not, and are made side by side.
 *
 * The including file supplies the rounds, from scalar.h or paired.h: plain_state, plain_load,
 * plain_store and plain_block. */
#ifndef LOOMA_HASH_PLAIN_H
#define LOOMA_HASH_PLAIN_H

#include "hash/schedule.h"

/* At least one block, and at most one for each lane. Further lanes repeat the last. */
WIDE LOOMA_INLINE void plain_blocks(uint32_t state[LOOMA_STATE_WORDS], const uint8_t *blocks,
                                    size_t count) {
  uint32_t numbers[WIDE_LANES];
  LOOMA_UNROLL
  for (size_t i = 0; i < WIDE_LANES; i++) {
    numbers[i] = (uint32_t)(i < count ? i : count - 1);
  }
  wide words[16];
  LOOMA_UNROLL
  for (size_t part = 0; part < LOOMA_BLOCK_BYTES; part += 16) {
    LOOMA_UNROLL
    for (size_t i = 0; i < 4; i++) {
      words[part / 4 + i] =
          wide_swap_bytes(wide_gather(blocks + part, numbers + i, LOOMA_BLOCK_BYTES));
    }
    wide_transpose(words + part / 4);
  }
  schedule inputs;
  schedule_all(&inputs, words);
  plain_state held = plain_load(state);
  LOOMA_ROLL
  for (size_t lane = 0; lane < count; lane++) {
    held = plain_block(held, inputs.words + schedule_place(lane));
  }
  plain_store(state, held);
}

WIDE static void plain_compress(uint32_t state[LOOMA_STATE_WORDS], const uint8_t *blocks,
                                size_t count) {
  /* clang-format off */
  for (size_t done = 0; done < count;) LOOMA_SERIAL_INVARIANT(state, done, count) {
    size_t some = count - done < WIDE_LANES ? count - done : WIDE_LANES;
    plain_blocks(state, blocks + done * LOOMA_BLOCK_BYTES, some);
    done += some;
  }
  /* clang-format on */
}

static void plain_compress_lanes(const looma_lanes *lanes) {
  wide_chains(lanes);
  if (lanes->serial_count > 0) {
    plain_compress(lanes->serial_state, lanes->serial_blocks, lanes->serial_count);
  }
}

#endif
