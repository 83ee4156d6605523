/* The harness's side of bridge.rs. */
#ifndef LOOMA_PROOFS_MERKLE_SPEC_SIDE_H
#define LOOMA_PROOFS_MERKLE_SPEC_SIDE_H

#include "ledger.h"
#include "parent_terms.h"
#include "stored.h"
#include "terms.h"

/* The watched byte of the spec's node over `leaves`. Nothing is assumed of it. */
uint8_t __CPROVER_uninterpreted_node(uint32_t level, uint32_t index);
#define SPEC_NODE __CPROVER_uninterpreted_node

static uint8_t *leaves;
static u32 leaves_size, leaves_address;
static unsigned known_below = LOOMA_MAX_HEIGHT + 1; /* the levels that the hypothesis covers */
static entry lines[LOOMA_MAX_HEIGHT + 1];

/* Stops CBMC from unwinding the spec's loop over levels for ever. */
static unsigned levels_seen;

static void count_level(void) {
  CHECK(levels_seen < LOOMA_MAX_HEIGHT, "the spec climbs at most 12 levels");
  ASSUME(levels_seen++ < LOOMA_MAX_HEIGHT);
}

static bool is_known(unsigned level, uint32_t index) {
  return level < known_below && ((uint64_t)index + 1 << level) * N <= leaves_size;
}

void IMPORT(known_node, u32 from, u32 size, u32 level, u32 index) {
  CHECK(from == leaves_address && size == leaves_size, "the spec passes its leaves on");
  CHECK(is_known(level, index), "the hypothesis is used for a lower node, whose leaves exist");
  count_level();
  set_result(true, SPEC_NODE(level, index));
}

void IMPORT(hash_values, u32 size, u32 left, u32 right) {
  CHECK(size == 2 * N && address.type == LOOMA_TREE && address.key == 0, "the call is H");
  count_level();
  hash_call(&lines[address.chain_or_height], true, address.step_or_index, left, right);
}

static void remember(uint8_t *to, const uint8_t *value) {
  set_value(to, value[watched_byte]);
  levels_seen = 0;
}

static u32 spec_view(const uint8_t *bytes, size_t size) {
  return spec_input(bytes, size);
}

static u32 spec_leaves(const uint8_t *from, size_t size) {
  CHECK(from == leaves && size == leaves_size, "the terms are about these leaves");
  return leaves_address;
}

static uint8_t *spec_path;

static u32 spec_room(size_t size) {
  return spec_output(spec_path = ANY_BYTES(size), size);
}

static uint8_t spec_wrote(u32 room, uint16_t at) {
  return spec_path[at];
}

static void start_tree(void) {
  start();
  make_room_for_children();
}

/* The leaves are the first `count` values of an object that holds `nodes`. */
static uint8_t *make_leaves(uint32_t count, uint32_t nodes) {
  leaves_size = count * N;
  leaves = ANY_BYTES(nodes * N);
  leaves_address = spec_input(leaves, leaves_size);
  return leaves;
}

static void turn_to_spec(void) {
  entering = false;
  levels_seen = 0;
}

#endif
