#include "hash/kernel.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

/* Deeper than any kernel's frame. */
#define SCRUB_BYTES 4096

static const looma_backend *const BACKENDS[] = {
    &looma_backend_hacl,
};

static _Atomic(const looma_backend *) current;

void looma_compress(const looma_backend *backend, uint32_t state[LOOMA_STATE_WORDS],
                    const uint8_t *blocks, size_t count) {
  backend->compress(state, blocks, count);
}

void looma_compress_lanes(const looma_backend *backend, const looma_lanes *lanes) {
  backend->compress_lanes(lanes);
}

__attribute__((noinline)) void looma_scrub_stack(void) {
  uint8_t below[SCRUB_BYTES];
  memset(below, 0, sizeof below);
  __asm__ volatile("" : : "r"(below) : "memory"); /* or the stores are dead, and dropped */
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
