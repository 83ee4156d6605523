#include "keydist/server/catalog.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/system.h"

enum {
  BUCKET_BITS = 18,
  LOADED_MAX_BYTES = 64 << 20,
  /* Another process, whose clock is ahead, may remove a record this long before it expires. */
  CLOCK_SKEW_SECONDS = 5
};

void shared_record_release(shared_record *record) {
  if (record != NULL && looma_unref(&record->references)) {
    free(record->item.bytes);
    free(record);
  }
}

void catalog_unload(catalog *self, catalog_entry *entry) {
  if (entry->record != NULL) {
    TAILQ_REMOVE(&self->loaded, entry, by_use);
    self->loaded_bytes -= entry->listing.record_length;
    shared_record_release(entry->record);
    entry->record = NULL;
  }
}

static void unpost(catalog *self, const catalog_entry *entry) {
  const uint8_t *id;
  for (size_t i = 0; (id = listing_topic(&entry->listing, i)) != NULL; i++) {
    topic_unpost(&self->topics, id, entry->item.position, entry->listing.record_length);
  }
}

static bool post(catalog *self, catalog_entry *entry) {
  const uint8_t *id;
  for (size_t i = 0; (id = listing_topic(&entry->listing, i)) != NULL; i++) {
    if (!topic_post(&self->topics, id, (posting){entry->item.position, entry},
                    entry->listing.record_length)) {
      unpost(self, entry);
      return false;
    }
  }
  return true;
}

static void unlist(catalog *self, catalog_entry *entry) {
  catalog_unload(self, entry);
  unpost(self, entry);
  looma_table_remove(&self->series, &entry->of_series);
  TAILQ_REMOVE(&self->entries, entry, in_order);
  TAILQ_INSERT_TAIL(&self->removed, entry, in_order);
  self->records--;
  self->bytes -= entry->listing.record_length;
}

static void reclaim(catalog *self, catalog_entry *entry) {
  unlist(self, entry);
  self->reclaimed++;
}

static void free_removed(catalog *self, catalog_entry *entry) {
  TAILQ_REMOVE(&self->removed, entry, in_order);
  free(entry->item.bytes);
  free(entry);
}

static void forget_entries(catalog *self) {
  while (!TAILQ_EMPTY(&self->entries)) {
    unlist(self, TAILQ_FIRST(&self->entries));
  }
  for (catalog_entry *next, *entry = TAILQ_FIRST(&self->removed); entry != NULL; entry = next) {
    next = TAILQ_NEXT(entry, in_order);
    free_removed(self, entry);
  }
  self->head = 0;
  self->went_back = false;
}

catalog_entry *catalog_displaced_by(const catalog *self, const listing *added) {
  uint8_t series[SERIES_MAX_BYTES];
  catalog_entry *oldest = NULL;
  size_t count = 0;
  for (catalog_entry *entry = looma_table_find(&self->series, listing_series(added, series));
       entry != NULL; entry = looma_table_next(&entry->of_series)) {
    if (memcmp(entry->listing.batch_id, added->batch_id, LOOMA_BATCH_ID_BYTES) == 0) {
      return entry;
    }
    count++;
    if (oldest == NULL || entry->listing.epoch < oldest->listing.epoch ||
        (entry->listing.epoch == oldest->listing.epoch &&
         entry->item.position < oldest->item.position)) {
      oldest = entry;
    }
  }
  return count >= BATCHES_PER_SERIES ? oldest : NULL;
}

/* Takes the item's bytes if it succeeds. */
static bool add(catalog *self, store_item *item) {
  catalog_entry *entry = calloc(1, sizeof *entry);
  if (entry == NULL) {
    return store_fail("out of memory");
  }
  entry->item = *item;
  bool sound = listing_decode(&entry->listing, (looma_span){item->bytes, item->length});
  if (sound && !post(self, entry)) {
    free(entry);
    return store_fail("out of memory");
  }
  item->bytes = NULL;
  self->head = item->position;
  if (!sound) {
    TAILQ_INSERT_TAIL(&self->removed, entry, in_order);
    return true;
  }
  catalog_entry *displaced = catalog_displaced_by(self, &entry->listing);
  looma_table_add(&self->series, &entry->of_series, listing_series(&entry->listing, entry->series));
  TAILQ_INSERT_TAIL(&self->entries, entry, in_order);
  self->records++;
  self->bytes += entry->listing.record_length;
  if (displaced != NULL) {
    reclaim(self, displaced->listing.epoch > entry->listing.epoch ? entry : displaced);
  }
  self->on_news(self, entry);
  return true;
}

/* Reads on from `after`, and says whether the position `sought` came by. */
static bool read_log(catalog *self, uint64_t after, uint64_t sought, bool *found) {
  bool ok = true;
  for (bool more = true; ok && more;) {
    store_page page;
    page.count = 0;
    ok = store_list(self->store, after, &page);
    bool other_store = ok && memcmp(page.store_id, self->store_id, STORE_ID_BYTES) != 0;
    if (other_store) {
      forget_entries(self);
      memcpy(self->store_id, page.store_id, STORE_ID_BYTES);
      self->on_news(self, NULL);
      after = 0;
    }
    for (store_item *item = page.listings; item < page.listings + page.count; item++) {
      if (ok && !other_store) {
        ok = item->position > after
                 ? item->position <= self->head || add(self, item)
                 : store_fail("the store's log is out of order; empty the store");
        *found |= item->position == sought;
        after = item->position;
      }
      free(item->bytes);
    }
    more = other_store || page.count == STORE_PAGE_ITEMS;
  }
  return ok;
}

/* The newest entry is read again each time. A store that goes back loses that one first, whatever
 * others have added since. Nobody removes it but for its age, or for an entry that follows it. */
bool catalog_refresh(catalog *self) {
  const catalog_entry *newest = TAILQ_LAST(&self->entries, catalog_entries);
  if (newest == NULL || newest->listing.valid_to < (uint64_t)time(NULL) + CLOCK_SKEW_SECONDS) {
    return read_log(self, self->head, 0, &(bool){false});
  }
  uint64_t position = newest->item.position;
  uint8_t owner_id[LOOMA_OWNER_ID_BYTES];
  memcpy(owner_id, newest->listing.owner_id, sizeof owner_id);
  bool found = false;
  if (!read_log(self, position - 1, position, &found)) {
    return false;
  }
  const topic *owner = found ? NULL : topic_find(&self->topics, owner_id);
  size_t after = owner != NULL ? topic_seek(owner, position) : 0;
  self->went_back |= after > 0 && owner->postings[after - 1].position == position &&
                     owner->postings[after - 1].entry != NULL;
  return true;
}

bool catalog_renew(catalog *self) {
  if (!store_renew(self->store, self->store_id)) {
    return false;
  }
  self->rollbacks++;
  return catalog_refresh(self);
}

void catalog_remove_expired(catalog *self) {
  uint64_t now = (uint64_t)time(NULL);
  for (catalog_entry *next, *entry = TAILQ_FIRST(&self->entries); entry != NULL; entry = next) {
    next = TAILQ_NEXT(entry, in_order);
    if (entry->listing.valid_to <= now) {
      reclaim(self, entry);
    }
  }
}

bool catalog_purge(catalog *self) {
  uint64_t positions[STORE_AT_ONCE];
  size_t count = 0;
  catalog_entry *entry = TAILQ_FIRST(&self->removed);
  for (; entry != NULL && count < STORE_AT_ONCE; entry = TAILQ_NEXT(entry, in_order)) {
    positions[count++] = entry->item.position;
  }
  if (count > 0 && !store_remove(self->store, positions, count)) {
    return false;
  }
  for (catalog_entry *next, *gone = TAILQ_FIRST(&self->removed); gone != entry; gone = next) {
    next = TAILQ_NEXT(gone, in_order);
    free_removed(self, gone);
  }
  return true;
}

bool catalog_load(catalog *self, catalog_entry *entry, shared_record **record) {
  *record = NULL;
  if (entry->record != NULL) {
    TAILQ_REMOVE(&self->loaded, entry, by_use);
  } else {
    shared_record *read = calloc(1, sizeof *read);
    if (read == NULL) {
      return store_fail("out of memory");
    }
    read->references = 1;
    bool ok = store_load(self->store, entry->item.position, &read->item);
    if (!ok || read->item.length != entry->listing.record_length) {
      shared_record_release(read);
      if (ok) {
        reclaim(self, entry);
      }
      return ok;
    }
    self->loaded_bytes += read->item.length;
    while (self->loaded_bytes > LOADED_MAX_BYTES) {
      catalog_unload(self, TAILQ_FIRST(&self->loaded));
    }
    entry->record = read;
  }
  TAILQ_INSERT_TAIL(&self->loaded, entry, by_use);
  looma_ref(&entry->record->references);
  *record = entry->record;
  return true;
}

bool catalog_init(catalog *self, store *source) {
  self->store = source;
  TAILQ_INIT(&self->entries);
  TAILQ_INIT(&self->removed);
  TAILQ_INIT(&self->loaded);
  if (looma_table_init(&self->topics, BUCKET_BITS) != LOOMA_OK ||
      looma_table_init(&self->series, BUCKET_BITS) != LOOMA_OK) {
    return false;
  }
  return catalog_refresh(self);
}

void catalog_dispose(catalog *self) {
  if (self->store != NULL) {
    forget_entries(self);
    looma_table_destroy(&self->topics);
    looma_table_destroy(&self->series);
    store_close(self->store);
  }
}
