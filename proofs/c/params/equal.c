#include "core/params.h"
#include "spec.h"

static void check_counts(const looma_params *params) {
  CHECK(params->message_digits == SPEC(len1, params->n, params->lg_w) &&
            params->chains == SPEC(chains, params->n, params->lg_w),
        "the counts of digits and chains are the spec's");
  CHECK(params->n <= LOOMA_MAX_N && params->chains <= LOOMA_MAX_CHAINS, "the maxima hold");
}

void equal_params_of_suite(void) {
  spec_start();
  uint16_t suite = nondet_u16();
  const looma_params *params = looma_params_of_suite(suite);
  CHECK(SPEC(suite, suite) == (params == NULL ? 0 : 256 * params->n + params->lg_w),
        "the suites are the spec's");
  if (params != NULL) {
    CHECK(params->suite == suite && LOOMA_PARAMS_OK(params), "a suite meets the contracts");
    check_counts(params);
    REACHABLE(params->n == 16);
  }
}

void equal_suite_of_scheme(void) {
  spec_start();
  uint16_t scheme = nondet_u16();
  const looma_params *params = looma_suite_of_scheme(scheme);
  CHECK(SPEC(suite_of_scheme, scheme) == (params == NULL ? 0 : params->suite),
        "the suite is the spec's");
  REACHABLE(params != NULL && scheme == LOOMA_MARKED_SCHEME(params->suite));
}

void equal_params_init(void) {
  spec_start();
  size_t n = nondet_u64();
  unsigned lg_w = nondet_u32();
  looma_params params;
  const bool accepted = looma_params_init(&params, n, lg_w);
  CHECK(accepted == ((n == 16 || n == 32) && 1 <= lg_w && lg_w <= 6), "it takes just those sets");
  if (accepted) {
    CHECK(params.n == n && params.lg_w == lg_w, "the set is the one asked for");
    check_counts(&params);
    REACHABLE(params.chains == LOOMA_MAX_CHAINS);
  }
}
