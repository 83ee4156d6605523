/* What equal.c proves of looma_digits, and ../wots takes for it, at `watched_chain`. */
#ifndef LOOMA_PROOFS_DIGITS_TERMS_H
#define LOOMA_PROOFS_DIGITS_TERMS_H

#include "core/digits.h"
#include "suite.h"
#include "with_terms.h"

/* The result of the spec's `digits`. */
static const uint8_t *spec_digits(const uint8_t *digest);

static bool covers_looma_digits(uint8_t *out, const looma_params *params, const uint8_t *digest) {
  return params == given_params();
}

static bool promises_looma_digits(uint8_t *out, const looma_params *params, const uint8_t *digest) {
  return out[watched_chain] == spec_digits(digest)[watched_chain] && out[watched_chain] < W;
}

#endif
