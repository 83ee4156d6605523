/* The serial lane's rounds in general registers, for plain.h. */
#ifndef LOOMA_HASH_SCALAR_H
#define LOOMA_HASH_SCALAR_H

#include "hash/schedule.h"

LOOMA_INLINE uint32_t scalar_rotate(uint32_t x, int bits) {
  return x >> bits | x << (32 - bits);
}

LOOMA_INLINE uint32_t scalar_settle(uint32_t x) {
  __asm__("" : "+r"(x)); /* NOLINT(portability-no-assembler): as in wide_settle */
  return x;
}

/* Round r finds its `a` at -r, modulo 8. */
WIDE LOOMA_INLINE void scalar_round(uint32_t s[LOOMA_STATE_WORDS], size_t round, uint32_t input) {
  const size_t at = 16 - round;
  uint32_t a = s[at % 8];
  uint32_t b = s[(at + 1) % 8];
  uint32_t e = s[(at + 4) % 8];
  uint32_t sum = scalar_settle(s[(at + 7) % 8] + input);
  sum = scalar_settle(sum + ((e & s[(at + 5) % 8]) ^ (~e & s[(at + 6) % 8])));
  sum = scalar_settle(sum + (scalar_rotate(e, 6) ^ scalar_rotate(e, 11) ^ scalar_rotate(e, 25)));
  s[(at + 3) % 8] += sum;
  sum = scalar_settle(sum + (b ^ ((a ^ b) & (b ^ s[(at + 2) % 8]))));
  s[(at + 7) % 8] = sum + (scalar_rotate(a, 2) ^ scalar_rotate(a, 13) ^ scalar_rotate(a, 22));
}

typedef struct {
  uint32_t words[LOOMA_STATE_WORDS];
} plain_state;

LOOMA_INLINE plain_state plain_load(const uint32_t *w) {
  return (plain_state){{w[0], w[1], w[2], w[3], w[4], w[5], w[6], w[7]}};
}

LOOMA_INLINE void plain_store(uint32_t *words, plain_state state) {
  LOOMA_UNROLL
  for (size_t i = 0; i < LOOMA_STATE_WORDS; i++) {
    words[i] = state.words[i];
  }
}

/* Compresses a block, given its place in a schedule. */
WIDE LOOMA_INLINE plain_state plain_block(plain_state state, const uint32_t *inputs) {
  plain_state next = state;
  LOOMA_ROLL
  for (size_t pass = 0; pass < 4; pass++) {
    LOOMA_UNROLL
    for (size_t round = 0; round < 16; round++) {
      scalar_round(next.words, round, schedule_input(inputs, 16 * pass + round));
    }
  }
  LOOMA_UNROLL
  for (size_t i = 0; i < LOOMA_STATE_WORDS; i++) {
    next.words[i] = scalar_settle(state.words[i] + next.words[i]);
  }
  return next;
}

#endif
