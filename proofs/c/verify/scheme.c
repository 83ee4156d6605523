#include "compare.h"
#include "core/verify.h"

enum { MOST_OFFERED = 16 };

void equal_check_scheme(void) {
  start();
  shared offered = ANY_SHARED(MOST_OFFERED * sizeof(uint16_t));
  uint16_t scheme = nondet_u16();
  for (size_t count = 0; count <= MOST_OFFERED; count++) {
    looma_negotiation negotiation = {(const uint16_t *)offered.span.data, count, scheme};
    const looma_params *params = looma_check_scheme(&negotiation);
    CHECK((params == NULL ? 0 : params->suite) ==
              SPEC(check_scheme, offered.address, count, scheme),
          "the suite is the spec's");
    CHECK(params == NULL || (params->suite == scheme && params == suite_of(params->n)),
          "it is the chosen scheme's");
  }
  REACHABLE(scheme == LOOMA_SCHEME_N16_W4);
}
