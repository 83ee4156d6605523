/* The functions that take the whole of `given`, advance all of its chains, and compress so many
 * blocks of its serial lane. Each one's stub and proof come from one text. */
#ifndef LOOMA_PROOFS_KERNEL_LANES_TERMS_H
#define LOOMA_PROOFS_KERNEL_LANES_TERMS_H

#include "lanes.h"

#define LANES_TERMS(f, parameters, arguments, condition, blocks)                                   \
  static bool covers_##f parameters {                                                              \
    return lanes == &given && (condition);                                                         \
  }                                                                                                \
  static void promises_##f(void) {                                                                 \
    check_progress(true, blocks);                                                                  \
  }                                                                                                \
  void stub_##f parameters {                                                                       \
    CHECK(covers_##f arguments, "the arguments are those of its proof");                           \
    check_progress(false, 0);                                                                      \
    note_advanced(watched_is_listed);                                                              \
    put_state(serial_state, next_blocks(blocks));                                                  \
    promises_##f();                                                                                \
  }

#define PROVE_LANES(f, ...) (ASSUME(covers_##f(__VA_ARGS__)), f(__VA_ARGS__), promises_##f())

/* For a back end's own call, which may assume nothing more. */
#define PROVE_ENTRY(f)                                                                             \
  (CHECK(covers_##f(&given), "any lanes will do"), PROVE_LANES(f, &given), check_lanes())

#define LANES const looma_lanes *lanes

LANES_TERMS(compress_lanes_of, (LANES, size_t n), (lanes, n), n == N, serial_total)
LANES_TERMS(looma_shani_avx_compress_lanes, (LANES), (lanes), true, serial_total)
LANES_TERMS(compress_in_turn, (LANES), (lanes), true, serial_total)
LANES_TERMS(wide_chains, (LANES), (lanes), true, 0)
LANES_TERMS(fed_chains, (LANES, size_t n), (lanes, n), n == N && given.count > 0, 0)
LANES_TERMS(compress_sixteen, (LANES, size_t n, size_t count), (lanes, n, count),
            n == N && count == N / 4 && given.count > 0 && serial_total >= count, N / 4)

#endif
