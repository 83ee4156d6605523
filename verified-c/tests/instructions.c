/* Lists the instructions that verifying one hit executes, in each suite, on each back end.
 * proofs/c/prove/share.py finds how many lie in proved code. The CPU's trap flag stops at each, so
 * this sees the instructions that no emulator has. */
#include "core/params.h"
#include "support/world.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <ucontext.h>

enum { TRAP_FLAG = 0x100, MOST_STEPS = 1 << 21, INPUT_BYTES = 130 };

/* NOLINTNEXTLINE(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's */
extern const char __executable_start[];

static uintptr_t steps[MOST_STEPS];
static volatile size_t step_count;
static volatile sig_atomic_t counting;

static void on_trap(int number, siginfo_t *information, void *context) {
  (void)number;
  (void)information;
  greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
  if (counting && step_count < MOST_STEPS) {
    /* A `rep` instruction, as in some memcpys, is one instruction that traps once for each byte. */
    if (step_count == 0 || steps[step_count - 1] != (uintptr_t)registers[REG_RIP]) {
      steps[step_count++] = (uintptr_t)registers[REG_RIP];
    }
    registers[REG_EFL] |= TRAP_FLAG;
  } else {
    registers[REG_EFL] &= ~TRAP_FLAG;
  }
}

static void list_steps(world *w, const looma_params *suite) {
  static const uint8_t text[INPUT_BYTES];
  const looma_span input = {text, sizeof text};
  looma_signer *signer = NULL;
  assert_ok(looma_signer_new(&signer, w->alice.identity, suite->suite));
  assert_ok(looma_signer_set(signer, LOOMA_SIGNER_HEIGHT, 3));
  looma_verifier *verifier = NULL;
  assert_ok(looma_verifier_new(&verifier, w->trust));
  looma_signer_publish_to(signer, world_deliver, verifier);
  assert_ok(looma_signer_refill(signer));
  static const uint8_t lists_all[] = {1, 0, 0, 1, 0xFF, 20};

  step_count = 0;
  for (int hit = 0; hit < 2; hit++) {
    signature made;
    assert_ok(looma_sign_handshake(signer, NULL, (looma_span){lists_all, sizeof lists_all}, input,
                                   made.bytes, sizeof made.bytes, &made.length));
    assert_int_equal(made.bytes[0], LOOMA_HYBRID_HIT);
    counting = hit > 0; /* a batch's first mark is not the usual case */
    assert_int_equal(raise(SIGTRAP), 0);
    looma_status status =
        looma_verify_handshake(verifier, w->alice.peer, suite->suite, input, SPAN(made));
    counting = false;
    assert_ok(status);
  }
  assert_true(step_count > 0 && step_count < MOST_STEPS);
  printf("%s", looma_hash_name());
  for (size_t i = 0; i < step_count; i++) {
    printf(" %zx", (size_t)(steps[i] - (uintptr_t)__executable_start));
  }
  printf("\n");
  looma_signer_free(signer);
  looma_verifier_free(verifier);
}

int main(void) {
  void *w = NULL;
  const struct sigaction action = {.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO};
  if (world_begin(&w) != 0 || sigaction(SIGTRAP, &action, NULL) != 0) {
    return 1;
  }
  const char *name = NULL;
  /* The last is the portable one, which is HACL*'s code and not proved here. */
  for (size_t at = 0; strcmp(name = looma_hash_available(at), "hacl") != 0; at++) {
    assert_ok(looma_hash_use(name));
    for (size_t i = 0; i < LOOMA_SUITE_COUNT; i++) {
      list_steps(w, &looma_suites[i]);
    }
  }
  return world_end(&w);
}
