/* The functions that compress serial blocks in turn. Each one's stub and proof come from one text.
 */
#ifndef LOOMA_PROOFS_KERNEL_SERIAL_TERMS_H
#define LOOMA_PROOFS_KERNEL_SERIAL_TERMS_H

#define SERIAL_TERMS(f, condition)                                                                 \
  static bool covers_##f(const uint32_t *state, const uint8_t *blocks, size_t count) {             \
    return are_next(STATE_OF(state), blocks, count) && (condition);                                \
  }                                                                                                \
  static bool promises_##f(const uint32_t *state, size_t end) {                                    \
    return serial_done == end && same_state(STATE_OF(state), due);                                 \
  }                                                                                                \
  void stub_##f(uint32_t *state, const uint8_t *blocks, size_t count) {                            \
    CHECK(covers_##f(state, blocks, count), "the blocks are the next ones");                       \
    const size_t end = serial_done + count;                                                        \
    put_state(state, next_blocks(count));                                                          \
    CHECK(promises_##f(state, end), "the stub keeps to the proof");                                \
  }

SERIAL_TERMS(looma_shani_compress, true)
SERIAL_TERMS(plain_compress, true)
#ifdef WIDE_LANES
SERIAL_TERMS(plain_blocks, 1 <= count && count <= WIDE_LANES)
#endif

/* As with a contract, the blocks are an object of their own, with no room on either side. */
#define PROVE_SERIAL(f)                                                                            \
  do {                                                                                             \
    any_serial(nondet_u64());                                                                      \
    const sample byte = any_sample(serial, 64 * serial_total);                                     \
    const uint8_t *blocks = serial_total == 0 ? NULL : serial;                                     \
    uint32_t state[8];                                                                             \
    put_state(state, due);                                                                         \
    ASSUME(covers_##f(state, blocks, serial_total));                                               \
    f(state, blocks, serial_total);                                                                \
    CHECK(promises_##f(state, serial_total), "each block is compressed in turn");                  \
    check_untouched(byte);                                                                         \
  } while (0)

#endif
