#include "rogue_keydist.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/socket.h>

#include "core/record.h"
#include "keydist/wire/messages.h"

enum { THREADS = 3, MAX_UPLOADS = 1024, LATEST = 6, RECORD_BYTES = 16384, OWNER_ID_AT = 4 };

typedef struct rogue_thread {
  rogue_keydist *rogue;
  pthread_t thread;
  int fd; /* under the lock */
  size_t turn;
  tls_connection connection;
  uint8_t body[RECORD_BYTES], forgeries[DELIVERY_MAX_RECORDS][RECORD_BYTES];
} rogue_thread;

struct rogue_keydist {
  tls_party party;
  int listener;
  _Atomic rogue_conduct conduct;
  atomic_bool stopping;
  pthread_mutex_t lock;
  looma_span uploads[MAX_UPLOADS];
  atomic_size_t upload_count;
  rogue_thread threads[THREADS];
};

static bool write_text(rogue_thread *self, const char *text) {
  return tls_write(&self->connection, text, strlen(text));
}

static bool reply(rogue_thread *self, looma_span body, size_t bytes_to_send) {
  char head[64];
  snprintf(head, sizeof head, "HTTP/1.1 200 OK\r\nContent-Length: %zu\r\n\r\n", body.length);
  return write_text(self, head) &&
         (bytes_to_send == 0 || tls_write(&self->connection, body.data, bytes_to_send));
}

static bool flood(rogue_thread *self, const char *start, const char *line_start, size_t filling) {
  char line[8192];
  snprintf(line, sizeof line, "%s%0*d\r\n", line_start, (int)filling, 0);
  for (bool ok = write_text(self, start); ok;) {
    ok = write_text(self, line);
  }
  return false;
}

/* Mixes the victim's record with parts of another owner's. Empty if they have the same owner. */
static looma_span forge(uint8_t *out, looma_span victim, looma_span other, rogue_conduct conduct,
                        size_t variant) {
  looma_record_view mixed, theirs;
  looma_header own_header, their_header;
  if (looma_decode_record(&mixed, &own_header, victim) != LOOMA_ACCEPTED ||
      looma_decode_record(&theirs, &their_header, other) != LOOMA_ACCEPTED ||
      memcmp(own_header.owner_id, their_header.owner_id, LOOMA_OWNER_ID_BYTES) == 0) {
    return (looma_span){0};
  }
  uint8_t changed[RECORD_BYTES];
  if (conduct == ROGUE_ALTERS_LEAVES && variant % 2 == 0) {
    mixed.leaves = theirs.leaves;
  } else if (conduct == ROGUE_ALTERS_LEAVES) {
    memcpy(changed, mixed.leaves.data, mixed.leaves.length);
    changed[variant % mixed.leaves.length] ^= 1;
    mixed.leaves.data = changed;
  } else if (variant % 2 == 0) {
    mixed.chain = theirs.chain;
  } else {
    /* The other owner's keys, under the victim's id and certificate. */
    memcpy(changed, theirs.header.data, theirs.header.length);
    memcpy(changed + OWNER_ID_AT, own_header.owner_id, LOOMA_OWNER_ID_BYTES);
    mixed = (looma_record_view){
        {changed, theirs.header.length}, theirs.sig_lt, theirs.leaves, mixed.chain};
  }
  return (looma_span){out, looma_encode_record(out, &mixed)};
}

static looma_span choose_record(rogue_thread *self, rogue_conduct conduct, size_t count, size_t i) {
  const looma_span *uploads = self->rogue->uploads;
  looma_span latest = uploads[count - 1 - i % count];
  switch (conduct) {
  case ROGUE_WITHHOLDS:
  case ROGUE_STALLS_UPLOADS:
    return (looma_span){0};
  case ROGUE_REPLAYS:
    return uploads[i % 2 % count];
  case ROGUE_REORDERS:
    return latest;
  case ROGUE_FLOODS_RECORDS:
    return uploads[self->turn++ % count];
  case ROGUE_TRUNCATES_RECORDS:
    return (looma_span){latest.data, 1 + self->turn++ * 997 % (latest.length - 1)};
  case ROGUE_SWAPS_OWNERS:
  case ROGUE_ALTERS_LEAVES:
    self->turn++;
    return forge(self->forgeries[i], latest, uploads[self->turn / 2 % count], conduct, self->turn);
  default:
    return uploads[count - 1 - (LATEST - 1 - i) % count];
  }
}

static bool deliver(rogue_thread *self, rogue_conduct conduct) {
  const char *store_id = conduct == ROGUE_DELIVERS_FROM_ANOTHER_STORE ? "another." : "a rogue.";
  delivery news = {.store_id = (const uint8_t *)store_id,
                   .cursor = conduct == ROGUE_REORDERS ? UINT64_MAX : 0};
  size_t count = self->rogue->upload_count;
  size_t wanted = conduct == ROGUE_FLOODS_RECORDS ? DELIVERY_MAX_RECORDS : LATEST;
  for (size_t i = 0; count > 0 && i < wanted; i++) {
    news.records[news.count] = choose_record(self, conduct, count, i);
    news.count += news.records[news.count].length > 0;
  }
  CBB body;
  bool whole = conduct != ROGUE_TRUNCATES_REPLIES;
  bool ok = CBB_init(&body, 0) && delivery_encode(&body, &news) &&
            reply(self, (looma_span){CBB_data(&body), CBB_len(&body)}, CBB_len(&body) - !whole);
  CBB_cleanup(&body);
  return ok && whole;
}

static bool answer_fetch(rogue_thread *self) {
  rogue_conduct conduct = self->rogue->conduct;
  switch (conduct) {
  case ROGUE_FLOODS_HEADERS:
    return flood(self, "HTTP/1.1 200 OK\r\n", "More: ", 4096);
  case ROGUE_FLOODS_BODY:
    return flood(self, "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n", "1000\r\n", 4096);
  case ROGUE_STALLS_FETCHES:
    while (tls_read(&self->connection, self->body, sizeof self->body) > 0) {
    }
    return false;
  default:
    return deliver(self, conduct);
  }
}

static bool answer_upload(rogue_thread *self, looma_span body) {
  rogue_keydist *rogue = self->rogue;
  key_update update;
  if (key_update_decode(&update, body) != NULL) {
    return false;
  }
  pthread_mutex_lock(&rogue->lock);
  uint8_t *copy = rogue->upload_count < MAX_UPLOADS ? malloc(update.record.length) : NULL;
  if (copy != NULL) {
    memcpy(copy, update.record.data, update.record.length);
    rogue->uploads[rogue->upload_count] = (looma_span){copy, update.record.length};
    rogue->upload_count++;
  }
  pthread_mutex_unlock(&rogue->lock);
  while (rogue->conduct == ROGUE_STALLS_UPLOADS && !rogue->stopping) {
    usleep(2000);
  }
  return reply(self, (looma_span){0}, 0);
}

static bool answer_request(rogue_thread *self) {
  char head[512] = "";
  for (size_t length = 0; strstr(head, "\r\n\r\n") == NULL; length++) {
    if (length + 1 == sizeof head || !tls_read_exactly(&self->connection, head + length, 1)) {
      return false;
    }
  }
  const char *field = strstr(head, "Content-Length:");
  size_t length = field != NULL ? strtoul(field + strlen("Content-Length:"), NULL, 10) : 0;
  if (length > sizeof self->body || !tls_read_exactly(&self->connection, self->body, length)) {
    return false;
  }
  if (strstr(head, ROUTE_KEY_UPDATE) != NULL) {
    return answer_upload(self, (looma_span){self->body, length});
  }
  return strstr(head, ROUTE_KEY_FETCH) != NULL ? answer_fetch(self)
                                               : reply(self, (looma_span){0}, 0);
}

static bool hold(rogue_thread *self, int fd) {
  pthread_mutex_lock(&self->rogue->lock);
  self->fd = fd;
  bool going = !self->rogue->stopping;
  pthread_mutex_unlock(&self->rogue->lock);
  return going;
}

static void *serve(void *context) {
  rogue_thread *self = context;
  for (int fd; (fd = tcp_accept(self->rogue->listener)) >= 0;) {
    if (!hold(self, fd)) {
      shutdown(fd, SHUT_RDWR);
    }
    for (bool ok = tls_accept(&self->connection, &self->rogue->party.context, fd); ok;) {
      ok = answer_request(self);
    }
    hold(self, -1);
    shutdown(fd, SHUT_RDWR);
    tls_close(&self->connection);
  }
  return NULL;
}

rogue_keydist *rogue_start(fleet *victims, rogue_conduct conduct) {
  rogue_keydist *self = calloc(1, sizeof *self);
  assert_non_null(self);
  self->conduct = conduct;
  pthread_mutex_init(&self->lock, NULL);
  tls_options options = {.identity = victims->keydist_identity,
                         .mode = LOOMA_PICOTLS_PLAIN,
                         .require_client_certificate = true,
                         .timeout_ms = PATIENCE_MS};
  assert_true(tls_party_init(&self->party, options, victims->trust, 0, 0));
  char bound[TCP_ADDRESS_BYTES];
  self->listener = tcp_listen(victims->address, bound);
  assert_true(self->listener >= 0);
  for (rogue_thread *each = self->threads; each < self->threads + THREADS; each++) {
    each->rogue = self;
    each->fd = -1;
    assert_int_equal(pthread_create(&each->thread, NULL, serve, each), 0);
  }
  return self;
}

void rogue_turn(rogue_keydist *self, rogue_conduct conduct) {
  self->conduct = conduct;
}

size_t rogue_uploads(rogue_keydist *self) {
  return self->upload_count;
}

void rogue_stop(rogue_keydist *self) {
  pthread_mutex_lock(&self->lock);
  self->stopping = true;
  for (size_t i = 0; i < THREADS; i++) {
    if (self->threads[i].fd >= 0) {
      shutdown(self->threads[i].fd, SHUT_RDWR);
    }
  }
  pthread_mutex_unlock(&self->lock);
  tcp_stop_listening(self->listener);
  for (size_t i = 0; i < THREADS; i++) {
    pthread_join(self->threads[i].thread, NULL);
  }
  for (size_t i = 0; i < self->upload_count; i++) {
    free((void *)self->uploads[i].data);
  }
  close(self->listener);
  tls_party_dispose(&self->party);
  pthread_mutex_destroy(&self->lock);
  free(self);
}
