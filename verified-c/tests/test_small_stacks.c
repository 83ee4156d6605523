/* Everything fits a thread with musl's default stack of 128 KiB, the library's own threads too. */
#include "support/tls_world.h"
#include "support/world.h"

#include <pthread.h>
#include <time.h>

#ifdef __SANITIZE_ADDRESS__
enum { STACK_BYTES = 512 << 10 }; /* the sanitizer's frames are larger */
#else
enum { STACK_BYTES = 128 << 10 };
#endif

static void *load_sign_verify_and_shake_hands(void *algorithm) {
  for (size_t i = 0; looma_hash_available(i) != NULL; i++) {
    assert_ok(looma_hash_use(looma_hash_available(i)));
    tls_world *w = tls_world_new((tls_world_plan){.algorithm = algorithm});
    tls_world_expect(w, "miss", "miss");
    tls_party_hand_over(&w->server, &w->client);
    tls_world_expect(w, "hit", "miss");
    looma_signer_publish_to(w->server.signer, NULL, NULL);

    /* Only the background thread makes the new group's batch. */
    looma_signer *signer = w->client.signer;
    assert_ok(looma_signer_start(signer));
    uint64_t keys = looma_signer_count(signer, LOOMA_SIGNER_KEYS_READY);
    assert_ok(looma_signer_add_group(signer, TEXT("group")));
    while (looma_signer_count(signer, LOOMA_SIGNER_KEYS_READY) == keys) {
      nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    }
    looma_signer_discard(w->client.signer);
    looma_signer_discard(w->server.signer);
    tls_world_expect(w, "plain", "plain");
    tls_world_free(w);
  }
  return algorithm;
}

static void test_it_runs_on_a_small_stack(void **algorithm) {
  pthread_t thread;
  void *result = NULL;
  assert_int_equal(pthread_create(&thread, NULL, load_sign_verify_and_shake_hands, *algorithm), 0);
  assert_int_equal(pthread_join(thread, &result), 0);
  assert_ptr_equal(result, *algorithm);
}

int main(void) {
  /* A guard so wide that no large frame can step over it. */
  pthread_attr_t small;
  if (pthread_attr_init(&small) != 0 || pthread_attr_setstacksize(&small, STACK_BYTES) != 0 ||
      pthread_attr_setguardsize(&small, 1 << 20) != 0 || pthread_setattr_default_np(&small) != 0) {
    return 1;
  }
  const struct CMUnitTest tests[] = {
      {"ML-DSA-44 runs on small stacks", test_it_runs_on_a_small_stack, NULL, NULL, "ml-dsa-44"},
      {"ML-DSA-65 runs on small stacks", test_it_runs_on_a_small_stack, NULL, NULL, "ml-dsa-65"},
      {"ML-DSA-87 runs on small stacks", test_it_runs_on_a_small_stack, NULL, NULL, "ml-dsa-87"},
      {"Falcon-512 runs on small stacks", test_it_runs_on_a_small_stack, NULL, NULL, "falcon-512"},
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
