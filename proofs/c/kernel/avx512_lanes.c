/* The AVX-512 kernels that use SHA-NI too share out chains and serial blocks as backend.h says. */
#define UNKNOWN_WORK
#define OWN_MEMORY
#include "kernel.h"

#include "hash/avx512.c"

#include "lanes.h"
#include "shani_stubs.h"
#include "wide_stubs.h"

#include "wide_groups.h"

void stub_wide_chains(const looma_lanes *lanes) {
  advance_chains(lanes);
}

void stub_looma_shani_avx_compress_lanes(const looma_lanes *lanes) {
  advance_lanes(lanes);
}

void kernel_avx512_in_turn(void) {
  any_lanes();
  CHECK(looma_backend_avx512.compress == looma_shani_compress &&
            looma_backend_avx512.compress_lanes == compress_in_turn,
        "the table has these functions");
  compress_in_turn(&given);
  check_lanes();
  REACHABLE(watched_is_listed && given.count == 16 && serial_total > 1000);
}

void stub_compress_in_turn(const looma_lanes *lanes) {
  advance_lanes(lanes);
}

void stub_run_woven(wide_lanes *v, shani_state *state, const uint8_t *block, size_t count) {
  CHECK(count == 4 || count == 8, "the weave has such a count");
  stub_wide_rounds(v);
  *state = shani_state_of(absorbed(SHANI_STATE(*state), block, count - 1));
}

/* The terms of compress_sixteen. */
static bool covers_compress_sixteen(const looma_lanes *lanes, size_t n, size_t count) {
  return lanes == &given && n == N && count == N / 4 && given.count > 0 && serial_total >= count;
}

static void promises_compress_sixteen(size_t count) {
  check_progress(true, count);
}

void kernel_avx512_sixteen(void) {
  any_wide_lanes();
  ASSUME(covers_compress_sixteen(&given, N, N / 4));
  compress_sixteen(&given, N, N / 4);
  promises_compress_sixteen(N / 4);
  REACHABLE(watched_is_listed && given.count == 11 && serial_total > 1000);
}

void stub_compress_sixteen(const looma_lanes *lanes, size_t n, size_t count) {
  CHECK(covers_compress_sixteen(lanes, n, count), "there are chains, and blocks to weave");
  advance_chains(lanes);
  put_state(serial_state, absorbed(due, serial, count));
  promises_compress_sixteen(count);
}

void kernel_avx512_woven(void) {
  any_lanes();
  CHECK(looma_backend_avx512_woven.compress == looma_shani_compress &&
            looma_backend_avx512_woven.compress_lanes == compress_woven,
        "the table has these functions");
  compress_woven(&given);
  check_lanes();
  REACHABLE(watched_is_listed && given.count == 11 && serial_total > 1000);
}

void stub_fed_chains(const looma_lanes *lanes, size_t n) {
  CHECK(n == N && given.count > 0, "there are chains");
  advance_chains(lanes);
}

void kernel_avx512_fed(void) {
  any_lanes();
  CHECK(looma_backend_avx512_fed.compress == looma_shani_compress &&
            looma_backend_avx512_fed.compress_lanes == compress_fed,
        "the table has these functions");
  compress_fed(&given);
  check_lanes();
  REACHABLE(watched_is_listed && given.count == 16 && serial_total == 0);
}
