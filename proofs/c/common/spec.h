/* The compiled spec, for a harness whose proof names a bridge. */
#ifndef LOOMA_PROOFS_SPEC_H
#define LOOMA_PROOFS_SPEC_H

#include <assert.h>

#include "wasm.h"

#include "compiled_spec.inc"

static w2c_spec spec_instance;

/* Calls a function that the bridge exports. */
#define SPEC(name, ...) w2c_spec_##name(&spec_instance, __VA_ARGS__)

/* Heads the definition of a function that the bridge imports. */
#define IMPORT(name, ...) w2c_env_##name(struct w2c_env *environment, __VA_ARGS__)

u32 IMPORT(compare, u32 left, u32 right, u32 size) {
  return spec_compare(left, right, size);
}

/* Once, before the first SPEC. */
static void spec_start(void) {
  init_globals(&spec_instance);
  init_memories(&spec_instance);
}

#endif
