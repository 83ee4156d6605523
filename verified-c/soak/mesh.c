/* A mesh in one process: every replica has its own trust, signer, verifier and endpoint, and they
 * share a real KeyDist. It prints the sizing model's inputs, and then what the mesh cost. */
#include <inttypes.h>
#include <linux/tcp.h>
#include <math.h>
#include <netinet/in.h>
#include <stdio.h>
#include <unistd.h>

#include "keydist/client/endpoint.h"
#include "soak.h"
#include "tls/memory.h"

enum { LEAST_HEIGHT = 5, MOST_HEIGHT = 10, NAME_BYTES = 40 };

typedef struct replica {
  tls_party party;
  looma_endpoint *endpoint;
} replica;

static struct {
  pki_credential ca;
  const char *keydist;
  uint64_t services, replicas, peers, lifetime, clock_skew, window_ms, bytes_per_signature;
  uint64_t calls_per_hour, start_seconds, warm_up_seconds, seconds;
  replica *all;
} mesh;

static double now_seconds(void) {
  return (double)clock_ns(CLOCK_MONOTONIC) / 1e9;
}

static void sleep_until(double seconds) {
  double left = seconds - now_seconds();
  usleep(left > 0 ? (useconds_t)(left * 1e6) : 0);
}

static const char *name_of(char name[NAME_BYTES], uint64_t service) {
  snprintf(name, NAME_BYTES, "service%04" PRIu64 ".example", service);
  return name;
}

/* ---- The model's inputs ---- */

typedef struct {
  looma_verifier *verifier;
  size_t record_bytes;
} delivery_point;

static void deliver(void *context, looma_span record, looma_span group_id) {
  (void)group_id;
  delivery_point *to = context;
  to->record_bytes = record.length;
  must_be_ok(looma_verifier_add_record(to->verifier, record));
}

static void print_inputs(unsigned height, looma_identity *identity, looma_trust *trust) {
  looma_signer *signer;
  looma_peer *peer;
  delivery_point to = {0};
  size_t count, length;
  uint8_t signature[LOOMA_SIGNATURE_MAX_BYTES];
  const looma_span *chain = looma_chain_certificates(looma_identity_chain(identity), &count);
  must_be_ok(looma_trust_validate(trust, &peer, chain, count, NULL, LOOMA_USAGE_ANY, LOOMA_NOW));
  must_be_ok(looma_verifier_new(&to.verifier, trust));
  must_be_ok(looma_signer_new(&signer, identity, LOOMA_SUITE_SHA256_N32_W4));
  must_be_ok(looma_signer_set(signer, LOOMA_SIGNER_HEIGHT, height));
  /* The first batch also brings its owner, the second only itself, and the third no leaves. */
  uint64_t memory[4];
  for (size_t i = 0; i < 3; i++) {
    looma_signer_discard(signer);
    looma_signer_publish_to(signer, i < 2 ? deliver : NULL, &to);
    must_be_ok(looma_signer_refill(signer));
    const looma_span nothing = {signature, 0};
    must_be_ok(
        looma_sign(signer, nothing, LOOMA_DUAL, nothing, signature, sizeof signature, &length));
    must_be_ok(looma_verify(to.verifier, peer, nothing, (looma_span){signature, length}));
    memory[i] = looma_verifier_count(to.verifier, LOOMA_VERIFIER_MEMORY);
  }
  uint8_t batch_id[LOOMA_BATCH_ID_BYTES];
  must_be_ok(looma_signature_key_id((looma_span){signature, length}, batch_id, &(uint32_t){0}));
  looma_verifier_evict(to.verifier, looma_peer_owner_id(peer), batch_id);
  memory[3] = looma_verifier_count(to.verifier, LOOMA_VERIFIER_MEMORY);
  printf("{\"height\": %u, \"secret\": %" PRIu64 ", \"record\": %zu, \"fetched\": %" PRIu64
         ", \"unfetched\": %" PRIu64 ", \"marks\": %" PRIu64 ", \"owner\": %" PRIu64 "}\n",
         height, looma_signer_count(signer, LOOMA_SIGNER_MEMORY), to.record_bytes,
         memory[1] - memory[0], memory[2] - memory[1], memory[3] - memory[1],
         2 * memory[0] - memory[1]);
  looma_signer_free(signer);
  looma_verifier_free(to.verifier);
  looma_peer_free(peer);
}

/* ---- The mesh ---- */

static void start_replica(replica *self, looma_identity *identity) {
  looma_trust *trust;
  must_be_ok(pki_trust(&trust, &mesh.ca));
  tls_options tls = {.identity = identity, .require_client_certificate = true, .groups = "x25519"};
  must(tls_party_init(&self->party, tls, trust, LOOMA_SUITE_SHA256_N32_W4, MOST_HEIGHT),
       self->party.context.error);
  looma_trust_free(trust);
  must_be_ok(looma_signer_set(self->party.signer, LOOMA_SIGNER_FOLLOW_DEMAND, 1));
  must_be_ok(looma_signer_set(self->party.signer, LOOMA_SIGNER_LIFETIME, mesh.lifetime));
  must_be_ok(looma_signer_set(self->party.signer, LOOMA_SIGNER_CLOCK_SKEW, mesh.clock_skew));
  must_be_ok(looma_endpoint_new(&self->endpoint, self->party.signer, self->party.verifier));
  must_be_ok(looma_endpoint_set(self->endpoint, LOOMA_ENDPOINT_WINDOW_MS, mesh.window_ms));
  must_be_ok(looma_endpoint_set(self->endpoint, LOOMA_ENDPOINT_BYTES_PER_SIGNATURE,
                                mesh.bytes_per_signature));
  must_be_ok(looma_endpoint_set(self->endpoint, LOOMA_ENDPOINT_TIMEOUT_MS, 120000));
  must_be_ok(looma_endpoint_add_keydist(self->endpoint, mesh.keydist));
  must_be_ok(looma_endpoint_start(self->endpoint));
}

/* The wait for the next of a Poisson process, if each of that many replicas has that rate. */
static double random_wait(size_t replicas, uint64_t each_hour) {
  return -log(1 - drand48()) * 3600 / (double)(replicas * each_hour);
}

/* Signatures for nobody, so that the traffic finds signers and KeyDist as in a fleet that is old.
 */
static void sign_between(double from, double until, size_t replicas) {
  uint8_t signature[LOOMA_SIGNATURE_MAX_BYTES];
  const looma_span nothing = {signature, 0};
  for (double due = from; (due += random_wait(replicas, 2 * mesh.calls_per_hour)) < until;) {
    sleep_until(due);
    (void)looma_sign(mesh.all[(size_t)lrand48() % replicas].party.signer, nothing, LOOMA_DUAL,
                     nothing, signature, sizeof signature, &(size_t){0});
  }
  sleep_until(until);
}

/* They start one by one, so that their batches do not all end together. */
static void start_mesh(void) {
  size_t count = mesh.services * mesh.replicas;
  looma_identity **identities = (looma_identity **)calloc(mesh.services, sizeof(void *));
  mesh.all = calloc(count, sizeof *mesh.all);
  must(identities != NULL && mesh.all != NULL, "out of memory");
  double due = now_seconds(), gap = (double)mesh.start_seconds / (double)count;
  for (size_t i = 0; i < count; i++) {
    char name[NAME_BYTES];
    if (i < mesh.services) {
      identities[i] = soak_issue(&mesh.ca, name_of(name, i));
    }
    start_replica(&mesh.all[i], identities[i % mesh.services]);
    sign_between(due, due + gap, i + 1);
    due += gap;
  }
  sign_between(due, due + (double)mesh.warm_up_seconds, count);
  free((void *)identities);
}

/* A service calls the peers / 2 after it, and so is called by as many before it. Gives the hits. */
static unsigned call_at_random(void) {
  static tls_end ends[2];
  char name[NAME_BYTES];
  size_t client = (size_t)lrand48() % (mesh.services * mesh.replicas);
  size_t service = (client + 1 + (size_t)lrand48() % (mesh.peers / 2)) % mesh.services;
  size_t server = service + mesh.services * ((size_t)lrand48() % mesh.replicas);
  tls_end_open(&ends[0], &mesh.all[client].party.context, name_of(name, service));
  tls_end_open(&ends[1], &mesh.all[server].party.context, NULL);
  must(tls_ends_shake_hands(&ends[0], &ends[1]), "a handshake failed");
  unsigned hits = 0;
  for (size_t i = 0; i < 2; i++) {
    hits += strcmp(tls_signature_kind(looma_picotls_accepted(ends[i].looma)), "hit") == 0;
    tls_end_close(&ends[i]);
  }
  return hits;
}

typedef struct {
  uint64_t signers, verifiers, received;
  uint64_t connections; /* the sum of their cookies, which changes if one is replaced */
} totals;

static totals add_up(void) {
  totals sum = {0};
  for (replica *each = mesh.all; each < mesh.all + mesh.services * mesh.replicas; each++) {
    struct tcp_info info = {0};
    uint64_t cookie = 0;
    int fd = each->endpoint->links[0].client.fd;
    getsockopt(fd, IPPROTO_TCP, TCP_INFO, &info, &(socklen_t){sizeof info});
    getsockopt(fd, SOL_SOCKET, SO_COOKIE, &cookie, &(socklen_t){sizeof cookie});
    must(cookie != 0, "a replica has no connection to KeyDist, so its bytes cannot be counted");
    sum.connections += cookie;
    sum.received += info.tcpi_bytes_received;
    sum.signers += looma_signer_count(each->party.signer, LOOMA_SIGNER_MEMORY);
    sum.verifiers += looma_verifier_count(each->party.verifier, LOOMA_VERIFIER_MEMORY);
  }
  return sum;
}

static uint64_t resident_bytes(void) {
  char *statm = soak_read("/proc/self/statm");
  uint64_t pages = strtoull(statm + strcspn(statm, " "), NULL, 10);
  free(statm);
  return pages * (uint64_t)sysconf(_SC_PAGESIZE);
}

/* Calls come as a Poisson process. Memory and hits are taken from the last quarter of the run. */
static void run_mesh(void) {
  const double count = (double)(mesh.services * mesh.replicas), start = now_seconds();
  const double end = start + (double)mesh.seconds, late = end - (double)mesh.seconds / 4;
  const totals before = add_up();
  totals sum = {0}, last = before;
  uint64_t calls = 0, late_calls = 0, late_hits = 0, samples = 0;
  double due = start, lag = 0;
  while (due < end) {
    sleep_until(due);
    lag = fmax(lag, now_seconds() - due);
    unsigned hits = call_at_random();
    calls++;
    late_calls += due >= late;
    late_hits += due >= late ? hits : 0;
    if (due >= late + (double)samples) {
      last = add_up();
      sum.signers += last.signers;
      sum.verifiers += last.verifiers;
      samples++;
    }
    due += random_wait(mesh.services * mesh.replicas, mesh.calls_per_hour);
  }
  must(last.connections == before.connections,
       "connections to KeyDist were replaced, so their bytes were not all counted");
  must(samples > 0, "the run was too short to measure");
  printf("{\"handshakes\": %" PRIu64 ", \"seconds\": %.1f, \"signer\": %.0f, \"verifier\": %.0f, "
         "\"delivered\": %.0f, \"hits\": %.3f, \"resident\": %.0f, \"lag\": %.1f}\n",
         calls, now_seconds() - start, (double)sum.signers / (double)samples / count,
         (double)sum.verifiers / (double)samples / count,
         ((double)last.received - (double)before.received) / count,
         (double)late_hits / (double)(2 * late_calls), (double)resident_bytes() / count, lag);
}

static int mesh_main(int argc, char **argv) {
  const char *ca = NULL, *ca_key = NULL;
  const cli_option options[] = {
      {"ca", "FILE", "the CA's certificate", true, .text = &ca},
      {"ca-key", "FILE", "its private key", true, .text = &ca_key},
      {"keydist", "HOST:PORT", "KeyDist; without it, only the inputs", .text = &mesh.keydist},
      {"services", "N", "each with one certificate", .number = &mesh.services, .max = 9999},
      {"replicas", "N", "of each service", .number = &mesh.replicas, .max = 256},
      {"peers", "N", "services that each talks to", .number = &mesh.peers, .max = 9999},
      {"calls", "N", "that a replica makes in an hour", .number = &mesh.calls_per_hour,
       .max = UINT32_MAX},
      {"lifetime", "SECONDS", "of a batch", .number = &mesh.lifetime, .max = 86400},
      {"clock-skew", "SECONDS", "of a signer", .number = &mesh.clock_skew, .max = 3600},
      {"window", "MS", "of an endpoint", .number = &mesh.window_ms, .max = 3600000},
      {"worth", "BYTES", "of records, for a signature", .number = &mesh.bytes_per_signature,
       .max = UINT32_MAX},
      {"start", "SECONDS", "over which they start", .number = &mesh.start_seconds, .max = 86400},
      {"warm-up", "SECONDS", "in which they only sign", .number = &mesh.warm_up_seconds,
       .max = 86400},
      {"seconds", "N", "of traffic", .number = &mesh.seconds, .max = 86400},
      {0}};
  cli_parse(argc, argv, options, NULL, NULL);
  mesh.ca = (pki_credential){soak_read(ca_key), soak_read(ca)};

  char name[NAME_BYTES];
  looma_trust *trust;
  looma_identity *identity = soak_issue(&mesh.ca, name_of(name, 0));
  must_be_ok(pki_trust(&trust, &mesh.ca));
  for (unsigned height = LEAST_HEIGHT; height <= MOST_HEIGHT; height++) {
    print_inputs(height, identity, trust);
  }
  if (mesh.keydist != NULL) {
    must(mesh.peers >= 2 && mesh.peers < mesh.services && mesh.replicas > 0 &&
             mesh.calls_per_hour > 0,
         "a mesh needs replicas, calls, and from 2 to all but one of its services as peers");
    start_mesh();
    run_mesh();
  }
  must(fflush(stdout) == 0, "cannot write the results");
  _Exit(EXIT_OK); /* with thousands of threads still at work */
}

CLI_COMMAND(mesh_main, "mesh", "Measure what a mesh of quiet replicas costs");
