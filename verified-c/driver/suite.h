/* The request's suite. */
#ifndef LOOMA_DRIVER_SUITE_H
#define LOOMA_DRIVER_SUITE_H

#include "core/params.h"
#include "line.h"

static inline const looma_params *in_suite(void) {
  const looma_params *params = looma_params_of_suite(in_scheme("suite"));
  if (params == NULL) {
    give_up("unknown", "suite");
  }
  return params;
}

#endif
