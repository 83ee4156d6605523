/* The wide kernels deal chains to their lanes as backend.h says. */
#define UNKNOWN_WORK
#define OWN_MEMORY
#include "kernel.h"

#include SOURCE_OF(ISA)

#include "lanes.h"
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

static size_t any_group(void) {
  any_wide_lanes();
  const size_t first = WIDE_LANES * any_up_to(16 / WIDE_LANES - 1);
  ASSUME(first < given.count);
  return first;
}

void kernel_wide_compress(void) {
  const size_t first = any_group();
  wide_compress(&given, first, N);
  check_progress(group_has_watched(first), 0);
  REACHABLE(watched_is_listed && given.count == 11);
}

void stub_wide_compress(const looma_lanes *lanes, size_t first, size_t n) {
  CHECK(lanes == &given && first < given.count && (first & (WIDE_LANES - 1)) == 0 && n == N,
        "there is such a group");
  const bool is_here = group_has_watched(first);
  CHECK(!is_here || !is_stored[0], "a chain is advanced once");
  note_advanced(is_here);
}

void kernel_wide_chains(void) {
  any_lanes();
  wide_chains(&given);
  check_progress(true, 0);
  REACHABLE(watched_is_listed && given.count == 11);
}

void stub_wide_chains(const looma_lanes *lanes) {
  advance_chains(lanes);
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
