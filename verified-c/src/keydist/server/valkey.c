#include "keydist/server/valkey.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"

enum {
  DEFAULT_PORT = 6379,
  SENTINEL_PORT = 26379,
  TIMEOUT_SECONDS = 2,
  /* Meanwhile calls fail at once, so that requests do not queue behind a server that hangs. */
  RECONNECT_PAUSE_MS = 1000
};

bool valkey_fail(valkey *self, const char *cause) {
  return store_fail("%s at %s:%d: %s", self->peer_kind, self->peer.host, self->peer.port, cause);
}

static void disconnect(valkey *self) {
  looma_keep_error(&self->failure);
  redisFree(self->connection);
  self->connection = NULL;
  self->next_attempt = monotonic_ms() + RECONNECT_PAUSE_MS;
}

static redisReply *send_command(valkey *self, const char *format, va_list arguments) {
  errno = 0;
  redisReply *reply = redisvCommand(self->connection, format, arguments);
  if (reply == NULL) {
    bool silent = self->connection->err == REDIS_ERR_IO && errno == EAGAIN;
    valkey_fail(self, silent ? "it does not answer" : self->connection->errstr);
    disconnect(self);
  } else if (reply->type == REDIS_REPLY_ERROR) {
    valkey_fail(self, reply->str);
    /* After a fail-over, the Sentinels or the host's name lead elsewhere. */
    if (strstr(reply->str, "READONLY") != NULL) {
      disconnect(self);
      self->next_attempt = 0;
    }
    freeReplyObject(reply);
    reply = NULL;
  }
  return reply;
}

static redisReply *ask(valkey *self, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  redisReply *reply = send_command(self, format, arguments);
  va_end(arguments);
  return reply;
}

static bool succeeded(redisReply *reply) {
  bool ok = reply != NULL;
  freeReplyObject(reply);
  return ok;
}

static bool dial(valkey *self, const char *kind, const valkey_address *address, const char *user,
                 const char *password) {
  self->peer = *address;
  self->peer_kind = kind;
  struct timeval timeout = {.tv_sec = TIMEOUT_SECONDS};
  redisOptions options = {.connect_timeout = &timeout, .command_timeout = &timeout};
  REDIS_OPTIONS_SET_TCP(&options, address->host, address->port);
  self->connection = redisConnectWithOptions(&options);
  if (self->connection == NULL) {
    return valkey_fail(self, "out of memory");
  }
  if (self->connection->err != 0 ||
      (self->tls != NULL && !valkey_tls_start(self->tls, self->connection, address->host))) {
    return valkey_fail(self, self->connection->errstr);
  }
  return password == NULL ||
         succeeded(ask(self, "AUTH %s %s", user != NULL ? user : "default", password));
}

static bool ask_sentinel(valkey *self, const valkey_address *sentinel, valkey_address *primary) {
  redisReply *reply = dial(self, "Sentinel", sentinel, NULL, getenv("LOOMA_SENTINEL_PASSWORD"))
                          ? ask(self, "SENTINEL get-master-addr-by-name %s", self->primary_name)
                          : NULL;
  bool found = reply != NULL && reply->type == REDIS_REPLY_ARRAY && reply->elements == 2 &&
               reply->element[0]->str != NULL && reply->element[1]->str != NULL;
  if (found) {
    snprintf(primary->host, sizeof primary->host, "%s", reply->element[0]->str);
    primary->port = (uint16_t)strtoul(reply->element[1]->str, NULL, 10);
  } else if (reply != NULL) {
    valkey_fail(self, "it knows no primary of that name; check --store");
  }
  freeReplyObject(reply);
  disconnect(self);
  return found;
}

/* Each search starts with another Sentinel, so that one with an old view does not keep us. */
static bool find_primary(valkey *self, valkey_address *primary) {
  *primary = self->addresses[0];
  for (size_t i = 0; self->primary_name != NULL && i < self->address_count; i++) {
    if (ask_sentinel(self, &self->addresses[self->first_to_ask++ % self->address_count], primary)) {
      return true;
    }
  }
  return self->primary_name == NULL;
}

static bool stay_connected(valkey *self) {
  if (self->connection != NULL || monotonic_ms() < self->next_attempt) {
    return self->connection != NULL || store_fail("%s", self->failure.text);
  }
  valkey_address primary;
  if (find_primary(self, &primary) &&
      dial(self, "Valkey", &primary, self->user, getenv("LOOMA_STORE_PASSWORD")) &&
      (self->database[0] == '\0' || succeeded(ask(self, "SELECT %s", self->database)))) {
    return true;
  }
  disconnect(self);
  return false;
}

redisReply *valkey_command(valkey *self, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  redisReply *reply = stay_connected(self) ? send_command(self, format, arguments) : NULL;
  va_end(arguments);
  return reply;
}

static bool skip(char **text, const char *prefix) {
  bool present = strncmp(*text, prefix, strlen(prefix)) == 0;
  *text += present ? strlen(prefix) : 0;
  return present;
}

static bool add_address(valkey *self, const char *text, int default_port) {
  char with_port[TCP_ADDRESS_BYTES + 8];
  snprintf(with_port, sizeof with_port, "%s:%d", text, default_port);
  valkey_address *added = &self->addresses[self->address_count++];
  return tcp_split_address(text, added->host, &added->port) ||
         tcp_split_address(with_port, added->host, &added->port);
}

static bool read_url(valkey *self, bool *secure) {
  char *rest = self->url;
  if (!skip(&rest, "valkey") && !skip(&rest, "redis")) {
    return false;
  }
  *secure = skip(&rest, "s");
  bool sentinels = skip(&rest, "+sentinel");
  if (!skip(&rest, "://") || strpbrk(rest, "?# ") != NULL) {
    return false;
  }
  self->user = strchr(rest, '@') != NULL ? strsep(&rest, "@") : NULL;
  char *hosts = strsep(&rest, "/");
  self->primary_name = sentinels ? strsep(&rest, "/") : NULL;
  self->database = rest != NULL ? rest : "";
  while (hosts != NULL && self->address_count < (sentinels ? VALKEY_MAX_SENTINELS : 1)) {
    if (!add_address(self, strsep(&hosts, ","), sentinels ? SENTINEL_PORT : DEFAULT_PORT)) {
      return false;
    }
  }
  return hosts == NULL &&
         (!sentinels || (self->primary_name != NULL && self->primary_name[0] != '\0'));
}

/* No message repeats the URL, which might hold a password. */
bool valkey_init(valkey *self, const keydist_options *options) {
  self->url = strdup(options->store);
  bool secure = false;
  if (self->url == NULL || !read_url(self, &secure)) {
    return store_fail("--store takes a file, valkey[s]://[USER@]HOST[:PORT][/DATABASE] or "
                      "valkey[s]+sentinel://[USER@]HOST[:PORT][,...]/NAME[/DATABASE]");
  }
  if (self->user != NULL && strchr(self->user, ':') != NULL) {
    return store_fail("other users can read a password in --store; put it in "
                      "LOOMA_STORE_PASSWORD instead");
  }
  if (secure) {
    self->tls = valkey_tls_new(options);
    return self->tls != NULL;
  }
  return (options->store_ca == NULL && options->store_cert == NULL && options->store_key == NULL) ||
         store_fail(STORE_NO_TLS);
}

void valkey_dispose(valkey *self) {
  disconnect(self);
  valkey_tls_free(self->tls);
  free(self->url);
}
