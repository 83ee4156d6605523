/* The back ends that put sixteen chains in AVX-512's vectors:
 *
 * - `avx512` runs the serial lane afterwards, on SHA-NI.
 * - `avx512-woven` runs it on SHA-NI between the chains' rounds, and is offered on AMD only. SHA-NI
 *   has no VEX encoding, and Intel cores are slow to switch between it and wide instructions.
 * - `avx512-fed` makes only the chains' schedules in the vectors, and runs all rounds on SHA-NI.
 * - `avx512-scalar` has no SHA-NI, and runs the serial lane afterwards. */
#include "hash/kernel.h"

#if defined(__x86_64__)

#include "hash/shani.h"

#define WIDE __attribute__((target("avx512f,avx512bw,avx512vl,bmi,bmi2")))
#define BOTH __attribute__((target("avx512f,avx512bw,avx512vl,bmi,bmi2,sha")))

/* With fewer chains than these, SHA-NI alone is quicker. */
#define FEWEST_CHAINS 6
#define FEWEST_FED 11

typedef uint32_t wide __attribute__((vector_size(64)));

#define wide_shift_down(x, bits) ((wide)_mm512_srli_epi32((__m512i)(x), bits))
#define wide_rotate(x, bits) ((wide)_mm512_ror_epi32((__m512i)(x), bits))

#define TERNARY(a, b, c, table)                                                                    \
  ((wide)_mm512_ternarylogic_epi32((__m512i)(a), (__m512i)(b), (__m512i)(c), table))

WIDE LOOMA_INLINE wide wide_choose(wide e, wide f, wide g) {
  return TERNARY(e, f, g, 0xCA);
}

WIDE LOOMA_INLINE wide wide_majority(wide a, wide b, wide c) {
  return TERNARY(a, b, c, 0xE8);
}

WIDE LOOMA_INLINE wide wide_xor(wide a, wide b, wide c) {
  return TERNARY(a, b, c, 0x96);
}

/* Each 16 bytes in the order that two constants give. */
WIDE LOOMA_INLINE wide wide_shuffle(wide x, long long high, long long low) {
  const __m512i order = _mm512_set4_epi64(high, low, high, low);
  return (wide)_mm512_shuffle_epi8((__m512i)x, order);
}

WIDE LOOMA_INLINE void wide_zip32(wide *a, wide *b) {
  __m512i low = _mm512_unpacklo_epi32((__m512i)*a, (__m512i)*b);
  *b = (wide)_mm512_unpackhi_epi32((__m512i)*a, (__m512i)*b);
  *a = (wide)low;
}

WIDE LOOMA_INLINE void wide_zip64(wide *a, wide *b) {
  __m512i low = _mm512_unpacklo_epi64((__m512i)*a, (__m512i)*b);
  *b = (wide)_mm512_unpackhi_epi64((__m512i)*a, (__m512i)*b);
  *a = (wide)low;
}

WIDE LOOMA_INLINE wide wide_of(const uint32_t *x) {
  return (wide){x[0], x[1], x[2],  x[3],  x[4],  x[5],  x[6],  x[7],
                x[8], x[9], x[10], x[11], x[12], x[13], x[14], x[15]};
}

WIDE LOOMA_INLINE void wide_store(uint32_t *to, wide x) {
  _mm512_storeu_si512(to, (__m512i)x);
}

/* 16 bytes of every fourth lane's value. */
WIDE LOOMA_INLINE wide wide_gather(const uint8_t *values, const uint32_t *chains, size_t n) {
  __m512i row = _mm512_castsi128_si512(shani_load(values + chains[0] * n));
  row = _mm512_inserti32x4(row, shani_load(values + chains[4] * n), 1);
  row = _mm512_inserti32x4(row, shani_load(values + chains[8] * n), 2);
  return (wide)_mm512_inserti32x4(row, shani_load(values + chains[12] * n), 3);
}

WIDE LOOMA_INLINE void wide_scatter(uint8_t *values, const uint32_t *chains, size_t n, wide row) {
  _mm_storeu_si128((__m128i *)(values + chains[0] * n), _mm512_castsi512_si128((__m512i)row));
  _mm_storeu_si128((__m128i *)(values + chains[4] * n), _mm512_extracti32x4_epi32((__m512i)row, 1));
  _mm_storeu_si128((__m128i *)(values + chains[8] * n), _mm512_extracti32x4_epi32((__m512i)row, 2));
  _mm_storeu_si128((__m128i *)(values + chains[12] * n),
                   _mm512_extracti32x4_epi32((__m512i)row, 3));
}

#include "hash/fed.h"
#include "hash/paired.h"

#include "hash/plain.h"

/* Sixteen rounds of the chains, and between them `count` whole blocks of the serial lane. */
BOTH LOOMA_INLINE void run_pass(wide_lanes *v, size_t pass, bool last, shani_state *serial,
                                const uint8_t **block, size_t count) {
  shani_lane lane = {0};
  LOOMA_UNROLL
  for (size_t round = 0; round < 16; round++) {
    LOOMA_UNROLL
    for (size_t quad = round * count; quad < (round + 1) * count; quad++) {
      if (quad % 16 == 0) {
        lane = shani_start(*serial, *block);
        *block += LOOMA_BLOCK_BYTES;
      }
      shani_quad(&lane, quad % 16);
      if (quad % 16 == 15) {
        *serial = shani_add(lane.state, *serial);
      }
    }
    wide_round(v, pass, round, last);
  }
}

/* All rounds of the chains, and between them `count` - 1 blocks of the serial lane. */
BOTH LOOMA_INLINE void run_woven(wide_lanes *v, shani_state *serial, const uint8_t *block,
                                 size_t count) {
  LOOMA_ROLL
  for (size_t pass = 0; pass < 3; pass++) {
    run_pass(v, pass, false, serial, &block, count / 4);
  }
  run_pass(v, 3, true, serial, &block, count / 8);
}

/* Advances the chains, and the serial lane by `count` blocks: 4 or 8. */
BOTH LOOMA_INLINE void compress_sixteen(const looma_lanes *lanes, size_t n, size_t count) {
  const uint8_t *block = lanes->serial_blocks;
  /* The first block runs while the values are gathered. */
  shani_state serial = shani_block(shani_load_state(lanes->serial_state), block);
  uint32_t chains[WIDE_LANES];
  wide_lanes v;
  wide_assign(chains, lanes, 0);
  wide_start(&v, lanes, chains, n);
  run_woven(&v, &serial, block + LOOMA_BLOCK_BYTES, count);
  shani_store_state(lanes->serial_state, serial);
  wide_finish(&v, lanes, chains, n);
}

/* The serial lane's blocks from `done` on. */
WIDE LOOMA_INLINE void finish_serial(const looma_lanes *lanes, size_t done) {
  if (lanes->serial_count > done) {
    _mm256_zeroupper();
    looma_shani_compress(lanes->serial_state, lanes->serial_blocks + done * LOOMA_BLOCK_BYTES,
                         lanes->serial_count - done);
  }
}

WIDE static void compress_in_turn(const looma_lanes *lanes) {
  if (lanes->count < FEWEST_CHAINS) {
    looma_shani_avx_compress_lanes(lanes);
    return;
  }
  wide_chains(lanes);
  finish_serial(lanes, 0);
}

/* The serial lane normally has nothing, or at least the blocks that sixteen values fill. */
BOTH static void compress_woven(const looma_lanes *lanes) {
  const size_t woven = LOOMA_LANES * lanes->n / LOOMA_BLOCK_BYTES;
  if (lanes->count < FEWEST_CHAINS || lanes->serial_count < woven) {
    compress_in_turn(lanes);
    return;
  }
  if (lanes->n == 32) {
    compress_sixteen(lanes, 32, 8);
  } else {
    compress_sixteen(lanes, 16, 4);
  }
  finish_serial(lanes, woven);
}

/* The serial lane is bound by latency, and SHA-NI alone fills its gaps with chains. */
BOTH static void compress_fed(const looma_lanes *lanes) {
  if (lanes->count < FEWEST_FED || lanes->serial_count > 0) {
    looma_shani_avx_compress_lanes(lanes);
  } else if (lanes->n == 32) {
    fed_chains(lanes, 32);
  } else {
    fed_chains(lanes, 16);
  }
}

static bool has_avx512(void) {
  return __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl") &&
         looma_backend_avx2.runs_here();
}

static bool has_sha_too(void) {
  return has_avx512() && looma_backend_shani.runs_here();
}

static bool can_weave(void) {
  return __builtin_cpu_is("amd") && has_sha_too();
}

const looma_backend looma_backend_avx512 = {"avx512", has_sha_too, looma_shani_compress,
                                            compress_in_turn};
const looma_backend looma_backend_avx512_woven = {"avx512-woven", can_weave, looma_shani_compress,
                                                  compress_woven};
const looma_backend looma_backend_avx512_fed = {"avx512-fed", has_sha_too, looma_shani_compress,
                                                compress_fed};
const looma_backend looma_backend_avx512_scalar = {"avx512-scalar", has_avx512, plain_compress,
                                                   plain_compress_lanes};

#endif
