/* The tunnel's retry. One side's hint claims every batch, so it refuses the other's hit. */
#include "support/tls_world.h"
#include "tunnel/tunnel.h"

#include <poll.h>
#include <pthread.h>
#include <sys/socket.h>
#include <unistd.h>

#include "keydist/wire/crypto.h"

enum { PATIENCE_MS = 120000, MOST = 1 << 20 };
static uint8_t data[MOST], arrived[MOST + 1];

typedef enum refuser { NOBODY, SERVER, CLIENT } refuser;

typedef struct pair {
  tls_world *world;
  int target;
  char target_address[TCP_ADDRESS_BYTES];
  tunnel *server, *client;
} pair;

static tunnel *open_client(pair *self, const char *server_address) {
  tunnel *client = tunnel_new(&(tunnel_options){.context = &self->world->client.context,
                                                .listen = "127.0.0.1:0",
                                                .dial = server_address,
                                                .server_name = TLS_WORLD_SERVER,
                                                .threads = 2,
                                                .max_connections = 16});
  assert_non_null(client);
  return client;
}

static void open_pair(pair *self, refuser who) {
  *self = (pair){.world = tls_world_new((tls_world_plan){0})};
  /* Longer than the test's patience, so that nothing here is owed to a timeout. */
  self->world->client.context.timeout_ms = self->world->server.context.timeout_ms = 2 * PATIENCE_MS;
  if (who != NOBODY) {
    force_hint(who == SERVER, all_ones_hint());
  }
  self->target = tcp_listen("127.0.0.1:0", self->target_address);
  self->server = tunnel_new(&(tunnel_options){.context = &self->world->server.context,
                                              .is_server = true,
                                              .listen = "127.0.0.1:0",
                                              .dial = self->target_address,
                                              .threads = 2,
                                              .max_connections = 16});
  assert_non_null(self->server);
  self->client = open_client(self, tunnel_address(self->server));
}

static void close_pair(pair *self, uint64_t retries) {
  tunnel_free(self->client);
  tunnel_free(self->server);
  assert_int_equal(looma_picotls_count(self->world->client.context.adapter, LOOMA_PICOTLS_RETRIES),
                   retries);
  /* The target saw one connection, and no other waits. */
  assert_int_equal(poll(&(struct pollfd){self->target, POLLIN, 0}, 1, 0), 0);
  close(self->target);
  tls_world_free(self->world);
}

static int accept_at_target(const pair *self) {
  assert_int_equal(poll(&(struct pollfd){self->target, POLLIN, 0}, 1, PATIENCE_MS), 1);
  return tcp_accept(self->target);
}

typedef struct sending {
  int fd;
  size_t length;
  bool done;
} sending;

static void *send_and_end(void *context) {
  sending *self = context;
  self->done = tcp_send(self->fd, data, self->length, tcp_deadline(PATIENCE_MS)) &&
               shutdown(self->fd, SHUT_WR) == 0;
  return NULL;
}

static void expect_data_then_end(int fd, size_t length) {
  size_t total = 0;
  ptrdiff_t piece;
  while ((piece = tcp_receive(fd, arrived + total, sizeof arrived - total,
                              tcp_deadline(PATIENCE_MS))) > 0) {
    total += (size_t)piece;
  }
  assert_int_equal(piece, 0);
  assert_int_equal(total, length);
  assert_memory_equal(arrived, data, length);
}

/* The target says nothing until it has had everything. */
static void upload(size_t length, refuser who) {
  pair both;
  open_pair(&both, who);
  tls_random_bytes(data, MOST);
  sending near = {tcp_connect(tunnel_address(both.client), PATIENCE_MS), length, false};
  pthread_t sender;
  assert_int_equal(pthread_create(&sender, NULL, send_and_end, &near), 0);
  sending far = {accept_at_target(&both), 100, false};
  expect_data_then_end(far.fd, length);
  pthread_join(sender, NULL);
  send_and_end(&far);
  assert_true(near.done && far.done);
  expect_data_then_end(near.fd, far.length);
  close(near.fd);
  close(far.fd);
  close_pair(&both, who != NOBODY);
}

static void test_retry_delivers_each_byte_once_whatever_was_sent_before_it(void **state) {
  (void)state;
  const size_t lengths[] = {0, 1, 65535, 65536, 65537, MOST};
  for (size_t i = 0; i < PTLS_ELEMENTSOF(lengths); i++) {
    upload(lengths[i], SERVER);
  }
  upload(0, CLIENT);
  upload(MOST, CLIENT);
}

static void test_long_upload_to_a_silent_target_does_not_wait(void **state) {
  (void)state;
  upload(MOST, NOBODY);
}

static void test_retry_is_made_for_a_target_that_speaks_first(void **state) {
  (void)state;
  pair both;
  open_pair(&both, SERVER);
  int near = tcp_connect(tunnel_address(both.client), PATIENCE_MS);
  sending far = {accept_at_target(&both), 1000, false};
  send_and_end(&far);
  expect_data_then_end(near, far.length);
  close(near);
  close(far.fd);
  close_pair(&both, 1);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_retry_delivers_each_byte_once_whatever_was_sent_before_it),
      cmocka_unit_test(test_long_upload_to_a_silent_target_does_not_wait),
      cmocka_unit_test(test_retry_is_made_for_a_target_that_speaks_first)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
