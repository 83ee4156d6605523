/* Arbitrary inputs for the contracts of WOTS+ and the tree, and the kernels by their frames. */
#ifndef LOOMA_PROOFS_HASHING_INPUTS_H
#define LOOMA_PROOFS_HASHING_INPUTS_H

#include "inputs.h"

/* With N, the lengths are that suite's, and constants. Without it, the contract alone limits them.
 */
static looma_hasher *any_hasher(void) {
  looma_hasher *hasher = ANY(looma_hasher);
#ifdef N
  hasher->params = (looma_params){nondet_u16(), N, 2, 4 * N, N == 32 ? 133 : 68};
#endif
  return hasher;
}

void *stub_memset(void *to, int value, size_t size) {
  CHECK(__CPROVER_w_ok(to, size), "memset stays inside an object");
  __CPROVER_havoc_slice(to, size);
  return to;
}

void looma_compress(const looma_backend *backend, uint32_t *state, const uint8_t *blocks,
                    size_t count) {
  CHECK(__CPROVER_r_ok(blocks, count * LOOMA_BLOCK_BYTES), "the kernel gets live blocks");
  __CPROVER_havoc_slice(state, LOOMA_STATE_WORDS * sizeof *state);
}

/* Which values it replaces, and that they exist, is the subject of lanes/equal.c. */
void looma_compress_lanes(const looma_backend *backend, const looma_lanes *lanes) {
  lanes->values[any_up_to((lanes->n == 32 ? 133 : 68) * lanes->n - 1)] = nondet_u8();
  if (lanes->serial_count > 0) {
    looma_compress(backend, lanes->serial_state, lanes->serial_blocks, lanes->serial_count);
  }
}

void looma_scrub_stack(void) {
}

#endif
