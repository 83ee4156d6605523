/* A batch as its signer holds it. All but `taken` is one mapping, which a child process finds
 * zeroed. */
#ifndef LOOMA_SIGNER_SECRET_BATCH_H
#define LOOMA_SIGNER_SECRET_BATCH_H

#include "core/sign.h"
#include "x509/identity.h"

#define LOOMA_FORBIDDEN_PEERS 16

typedef struct looma_secret_batch {
  struct looma_secret_batch *_Atomic next; /* in its group, the oldest first */
  _Atomic uint32_t used;                   /* see core/claim.h */
  _Atomic uint32_t streams;                /* signatures that are still reading their message */
  /* A mark for each key that has signed, in a page that is shared with every child process. So
   * even a child that went unnoticed, and has a copy of `used`, repeats no key. Marks only ever
   * deny a key: a child that clears them gains nothing. */
  _Atomic uint8_t *taken;
  uint64_t use_until;
  looma_batch batch;
  looma_span sig_lt;
  looma_span record;
  uint8_t *keys, *nonces, *tree;
  looma_probes probes;

  /* The first bytes of the owner_id of each peer that gets no hits. If more asked, none does. */
  _Atomic uint64_t forbidden_count;
  _Atomic uint64_t forbidden[LOOMA_FORBIDDEN_PEERS];

  /* For the thread that refills. */
  size_t bytes; /* of the mapping */
  uint32_t counted, spent, wiped;
  bool is_surplus; /* to be ended early */
  struct looma_secret_batch *next_spare;

  uint8_t header[LOOMA_MAX_HEADER_BYTES];
  uint8_t sig_lt_bytes[LOOMA_LONG_TERM_SIGNATURE_MAX_BYTES];
} looma_secret_batch;

/* The size of the mapping. */
size_t looma_secret_batch_bytes(const looma_identity *identity, const looma_params *params,
                                unsigned height);

/* A page for `taken`, or NULL with errno set. No page serves two batches: a child may still have
 * the first. */
_Atomic uint8_t *looma_taken_map(void);

/* Makes and certifies fresh keys in a mapping, which may hold an old batch. `plan` is the header
 * without its pk_seed and root. It takes over `taken`, whatever the result. */
looma_status looma_secret_batch_make(looma_secret_batch *batch, const looma_identity *identity,
                                     const looma_header *plan, _Atomic uint8_t *taken);

/* `wipe` is false for a copy that a child inherited, whose pages would first have to be copied. */
void looma_secret_batch_unmap(looma_secret_batch *batch, bool wipe);

static inline uint32_t looma_keys_left(const looma_secret_batch *batch) {
  uint32_t keys = 1U << batch->batch.header.height;
  uint32_t used = batch->used;
  return used < keys ? keys - used : 0;
}

static inline bool looma_in_use_at(const looma_secret_batch *batch, uint64_t now) {
  return batch->batch.header.valid_from <= now && now < batch->use_until;
}

/* The keys that may be used both now and at `later`. */
static inline uint32_t looma_keys_ready(const looma_secret_batch *batch, uint64_t now,
                                        uint64_t later) {
  return looma_in_use_at(batch, now) && later < batch->use_until ? looma_keys_left(batch) : 0;
}

/* Wipes the keys below `spent`, which no signature may still be reading. */
void looma_secret_batch_wipe(looma_secret_batch *batch);

#endif
