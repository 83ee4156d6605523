/* Hands out the keys of a batch, each once, to any number of threads and without a lock.
 * docs/protocol.md#never-two-signatures-from-one-key.
 *
 * `used` starts at 0, and nothing but these two functions may write it. */
#ifndef LOOMA_CORE_CLAIM_H
#define LOOMA_CORE_CLAIM_H

#include "core/params.h"

#include <stdatomic.h>

/* clang-format off */

/* Takes the next key; false if all 2^height are gone. */
bool looma_claim(uint32_t *index, _Atomic uint32_t *used, unsigned height)
  LOOMA_REQUIRES(height <= LOOMA_MAX_HEIGHT)
  LOOMA_WRITES(index, sizeof *index)
  LOOMA_WRITES(used, sizeof *used)
  LOOMA_REQUIRES(*used <= 1U << height)
  LOOMA_ENSURES(!LOOMA_RESULT || *index < 1U << height);

/* Takes all the keys that are left, to retire a batch. Returns the first of them, which is also
 * the number that others have claimed. */
uint32_t looma_claim_rest(_Atomic uint32_t *used, unsigned height)
  LOOMA_REQUIRES(height <= LOOMA_MAX_HEIGHT)
  LOOMA_WRITES(used, sizeof *used);

/* clang-format on */

#endif
