/* The message schedules of a vector's worth of blocks, made side by side for rounds that run in
 * another unit. FIPS 180-4, section 6.2.2, step 1. */
#ifndef LOOMA_HASH_SCHEDULE_H
#define LOOMA_HASH_SCHEDULE_H

#include "hash/wide.h"

#define SCHEDULE_ROW (2 * WIDE_LANES)

/* What each round adds in, K + W. A row holds two rounds, with a lane's two inputs side by side. */
typedef struct {
  _Alignas(wide) uint32_t words[32 * SCHEDULE_ROW];
} schedule;

/* Where a lane's inputs start in a row. */
LOOMA_INLINE size_t schedule_place(size_t lane) {
  return (lane >> 1 & 1) * WIDE_LANES + (lane & 12) + (lane & 1) * 2;
}

/* `inputs` is a lane's place in the first row. */
LOOMA_INLINE uint32_t schedule_input(const uint32_t *inputs, size_t round) {
  return inputs[round / 2 * SCHEDULE_ROW + round % 2];
}

WIDE LOOMA_INLINE void schedule_row(uint32_t row[SCHEDULE_ROW], wide even, wide odd) {
  wide_zip32(&even, &odd);
  wide_store(row, even);
  wide_store(row + WIDE_LANES, odd);
}

/* Rounds 16 * pass + 2 * pair and the next. The `last` pass schedules no further words. */
WIDE LOOMA_INLINE void schedule_pair(schedule *out, wide w[16], size_t pass, size_t pair,
                                     bool last) {
  wide inputs[2];
  LOOMA_UNROLL
  for (size_t i = 0; i < 2; i++) {
    size_t t = 2 * pair + i;
    inputs[i] = w[t] + looma_round_constants[16 * pass + t];
    if (!last) {
      w[t] = wide_word(w[t], w[(t + 1) % 16], w[(t + 9) % 16], w[(t + 14) % 16]);
    }
  }
  schedule_row(out->words + (8 * pass + pair) * SCHEDULE_ROW, inputs[0], inputs[1]);
}

WIDE LOOMA_INLINE void schedule_pass(schedule *out, wide w[16], size_t pass, bool last) {
  LOOMA_UNROLL
  for (size_t pair = 0; pair < 8; pair++) {
    schedule_pair(out, w, pass, pair, last);
  }
}

/* Uses up `words`. */
WIDE LOOMA_INLINE void schedule_all(schedule *out, wide words[16]) {
  LOOMA_ROLL
  for (size_t pass = 0; pass < 3; pass++) {
    schedule_pass(out, words, pass, false);
  }
  schedule_pass(out, words, 3, true);
}

#endif
