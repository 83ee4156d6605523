/* Loads a running KeyDist, as the owner of client.key in the current folder. It prints one figure
 * on each line. server_bench/keydist.py starts the servers, and reports. */
#include <openssl/rand.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "../measure.h"
#include "keydist/client/client.h"

enum { PATIENCE_MS = 120000, CONNECTIONS = 64, TURNS = 4, HEIGHT = 5, TIMED_UPLOADS = 300 };

static looma_identity *identity;
static channel_context context;

static keydist_client *connect_to(const char *address, size_t count) {
  keydist_client *clients = allocate(count, sizeof *clients);
  for (keydist_client *client = clients; client < clients + count; client++) {
    *client = (keydist_client){.fd = -1, .stop_fd = -1, .wake_fd = -1};
    snprintf(client->address, sizeof client->address, "%s", address);
    if (!tcp_split_address(address, client->host, &client->port) ||
        !client_connect(client, &context, tcp_deadline(PATIENCE_MS))) {
      die(address, looma_error());
    }
  }
  return clients;
}

static void request(keydist_client *client, const char *route, const CBB *body) {
  looma_span bytes = body != NULL ? (looma_span){CBB_data(body), CBB_len(body)} : (looma_span){0};
  if (!client_request(client, route, bytes, tcp_deadline(PATIENCE_MS))) {
    die(route, looma_error());
  }
}

static looma_span read_reply(keydist_client *client) {
  static http_reply reply;
  http_reply_dispose(&reply);
  reply = (http_reply){0};
  if (!client_read_reply(client, &reply, tcp_deadline(PATIENCE_MS))) {
    die("KeyDist", looma_error());
  }
  require(reply.status == 200, "KeyDist accepts the request");
  return http_reply_body(&reply);
}

static bool reply_has(keydist_client *client, const char *text) {
  looma_span body = read_reply(client);
  return memmem(body.data, body.length, text, strlen(text)) != NULL;
}

/* What the last delivery said. */
static uint8_t store_id[STORE_ID_BYTES];
static uint64_t cursor;

static void send_fetch(keydist_client *client, const uint8_t *topic, uint64_t from, uint8_t wait) {
  CBB body, interests;
  require(CBB_init(&body, 64) && key_fetch_begin(&body, &interests, store_id, wait) &&
              key_fetch_add(&interests, topic, from) && CBB_flush(&body),
          "there is enough memory");
  request(client, ROUTE_KEY_FETCH, &body);
  CBB_cleanup(&body);
}

static size_t read_delivery(keydist_client *client) {
  delivery news;
  require(delivery_decode(&news, read_reply(client)) == NULL, "the delivery is sound");
  memcpy(store_id, news.store_id, sizeof store_id);
  cursor = news.cursor;
  return news.count;
}

static void keep_update(void *body, looma_span record, looma_span group_id) {
  (void)group_id;
  CBB_cleanup(body);
  require(CBB_init(body, record.length) && key_update_encode(body, &(key_update){.record = record}),
          "there is enough memory");
}

/* Each is of a signer of its own, as from that many replicas. */
static CBB *make_updates(size_t count) {
  CBB *updates = allocate(count, sizeof *updates);
  for (size_t i = 0; i < count; i++) {
    looma_signer *signer = NULL;
    CBB_zero(&updates[i]);
    require_ok(looma_signer_new(&signer, identity, LOOMA_SUITE_SHA256_N32_W4));
    require_ok(looma_signer_set(signer, LOOMA_SIGNER_HEIGHT, HEIGHT));
    require_ok(looma_signer_set(signer, LOOMA_SIGNER_REFILL_BELOW, 1));
    looma_signer_publish_to(signer, keep_update, &updates[i]);
    require_ok(looma_signer_refill(signer));
    looma_signer_free(signer);
  }
  return updates;
}

static void await_waiters(keydist_client *client, size_t count) {
  char line[64];
  snprintf(line, sizeof line, "\nlooma_keydist_waiting_fetches %zu\n", count);
  for (int64_t give_up = tcp_deadline(FETCH_MAX_WAIT_SECONDS * 1000);;) {
    request(client, ROUTE_METRICS, NULL);
    if (reply_has(client, line)) {
      return;
    }
    require(tcp_deadline(0) < give_up, "all the fetches wait");
  }
}

/* The median upload to each of two servers, in turn. At the second, fetches wait for others. */
static void measure_waiters(const char *quiet, const char *busy, size_t count) {
  CBB *updates = make_updates(TIMED_UPLOADS);
  keydist_client *waiters = connect_to(busy, count);
  keydist_client *uploaders[2] = {connect_to(quiet, 1), connect_to(busy, 1)};
  uint8_t topic[TOPIC_BYTES] = {0};
  send_fetch(uploaders[1], topic, 0, 0);
  read_delivery(uploaders[1]);
  for (size_t i = 0; i < count; i++) {
    RAND_bytes(topic, sizeof topic);
    send_fetch(&waiters[i], topic, cursor, FETCH_MAX_WAIT_SECONDS);
  }
  await_waiters(uploaders[1], count);
  samples times[2] = {0};
  for (size_t i = 0; i < 2 * (size_t)TIMED_UPLOADS; i++) {
    double start = wall_us();
    request(uploaders[i % 2], ROUTE_KEY_UPDATE, &updates[i / 2]);
    require(reply_has(uploaders[i % 2], "stored"), "the record is stored");
    samples_add(&times[i % 2], wall_us() - start);
  }
  await_waiters(uploaders[1], count);
  printf("%f\n%f\n", samples_quantile(&times[0], 0.5), samples_quantile(&times[1], 0.5));
}

static double cpu_us(clockid_t clock) {
  struct timespec now;
  require(clock_gettime(clock, &now) == 0, "KeyDist is running");
  return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

/* A server under load, and the microseconds that have passed on each of four clocks. */
enum { WALL, SERVER, KEEPER, LOAD, CLOCKS };
typedef struct {
  pid_t process;
  const char *keeper; /* the file of its keeper thread's run time */
  keydist_client *clients;
  double spent[CLOCKS];
} loaded;

static void add_clocks(loaded *self, double sign) {
  clockid_t server = 0;
  char nanoseconds[32];
  FILE *file = fopen(self->keeper, "re");
  require(file != NULL && fgets(nanoseconds, sizeof nanoseconds, file) != NULL &&
              fclose(file) == 0 && clock_getcpuclockid(self->process, &server) == 0,
          "KeyDist is running");
  self->spent[WALL] += sign * wall_us();
  self->spent[SERVER] += sign * cpu_us(server);
  self->spent[KEEPER] += sign * strtod(nanoseconds, NULL) / 1e3;
  self->spent[LOAD] += sign * cpu_us(CLOCK_PROCESS_CPUTIME_ID);
}

/* On the server's own cores, so that none has help from another. Without `updates` the requests
 * are fetches, each of which is given the last record. */
static void load_for_a_turn(loaded *self, CBB *updates, size_t count) {
  cpu_set_t cores;
  require(sched_getaffinity(self->process, sizeof cores, &cores) == 0 &&
              sched_setaffinity(0, sizeof cores, &cores) == 0,
          "the load can join the server's cores");
  send_fetch(self->clients, (uint8_t[TOPIC_BYTES]){0}, 0, 0);
  read_delivery(self->clients);
  add_clocks(self, -1);
  for (size_t i = 0; i < count + CONNECTIONS; i++) {
    keydist_client *client = &self->clients[i % CONNECTIONS];
    if (i >= CONNECTIONS) {
      require(updates != NULL ? reply_has(client, "stored") : read_delivery(client) == 1,
              "one record is stored or delivered");
    }
    if (i < count && updates != NULL) {
      request(client, ROUTE_KEY_UPDATE, &updates[i]);
    } else if (i < count) {
      send_fetch(client, looma_identity_owner_id(identity), cursor - 1, 0);
    }
  }
  add_clocks(self, 1);
}

/* Two servers take turns. For uploads and then deliveries, and each server: the clocks' time for
 * one request. */
static void measure_rates(char **arguments, size_t count) {
  size_t uploads = (count + TURNS - 1) / TURNS;
  CBB *updates = make_updates(uploads * TURNS);
  loaded servers[2];
  for (size_t i = 0; i < 2; i++, arguments += 3) {
    servers[i] = (loaded){.clients = connect_to(arguments[0], CONNECTIONS),
                          .process = (pid_t)strtol(arguments[1], NULL, 10),
                          .keeper = arguments[2]};
  }
  for (int fetching = 0; fetching < 2; fetching++) {
    size_t each = fetching ? 10 * uploads : uploads;
    for (size_t turn = 0; turn < 2 * (size_t)TURNS; turn++) {
      load_for_a_turn(&servers[turn % 2], fetching ? NULL : updates + turn / 2 * uploads, each);
    }
    for (size_t i = 0; i < 2 * (size_t)CLOCKS; i++) {
      double *spent = &servers[i / CLOCKS].spent[i % CLOCKS];
      printf("%f\n", *spent / (double)(each * TURNS));
      *spent = 0;
    }
  }
}

/* The seconds that it takes to fetch all the records of a name. */
static void measure_catching_up(const char *address, const char *name, size_t count) {
  uint8_t topic[TOPIC_BYTES];
  topic_of_name(topic, name);
  keydist_client *client = connect_to(address, 1);
  double start = wall_us();
  size_t total = 0;
  for (size_t page = 1; page > 0; total += page) {
    send_fetch(client, topic, cursor, 0);
    page = read_delivery(client);
  }
  require(total == count, "every record is delivered");
  printf("%f\n", (wall_us() - start) / 1e6);
}

int main(int argc, char **argv) {
  require(argc > 1 && argc == (strcmp(argv[1], "rates") == 0 ? 9 : 5),
          "usage: keydist-load waiters ADDRESS ADDRESS N | catch-up ADDRESS NAME N | "
          "rates ADDRESS PID SCHEDSTAT ADDRESS PID SCHEDSTAT N");
  looma_trust *trust = NULL;
  require_ok(looma_identity_load(&identity, "client.key", "client.crt"));
  require_ok(looma_trust_load(&trust, "ca.crt"));
  require_ok(channel_context_init(&context, identity, trust));
  size_t count = strtoul(argv[argc == 9 ? 8 : 4], NULL, 10);
  if (strcmp(argv[1], "waiters") == 0) {
    measure_waiters(argv[2], argv[3], count);
  } else if (strcmp(argv[1], "rates") == 0) {
    measure_rates(argv + 2, count);
  } else {
    measure_catching_up(argv[2], argv[3], count);
  }
  return EXIT_SUCCESS;
}
