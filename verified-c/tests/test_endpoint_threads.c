/* Endpoints with a real KeyDist. */
#include "support/fleet.h"

#include <glob.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/wait.h>

static const looma_span message = {(const uint8_t *)"message", 7};
static const looma_span auditors = {(const uint8_t *)"auditors", 8};

static void set(member *self, looma_endpoint_option option, uint64_t value) {
  assert_int_equal(looma_endpoint_set(self->endpoint, option, value), LOOMA_OK);
}

static void follow(member *self, const char *peer) {
  assert_int_equal(looma_endpoint_follow(self->endpoint, peer), LOOMA_OK);
}

static uint64_t batches_made(member *self) {
  return looma_signer_count(self->party.signer, LOOMA_SIGNER_BATCHES_MADE);
}

static looma_status send_hit(member *from, looma_span group_id, member *to) {
  uint8_t signature[LOOMA_SIGNATURE_MAX_BYTES];
  size_t length, count;
  assert_int_equal(looma_sign(from->party.signer, group_id, LOOMA_HYBRID_HIT, message, signature,
                              sizeof signature, &length),
                   LOOMA_OK);
  const looma_span *chain = looma_chain_certificates(looma_identity_chain(from->identity), &count);
  looma_peer *peer;
  assert_int_equal(looma_trust_validate(looma_verifier_trust(to->party.verifier), &peer, chain,
                                        count, NULL, LOOMA_USAGE_ANY, LOOMA_NOW),
                   LOOMA_OK);
  looma_status status =
      looma_verify(to->party.verifier, peer, message, (looma_span){signature, length});
  looma_peer_free(peer);
  return status;
}

static void test_peer_followed_by_name_gives_a_hit_at_first_contact(void **state) {
  fleet_start_keydist(*state);
  member *server = fleet_join(*state, "server.example"), *client = fleet_join(*state, "client");
  follow(client, "SERVER.example");
  EVENTUALLY(member_cached(client) > 0);
  assert_string_equal(server_signature(client, server), "hit");
}

static void test_peer_can_be_followed_by_owner_id(void **state) {
  fleet_start_keydist(*state);
  member *signer = fleet_join(*state, "signer"), *verifier = fleet_join(*state, "verifier");
  char hex[2 * LOOMA_OWNER_ID_BYTES + 1];
  for (size_t i = 0; i < LOOMA_OWNER_ID_BYTES; i++) {
    snprintf(hex + 2 * i, 3, "%02x", looma_identity_owner_id(signer->identity)[i]);
  }
  follow(verifier, hex);
  EVENTUALLY(member_cached(verifier) > 0);
  assert_int_equal(send_hit(signer, (looma_span){0}, verifier), LOOMA_OK);
}

static void test_peers_that_meet_reach_hits_and_get_each_later_batch_once(void **state) {
  fleet_start_keydist(*state);
  member *server = fleet_join(*state, "server"), *client = fleet_join(*state, "client");
  assert_string_equal(server_signature(client, server), "miss");
  for (int i = 0; i < 12 << FLEET_HEIGHT; i++) {
    EVENTUALLY(shake_hands(client, server));
  }
  EVENTUALLY(member_count(server, LOOMA_ENDPOINT_PUBLISHED) >= batches_made(server));
  const uint64_t fetched = member_count(client, LOOMA_ENDPOINT_FETCHED);
  assert_true(fetched >= 12);
  EVENTUALLY(batches_made(server) >= fetched); /* a batch is published before it is counted */
  assert_int_equal(member_count(client, LOOMA_ENDPOINT_REFUSED), 0);
  assert_int_equal(member_count(client, LOOMA_ENDPOINT_FAILURES), 0);
}

static void test_falcon_and_server_only_certificates_reach_keydist(void **state) {
  fleet *self = *state;
  fleet_start_keydist(self);
  pki_request request = {.name = "s", .algorithm = "falcon-512", .usage = LOOMA_USAGE_TLS_SERVER};
  member *server = fleet_add(self, "s", fleet_identity(self, request));
  member_start(server, self->address);
  member *client = fleet_join(self, "client");
  EVENTUALLY(shake_hands(client, server));
}

static void test_handshakes_go_on_without_keydist_and_speed_up_when_it_comes(void **state) {
  member *server = fleet_join(*state, "server"), *client = fleet_join(*state, "client");
  EVENTUALLY(member_failure_has(client, ": Connection refused"));
  for (int i = 0; i < 3 << FLEET_HEIGHT; i++) {
    assert_false(shake_hands(client, server));
  }
  assert_int_equal(member_count(client, LOOMA_ENDPOINT_CONNECTED), 0);
  fleet_start_keydist(*state);
  EVENTUALLY(shake_hands(client, server));
  EVENTUALLY(member_count(client, LOOMA_ENDPOINT_CONNECTED) == 1);
}

static void test_attempts_back_off(void **state) {
  int64_t start = monotonic_ms();
  member *lonely = fleet_join(*state, "lonely");
  EVENTUALLY(member_count(lonely, LOOMA_ENDPOINT_FAILURES) >= 5);
  /* A bound from below holds under any load: half of 100 + 200 + 400 + 800 ms. */
  assert_true(monotonic_ms() - start >= 750);
}

static void test_idle_signer_fills_a_keydist_that_lost_its_store(void **state) {
  fleet_start_keydist(*state);
  member *server = fleet_join(*state, "server");
  EVENTUALLY(member_count(server, LOOMA_ENDPOINT_PUBLISHED) > 0);
  fleet_stop_keydist(*state);
  fleet_start_keydist(*state);
  member *client = fleet_join(*state, "client");
  follow(client, "server");
  EVENTUALLY(member_cached(client) > 0);
  assert_string_equal(server_signature(client, server), "hit");
}

static void test_one_live_address_of_several_is_enough(void **state) {
  void *dead;
  fleet_set_up(&dead);
  fleet *live = *state;
  fleet_start_keydist(live);
  member *both[] = {fleet_add(live, "client", NULL), fleet_add(live, "server", NULL)};
  for (size_t i = 0; i < 2; i++) {
    assert_int_equal(looma_endpoint_add_keydist(both[i]->endpoint, ((fleet *)dead)->address), 0);
    member_start(both[i], live->address);
  }
  EVENTUALLY(shake_hands(both[0], both[1]));
  EVENTUALLY(member_count(both[0], LOOMA_ENDPOINT_CONNECTED) == 1);
  for (size_t i = 0; i < 2; i++) {
    looma_endpoint_free(both[i]->endpoint);
    both[i]->endpoint = NULL;
  }
  fleet_tear_down(&dead);
}

static void test_keydist_with_another_name_is_not_used(void **state) {
  fleet *self = *state;
  looma_identity_free(self->keydist_identity);
  self->keydist_identity = fleet_identity(self, (pki_request){.name = "elsewhere.example"});
  fleet_start_keydist(self);
  member *wary = fleet_join(self, "wary");
  EVENTUALLY(member_failure_has(wary, "certificate"));
  assert_int_equal(member_count(wary, LOOMA_ENDPOINT_PUBLISHED), 0);
}

static void test_busy_peer_gets_its_own_group_and_loses_it_on_cooling(void **state) {
  fleet *self = *state;
  fleet_start_keydist(self);
  member *server = fleet_add(self, "server", NULL), *client = fleet_join(self, "client");
  set(server, LOOMA_ENDPOINT_HOT_SIGNATURES, 3);
  set(server, LOOMA_ENDPOINT_WINDOW_MS, 300);
  member_start(server, self->address);
  looma_span own = {looma_identity_owner_id(client->identity), LOOMA_OWNER_ID_BYTES};

  EVENTUALLY(shake_hands(client, server) && member_count(server, LOOMA_ENDPOINT_HOT_PEERS) == 1);
  /* The default group never holds more than two batches' keys. */
  EVENTUALLY(shake_hands(client, server) &&
             looma_signer_count(server->party.signer, LOOMA_SIGNER_KEYS_READY) > 2 << FLEET_HEIGHT);
  EVENTUALLY(member_count(server, LOOMA_ENDPOINT_HOT_PEERS) == 0);
  assert_int_equal(looma_signer_remove_group(server->party.signer, own), LOOMA_ERROR_ARGUMENT);
  EVENTUALLY(shake_hands(client, server));
}

static void test_hot_groups_and_peers_stay_within_their_limits(void **state) {
  fleet *self = *state;
  member *server = fleet_add(self, "server", NULL);
  set(server, LOOMA_ENDPOINT_HOT_SIGNATURES, 1);
  set(server, LOOMA_ENDPOINT_WINDOW_MS, 50);
  set(server, LOOMA_ENDPOINT_HOT_GROUPS, 1);
  set(server, LOOMA_ENDPOINT_MAX_PEERS, 2);
  member_start(server, self->address);
  member *clients[] = {fleet_join(self, "a"), fleet_join(self, "b"), fleet_join(self, "c")};
  for (int i = 0, hot = 0; hot < 100; i++) {
    shake_hands(clients[i % 3], server);
    hot += member_count(server, LOOMA_ENDPOINT_HOT_PEERS) > 0;
    assert_uint_in_range(member_count(server, LOOMA_ENDPOINT_HOT_PEERS), 0, 1);
  }
  assert_int_equal(member_count(server, LOOMA_ENDPOINT_PEERS), 2);
  assert_true(member_count(server, LOOMA_ENDPOINT_OVER_MAX_PEERS) > 0);
  follow(server, "d");
  follow(server, "e");
  assert_int_equal(looma_endpoint_follow(server->endpoint, "f"), LOOMA_ERROR_LIMIT);
  assert_int_equal(member_count(server, LOOMA_ENDPOINT_PEERS), 2);
}

static void publish_batches(member *self, uint64_t count) {
  uint8_t signature[LOOMA_SIGNATURE_MAX_BYTES];
  size_t length;
  for (uint64_t goal = member_count(self, LOOMA_ENDPOINT_PUBLISHED) + count;
       member_count(self, LOOMA_ENDPOINT_PUBLISHED) < goal; usleep(500)) {
    looma_sign(self->party.signer, (looma_span){0}, LOOMA_DUAL, message, signature,
               sizeof signature, &length);
  }
}

static void test_peer_whose_records_go_unused_is_paused_until_it_signs_more(void **state) {
  fleet *self = *state;
  fleet_start_keydist(self);
  member *server = fleet_join(self, "server");
  member *rare = fleet_add(self, "rare", NULL), *follower = fleet_add(self, "follower", NULL);
  for (member *each = rare; each <= follower; each++) {
    set(each, LOOMA_ENDPOINT_WINDOW_MS, 30);
    member_start(each, self->address);
    shake_hands(each, server);
  }
  follow(follower, "server");
  EVENTUALLY((publish_batches(server, 1), member_count(rare, LOOMA_ENDPOINT_PAUSED_PEERS) == 1));
  assert_int_equal(member_count(rare, LOOMA_ENDPOINT_PEERS), 0);
  publish_batches(server, 4); /* one delivery may have been on its way */
  EVENTUALLY(strcmp(server_signature(follower, server), "hit") == 0);
  assert_string_equal(server_signature(rare, server), "miss");
  EVENTUALLY(strcmp(server_signature(rare, server), "hit") == 0);
}

static void name_auditors(member *signer, member *only) {
  assert_int_equal(looma_endpoint_name_group(signer->endpoint, auditors,
                                             looma_identity_owner_id(only->identity), 1),
                   LOOMA_OK);
}

static void test_named_group_reaches_its_members_alone(void **state) {
  fleet_start_keydist(*state);
  member *signer = fleet_join(*state, "signer"), *inside = fleet_join(*state, "inside"),
         *outside = fleet_join(*state, "outside");
  name_auditors(signer, inside);
  follow(inside, "signer");
  EVENTUALLY(member_cached(inside) == 2);
  follow(outside, "signer");
  EVENTUALLY(member_cached(outside) > 0);
  EVENTUALLY(batches_made(signer) == 2);
  assert_int_equal(send_hit(signer, auditors, inside), LOOMA_OK);
  assert_int_equal(send_hit(signer, auditors, outside), LOOMA_REFUSED_BATCH);

  name_auditors(signer, outside);
  EVENTUALLY(member_cached(outside) == 3);
  assert_int_equal(send_hit(signer, auditors, outside), LOOMA_OK);

  assert_int_equal(looma_endpoint_name_group(signer->endpoint, auditors, NULL, 0), LOOMA_OK);
  assert_int_equal(looma_signer_remove_group(signer->party.signer, auditors), LOOMA_ERROR_ARGUMENT);
}

static void test_replicas_of_one_certificate_both_give_hits(void **state) {
  fleet *self = *state;
  fleet_start_keydist(self);
  member *first = fleet_join(self, "server"), *client = fleet_join(self, "client");
  member *second = fleet_add(self, "server", looma_identity_ref(first->identity));
  member_start(second, self->address);
  /* A replica that is busy must not supersede the records of one that is idle. */
  EVENTUALLY(member_count(second, LOOMA_ENDPOINT_PUBLISHED) > 0);
  EVENTUALLY(shake_hands(client, first) && member_count(first, LOOMA_ENDPOINT_PUBLISHED) > 10);
  member *late = fleet_join(self, "late");
  follow(late, "server");
  EVENTUALLY(member_cached(late) > 8);
  assert_string_equal(server_signature(late, second), "hit");
}

static void test_rotation_is_followed_by_name_and_keeps_the_groups(void **state) {
  fleet *self = *state;
  fleet_start_keydist(self);
  member *server = fleet_join(self, "server"), *client = fleet_join(self, "client");
  name_auditors(server, client);
  follow(client, "server");
  EVENTUALLY(member_cached(client) == 2);

  looma_identity_free(server->identity);
  server->identity = fleet_identity(self, (pki_request){.name = "server"});
  looma_signer *next;
  assert_int_equal(looma_signer_new(&next, server->identity, LOOMA_SUITE_SHA256_N16_W4), LOOMA_OK);
  assert_int_equal(looma_signer_set(next, LOOMA_SIGNER_HEIGHT, FLEET_HEIGHT), LOOMA_OK);
  assert_int_equal(looma_endpoint_rotate(server->endpoint, next), LOOMA_OK);
  assert_int_equal(looma_picotls_rotate(server->party.context.adapter, server->identity, &next, 1),
                   LOOMA_OK);
  looma_signer_free(server->party.signer);
  server->party.signer = next;

  EVENTUALLY(member_cached(client) == 4);
  assert_string_equal(server_signature(client, server), "hit");
  assert_int_equal(send_hit(server, auditors, client), LOOMA_OK);
  assert_int_equal(member_count(server, LOOMA_ENDPOINT_FAILURES), 0);
}

static void test_threads_block_the_hosts_signals(void **state) {
  member *any = fleet_join(*state, "any");
  EVENTUALLY(member_count(any, LOOMA_ENDPOINT_FAILURES) > 0);
  const uint64_t wanted = 1 << (SIGPIPE - 1) | 1 << (SIGTERM - 1) | 1 << (SIGINT - 1);
  glob_t threads;
  assert_int_equal(glob("/proc/self/task/*/status", 0, NULL, &threads), 0);
  int seen = 0;
  for (size_t i = 0; i < threads.gl_pathc; i++) {
    char status[4096] = "";
    FILE *file = fopen(threads.gl_pathv[i], "r");
    if (file != NULL && fread(status, 1, sizeof status - 1, file) > 0 &&
        strstr(status, "looma-endpoint") != NULL) {
      const char *mask = strstr(status, "SigBlk:");
      seen += mask != NULL && (strtoull(mask + strlen("SigBlk:"), NULL, 16) & wanted) == wanted;
    }
    assert_true(file == NULL || fclose(file) == 0);
  }
  globfree(&threads);
  assert_int_equal(seen, 2);
}

/* Keeps taking every lock of a verifier and its trust, and AWS-LC's below them. */
typedef struct busy_thread {
  member *client, *server;
  atomic_bool stop;
  pthread_t thread;
} busy_thread;

static void *keep_busy(void *context) {
  busy_thread *busy = context;
  looma_verifier *verifier = busy->server->party.verifier;
  size_t count;
  const looma_span *chain =
      looma_chain_certificates(looma_identity_chain(busy->client->identity), &count);
  for (unsigned turn = 0; !busy->stop; turn++) {
    looma_hint *hint;
    looma_peer *peer;
    looma_hint_for_server(&hint, verifier, "client");
    looma_hint_free(hint);
    looma_trust_validate(looma_verifier_trust(verifier), &peer, chain, count,
                         turn % 1000 == 0 ? "not cached" : NULL, LOOMA_USAGE_ANY, LOOMA_NOW);
    if (peer != NULL) {
      looma_verifies_fast(verifier, peer, message);
    }
    looma_peer_free(peer);
  }
  return NULL;
}

static bool child_runs_an_endpoint(member *parent, const char *address) {
  alarm(PATIENCE_MS / 1000);
  looma_endpoint_free(parent->endpoint);
  looma_endpoint *own;
  if (looma_endpoint_new(&own, parent->party.signer, parent->party.verifier) != LOOMA_OK ||
      looma_endpoint_add_keydist(own, address) != LOOMA_OK ||
      looma_endpoint_follow(own, "client") != LOOMA_OK || looma_endpoint_start(own) != LOOMA_OK) {
    return false;
  }
  while (looma_endpoint_count(own, LOOMA_ENDPOINT_PUBLISHED) == 0 ||
         looma_endpoint_count(own, LOOMA_ENDPOINT_FETCHED) == 0) {
    usleep(2000);
  }
  looma_endpoint_free(own); /* which waits for a grace period */
  return true;
}

static void test_child_of_fork_makes_its_own_endpoint_whatever_other_threads_held(void **state) {
#if defined(__SANITIZE_THREAD__) || defined(__SANITIZE_ADDRESS__)
  skip(); /* Neither supports fork in a process that has threads. */
#endif
  enum { FORKS = 12 };
  fleet *self = *state;
  fleet_start_keydist(self);
  member *parent = fleet_join(self, "parent"), *client = fleet_join(self, "client");
  follow(client, "parent");
  EVENTUALLY(member_cached(client) == 1);
  busy_thread busy = {.client = client, .server = parent};
  assert_int_equal(pthread_create(&busy.thread, NULL, keep_busy, &busy), 0);
  int status = 0;
  for (int i = 0; i < FORKS && status == 0; i++) {
    pid_t child = fork();
    if (child == 0) {
      _exit(!child_runs_an_endpoint(parent, self->address));
    }
    assert_int_equal(waitpid(child, &status, 0), child);
  }
  busy.stop = true;
  pthread_join(busy.thread, NULL);
  assert_int_equal(status, 0);
  EVENTUALLY(member_cached(client) == 1 + FORKS);
  assert_int_equal(member_count(parent, LOOMA_ENDPOINT_FAILURES), 0);
}

static void test_two_endpoints_on_one_verifier_both_discover_peers(void **state) {
  fleet *self = *state;
  fleet_start_keydist(self);
  member *server = fleet_join(self, "server"), *a = fleet_join(self, "a"),
         *b = fleet_join(self, "b");
  looma_signer *signer;
  looma_endpoint *second;
  assert_int_equal(looma_signer_new(&signer, server->identity, LOOMA_SUITE_SHA256_N32_W4), 0);
  assert_int_equal(looma_signer_set(signer, LOOMA_SIGNER_HEIGHT, FLEET_HEIGHT), LOOMA_OK);
  assert_int_equal(looma_endpoint_new(&second, signer, server->party.verifier), LOOMA_OK);
  assert_int_equal(looma_endpoint_add_keydist(second, self->address), LOOMA_OK);
  assert_int_equal(looma_endpoint_start(second), LOOMA_OK);
  shake_hands(a, server);
  assert_int_equal(member_count(server, LOOMA_ENDPOINT_PEERS), 1);
  assert_int_equal(looma_endpoint_count(second, LOOMA_ENDPOINT_PEERS), 1);
  looma_endpoint_free(second);
  looma_signer_free(signer);
  EVENTUALLY(shake_hands(b, server));
}

static void test_rotation_stops_the_old_key_from_certifying_batches(void **state) {
  fleet *self = *state;
  member *server = fleet_join(self, "server"), *next = fleet_add(self, "server", NULL);
  member *client = fleet_add(self, "client", NULL);
  assert_int_equal(looma_endpoint_rotate(server->endpoint, next->party.signer), LOOMA_OK);
  const uint64_t made = batches_made(server);
  for (int i = 0; i < 1 << FLEET_HEIGHT; i++) {
    assert_string_equal(server_signature(client, server), "miss");
  }
  assert_int_equal(looma_signer_refill(server->party.signer), LOOMA_ERROR_LIMIT);
  assert_int_equal(batches_made(server), made);
  assert_int_equal(looma_signer_count(server->party.signer, LOOMA_SIGNER_KEYS_READY), 0);
  shake_hands(client, server);

  assert_int_equal(looma_endpoint_rotate(server->endpoint, server->party.signer), LOOMA_OK);
  EVENTUALLY(batches_made(server) > made);
}

static void test_bad_arguments_are_refused(void **state) {
  fleet *self = *state;
  looma_endpoint *endpoint = fleet_add(self, "any", NULL)->endpoint;
  assert_int_equal(looma_endpoint_start(endpoint), LOOMA_ERROR_ARGUMENT);
  const char *addresses[] = {"", "127.0.0.1", "127.0.0.1:0", "127.0.0.1:65536", "https://a:1"};
  for (size_t i = 0; i < sizeof addresses / sizeof *addresses; i++) {
    assert_int_equal(looma_endpoint_add_keydist(endpoint, addresses[i]), LOOMA_ERROR_ARGUMENT);
  }
  for (int i = 0; i < LOOMA_ENDPOINT_MAX_KEYDISTS; i++) {
    assert_int_equal(looma_endpoint_add_keydist(endpoint, self->address), LOOMA_OK);
  }
  assert_int_equal(looma_endpoint_add_keydist(endpoint, self->address), LOOMA_ERROR_LIMIT);
  assert_int_equal(looma_endpoint_set(endpoint, LOOMA_ENDPOINT_MAX_PEERS, 16385),
                   LOOMA_ERROR_ARGUMENT);
  assert_int_equal(looma_endpoint_follow(endpoint, ""), LOOMA_ERROR_ARGUMENT);
  uint8_t id[LOOMA_OWNER_ID_BYTES] = {0};
  assert_int_equal(looma_endpoint_name_group(endpoint, (looma_span){id, sizeof id}, id, 1),
                   LOOMA_ERROR_ARGUMENT);
  looma_signer *signer = self->members[0].party.signer;
  assert_int_equal(looma_signer_set(signer, LOOMA_SIGNER_REFILL_BELOW, (6 << FLEET_HEIGHT) + 1), 0);
  assert_int_equal(looma_endpoint_start(endpoint), LOOMA_ERROR_ARGUMENT);
  assert_int_equal(looma_signer_set(signer, LOOMA_SIGNER_REFILL_BELOW, 6 << FLEET_HEIGHT), 0);
  assert_int_equal(looma_endpoint_start(endpoint), LOOMA_OK);
  assert_int_equal(looma_endpoint_start(endpoint), LOOMA_ERROR_ARGUMENT);
  assert_int_equal(looma_endpoint_set(endpoint, LOOMA_ENDPOINT_MAX_PEERS, 1), LOOMA_ERROR_ARGUMENT);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, fleet_set_up, fleet_tear_down)

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(test_peer_followed_by_name_gives_a_hit_at_first_contact),
      TEST(test_peer_can_be_followed_by_owner_id),
      TEST(test_peers_that_meet_reach_hits_and_get_each_later_batch_once),
      TEST(test_falcon_and_server_only_certificates_reach_keydist),
      TEST(test_handshakes_go_on_without_keydist_and_speed_up_when_it_comes),
      TEST(test_attempts_back_off),
      TEST(test_idle_signer_fills_a_keydist_that_lost_its_store),
      TEST(test_one_live_address_of_several_is_enough),
      TEST(test_keydist_with_another_name_is_not_used),
      TEST(test_busy_peer_gets_its_own_group_and_loses_it_on_cooling),
      TEST(test_hot_groups_and_peers_stay_within_their_limits),
      TEST(test_peer_whose_records_go_unused_is_paused_until_it_signs_more),
      TEST(test_named_group_reaches_its_members_alone),
      TEST(test_replicas_of_one_certificate_both_give_hits),
      TEST(test_rotation_is_followed_by_name_and_keeps_the_groups),
      TEST(test_threads_block_the_hosts_signals),
      TEST(test_child_of_fork_makes_its_own_endpoint_whatever_other_threads_held),
      TEST(test_two_endpoints_on_one_verifier_both_discover_peers),
      TEST(test_rotation_stops_the_old_key_from_certifying_batches),
      TEST(test_bad_arguments_are_refused)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
