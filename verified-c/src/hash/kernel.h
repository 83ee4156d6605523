/* What a back end supplies, and what back ends share. Private to this folder and its tests. */
#ifndef LOOMA_HASH_KERNEL_H
#define LOOMA_HASH_KERNEL_H

#include "hash/backend.h"

#include <string.h>

struct looma_backend {
  const char *name;
  bool (*runs_here)(void);
  void (*compress)(uint32_t state[LOOMA_STATE_WORDS], const uint8_t *blocks, size_t count);
  void (*compress_lanes)(const looma_lanes *lanes);
};

extern const looma_backend looma_backend_hacl;
#if defined(__x86_64__)
extern const looma_backend looma_backend_auto;
extern const looma_backend looma_backend_avx512;
extern const looma_backend looma_backend_avx512_woven;
extern const looma_backend looma_backend_shani;
extern const looma_backend looma_backend_avx512_fed;
extern const looma_backend looma_backend_avx512_scalar;
extern const looma_backend looma_backend_avx2;
#elif defined(__AARCH64EL__)
extern const looma_backend looma_backend_armv8;
#endif

/* HACL*'s portable C, whatever the CPU has. */
void looma_compress_portable(uint32_t state[LOOMA_STATE_WORDS], const uint8_t *blocks,
                             size_t count);

/* The block that one lane compresses. */
static inline void looma_lane_block(uint8_t block[LOOMA_BLOCK_BYTES], const looma_lanes *lanes,
                                    size_t lane) {
  size_t chain = lanes->chains[lane];
  memcpy(block, lanes->block, LOOMA_BLOCK_BYTES);
  block[LOOMA_LANE_CHAIN_AT] = (uint8_t)(chain >> 8);
  block[LOOMA_LANE_CHAIN_AT + 1] = (uint8_t)(chain & 0xFF);
  memcpy(block + LOOMA_LANE_VALUE_AT, lanes->values + chain * lanes->n, lanes->n);
}

/* A kernel keeps its state in registers only if its helpers are inlined and its loops unrolled. */
#define LOOMA_INLINE static inline __attribute__((always_inline))
#define LOOMA_UNROLL _Pragma("GCC unroll 16")
#define LOOMA_ROLL _Pragma("GCC unroll 1")

/* On a loop over any number of blocks: `state` has absorbed the first `done` of `count`. The
 * kernels' proofs define it, and it vanishes in an ordinary build. */
#ifndef LOOMA_SERIAL_INVARIANT
#define LOOMA_SERIAL_INVARIANT(state, done, count)
#endif

/* FIPS 180-4, section 4.2.2. */
extern const uint32_t looma_round_constants[64] __attribute__((visibility("hidden")));

#endif
