#include "hash/kernel.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#if defined(__x86_64__)
#include <immintrin.h>
#endif

/* Deeper than any kernel's frame. */
#define SCRUB_BYTES 4096
#define CACHE_LINE_BYTES 64

_Alignas(64) const uint32_t looma_round_constants[64] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2,
};

static const looma_backend *const BACKENDS[] = {
#if defined(__x86_64__)
    &looma_backend_avx512,
    &looma_backend_shani,
    &looma_backend_avx2,
#elif defined(__AARCH64EL__)
    &looma_backend_armv8,
#endif
    &looma_backend_hacl,
};

static _Atomic(const looma_backend *) current;

#if defined(__x86_64__)
__attribute__((target("avx"))) static void zero_upper_halves(void) {
  _mm256_zeroupper();
}
#endif

/* SHA-NI has SSE encodings only, which run at half speed while the upper halves of the vector
 * registers are in use. AWS-LC's ML-DSA returns with them so. */
static void release_upper_halves(void) {
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx")) {
    zero_upper_halves();
  }
#endif
}

void looma_compress(const looma_backend *backend, uint32_t state[LOOMA_STATE_WORDS],
                    const uint8_t *blocks, size_t count) {
  release_upper_halves();
  backend->compress(state, blocks, count);
}

void looma_compress_lanes(const looma_backend *backend, const looma_lanes *lanes) {
  release_upper_halves();
  backend->compress_lanes(lanes);
}

__attribute__((noinline)) void looma_scrub_stack(void) {
  uint8_t below[SCRUB_BYTES];
  explicit_bzero(below, sizeof below);
}

void looma_prefetch(const uint8_t *base, size_t from, size_t to) {
  for (size_t at = from; at < to; at += CACHE_LINE_BYTES) {
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the address may be outside any object. */
    __builtin_prefetch((const void *)((uintptr_t)base + at));
  }
}

const looma_backend *looma_backend_at(size_t position) {
  for (size_t i = 0; i < sizeof BACKENDS / sizeof BACKENDS[0]; i++) {
    if (BACKENDS[i]->runs_here() && position-- == 0) {
      return BACKENDS[i];
    }
  }
  return NULL;
}

const looma_backend *looma_backend_find(const char *name) {
  for (size_t i = 0; i < sizeof BACKENDS / sizeof BACKENDS[0]; i++) {
    if (strcmp(BACKENDS[i]->name, name) == 0 && BACKENDS[i]->runs_here()) {
      return BACKENDS[i];
    }
  }
  return NULL;
}

const char *looma_backend_name(const looma_backend *backend) {
  return backend->name;
}

static const char *requested_name(void) {
  const char *name = getenv("LOOMA_BACKEND");
  return name != NULL && name[0] != '\0' ? name : NULL;
}

const looma_backend *looma_backend_current(void) {
  const looma_backend *selected = atomic_load(&current);
  if (selected != NULL) {
    return selected;
  }
  const char *name = requested_name();
  const looma_backend *initial = name != NULL ? looma_backend_find(name) : NULL;
  if (initial == NULL) {
    initial = looma_backend_at(0);
  }
  return atomic_compare_exchange_strong(&current, &selected, initial) ? initial : selected;
}

bool looma_backend_select(const char *name) {
  const looma_backend *backend = looma_backend_find(name);
  if (backend != NULL) {
    atomic_store(&current, backend);
  }
  return backend != NULL;
}

const char *looma_backend_ignored_request(void) {
  const char *name = requested_name();
  return name != NULL && looma_backend_find(name) == NULL ? name : NULL;
}
