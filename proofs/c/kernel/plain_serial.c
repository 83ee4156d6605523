/* Without SHA-NI, any number of blocks are compressed in turn. */
#define UNKNOWN_WORK
#include "kernel.h"

/* clang-format off */
#define LOOMA_SERIAL_INVARIANT(s, done, count)                                                     \
  __CPROVER_assigns(done, __CPROVER_object_upto(s, 32), serial_done, due)                          \
  __CPROVER_loop_invariant(done <= count && serial_done == done &&                                 \
    s[0] == due.a && s[1] == due.b && s[2] == due.c && s[3] == due.d &&                            \
    s[4] == due.e && s[5] == due.f && s[6] == due.g && s[7] == due.h)                              \
  __CPROVER_decreases(count - done)
/* clang-format on */

#include SOURCE_OF(ISA)

#include "wide_stubs.h"

void kernel_plain_serial(void) {
  start();
  PROVE_SERIAL(plain_compress);
  REACHABLE(serial_total > 1000);
}
