/* The Picotls adapter: handshakes beside rotation and the background thread. */
#include "support/tls_world.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>

enum { THREADS = 3, HANDSHAKES = 40 };

static looma_signer *new_signer(const tls_world *world) {
  looma_identity *identity = tls_world_identity(world, (pki_request){.name = TLS_WORLD_SERVER});
  looma_signer *signer = NULL;
  assert_int_equal(looma_signer_new(&signer, identity, LOOMA_SUITE_SHA256_N16_W4), LOOMA_OK);
  looma_identity_free(identity);
  assert_int_equal(looma_signer_set(signer, LOOMA_SIGNER_HEIGHT, 5), LOOMA_OK);
  assert_int_equal(looma_signer_refill(signer), LOOMA_OK);
  return signer;
}

static void rotate(tls_world *world, looma_signer *signer) {
  assert_int_equal(looma_picotls_rotate(world->server.context.adapter,
                                        looma_signer_identity(signer), &signer, 1),
                   LOOMA_OK);
}

static void expect_server(const tls_world *world, const looma_signer *signer) {
  assert_memory_equal(looma_peer_owner_id(looma_picotls_peer(world->client_end.looma)),
                      looma_identity_owner_id(looma_signer_identity(signer)), LOOMA_OWNER_ID_BYTES);
}

typedef struct interposer {
  ptls_sign_certificate_t callback, *adapters;
  tls_world *world;
  looma_signer *successor;
} interposer;

static int rotate_then_sign(ptls_sign_certificate_t *callback, ptls_t *tls, ptls_async_job_t **job,
                            uint16_t *scheme, ptls_buffer_t *output, ptls_iovec_t input,
                            const uint16_t *offered, size_t count) {
  interposer *self = (interposer *)callback;
  rotate(self->world, self->successor);
  return self->adapters->cb(self->adapters, tls, job, scheme, output, input, offered, count);
}

static void test_rotation_between_certificate_and_signature_keeps_them_matched(void **state) {
  (void)state;
  tls_world *world = tls_world_new((tls_world_plan){0});
  interposer hook = {
      {rotate_then_sign}, world->server.context.ptls.sign_certificate, world, new_signer(world)};
  world->server.context.ptls.sign_certificate = &hook.callback;
  tls_world_expect(world, "miss", "miss");
  expect_server(world, world->server.signer);
  tls_world_expect(world, "miss", "miss");
  expect_server(world, hook.successor);
  looma_signer_free(hook.successor);
  tls_world_free(world);
}

static atomic_int completed;

static void *shake_hands(void *argument) {
  tls_world *world = argument;
  for (int i = 0; i < HANDSHAKES; i++) {
    tls_end client;
    tls_end server;
    tls_end_open(&client, &world->client.context, TLS_WORLD_SERVER);
    tls_end_open(&server, &world->server.context, NULL);
    completed += tls_ends_shake_hands(&client, &server);
    tls_end_close(&client);
    tls_end_close(&server);
  }
  return NULL;
}

static void test_no_handshake_fails_while_old_signers_are_released(void **state) {
  (void)state;
  tls_world *world = tls_world_new((tls_world_plan){0});
  pthread_t threads[THREADS];
  for (size_t i = 0; i < THREADS; i++) {
    assert_int_equal(pthread_create(&threads[i], NULL, shake_hands, world), 0);
  }
  for (size_t joined = 0; joined < THREADS;) {
    looma_signer *signer = new_signer(world);
    rotate(world, signer);
    looma_signer_free(signer);
    joined += pthread_tryjoin_np(threads[joined], NULL) == 0;
  }
  assert_int_equal(completed, THREADS * HANDSHAKES);
  tls_world_free(world);
}

static sem_t stalled, released;
static atomic_bool stalling;

static void stall(void *unused, looma_span record, looma_span group_id) {
  (void)unused, (void)record, (void)group_id;
  if (atomic_exchange(&stalling, false)) {
    sem_post(&stalled);
    sem_wait(&released);
  }
}

static void test_hits_go_on_while_the_background_thread_is_stuck(void **state) {
  (void)state;
  tls_world *world = tls_world_new((tls_world_plan){.records_known = true});
  sem_init(&stalled, 0, 0);
  sem_init(&released, 0, 0);
  looma_signer_publish_to(world->server.signer, stall, NULL);
  assert_int_equal(looma_signer_start(world->server.signer), LOOMA_OK);
  stalling = true;
  tls_world_expect(world, "hit", "hit"); /* takes the pool below its threshold */
  sem_wait(&stalled);
  for (int i = 0; i < 8; i++) {
    tls_world_expect(world, "hit", "hit");
  }
  sem_post(&released);
  tls_world_free(world);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_rotation_between_certificate_and_signature_keeps_them_matched),
      cmocka_unit_test(test_no_handshake_fails_while_old_signers_are_released),
      cmocka_unit_test(test_hits_go_on_while_the_background_thread_is_stuck),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
