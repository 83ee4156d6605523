/* Without SHA-NI, up to a vector's worth of serial blocks are gathered, and compressed in turn. */
#define UNKNOWN_WORK
#define OWN_MEMORY
#include "kernel.h"

#include SOURCE_OF(ISA)

#include "journal.h"
#include "wide_stubs.h"

void stub_schedule_all(schedule *out, wide words[16]) {
  CHECK(loads == 4 * WIDE_LANES && stores == 0, "each lane loads one block");
  for (size_t part = 0; part < 4; part++) {
    const wide w0 = words[4 * part], w1 = words[4 * part + 1], w2 = words[4 * part + 2],
               w3 = words[4 * part + 3];
    for (size_t lane = 0; lane < WIDE_LANES; lane++) {
      const void *address = entry_address[entry_of(lane, part)];
      const __m128i bytes = entry_bytes[entry_of(lane, part)];
      const size_t number = lane < serial_total ? lane : serial_total - 1;
      CHECK(__CPROVER_same_object(address, serial) &&
                __CPROVER_POINTER_OFFSET(address) == 64 * number + 16 * part,
            "each block is in its lane, and further lanes repeat the last");
      CHECK((w0[lane] == SWAPPED(bytes[0])) & (w1[lane] == SWAPPED(bytes[1])) &
                (w2[lane] == SWAPPED(bytes[2])) & (w3[lane] == SWAPPED(bytes[3])),
            "the words are big-endian");
    }
  }
  make_schedule(out, words);
}

plain_state stub_plain_block(plain_state state, const uint32_t *inputs) {
  check_place(inputs, serial_done);
  CHECK(covers_plain_block(inputs) && same_state(PLAIN_STATE(state), due),
        "it is that lane's turn");
  return plain_state_of(next_blocks(1));
}

/* So the stub above may take the standard's next state for the two callees' result. */
static void check_two_steps_compress(void) {
  const fips_state before = due = nondet_state();
  const fips_inputs inputs = promises_schedule_all(next_block());
  CHECK(same_state(promises_plain_block(before, inputs), due), "they make one compression");
}

void kernel_plain_blocks(void) {
  start();
  check_two_steps_compress();
  scheduled = NULL, loads = stores = 0;
  PROVE_SERIAL(plain_blocks);
  CHECK(loads == 4 * WIDE_LANES && stores == 0, "nothing more is loaded or stored");
  REACHABLE(serial_total == WIDE_LANES);
}
