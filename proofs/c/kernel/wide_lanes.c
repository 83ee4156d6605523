/* The wide kernels deal chains to their lanes as backend.h says. */
#define UNKNOWN_WORK
#define OWN_MEMORY
#include "kernel.h"

#include SOURCE_OF(ISA)

#include "lanes_terms.h"
#include "wide_stubs.h"

#include "wide_groups.h"

/* Each count and group by itself, so that no index is symbolic. */
void kernel_wide_assign(void) {
  any_lanes();
  const size_t any_count = given.count;
  for (size_t count = 1; count <= 16; count++) {
    for (size_t first = 0; first < count && count == any_count; first += WIDE_LANES) {
      uint32_t chains[WIDE_LANES];
      given.count = count, given.chains = list + 16 - count;
      CHECK(covers_wide_assign(&given, first), "there is such a group");
      wide_assign(chains, &given, first);
      CHECK(promises_wide_assign(chains, first), "the lanes hold the group's chains");
    }
  }
  check_progress(false, 0);
  REACHABLE(list[0] == 65535 && list[1] == 0 && any_count == 16);
}

static bool covers_wide_compress(const looma_lanes *lanes, size_t first, size_t n) {
  return covers_wide_assign(lanes, first) && n == N && !(is_stored[0] && group_has_watched(first));
}

static bool promises_wide_compress(size_t first, bool was_stored) {
  return has_advanced(was_stored | group_has_watched(first));
}

void kernel_wide_compress(void) {
  any_wide_lanes();
  const size_t first = nondet_u64();
  const bool was_stored = watched_is_listed && nondet_bool();
  note_advanced(was_stored);
  ASSUME(covers_wide_compress(&given, first, N));
  wide_compress(&given, first, N);
  CHECK(promises_wide_compress(first, was_stored), "just that group's values are replaced");
  check_progress(is_stored[0], 0);
  REACHABLE(is_stored[0] && !was_stored && given.count == 11);
}

void stub_wide_compress(const looma_lanes *lanes, size_t first, size_t n) {
  CHECK(covers_wide_compress(lanes, first, n), "it is a new group");
  const bool was_stored = is_stored[0];
  note_advanced(group_has_watched(first));
  CHECK(promises_wide_compress(first, was_stored), "the stub keeps to the proof");
}

void kernel_wide_chains(void) {
  any_lanes();
  PROVE_LANES(wide_chains, &given);
  REACHABLE(watched_is_listed && given.count == 11);
}

#define BACKEND_avx2 looma_backend_avx2
#define BACKEND_avx512 looma_backend_avx512_scalar
#define PASTED(a, b) a##b
#define BACKEND_OF(isa) PASTED(BACKEND_, isa)

void kernel_plain_lanes(void) {
  any_lanes();
  CHECK(BACKEND_OF(ISA).compress == plain_compress &&
            BACKEND_OF(ISA).compress_lanes == plain_compress_lanes,
        "the table has these functions");
  plain_compress_lanes(&given);
  check_lanes();
  REACHABLE(watched_is_listed && serial_total > 1000);
}
