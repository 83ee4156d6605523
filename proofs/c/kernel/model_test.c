/* Compares model/ with the real thing: each intrinsic with its instruction, on random operands and
 * with every immediate, and the compression function with FIPS 180-4's example.
 *
 * It is compiled twice. With MODEL, <immintrin.h> is the model's. */
#include <immintrin.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef union {
  __m128i x[4];
  __m256i y[2];
  __m512i z;
  int8_t b[64];
  int32_t d[16];
  int64_t q[8];
} operand;

typedef void operation(operand *r, const operand *a, const operand *b, const operand *c, int imm);

/* The instruction set that it needs, its name, and a use of it. `IMM` runs from 0 to 255. */
/* clang-format off */
#define PLAIN(DO)                                                                                  \
  DO("sse4.1", _mm_loadu_si128, r->x[0] = _mm_loadu_si128((const __m128i *)(a->b + imm % 48)))     \
  DO("sse4.1", _mm_storeu_si128, _mm_storeu_si128((__m128i *)(r->b + imm % 48), a->x[0]))          \
  DO("sse4.1", _mm_setr_epi8, r->x[0] = _mm_setr_epi8(a->b[0], a->b[1], a->b[2], a->b[3], a->b[4], \
     a->b[5], a->b[6], a->b[7], a->b[8], a->b[9], b->b[0], b->b[1], b->b[2], b->b[3], b->b[4], -1))\
  DO("sse4.1", _mm_set_epi64x, r->x[0] = _mm_set_epi64x(a->q[0], b->q[0]))                         \
  DO("sse4.1", _mm_cvtsi32_si128, r->x[0] = _mm_cvtsi32_si128(a->d[0]))                            \
  DO("sse4.1", _mm_setr_epi32, r->x[0] = _mm_setr_epi32(a->d[0], a->d[1], b->d[0], c->d[0]))       \
  DO("sse4.1", _mm_sign_epi32, r->x[0] = _mm_sign_epi32(a->x[0], b->x[0]);                         \
     r->x[1] = _mm_sign_epi32(a->x[0], _mm_setr_epi32(imm - 1, 0, 1, -1)))                         \
  TWO(DO, "avx512vl", _mm_rorv_epi32, x[0])                                                        \
  TWO(DO, "sse4.1", _mm_add_epi32, x[0])                                                           \
  TWO(DO, "sse4.1", _mm_or_si128, x[0])                                                            \
  TWO(DO, "sse4.1", _mm_shuffle_epi8, x[0])                                                        \
  TWO(DO, "sse4.1", _mm_unpacklo_epi64, x[0])                                                      \
  TWO(DO, "sse4.1", _mm_unpackhi_epi64, x[0])                                                      \
  TWO(DO, "sha", _mm_sha256msg1_epu32, x[0])                                                       \
  TWO(DO, "sha", _mm_sha256msg2_epu32, x[0])                                                       \
  DO("sha", _mm_sha256rnds2_epu32, r->x[0] = _mm_sha256rnds2_epu32(a->x[0], b->x[0], c->x[0]))     \
  DO("avx2", _mm256_zeroupper, r->y[0] = a->y[0]; _mm256_zeroupper(); r->y[1] = a->y[0])           \
  DO("avx2", _mm256_broadcastsi128_si256, r->y[0] = _mm256_broadcastsi128_si256(a->x[0]))          \
  DO("avx2", _mm256_loadu2_m128i, r->y[0] = _mm256_loadu2_m128i(a->x, b->x))                       \
  DO("avx2", _mm256_storeu2_m128i, _mm256_storeu2_m128i(r->x + imm % 4, r->x + 2, a->y[0]))        \
  DO("avx2", _mm256_storeu_si256, _mm256_storeu_si256((__m256i *)(r->b + imm % 32), a->y[0]))      \
  DO("avx2", _mm256_srli_epi32, r->y[0] = _mm256_srli_epi32(a->y[0], imm))                         \
  TWO(DO, "avx2", _mm256_shuffle_epi8, y[0])                                                       \
  TWO(DO, "avx2", _mm256_unpacklo_epi32, y[0])                                                     \
  TWO(DO, "avx2", _mm256_unpackhi_epi32, y[0])                                                     \
  TWO(DO, "avx2", _mm256_unpacklo_epi64, y[0])                                                     \
  TWO(DO, "avx2", _mm256_unpackhi_epi64, y[0])                                                     \
  DO("avx512bw", _mm512_set4_epi64, r->z = _mm512_set4_epi64(a->q[0], a->q[1], b->q[0], c->q[0]))  \
  DO("avx512bw", _mm512_castsi512_si128, r->x[0] = _mm512_castsi512_si128(a->z))                   \
  DO("avx512bw", _mm512_castsi128_si512, r->z = _mm512_castsi128_si512(a->x[0]);                   \
     memset(r->b + 16, 0, 48))                                                                     \
  DO("avx512bw", _mm512_storeu_si512, _mm512_storeu_si512(r, a->z))                                \
  DO("avx512bw", _mm512_srli_epi32, r->z = _mm512_srli_epi32(a->z, imm))                           \
  TWO(DO, "avx512bw", _mm512_shuffle_epi8, z)                                                      \
  TWO(DO, "avx512bw", _mm512_unpacklo_epi32, z)                                                    \
  TWO(DO, "avx512bw", _mm512_unpackhi_epi32, z)                                                    \
  TWO(DO, "avx512bw", _mm512_unpacklo_epi64, z)                                                    \
  TWO(DO, "avx512bw", _mm512_unpackhi_epi64, z)

#define TWO(DO, set, name, part) DO(set, name, r->part = name(a->part, b->part))

#define SHUFFLE(IMM) r->x[0] = _mm_shuffle_epi32(a->x[0], IMM)
#define ALIGN(IMM) r->x[0] = _mm_alignr_epi8(a->x[0], b->x[0], IMM)
#define INSERT(IMM) r->z = _mm512_inserti32x4(a->z, b->x[0], (IMM) % 4)
#define EXTRACT(IMM) r->x[0] = _mm512_extracti32x4_epi32(a->z, (IMM) % 4)
#define ROTATE(IMM) r->z = _mm512_ror_epi32(a->z, IMM)
#define TERNARY(IMM) r->z = _mm512_ternarylogic_epi32(a->z, b->z, c->z, IMM)
#define WORD(IMM) r->d[0] = _mm_extract_epi32(a->x[0], (IMM) % 4)
#define BLEND(IMM) r->x[0] = _mm_blend_epi32(a->x[0], b->x[0], (IMM) % 16)
#define SHORT_TERNARY(IMM) r->x[0] = _mm_ternarylogic_epi32(a->x[0], b->x[0], c->x[0], IMM)

#define ALL(DO)                                                                                    \
  PLAIN(DO)                                                                                        \
  DO("sse4.1", _mm_shuffle_epi32, WITH_IMM(SHUFFLE))                                               \
  DO("sse4.1", _mm_alignr_epi8, WITH_IMM(ALIGN))                                                   \
  DO("sse4.1", _mm_extract_epi32, WITH_IMM(WORD))                                                  \
  DO("avx2", _mm_blend_epi32, WITH_IMM(BLEND))                                                     \
  DO("avx512vl", _mm_ternarylogic_epi32, WITH_IMM(SHORT_TERNARY))                                  \
  DO("avx512bw", _mm512_inserti32x4, WITH_IMM(INSERT))                                             \
  DO("avx512bw", _mm512_extracti32x4_epi32, WITH_IMM(EXTRACT))                                     \
  DO("avx512bw", _mm512_ror_epi32, WITH_IMM(ROTATE))                                               \
  DO("avx512bw", _mm512_ternarylogic_epi32, WITH_IMM(TERNARY))
/* clang-format on */

#define DECLARE(set, name, use) operation model##name, real##name;
#define OPERANDS operand *r, const operand *a, const operand *b, const operand *c, int imm

#ifdef MODEL

#define WITH_IMM(use) use(imm)
#define DEFINE(set, name, use)                                                                     \
  void model##name(OPERANDS) {                                                                     \
    use;                                                                                           \
  }

static __m128i model_load(const void *from) {
  __m128i x;
  memcpy(&x, from, sizeof x);
  return x;
}

static void model_store(void *to, __m128i x) {
  memcpy(to, &x, sizeof x);
}

static __m512i model_undefined(void) {
  return (__m512i){0};
}

/* The digest of "abc", from NIST's example for FIPS 180-4. */
bool model_compresses(void) {
  const fips_state initial = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
                              0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};
  const fips_state digest = {0xba7816bf, 0x8f01cfea, 0x414140de, 0x5dae2223,
                             0xb00361a3, 0x96177a9c, 0xb410ff61, 0xf20015ad};
  const fips_state result = fips_compress(initial, (fips_block){{0x61626380, [15] = 24}});
  return memcmp(&result, &digest, sizeof digest) == 0;
}

ALL(DEFINE)

#else

#include <cpuid.h>

/* An instruction's immediate is a constant. */
/* clang-format off */
#define CASE1(use, i) case i: use(i); break;
#define CASE4(use, i) CASE1(use, i) CASE1(use, i + 1) CASE1(use, i + 2) CASE1(use, i + 3)
#define CASE16(use, i) CASE4(use, i) CASE4(use, i + 4) CASE4(use, i + 8) CASE4(use, i + 12)
#define CASE64(use, i) CASE16(use, i) CASE16(use, i + 16) CASE16(use, i + 32) CASE16(use, i + 48)
#define WITH_IMM(use) switch (imm) { CASE64(use, 0) CASE64(use, 64) CASE64(use, 128) CASE64(use, 192) }
#define DEFINE(set, name, use) __attribute__((target(set))) void real##name(OPERANDS) { use; }
#define ROW(set, name, use) {set, #name, model##name, real##name},
/* clang-format on */

enum { TRIALS = 16 * 256 };

bool model_compresses(void);
ALL(DECLARE)
ALL(DEFINE)

static const struct {
  const char *set, *name;
  operation *model, *real;
} intrinsics[] = {ALL(ROW)};

static bool cpu_has(const char *set) {
  unsigned a = 0, b = 0, c = 0, d = 0;
  return strcmp(set, "sha") == 0    ? __get_cpuid_count(7, 0, &a, &b, &c, &d) && (b & bit_SHA) != 0
         : strcmp(set, "avx2") == 0 ? __builtin_cpu_supports("avx2")
         : strcmp(set, "avx512vl") == 0 ? __builtin_cpu_supports("avx512vl")
         : strcmp(set, "avx512bw") == 0 ? __builtin_cpu_supports("avx512bw")
                                        : __builtin_cpu_supports("sse4.1");
}

static bool agree(operation *model, operation *real) {
  for (int trial = 0; trial < TRIALS; trial++) {
    operand in[4];
    for (size_t i = 0; i < sizeof in / 2; i++) {
      memcpy((char *)in + 2 * i, &(uint16_t){(uint16_t)random()}, 2);
    }
    operand modelled = in[3];
    model(&modelled, &in[0], &in[1], &in[2], trial % 256);
    real(&in[3], &in[0], &in[1], &in[2], trial % 256);
    if (memcmp(&modelled, &in[3], sizeof modelled) != 0) {
      return false;
    }
  }
  return true;
}

int main(void) {
  size_t agreed = 0, skipped = 0, failed = !model_compresses();
  if (failed) {
    puts("FAILED: the model's compression function is not SHA-256's");
  }
  for (size_t i = 0; i < sizeof intrinsics / sizeof *intrinsics; i++) {
    if (!cpu_has(intrinsics[i].set)) {
      skipped++;
    } else if (agree(intrinsics[i].model, intrinsics[i].real)) {
      agreed++;
    } else {
      failed++;
      printf("FAILED: the model of %s differs from the instruction\n", intrinsics[i].name);
    }
  }
  printf("intrinsics: %zu agree with this CPU, %zu failed, %zu not on it\n", agreed, failed,
         skipped);
  return failed != 0;
}

#endif
