/* Which peers an endpoint fetches for, as windows of ten seconds pass. */
#include "keydist/client/peers.h"

#include <cmocka.h>
#include <string.h>

enum { WINDOW_MS = 10000, WINDOWS_AN_HOUR = 360, RECORD_BYTES = 7600 };

static const uint8_t owner[TOPIC_BYTES] = {1};
static peer_table table;
static int64_t now;
static uint64_t fetched_bytes;

static int begin(void **state) {
  (void)state;
  peers_destroy(&table);
  memset(&table, 0, sizeof table);
  fetched_bytes = 0;
  table.capacity = 8;
  table.bytes_per_signature = 8192;
  return (int)peers_init(&table);
}

/* Gives the percentage of the time for which the owner's records were fetched. */
static unsigned run(unsigned hours, unsigned records_an_hour, unsigned signatures_an_hour) {
  unsigned windows = hours * WINDOWS_AN_HOUR, fetching = 0;
  for (unsigned at = 0, records = 0, signatures = 0; at < windows; at++, now += WINDOW_MS) {
    for (; signatures * WINDOWS_AN_HOUR <= at * signatures_an_hour; signatures++) {
      peers_meet(&table, owner, true, now);
    }
    for (; records * WINDOWS_AN_HOUR <= at * records_an_hour; records++) {
      peers_charge(&table, owner, RECORD_BYTES);
      fetched_bytes += peers_fetched_for(&table) * RECORD_BYTES;
    }
    fetching += peers_fetched_for(&table);
    peers_end_window(&table, now);
  }
  return 100 * fetching / windows;
}

static void test_a_peer_with_few_records_is_fetched_for_however_rarely_it_signs(void **state) {
  (void)state;
  assert_int_equal(run(12, 20, 2), 100);
}

static void test_a_peer_that_signs_once_for_each_record_is_fetched_for(void **state) {
  (void)state;
  assert_int_equal(run(12, 720, 720), 100);
}

static void test_a_peer_whose_records_go_unused_is_tried_ever_more_rarely(void **state) {
  (void)state;
  assert_uint_in_range(run(3, 720, 12), 5, 20);
  run(48, 720, 12);
  assert_int_equal(run(48, 720, 12), 0);
}

static void test_a_pause_ends_when_the_peer_signs_more(void **state) {
  (void)state;
  run(48, 720, 12);
  assert_uint_in_range(run(1, 720, 3600), 85, 100);
}

static void test_a_pause_ends_when_the_records_have_become_fewer(void **state) {
  (void)state;
  run(1, 720, 12);
  run(4, 20, 12);
  assert_int_equal(run(2, 20, 12), 100);
}

static void test_the_trials_of_a_busy_peer_cost_no_more_than_its_free_share(void **state) {
  (void)state;
  enum { RECORDS_AN_HOUR = 5000, HOURS = 72, FREE_BYTES_AN_HOUR = 55 * 3600 };
  run(HOURS, RECORDS_AN_HOUR, 12);
  assert_uint_in_range(fetched_bytes, 1,
                       HOURS * FREE_BYTES_AN_HOUR + RECORDS_AN_HOUR / 6 * RECORD_BYTES);
}

static void test_a_followed_peer_is_never_paused(void **state) {
  (void)state;
  run(1, 720, 12);
  assert_true(peers_configure(&table, owner, now));
  assert_int_equal(run(3, 720, 12), 100);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_setup(test_a_peer_with_few_records_is_fetched_for_however_rarely_it_signs,
                             begin),
      cmocka_unit_test_setup(test_a_peer_that_signs_once_for_each_record_is_fetched_for, begin),
      cmocka_unit_test_setup(test_a_peer_whose_records_go_unused_is_tried_ever_more_rarely, begin),
      cmocka_unit_test_setup(test_a_pause_ends_when_the_peer_signs_more, begin),
      cmocka_unit_test_setup(test_a_pause_ends_when_the_records_have_become_fewer, begin),
      cmocka_unit_test_setup(test_the_trials_of_a_busy_peer_cost_no_more_than_its_free_share,
                             begin),
      cmocka_unit_test_setup(test_a_followed_peer_is_never_paused, begin),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
