/* The terms of shani_share and shani_finish, which two kernels use. */
#ifndef LOOMA_PROOFS_SHANI_COMMON_H
#define LOOMA_PROOFS_SHANI_COMMON_H

/* What every chain of the call starts from. */
static shani_common expected;

static void expect_common(void) {
  expected.midstate = stub_shani_load_state(midstate);
  expected.shared = promises_shani_start(expected.midstate, block_at(block));
  stub_shani_quad(&expected.shared, 0);
}

shani_common stub_shani_share(const looma_lanes *lanes) {
  CHECK(lanes == &given, "the lanes are passed on");
  return expected;
}

static bool covers_shani_finish(const shani_common *common, const uint8_t *to, size_t chain,
                                size_t n, fips_state last) {
  const shani_state from = common->midstate;
  return same_state(SHANI_STATE(from), STATE_OF(midstate)) & (to == values) & (n == N) &
         may_advance(chain) & (!is_watched(chain) | same_state(last, watched_last));
}

static bool promises_shani_finish(size_t chain, bool was_stored) {
  return has_advanced(was_stored | is_watched(chain));
}

#endif
