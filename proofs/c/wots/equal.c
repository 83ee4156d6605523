/* Whole keys and signatures, from what lanes/ and digits/ prove of their parts. */
#define LONGEST_WRITE CHAINS
#include "spec_side.h"

#include "../digits/terms.h"
#include "../lanes/terms.h"

#define KEY_BYTES (W * WOTS_BYTES)

static uint8_t *key, *signature, *sk_seed, *digest;
static uint8_t watched_row; /* of the stored key */
static u32 value_address;   /* of value_before */

/* Each new state of a large object costs the solver all its bytes. So the stubs write to none.
 * They keep one byte of each here, and take any other to be arbitrary. That is right as long as
 * wots.c moves values only through them, which `untouched` and prove/stale.py check. */
typedef struct {
  const uint8_t *object;
  uint16_t at;
  uint8_t byte, initial;
} followed;

static followed in_key, in_signature, in_sk_seed, in_buffer;

static followed follow(const uint8_t *object, uint16_t at) {
  return (followed){object, at, object[at], object[at]};
}

static bool untouched(const followed *place) {
  return place->object[place->at] == place->initial;
}

/* For an object that is written. */
static followed *followed_in(const uint8_t *inside) {
  if (__CPROVER_same_object(inside, key)) {
    return &in_key;
  }
  if (__CPROVER_same_object(inside, signature)) {
    return &in_signature;
  }
  if (in_buffer.object == NULL) { /* wots.c's own; the values are one block into it */
    in_buffer =
        follow(inside - __CPROVER_POINTER_OFFSET(inside), LOOMA_BLOCK_BYTES + WATCHED_OFFSET);
  }
  CHECK(__CPROVER_same_object(inside, in_buffer.object), "there is one buffer");
  return &in_buffer;
}

/* The byte `at` bytes after `from`. */
static uint8_t byte_at(const uint8_t *from, uint16_t at) {
  const followed places[] = {in_key, in_signature, in_sk_seed, in_buffer};
  uint16_t offset = (uint16_t)__CPROVER_POINTER_OFFSET(from) + at;
  uint8_t byte = nondet_u8();
  for (size_t i = 0; i < 4; i++) {
    bool here = __CPROVER_same_object(from, places[i].object) & (offset == places[i].at);
    byte = here ? places[i].byte : byte;
  }
  return byte;
}

void *stub_memcpy(void *to, const void *from, size_t size) {
  CHECK(__CPROVER_w_ok(to, size) && __CPROVER_r_ok(from, size) && !__CPROVER_same_object(to, from),
        "memcpy stays inside two objects");
  if (in_buffer.object != NULL && __CPROVER_same_object(from, in_buffer.object)) {
    CHECK(untouched(&in_buffer), "the values were moved only by stubs");
  }
  followed *target = followed_in(to);
  uint16_t at = target->at - (uint16_t)__CPROVER_POINTER_OFFSET(to);
  uint8_t copied = byte_at(from, at);
  target->byte = at < size ? copied : target->byte;
  return to;
}

static void forget(uint8_t *bytes, size_t size) {
  if (size == N) {
    set_value(bytes, nondet_u8());
    return;
  }
  followed *target = followed_in(bytes);
  uint16_t at = target->at - (uint16_t)__CPROVER_POINTER_OFFSET(bytes);
  target->byte = at < size ? nondet_u8() : target->byte;
}

static const uint8_t *spec_digits(const uint8_t *bytes) {
  CHECK(bytes == digest, "the C splits the digest");
  return digits;
}

static void remember_value(const uint8_t *values) {
  CHECK(followed_in(values) == &in_buffer && values == in_buffer.object + LOOMA_BLOCK_BYTES &&
            untouched(&in_buffer),
        "the values are where they are followed");
  set_value(value_before, in_buffer.byte);
}

static u32 spec_value_before(void) {
  steps_taken = 0;
  return value_address;
}

static u32 spec_ends(const uint8_t *values) {
  put_byte = byte_at(values, WATCHED_OFFSET); /* what the spec finds in that row */
  return spec_input(values, WOTS_BYTES);
}

static u32 spec_view(const uint8_t *bytes, size_t size) {
  CHECK(bytes == (size == N ? digest : signature), "the spec gets the digest or the signature");
  return size == N ? digest_address : signature_address;
}

static u32 spec_room(size_t size) {
  return spec_output(ANY_BYTES(size), size);
}

static uint8_t spec_wrote(u32 room, uint16_t at) {
  CHECK(put_row == room && watched_was_put && at == WATCHED_OFFSET, "the spec put that byte");
  return put_byte;
}

void stub_looma_scrub_stack(void) {
}

static void start_key(bool signing) {
  start();
  key_index = nondet_u32();
  key = ANY_BYTES(KEY_BYTES);
  signature = ANY_BYTES(WOTS_BYTES);
  sk_seed = ANY_BYTES(N);
  digest = ANY_BYTES(N);
  value_before = ANY_BYTES(N);
  sk_seed_address = spec_input(sk_seed, N);
  digest_address = spec_input(digest, N);
  signature_address = spec_input(signature, WOTS_BYTES);
  value_address = spec_input(value_before, N);
  for (size_t i = 0; i < CHAINS; i++) {
    digits[i] = nondet_u8() & (W - 1);
  }
  watched_row = signing ? digits[watched_chain] : nondet_u8() & (W - 1);
  in_key = follow(key, watched_row * WOTS_BYTES + WATCHED_OFFSET);
  in_signature = follow(signature, WATCHED_OFFSET);
  in_sk_seed = follow(sk_seed, watched_byte);
}

static uint8_t spec_walk(uint8_t value, uint8_t start, uint8_t steps) {
  set_value(value_before, value);
  steps_taken = 0;
  walk.value = value;
  walk.start = start;
  walk.steps = steps;
  walk.result = SPEC(chain, N, value_address, key_index, watched_chain, start, steps);
  return walk.result;
}

/* What a stored key holds for the watched chain at a position. */
static uint8_t spec_value(uint8_t position) {
  return spec_walk(SPEC(chain_secret, N, sk_seed_address, key_index, watched_chain), 0, position);
}

/* What key generation is proved to leave, and signing is given. */
static bool is_stored_key(void) {
  return in_key.byte == spec_value(watched_row);
}

void equal_wots_keygen(void) {
  start_key(false);
  uint8_t *leaf = ANY_BYTES(N);

  looma_wots_keygen(key, leaf, &hasher, sk_seed, key_index);
  entering = false;
  CHECK(untouched(&in_key) && is_stored_key(), "every stored value is the spec's");
  spec_value(W - 1);
  CHECK(leaf[watched_byte] == SPEC(leaf_from_secret, N, sk_seed_address, key_index),
        "the leaf is the spec's");
  REACHABLE(watched_chain == CHAINS - 1);
}

static uint8_t *wots_sign_signature(size_t size) {
  return signature;
}

static uint8_t *wots_sign_key(size_t size) {
  return key;
}

static uint8_t *wots_sign_digest(size_t size) {
  return digest;
}

static uint8_t *leaf_from_signature_signature(size_t size) {
  return signature;
}

static uint8_t *leaf_from_signature_digest(size_t size) {
  return digest;
}

#include "calls.inc"

void equal_wots_sign(void) {
  start_key(true);
  const call_looma_wots_sign call = draw_looma_wots_sign();
  ASSUME(is_stored_key());
  run_looma_wots_sign(&call);
  entering = false;
  CHECK(untouched(&in_signature), "the values were moved only by stubs");
  check_looma_wots_sign(&call);
  REACHABLE(watched_chain == CHAINS - 1 && watched_row == W - 1);
}

void equal_leaf_from_signature(void) {
  start_key(false);
  const call_looma_leaf_from_signature call = draw_looma_leaf_from_signature();
  key_index = call.index;
  run_looma_leaf_from_signature(&call);
  entering = false;
  spec_walk(in_signature.initial, digits[watched_chain], W - 1 - digits[watched_chain]);
  check_looma_leaf_from_signature(&call);
  REACHABLE(watched_chain == CHAINS - 1 && digits[CHAINS - 1] == 0);
}
