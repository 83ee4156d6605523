/* The intrinsics that the kernels use, in plain C, after the operations in volume 2 of Intel's
 * Software Developer's Manual. `make test-intrinsics` compares each with the real instruction.
 *
 * A register is a vector of 32-bit words, the least significant first. */
#ifndef LOOMA_PROOFS_IMMINTRIN_H
#define LOOMA_PROOFS_IMMINTRIN_H

#include "compression.h"

typedef uint32_t __m128i __attribute__((vector_size(16)));
typedef uint32_t __m256i __attribute__((vector_size(32)));
typedef uint32_t __m512i __attribute__((vector_size(64)));

/* Sixteen bytes of memory at any address. The including file says what memory holds. */
static __m128i model_load(const void *from);
static void model_store(void *to, __m128i x);

#define _mm_loadu_si128(from) model_load(from)
#define _mm_storeu_si128(to, x) model_store(to, x)

/* It changes no value that C can see. */
#define _mm256_zeroupper() ((void)0)

#define MODEL_WORD(b0, b1, b2, b3)                                                                 \
  ((uint32_t)((b0) & 0xFF) | (uint32_t)((b1) & 0xFF) << 8 | (uint32_t)((b2) & 0xFF) << 16 |        \
   (uint32_t)((b3) & 0xFF) << 24)
#define MODEL_BYTE(x, i) ((x)[(i) / 4] >> 8 * ((i) % 4) & 0xFF)

/* The same operation on each 128 bits. `op` gives the four words that start at word `at`. */
#define MODEL_128(op, ...) ((__m128i){op(0, __VA_ARGS__)})
#define MODEL_256(op, ...) ((__m256i){op(0, __VA_ARGS__), op(4, __VA_ARGS__)})
#define MODEL_512(op, ...)                                                                         \
  ((__m512i){op(0, __VA_ARGS__), op(4, __VA_ARGS__), op(8, __VA_ARGS__), op(12, __VA_ARGS__)})

/* Constants, and moves between registers. */

#define _mm_setr_epi8(b0, b1, b2, b3, b4, b5, b6, b7, b8, b9, b10, b11, b12, b13, b14, b15)        \
  ((__m128i){MODEL_WORD(b0, b1, b2, b3), MODEL_WORD(b4, b5, b6, b7), MODEL_WORD(b8, b9, b10, b11), \
             MODEL_WORD(b12, b13, b14, b15)})

static inline __m128i _mm_set_epi64x(long long high, long long low) {
  return (__m128i){(uint32_t)low, (uint32_t)((uint64_t)low >> 32), (uint32_t)high,
                   (uint32_t)((uint64_t)high >> 32)};
}

static inline __m128i _mm_setr_epi32(int a, int b, int c, int d) {
  return (__m128i){(uint32_t)a, (uint32_t)b, (uint32_t)c, (uint32_t)d};
}

static inline int _mm_extract_epi32(__m128i a, int imm) {
  return (int)a[imm & 3];
}

#define MODEL_BLEND(i) (imm >> (i) & 1 ? b[i] : a[i])

static inline __m128i _mm_blend_epi32(__m128i a, __m128i b, int imm) {
  return (__m128i){MODEL_BLEND(0), MODEL_BLEND(1), MODEL_BLEND(2), MODEL_BLEND(3)};
}

static inline __m128i _mm_cvtsi32_si128(int x) {
  return (__m128i){(uint32_t)x, 0, 0, 0};
}

#define MODEL_REPEAT(at, x) x[0], x[1], x[2], x[3]

static inline __m256i _mm256_broadcastsi128_si256(__m128i x) {
  return MODEL_256(MODEL_REPEAT, x);
}

static inline __m512i _mm512_set4_epi64(long long d, long long c, long long b, long long a) {
  __m128i x = _mm_set_epi64x(b, a), y = _mm_set_epi64x(d, c);
  return (__m512i){MODEL_REPEAT(0, x), MODEL_REPEAT(0, y), MODEL_REPEAT(0, x), MODEL_REPEAT(0, y)};
}

/* The upper bits are undefined, and so arbitrary. */
static __m512i model_undefined(void);

#define MODEL_INSERT(at, a, b, i)                                                                  \
  (i) == (at) / 4 ? b[0] : a[at], (i) == (at) / 4 ? b[1] : a[(at) + 1],                            \
      (i) == (at) / 4 ? b[2] : a[(at) + 2], (i) == (at) / 4 ? b[3] : a[(at) + 3]

static inline __m512i _mm512_inserti32x4(__m512i a, __m128i b, int imm) {
  return MODEL_512(MODEL_INSERT, a, b, imm & 3);
}

#define _mm512_castsi128_si512(x) _mm512_inserti32x4(model_undefined(), x, 0)

static inline __m128i _mm512_extracti32x4_epi32(__m512i a, int imm) {
  int at = 4 * (imm & 3);
  return (__m128i){a[at], a[at + 1], a[at + 2], a[at + 3]};
}

#define _mm512_castsi512_si128(x) _mm512_extracti32x4_epi32(x, 0)

/* Wider loads and stores. */

static inline __m256i _mm256_loadu2_m128i(const __m128i *high, const __m128i *low) {
  __m128i a = model_load(low);
  __m128i b = model_load(high);
  return (__m256i){a[0], a[1], a[2], a[3], b[0], b[1], b[2], b[3]};
}

static inline void _mm256_storeu2_m128i(__m128i *high, __m128i *low, __m256i x) {
  model_store(low, (__m128i){x[0], x[1], x[2], x[3]});
  model_store(high, (__m128i){x[4], x[5], x[6], x[7]});
}

static inline void _mm256_storeu_si256(__m256i *to, __m256i x) {
  _mm256_storeu2_m128i((__m128i *)to + 1, (__m128i *)to, x);
}

static inline void _mm512_storeu_si512(void *to, __m512i x) {
  for (int i = 0; i < 4; i++) {
    model_store((__m128i *)to + i, _mm512_extracti32x4_epi32(x, i));
  }
}

/* Arithmetic and logic. */

#define _mm_add_epi32(a, b) ((__m128i)(a) + (__m128i)(b))
#define _mm_or_si128(a, b) ((__m128i)(a) | (__m128i)(b))

#define MODEL_EACH(at, op, a, bits)                                                                \
  op(a[at], bits), op(a[(at) + 1], bits), op(a[(at) + 2], bits), op(a[(at) + 3], bits)
#define MODEL_SHIFT(x, bits) ((bits) > 31 ? 0 : (x) >> (bits))
#define MODEL_ROTATE(x, bits) ((bits) % 32 == 0 ? (x) : ROTR(x, (bits) % 32))

static inline __m256i _mm256_srli_epi32(__m256i a, unsigned imm) {
  return MODEL_256(MODEL_EACH, MODEL_SHIFT, a, imm);
}

static inline __m512i _mm512_srli_epi32(__m512i a, unsigned imm) {
  return MODEL_512(MODEL_EACH, MODEL_SHIFT, a, imm);
}

static inline __m512i _mm512_ror_epi32(__m512i a, unsigned imm) {
  return MODEL_512(MODEL_EACH, MODEL_ROTATE, a, imm);
}

static inline __m128i _mm_rorv_epi32(__m128i a, __m128i bits) {
  return (__m128i){MODEL_ROTATE(a[0], bits[0]), MODEL_ROTATE(a[1], bits[1]),
                   MODEL_ROTATE(a[2], bits[2]), MODEL_ROTATE(a[3], bits[3])};
}

#define MODEL_SIGN(i) (sign[i] == 0 ? 0 : sign[i] >> 31 ? 0 - a[i] : a[i])

static inline __m128i _mm_sign_epi32(__m128i a, __m128i sign) {
  return (__m128i){MODEL_SIGN(0), MODEL_SIGN(1), MODEL_SIGN(2), MODEL_SIGN(3)};
}

/* VPTERNLOGD: three bits, with a's on top, pick one bit of the table. */
#define MODEL_TERM(i)                                                                              \
  ((table >> (i) & 1) == 0 ? 0 : ((i) & 4 ? a : ~a) & ((i) & 2 ? b : ~b) & ((i) & 1 ? c : ~c))

static inline uint32_t model_ternary(uint32_t a, uint32_t b, uint32_t c, int table) {
  return MODEL_TERM(0) | MODEL_TERM(1) | MODEL_TERM(2) | MODEL_TERM(3) | MODEL_TERM(4) |
         MODEL_TERM(5) | MODEL_TERM(6) | MODEL_TERM(7);
}

#define MODEL_TERNARY(i) model_ternary(a[i], b[i], c[i], table)

static inline __m128i _mm_ternarylogic_epi32(__m128i a, __m128i b, __m128i c, int table) {
  if (table == 0x96) { /* as below */
    return a ^ b ^ c;
  }
  return (__m128i){MODEL_TERNARY(0), MODEL_TERNARY(1), MODEL_TERNARY(2), MODEL_TERNARY(3)};
}

static inline __m512i _mm512_ternarylogic_epi32(__m512i a, __m512i b, __m512i c, int table) {
  /* The kernels' three tables are spelt as FIPS 180-4 would, which spares the solver. */
  if (table == 0x96) {
    return a ^ b ^ c;
  }
  if (table == 0xCA) {
    return CH(a, b, c);
  }
  if (table == 0xE8) {
    return MAJ(a, b, c);
  }
  __m512i result;
  for (int i = 0; i < 16; i++) {
    result[i] = MODEL_TERNARY(i);
  }
  return result;
}

/* Shuffles. */

/* PSHUFB: a control byte's top bit gives zero, and its low four bits pick a byte. */
#define MODEL_PICK(at, a, which)                                                                   \
  ((which) & 0x80 ? 0 : a[(at) + ((which) >> 2 & 3)] >> 8 * ((which) & 3))
#define MODEL_PICK_WORD(at, a, control)                                                            \
  MODEL_WORD(MODEL_PICK(at, a, control), MODEL_PICK(at, a, control >> 8),                          \
             MODEL_PICK(at, a, control >> 16), MODEL_PICK(at, a, control >> 24))
#define MODEL_SHUFFLE(at, a, control)                                                              \
  MODEL_PICK_WORD(at, a, control[at]), MODEL_PICK_WORD(at, a, control[(at) + 1]),                  \
      MODEL_PICK_WORD(at, a, control[(at) + 2]), MODEL_PICK_WORD(at, a, control[(at) + 3])

static inline __m128i _mm_shuffle_epi8(__m128i a, __m128i control) {
  return MODEL_128(MODEL_SHUFFLE, a, control);
}

static inline __m256i _mm256_shuffle_epi8(__m256i a, __m256i control) {
  return MODEL_256(MODEL_SHUFFLE, a, control);
}

static inline __m512i _mm512_shuffle_epi8(__m512i a, __m512i control) {
  return MODEL_512(MODEL_SHUFFLE, a, control);
}

static inline __m128i _mm_shuffle_epi32(__m128i a, int imm) {
  return (__m128i){a[imm & 3], a[imm >> 2 & 3], a[imm >> 4 & 3], a[imm >> 6 & 3]};
}

/* PALIGNR: a above b, shifted down by `imm` bytes. */
static inline __m128i _mm_alignr_epi8(__m128i a, __m128i b, int imm) {
  const uint32_t both[13] = {b[0], b[1], b[2], b[3], a[0], a[1], a[2], a[3]};
  const int at = (imm & 0xFF) < 32 ? (imm & 0xFF) / 4 : 8;
  const int shift = 8 * (imm & 3);
  __m128i result;
  for (int i = 0; i < 4; i++) {
    result[i] =
        shift == 0 ? both[at + i] : both[at + i] >> shift | both[at + i + 1] << (32 - shift);
  }
  return result;
}

#define MODEL_ZIP32(at, a, b, i) a[(at) + (i)], b[(at) + (i)], a[(at) + (i) + 1], b[(at) + (i) + 1]
#define MODEL_ZIP64(at, a, b, i) a[(at) + (i)], a[(at) + (i) + 1], b[(at) + (i)], b[(at) + (i) + 1]
#define MODEL_UNPACK(name, bits, zip, half)                                                        \
  static inline __m##bits##i name(__m##bits##i a, __m##bits##i b) {                                \
    return MODEL_##bits(zip, a, b, half);                                                          \
  }

MODEL_UNPACK(_mm_unpacklo_epi64, 128, MODEL_ZIP64, 0)
MODEL_UNPACK(_mm_unpackhi_epi64, 128, MODEL_ZIP64, 2)
MODEL_UNPACK(_mm256_unpacklo_epi32, 256, MODEL_ZIP32, 0)
MODEL_UNPACK(_mm256_unpackhi_epi32, 256, MODEL_ZIP32, 2)
MODEL_UNPACK(_mm256_unpacklo_epi64, 256, MODEL_ZIP64, 0)
MODEL_UNPACK(_mm256_unpackhi_epi64, 256, MODEL_ZIP64, 2)
MODEL_UNPACK(_mm512_unpacklo_epi32, 512, MODEL_ZIP32, 0)
MODEL_UNPACK(_mm512_unpackhi_epi32, 512, MODEL_ZIP32, 2)
MODEL_UNPACK(_mm512_unpacklo_epi64, 512, MODEL_ZIP64, 0)
MODEL_UNPACK(_mm512_unpackhi_epi64, 512, MODEL_ZIP64, 2)

/* SHA-NI. */

/* SHA256RNDS2: two rounds, whose K + W are the low words of `kw`. The result is the new abef. */
static inline __m128i _mm_sha256rnds2_epu32(__m128i cdgh, __m128i abef, __m128i kw) {
  fips_state s = {abef[3], abef[2], cdgh[3], cdgh[2], abef[1], abef[0], cdgh[1], cdgh[0]};
  s = fips_round(s, kw[0]);
  s = fips_round(s, kw[1]);
  return (__m128i){s.f, s.e, s.b, s.a};
}

static inline __m128i _mm_sha256msg1_epu32(__m128i a, __m128i b) {
  return (__m128i){a[0] + SIGMA0(a[1]), a[1] + SIGMA0(a[2]), a[2] + SIGMA0(a[3]),
                   a[3] + SIGMA0(b[0])};
}

static inline __m128i _mm_sha256msg2_epu32(__m128i a, __m128i b) {
  uint32_t w16 = a[0] + SIGMA1(b[2]);
  uint32_t w17 = a[1] + SIGMA1(b[3]);
  return (__m128i){w16, w17, a[2] + SIGMA1(w16), a[3] + SIGMA1(w17)};
}

#endif
