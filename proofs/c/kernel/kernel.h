/* What the kernels' harnesses share. Each includes this, and then the kernel's own source file. */
#ifndef LOOMA_PROOFS_KERNEL_H
#define LOOMA_PROOFS_KERNEL_H

#include "compression.h"

#include <cpuid.h>
#include <immintrin.h>
#include <string.h>

/* CBMC would skip assembly that it does not know. The kernels' is empty. */
#define __asm__(...)                                                                               \
  CHECK(#__VA_ARGS__[1] == '"' && #__VA_ARGS__[3] == ':', "the assembly is empty")

/* hash/avx2.c or hash/avx512.c, in a proof with the case ISA. */
#define QUOTED(text) #text
/* clang-format off */
#define SOURCE_OF(isa) QUOTED(hash/isa.c)
/* clang-format on */

/* CBMC knows this function only by its plain name. */
#define __builtin_memcpy memcpy

#define ANY_WORDS(at, unused) nondet_u32(), nondet_u32(), nondet_u32(), nondet_u32()
#define ANY_M128 MODEL_128(ANY_WORDS, 0)

static __m512i model_undefined(void) {
  return MODEL_512(ANY_WORDS, 0);
}

fips_block nondet_block(void);

static bool same_state(fips_state x, fips_state y) {
  return SAME_STATE(x, y);
}

#define STATE_OF(w) ((fips_state){(w)[0], (w)[1], (w)[2], (w)[3], (w)[4], (w)[5], (w)[6], (w)[7]})

static void put_state(uint32_t *w, fips_state s) {
  w[0] = s.a, w[1] = s.b, w[2] = s.c, w[3] = s.d, w[4] = s.e, w[5] = s.f, w[6] = s.g, w[7] = s.h;
}

/* A word of memory, read as big-endian; and back. */
#define SWAPPED(x) MODEL_WORD((x) >> 24, (x) >> 16, (x) >> 8, x)

#include "memory.h"

/* Every harness starts here. All other statics are arbitrary, so that one in a kernel would be. */
static void start(void) {
  recording = false;
  REWIND();
}

/* Runs the standard's side, and records it for the kernel's side to replay. */
#define RECORD(standard) (recording = true, standard, recording = false, REWIND())

#endif
