#include "core/params.h"

static const looma_params N32_W4 = {LOOMA_SCHEME_N32_W4, 32, 2, 128, 133};
static const looma_params N16_W4 = {LOOMA_SCHEME_N16_W4, 16, 2, 64, 68};

const looma_params *looma_params_of_suite(uint16_t suite) {
  switch (suite) {
  case LOOMA_SCHEME_N32_W4:
    return &N32_W4;
  case LOOMA_SCHEME_N16_W4:
    return &N16_W4;
  default:
    return NULL;
  }
}

bool looma_params_init(looma_params *params, size_t n, unsigned lg_w) {
  if ((n != 16 && n != 32) || lg_w < 1 || lg_w > LOOMA_MAX_LG_W) {
    return false;
  }
  params->suite = 0;
  params->n = n;
  params->lg_w = lg_w;
  params->message_digits = (8 * n + lg_w - 1) / lg_w;
  params->chains = params->message_digits;
  for (size_t checksum = params->message_digits * ((1U << lg_w) - 1); checksum > 0;
       checksum >>= lg_w) {
    params->chains++;
  }
  return true;
}
