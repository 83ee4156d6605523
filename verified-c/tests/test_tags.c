/* Tag hints and chain references, in real handshakes. docs/protocol.md#tag-hint. */
#include "core/record.h"
#include "support/sessions.h"
#include "verifier/eviction.h"
#include "verifier/verifier.h"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CERTIFICATE_UNKNOWN = 46 };

static void test_hit_sends_references_and_gives_the_whole_chain(void **state) {
  (void)state;
  tls_world *world = acquainted();
  tls_world_expect(world, "hit", "hit");
  assert_true(sent_reference(&world->client_end) && sent_reference(&world->server_end));
  const looma_peer *client = looma_picotls_peer(world->server_end.looma);
  assert_string_equal(looma_peer_name(client, 0), TLS_WORLD_CLIENT);
  size_t count = 0;
  const looma_span *chain = looma_chain_certificates(
      looma_identity_chain(looma_signer_identity(world->client.signer)), &count);
  assert_int_equal(client->certificate_count, count);
  assert_true(looma_same_span(client->certificates[0], chain[0]));
  tls_world_free(world);
}

static void test_peer_with_filters_alone_gets_hits_and_whole_chains(void **state) {
  (void)state;
  for (int side = 0; side < 2; side++) {
    tls_world *world = acquainted();
    assert_ok(looma_config_set(config_of(side == 0 ? &world->client : &world->server), "hints",
                               "filters"));
    tls_world_expect(world, "hit", "hit");
    assert_false(sent_reference(&world->client_end) || sent_reference(&world->server_end));
    tls_world_free(world);
  }
}

static size_t filter_sent(const tls_world *world) {
  return tls_end_session(&world->client_end)->sent_hint.length - 5;
}

static void
test_client_sends_no_filter_to_a_server_that_reads_tags_until_a_replica_does_not(void **state) {
  (void)state;
  tls_world *world = acquainted();
  for (int round = 0; round < 2; round++) {
    say_hello(world);
    assert_int_equal(filter_sent(world) != 0, round == 0);
    finish(world);
  }
  looma_config *server = config_of(&world->server);
  assert_ok(looma_config_set(server, "hints", "filters"));
  tls_world_expect(world, "miss", "hit");
  for (int round = 0; round < 4; round++) {
    assert_ok(looma_config_set(server, "hints", round % 2 == 0 ? "both" : "filters"));
    tls_world_expect(world, "hit", "hit");
  }
  tls_world_free(world);
}

static void test_salt_is_new_in_each_hint_and_the_same_after_a_hello_retry(void **state) {
  (void)state;
  tls_world *world = acquainted();
  looma_session *sessions[2];
  looma_span hints[3];
  for (size_t i = 0; i < 2; i++) {
    assert_ok(
        looma_session_new(&sessions[i], config_of(&world->client), LOOMA_SESSION_HINTS, NULL));
    assert_int_equal(looma_session_tag_hint(sessions[i], TLS_WORLD_SERVER, &hints[i]), 0);
  }
  uint8_t first[LOOMA_MAX_TAG_HINT_BYTES];
  memcpy(first, hints[0].data, hints[0].length);
  assert_int_equal(looma_session_tag_hint(sessions[0], TLS_WORLD_SERVER, &hints[2]), 0);
  assert_true(looma_same_span(hints[2], (looma_span){first, hints[0].length}));
  assert_memory_not_equal(hints[0].data + hints[0].length - LOOMA_TAG_BYTES,
                          hints[1].data + hints[1].length - LOOMA_TAG_BYTES, LOOMA_TAG_BYTES);
  looma_session_free(sessions[0]);
  looma_session_free(sessions[1]);
  tls_world_free(world);
}

static uint64_t next_salt(tls_world *world) {
  looma_session *session = NULL;
  looma_span hint;
  looma_tag_hint fields;
  assert_ok(looma_session_new(&session, config_of(&world->client), LOOMA_SESSION_HINTS, NULL));
  assert_int_equal(looma_session_tag_hint(session, TLS_WORLD_SERVER, &hint), 0);
  assert_int_equal(looma_decode_tag_hint(&fields, hint), LOOMA_ACCEPTED);
  uint64_t salt = looma_load_uint(fields.salt.data, LOOMA_SALT_BYTES);
  looma_session_free(session);
  return salt;
}

static void test_no_salt_repeats_over_many_hints_or_in_a_child(void **state) {
  (void)state;
  enum { SALTS = 100 };
  tls_world *world = acquainted();
  uint64_t *salts =
      mmap(NULL, SALTS * sizeof *salts, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  assert_ptr_not_equal(salts, MAP_FAILED);
  /* Two forks, so that one comes while the parent has salts in hand. */
  for (size_t i = 0; i < SALTS; i++) {
    pid_t child = i == 1 || i == 3 ? fork() : -1;
    if (child <= 0) {
      salts[i] = next_salt(world);
    }
    if (child == 0) {
      _exit(0);
    }
    assert_true(child < 0 || waitpid(child, NULL, 0) == child);
    assert_int_not_equal(salts[i], 0);
    for (size_t earlier = 0; earlier < i; earlier++) {
      assert_int_not_equal(salts[i], salts[earlier]);
    }
  }
  munmap(salts, SALTS * sizeof *salts);
  tls_world_free(world);
}

static void test_private_client_sends_no_tags_and_still_sends_hits(void **state) {
  (void)state;
  tls_world *world = tls_world_new(
      (tls_world_plan){.records_known = true, .client_mode = LOOMA_PICOTLS_HYBRID_PRIVATE});
  say_hello(world);
  assert_int_equal(tls_end_session(&world->client_end)->sent_tag_hint.length, 0);
  tls_world_expect(world, "miss", "hit");
  tls_world_free(world);
}

/* KeyDist can append the CA's certificate: that is another valid chain for the same key. */
static void add_with_longer_chain(void *context, looma_span bytes, looma_span group_id) {
  (void)group_id;
  tls_world *world = context;
  looma_chain *ca = NULL;
  size_t count = 0;
  assert_ok(looma_chain_parse(
      &ca, (looma_span){(const uint8_t *)world->ca.chain, strlen(world->ca.chain)}));
  looma_record_view record;
  looma_header header;
  assert_int_equal(looma_decode_record(&record, &header, bytes), LOOMA_ACCEPTED);
  static uint8_t chain[1 << 14], longer[1 << 16];
  uint8_t *end = looma_put_vector(looma_put(chain, record.chain.data, record.chain.length), 3,
                                  looma_chain_certificates(ca, &count)[0]);
  record.chain = (looma_span){chain, (size_t)(end - chain)};
  looma_span spoiled = {longer, looma_encode_record(longer, &record)};
  assert_ok(looma_verifier_add_record(world->server.verifier, spoiled));
  assert_ok(looma_verifier_add_record(world->client.verifier, spoiled));
  looma_chain_free(ca);
}

static void test_record_under_another_chain_costs_one_whole_chain(void **state) {
  (void)state;
  tls_world *world = tls_world_new((tls_world_plan){0});
  looma_signer_publish_to(world->client.signer, add_with_longer_chain, world);
  looma_signer_publish_to(world->server.signer, add_with_longer_chain, world);
  for (int round = 0; round < 3; round++) {
    tls_world_expect(world, "hit", "hit");
    assert_int_equal(sent_reference(&world->client_end), round > 0);
    assert_int_equal(sent_reference(&world->server_end), round > 0);
    assert_int_equal(looma_picotls_peer(world->server_end.looma)->certificate_count, 1);
    assert_int_equal(looma_picotls_peer(world->client_end.looma)->certificate_count, 1);
  }
  tls_world_free(world);
}

static void drop_all_of(looma_verifier *verifier, const looma_signer *signer) {
  pthread_mutex_lock(&verifier->cache.lock);
  looma_owner *owner = looma_cache_find_owner(
      &verifier->cache, looma_identity_owner_id(looma_signer_identity(signer)));
  looma_keep_chain(owner, LOOMA_FROM_RECORD, NULL);
  looma_keep_chain(owner, LOOMA_FROM_HANDSHAKE, NULL);
  while (!TAILQ_EMPTY(&owner->payloads)) {
    looma_evict(&verifier->cache, TAILQ_FIRST(&owner->payloads));
  }
  pthread_mutex_unlock(&verifier->cache.lock);
}

static void test_chain_and_leaves_dropped_after_the_hint_still_serve_that_handshake(void **state) {
  (void)state;
  tls_world *world = acquainted();
  say_hello(world);
  drop_all_of(world->client.verifier, world->server.signer);
  drop_all_of(world->server.verifier, world->client.signer);
  finish(world);
  assert_int_equal(world->client_end.error | world->server_end.error, 0);
  assert_true(sent_reference(&world->client_end) && sent_reference(&world->server_end));
  assert_int_equal(looma_picotls_accepted(world->server_end.looma)->type, LOOMA_HYBRID_HIT);

  tls_world_expect(world, "miss", "miss");
  assert_false(sent_reference(&world->client_end) || sent_reference(&world->server_end));
  tls_world_free(world);
}

/* As a false positive would have it: the signer found its tag, but no such chain was listed. */
static void test_unknown_reference_is_bad_offline_sig_and_the_client_retries(void **state) {
  (void)state;
  for (int side = 0; side < 2; side++) {
    tls_world *world = acquainted();
    say_hello(world);
    tls_end *refuser = side == 0 ? &world->client_end : &world->server_end;
    tls_end_session(refuser)->listing->chain_ids[0][LOOMA_CHAIN_ID_BYTES - 1] ^= 1;
    finish(world);
    assert_int_equal(refuser->error, CERTIFICATE_UNKNOWN);
    assert_non_null(strstr(looma_picotls_failure(refuser->looma), "did not list"));
    assert_null(looma_picotls_peer(refuser->looma));
    assert_true(looma_picotls_should_retry(world->client_end.looma));
    world->client.context.mode = LOOMA_PICOTLS_PLAIN;
    tls_world_expect(world, "plain", "plain");
    assert_false(sent_reference(&world->client_end) || sent_reference(&world->server_end));
    tls_world_free(world);
  }
}

static uint64_t in_a_year(ptls_get_time_t *self) {
  (void)self;
  return ptls_get_time.cb(&ptls_get_time) + UINT64_C(365) * 86400 * 1000;
}

static void deny(tls_world *world, const looma_signer *signer) {
  char hex[2 * LOOMA_OWNER_ID_BYTES + 1];
  ptls_hexdump(hex, looma_identity_owner_id(looma_signer_identity(signer)), LOOMA_OWNER_ID_BYTES);
  assert_ok(looma_trust_replace(world->trust, LOOMA_TRUST_DENIED_KEYS, NULL,
                                (looma_span){(const uint8_t *)hex, strlen(hex)}));
}

static void expect_referred_chain_refused(tls_world *world, const tls_end *refuser, int alert) {
  finish(world);
  assert_true(tls_end_state(refuser)->took_reference);
  assert_int_equal(refuser->error, alert);
  assert_false(looma_picotls_should_retry(world->client_end.looma));
  tls_world_free(world);
}

static void test_referred_chain_is_checked_for_name_dates_and_revocation_each_time(void **state) {
  (void)state;
  tls_world *world = acquainted();
  say_hello(world);
  assert_int_equal(ptls_set_server_name(world->client_end.tls, "other.example", 0), 0);
  expect_referred_chain_refused(world, &world->client_end, PTLS_ALERT_BAD_CERTIFICATE);

  world = acquainted();
  tls_world_expect(world, "hit", "hit");
  say_hello(world);
  world->server.context.ptls.get_time = &(ptls_get_time_t){in_a_year};
  expect_referred_chain_refused(world, &world->server_end, PTLS_ALERT_CERTIFICATE_EXPIRED);

  world = acquainted();
  tls_world_expect(world, "hit", "hit");
  say_hello(world);
  deny(world, world->client.signer);
  expect_referred_chain_refused(world, &world->server_end, PTLS_ALERT_CERTIFICATE_REVOKED);
}

static void test_referred_chain_is_checked_for_usage(void **state) {
  (void)state;
  tls_world *world = acquainted();
  looma_identity *identity = tls_world_identity(
      world, (pki_request){.name = TLS_WORLD_CLIENT, .usage = LOOMA_USAGE_TLS_SERVER});
  tls_party_dispose(&world->client);
  assert_true(tls_party_init(&world->client, (tls_options){.identity = identity}, world->trust,
                             LOOMA_SUITE_SHA256_N16_W4, 1));
  looma_identity_free(identity);
  tls_party_hand_over(&world->client, &world->server);
  assert_ok(looma_signer_refill(world->client.signer));
  world->client.context.exchanges[0] = world->server.context.exchanges[0];
  say_hello(world);
  finish(world);
  assert_true(tls_end_state(&world->server_end)->took_reference);
  assert_int_not_equal(world->server_end.error, 0);
  assert_null(looma_picotls_peer(world->server_end.looma));
  tls_world_free(world);
}

static void test_batch_over_its_owners_quota_is_not_listed(void **state) {
  (void)state;
  tls_world *world = acquainted();
  assert_ok(looma_verifier_set(world->server.verifier, LOOMA_VERIFIER_OWNER_QUOTA, 0));
  say_hello(world);
  assert_int_equal(tls_end_session(&world->server_end)->listing->batch_count, 0);
  tls_world_free(world);
}

static void test_malformed_tag_hint_is_a_decode_error_and_an_unknown_version_is_none(void **state) {
  (void)state;
  tls_world *world = acquainted();
  static const uint8_t half_a_prefix[] = {2, 1, 2, 3, 4, 5, 6, 7, 8, 1, 9, 0, 0};
  static const uint8_t unknown[2000] = {3};
  const looma_span hints[] = {
      {half_a_prefix, sizeof half_a_prefix}, {0}, {unknown, sizeof unknown}};
  for (size_t i = 0; i < PTLS_ELEMENTSOF(hints); i++) {
    looma_session *session = NULL;
    looma_span answer;
    assert_ok(looma_session_new(&session, config_of(&world->server),
                                LOOMA_SESSION_SERVER | LOOMA_SESSION_HINTS, NULL));
    assert_int_equal(looma_session_take_tag_hint(session, hints[i], false),
                     i < 2 ? PTLS_ALERT_DECODE_ERROR : 0);
    looma_session_tag_hint(session, NULL, &answer);
    assert_int_equal(answer.length, 0);
    looma_session_free(session);
  }
  tls_world_free(world);
}

/* ---- A hot client's group ---- */

static uint8_t hot_batch[LOOMA_BATCH_ID_BYTES];

static void note_hot_batch(void *verifier, looma_span bytes, looma_span group_id) {
  looma_record_view record;
  looma_header header;
  assert_ok(looma_verifier_add_record(verifier, bytes));
  if (group_id.length != 0 && looma_decode_record(&record, &header, bytes) == LOOMA_ACCEPTED) {
    looma_batch_id(hot_batch, looma_backend_current(), record.header);
  }
}

static void keep_group_for(tls_party *signer, tls_party *peer) {
  const looma_span group = {looma_identity_owner_id(looma_signer_identity(peer->signer)),
                            LOOMA_OWNER_ID_BYTES};
  looma_signer_publish_to(signer->signer, note_hot_batch, peer->verifier);
  assert_ok(looma_signer_add_group(signer->signer, group));
  assert_ok(looma_signer_refill(signer->signer));
}

static void test_each_side_uses_the_group_that_it_keeps_for_the_other(void **state) {
  (void)state;
  tls_world *world = acquainted();
  keep_group_for(&world->server, &world->client);
  tls_world_expect(world, "hit", "hit");
  assert_memory_equal(looma_picotls_sent(world->server_end.looma)->batch_id, hot_batch,
                      sizeof hot_batch);
  keep_group_for(&world->client, &world->server);
  tls_world_expect(world, "hit", "hit");
  assert_memory_equal(looma_picotls_sent(world->client_end.looma)->batch_id, hot_batch,
                      sizeof hot_batch);
  tls_world_free(world);
}

static void test_full_list_of_tags_lets_no_guessed_filter_in(void **state) {
  (void)state;
  tls_world *world = acquainted();
  keep_group_for(&world->server, &world->client);
  static const uint8_t ones[] = {0xFF}, zeros[LOOMA_MAX_TAGS_BYTES];
  const looma_peer_hints hints = {
      {.bloom = {ones, 1}, .k = LOOMA_PROBES},
      {.salt = {zeros, LOOMA_SALT_BYTES}, .tags = {zeros, sizeof zeros}}};
  looma_reservation key;
  assert_ok(looma_reserve_key(&key, world->server.signer, NULL, &hints, LOOMA_SIGNATURE_MAX_BYTES));
  assert_int_equal(key.type, LOOMA_HYBRID_HIT);
  assert_int_equal(key.key.batch->header.group_id.length, 0);
  looma_release_key(&key);
  tls_world_free(world);
}

static void test_guessed_filter_draws_no_key_of_a_hot_group(void **state) {
  (void)state;
  tls_world *world = acquainted();
  keep_group_for(&world->server, &world->client);
  static const uint8_t guesses[][6] = {
      {1, 0, 0, 1, 0xFF, 20}, {1, 0, 0, 1, 0x0F, 1}, {1, 0, 0, 1, 0xF0, 1}};
  for (size_t i = 0; i < PTLS_ELEMENTSOF(guesses); i++) {
    force_hint(false, (looma_span){guesses[i], sizeof guesses[i]});
    say_hello(world);
    const looma_picotls_signature *sent = looma_picotls_sent(world->server_end.looma);
    assert_true(sent->one_time);
    assert_memory_not_equal(sent->batch_id, hot_batch, sizeof hot_batch);
  }
  tls_world_free(world);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_hit_sends_references_and_gives_the_whole_chain),
      cmocka_unit_test(test_peer_with_filters_alone_gets_hits_and_whole_chains),
      cmocka_unit_test(
          test_client_sends_no_filter_to_a_server_that_reads_tags_until_a_replica_does_not),
      cmocka_unit_test(test_salt_is_new_in_each_hint_and_the_same_after_a_hello_retry),
      cmocka_unit_test(test_no_salt_repeats_over_many_hints_or_in_a_child),
      cmocka_unit_test(test_private_client_sends_no_tags_and_still_sends_hits),
      cmocka_unit_test(test_record_under_another_chain_costs_one_whole_chain),
      cmocka_unit_test(test_chain_and_leaves_dropped_after_the_hint_still_serve_that_handshake),
      cmocka_unit_test(test_unknown_reference_is_bad_offline_sig_and_the_client_retries),
      cmocka_unit_test(test_referred_chain_is_checked_for_name_dates_and_revocation_each_time),
      cmocka_unit_test(test_referred_chain_is_checked_for_usage),
      cmocka_unit_test(test_batch_over_its_owners_quota_is_not_listed),
      cmocka_unit_test(test_malformed_tag_hint_is_a_decode_error_and_an_unknown_version_is_none),
      cmocka_unit_test(test_each_side_uses_the_group_that_it_keeps_for_the_other),
      cmocka_unit_test(test_full_list_of_tags_lets_no_guessed_filter_in),
      cmocka_unit_test(test_guessed_filter_draws_no_key_of_a_hot_group),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
