/* One process of the soak: a server, or a client that goes round the servers at a steady rate. */
#include <fcntl.h>
#include <inttypes.h>
#include <malloc.h>
#include <stdio.h>
#include <unistd.h>

#include "soak.h"
#include "tls/server.h"

enum { MAX_SERVERS = 8, THREADS = 4, HEIGHT = 10, CLOCK_SKEW = 2, FAILURE_PAUSE_MS = 50 };
enum { KIND_PLAIN = 3, KIND_NONE = 4 };

/* The log has one of these for each connection; looma_soak/logs.py reads them. Each is written by
 * itself, so a process that is killed loses none but those in flight. */
typedef struct log_entry {
  uint64_t started_ns, ended_ns;
  uint8_t batch_id[LOOMA_BATCH_ID_BYTES]; /* with `index`, the key that this side accepted */
  uint32_t index;
  uint8_t server, completed, accepted_kind, sent_kind;
} log_entry;

static struct {
  tls_party party;
  int log;
  const char *servers[MAX_SERVERS];
  size_t server_count;
  uint64_t rate;
} node;

static uint8_t kind_of(const looma_picotls_signature *signature) {
  return signature->scheme == 0 ? KIND_NONE : signature->one_time ? signature->type : KIND_PLAIN;
}

static void record(const tls_connection *connection, log_entry entry) {
  entry.ended_ns = clock_ns(CLOCK_MONOTONIC);
  entry.accepted_kind = entry.sent_kind = KIND_NONE;
  if (connection->looma != NULL) {
    const looma_picotls_signature *accepted = looma_picotls_accepted(connection->looma);
    memcpy(entry.batch_id, accepted->batch_id, sizeof entry.batch_id);
    entry.index = accepted->index;
    entry.accepted_kind = kind_of(accepted);
    entry.sent_kind = kind_of(looma_picotls_sent(connection->looma));
  }
  if (!entry.completed) {
    cli_fail(0, "%s", connection->error);
  }
  must(write(node.log, &entry, sizeof entry) == sizeof entry, "cannot write the log");
}

static void on_served(void *unused, const tls_connection *connection) {
  (void)unused;
  record(connection,
         (log_entry){.started_ns = clock_ns(CLOCK_MONOTONIC), .completed = !connection->failed});
}

/* The echo shows that the server has accepted the client's signature too. */
static bool call(uint8_t server) {
  tls_connection connection;
  log_entry entry = {.started_ns = clock_ns(CLOCK_MONOTONIC), .server = server};
  uint8_t byte = server;
  entry.completed =
      tls_connect(&connection, &node.party.context, node.servers[server], SERVICE_NAME) &&
      tls_write(&connection, &byte, 1) && tls_read_exactly(&connection, &byte, 1) && byte == server;
  record(&connection, entry);
  tls_close(&connection);
  return entry.completed;
}

static void *keep_calling(void *unused) {
  (void)unused;
  uint64_t rest_until[MAX_SERVERS] = {0};
  uint64_t interval = UINT64_C(1000000000) * THREADS / node.rate, due = clock_ns(CLOCK_MONOTONIC);
  for (size_t turn = 0;; turn++) {
    uint8_t server = (uint8_t)(turn % node.server_count);
    uint64_t now = clock_ns(CLOCK_MONOTONIC);
    if (now >= rest_until[server] && !call(server)) {
      rest_until[server] = now + FAILURE_PAUSE_MS * UINT64_C(1000000);
    }
    /* After a stall it catches up for a second at most. */
    due = (due + 1000000000 > now ? due : now) + interval;
    struct timespec until = {(time_t)(due / 1000000000), (long)(due % 1000000000)};
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
  }
  return NULL;
}

/* It ends when whoever started it no longer reads. */
static _Noreturn void report_each_second(looma_endpoint *endpoint) {
  for (;; sleep(1)) {
    struct mallinfo2 heap = mallinfo2();
    printf("{\"heap\": %zu, \"hot_peers\": %" PRIu64 ", \"records_refused\": %" PRIu64
           ", \"retries\": %" PRIu64 "}\n",
           heap.uordblks + heap.hblkhd, looma_endpoint_count(endpoint, LOOMA_ENDPOINT_HOT_PEERS),
           looma_endpoint_count(endpoint, LOOMA_ENDPOINT_REFUSED),
           looma_picotls_count(node.party.context.adapter, LOOMA_PICOTLS_RETRIES));
    must(fflush(stdout) == 0, "nobody reads the reports");
  }
}

static int node_main(int argc, char **argv) {
  const char *cert = NULL, *key = NULL, *ca = NULL, *keydist = NULL, *log = NULL, *listen = NULL;
  uint64_t lifetime = 30;
  node.rate = 1;
  const cli_option options[] = {
      {"cert", "FILE", "its chain", true, .text = &cert},
      {"key", "FILE", "its private key", true, .text = &key},
      {"ca", "FILE", "the CA", true, .text = &ca},
      {"keydist", "HOST:PORT", "KeyDist", true, .text = &keydist},
      {"log", "FILE", "gets an entry for each connection", true, .text = &log},
      {"lifetime", "SECONDS", "of a batch", .number = &lifetime, .min = 5, .max = 86400},
      {"listen", "HOST:PORT", "be a server", .text = &listen},
      {"connect", "HOST:PORT", "be a client of this server", .text = node.servers,
       .count = &node.server_count, .capacity = MAX_SERVERS},
      {"rate", "N", "a client's handshakes a second", .number = &node.rate, .min = 1,
       .max = 100000},
      {0}};
  cli_parse(argc, argv, options, NULL, NULL);

  tls_options tls = {.require_client_certificate = true};
  looma_trust *trust;
  looma_endpoint *endpoint;
  node.log = open(log, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644);
  must(node.log >= 0, "cannot open the log");
  must_be_ok(looma_identity_load(&tls.identity, key, cert));
  must_be_ok(looma_trust_load(&trust, ca));
  must(tls_party_init(&node.party, tls, trust, LOOMA_SUITE_SHA256_N32_W4, HEIGHT),
       node.party.context.error);
  must_be_ok(looma_signer_set(node.party.signer, LOOMA_SIGNER_LIFETIME, lifetime));
  must_be_ok(looma_signer_set(node.party.signer, LOOMA_SIGNER_CLOCK_SKEW, CLOCK_SKEW));
  must_be_ok(looma_endpoint_new(&endpoint, node.party.signer, node.party.verifier));
  must_be_ok(looma_endpoint_add_keydist(endpoint, keydist));
  must_be_ok(looma_endpoint_start(endpoint));

  static tls_server server = {.context = &node.party.context, .served = on_served};
  if (listen != NULL) {
    must(tls_server_start(&server, listen, 2 * THREADS), server.error);
  }
  for (int i = 0; node.server_count > 0 && i < THREADS; i++) {
    pthread_t thread;
    must(pthread_create(&thread, NULL, keep_calling, NULL) == 0, "cannot start a thread");
  }
  report_each_second(endpoint);
}

CLI_COMMAND(node_main, "node", "Be one server or client of the soak");
