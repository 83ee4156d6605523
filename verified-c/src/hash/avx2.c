/* Eight lanes of AVX2, for CPUs without SHA-NI. Serial blocks go to HACL*'s portable code, even
 * where SHA-NI exists, so that this back end measures the same way on any machine. */
#include "hash/kernel.h"

#if defined(__x86_64__)

#include <immintrin.h>

#define WIDE __attribute__((target("avx2")))

typedef uint32_t wide __attribute__((vector_size(32)));

WIDE LOOMA_INLINE wide wide_choose(wide e, wide f, wide g) {
  return g ^ (e & (f ^ g));
}

WIDE LOOMA_INLINE wide wide_majority(wide a, wide b, wide c) {
  return b ^ ((a ^ b) & (b ^ c));
}

WIDE LOOMA_INLINE wide wide_xor(wide a, wide b, wide c) {
  return a ^ b ^ c;
}

WIDE LOOMA_INLINE wide wide_swap_bytes(wide x) {
  const __m128i order = _mm_set_epi64x(0x0c0d0e0f08090a0b, 0x0405060700010203);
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

/* 16 bytes of every fourth lane's value. */
WIDE LOOMA_INLINE wide wide_gather(const uint8_t *values, const uint32_t *chains, size_t n) {
  return (wide)_mm256_loadu2_m128i((const __m128i *)(values + chains[4] * n),
                                   (const __m128i *)(values + chains[0] * n));
}

WIDE LOOMA_INLINE void wide_scatter(uint8_t *values, const uint32_t *chains, size_t n, wide row) {
  _mm256_storeu2_m128i((__m128i *)(values + chains[4] * n), (__m128i *)(values + chains[0] * n),
                       (__m256i)row);
}

#include "hash/wide.h"

WIDE LOOMA_INLINE void run_pass(wide_lanes *v, size_t pass, bool last) {
  LOOMA_UNROLL
  for (size_t round = 0; round < 16; round++) {
    wide_round(v, pass, round, last);
  }
}

WIDE LOOMA_INLINE void compress_eight(const looma_lanes *lanes, size_t first, size_t n) {
  uint32_t chains[WIDE_LANES];
  wide_lanes v;
  wide_assign(chains, lanes, first);
  wide_start(&v, lanes, chains, n);
  LOOMA_ROLL
  for (size_t pass = 0; pass < 3; pass++) {
    run_pass(&v, pass, false);
  }
  run_pass(&v, 3, true);
  wide_finish(&v, lanes, chains, n);
}

WIDE static void compress_lanes(const looma_lanes *lanes) {
  for (size_t first = 0; first < lanes->count; first += WIDE_LANES) {
    if (lanes->n == 32) {
      compress_eight(lanes, first, 32);
    } else {
      compress_eight(lanes, first, 16);
    }
  }
  looma_compress_portable(lanes->serial_state, lanes->serial_blocks, lanes->serial_count);
}

static bool runs_here(void) {
  return __builtin_cpu_supports("avx2");
}

const looma_backend looma_backend_avx2 = {"avx2", runs_here, looma_compress_portable,
                                          compress_lanes};

#endif
