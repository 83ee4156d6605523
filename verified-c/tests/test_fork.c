/* No child process may sign with its parent's keys. */
#include "support/world.h"

#include <signal.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* Runs none of the C library's fork handlers. */
static pid_t raw_clone(void) {
  return (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
}

static void assert_child_succeeds(pid_t child) {
  int status = 0;
  assert_true(child > 0);
  assert_int_equal(waitpid(child, &status, 0), child);
  assert_int_equal(status, 0);
}

static looma_status try_sign(looma_signer *signer, signature *made) {
  return looma_sign(signer, NO_BYTES, LOOMA_DUAL, TEXT("message"), made->bytes, sizeof made->bytes,
                    &made->length);
}

static void check_child_finds_no_key(world *w, pid_t (*make_child)(void)) {
  looma_signer *signer = world_signer(w, w->alice, 3);
  assert_ok(looma_signer_start(signer));
  pid_t child = make_child();
  if (child == 0) {
    signature made;
    _exit(looma_signer_count(signer, LOOMA_SIGNER_KEYS_READY) != 0 ||
          try_sign(signer, &made) != LOOMA_ERROR_POOL_EMPTY ||
          looma_sign_handshake(signer, NULL, NO_BYTES, TEXT("input"), made.bytes, sizeof made.bytes,
                               &made.length) != LOOMA_ERROR_POOL_EMPTY);
  }
  assert_child_succeeds(child);
  const signature made = world_sign(signer, LOOMA_DUAL);
  assert_int_equal(world_key_id(&made).index, 0);
  assert_ok(looma_audit(w->alice.peer, TEXT("message"), SPAN(made), w->now));
  looma_signer_free(signer);
}

static void test_a_child_of_fork_finds_an_empty_pool(void **state) {
  check_child_finds_no_key(*state, fork);
}

static void test_a_child_of_a_raw_clone_finds_an_empty_pool(void **state) {
  check_child_finds_no_key(*state, raw_clone);
}

static void check_child_makes_its_own_batch(world *w, pid_t (*make_child)(void)) {
  looma_signer *signer = world_signer(w, w->alice, 0);
  assert_ok(looma_signer_refill(signer));
  int channel[2];
  assert_int_equal(pipe(channel), 0);
  signature theirs = {0};
  pid_t child = make_child();
  if (child == 0) {
    bool ok = looma_signer_refill(signer) == LOOMA_OK && try_sign(signer, &theirs) == LOOMA_OK;
    looma_signer_free(signer);
    _exit(!ok || write(channel[1], &theirs, sizeof theirs) != sizeof theirs);
  }
  assert_child_succeeds(child);
  assert_int_equal(read(channel[0], &theirs, sizeof theirs), sizeof theirs);
  /* Neither the batch from before nor the parent's next one is the child's. */
  looma_verifier *verifier = world_verifier(w);
  assert_ok(world_verify(verifier, w->alice, &theirs));
  for (int i = 0; i < 2; i++) {
    const signature ours = world_sign(signer, LOOMA_DUAL);
    assert_ok(world_verify(verifier, w->alice, &ours));
    assert_memory_not_equal(ours.bytes + 56, theirs.bytes + 56, 32); /* the nonces */
    assert_ok(looma_signer_refill(signer));
  }
  close(channel[0]);
  close(channel[1]);
  looma_verifier_free(verifier);
  looma_signer_free(signer);
}

static void test_a_child_of_fork_makes_its_own_batch(void **state) {
  check_child_makes_its_own_batch(*state, fork);
}

static void test_a_child_of_a_raw_clone_makes_its_own_batch(void **state) {
  check_child_makes_its_own_batch(*state, raw_clone);
}

static bool fork_and_end(void *child, looma_span *piece) {
  *(pid_t *)child = fork();
  *piece = NO_BYTES;
  return true;
}

static void test_a_fork_in_the_middle_of_a_stream_leaves_the_key_to_the_parent(void **state) {
  world *w = *state;
  looma_signer *signer = world_signer(w, w->alice, 0);
  assert_ok(looma_signer_refill(signer));
  pid_t child = -1;
  signature made;
  looma_status status = looma_sign_stream(signer, NO_BYTES, LOOMA_DUAL, fork_and_end, &child,
                                          made.bytes, sizeof made.bytes, &made.length);
  if (child == 0) {
    _exit(status != LOOMA_ERROR_POOL_EMPTY);
  }
  assert_child_succeeds(child);
  assert_ok(status);
  assert_ok(looma_audit(w->alice.peer, NO_BYTES, SPAN(made), w->now));
  looma_signer_free(signer);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      world_test(test_a_child_of_fork_finds_an_empty_pool),
      world_test(test_a_child_of_a_raw_clone_finds_an_empty_pool),
      world_test(test_a_child_of_fork_makes_its_own_batch),
      world_test(test_a_child_of_a_raw_clone_makes_its_own_batch),
      world_test(test_a_fork_in_the_middle_of_a_stream_leaves_the_key_to_the_parent),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
