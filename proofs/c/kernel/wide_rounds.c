/* The 64 rounds, in vectors and in general registers, come in the standard's order. */
#define UNKNOWN_ROUNDS
#include "kernel.h"

#include SOURCE_OF(ISA)

#include "wide_stubs.h"

void kernel_wide_rounds(void) {
  start();
  watched_lane = any_up_to(WIDE_LANES - 1);
  wide_lanes v = nondet_wide_lanes();
  ASSUME(covers_wide_rounds(&v));
  fips_state expected;
  RECORD(expected = LANE_WORK(v, watched_lane));
  wide_rounds(&v);
  CHECK(same_state(TURNED_STATE(v.state, 0, [watched_lane]), expected),
        "the rounds are the standard's");
  REACHABLE(true);
}

static bool covers_schedule_row(const uint32_t *row) {
  return __CPROVER_w_ok(row, SCHEDULE_ROW * sizeof *row);
}

/* `held` is what lies at the lane's place in the row. */
static bool promises_schedule_row(const uint32_t held[2], wide even, wide odd, size_t lane) {
  return (held[0] == even[lane]) & (held[1] == odd[lane]);
}

void kernel_schedule_row(void) {
  start();
  uint32_t row[SCHEDULE_ROW];
  const wide even = any_wide(), odd = any_wide();
  ASSUME(covers_schedule_row(row));
  schedule_row(row, even, odd);
  for (size_t lane = 0; lane < WIDE_LANES; lane++) {
    CHECK(promises_schedule_row(row + schedule_place(lane), even, odd, lane), "both are in place");
  }
  REACHABLE(true);
}

/* What the watched lane's place holds, row by row. */
static fips_inputs written;
static size_t rows;

void stub_schedule_row(uint32_t *row, wide even, wide odd) {
  CHECK(covers_schedule_row(row) && row == scheduled->words + rows * SCHEDULE_ROW, "it is the next row");
  const uint32_t held[2] = {even[watched_lane], odd[watched_lane]};
  CHECK(promises_schedule_row(held, even, odd, watched_lane), "the stub keeps to the proof");
  written.kw[2 * rows] = held[0], written.kw[2 * rows + 1] = held[1];
  rows++;
}

void kernel_schedule_all(void) {
  start();
  watched_lane = any_up_to(WIDE_LANES - 1);
  wide_lanes v = nondet_wide_lanes();
  fips_inputs expected;
  RECORD(expected = fips_schedule(LANE_BLOCK(v.words, watched_lane)));
  schedule out;
  scheduled = &out, rows = 0;
  const size_t index = any_up_to(32 * SCHEDULE_ROW - 1);
  const uint32_t held = out.words[index];
  schedule_all(&out, v.words);
  CHECK(rows == 32 && out.words[index] == held, "schedule_row alone fills the schedule");
  for (size_t t = 0; t < 64; t++) {
    CHECK(written.kw[t] == expected.kw[t], "the inputs are the standard's");
  }
  REACHABLE(true);
}
