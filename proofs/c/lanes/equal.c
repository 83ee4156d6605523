/* The code that deals chains to lanes, with only the kernel abstract. */
#include "list.h"
#include "terms.h"
#include "trace.h"

static uint8_t *object; /* the values, or the row that holds them */
static uint16_t values_at;
static trace lane_trace; /* of the watched chain */

/* The two bytes of the watched chain's value that are followed. */
static uint16_t input_at, output_at;

/* What select_chains.property proves. */
uint8_t stub_select_chains(uint16_t *chains, uint8_t count, const looma_params *params,
                           const uint8_t *starts, size_t from, unsigned step) {
  chain_list list = {chains, __CPROVER_OBJECT_SIZE(chains) / sizeof *chains, count};
  CHECK(__CPROVER_POINTER_OFFSET(chains) == 0 &&
            covers_select_chains(list, params, starts, from, watched_chain),
        "the selection is one that its proof covers");
  bool was_listed = has(list, watched_chain);
  for (size_t i = 0; i < list.room; i++) {
    chains[i] = nondet_u16();
  }
  list.count = nondet_u8();
  ASSUME(promises_select_chains(list, count, from, watched_chain, was_listed,
                                starts[watched_chain] <= step));
  return list.count;
}

static void check_call(const looma_lanes *lanes) {
  CHECK(covers_looma_compress_lanes(lanes, CHAINS, watched_chain),
        "the kernels' proofs cover the call");
  CHECK(lanes->n == N && lanes->values == object + values_at, "the kernel gets the values");
  CHECK(lanes->midstate == hasher.midstate, "a lane starts from the midstate");
}

/* The byte of the watched chain's value that lands at the watched position of its block, if any. */
static size_t input_byte(void) {
  return (uint16_t)(watched_position - LOOMA_LANE_VALUE_AT) % N;
}

/* The kernel as backend.h describes it, but it writes no value: each new state of a large object
 * costs the solver all its bytes, and prove/stale.py shows that lanes.c reads none. The watched
 * chain's result stays in its trace. For the serial lane, the row's arbitrary values stand for the
 * final ones, as none changes once it is hashed. */
void stub_looma_compress_lanes(const looma_backend *backend, const looma_lanes *lanes) {
  CHECK(backend == hasher.backend, "the kernel is the hasher's");
  check_call(lanes);
  if (lanes->serial_count > 0) {
    stub_looma_compress(backend, lanes->serial_state, lanes->serial_blocks, lanes->serial_count);
  }

  uint8_t byte =
      lane_byte(lanes, watched_chain, watched_position % LOOMA_BLOCK_BYTES, object[input_at]);
  if (has(list_of(lanes), watched_chain)) {
    CHECK(values_at + watched_chain * N >= serial_trace.size,
          "no value is replaced while or after the serial lane reads it");
    CHECK(lane_trace.size == 0, "a chain gets one lane");
    lane_trace.size = LOOMA_BLOCK_BYTES;
    lane_trace.byte = byte;
  }
}

static uint8_t *start_lanes(uint16_t size, uint16_t offset) {
  object = any_large(size);
  values_at = offset;
  input_at = (uint16_t)(offset + watched_chain * N + input_byte());
  output_at = (uint16_t)(offset + WATCHED_OFFSET);
  for (size_t i = 0; i < LOOMA_STATE_WORDS; i++) {
    lane_trace.state[i] = nondet_u32();
  }
  return object;
}

static uint8_t *step_chains_values(size_t size) {
  return start_lanes(size, 0);
}

static uint8_t *finish_chains_row(size_t size) {
  return start_lanes(size, LOOMA_ADDRESS_BYTES);
}

static void remember_value(const uint8_t *values) {
  CHECK(values == object + values_at, "the terms are about these values");
  value_before = ANY_BYTES(N);
  value_before[input_byte()] = object[input_at];
  value_before[watched_byte] = object[output_at];
}

static u32 spec_value_before(void) {
  compared_trace = &lane_trace;
  return spec_input(value_before, N);
}

static u32 spec_ends(const uint8_t *values) {
  compared_trace = &serial_trace;
  return spec_input(values, WOTS_BYTES);
}

static uint8_t byte_at(const uint8_t *values, uint16_t at) {
  CHECK(values == object + values_at && at == WATCHED_OFFSET, "the terms ask for the watched byte");
  CHECK(object[output_at] == value_before[watched_byte], "only the kernel writes to a value");
  return lane_trace.size > 0 ? digest_byte(lane_trace.state, watched_byte) : object[output_at];
}

#include "calls.inc"

void equal_step_chains(void) {
  start_tracing();
  const call_looma_step_chains call = draw_looma_step_chains();
  run_looma_step_chains(&call);
  check_looma_step_chains(&call);
  REACHABLE(lane_trace.size > 0 && watched_chain == CHAINS - 1);
}

void equal_finish_chains(void) {
  start_tracing();
  const call_looma_finish_chains call = draw_looma_finish_chains();
  run_looma_finish_chains(&call);
  check_looma_finish_chains(&call);
  REACHABLE(lane_trace.size > 0 && watched_chain == CHAINS - 1);
}
