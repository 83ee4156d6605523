/* SHA-NI's rounds, fed with schedules from AVX-512. That takes half the instructions of SHA-NI's
 * own schedule, and leaves registers for four chains, enough to start a round in every cycle. */
#ifndef LOOMA_HASH_FED_H
#define LOOMA_HASH_FED_H

#include "hash/schedule.h"
#include "hash/shani.h"

#define FED_GROUP 4

/* Two rounds. The empty assembly keeps them in their place, so that the chains take turns. */
BOTH LOOMA_INLINE __m128i fed_pair(__m128i cdgh, __m128i abef, const uint32_t *inputs,
                                   size_t round) {
  const uint64_t first = schedule_input(inputs, round);
  const uint64_t second = schedule_input(inputs, round + 1);
  const __m128i both = _mm_set_epi64x(0, (long long)(second << 32 | first));
  const __m128i next = _mm_sha256rnds2_epu32(cdgh, abef, both);
  __asm__("" : : "x"(next)); /* NOLINT(portability-no-assembler): it is empty */
  return next;
}

/* Rounds 4 to 63 of a group of lanes, given the place of its first in a schedule. */
BOTH LOOMA_INLINE void fed_rounds(shani_state group[FED_GROUP], const uint32_t *inputs) {
  LOOMA_UNROLL
  for (size_t round = 4; round < 64; round += 4) {
    LOOMA_UNROLL
    for (size_t i = 0; i < FED_GROUP; i++) {
      group[i].cdgh = fed_pair(group[i].cdgh, group[i].abef, inputs + schedule_place(i), round);
    }
    LOOMA_UNROLL
    for (size_t i = 0; i < FED_GROUP; i++) {
      group[i].abef = fed_pair(group[i].abef, group[i].cdgh, inputs + schedule_place(i), round + 2);
    }
  }
}

/* Advances the chains, of which there is at least one. */
BOTH LOOMA_INLINE void fed_chains(const looma_lanes *lanes, size_t n) {
  uint32_t chains[WIDE_LANES];
  wide_lanes v;
  schedule inputs;
  wide_assign(chains, lanes, 0);
  wide_start(&v, lanes, chains, n);
  schedule_all(&inputs, v.words);
  /* Intel cores are slow to run SHA-NI while the vectors' upper halves are in use. */
  _mm256_zeroupper();

  const shani_common common = shani_share(lanes);
  uint8_t *values = lanes->values;
  for (size_t first = 0; first < lanes->count; first += FED_GROUP) {
    const shani_state head = common.shared.state;
    shani_state group[FED_GROUP] = {head, head, head, head};
    fed_rounds(group, inputs.words + schedule_place(first));
    LOOMA_UNROLL
    for (size_t i = 0; i < FED_GROUP; i++) {
      shani_finish(&common, values, chains[first + i], n, group[i]);
    }
  }
}

#endif
