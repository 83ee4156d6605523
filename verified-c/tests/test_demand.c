/* Batches that follow demand. */
#include "support/world.h"

#include "core/record.h"
#include "signer/signer.h"

enum { QUIET_BYTES = 2000000, FULL_BATCH = 1024 };

static uint64_t count(looma_signer *signer, looma_signer_counter counter) {
  return looma_signer_count(signer, counter);
}

static void note_size(void *size, looma_span record, looma_span group_id) {
  (void)group_id;
  *(size_t *)size = record.length;
}

static looma_signer *following_signer(world *w) {
  looma_signer *signer = world_signer(w, w->alice, 10);
  assert_ok(looma_signer_set(signer, LOOMA_SIGNER_FOLLOW_DEMAND, 1));
  return signer;
}

/* The refill gets its turn after every `step` signatures, each of which must find a key. */
static void sign_many(looma_signer *signer, unsigned signatures, unsigned step) {
  for (unsigned i = 0; i < signatures; i++) {
    if (i % step == 0) {
      assert_ok(looma_signer_refill(signer));
    }
    world_sign(signer, LOOMA_DUAL);
  }
  assert_ok(looma_signer_refill(signer));
}

static void test_a_quiet_signer_holds_under_2_mb_and_publishes_small_records(void **state) {
  world *w = *state;
  looma_signer *signer = following_signer(w);
  size_t record_bytes = 0;
  looma_signer_publish_to(signer, note_size, &record_bytes);
  /* Idle for two lifetimes, then a signature every two seconds. */
  for (unsigned second = 0; second < 3000; second++, w->now++) {
    sign_many(signer, second >= 2400 && second % 2 == 0, 1);
    assert_uint_in_range(count(signer, LOOMA_SIGNER_MEMORY), 1, QUIET_BYTES);
    assert_uint_in_range(count(signer, LOOMA_SIGNER_KEYS_READY), 16, 64);
    assert_uint_in_range(record_bytes, 1, 8000);
  }
  looma_signer_free(signer);
}

static void note_lifetime(void *lifetime, looma_span record, looma_span group_id) {
  (void)group_id;
  looma_record_view view;
  looma_header header;
  assert_int_equal(looma_decode_record(&view, &header, record), LOOMA_ACCEPTED);
  *(uint64_t *)lifetime = header.valid_to - header.valid_from;
}

/* A tenth of what a bare signer holds, which is two full batches. */
static void test_ten_signatures_a_second_take_3_8_mb_on_average(void **state) {
  world *w = *state;
  looma_signer *signer = following_signer(w);
  uint64_t sum = 0;
  for (unsigned second = 0; second < 248; second++, w->now++) {
    sign_many(signer, 10, 10);
    sum += second >= 120 ? count(signer, LOOMA_SIGNER_MEMORY) : 0;
  }
  assert_uint_in_range(sum / 128, 1, 3800000);
  looma_signer_free(signer);
}

static void test_only_a_batch_that_will_soon_be_used_up_has_a_short_life(void **state) {
  world *w = *state;
  looma_signer *signer = following_signer(w), *bare = world_signer(w, w->alice, 5);
  uint64_t lifetime = 0;
  looma_signer_publish_to(signer, note_lifetime, &lifetime);
  sign_many(signer, 17, 1);
  assert_int_equal(lifetime, 1200);
  sign_many(signer, 64, 1);
  assert_int_equal(lifetime, 360);
  looma_signer_publish_to(bare, note_lifetime, &lifetime);
  sign_many(bare, 81, 1);
  assert_int_equal(lifetime, 1200);
  looma_signer_free(signer);
  looma_signer_free(bare);
}

static void test_a_burst_reaches_full_batches_in_few_steps_and_never_runs_dry(void **state) {
  looma_signer *signer = following_signer(*state);
  sign_many(signer, 2 * FULL_BATCH, 16);
  assert_true(count(signer, LOOMA_SIGNER_KEYS_READY) >= FULL_BATCH);
  assert_uint_in_range(count(signer, LOOMA_SIGNER_BATCHES_MADE), 6, 12);
  looma_signer_free(signer);
}

static void test_signatures_that_found_no_key_count_as_demand(void **state) {
  looma_signer *signer = following_signer(*state);
  signature made;
  for (unsigned i = 0; i < FULL_BATCH; i++) {
    assert_status(looma_sign(signer, NO_BYTES, LOOMA_DUAL, NO_BYTES, made.bytes, sizeof made.bytes,
                             &made.length),
                  LOOMA_ERROR_POOL_EMPTY);
  }
  assert_ok(looma_signer_refill(signer));
  assert_int_equal(count(signer, LOOMA_SIGNER_KEYS_READY), FULL_BATCH);
  assert_int_equal(count(signer, LOOMA_SIGNER_BATCHES_MADE), 1);
  looma_signer_free(signer);
}

static void test_the_memory_of_a_burst_is_given_back_within_six_minutes(void **state) {
  world *w = *state;
  looma_signer *signer = following_signer(w);
  sign_many(signer, 2 * FULL_BATCH, 16);
  for (unsigned second = 0; second < 360; second++, w->now++) {
    assert_ok(looma_signer_refill(signer));
    assert_true(count(signer, LOOMA_SIGNER_KEYS_READY) >= (second < 30 ? FULL_BATCH : 16));
  }
  assert_uint_in_range(count(signer, LOOMA_SIGNER_MEMORY), 1, QUIET_BYTES);
  looma_signer_free(signer);
}

static void test_the_signer_after_a_rotation_starts_as_large_as_the_one_before(void **state) {
  looma_signer *signer = following_signer(*state), *heir = following_signer(*state);
  sign_many(signer, 300, 16);
  looma_signer_inherit_demand(heir, signer);
  assert_ok(looma_signer_refill(heir));
  assert_int_equal(count(heir, LOOMA_SIGNER_KEYS_READY), 256);
  looma_signer_free(signer);
  looma_signer_free(heir);
}

static void test_batches_grow_no_further_than_the_budget_allows(void **state) {
  looma_signer *signer = following_signer(*state);
  assert_ok(looma_signer_set(signer, LOOMA_SIGNER_MEMORY_BUDGET, 3000000));
  for (unsigned i = 0; i < 500; i++) {
    looma_signer_refill(signer);
    world_sign(signer, LOOMA_DUAL);
    assert_true(count(signer, LOOMA_SIGNER_MEMORY) <= 3000000);
  }
  looma_signer_free(signer);
}

static void test_a_refill_threshold_is_kept_by_a_quiet_signer_too(void **state) {
  looma_signer *signer = following_signer(*state);
  assert_ok(looma_signer_set(signer, LOOMA_SIGNER_REFILL_BELOW, 200));
  assert_ok(looma_signer_refill(signer));
  assert_int_equal(count(signer, LOOMA_SIGNER_KEYS_READY), 256);
  assert_int_equal(count(signer, LOOMA_SIGNER_BATCHES_MADE), 2);
  looma_signer_free(signer);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      world_test(test_a_quiet_signer_holds_under_2_mb_and_publishes_small_records),
      world_test(test_ten_signatures_a_second_take_3_8_mb_on_average),
      world_test(test_only_a_batch_that_will_soon_be_used_up_has_a_short_life),
      world_test(test_a_burst_reaches_full_batches_in_few_steps_and_never_runs_dry),
      world_test(test_signatures_that_found_no_key_count_as_demand),
      world_test(test_the_memory_of_a_burst_is_given_back_within_six_minutes),
      world_test(test_the_signer_after_a_rotation_starts_as_large_as_the_one_before),
      world_test(test_batches_grow_no_further_than_the_budget_allows),
      world_test(test_a_refill_threshold_is_kept_by_a_quiet_signer_too),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
