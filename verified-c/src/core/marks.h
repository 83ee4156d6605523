/* The verifier's step 6: a bit for each key of a batch, set by its first signature.
 * docs/protocol.md#marks.
 *
 * The marks start at zero, and nothing but looma_mark may write them. */
#ifndef LOOMA_CORE_MARKS_H
#define LOOMA_CORE_MARKS_H

#include "core/params.h"
#include "core/refusal.h"

#include <stdatomic.h>

#define LOOMA_MARKS_BYTES(height) ((((size_t)1 << (height)) + 7) / 8)

/* clang-format off */

/* Tests and marks in one atomic step: of all calls for one index, only the first is accepted. */
looma_refusal looma_mark(_Atomic uint8_t *marks, uint32_t index)
  LOOMA_READS(marks, index / 8 + 1)
  LOOMA_WRITES(marks + index / 8, 1);

/* clang-format on */

#endif
