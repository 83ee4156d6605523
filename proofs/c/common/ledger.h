/* Shows that the C and the spec make the same hash calls, in whatever order.
 *
 * The C goes first. Each callee that hashes is a stub which runs the spec function that the callee
 * was proved equal to. Those calls are entered in a ledger, and get arbitrary results. Then the
 * spec runs: each of its calls must be in the ledger, with the same input, and gets the same
 * result. */
#ifndef LOOMA_PROOFS_LEDGER_H
#define LOOMA_PROOFS_LEDGER_H

#include "hashing.h"

typedef struct {
  bool entered;
  uint32_t index;
  uint8_t first, second, result; /* watched bytes */
} entry;

static bool entering = true;
static struct {
  uint32_t type, key, chain_or_height, step_or_index;
} address; /* of the call in progress */
static uint64_t result_words[4];

void IMPORT(context, u64 seed0, u64 seed1, u64 seed2, u64 seed3, u32 layer, u64 tree) {
  CHECK(seed0 == seed_words[0] && seed1 == seed_words[1] && seed2 == (N > 16 ? seed_words[2] : 0) &&
            seed3 == (N > 16 ? seed_words[3] : 0) && layer == hasher.layer && tree == hasher.tree,
        "every hash call is under the hasher's seed and position");
}

void IMPORT(fields, u32 type, u32 key, u32 chain_or_height, u32 step_or_index) {
  address.type = type;
  address.key = key;
  address.chain_or_height = chain_or_height;
  address.step_or_index = step_or_index;
}

u64 IMPORT(digest_word, u32 i) {
  return result_words[i];
}

/* Gives the spec a value that is arbitrary, but for its watched byte if that is `known`. */
static void set_result(bool known, uint8_t byte) {
  for (size_t i = 0; i < 4; i++) {
    result_words[i] = nondet_u64();
  }
  ASSUME(!known || BYTE_OF(result_words, watched_byte) == byte);
}

/* The same for the C. */
static void set_value(uint8_t *value, uint8_t byte) {
  CHECK(__CPROVER_w_ok(value, N), "a callee's output is writable");
  for (uint8_t i = 0; i < N; i++) {
    value[i] = i == watched_byte ? byte : nondet_u8();
  }
}

/* Enters a call, or finds it. `watched` is false for the calls of other chains. */
static void hash_call(entry *line, bool watched, uint32_t index, uint8_t first, uint8_t second) {
  if (!entering) {
    CHECK(!watched || (line->entered && line->index == index && line->first == first &&
                       line->second == second),
          "the C made this hash call of the spec's");
  } else if (watched) {
    CHECK(!line->entered, "the C uses an address once");
    *line = (entry){true, index, first, second, nondet_u8()};
  }
  set_result(watched, line->result);
}

#endif
