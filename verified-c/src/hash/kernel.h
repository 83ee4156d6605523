/* What a back end supplies, and what back ends share. Private to this folder and its tests. */
#ifndef LOOMA_HASH_KERNEL_H
#define LOOMA_HASH_KERNEL_H

#include "hash/backend.h"

struct looma_backend {
  const char *name;
  bool (*runs_here)(void);
  void (*compress)(uint32_t state[LOOMA_STATE_WORDS], const uint8_t *blocks, size_t count);
  void (*compress_lanes)(const looma_lanes *lanes);
};

extern const looma_backend looma_backend_hacl;

#endif
