#include "suite.h"

static uint8_t watched_chain;

#include "terms.h"

static looma_params suite;

static const looma_params *given_params(void) {
  return &suite;
}

static const uint8_t *spec_digits(const uint8_t *digest) {
  static uint8_t *due;
  if (due == NULL) {
    due = ANY_BYTES(CHAINS);
    SPEC(digits, spec_output(due, CHAINS), spec_input(digest, N));
  }
  return due;
}

#include "calls.inc"

void equal_digits(void) {
  spec_start();
  suite = SUITE_COPY;
  const call_looma_digits call = draw_looma_digits();
  run_looma_digits(&call);
  for (watched_chain = 0; watched_chain < CHAINS; watched_chain++) {
    check_looma_digits(&call);
  }
  REACHABLE(call.digits[CHAINS - 1] == W - 1);
}
