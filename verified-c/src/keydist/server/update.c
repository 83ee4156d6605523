/* KeyUpdate, on the keeper's thread: a record that has passed its checks goes into the store. */
#include <inttypes.h>
#include <string.h>

#include "keydist/server/keeper.h"

/* A call to a store must end well within the time after which it counts as hung. */
enum { PENDING_MAX_BYTES = 1 << 20 };

typedef struct allowance {
  uint64_t use, limit;
  const char *what;
  keydist_limit which;
} allowance;

static looma_span listing_of(const job *work) {
  return (looma_span){CBB_data(&work->listing), CBB_len(&work->listing)};
}

/* What a record displaces is not counted, so that an owner at its limit can still move on. Those
 * that are pending count as if they were this owner's. */
static bool exceeds(const keeper *self, const listing *added, allowance *exceeded) {
  const keydist_options *options = self->options;
  const catalog_entry *displaced = catalog_displaced_by(&self->catalog, added);
  const topic *owner = topic_find(&self->catalog.topics, added->owner_id);
  uint64_t freed = displaced != NULL ? displaced->listing.record_length : 0;
  uint64_t records = self->pending_count + (displaced == NULL);
  uint64_t bytes = self->pending_bytes + added->record_length;
  const allowance limits[] = {
      {(owner != NULL ? owner->records : 0) + records, options->owner_records,
       "records of one owner", LIMIT_OWNER_RECORDS},
      {(owner != NULL ? owner->bytes : 0) - freed + bytes, options->owner_bytes,
       "bytes of one owner", LIMIT_OWNER_BYTES},
      {self->catalog.bytes - freed + bytes, options->max_bytes, "bytes in all", LIMIT_MAX_BYTES}};
  for (size_t i = 0; i < sizeof limits / sizeof *limits; i++) {
    if (limits[i].use > limits[i].limit) {
      *exceeded = limits[i];
      return true;
    }
  }
  return false;
}

/* Whether the answer to an upload could depend on those that are pending, or they are enough. */
static bool must_flush_before(const keeper *self, const listing *added) {
  for (size_t i = 0; i < self->pending_count; i++) {
    listing other;
    if (listing_decode(&other, listing_of(self->pending[i])) &&
        memcmp(other.signer_id, added->signer_id, SIGNER_ID_BYTES) == 0) {
      return true;
    }
  }
  return self->pending_count == STORE_AT_ONCE || self->pending_bytes >= PENDING_MAX_BYTES ||
         exceeds(self, added, &(allowance){0});
}

/* Asks the store, which may have lost what the catalog remembers. */
static bool is_stored(catalog *listings, catalog_entry *entry, looma_span encoded) {
  if (entry->item.length != encoded.length ||
      memcmp(entry->item.bytes, encoded.data, encoded.length) != 0) {
    return false;
  }
  shared_record *record;
  catalog_unload(listings, entry);
  bool stored = catalog_load(listings, entry, &record) && record != NULL;
  shared_record_release(record);
  return stored;
}

void update_flush(keeper *self) {
  size_t count = self->pending_count;
  if (count == 0) {
    return;
  }
  store_addition additions[STORE_AT_ONCE];
  for (size_t i = 0; i < count; i++) {
    additions[i] = (store_addition){listing_of(self->pending[i]), self->pending[i]->record};
  }
  bool stored = store_append(self->catalog.store, additions, count);
  if (stored) {
    self->counters->uploads_stored += count;
    /* The fetchers hear first: the signer may use the batch as soon as it has its answer. And only
     * a record that has been read back can be missed, should the store lose it. */
    stored = keeper_refresh(self);
  } else {
    self->refused_bytes = self->pending_bytes;
    keeper_note_failure(self);
  }
  for (size_t i = 0; i < count; i++) {
    if (stored) {
      keeper_answer(self, self->pending[i], STATUS_OK, "stored");
    } else {
      keeper_answer_failure(self, self->pending[i]);
    }
  }
  self->pending_count = self->pending_bytes = 0;
}

void update_run(keeper *self, job *work) {
  catalog *listings = &self->catalog;
  listing added;
  bool sound = listing_decode(&added, listing_of(work));
  if (sound && must_flush_before(self, &added)) {
    update_flush(self);
  }
  if (!sound || self->trouble.text[0] != '\0') {
    keeper_answer_failure(self, work);
    return;
  }
  catalog_entry *displaced = catalog_displaced_by(listings, &added);
  bool superseded = displaced != NULL && displaced->listing.epoch > added.epoch;
  allowance exceeded;
  if (superseded || (displaced != NULL && is_stored(listings, displaced, listing_of(work)))) {
    self->counters->uploads_known++;
    keeper_answer(self, work, STATUS_OK, superseded ? "superseded" : "known");
  } else if (exceeds(self, &added, &exceeded)) {
    self->counters->over_limit[exceeded.which]++;
    keeper_answer(self, work, STATUS_OVER_LIMIT,
                  "KeyDist keeps at most %" PRIu64 " %s; wait for some to expire, or raise %s",
                  exceeded.limit, exceeded.what, keydist_limit_options[exceeded.which]);
  } else {
    self->pending[self->pending_count++] = work;
    self->pending_bytes += work->record.length;
  }
}
