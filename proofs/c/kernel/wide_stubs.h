/* What stands for the functions of wide.h and the headers built on it in their callers' proofs.
 *
 * The stub of a single step says what becomes of one arbitrary lane, and leaves the rest arbitrary.
 */
#ifndef LOOMA_PROOFS_WIDE_STUBS_H
#define LOOMA_PROOFS_WIDE_STUBS_H

#include "serial_terms.h"

wide nondet_wide(void);
wide_lanes nondet_wide_lanes(void);

static uint8_t watched_lane;

/* Before round r, `a` is at -r, modulo 8. */
#define TURNED(round, i) ((16 - (round) + (i)) % 8)
#define TURNED_STATE(s, round, lane)                                                               \
  ((fips_state){s[TURNED(round, 0)] lane, s[TURNED(round, 1)] lane, s[TURNED(round, 2)] lane,      \
                s[TURNED(round, 3)] lane, s[TURNED(round, 4)] lane, s[TURNED(round, 5)] lane,      \
                s[TURNED(round, 6)] lane, s[TURNED(round, 7)] lane})

#define LANE_FOUR(w, i, lane) w[i][lane], w[(i) + 1][lane], w[(i) + 2][lane], w[(i) + 3][lane]
#define LANE_BLOCK(w, lane)                                                                        \
  ((fips_block){{LANE_FOUR(w, 0, lane), LANE_FOUR(w, 4, lane), LANE_FOUR(w, 8, lane),              \
                 LANE_FOUR(w, 12, lane)}})

static wide any_wide(void) {
  wide x;
  for (size_t lane = 0; lane < WIDE_LANES; lane++) {
    x[lane] = nondet_u32();
  }
  return x;
}

static wide with_watched(uint32_t word) {
  wide x = nondet_wide();
  x[watched_lane] = word;
  return x;
}

wide stub_wide_choose(wide e, wide f, wide g) {
  return CH(e, f, g);
}

wide stub_wide_majority(wide a, wide b, wide c) {
  return MAJ(a, b, c);
}

#define LANE_WORD(lane) fips_word(w16[lane], w15[lane], w7[lane], w2[lane])
#define LANE_ROUND(lane)                                                                           \
  fips_round((fips_state){a[lane], b[lane], c[lane], d[lane], e[lane], f[lane], g[lane], h[lane]}, \
             w[lane] + k)

#ifndef OWN_WORD_STUB
wide stub_wide_word(wide w16, wide w15, wide w7, wide w2) {
  return with_watched(LANE_WORD(watched_lane));
}
#endif

wide_mixed stub_wide_mix(wide a, wide b, wide c, wide d, wide e, wide f, wide g, wide h, wide w,
                         uint32_t k) {
  const fips_state s = LANE_ROUND(watched_lane);
  return (wide_mixed){with_watched(s.a), with_watched(s.e)};
}

#define LANE_WORK(v, lane)                                                                         \
  promises_wide_rounds(TURNED_STATE((v).state, 0, [lane]), LANE_BLOCK((v).words, lane))

static bool covers_wide_rounds(const wide_lanes *v) {
  return __CPROVER_w_ok(v, sizeof *v);
}

/* The state of any one lane afterwards. */
static fips_state promises_wide_rounds(fips_state state, fips_block block) {
  return fips_work(state, block);
}

void stub_scalar_round(uint32_t *s, size_t round, uint32_t input) {
  CHECK(round < 16, "there is such a round");
  const fips_state after = fips_round(TURNED_STATE(s, round, ), input);
  s[TURNED(round, 7)] = after.a;
  s[TURNED(round, 3)] = after.e;
}

/* The words that lie from any lane's place to the end of a schedule, or from any group's. */
#define LANE_ROOM (31 * SCHEDULE_ROW + 2)
#define GROUP_ROOM (LANE_ROOM + WIDE_LANES + 2)

static fips_inputs lane_inputs(const uint32_t *inputs) {
  fips_inputs own;
  for (size_t t = 0; t < 64; t++) {
    own.kw[t] = inputs[t / 2 * SCHEDULE_ROW + t % 2];
  }
  return own;
}

static bool covers_schedule_all(const schedule *out, const wide *words) {
  return __CPROVER_w_ok(out, sizeof *out) && __CPROVER_w_ok(words, 16 * sizeof *words);
}

/* What lies at a lane's place afterwards. */
static fips_inputs promises_schedule_all(fips_block block) {
  return fips_schedule(block);
}

static bool covers_plain_block(const uint32_t *inputs) {
  return __CPROVER_r_ok(inputs, LANE_ROOM * sizeof *inputs);
}

static fips_state promises_plain_block(fips_state state, fips_inputs inputs) {
  return fips_add(fips_rounds(state, inputs), state);
}

static bool covers_fed_rounds(const uint32_t *inputs) {
  return __CPROVER_r_ok(inputs, GROUP_ROOM * sizeof *inputs);
}

/* For each lane of the group. */
static fips_state promises_fed_rounds(fips_state state, fips_inputs inputs) {
  return fips_rounds_from(4, state, inputs);
}

/* A caller never looks at a schedule. So to its proof, a lane's place stands for what was promised
 * of it, as long as one arbitrary word of the schedule has not changed. */
static const schedule *scheduled;
static uint16_t watched_index;
static uint32_t watched_input;
schedule nondet_schedule(void);

static void make_schedule(schedule *out, wide words[16]) {
  CHECK(covers_schedule_all(out, words), "there is room for a schedule");
  for (size_t i = 0; i < 16; i++) {
    words[i] = nondet_wide();
  }
  *out = nondet_schedule();
  scheduled = out;
  watched_index = any_up_to(32 * SCHEDULE_ROW - 1);
  watched_input = out->words[watched_index];
}

static void check_place(const uint32_t *inputs, size_t lane) {
  CHECK(lane < WIDE_LANES && inputs == scheduled->words + schedule_place(lane),
        "it is that lane's place");
  CHECK(scheduled->words[watched_index] == watched_input, "the schedule is as it was made");
}

#ifdef LOOMA_HASH_PAIRED_H
__m128i stub_paired_choose(__m128i x0, __m128i x1, __m128i x2) {
  return (__m128i){CH(x0[0], x1[0], x2[0]), MAJ(x0[1], x1[1], x2[1]), nondet_u32(), nondet_u32()};
}

__m128i stub_paired_step(__m128i x0, __m128i x1, __m128i x2, __m128i x3, uint32_t input) {
  return (__m128i){fips_new_e(x1[1], x0[0], x1[0], x2[0], x3[0], input),
                   fips_new_a(x0[1], x1[1], x2[1], x3[1], x1[0]), nondet_u32(), nondet_u32()};
}

#define PLAIN_STATE(s)                                                                             \
  ((fips_state){(s).x[2][1], (s).x[1][1], (s).x[0][1], (s).x[3][1], (s).x[0][0], (s).x[3][0],      \
                (s).x[2][0], (s).x[1][0]})

static plain_state plain_state_of(fips_state s) {
  return (plain_state){{{s.e, s.c, nondet_u32(), nondet_u32()},
                        {s.h, s.b, nondet_u32(), nondet_u32()},
                        {s.g, s.a, nondet_u32(), nondet_u32()},
                        {s.f, s.d, nondet_u32(), nondet_u32()}}};
}
#else
#define PLAIN_STATE(s) STATE_OF((s).words)

static plain_state plain_state_of(fips_state s) {
  return (plain_state){{s.a, s.b, s.c, s.d, s.e, s.f, s.g, s.h}};
}
#endif

plain_state nondet_plain_state(void);

#endif
