/* Without SHA-NI, up to a vector's worth of serial blocks are gathered, and compressed in turn. */
#define OWN_MEMORY
#include "kernel.h"

#include SOURCE_OF(ISA)

#include "journal.h"
#include "wide_stubs.h"

void stub_schedule_all(schedule *out, wide words[16]) {
  CHECK(loads == 4 * WIDE_LANES && stores == 0, "each lane loads one block");
  for (size_t part = 0; part < 4; part++) {
    const wide w0 = words[4 * part], w1 = words[4 * part + 1], w2 = words[4 * part + 2], w3 = words[4 * part + 3];
    for (size_t lane = 0; lane < WIDE_LANES; lane++) {
      const void *address = entry_address[entry_of(lane, part)];
      const __m128i bytes = entry_bytes[entry_of(lane, part)];
      const size_t number = lane < serial_total ? lane : serial_total - 1;
      CHECK(__CPROVER_same_object(address, serial) && __CPROVER_POINTER_OFFSET(address) == 64 * number + 16 * part,
            "each block is in its lane, and further lanes repeat the last");
      CHECK((w0[lane] == SWAPPED(bytes[0])) & (w1[lane] == SWAPPED(bytes[1])) &
            (w2[lane] == SWAPPED(bytes[2])) & (w3[lane] == SWAPPED(bytes[3])), "the words are big-endian");
    }
  }
  make_schedule(out, words);
}

plain_state stub_plain_block(plain_state state, const uint32_t *inputs) {
  const size_t lane = serial_done;
  check_place(inputs, lane);
  const fips_state due_now = absorbed(PLAIN_STATE(state), serial + 64 * lane, 1);
  return plain_state_of(due_now);
}

void kernel_plain_blocks(void) {
  start();
  scheduled = NULL, loads = stores = 0;
  any_serial(1 + any_up_to(WIDE_LANES - 1));
  const sample byte = any_sample(serial, 64 * serial_total);
  uint32_t state[8];
  put_state(state, due);
  plain_blocks(state, serial, serial_total);
  check_serial(STATE_OF(state));
  CHECK(loads == 4 * WIDE_LANES && stores == 0, "nothing more is loaded or stored");
  check_untouched(byte);
  REACHABLE(serial_total == WIDE_LANES);
}
