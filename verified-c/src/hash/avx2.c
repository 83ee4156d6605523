/* Eight lanes of AVX2, for CPUs without SHA-NI. */
#include "hash/kernel.h"

#if defined(__x86_64__)

#include <immintrin.h>

#define WIDE __attribute__((target("avx2,bmi,bmi2")))

typedef uint32_t wide __attribute__((vector_size(32)));

#define wide_shift_down(x, bits) ((wide)_mm256_srli_epi32((__m256i)(x), bits))
#define wide_rotate(x, bits) (wide_shift_down(x, bits) | (x) << (32 - (bits)))

WIDE LOOMA_INLINE wide wide_choose(wide e, wide f, wide g) {
  return g ^ (e & (f ^ g));
}

WIDE LOOMA_INLINE wide wide_majority(wide a, wide b, wide c) {
  return b ^ ((a ^ b) & (b ^ c));
}

WIDE LOOMA_INLINE wide wide_xor(wide a, wide b, wide c) {
  return a ^ b ^ c;
}

/* Each 16 bytes in the order that two constants give. */
WIDE LOOMA_INLINE wide wide_shuffle(wide x, long long high, long long low) {
  const __m128i order = _mm_set_epi64x(high, low);
  return (wide)_mm256_shuffle_epi8((__m256i)x, _mm256_broadcastsi128_si256(order));
}

WIDE LOOMA_INLINE void wide_zip32(wide *a, wide *b) {
  __m256i low = _mm256_unpacklo_epi32((__m256i)*a, (__m256i)*b);
  *b = (wide)_mm256_unpackhi_epi32((__m256i)*a, (__m256i)*b);
  *a = (wide)low;
}

WIDE LOOMA_INLINE void wide_zip64(wide *a, wide *b) {
  __m256i low = _mm256_unpacklo_epi64((__m256i)*a, (__m256i)*b);
  *b = (wide)_mm256_unpackhi_epi64((__m256i)*a, (__m256i)*b);
  *a = (wide)low;
}

WIDE LOOMA_INLINE wide wide_of(const uint32_t *x) {
  return (wide){x[0], x[1], x[2], x[3], x[4], x[5], x[6], x[7]};
}

WIDE LOOMA_INLINE void wide_store(uint32_t *to, wide x) {
  _mm256_storeu_si256((__m256i *)to, (__m256i)x);
}

/* 16 bytes of every fourth lane's value. */
WIDE LOOMA_INLINE wide wide_gather(const uint8_t *values, const uint32_t *chains, size_t n) {
  return (wide)_mm256_loadu2_m128i((const __m128i *)(values + chains[4] * n),
                                   (const __m128i *)(values + chains[0] * n));
}

WIDE LOOMA_INLINE void wide_scatter(uint8_t *values, const uint32_t *chains, size_t n, wide row) {
  _mm256_storeu2_m128i((__m128i *)(values + chains[4] * n), (__m128i *)(values + chains[0] * n),
                       (__m256i)row);
}

#include "hash/scalar.h"

#include "hash/plain.h"

static bool runs_here(void) {
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
         __builtin_cpu_supports("bmi2");
}

const looma_backend looma_backend_avx2 = {"avx2", runs_here, plain_compress, plain_compress_lanes};

#endif
