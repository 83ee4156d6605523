/* SHA-256's compression function, from FIPS 180-4: what the kernels are proved equal to.
 *
 * A proof may put an unknown function in the place of one of these, on both sides of its equation;
 * see ../unknown.h. What it shows for every function then holds for this one. */
#ifndef LOOMA_PROOFS_COMPRESSION_H
#define LOOMA_PROOFS_COMPRESSION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
  uint32_t a, b, c, d, e, f, g, h;
} fips_state;

/* A block, as big-endian words. Section 5.2.1. */
typedef struct {
  uint32_t m[16];
} fips_block;

/* K + W for each round. */
typedef struct {
  uint32_t kw[64];
} fips_inputs;

typedef struct {
  uint32_t a, e;
} fips_pair;

#ifdef LOOMA_CBMC
#include "../unknown.h"
#endif

/* Section 4.2.2. */
static const uint32_t FIPS_K[64] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2,
};

/* Sections 3.2 and 4.1.2. */
#define ROTR(x, n) ((x) >> (n) | (x) << (32 - (n)))
#define CH(x, y, z) (((x) & (y)) ^ (~(x) & (z)))
#define MAJ(x, y, z) (((x) & (y)) ^ ((x) & (z)) ^ ((y) & (z)))
#define BIG_SIGMA0(x) (ROTR(x, 2) ^ ROTR(x, 13) ^ ROTR(x, 22))
#define BIG_SIGMA1(x) (ROTR(x, 6) ^ ROTR(x, 11) ^ ROTR(x, 25))

#ifndef SIGMA0
#define SIGMA0(x) (ROTR(x, 7) ^ ROTR(x, 18) ^ (x) >> 3)
#define SIGMA1(x) (ROTR(x, 17) ^ ROTR(x, 19) ^ (x) >> 10)
#endif

/* Section 6.2.2, step 1: a word, from those 16, 15, 7 and 2 before it. */
#ifndef fips_word
#define fips_word(w16, w15, w7, w2) ((w16) + SIGMA0(w15) + (w7) + SIGMA1(w2))
#endif

#ifndef fips_schedule
static inline fips_inputs fips_schedule(fips_block block) {
  uint32_t w[64];
  fips_inputs inputs;
  for (size_t t = 0; t < 64; t++) {
    w[t] = t < 16 ? block.m[t] : fips_word(w[t - 16], w[t - 15], w[t - 7], w[t - 2]);
    inputs.kw[t] = w[t] + FIPS_K[t];
  }
  return inputs;
}
#endif

/* Step 3: the new a and e. */
#ifndef fips_mix
#define T1(s, kw) ((s).h + BIG_SIGMA1((s).e) + CH((s).e, (s).f, (s).g) + (kw))
#define T2(s) (BIG_SIGMA0((s).a) + MAJ((s).a, (s).b, (s).c))
#define fips_mix(s, kw) ((fips_pair){T1(s, kw) + T2(s), (s).d + T1(s, kw)})
#endif

/* The same in two halves, for a kernel that makes them at different times. The proof
 * `kernel_paired_step` shows that the halves make the whole. */
#ifndef fips_new_e
#define fips_new_e(d, e, f, g, h, kw) ((d) + (h) + BIG_SIGMA1(e) + CH(e, f, g) + (kw))
#define fips_new_a(a, b, c, d, new_e) ((new_e) - (d) + BIG_SIGMA0(a) + MAJ(a, b, c))
#endif

#define FIPS_NEW_E(s, kw) fips_new_e((s).d, (s).e, (s).f, (s).g, (s).h, kw)
#define FIPS_IN_HALVES(s, kw)                                                                      \
  ((fips_pair){fips_new_a((s).a, (s).b, (s).c, (s).d, FIPS_NEW_E(s, kw)), FIPS_NEW_E(s, kw)})

static inline fips_state fips_round(fips_state s, uint32_t kw) {
  const fips_pair mixed = fips_mix(s, kw);
  return (fips_state){mixed.a, s.a, s.b, s.c, mixed.e, s.e, s.f, s.g};
}

#ifndef fips_rounds_from
static inline fips_state fips_rounds_from(size_t first, fips_state s, fips_inputs inputs) {
  for (size_t t = first; t < 64; t++) {
    s = fips_round(s, inputs.kw[t]);
  }
  return s;
}
#endif

#define fips_rounds(s, inputs) fips_rounds_from(0, s, inputs)

/* Steps 1 to 3. */
#ifndef fips_work
#define fips_work(s, block) fips_rounds(s, fips_schedule(block))
#endif

/* The same in two parts, since SHA-NI's chains share the first four rounds. The proof
 * `kernel_shani_parts` shows that the parts make the whole. */
#ifndef fips_head
static inline fips_state fips_head(fips_state s, uint32_t m0, uint32_t m1, uint32_t m2,
                                   uint32_t m3) {
  s = fips_round(fips_round(s, m0 + FIPS_K[0]), m1 + FIPS_K[1]);
  return fips_round(fips_round(s, m2 + FIPS_K[2]), m3 + FIPS_K[3]);
}
#endif

#define fips_rest(s, block) fips_rounds_from(4, s, fips_schedule(block))
#define FIPS_IN_TWO(s, block)                                                                      \
  fips_rest(fips_head(s, (block).m[0], (block).m[1], (block).m[2], (block).m[3]), block)

/* Step 4. */
static inline fips_state fips_add(fips_state x, fips_state y) {
  return (fips_state){x.a + y.a, x.b + y.b, x.c + y.c, x.d + y.d,
                      x.e + y.e, x.f + y.f, x.g + y.g, x.h + y.h};
}

static inline fips_state fips_compress(fips_state s, fips_block block) {
  return fips_add(fips_work(s, block), s);
}

#endif
