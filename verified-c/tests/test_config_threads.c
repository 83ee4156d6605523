/* A config from files: its settings, KeyDist, rotation, fork and the clocks' leeway. */
#include "support/fleet.h"

#include "session/config.h"

#include <stdlib.h>
#include <sys/wait.h>
#include <time.h>

typedef struct side {
  looma_config *config;
  tls_context context;
} side;

/* The path of a file with no name, which lasts as long as the process. */
static void text_file(char path[32], const char *text) {
  FILE *file = tmpfile();
  assert_non_null(file);
  int fd = dup(fileno(file));
  fputs(text, file);
  assert_int_equal(fclose(file), 0);
  snprintf(path, 32, "/dev/fd/%d", fd);
}

static looma_config *config_for(fleet *world, const char *name) {
  pki_credential own;
  assert_int_equal(pki_issue(&own, &(pki_request){.name = name, .issuer = &world->ca}), LOOMA_OK);
  char key[32], chain[32], ca[32];
  text_file(key, own.key);
  text_file(chain, own.chain);
  text_file(ca, world->ca.chain);
  looma_config *config = NULL;
  assert_int_equal(looma_config_new(&config, key, chain, ca), LOOMA_OK);
  pki_free(&own);
  return config;
}

static void set(looma_config *config, const char *name, const char *value) {
  assert_int_equal(looma_config_set(config, name, value), LOOMA_OK);
}

static void start(side *self, looma_config *config) {
  self->config = config;
  assert_int_equal(looma_config_start(config), LOOMA_OK);
  tls_options options = {.config = config, .require_client_certificate = true, .groups = "x25519"};
  assert_true(tls_context_init(&self->context, &options));
}

static void join(side *self, fleet *world, const char *name) {
  looma_config *config = config_for(world, name);
  set(config, "keydist", world->address);
  start(self, config);
}

static void leave(side *self) {
  tls_context_dispose(&self->context);
  looma_config_free(self->config);
}

typedef struct outcome {
  bool completed, hits;
  looma_picotls_signature of_server;
} outcome;

static outcome shake(side *client, side *server, bool bare) {
  tls_end *ends = calloc(2, sizeof *ends);
  tls_end_open(&ends[0], &client->context, "server");
  tls_end_open(&ends[1], &server->context, NULL);
  for (size_t i = 0; bare && i < 2; i++) {
    looma_picotls_connection_free(ends[i].looma);
    ends[i].looma = NULL;
  }
  outcome result = {.completed = tls_ends_shake_hands(&ends[0], &ends[1])};
  if (!bare) {
    result.of_server = *looma_picotls_accepted(ends[0].looma);
    result.hits = result.completed && result.of_server.type == LOOMA_HYBRID_HIT &&
                  looma_picotls_sent(ends[0].looma)->type == LOOMA_HYBRID_HIT;
  }
  tls_end_close(&ends[0]);
  tls_end_close(&ends[1]);
  free(ends);
  return result;
}

static void test_files_and_a_keydist_address_are_enough_for_mutual_hits(void **state) {
  fleet_start_keydist(*state);
  side client, server;
  join(&client, *state, "client");
  join(&server, *state, "server");
  EVENTUALLY(shake(&client, &server, false).hits);
  assert_int_equal(looma_config_count(client.config, LOOMA_CONFIG_KEYDISTS_CONNECTED), 1);
  assert_true(looma_config_count(client.config, LOOMA_CONFIG_RECORDS_FETCHED) > 0);
  assert_true(looma_config_count(server.config, LOOMA_CONFIG_ACCEPTED_HITS) > 0);
  leave(&client);
  leave(&server);
}

static void test_each_of_two_suites_gets_hits(void **state) {
  fleet *world = *state;
  fleet_start_keydist(world);
  side server;
  looma_config *config = config_for(world, "server");
  set(config, "suite", "sha256-n32-w4, sha256-n16-w4");
  set(config, "keydist", world->address);
  start(&server, config);
  static const char *const offers[] = {"sha256-n32-w4,ml-dsa-44", "sha256-n16-w4,ml-dsa-44"};
  for (size_t i = 0; i < 2; i++) {
    side client;
    config = config_for(world, "client");
    set(config, "offer", offers[i]);
    set(config, "keydist", world->address);
    start(&client, config);
    EVENTUALLY(shake(&client, &server, false).hits);
    assert_int_equal(shake(&client, &server, false).of_server.scheme,
                     i == 0 ? LOOMA_SUITE_SHA256_N32_W4 : LOOMA_SUITE_SHA256_N16_W4);
    leave(&client);
  }
  leave(&server);
}

static looma_signer *signer_of(looma_config *config) {
  looma_keyring *keyring = looma_config_keyring(config);
  looma_signer *signer = looma_signer_ref(keyring->signers[0]);
  looma_keyring_free(keyring);
  return signer;
}

static void expect_retired(looma_signer *signer) {
  uint64_t made = looma_signer_count(signer, LOOMA_SIGNER_BATCHES_MADE);
  static uint8_t signature[LOOMA_SIGNATURE_MAX_BYTES];
  looma_span none = {(const uint8_t *)"", 0};
  for (size_t i = 0; i < 100000 && looma_sign(signer, none, LOOMA_DUAL, none, signature,
                                              sizeof signature, &(size_t){0}) == LOOMA_OK;) {
    i++;
  }
  looma_signer_refill(signer);
  assert_int_equal(looma_signer_count(signer, LOOMA_SIGNER_BATCHES_MADE), made);
  looma_signer_free(signer);
}

static void test_rotation_keeps_hits_and_the_old_key_certifies_nothing_more(void **state) {
  fleet *world = *state;
  fleet_start_keydist(world);
  side client, server;
  join(&client, world, "client");
  join(&server, world, "server");
  looma_signer *old = signer_of(server.config);
  looma_identity *next = fleet_identity(world, (pki_request){.name = "server"});
  assert_int_equal(looma_config_rotate(server.config, next, NULL, 0), LOOMA_OK);
  expect_retired(old);
  EVENTUALLY(shake(&client, &server, false).hits);
  looma_identity_free(next);
  leave(&client);
  leave(&server);
}

static looma_signer *started_signer(fleet *world) {
  looma_identity *identity = fleet_identity(world, (pki_request){.name = "server"});
  looma_signer *signer = NULL;
  assert_int_equal(looma_signer_new(&signer, identity, LOOMA_SUITE_SHA256_N16_W4), LOOMA_OK);
  assert_int_equal(looma_signer_set(signer, LOOMA_SIGNER_HEIGHT, 2), LOOMA_OK);
  assert_int_equal(looma_signer_start(signer), LOOMA_OK);
  looma_identity_free(identity);
  return signer;
}

static void rotate_to(tls_context *context, looma_signer *signer) {
  assert_int_equal(
      looma_picotls_rotate(context->adapter, looma_signer_identity(signer), &signer, 1), LOOMA_OK);
}

static void expect_refilling(looma_signer *signer) {
  uint64_t made = looma_signer_count(signer, LOOMA_SIGNER_BATCHES_MADE);
  static uint8_t signature[LOOMA_SIGNATURE_MAX_BYTES];
  looma_span none = {(const uint8_t *)"", 0};
  EVENTUALLY((looma_sign(signer, none, LOOMA_DUAL, none, signature, sizeof signature, &(size_t){0}),
              looma_signer_count(signer, LOOMA_SIGNER_BATCHES_MADE) > made));
}

static void make_two_signers(fleet *world, looma_signer *signers[2]) {
  looma_identity *identity = fleet_identity(world, (pki_request){.name = "server"});
  for (size_t i = 0; i < 2; i++) {
    uint16_t suite = i == 0 ? LOOMA_SUITE_SHA256_N16_W4 : LOOMA_SUITE_SHA256_N16_W16;
    assert_int_equal(looma_signer_new(&signers[i], identity, suite), LOOMA_OK);
    assert_int_equal(looma_signer_set(signers[i], LOOMA_SIGNER_HEIGHT, 2), LOOMA_OK);
  }
  looma_identity_free(identity);
}

static void test_rotation_that_fails_at_the_second_suite_leaves_the_first_as_it_was(void **state) {
  fleet *world = *state;
  fleet_start_keydist(world);
  looma_signer *old[2], *next[2];
  make_two_signers(world, old);
  make_two_signers(world, next);
  looma_verifier *verifier = NULL;
  looma_config *config = NULL;
  assert_int_equal(looma_verifier_new(&verifier, world->trust), LOOMA_OK);
  assert_int_equal(looma_config_of(&config, verifier, looma_signer_identity(old[0]), old, 2),
                   LOOMA_OK);
  set(config, "keydist", world->address);
  side client, server;
  start(&server, config);
  join(&client, world, "client");

  assert_int_equal(looma_signer_set(next[1], LOOMA_SIGNER_REFILL_BELOW, 28), LOOMA_OK);
  assert_int_equal(looma_config_rotate(config, looma_signer_identity(next[0]), next, 2),
                   LOOMA_ERROR_ARGUMENT);
  assert_non_null(strstr(looma_error(), "refill threshold"));
  expect_refilling(old[0]);
  EVENTUALLY(shake(&client, &server, false).hits);

  leave(&client);
  leave(&server);
  looma_verifier_free(verifier);
  for (size_t i = 0; i < 2; i++) {
    looma_signer_free(old[i]);
    looma_signer_free(next[i]);
  }
}

static void test_a_programs_own_signer_retires_once_no_context_uses_it(void **state) {
  looma_signer *old = started_signer(*state), *next = started_signer(*state);
  tls_context contexts[2];
  tls_options options = {.identity = looma_signer_identity(old), .signer = old};
  assert_true(tls_context_init(&contexts[0], &options) && tls_context_init(&contexts[1], &options));
  rotate_to(&contexts[0], next);
  expect_refilling(old);
  rotate_to(&contexts[1], next);
  expect_retired(looma_signer_ref(old));
  rotate_to(&contexts[1], old);
  expect_refilling(old);
  tls_context_dispose(&contexts[0]);
  tls_context_dispose(&contexts[1]);
  expect_refilling(next);
  looma_signer_free(old);
  looma_signer_free(next);
}

/* ThreadSanitizer lets no child of a threaded process start threads. */
static void test_one_call_in_a_child_of_fork_restarts_everything(void **state) {
#ifdef __SANITIZE_THREAD__
  skip();
#endif
  fleet_start_keydist(*state);
  side client, server;
  join(&client, *state, "client");
  join(&server, *state, "server");
  EVENTUALLY(shake(&client, &server, false).hits);
  outcome before = shake(&client, &server, false);
  pid_t child = fork();
  if (child == 0) {
    bool started = looma_config_start(client.config) == LOOMA_OK &&
                   looma_config_start(server.config) == LOOMA_OK;
    for (int64_t give_up = monotonic_ms() + PATIENCE_MS; started && monotonic_ms() < give_up;) {
      outcome own = shake(&client, &server, false);
      if (!own.completed ||
          memcmp(own.of_server.batch_id, before.of_server.batch_id, LOOMA_BATCH_ID_BYTES) == 0) {
        break;
      }
      if (own.hits) {
        _exit(0);
      }
      usleep(2000);
    }
    _exit(1);
  }
  int status = -1;
  assert_int_equal(waitpid(child, &status, 0), child);
  assert_int_equal(status, 0);
  EVENTUALLY(shake(&client, &server, false).hits);
  leave(&client);
  leave(&server);
}

static uint64_t skewed_clock(void *seconds) {
  return (uint64_t)(time(NULL) + *(const int *)seconds);
}

static void test_one_call_mode_bears_clocks_that_differ_within_the_leeway(void **state) {
  /* A batch is valid from 60 s before it is made until 1,140 s after. */
  static const struct {
    int skew;
    const char *leeway;
    bool completes;
  } cases[] = {{-90, NULL, true},   {-250, NULL, true}, {-400, NULL, false}, {1200, NULL, true},
               {1500, NULL, false}, {-90, "0", false},  {-400, "600", true}};
  for (size_t i = 0; i < 2 * sizeof cases / sizeof *cases; i++) {
    side sides[2];
    for (size_t role = 0; role < 2; role++) {
      looma_config *config = config_for(*state, role == 0 ? "client" : "server");
      set(config, "height", "2");
      if (role == i % 2) {
        looma_verifier_set_clock(config->verifier, skewed_clock, (void *)&cases[i / 2].skew);
      }
      if (cases[i / 2].leeway != NULL) {
        set(config, "clock-leeway", cases[i / 2].leeway);
      }
      start(&sides[role], config);
    }
    assert_int_equal(shake(&sides[0], &sides[1], true).completed, cases[i / 2].completes);
    assert_int_equal(looma_config_count(sides[i % 2].config, LOOMA_CONFIG_LEEWAY_USED),
                     cases[i / 2].completes);
    /* A connection that can retry gets none. */
    assert_false(shake(&sides[0], &sides[1], false).completed);
    leave(&sides[0]);
    leave(&sides[1]);
  }
}

static void test_a_bad_setting_is_refused_with_its_cause(void **state) {
  static const char *const cases[][3] = {
      {"sweet", "x", "no setting \"sweet\""},
      {"suite", "sha256-n99", "\"sha256-n99\""},
      {"suite", "ml-dsa-44", "\"ml-dsa-44\""},
      {"suite", "", "suite is"},
      {"offer", "sha256-n32-w4", "plain scheme"},
      {"height", "13", "0 to 12"},
      {"height", "-1", "0 to 12"},
      {"height", "4 ", "0 to 12"},
      {"clock-leeway", "", "clock-leeway"},
      {"clock-skew", "1m", "clock-skew"},
      {"lifetime", "86401", "0 to 86400"},
      {"keydist", "host", "HOST:PORT"},
      {"allow", "", "empty"},
      {"client-certificate", "maybe", "\"optional\""},
  };
  looma_config *config = config_for(*state, "server");
  for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
    assert_int_equal(looma_config_set(config, cases[i][0], cases[i][1]), LOOMA_ERROR_ARGUMENT);
    if (strstr(looma_error(), cases[i][2]) == NULL) {
      fail_msg("%s: %s", cases[i][2], looma_error());
    }
  }
  assert_int_equal(looma_config_start(config), LOOMA_OK);
  assert_int_equal(looma_config_set(config, "height", "3"), LOOMA_ERROR_ARGUMENT);
  looma_config_free(config);
  assert_int_equal(looma_config_new(&config, "key", NULL, NULL), LOOMA_ERROR_ARGUMENT);
}

int main(void) {
#define TEST(name) cmocka_unit_test_setup_teardown(name, fleet_set_up, fleet_tear_down)
  const struct CMUnitTest tests[] = {
      TEST(test_files_and_a_keydist_address_are_enough_for_mutual_hits),
      TEST(test_each_of_two_suites_gets_hits),
      TEST(test_rotation_that_fails_at_the_second_suite_leaves_the_first_as_it_was),
      TEST(test_rotation_keeps_hits_and_the_old_key_certifies_nothing_more),
      TEST(test_a_programs_own_signer_retires_once_no_context_uses_it),
      TEST(test_one_call_in_a_child_of_fork_restarts_everything),
      TEST(test_one_call_mode_bears_clocks_that_differ_within_the_leeway),
      TEST(test_a_bad_setting_is_refused_with_its_cause),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
