/* The paper's tables VI and VIII and figure 8: one handshake at a time, in memory and over TCP. */
#include <stdlib.h>

#include "contender.h"
#include "measure.h"
#include "tls/memory.h"
#include "tls/server.h"

enum { BLOCK = 16, WARM_UP = 1, MAX_CONTENDERS = 32 };

enum { TRIALS = 120, LONG_TRIALS = 3 * TRIALS };

static const contender everyone[] = {
    {"floor", .key = "floor"},
    {"sha256-n32-w4", .suite = N32},
    {"sha256-n16-w4", .suite = N16},
    {"sha256-n16-w16", .suite = W16},
    {"ml-dsa-44", .key = "ml-dsa-44-fastest"},
    {"ecdsa-p256", .key = "ecdsa-p256"},
    {"ed25519", .key = "ed25519"},
    {"falcon-512", .key = "falcon-512", .rarity = 4},
    {"rsa-2048", .key = "rsa-2048", .rarity = 4},
    {"sphincs-sha2-128f", .key = "sphincs-sha2-128f", .rarity = 128},
    {"sha256-n32-w4-miss", .suite = N32, .kind = MISS},
    {"sha256-n32-w4-dual", .suite = N32, .kind = DUAL},
    {"sha256-n32-w4-first-miss", .suite = N32, .kind = MISS, .first_of_batch = true},
    {"sha256-n16-w4-miss", .suite = N16, .kind = MISS},
    {"sha256-n16-w16-miss", .suite = W16, .kind = MISS},
    {"ml-dsa-44-reference", .key = "ml-dsa-44-fastest", .by_reference = true},
    /* The rest run only in mutual handshakes in memory. */
    {"resumption", .key = "ml-dsa-44-fastest", .resumes = true},
    {"sha256-n32-w4@hacl", .suite = N32, .backend = "hacl"},
    {"sha256-n32-w4-falcon", .key = "falcon-512", .suite = N32},
    {"sha256-n32-w4-hacl-gcm", .suite = N32, .cipher = "hacl"},
    {"ml-dsa-44-adapter", .key = "ml-dsa-44"}};
enum { FASTEST = 7, USUAL = 16 };

static const contender uncached[] = {
    {"floor", .key = "floor"},
    {"sha256-n32-w4", .suite = N32, .uncached_chains = true},
    {"sha256-n16-w4", .suite = N16, .uncached_chains = true},
    {"sha256-n16-w16", .suite = W16, .uncached_chains = true},
    {"ml-dsa-44", .key = "ml-dsa-44-fastest", .uncached_chains = true},
    {"ecdsa-p256", .key = "ecdsa-p256", .uncached_chains = true},
    {"ed25519", .key = "ed25519", .uncached_chains = true},
    {"falcon-512", .key = "falcon-512", .uncached_chains = true, .rarity = 4},
    {"rsa-2048", .key = "rsa-2048", .uncached_chains = true, .rarity = 4},
    {"sphincs-sha2-128f", .key = "sphincs-sha2-128f", .uncached_chains = true, .rarity = 128}};

typedef struct entry {
  duo *duo;
  bool mutual;
  tls_server server;
  samples latency;
  samples background; /* for each key of a new batch */
  size_t bytes;
} entry;

static void check_signatures(const entry *self, const looma_picotls_connection *client) {
  const char *planned = contender_signature_kind(self->duo->who);
  require(strcmp(tls_signature_kind(looma_picotls_accepted(client)), planned) == 0 &&
              strcmp(tls_signature_kind(looma_picotls_sent(client)),
                     self->mutual ? planned : "none") == 0,
          "the signatures have the planned type");
}

/* Both ends' CPU time, from making their state to freeing it. */
static double in_memory(entry *self) {
  static tls_end client;
  static tls_end server;
  double start = thread_cpu_us();
  tls_end_open(&client, &self->duo->client.party.context, self->duo->server.name);
  tls_end_open(&server, &self->duo->server.party.context, NULL);
  const ptls_iovec_t ticket = tickets_saved(&self->duo->client.tickets);
  client.properties.client.session_ticket = ticket;
  tls_end_start(&client);
  self->bytes = tls_end_deliver(&client, &server);
  self->bytes += tls_end_deliver(&server, &client);
  self->bytes += tls_end_deliver(&client, &server);
  require(ptls_handshake_is_complete(server.tls), "the handshake completes");
  require((ptls_is_psk_handshake(server.tls) != 0) == (ticket.len != 0), "a ticket resumes");
  check_signatures(self, client.looma);
  tls_end_close(&client);
  tls_end_close(&server);
  return thread_cpu_us() - start;
}

/* From after TCP's own handshake, as in the paper, until the server has echoed the first byte. */
static double over_tcp(entry *self) {
  static tls_connection client;
  tls_context *context = &self->duo->client.party.context;
  int fd = tcp_connect(self->server.address, context->timeout_ms);
  if (fd < 0) {
    die(self->server.address, looma_error());
  }
  uint8_t byte = 0;
  double start = wall_us();
  if (!tls_connect_socket(&client, context, fd, self->server.address, self->duo->server.name) ||
      !tls_write(&client, &byte, 1) || tls_read(&client, &byte, 1) != 1) {
    die(self->duo->who->name, client.error);
  }
  double elapsed = wall_us() - start;
  self->bytes = client.bytes_sent + client.bytes_received;
  check_signatures(self, client.looma);
  /* The server's closing must not run into the next measurement. */
  require(tls_close_write(&client) && tls_read(&client, &byte, 1) == 0, "the connection closes");
  tls_close(&client);
  return elapsed;
}

static uint64_t server_batches(const entry *self) {
  looma_signer *signer = self->duo->server.party.signer;
  return signer == NULL ? 0 : looma_signer_count(signer, LOOMA_SIGNER_BATCHES_MADE);
}

/* Making a key and validating its record, on both sides. Their pools run down together. */
static void refill(entry *self) {
  uint64_t batches = server_batches(self);
  double spent = duo_refill(self->duo);
  batches = server_batches(self) - batches;
  if (batches != 0) {
    samples_add(&self->background, spent / (double)(batches * DEFAULT_BATCH_KEYS));
  }
}

static void report(entry *self, const char *table, bool tcp) {
  emit_under("%s/%s", table, self->duo->who->name);
  emit_summary(&self->latency);
  emit_distribution(&self->latency);
  emit("bytes", (double)self->bytes);
  if (!tcp) {
    if (self->duo->who->suite != 0 && self->background.count == 0) { /* the run was too short */
      side_spend_keys(&self->duo->client, self->mutual ? SIZE_MAX : 0);
      side_spend_keys(&self->duo->server, SIZE_MAX);
      refill(self);
    }
    double background = self->background.count == 0 ? 0 : samples_quantile(&self->background, 0.5);
    emit("background_us", background);
    emit("total_cpu_us", samples_mean(&self->latency) + background);
  }
  samples_free(&self->latency);
  samples_free(&self->background);
  tls_server_stop(&self->server);
  duo_free(self->duo);
}

static void run_block(entry *self, bool tcp) {
  for (size_t i = 0; i < WARM_UP + BLOCK; i++) {
    double elapsed = tcp ? over_tcp(self) : in_memory(self);
    if (i >= WARM_UP) {
      samples_add(&self->latency, elapsed);
    }
    require(!self->duo->who->resumes || tickets_saved(&self->duo->client.tickets).len != 0,
            "the client has a ticket");
  }
  refill(self);
}

/* Contenders take turns in short blocks, in a new order each trial, so that noise hits all alike.
 */
static void race(const char *table, const contender *contenders, size_t listed, setting where,
                 bool tcp, size_t trials) {
  entry *entries = allocate(listed, sizeof *entries);
  size_t count = 0;
  for (size_t i = 0; i < listed; i++) {
    if (!contender_runs_here(&contenders[i])) {
      continue;
    }
    entry *self = &entries[count++];
    self->duo = duo_new(&contenders[i], where);
    self->mutual = where.mutual;
    self->server.context = &self->duo->server.party.context;
    if (tcp && !tls_server_start(&self->server, "127.0.0.1:0", 1)) {
      die(table, self->server.error);
    }
  }
  for (size_t trial = 0; trial < scaled(trials); trial++) {
    size_t order[MAX_CONTENDERS];
    shuffle(order, count);
    for (size_t i = 0; i < count; i++) {
      if (contender_takes_turn(entries[order[i]].duo->who, trial)) {
        run_block(&entries[order[i]], tcp);
      }
    }
  }
  for (size_t i = 0; i < count; i++) {
    report(&entries[i], table, tcp);
  }
  free(entries);
}

static const setting mutual = {.mutual = true, .group = "x25519"};
static const setting server_only = {.group = "x25519"};
static const setting post_quantum = {.mutual = true, .group = "x25519mlkem768"};

void bench_memory(void) {
  race("mtls_memory_x25519", everyone, COUNT_OF(everyone), mutual, false, LONG_TRIALS);
  race("stls_memory_x25519", everyone, USUAL, server_only, false, TRIALS);
  race("mtls_memory_x25519_uncached", uncached, COUNT_OF(uncached), mutual, false, TRIALS);
  race("mtls_memory_x25519mlkem768", everyone, FASTEST, post_quantum, false, TRIALS);
}

void bench_tcp(void) {
  race("mtls_tcp_x25519", everyone, USUAL, mutual, true, LONG_TRIALS);
  race("stls_tcp_x25519", everyone, USUAL, server_only, true, TRIALS);
}
