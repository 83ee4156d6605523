/* The AVX-512 kernels that use SHA-NI too share out chains and serial blocks as backend.h says. */
#define UNKNOWN_WORK
#define OWN_MEMORY
#include "kernel.h"

#include "hash/avx512.c"

#include "lanes_terms.h"
#include "shani_stubs.h"
#include "wide_stubs.h"

#include "wide_groups.h"

void kernel_avx512_in_turn(void) {
  any_lanes();
  CHECK(looma_backend_avx512.compress == looma_shani_compress &&
            looma_backend_avx512.compress_lanes == compress_in_turn,
        "the table has these functions");
  PROVE_ENTRY(compress_in_turn);
  REACHABLE(watched_is_listed && given.count == 16 && serial_total > 1000);
}

void stub_run_woven(wide_lanes *v, shani_state *state, const uint8_t *block, size_t count) {
  CHECK(covers_run_woven(count), "the weave has such a count");
  stub_wide_rounds(v);
  *state = promises_run_woven(*state, block, count);
}

void kernel_avx512_sixteen(void) {
  any_wide_lanes();
  PROVE_LANES(compress_sixteen, &given, N, N / 4);
  REACHABLE(watched_is_listed && given.count == 11 && serial_total > 1000);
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

void kernel_avx512_fed(void) {
  any_lanes();
  CHECK(looma_backend_avx512_fed.compress == looma_shani_compress &&
            looma_backend_avx512_fed.compress_lanes == compress_fed,
        "the table has these functions");
  compress_fed(&given);
  check_lanes();
  REACHABLE(watched_is_listed && given.count == 16 && serial_total == 0);
}
