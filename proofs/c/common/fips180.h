/* SHA-256 around its compression function, from FIPS 180-4. The spec takes SHA-256 whole from a
 * library, so this much is written by hand. */
#ifndef LOOMA_PROOFS_FIPS180_H
#define LOOMA_PROOFS_FIPS180_H

#include <stddef.h>
#include <stdint.h>

/* Section 5.3.3. */
static const uint32_t INITIAL_STATE[8] = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
                                          0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19};

/* Section 5.1.1: a one bit, zeros, and the length in 64 bits, up to a multiple of 64 bytes. */
static uint64_t padded_size(uint64_t size) {
  return (size + 1 + 8 + 63) / 64 * 64;
}

/* Byte `at` of the padded message, for size <= at < padded_size(size). */
static uint8_t padding_byte(uint64_t size, uint64_t at) {
  uint64_t from_end = padded_size(size) - 1 - at;
  if (from_end < 8) {
    return (uint8_t)(8 * size >> 8 * from_end);
  }
  return at == size ? 0x80 : 0;
}

/* Section 6.2.2: the digest is the last state, big-endian. */
static uint8_t digest_byte(const uint32_t *state, size_t at) {
  return (uint8_t)(state[at / 4] >> (24 - 8 * (at % 4)));
}

#endif
