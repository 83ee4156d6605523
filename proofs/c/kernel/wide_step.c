/* One step of the wide kernels does FIPS 180-4's arithmetic, in every lane, as its stub says. */
#include "kernel.h"

#include SOURCE_OF(ISA)

#include "wide_stubs.h"

void kernel_wide_bits(void) {
  start();
  const wide x = any_wide(), y = any_wide(), z = any_wide();
  const wide choice = wide_choose(x, y, z) ^ stub_wide_choose(x, y, z);
  const wide majority = wide_majority(x, y, z) ^ stub_wide_majority(x, y, z);
  for (size_t lane = 0; lane < WIDE_LANES; lane++) {
    CHECK(choice[lane] == 0 && majority[lane] == 0, "Ch and Maj are the standard's");
  }
  REACHABLE(true);
}

void kernel_wide_step(void) {
  start();
  const wide w16 = any_wide(), w15 = any_wide(), w7 = any_wide(), w2 = any_wide();
  const wide a = any_wide(), b = any_wide(), c = any_wide(), d = any_wide(), w = any_wide();
  const wide e = any_wide(), f = any_wide(), g = any_wide(), h = any_wide();
  const uint32_t k = nondet_u32();
  const wide word = wide_word(w16, w15, w7, w2);
  const wide_mixed next = wide_mix(a, b, c, d, e, f, g, h, w, k);
  for (size_t lane = 0; lane < WIDE_LANES; lane++) {
    watched_lane = lane;
    const wide word_due = stub_wide_word(w16, w15, w7, w2);
    const wide_mixed next_due = stub_wide_mix(a, b, c, d, e, f, g, h, w, k);
    CHECK(word[lane] == word_due[lane], "the new word is the standard's");
    CHECK(next.a[lane] == next_due.a[lane], "the new a is the standard's");
    CHECK(next.e[lane] == next_due.e[lane], "the new e is the standard's");
  }
  REACHABLE(true);
}

#ifdef LOOMA_HASH_PAIRED_H

void kernel_paired_choose(void) {
  start();
  const __m128i x0 = ANY_M128, x1 = ANY_M128, x2 = ANY_M128;
  const __m128i real = paired_choose(x0, x1, x2), stub = stub_paired_choose(x0, x1, x2);
  CHECK(real[0] == stub[0] && real[1] == stub[1], "Ch and Maj are the standard's");
  REACHABLE(true);
}

void kernel_paired_step(void) {
  start();
  const __m128i x0 = ANY_M128, x1 = ANY_M128, x2 = ANY_M128, x3 = ANY_M128;
  const uint32_t input = nondet_u32();
  const __m128i real = paired_step(x0, x1, x2, x3, input);
  const __m128i stub = stub_paired_step(x0, x1, x2, x3, input);
  CHECK(real[0] == stub[0], "the new e is the standard's");
  CHECK(real[1] == stub[1], "the new a is the standard's");
  const fips_state s = nondet_state();
  const fips_pair whole = fips_mix(s, input), halves = FIPS_IN_HALVES(s, input);
  CHECK(whole.a == halves.a && whole.e == halves.e, "the halves make the whole");
  REACHABLE(true);
}

#else

void kernel_scalar_round(void) {
  start();
  const fips_state any = nondet_state();
  const uint32_t words[8] = {any.a, any.b, any.c, any.d, any.e, any.f, any.g, any.h};
  const uint32_t input = nondet_u32();
  for (size_t round = 0; round < 16; round++) {
    uint32_t real[8], stub[8];
    for (size_t i = 0; i < 8; i++) {
      real[TURNED(round, i)] = stub[TURNED(round, i)] = words[i];
    }
    scalar_round(real, round, input);
    stub_scalar_round(stub, round, input);
    for (size_t i = 0; i < 8; i++) {
      CHECK(real[i] == stub[i], "the round is the standard's");
    }
  }
  REACHABLE(true);
}

#endif
