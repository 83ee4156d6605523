/* One server with many clients. Their records reach it through a real KeyDist, and the handshakes
 * run in memory, so that the server's CPU time stands apart. */
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "core/hint.h"
#include "core/record.h"
#include "endpoint/client.h"
#include "endpoint/clock.h"
#include "pki/pki.h"
#include "soak.h"
#include "tls/memory.h"

/* Each client has one small batch: a key to be met with, and one for each measured round. */
enum { CLIENT_HEIGHT = 2, ROUNDS = 3, HINT_CHECKS = 50, PATIENCE_MS = 600000 };

typedef struct client {
  tls_context context;
  looma_identity *identity;
  looma_probes probes;
} client;

static struct {
  pki_credential ca;
  looma_trust *clients_trust;
  looma_verifier *clients_verifier;
  const char *keydist;
  tls_party server;
  looma_identity *server_identity;
  client *clients;
  uint64_t count;
} scene;

static looma_identity *issue(const char *name) {
  pki_credential credential;
  looma_identity *identity;
  must_be_ok(pki_issue(&credential, &(pki_request){.name = name, .issuer = &scene.ca}));
  must_be_ok(pki_identity(&identity, &credential));
  pki_free(&credential);
  return identity;
}

/* In place of an endpoint, whose threads ten thousand clients could not each have. */
static void upload(void *context, looma_span record, looma_span group_id) {
  (void)group_id;
  client *owner = context;
  looma_record_view view;
  looma_header header;
  uint8_t batch_id[LOOMA_BATCH_ID_BYTES];
  must(looma_decode_record(&view, &header, record) == LOOMA_ACCEPTED, "a record is malformed");
  looma_batch_id(batch_id, looma_backend_current(), view.header);
  looma_bloom_probes(&owner->probes, looma_backend_current(), batch_id);

  keydist_client link = {.fd = -1, .stop_fd = -1, .wake_fd = -1};
  channel_context tls;
  http_reply reply;
  CBB body;
  int64_t deadline = monotonic_ms() + PATIENCE_MS;
  must(tcp_split_address(scene.keydist, link.host, &link.port), "--keydist is not HOST:PORT");
  must_be_ok(channel_context_init(&tls, owner->identity, scene.clients_trust));
  must(CBB_init(&body, 0) && key_update_encode(&body, &(key_update){.record = record}),
       "out of memory");
  must(client_connect(&link, &tls, deadline) &&
           client_request(&link, ROUTE_KEY_UPDATE, (looma_span){CBB_data(&body), CBB_len(&body)},
                          deadline) &&
           client_read_reply(&link, &reply, deadline),
       link.cause);
  must(reply.status == 200, "KeyDist refused an upload");
  http_reply_dispose(&reply);
  CBB_cleanup(&body);
  client_disconnect(&link);
  channel_context_dispose(&tls);
}

static void make_client(client *self, size_t number) {
  char name[64];
  snprintf(name, sizeof name, "client%zu.example", number);
  tls_options options = {.verifier = scene.clients_verifier, .identity = issue(name)};
  self->identity = options.identity;
  must_be_ok(looma_signer_new(&options.signer, self->identity, LOOMA_SUITE_SHA256_N32_W4));
  must_be_ok(looma_signer_set(options.signer, LOOMA_SIGNER_HEIGHT, CLIENT_HEIGHT));
  looma_signer_publish_to(options.signer, upload, self);
  must_be_ok(looma_signer_refill(options.signer));
  must(tls_context_init(&self->context, &options), self->context.error);
}

/* Gives the server's CPU time, in nanoseconds. */
static uint64_t shake_hands(client *self) {
  static tls_end client_end, server_end;
  tls_end_open(&client_end, &self->context, SERVICE_NAME);
  tls_end_start(&client_end);
  uint64_t spent = 0;
  for (int flight = 0; flight < 2; flight++) {
    uint64_t start = clock_ns(CLOCK_THREAD_CPUTIME_ID);
    if (flight == 0) {
      tls_end_open(&server_end, &scene.server.context, NULL);
    }
    tls_end_deliver(&client_end, &server_end);
    spent += clock_ns(CLOCK_THREAD_CPUTIME_ID) - start;
    tls_end_deliver(&server_end, &client_end);
  }
  must(looma_picotls_peer(server_end.looma) != NULL && client_end.error == 0, "a handshake failed");
  tls_end_close(&client_end);
  tls_end_close(&server_end);
  return spent;
}

/* Tries every client's batch on the server's hint, and gives the filter's bits for each match. One
 * batch in a million matches by chance, so the figure can only be too low. */
static double hint_bits_per_batch(size_t *most_batches) {
  looma_hint *hint;
  looma_hint_view view;
  must_be_ok(looma_hint_for_clients(&hint, scene.server.verifier, scene.server_identity));
  must(looma_decode_hint(&view, looma_hint_bytes(hint)) == LOOMA_ACCEPTED, "the hint is malformed");
  size_t batches = 0;
  for (size_t i = 0; i < scene.count; i++) {
    batches += looma_bloom_contains(view.bloom, view.k, &scene.clients[i].probes);
  }
  must(batches > 0, "the hint is empty");
  *most_batches = batches > *most_batches ? batches : *most_batches;
  looma_hint_free(hint);
  return 8.0 * (double)view.bloom.length / (double)batches;
}

static uint64_t counted(looma_verifier_counter counter) {
  return looma_verifier_count(scene.server.verifier, counter);
}

static int compare_times(const void *a, const void *b) {
  return (*(const uint64_t *)a > *(const uint64_t *)b) -
         (*(const uint64_t *)a < *(const uint64_t *)b);
}

static void measure(void) {
  size_t total = ROUNDS * scene.count, most_batches = 0;
  uint64_t *times = calloc(total, sizeof *times), sum = 0;
  must(times != NULL, "out of memory");
  uint64_t hits = counted(LOOMA_VERIFIER_HITS), checks = counted(LOOMA_VERIFIER_LONG_TERM_CHECKS);
  double fewest_bits = hint_bits_per_batch(&most_batches);
  /* Each client comes back only after all the others: the worst order for any cache. */
  for (size_t i = 0; i < total; i++) {
    sum += times[i] = shake_hands(&scene.clients[i % scene.count]);
    double bits =
        i % (total / HINT_CHECKS + 1) == 0 ? hint_bits_per_batch(&most_batches) : fewest_bits;
    fewest_bits = bits < fewest_bits ? bits : fewest_bits;
  }
  qsort(times, total, sizeof *times, compare_times);
  uint64_t median = times[total / 2];
  printf("{\"peers\": %" PRIu64 ", \"handshakes\": %zu, \"server_median_us\": %.1f, "
         "\"server_mean_us\": %.1f, \"hits\": %" PRIu64 ", \"long_term_checks\": %" PRIu64
         ", \"verifier_bytes\": %" PRIu64 ", \"hint_most_batches\": %zu, "
         "\"hint_fewest_bits_per_batch\": %.2f}\n",
         scene.count, total, (double)median / 1000, (double)sum / 1000 / (double)total,
         counted(LOOMA_VERIFIER_HITS) - hits, counted(LOOMA_VERIFIER_LONG_TERM_CHECKS) - checks,
         counted(LOOMA_VERIFIER_MEMORY), most_batches, fewest_bits);
  free(times);
}

static char *read_text(const char *path) {
  char *text = NULL;
  FILE *file = fopen(path, "r");
  must(file != NULL && getdelim(&text, &(size_t){0}, '\0', file) > 0, "cannot read the CA's files");
  fclose(file);
  return text;
}

static int peers_main(int argc, char **argv) {
  const char *ca = NULL, *ca_key = NULL;
  const cli_option options[] = {
      {"ca", "FILE", "the CA's certificate", true, .text = &ca},
      {"ca-key", "FILE", "its private key", true, .text = &ca_key},
      {"keydist", "HOST:PORT", "KeyDist", true, .text = &scene.keydist},
      {"count", "N", "clients", true, .number = &scene.count, .min = 1, .max = FETCH_MAX_INTERESTS},
      {0}};
  cli_parse(argc, argv, options, NULL, NULL);
  scene.ca = (pki_credential){read_text(ca_key), read_text(ca)};

  looma_trust *trust;
  looma_endpoint *endpoint;
  must_be_ok(pki_trust(&trust, &scene.ca));
  must_be_ok(pki_trust(&scene.clients_trust, &scene.ca));
  must_be_ok(looma_verifier_new(&scene.clients_verifier, scene.clients_trust));
  scene.clients = calloc(scene.count, sizeof *scene.clients);
  must(scene.clients != NULL, "out of memory");
  for (size_t i = 0; i < scene.count; i++) {
    make_client(&scene.clients[i], i);
  }

  scene.server_identity = issue(SERVICE_NAME);
  tls_options tls = {.identity = scene.server_identity, .require_client_certificate = true};
  must(tls_party_init(&scene.server, tls, trust, LOOMA_SUITE_SHA256_N32_W4, 10),
       scene.server.context.error);
  must_be_ok(looma_endpoint_new(&endpoint, scene.server.signer, scene.server.verifier));
  must_be_ok(looma_endpoint_add_keydist(endpoint, scene.keydist));
  must_be_ok(looma_endpoint_start(endpoint));
  for (size_t i = 0; i < scene.count; i++) {
    shake_hands(&scene.clients[i]);
  }
  for (int64_t deadline = monotonic_ms() + PATIENCE_MS;
       counted(LOOMA_VERIFIER_CACHED_BATCHES) < scene.count; usleep(100000)) {
    must(monotonic_ms() < deadline, "the server did not fetch every client's record");
  }
  measure();
  looma_endpoint_free(endpoint);
  return EXIT_OK;
}

CLI_COMMAND(peers_main, "peers", "Measure one server with many clients");
