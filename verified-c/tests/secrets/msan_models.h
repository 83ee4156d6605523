/* MemorySanitizer reports any secret that enters an operation of which it has no model. The kernels
 * have two, and here each is replaced by an equal one that it follows. */
#ifndef LOOMA_TESTS_MSAN_MODELS_H
#define LOOMA_TESTS_MSAN_MODELS_H

#include <cpuid.h>
#include <immintrin.h>

/* An empty statement that only steers the optimiser. */
#define __asm__(...)

/* AVX-512's ternary logic. */
#define MINTERM(a, b, c, table, i)                                                                 \
  (((i) & 4 ? (a) : ~(a)) & ((i) & 2 ? (b) : ~(b)) & ((i) & 1 ? (c) : ~(c)) &                      \
   -(long long)((table) >> (i) & 1))

#undef _mm512_ternarylogic_epi32
#define _mm512_ternarylogic_epi32(a, b, c, t)                                                      \
  (MINTERM(a, b, c, t, 0) | MINTERM(a, b, c, t, 1) | MINTERM(a, b, c, t, 2) |                      \
   MINTERM(a, b, c, t, 3) | MINTERM(a, b, c, t, 4) | MINTERM(a, b, c, t, 5) |                      \
   MINTERM(a, b, c, t, 6) | MINTERM(a, b, c, t, 7))

#endif
