/* What a lane compresses and what it stores, with n = N, as backend.h describes them. */
#ifndef LOOMA_PROOFS_KERNEL_LANE_H
#define LOOMA_PROOFS_KERNEL_LANE_H

#define SAME_M128(x, y) ((x[0] == y[0]) & (x[1] == y[1]) & (x[2] == y[2]) & (x[3] == y[3]))

/* The block of a lane: the chain's number at byte 16, and its value at byte 22. */
static fips_block lane_block(const uint8_t *shared, uint16_t chain, const __m128i value[2]) {
  uint8_t bytes[64];
  for (size_t i = 0; i < 64; i++) {
    bytes[i] = i == 16                 ? (uint8_t)(chain >> 8)
               : i == 17               ? (uint8_t)chain
               : 22 <= i && i < 22 + N ? MODEL_BYTE(value[(i - 22) / 16], (i - 22) % 16)
                                       : shared[i];
  }
  fips_block words;
  for (size_t i = 0; i < 16; i++) {
    words.m[i] = MODEL_WORD(bytes[4 * i + 3], bytes[4 * i + 2], bytes[4 * i + 1], bytes[4 * i]);
  }
  return words;
}

/* A half of the new value, from the state after the last round. */
static __m128i lane_result(fips_state last, fips_state midstate, size_t half) {
  const fips_state s = fips_add(last, midstate);
  return half == 0 ? (__m128i){SWAPPED(s.a), SWAPPED(s.b), SWAPPED(s.c), SWAPPED(s.d)}
                   : (__m128i){SWAPPED(s.e), SWAPPED(s.f), SWAPPED(s.g), SWAPPED(s.h)};
}

static bool is_zero_in_shared_block(size_t at) {
  return at == 16 || at == 17 || (22 <= at && at < 22 + N);
}

#endif
