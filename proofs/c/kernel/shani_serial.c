/* SHA-NI compresses any number of blocks in turn. */
#define UNKNOWN_WORK
#include "kernel.h"

/* clang-format off */
#define LOOMA_SERIAL_INVARIANT(s, done, count)                                                     \
  __CPROVER_assigns(done, s, serial_done, due, recording, fact,                                    \
    __CPROVER_object_whole(rounds_known), __CPROVER_object_whole(rounds_arguments),                \
    __CPROVER_object_whole(rounds_results))                                                        \
  __CPROVER_loop_invariant(done <= count && serial_done == done &&                                 \
    s.abef[3] == due.a && s.abef[2] == due.b && s.cdgh[3] == due.c && s.cdgh[2] == due.d &&        \
    s.abef[1] == due.e && s.abef[0] == due.f && s.cdgh[1] == due.g && s.cdgh[0] == due.h)          \
  __CPROVER_decreases(count - done)
/* clang-format on */

#include "hash/shani.c"

#include "shani_stubs.h"

void kernel_shani_serial(void) {
  start();
  PROVE_SERIAL(looma_shani_compress);
  CHECK(looma_backend_shani.compress == looma_shani_compress, "the table has this function");
  REACHABLE(serial_total > 1000);
}
