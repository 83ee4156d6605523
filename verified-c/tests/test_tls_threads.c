/* TLS over loopback TCP, against a server thread. */
#include "keydist/wire/crypto.h"
#include "support/tls_world.h"
#include "tls/server.h"

#include <stdatomic.h>
#include <unistd.h>

static atomic_int refused, served;
static uint8_t data[TLS_RESEND_MAX_BYTES + 1], echo[sizeof data];

static void note(void *unused, const tls_connection *connection) {
  (void)unused;
  *(connection->failed ? &refused : &served) += 1;
}

static void start(tls_server *server, tls_world *world) {
  refused = served = 0;
  *server = (tls_server){.context = &world->server.context, .served = note};
  assert_true(tls_server_start(server, "127.0.0.1:0", 1));
}

/* Returns whether the data came back, and frees the world. */
static bool exchange(tls_world *world, size_t length, bool expect_retry) {
  tls_server server;
  start(&server, world);
  tls_random_bytes(data, length);
  tls_connection client;
  bool ok = tls_connect(&client, &world->client.context, server.address, TLS_WORLD_SERVER);
  for (size_t done = 0; ok && done < length; done += 1000) {
    ok = tls_write(&client, data + done, length - done < 1000 ? length - done : 1000);
  }
  ok = ok && tls_close_write(&client) && tls_read_exactly(&client, echo, length);
  assert_int_equal(client.retried, expect_retry);
  if (ok) {
    assert_memory_equal(echo, data, length);
    assert_int_equal(tls_read(&client, echo, 1), 0);
  } else {
    assert_non_null(strstr(client.error, "bad_offline_sig"));
  }
  tls_close(&client);
  tls_server_stop(&server);
  tls_world_free(world);
  assert_int_equal(served, ok);
  assert_int_equal(refused, expect_retry || !ok);
  return ok;
}

static void test_data_is_echoed_with_each_group_and_cipher(void **state) {
  (void)state;
  assert_true(exchange(tls_world_new((tls_world_plan){.groups = "x25519mlkem768"}), 1, false));
  assert_true(exchange(tls_world_new((tls_world_plan){.server_only = true}), sizeof data, false));
  tls_world *world = tls_world_new((tls_world_plan){0});
  world->client.context.ptls.cipher_suites++; /* ChaCha20-Poly1305 alone */
  assert_true(exchange(world, 5000, false));
}

static void test_hacl_and_aws_lc_read_each_others_records_of_every_length(void **state) {
  (void)state;
  if (tls_cipher_suites("hacl") == NULL) {
    skip();
  }
  assert_true(exchange(tls_world_new((tls_world_plan){.cipher = "hacl"}), sizeof data, false));
  const char *names[] = {"hacl", "aws-lc"};
  for (size_t length = 0; length < 600; length++) {
    ptls_aead_context_t *sealer =
        ptls_aead_new_direct(tls_cipher_suites(names[length / 300])[0]->aead, 1, data, data + 16);
    ptls_aead_context_t *opener = ptls_aead_new_direct(
        tls_cipher_suites(names[1 - length / 300])[0]->aead, 0, data, data + 16);
    uint8_t record[320];
    size_t sealed = ptls_aead_encrypt(sealer, record, data, length % 300, length, "head", 4);
    assert_int_equal(ptls_aead_decrypt(opener, echo, record, sealed, length, "head", 4),
                     length % 300);
    assert_memory_equal(echo, data, length % 300);
    record[length % sealed] ^= 1;
    assert_int_equal(ptls_aead_decrypt(opener, echo, record, sealed, length, "head", 4), SIZE_MAX);
    ptls_aead_free(sealer);
    ptls_aead_free(opener);
  }
}

static void test_key_share_of_the_wrong_length_or_of_low_order_is_refused(void **state) {
  (void)state;
  static uint8_t zeros[1217];
  const uint16_t ids[] = {PTLS_GROUP_X25519, PTLS_GROUP_X25519MLKEM768};
  const size_t lengths[] = {0, 31, 32, 33, 1120, 1215, 1216, 1217};
  for (size_t i = 0; i < 2 * PTLS_ELEMENTSOF(lengths); i++) {
    ptls_key_exchange_algorithm_t *group = tls_key_exchange(ids[i % 2]);
    ptls_iovec_t peer = ptls_iovec_init(zeros, lengths[i / 2]);
    ptls_iovec_t share = {0};
    ptls_iovec_t secret = {0};
    ptls_key_exchange_context_t *client = NULL;
    assert_int_equal(group->exchange(group, &share, &secret, peer), PTLS_ALERT_ILLEGAL_PARAMETER);
    assert_int_equal(group->create(group, &client), 0);
    assert_int_equal(client->on_exchange(&client, 1, &secret, peer), PTLS_ALERT_ILLEGAL_PARAMETER);
    assert_null(secret.base);
  }
}

/* A server that closed would answer these writes, more than any socket holds, with a reset. */
static void test_server_half_closes_and_drains_after_its_alert(void **state) {
  (void)state;
  tls_world *world = tls_world_new((tls_world_plan){0});
  force_hint(true, all_ones_hint());
  tls_server server;
  start(&server, world);
  tls_connection client;
  assert_true(tls_connect(&client, &world->client.context, server.address, TLS_WORLD_SERVER));
  assert_true(tls_write(&client, data, 1));
  int64_t deadline = tcp_deadline(120000);
  assert_true(tcp_receive(client.fd, echo, sizeof echo, deadline) > 0);
  assert_int_equal(tcp_receive(client.fd, echo, sizeof echo, deadline), 0);
  for (int i = 0; i < 500; i++) {
    assert_true(tcp_send(client.fd, data, sizeof data, deadline));
  }
  tls_close(&client);
  tls_server_stop(&server);
  tls_world_free(world);
}

static void test_client_sends_its_data_again_after_the_servers_alert(void **state) {
  (void)state;
  tls_world *world = tls_world_new((tls_world_plan){0});
  force_hint(true, all_ones_hint());
  assert_true(exchange(world, TLS_RESEND_MAX_BYTES, true));
}

static void test_client_that_wrote_more_than_it_keeps_reports_the_alert(void **state) {
  (void)state;
  tls_world *world = tls_world_new((tls_world_plan){0});
  force_hint(true, all_ones_hint());
  assert_false(exchange(world, TLS_RESEND_MAX_BYTES + 1, false));
}

static void test_client_reconnects_after_refusing_the_servers_hit(void **state) {
  (void)state;
  tls_world *world = tls_world_new((tls_world_plan){0});
  force_hint(false, all_ones_hint());
  assert_true(exchange(world, 10, true));
}

static void test_silent_client_times_out(void **state) {
  (void)state;
  tls_world *world = tls_world_new((tls_world_plan){0});
  world->server.context.timeout_ms = 50;
  tls_server server;
  start(&server, world);
  int fd = tcp_connect(server.address, 120000);
  assert_int_equal(tcp_receive(fd, echo, 1, tcp_deadline(120000)), 0);
  assert_int_equal(refused, 1);
  close(fd);
  tls_server_stop(&server);
  tls_world_free(world);
}

static void test_addresses_need_a_host_and_a_port(void **state) {
  (void)state;
  char host[TCP_HOST_BYTES];
  uint16_t port = 0;
  assert_true(tcp_split_address("[::1]:65535", host, &port));
  assert_string_equal(host, "::1");
  assert_int_equal(port, 65535);
  const char *bad[] = {"",        "host",    "host:",  ":1",  "host:65536",
                       "host:-1", "host:1x", "::1:80", "[]:1"};
  for (size_t i = 0; i < PTLS_ELEMENTSOF(bad); i++) {
    assert_false(tcp_split_address(bad[i], host, &port));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_data_is_echoed_with_each_group_and_cipher),
      cmocka_unit_test(test_hacl_and_aws_lc_read_each_others_records_of_every_length),
      cmocka_unit_test(test_key_share_of_the_wrong_length_or_of_low_order_is_refused),
      cmocka_unit_test(test_server_half_closes_and_drains_after_its_alert),
      cmocka_unit_test(test_client_sends_its_data_again_after_the_servers_alert),
      cmocka_unit_test(test_client_that_wrote_more_than_it_keeps_reports_the_alert),
      cmocka_unit_test(test_client_reconnects_after_refusing_the_servers_hit),
      cmocka_unit_test(test_silent_client_times_out),
      cmocka_unit_test(test_addresses_need_a_host_and_a_port),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
