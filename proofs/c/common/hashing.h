/* An arbitrary hasher of the suite in hand, shared by the C and the spec (hashing.rs).
 *
 * Values are compared at one arbitrary byte, and keys at one arbitrary chain. A claim about that
 * byte holds for every byte, because the proof covers every choice of it. */
#ifndef LOOMA_PROOFS_HASHING_H
#define LOOMA_PROOFS_HASHING_H

#include "core/address.h"
#include "spec.h"
#include "suite.h"

static looma_hasher hasher;
static uint64_t seed_words[4]; /* PK.seed, then arbitrary bytes that must not matter */
static uint8_t watched_byte;
static uint8_t watched_chain;

static uint8_t byte_of(uint64_t w0, uint64_t w1, uint64_t w2, uint64_t w3, uint8_t at) {
  uint64_t word = at & 16 ? (at & 8 ? w3 : w2) : (at & 8 ? w1 : w0);
  return (uint8_t)(word >> 8 * (at & 7));
}

#define BYTE_OF(words, at) byte_of((words)[0], (words)[1], (words)[2], (words)[3], at)

u64 IMPORT(seed_word, u32 i) {
  return seed_words[i];
}

u64 IMPORT(position_word, u32 i) {
  return i == 0 ? hasher.layer : hasher.tree;
}

u32 IMPORT(watched, u64 w0, u64 w1, u64 w2, u64 w3) {
  return byte_of(w0, w1, w2, w3, watched_byte);
}

static const looma_hasher *given_hasher(void) {
  return &hasher;
}

static const looma_params *given_params(void) {
  return &hasher.params;
}

static void start(void) {
  spec_start();
  hasher.params = SUITE_COPY;
  hasher.backend = BACKEND;
  hasher.layer = nondet_u8();
  hasher.tree = nondet_u64();
  for (size_t i = 0; i < LOOMA_STATE_WORDS; i++) {
    hasher.midstate[i] = nondet_u32();
    seed_words[i / 2] = nondet_u64();
  }
  watched_byte = (uint8_t)any_up_to(N - 1);
  watched_chain = (uint8_t)any_up_to(CHAINS - 1);
}

#endif
