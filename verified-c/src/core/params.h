/* WOTS+ parameters. FIPS 205, section 5. */
#ifndef LOOMA_CORE_PARAMS_H
#define LOOMA_CORE_PARAMS_H

#include "core/contract.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define LOOMA_SCHEME_N32_W4 0xFFC1
#define LOOMA_SCHEME_N16_W4 0xFFC2

#define LOOMA_MAX_N 32
#define LOOMA_MAX_LG_W 6
#define LOOMA_MAX_CHAINS 265 /* at n = 32 and w = 2; no suite has more than 133 */
#define LOOMA_MAX_HEIGHT 12

typedef struct {
  uint16_t suite; /* the SignatureScheme; 0 for a set that is only measured or tested */
  size_t n;
  unsigned lg_w;
  size_t message_digits; /* len1 */
  size_t chains;         /* len */
} looma_params;

/* For contracts: the proofs cover the two suites. */
#define LOOMA_PARAMS_OK(p)                                                                         \
  ((p)->lg_w == 2 && (((p)->n == 32 && (p)->message_digits == 128 && (p)->chains == 133) ||        \
                      ((p)->n == 16 && (p)->message_digits == 64 && (p)->chains == 68)))

/* A signature holds one value of each chain; a stored key holds all w. */
#define LOOMA_WOTS_BYTES(p) ((p)->chains * (p)->n)
#define LOOMA_KEY_BYTES(p) (LOOMA_WOTS_BYTES(p) << (p)->lg_w)

/* NULL for an unknown suite. */
const looma_params *looma_params_of_suite(uint16_t suite);

/* Any set with n of 16 or 32 and lg_w of 1 to 6; false for others. Equations 5.1 to 5.4. */
bool looma_params_init(looma_params *params, size_t n, unsigned lg_w)
    LOOMA_WRITES(params, sizeof *params);

#endif
