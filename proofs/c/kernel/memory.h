/* Memory as the model's loads and stores see it, and the serial blocks, which have no small bound.
 *
 * The blocks are a real object, so CBMC checks every pointer into them, but only stubs that stand
 * for proved functions know their contents. Any other read gets unrelated bytes, and a write is
 * caught by `check_untouched`. */
#ifndef LOOMA_PROOFS_KERNEL_MEMORY_H
#define LOOMA_PROOFS_KERNEL_MEMORY_H

/* A pebibyte. CBMC's pointers have room for little more. */
#define MOST_BLOCKS ((size_t)1 << 44)

/* `due` is the standard's state after the first `serial_done`. */
static uint8_t *serial;
static size_t serial_total, serial_done;
static fips_state due;

static void any_serial(size_t count) {
  ASSUME(count <= MOST_BLOCKS);
  serial_total = count;
  serial_done = 0;
  serial = ANY_BYTES(64 * count);
  due = nondet_state();
}

static bool are_next(fips_state state, const uint8_t *blocks, size_t count) {
  return same_state(state, due) &&
         (count == 0 ||
          (__CPROVER_same_object(blocks, serial) && count <= serial_total - serial_done &&
           __CPROVER_POINTER_OFFSET(blocks) == 64 * serial_done));
}

/* The standard compresses the next block, whose contents are drawn now. */
static fips_block next_block(void) {
  const fips_block next = nondet_block();
  recording = true, fact = SERIAL_FACT;
  due = fips_compress(due, next);
  recording = false;
  serial_done++;
  return next;
}

/* The same for `count` of them, and with no contents. */
static fips_state next_blocks(size_t count) {
  serial_done += count;
  due = count == 0 ? due : nondet_state();
  return due;
}

#ifndef OWN_MEMORY
static __m128i model_load(const void *from) {
  const uint32_t *words = from;
  return (__m128i){words[0], words[1], words[2], words[3]};
}

static void model_store(void *to, __m128i x) {
  uint32_t *words = to;
  words[0] = x[0], words[1] = x[1], words[2] = x[2], words[3] = x[3];
}
#endif

/* An arbitrary byte of a real object, and what it held. */
typedef struct {
  const uint8_t *at;
  uint8_t held;
} sample;

static sample any_sample(const void *object, size_t size) {
  size_t at = nondet_u64();
  const uint8_t *byte = at < size ? (const uint8_t *)object + at : NULL;
  return (sample){byte, byte == NULL ? 0 : *byte};
}

#define check_untouched(byte)                                                                      \
  CHECK((byte).at == NULL || *(byte).at == (byte).held, "nothing else is written")

#endif
