/* Shows that compressions in the C are one SHA-256 call of the spec, whatever compression does.
 *
 * The C goes first. Each compression must start from the last one's result, the first from the
 * midstate, and gives an arbitrary result. Then the spec's message must be the seed block, for
 * which the midstate stands (hasher_init.equal), and the rest, once padded, must be the blocks that
 * the C compressed. The last result is then its digest. */
#ifndef LOOMA_PROOFS_TRACE_H
#define LOOMA_PROOFS_TRACE_H

#include "../backend/terms.h"
#include "hashing.h"

typedef struct {
  uint32_t state[LOOMA_STATE_WORDS];
  size_t size;  /* of what was compressed */
  uint8_t byte; /* the one at watched_position */
} trace;

static uint16_t watched_position;
static trace serial_trace;
static const trace *compared_trace = &serial_trace;

static void start_trace(trace *traced) {
  for (size_t i = 0; i < LOOMA_STATE_WORDS; i++) {
    traced->state[i] = hasher.midstate[i];
  }
}

static void start_tracing(void) {
  start();
  start_trace(&serial_trace);
  watched_position = nondet_u16();
}

void stub_looma_compress(const looma_backend *backend, uint32_t *state, const uint8_t *blocks,
                         size_t count) {
  size_t size = count * LOOMA_BLOCK_BYTES;
  CHECK(backend == hasher.backend && covers_looma_compress(state, blocks, count),
        "the kernels' proofs cover the call");
  for (size_t i = 0; i < LOOMA_STATE_WORDS; i++) {
    CHECK(state[i] == serial_trace.state[i], "a compression starts from the last one's result");
    state[i] = serial_trace.state[i] = nondet_u32();
  }
  if (serial_trace.size <= watched_position && watched_position < serial_trace.size + size) {
    serial_trace.byte = blocks[watched_position - serial_trace.size];
  }
  serial_trace.size += size;
}

/* One byte of what the spec reads. Indexing its whole memory would cost the solver far more. */
static uint8_t spec_byte(u32 address, u32 size, uint16_t at) {
  const uint8_t *bytes = spec_reads(address, size);
  if (size > LOOMA_BLOCK_BYTES) {
    return bytes[at];
  }
  uint8_t byte = 0;
  for (uint16_t i = 0; i < size; i++) {
    byte = i == at ? bytes[i] : byte;
  }
  return byte;
}

void IMPORT(sha256, u32 seed, u32 address, u32 input, u32 input_size) {
  uint8_t in_seed = (uint8_t)any_up_to(LOOMA_BLOCK_BYTES - 1);
  CHECK(spec_byte(seed, LOOMA_BLOCK_BYTES, in_seed) ==
            (in_seed < N ? BYTE_OF(seed_words, in_seed) : 0),
        "the spec's first block is the midstate's");

  uint64_t size = LOOMA_BLOCK_BYTES + LOOMA_ADDRESS_BYTES + input_size;
  uint16_t at = watched_position;
  CHECK(LOOMA_BLOCK_BYTES + compared_trace->size == padded_size(size),
        "the C compresses as many blocks as the spec's message has");
  if (at < compared_trace->size) {
    uint8_t expected = padding_byte(size, LOOMA_BLOCK_BYTES + at);
    if (at < LOOMA_ADDRESS_BYTES) {
      expected = spec_byte(address, LOOMA_ADDRESS_BYTES, at);
    } else if (at < LOOMA_ADDRESS_BYTES + input_size) {
      expected = spec_byte(input, input_size, at - LOOMA_ADDRESS_BYTES);
    }
    CHECK(compared_trace->byte == expected, "the C compresses the spec's message");
  }
}

u64 IMPORT(digest_word, u32 i) {
  u64 word = 0;
  for (size_t j = 0; j < 8; j++) {
    word |= (u64)digest_byte(compared_trace->state, 8 * i + j) << 8 * j;
  }
  return word;
}

#endif
