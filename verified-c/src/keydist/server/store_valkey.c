/* The log as keys of Valkey or Redis. */
#include <inttypes.h>
#include <openssl/rand.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "keydist/server/valkey.h"

enum { POSITION_DIGITS = 16 };

/* Each script is one atomic step. It starts by refusing another format, or claiming an empty
 * server with the store_id in ARGV[1]. */
#define SCRIPT(body)                                                                               \
  "local meta, log, records = unpack(KEYS) "                                                       \
  "local format = redis.call('HGET', meta, 'format') "                                             \
  "if not format then "                                                                            \
  "  redis.call('HSET', meta, 'format', 1, 'id', ARGV[1], 'last', 0) "                             \
  "elseif format ~= '1' then "                                                                     \
  "  return redis.error_reply('the store has format ' .. format .. ', and this KeyDist reads "     \
  "format 1; upgrade it, or use another database') "                                               \
  "end " body
#define EVAL "EVAL %s 3 looma:store looma:log looma:records %b %016" PRIu64

/* ARGV[3] has each listing and record after its length. */
static const char append_script[] = SCRIPT(
    "local last = math.max(tonumber(ARGV[2]) - 1, tonumber(redis.call('HGET', meta, 'last'))) "
    "local at, listing, record = 1 "
    "while at <= #ARGV[3] do "
    "  listing, record, at = struct.unpack('>I3c0I3c0', ARGV[3], at) "
    "  last = last + 1 "
    "  local position = string.format('%016.0f', last) "
    "  redis.call('HSET', meta, 'last', position) "
    "  redis.call('HSET', records, position, record) "
    "  redis.call('ZADD', log, position, position .. listing) "
    "end return 0");
static const char list_script[] =
    SCRIPT("local page = redis.call('ZRANGEBYSCORE', log, '(' .. ARGV[2], '+inf', 'LIMIT', 0, 256) "
           "table.insert(page, 1, redis.call('HGET', meta, 'id')) "
           "return page");
static const char remove_script[] =
    SCRIPT("for position in ARGV[3]:gmatch('%d+') do "
           "  redis.call('HDEL', records, position) "
           "  redis.call('ZREMRANGEBYSCORE', log, position, position) "
           "end return 0");
static const char probe_script[] = SCRIPT("redis.call('HSET', meta, 'probe', ARGV[3]) "
                                          "return redis.call('HDEL', meta, 'probe')");
static const char renew_script[] = SCRIPT("if redis.call('HGET', meta, 'id') == ARGV[3] then "
                                          "  redis.call('HSET', meta, 'id', ARGV[1]) "
                                          "end return 0");
_Static_assert(STORE_FORMAT == 1 && STORE_PAGE_ITEMS == 256, "the scripts spell these out");

typedef struct valkey_store {
  store base;
  valkey server;
} valkey_store;

static bool succeeded(redisReply *reply) {
  bool ok = reply != NULL;
  freeReplyObject(reply);
  return ok;
}

static redisReply *evaluate(valkey_store *self, const char *script, uint64_t position,
                            looma_span bytes) {
  uint8_t new_id[STORE_ID_BYTES];
  RAND_bytes(new_id, sizeof new_id);
  return valkey_command(&self->server, EVAL " %b", script, new_id, sizeof new_id, position,
                        bytes.data, bytes.length);
}

static const looma_span nothing = {(const uint8_t *)"", 0};

static bool add_vector(CBB *out, looma_span bytes) {
  return CBB_add_u24(out, (uint32_t)bytes.length) && CBB_add_bytes(out, bytes.data, bytes.length);
}

static bool append(store *base, const store_addition *additions, size_t count) {
  CBB all;
  bool ok = CBB_init(&all, additions->record.length);
  for (size_t i = 0; ok && i < count; i++) {
    ok = add_vector(&all, additions[i].listing) && add_vector(&all, additions[i].record);
  }
  ok = ok ? succeeded(evaluate((valkey_store *)base, append_script, store_position_floor(),
                               (looma_span){CBB_data(&all), CBB_len(&all)}))
          : store_fail("out of memory");
  CBB_cleanup(&all);
  return ok;
}

static bool is_string(const redisReply *reply, size_t min_length) {
  return reply->type == REDIS_REPLY_STRING && reply->len >= min_length;
}

static bool read_page(valkey_store *self, const redisReply *reply, store_page *page) {
  static const char damaged[] = "its looma: keys are damaged; delete them";
  if (reply->type != REDIS_REPLY_ARRAY || reply->elements == 0 ||
      reply->elements > 1 + STORE_PAGE_ITEMS || !is_string(reply->element[0], STORE_ID_BYTES)) {
    return valkey_fail(&self->server, damaged);
  }
  memcpy(page->store_id, reply->element[0]->str, STORE_ID_BYTES);
  for (; page->count + 1 < reply->elements; page->count++) {
    const redisReply *member = reply->element[page->count + 1];
    if (!is_string(member, POSITION_DIGITS)) {
      return valkey_fail(&self->server, damaged);
    }
    char digits[POSITION_DIGITS + 1] = "";
    memcpy(digits, member->str, POSITION_DIGITS);
    if (!store_copy(&page->listings[page->count], strtoull(digits, NULL, 10),
                    member->str + POSITION_DIGITS, member->len - POSITION_DIGITS)) {
      return false;
    }
  }
  return true;
}

static bool list(store *base, uint64_t after, store_page *page) {
  valkey_store *self = (valkey_store *)base;
  redisReply *reply = evaluate(self, list_script, after, nothing);
  bool ok = reply != NULL && read_page(self, reply, page);
  freeReplyObject(reply);
  return ok;
}

static bool load(store *base, uint64_t position, store_item *record) {
  valkey_store *self = (valkey_store *)base;
  redisReply *reply = valkey_command(&self->server, "HGET looma:records %016" PRIu64, position);
  bool ok = reply != NULL &&
            (!is_string(reply, 0) || store_copy(record, position, reply->str, reply->len));
  freeReplyObject(reply);
  return ok;
}

static bool remove_all(store *base, const uint64_t *positions, size_t count) {
  char text[STORE_AT_ONCE * sizeof " 18446744073709551615"];
  size_t length = 0;
  for (size_t i = 0; i < count; i++) {
    length += (size_t)snprintf(text + length, sizeof text - length, " %016" PRIu64, positions[i]);
  }
  return succeeded(
      evaluate((valkey_store *)base, remove_script, 0, (looma_span){(uint8_t *)text, length}));
}

static bool probe(store *base, size_t bytes) {
  uint8_t *filler = calloc(1, bytes + 1);
  bool ok =
      filler != NULL
          ? succeeded(evaluate((valkey_store *)base, probe_script, 0, (looma_span){filler, bytes}))
          : store_fail("out of memory");
  free(filler);
  return ok;
}

static bool renew(store *base, const uint8_t old_id[STORE_ID_BYTES]) {
  return succeeded(
      evaluate((valkey_store *)base, renew_script, 0, (looma_span){old_id, STORE_ID_BYTES}));
}

static void close_store(store *base) {
  valkey_dispose(&((valkey_store *)base)->server);
  free(base);
}

store *store_open_valkey(const keydist_options *options, bool *ok) {
  static const store_methods methods = {append, list, load, remove_all, probe, renew, close_store};
  valkey_store *self = calloc(1, sizeof *self);
  if (self == NULL) {
    return NULL;
  }
  self->base.methods = &methods;
  *ok = valkey_init(&self->server, options);
  return &self->base;
}
