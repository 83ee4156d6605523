/* A log of listings and their records, which several processes may share. Each has a position, and
 * becomes visible after all those before it. README.md here gives the formats. */
#ifndef LOOMA_KEYDIST_SERVER_STORE_H
#define LOOMA_KEYDIST_SERVER_STORE_H

#include <stdatomic.h>

#include "base/error.h"
#include "keydist/server/keydist.h"
#include "keydist/wire/messages.h"

enum { STORE_FORMAT = 1, STORE_PAGE_ITEMS = 256, STORE_AT_ONCE = 64 };

/* The caller frees the bytes. */
typedef struct store_item {
  uint64_t position;
  uint8_t *bytes;
  size_t length;
} store_item;

typedef struct store_addition {
  looma_span listing, record;
} store_addition;

typedef struct store_page {
  uint8_t store_id[STORE_ID_BYTES]; /* random; a new one means that records may be gone */
  store_item listings[STORE_PAGE_ITEMS];
  size_t count;
} store_page;

typedef struct store {
  const struct store_methods *methods;
  _Atomic int64_t busy_since; /* when the present call began, or 0; any thread may read it */
} store;

/* The one that options->store names. NULL on a failure. */
store *store_open(const keydist_options *options);
void store_close(store *self);

/* These block. One that fails returns false and sets looma_error(). */

/* Appending or removing takes 1 to STORE_AT_ONCE. After a failure, some may be done. */
bool store_append(store *self, const store_addition *additions, size_t count);
/* Adds to a page that starts empty. */
bool store_list(store *self, uint64_t after, store_page *page);
/* Leaves record->bytes NULL if the record is gone. */
bool store_load(store *self, uint64_t position, store_item *record);
bool store_remove(store *self, const uint64_t *positions, size_t count);
/* Writes something of at least that size, and leaves the log as it is. */
bool store_probe(store *self, size_t bytes);
/* Replaces the store_id, unless another process has done so already. */
bool store_renew(store *self, const uint8_t old_id[STORE_ID_BYTES]);

/* ---- For the back ends ---- */

typedef struct store_methods {
  bool (*append)(store *self, const store_addition *additions, size_t count);
  bool (*list)(store *self, uint64_t after, store_page *page);
  bool (*load)(store *self, uint64_t position, store_item *record);
  bool (*remove)(store *self, const uint64_t *positions, size_t count);
  bool (*probe)(store *self, size_t bytes);
  bool (*renew)(store *self, const uint8_t old_id[STORE_ID_BYTES]);
  void (*close)(store *self);
} store_methods;

/* These give NULL for want of memory, and otherwise a store to close, even if *ok is false. */
store *store_open_sqlite(const keydist_options *options, bool *ok);
store *store_open_valkey(const keydist_options *options, bool *ok);

#define STORE_NO_TLS                                                                               \
  "--store-ca, --store-cert and --store-key need a store with TLS: valkeys://HOST"

#define store_fail(...) LOOMA_FAIL(false, __VA_ARGS__)
bool store_copy(store_item *item, uint64_t position, const void *bytes, size_t length);

/* No new position is below this, the time in microseconds. So a store that is restored from a
 * backup does not give out again the positions that fetchers have passed. */
uint64_t store_position_floor(void);

#endif
