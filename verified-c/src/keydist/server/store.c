#include "keydist/server/store.h"

#include <stdlib.h>
#include <string.h>

#include "base/clock.h"

store *store_open(const keydist_options *options) {
  bool ok = false;
  store *self = strstr(options->store, "://") != NULL ? store_open_valkey(options, &ok)
                                                      : store_open_sqlite(options, &ok);
  if (ok) {
    return self;
  }
  if (self == NULL) {
    looma_set_error("out of memory");
  } else {
    store_close(self);
  }
  return NULL;
}

void store_close(store *self) {
  self->methods->close(self);
}

static const store_methods *begin(store *self) {
  self->busy_since = monotonic_ms();
  return self->methods;
}

static bool end(store *self, bool ok) {
  self->busy_since = 0;
  return ok;
}

bool store_append(store *self, const store_addition *additions, size_t count) {
  return end(self, begin(self)->append(self, additions, count));
}

bool store_list(store *self, uint64_t after, store_page *page) {
  return end(self, begin(self)->list(self, after, page));
}

bool store_load(store *self, uint64_t position, store_item *record) {
  return end(self, begin(self)->load(self, position, record));
}

bool store_remove(store *self, const uint64_t *positions, size_t count) {
  return end(self, begin(self)->remove(self, positions, count));
}

bool store_probe(store *self, size_t bytes) {
  return end(self, begin(self)->probe(self, bytes));
}

bool store_renew(store *self, const uint8_t old_id[STORE_ID_BYTES]) {
  return end(self, begin(self)->renew(self, old_id));
}

bool store_copy(store_item *item, uint64_t position, const void *bytes, size_t length) {
  *item = (store_item){position, malloc(length + 1), length};
  if (item->bytes == NULL) {
    return store_fail("out of memory");
  }
  if (length > 0) {
    memcpy(item->bytes, bytes, length);
  }
  return true;
}

uint64_t store_position_floor(void) {
  return (uint64_t)clock_ms(CLOCK_REALTIME) * 1000;
}
