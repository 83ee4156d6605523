/* LoomaCacheHint: a Bloom filter of the batches whose leaves are cached.
 * docs/protocol.md#cache-hint. */
#ifndef LOOMA_CORE_HINT_H
#define LOOMA_CORE_HINT_H

#include "core/header.h"

#define LOOMA_MAX_BLOOM_BYTES 1024
#define LOOMA_MAX_PROBES 32
#define LOOMA_PROBES 20 /* the k that we send */
#define LOOMA_BITS_PER_BATCH 29
#define LOOMA_MAX_BLOOM_BATCHES (8 * LOOMA_MAX_BLOOM_BYTES / LOOMA_BITS_PER_BATCH)

/* Once decoded, the fields point into the encoding. */
typedef struct {
  looma_span owner_id_s;
  looma_span bloom;
  unsigned k; /* 0: there is no hint */
} looma_hint_view;

/* The words that a batch's probes come from, in a filter of any size. */
typedef struct {
  uint32_t words[LOOMA_MAX_PROBES];
} looma_probes;

#define LOOMA_HINT_BYTES(h) (5 + (h)->owner_id_s.length + (h)->bloom.length)

#define LOOMA_HINT_OK(h)                                                                           \
  (LOOMA_READABLE(h, sizeof(looma_hint_view)) && (h)->owner_id_s.length <= UINT8_MAX &&            \
   (h)->bloom.length <= LOOMA_MAX_BLOOM_BYTES && (h)->k <= LOOMA_MAX_PROBES &&                     \
   LOOMA_SPAN_OK((h)->owner_id_s) && LOOMA_SPAN_OK((h)->bloom))

/* clang-format off */

/* Returns the length. */
size_t looma_encode_hint(uint8_t *out, const looma_hint_view *hint)
  LOOMA_REQUIRES(LOOMA_HINT_OK(hint) && hint->k != 0)
  LOOMA_WRITES(out, LOOMA_HINT_BYTES(hint))
  LOOMA_ENSURES(LOOMA_RESULT == LOOMA_HINT_BYTES(hint));

/* A hint of an unknown version is accepted as none, whatever follows the version. */
looma_refusal looma_decode_hint(looma_hint_view *hint, looma_span bytes)
  LOOMA_REQUIRES(LOOMA_SPAN_OK(bytes))
  LOOMA_WRITES(hint, sizeof *hint)
  LOOMA_ENSURES(LOOMA_RESULT != LOOMA_ACCEPTED || LOOMA_HINT_OK(hint));

/* The fewest bytes that this many batches do not overfill. */
size_t looma_bloom_bytes(size_t batches)
  LOOMA_REQUIRES(batches <= LOOMA_MAX_BLOOM_BATCHES)
  LOOMA_ENSURES(LOOMA_RESULT <= LOOMA_MAX_BLOOM_BYTES)
  LOOMA_ENSURES(8 * LOOMA_RESULT >= LOOMA_BITS_PER_BATCH * batches &&
                8 * LOOMA_RESULT < LOOMA_BITS_PER_BATCH * batches + 8);

/* Costs four compressions, so keep the result with the batch. */
void looma_bloom_probes(looma_probes *probes, const looma_backend *backend, const uint8_t *batch_id)
  LOOMA_READS(batch_id, LOOMA_BATCH_ID_BYTES)
  LOOMA_WRITES(probes, sizeof *probes);

void looma_bloom_insert(uint8_t *bloom, size_t size, unsigned k, const looma_probes *probes)
  LOOMA_REQUIRES(size != 0 && size <= LOOMA_MAX_BLOOM_BYTES && k <= LOOMA_MAX_PROBES)
  LOOMA_READS(probes, sizeof *probes)
  LOOMA_WRITES(bloom, size);

/* An empty filter holds nothing. */
bool looma_bloom_contains(looma_span bloom, unsigned k, const looma_probes *probes)
  LOOMA_REQUIRES(bloom.length <= LOOMA_MAX_BLOOM_BYTES && LOOMA_SPAN_OK(bloom))
  LOOMA_REQUIRES(k <= LOOMA_MAX_PROBES)
  LOOMA_READS(probes, sizeof *probes);

/* clang-format on */

#endif
