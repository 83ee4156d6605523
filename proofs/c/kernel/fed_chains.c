/* `avx512-fed` gives each chain its schedule and its rounds, and stores what they make. */
#define UNKNOWN_PARTS
#define OWN_MEMORY
#include "kernel.h"

#include "hash/avx512.c"

#include "lanes_terms.h"
#include "shani_stubs.h"
#include "wide_stubs.h"

#include "shani_common.h"
#include "wide_groups.h"

static size_t finished; /* lanes */
static fips_state made[WIDE_LANES];

/* Once a schedule is made, the watched lane's rounds are bound to give this. */
void stub_schedule_all(schedule *out, wide words[16]) {
  check_vectors((const wide_lanes *)((const char *)words - offsetof(wide_lanes, words)));
  const shani_state head = expected.shared.state;
  view.state = promises_fed_rounds(SHANI_STATE(head), promises_schedule_all(view.block));
  make_schedule(out, words);
}

/* Each result is arbitrary, and the watched lane's stands for view.state. */
void stub_fed_rounds(shani_state group[FED_GROUP], const uint32_t *inputs) {
  CHECK(covers_fed_rounds(inputs), "the group lies in the schedule");
  for (size_t i = 0; i < FED_GROUP; i++) {
    const shani_state before = group[i], head = expected.shared.state;
    check_place(inputs + schedule_place(i), finished + i);
    CHECK(same_state(SHANI_STATE(before), SHANI_STATE(head)), "four rounds have run");
    made[finished + i] = nondet_state();
    group[i] = shani_state_of(made[finished + i]);
  }
}

/* The watched lane's call, to be judged once. */
static struct {
  bool was_made;
  size_t chain;
} call;

void stub_shani_finish(const shani_common *common, uint8_t *to, size_t chain, size_t n,
                       shani_state state) {
  CHECK(same_state(SHANI_STATE(state), made[finished]), "a lane's result is passed on");
  CHECK(covers_shani_finish(common, to, chain, n, watched_last), "the chain may be replaced");
  call.was_made |= finished == watched_lane;
  call.chain = finished == watched_lane ? chain : call.chain;
  finished++;
  const bool was_stored = is_stored[0];
  note_advanced(is_watched(chain));
  CHECK(promises_shani_finish(chain, was_stored), "the stub keeps to the proof");
}

void kernel_fed_chains(void) {
  any_wide_lanes();
  expect_common();
  scheduled = NULL, finished = 0, call.was_made = false;
  PROVE_LANES(fed_chains, &given, N);
  CHECK(!call.was_made || covers_shani_finish(&expected, values, call.chain, N, view.state),
        "each lane has its chain's result");
  REACHABLE(watched_is_listed && given.count == 13);
}
