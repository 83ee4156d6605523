#include "hash/kernel.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#if defined(__x86_64__)
#include <immintrin.h>
#endif

/* Deeper than any kernel's frame. */
#define SCRUB_BYTES 8192
#define CACHE_LINE_BYTES 64

static const looma_backend *const BACKENDS[] = {
#if defined(__x86_64__)
    &looma_backend_auto,  &looma_backend_avx512,     &looma_backend_avx512_woven,
    &looma_backend_shani, &looma_backend_avx512_fed, &looma_backend_avx512_scalar,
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

/* Into the second level, which can wait for more lines at once than the first. */
void looma_prefetch(const uint8_t *base, size_t from, size_t to) {
  for (size_t at = from; at < to; at += CACHE_LINE_BYTES) {
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the address may be outside any object. */
    __builtin_prefetch((const void *)((uintptr_t)base + at), 0, 2);
  }
}

void looma_touch(const uint8_t *bytes, size_t size) {
  LOOMA_UNROLL
  for (size_t at = 0; at < size; at += CACHE_LINE_BYTES) {
    (void)((const volatile uint8_t *)bytes)[at];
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
