/* The serial lane's rounds in AVX-512's short vectors, for plain.h.
 *
 * A round makes a new e and a new a in much the same way, so one step makes both, in the first two
 * words of a vector: half as many instructions as in general registers. The a's run two rounds
 * behind the e's, so that neither waits for the other. */
#ifndef LOOMA_HASH_PAIRED_H
#define LOOMA_HASH_PAIRED_H

#include "hash/schedule.h"

#define PAIR(e, a) _mm_setr_epi32((int)(e), (int)(a), 0, 0)

/* Step t replaces x[(t + 1) % 4]. Between blocks they hold (e, c), (h, b), (g, a) and (f, d). */
typedef struct {
  __m128i x[4];
} plain_state;

WIDE LOOMA_INLINE plain_state plain_load(const uint32_t *w) {
  return (plain_state){{PAIR(w[4], w[2]), PAIR(w[7], w[1]), PAIR(w[6], w[0]), PAIR(w[5], w[3])}};
}

WIDE LOOMA_INLINE void plain_store(uint32_t *words, plain_state state) {
  LOOMA_UNROLL
  for (size_t i = 0; i < 4; i++) {
    words[4 + (4 - i) % 4] = (uint32_t)_mm_extract_epi32(state.x[i], 0);
    words[(6 - i) % 4] = (uint32_t)_mm_extract_epi32(state.x[i], 1);
  }
}

/* As wide_settle, and it also keeps its place: a CPU gives the oldest instruction the first turn.
 */
WIDE LOOMA_INLINE __m128i paired_settle(__m128i x) {
  __asm__("" : "+v"(x));  /* NOLINT(portability-no-assembler): it is empty */
  __asm__("" : : "v"(x)); /* NOLINT(portability-no-assembler): likewise */
  return x;
}

/* Ch(e, f, g), and beside it Maj(a, b, c), which is Ch(a ^ c, b, c). */
WIDE LOOMA_INLINE __m128i paired_choose(__m128i x0, __m128i x1, __m128i x2) {
  return _mm_ternarylogic_epi32(_mm_ternarylogic_epi32(x0, x2, PAIR(0, -1), 0x78), x1, x2, 0xCA);
}

/* From the last four results, the newest first. The new e is d + T1, and its d lies beside f. The
 * new a is T1 + T2, and its T1 is that round's new e, which lies beside b, less its d. */
WIDE LOOMA_INLINE __m128i paired_step(__m128i x0, __m128i x1, __m128i x2, __m128i x3,
                                      uint32_t input) {
  const __m128i first = paired_settle(_mm_rorv_epi32(x0, PAIR(6, 2)));
  const __m128i second = paired_settle(_mm_rorv_epi32(x0, PAIR(11, 13)));
  const __m128i third = paired_settle(_mm_rorv_epi32(x0, PAIR(25, 22)));
  __m128i sum = _mm_add_epi32(_mm_sign_epi32(x3, PAIR(1, -1)), _mm_cvtsi32_si128((int)input));
  sum = paired_settle(_mm_add_epi32(paired_settle(sum), _mm_shuffle_epi32(x1, 0xE1)));
  const __m128i choice = paired_settle(paired_choose(x0, x1, x2));
  const __m128i sigma = paired_settle(_mm_ternarylogic_epi32(first, second, third, 0x96));
  return _mm_add_epi32(paired_settle(_mm_add_epi32(sum, choice)), sigma);
}

/* Compresses a block, given its place in a schedule. The first two steps make no a, and the last
 * two no e. */
WIDE LOOMA_INLINE plain_state plain_block(plain_state state, const uint32_t *inputs) {
  plain_state next = state;
  __m128i *x = next.x;
  _Pragma("GCC unroll 66") for (size_t t = 0; t < 66; t++) {
    const __m128i old = x[(t + 1) % 4];
    const uint32_t input = t < 64 ? schedule_input(inputs, t) : 0;
    const __m128i made = paired_step(x[t % 4], x[(t + 3) % 4], x[(t + 2) % 4], old, input);
    x[(t + 1) % 4] = t < 2    ? _mm_blend_epi32(old, made, 1)
                     : t < 64 ? made
                              : _mm_blend_epi32(old, made, 2);
  }
  LOOMA_UNROLL
  for (size_t i = 0; i < 4; i++) {
    x[i] = _mm_add_epi32(x[i], state.x[i]);
  }
  return next;
}

#endif
