/* The harness's side of bridge.rs. It follows the watched byte of the watched chain. */
#ifndef LOOMA_PROOFS_WOTS_SPEC_SIDE_H
#define LOOMA_PROOFS_WOTS_SPEC_SIDE_H

#include "ledger.h"
#include "terms.h"

static uint8_t digits[CHAINS];
static u32 digest_address, signature_address;
static u32 spec_digits_address;
static uint8_t spec_digits_fill;
static bool digits_given;
static entry secret_line, step_lines[W], leaf_line;

/* The row that the spec fills with `put`. */
static u32 put_row;
static bool watched_was_put;
static uint8_t put_byte;

/* The one real run of the spec's `chain`. */
static struct {
  uint8_t value, start, steps, result;
} walk;

/* Tells CBMC where to stop unwinding that run, whose length it does not know. */
static unsigned steps_taken;

void IMPORT(give_digits, u32 out, u32 n, u32 lg_w, u32 digest, u32 size) {
  CHECK(n == N && lg_w == LG_W && digest == digest_address && size == N,
        "the spec splits the digest");
  CHECK(out == spec_digits_address, "the digits go to their array");
  digits_given = true;
}

void IMPORT(put_value, u32 out, u32 at, u32 size, u32 byte) {
  CHECK((put_row == 0 || put_row == out) && at % N == 0 && size == N, "the spec fills one row");
  put_row = out;
  watched_was_put |= at / N == watched_chain;
  put_byte = at / N == watched_chain ? (uint8_t)byte : put_byte;
}

static void chain_call(bool right_value, u32 key, u32 chain, u32 start, u32 steps) {
  bool watched = (uint8_t)chain == watched_chain;
  CHECK(key == key_index && chain < CHAINS, "the spec walks a chain of this key");
  CHECK(!watched | (right_value & (start == walk.start) & (steps == walk.steps)),
        "the spec walks the watched chain as the harness did");
  set_result(watched, walk.result);
}

void IMPORT(chain_of, u32 byte, u32 key, u32 chain, u32 start, u32 steps) {
  chain_call(byte == walk.value, key, chain, start, steps);
}

void IMPORT(chain_at, u32 value, u32 key, u32 chain, u32 start, u32 steps) {
  chain_call(value == signature_address + chain * N, key, chain, start, steps);
}

void IMPORT(hash_values, u32 size, u32 value, u32 unused) {
  bool watched = address.chain_or_height == watched_chain;
  CHECK(size == N && address.key == key_index, "a chain's call is for this key");
  if (address.type == LOOMA_WOTS_PRF) {
    hash_call(&secret_line, watched, address.step_or_index, (uint8_t)value, 0);
  } else {
    CHECK(steps_taken < W - 1, "a chain has w - 1 steps");
    ASSUME(steps_taken++ < W - 1);
    CHECK(address.type == LOOMA_WOTS_HASH && address.step_or_index < W - 1, "it is a chain step");
    hash_call(&step_lines[address.step_or_index % W], watched, 0, (uint8_t)value, 0);
  }
}

void IMPORT(hash_row, u32 size, u32 row) {
  CHECK(size == WOTS_BYTES && address.type == LOOMA_WOTS_PK && address.key == key_index &&
            address.chain_or_height == 0,
        "a long call makes this key's leaf");
  CHECK(entering || (row == put_row && watched_was_put), "the spec hashes the row that it filled");
  hash_call(&leaf_line, true, address.step_or_index, put_byte, 0);
}

/* The spec's own memory holds two arrays here. The row is filled and read only through the imports
 * above, and the digits are answered below. The proof fails if the spec touches it otherwise. */
void stub_spec_fill(u32 to, u32 value, u32 size) {
  if (size == LOOMA_MAX_CHAINS) {
    spec_digits_address = to;
    spec_digits_fill = (uint8_t)value;
  } else {
    CHECK(size == LOOMA_MAX_CHAINS * LOOMA_MAX_N && put_row == 0, "the spec clears an unused row");
  }
}

void stub_spec_copy(u32 to, u32 from, u32 size) {
  CHECK(from == spec_digits_address && size == LOOMA_MAX_CHAINS, "the spec moves only its digits");
  spec_digits_address = to;
}

u8 stub_spec_load8(u64 from) {
  u64 i = from - spec_digits_address;
  CHECK(spec_digits_address != 0 && i < CHAINS, "a byte that the spec loads is a digit");
  return digits_given ? digits[i] : spec_digits_fill;
}

u8 *stub_spec_writes(u64 to, u64 size) {
  CHECK(false, "the spec stores nothing else");
  return NULL;
}

#endif
