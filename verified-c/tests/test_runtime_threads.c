/* The pool, the cache and the background thread, under contention. cmocka cannot fail a test from
 * another thread, so the threads count and the test asserts. */
#include "support/world.h"

#include <pthread.h>
#include <stdlib.h>
#include <time.h>

enum { THREADS = 4, EACH = 400 };

typedef struct {
  world *w;
  looma_signer *signer;
  looma_verifier *verifier;
  signature *signatures;
  atomic_size_t next, accepted, replays, hits, faults;
  atomic_bool done;
} shared;

static void pause_briefly(void) {
  nanosleep(&(struct timespec){.tv_nsec = 200000}, NULL);
}

static void run_threads(shared *s, void *(*work)(void *)) {
  pthread_t threads[THREADS];
  for (size_t i = 0; i < THREADS; i++) {
    assert_int_equal(pthread_create(&threads[i], NULL, work, s), 0);
  }
  for (size_t i = 0; i < THREADS; i++) {
    pthread_join(threads[i], NULL);
  }
}

static void begin(shared *s, world *w, unsigned height) {
  *s = (shared){.w = w, .signer = world_signer(w, w->alice, height), .verifier = world_verifier(w)};
  s->signatures = calloc(THREADS * EACH, sizeof *s->signatures);
  assert_non_null(s->signatures);
  assert_ok(looma_signer_set(s->signer, LOOMA_SIGNER_BATCHES_PER_MINUTE, 1000000));
}

static void end(shared *s) {
  looma_signer_free(s->signer);
  looma_verifier_free(s->verifier);
  free(s->signatures);
}

static void *sign_many(void *argument) {
  shared *s = argument;
  for (size_t i = 0; i < EACH; i++) {
    signature *made = &s->signatures[s->next++];
    while (looma_sign(s->signer, TEXT("group"), LOOMA_DUAL, TEXT("message"), made->bytes,
                      sizeof made->bytes, &made->length) == LOOMA_ERROR_POOL_EMPTY) {
      pause_briefly();
    }
  }
  return NULL;
}

static void *verify_all(void *argument) {
  shared *s = argument;
  for (size_t i = 0; i < s->next; i++) {
    looma_status status = world_verify(s->verifier, s->w->alice, &s->signatures[i]);
    s->accepted += status == LOOMA_OK;
    s->replays += status == LOOMA_REFUSED_REPLAY;
  }
  return NULL;
}

static void *upset_pool(void *argument) {
  shared *s = argument;
  for (size_t turn = 0; !s->done; turn++) {
    looma_signer_add_group(s->signer, TEXT("group"));
    pause_briefly();
    looma_signer_remove_group(s->signer, TEXT("group"));
    if (turn % 16 == 0) {
      looma_signer_discard(s->signer);
      s->faults += looma_signer_start(s->signer) != LOOMA_OK;
    }
  }
  return NULL;
}

static void test_racing_threads_sign_once_with_each_key_and_accept_each_once(void **state) {
  shared s;
  begin(&s, *state, 4);
  assert_ok(looma_signer_start(s.signer));
  pthread_t upsetter;
  assert_int_equal(pthread_create(&upsetter, NULL, upset_pool, &s), 0);
  run_threads(&s, sign_many);
  s.done = true;
  pthread_join(upsetter, NULL);
  /* A key that signed twice would be accepted once only, and a key wiped too soon never. */
  run_threads(&s, verify_all);
  assert_int_equal(s.accepted, THREADS * EACH);
  assert_int_equal(s.replays, (THREADS - 1) * THREADS * EACH);
  assert_int_equal(s.faults, 0);
  end(&s);
}

static void deliver(void *argument, looma_span record, looma_span group_id) {
  (void)group_id;
  shared *s = argument;
  s->faults += looma_verifier_add_record(s->verifier, record) != LOOMA_OK;
}

static void *shake_hands(void *argument) {
  shared *s = argument;
  const looma_peer *alice = s->w->alice.peer;
  for (size_t done = 0; done < EACH;) {
    looma_hint *hint = NULL;
    s->faults += (done % 2 == 0 ? looma_hint_for_server(&hint, s->verifier, "alice.test")
                                : looma_hint_for_clients(&hint, s->verifier, s->w->bob.identity));
    signature made;
    key_id id;
    if (looma_sign_handshake(s->signer, NULL, looma_hint_bytes(hint), TEXT("input"), made.bytes,
                             sizeof made.bytes, &made.length) == LOOMA_OK) {
      if (++done % 8 == 0 && looma_signature_key_id(SPAN(made), id.batch_id, &id.index) == 0) {
        looma_verifier_evict(s->verifier, looma_peer_owner_id(alice), id.batch_id);
      }
      looma_status status = looma_verify_handshake(s->verifier, alice, LOOMA_SUITE_SHA256_N32_W4,
                                                   TEXT("input"), SPAN(made));
      s->accepted += status == LOOMA_OK;
      s->hits += made.bytes[0] == LOOMA_HYBRID_HIT;
      s->faults += status != LOOMA_OK && status != LOOMA_REFUSED_BATCH;
    } else {
      pause_briefly();
    }
    looma_hint_free(hint);
  }
  return NULL;
}

static void test_eviction_never_takes_leaves_from_under_a_handshake(void **state) {
  shared s;
  begin(&s, *state, 3);
  assert_ok(looma_verifier_set(s.verifier, LOOMA_VERIFIER_CACHED_PER_OWNER, 2));
  looma_signer_publish_to(s.signer, deliver, &s);
  assert_ok(looma_signer_start(s.signer));
  run_threads(&s, shake_hands);
  looma_signer_discard(s.signer);
  assert_int_equal(s.faults, 0);
  assert_true(s.hits > EACH);
  /* A filter of a few bytes has rare false positives, which are refused as they should be. */
  assert_uint_in_range(s.accepted, THREADS * EACH - 16, THREADS * EACH);
  end(&s);
}

static void test_the_thread_replaces_the_batch_of_an_idle_signer(void **state) {
  world *w = *state;
  looma_signer *signer = world_signer(w, w->alice, 2);
  assert_ok(looma_signer_start(signer));
  w->now += 1200;
  for (int i = 0; i < 300000 && looma_signer_count(signer, LOOMA_SIGNER_KEYS_READY) == 0; i++) {
    pause_briefly();
  }
  const signature made = world_sign(signer, LOOMA_DUAL);
  assert_ok(looma_audit(w->alice.peer, TEXT("message"), SPAN(made), w->now));
  looma_signer_free(signer);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      world_test(test_racing_threads_sign_once_with_each_key_and_accept_each_once),
      world_test(test_eviction_never_takes_leaves_from_under_a_handshake),
      world_test(test_the_thread_replaces_the_batch_of_an_idle_signer),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
