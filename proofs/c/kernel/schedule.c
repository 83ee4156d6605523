/* A schedule holds the standard's 64 inputs for the block in each lane. */
#include <stdint.h>

/* The function that makes a word is unknown. Here the kernel runs first, and the standard must then
 * ask for the same words in each lane. */
static uint32_t asked_word(uint32_t w16, uint32_t w15, uint32_t w7, uint32_t w2);
#define fips_word asked_word
#define OWN_WORD_STUB
#include "kernel.h"

#include SOURCE_OF(ISA)

#include "wide_stubs.h"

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

static wide from16[48], from15[48], from7[48], from2[48], made[48], evens[32], odds[32];
static size_t calls, rows, asking_lane;
static bool same;

wide stub_wide_word(wide w16, wide w15, wide w7, wide w2) {
  from16[calls] = w16, from15[calls] = w15, from7[calls] = w7, from2[calls] = w2;
  made[calls] = nondet_wide();
  return made[calls++];
}

static uint32_t asked_word(uint32_t w16, uint32_t w15, uint32_t w7, uint32_t w2) {
  const size_t call = calls++, lane = asking_lane;
  same &= (w16 == from16[call][lane]) & (w15 == from15[call][lane]) & (w7 == from7[call][lane]) &
          (w2 == from2[call][lane]);
  return made[call][lane];
}

void stub_schedule_row(uint32_t *row, wide even, wide odd) {
  CHECK(covers_schedule_row(row) && row == scheduled->words + rows * SCHEDULE_ROW,
        "it is the next row");
  evens[rows] = even, odds[rows] = odd;
  rows++;
}

void kernel_schedule_all(void) {
  start();
  wide words[16], before[16];
  for (size_t i = 0; i < 16; i++) {
    before[i] = words[i] = nondet_wide();
  }
  schedule out;
  scheduled = &out, calls = rows = 0;
  const size_t index = any_up_to(32 * SCHEDULE_ROW - 1);
  const uint32_t held = out.words[index];
  ASSUME(covers_schedule_all(&out, words));
  schedule_all(&out, words);
  CHECK(calls == 48 && rows == 32 && out.words[index] == held,
        "every word is made, and schedule_row alone fills the schedule");
  same = true;
  for (asking_lane = 0; asking_lane < WIDE_LANES; asking_lane++) {
    calls = 0;
    const fips_inputs expected = promises_schedule_all(LANE_BLOCK(before, asking_lane));
    for (size_t row = 0; row < 32; row++) {
      same &= promises_schedule_row(expected.kw + 2 * row, evens[row], odds[row], asking_lane);
    }
  }
  CHECK(same, "the inputs are the standard's");
  REACHABLE(true);
}
