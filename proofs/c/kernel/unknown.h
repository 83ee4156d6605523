/* Unknown functions, which take the place of parts of model/compression.h. A harness picks them
 * with one macro. Each gives arbitrary results, bound only by this: the same arguments give the
 * same result. The standard's function is one such, so a proof for all of them covers it. */
#ifndef LOOMA_PROOFS_KERNEL_UNKNOWN_H
#define LOOMA_PROOFS_KERNEL_UNKNOWN_H

#include "harness.h"

fips_state nondet_state(void);

#define SAME_STATE(x, y)                                                                           \
  ((x).a == (y).a && (x).b == (y).b && (x).c == (y).c && (x).d == (y).d && (x).e == (y).e &&       \
   (x).f == (y).f && (x).g == (y).g && (x).h == (y).h)

/* Up to 24 words as one value, which CBMC copies and compares in one step. */
typedef unsigned __CPROVER_bitvector[768] packed;
#define PACK4(a, b, c, d) ((packed)(a) | (packed)(b) << 32 | (packed)(c) << 64 | (packed)(d) << 96)
#define PACK_STATE(s) (PACK4((s).a, (s).b, (s).c, (s).d) | PACK4((s).e, (s).f, (s).g, (s).h) << 128)
#define PACK_AT(w, i) PACK4((w)[i], (w)[(i) + 1], (w)[(i) + 2], (w)[(i) + 3])
#define PACK16(w, i)                                                                               \
  (PACK_AT(w, i) | PACK_AT(w, (i) + 4) << 128 | PACK_AT(w, (i) + 8) << 256 |                       \
   PACK_AT(w, (i) + 12) << 384)

/* The standard's side runs first, with this set, and the kernel's side after it. */
static bool recording;

/* A replayed function. The kernel's side must make the recorded calls, in their order. */
#define TAPE(name, result, length)                                                                 \
  static size_t name##_calls;                                                                      \
  static packed name##_arguments[length];                                                          \
  static result name##_results[length];                                                            \
  result nondet_##name(void);                                                                      \
  static result name(packed arguments) {                                                           \
    const size_t call = name##_calls++;                                                            \
    if (recording) {                                                                               \
      name##_arguments[call] = arguments;                                                          \
      name##_results[call] = nondet_##name();                                                      \
    }                                                                                              \
    CHECK(arguments == name##_arguments[call], "the arguments are the standard's: " #name);        \
    return name##_results[call];                                                                   \
  }

/* A function of which two results are known: the watched chain's, and the latest serial block's. */
enum { WATCHED_FACT, SERIAL_FACT };
static size_t fact;

#define FACTS(name)                                                                                \
  static bool name##_known[2];                                                                     \
  static packed name##_arguments[2];                                                               \
  static fips_state name##_results[2];                                                             \
  static fips_state name(packed arguments) {                                                       \
    const fips_state result = nondet_state();                                                      \
    if (recording) {                                                                               \
      name##_known[fact] = true;                                                                   \
      name##_arguments[fact] = arguments;                                                          \
      name##_results[fact] = result;                                                               \
    }                                                                                              \
    ASSUME(!name##_known[0] || arguments != name##_arguments[0] ||                                 \
           SAME_STATE(result, name##_results[0]));                                                 \
    ASSUME(!name##_known[1] || arguments != name##_arguments[1] ||                                 \
           SAME_STATE(result, name##_results[1]));                                                 \
    return result;                                                                                 \
  }

#if defined(UNINTERPRETED_ROUNDS) /* the solver's own unknown functions */

uint32_t __CPROVER_uninterpreted_sigma0(uint32_t);
uint32_t __CPROVER_uninterpreted_sigma1(uint32_t);
fips_pair __CPROVER_uninterpreted_mix(fips_state, uint32_t);
#define SIGMA0 __CPROVER_uninterpreted_sigma0
#define SIGMA1 __CPROVER_uninterpreted_sigma1
#define fips_mix __CPROVER_uninterpreted_mix

#elif defined(UNINTERPRETED_HALVES)

uint32_t __CPROVER_uninterpreted_e(uint32_t, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t);
uint32_t __CPROVER_uninterpreted_a(uint32_t, uint32_t, uint32_t, uint32_t, uint32_t);
#define fips_new_e __CPROVER_uninterpreted_e
#define fips_new_a __CPROVER_uninterpreted_a
#define fips_mix FIPS_IN_HALVES

#elif defined(UNKNOWN_ROUNDS)

TAPE(mix, fips_pair, 64)
TAPE(word, uint32_t, 48)
#define fips_mix(s, kw) mix(PACK_STATE(s) | (packed)(kw) << 256)
#define fips_word(w16, w15, w7, w2) word(PACK4(w16, w15, w7, w2))
#define REWIND() (mix_calls = word_calls = 0)

#elif defined(UNKNOWN_PARTS) || defined(UNKNOWN_WORK)

/* Only the rounds look at a schedule. So here it holds its block, and the rounds are unknown. */
FACTS(rounds)

static fips_inputs unknown_schedule(fips_block block) {
  fips_inputs inputs;
#define COPY4(i)                                                                                   \
  inputs.kw[i] = block.m[i], inputs.kw[i + 1] = block.m[i + 1], inputs.kw[i + 2] = block.m[i + 2], \
  inputs.kw[i + 3] = block.m[i + 3]
  COPY4(0), COPY4(4), COPY4(8), COPY4(12); /* a loop's contract cannot call a plain loop */
  return inputs;
}

#ifdef UNKNOWN_PARTS
FACTS(head)

static fips_state unknown_head(fips_state s, uint32_t m0, uint32_t m1, uint32_t m2, uint32_t m3) {
  return head(PACK_STATE(s) | PACK4(m0, m1, m2, m3) << 256);
}
#define fips_head unknown_head
#define fips_work FIPS_IN_TWO
#define FIRST_ROUND 4
#define REWIND() (head_known[0] = head_known[1] = rounds_known[0] = rounds_known[1] = false)
#else
#define FIRST_ROUND 0
#define REWIND() (rounds_known[0] = rounds_known[1] = false)
#endif

static fips_state unknown_rounds(size_t first, fips_state s, fips_inputs inputs) {
  CHECK(first == FIRST_ROUND, "they are the unknown rounds");
  return rounds(PACK_STATE(s) | PACK16(inputs.kw, 0) << 256);
}
#define fips_schedule unknown_schedule
#define fips_rounds_from unknown_rounds

#endif

#ifndef REWIND
#define REWIND() ((void)0)
#endif

#endif
