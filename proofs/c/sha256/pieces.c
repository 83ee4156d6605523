/* The padding and the output, for callers that lay out their own blocks. */
#include "core/sha256.h"
#include "fips180.h"
#include "harness.h"

static uint8_t *rest;
static size_t watched;

/* Writes only the watched byte, which is enough because nothing reads `rest` back. */
void *stub_memset(void *to, int fill, size_t size) {
  CHECK(__CPROVER_same_object(to, rest) && __CPROVER_w_ok(to, size), "memset stays inside");
  if (watched - __CPROVER_POINTER_OFFSET(to) < size) {
    rest[watched] = (uint8_t)fill;
  }
  return to;
}

void property_sha256_pad(void) {
  size_t size = nondet_u16();
  uint64_t whole = LOOMA_BLOCK_BYTES + size;
  CHECK(LOOMA_BLOCK_BYTES + LOOMA_PADDED(size) == padded_size(whole), "the size is the standard's");
  rest = ANY_BYTES(LOOMA_PADDED(size));
  watched = any_up_to(LOOMA_PADDED(size) - 1);
  uint8_t before = rest[watched];

  looma_sha256_pad(rest, size);
  CHECK(rest[watched] ==
            (watched < size ? before : padding_byte(whole, LOOMA_BLOCK_BYTES + watched)),
        "the message is kept, and the standard's padding follows it");
  REACHABLE(size == UINT16_MAX && watched > size);
}

void property_sha256_output(void) {
  size_t size = nondet_bool() ? 16 : 32;
  const uint32_t *state = (const uint32_t *)ANY_BYTES(LOOMA_SHA256_BYTES);
  uint8_t *digest = ANY_BYTES(size);
  watched = any_up_to(size - 1);

  looma_sha256_output(digest, size, state);
  CHECK(digest[watched] == digest_byte(state, watched), "the digest is the state's first bytes");
  REACHABLE(watched == 31);
}
