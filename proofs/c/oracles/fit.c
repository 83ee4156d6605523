/* The oracles of WOTS+ and the tree, in the proofs of signing, verifying and records, follow from
 * the terms that were proved of those functions.
 *
 * An oracle gives the C and the spec one result, if its checks pass. So here the checks are
 * assumed, for any call of the C and any other call of the spec. The two must then be the very pair
 * that the terms speak of, and the result must be where the terms put it. */
#define LARGE_BUFFERS
#include "compare.h"

#undef CHECK
#define CHECK(condition, claim) ASSUME(condition)
#include "../sign/equal.c"
#undef CHECK
#define CHECK(condition, claim) __CPROVER_assert(condition, claim)

static uint8_t watched_byte, watched_chain;

#include "../merkle/terms.h"
#include "../wots/terms.h"

static looma_batch our_batch;
static shared our_seed, their_seed, their_sk_seed, their_leaves;
static uint8_t their_layer;
static uint64_t their_tree;

u64 IMPORT(their_hasher, u32 field) {
  return field == 0 ? their_seed.address : field == 1 ? their_layer : their_tree;
}

u32 IMPORT(byte_of, u32 value) {
  return spec_reads(value, N)[watched_byte];
}

static const looma_hasher *given_hasher(void) {
  return &our_batch.hasher;
}

static const looma_params *given_params(void) {
  return SUITE;
}

/* hasher_init.equal shows that these two are one. */
static bool same_hasher(const looma_hasher *ours, const looma_hasher *theirs) {
  return SAME_BYTES(our_seed.span.data, their_seed.span.data, N) && their_layer == 0 &&
         their_tree == 0;
}

/* The spec takes the suite from a hasher, which must be the batch's. */
static bool same_params(const looma_params *ours, const looma_params *theirs) {
  return same_hasher(NULL, NULL);
}

static uint8_t byte_at(const uint8_t *object, uint16_t at) {
  return object[at];
}

static u32 spec_view(const uint8_t *bytes, size_t size) {
  return spec_input(bytes, size);
}

static u32 spec_leaves(const uint8_t *from, size_t size) {
  their_leaves = share(key.tree != NULL ? any_large(size) : from, size);
  return their_leaves.address;
}

/* The far end of the spec's stack, as a caller's large buffer is. */
static u32 spec_room(size_t size) {
  return 16;
}

static uint8_t spec_wrote(u32 room, uint16_t at) {
  return wasm_memory[room + at];
}

static void start_fit(void) {
  start();
  watched_byte = (uint8_t)any_up_to(N - 1);
  watched_chain = (uint8_t)any_up_to(CHAINS - 1);
  watched_level = (uint8_t)any_up_to(LOOMA_MAX_HEIGHT - 1);
  our_seed = ANY_SHARED(N);
  their_seed = ANY_SHARED(N);
  their_layer = nondet_u8();
  their_tree = nondet_u64();
  stub_looma_hasher_init(&our_batch.hasher, BACKEND, SUITE, our_seed.span.data);
  leaf = any_node(N);
  root = any_node(N);
}

static void start_signing(void) {
  start_fit();
  plan.params = SUITE;
  plan.header.length = any_up_to(LOOMA_MAX_HEADER_BYTES);
  c_out = any_large(LOOMA_AUTH_PATH_AT(&plan) + LOOMA_MAX_HEIGHT * N);
  key.batch = &our_batch;
  key.index = nondet_u32();
}

static uint8_t *wots_sign_signature(size_t size) {
  return c_out + LOOMA_WOTS_SIG_AT(&plan);
}

static uint8_t *wots_sign_key(size_t size) {
  return any_large(size);
}

static uint8_t *auth_path_path(size_t size) {
  return c_out + LOOMA_AUTH_PATH_AT(&plan);
}

static uint8_t *leaf_from_signature_signature(size_t size) {
  return any_large(size);
}

#include "calls.inc"

void fit_leaf_from_signature(void) {
  start_fit();
  const call_looma_leaf_from_signature ours = draw_looma_leaf_from_signature();
  CHECK(compare_looma_leaf_from_signature(ours, draw_looma_leaf_from_signature()),
        "the result is as promised");
  REACHABLE(ours.index == UINT32_MAX && ours.leaf[watched_byte] == 0xFF);
}

void fit_root_from_path(void) {
  start_fit();
  const call_looma_root_from_path ours = draw_looma_root_from_path();
  CHECK(compare_looma_root_from_path(ours, draw_looma_root_from_path()),
        "the result is as promised");
  REACHABLE(ours.height == LOOMA_MAX_HEIGHT && ours.root[watched_byte] == 0xFF);
}

void fit_root_from_leaves(void) {
  start_fit();
  const call_looma_root_from_leaves ours = draw_looma_root_from_leaves();
  CHECK(compare_looma_root_from_leaves(ours, draw_looma_root_from_leaves()),
        "the result is as promised");
  REACHABLE(ours.height == LOOMA_MAX_HEIGHT && ours.root[watched_byte] == 0xFF);
}

/* These two oracles move only the byte that lands at `watched` in the signature. */
void fit_wots_sign(void) {
  start_signing();
  sk_seed = ANY_SHARED(N);
  wots_sig = any_shared_of(WOTS_BYTES);
  their_sk_seed = ANY_SHARED(N);
  sk_seed_address = their_sk_seed.address;
  key_index = nondet_u32();
  call_looma_wots_sign ours = draw_looma_wots_sign();
  const call_looma_wots_sign theirs = draw_looma_wots_sign();
  key.chains = theirs.key;
  ours.key = nondet_bool() ? ours.key : theirs.key;

  const bool kept = compare_looma_wots_sign(ours, theirs);
  const bool lands = watched == LOOMA_WOTS_SIG_AT(&plan) + WATCHED_OFFSET;
  CHECK(kept || !lands, "the result is as promised");
  CHECK(key.index == key_index && SAME_BYTES(sk_seed.span.data, their_sk_seed.span.data, N),
        "the spec signs with what the stored key was made from");
  REACHABLE(lands && watched_chain == CHAINS - 1);
}

void fit_auth_path(void) {
  start_signing();
  leaves = any_shared_up_to(N << LOOMA_MAX_HEIGHT);
  path = any_shared_of(LOOMA_MAX_HEIGHT * N);
  call_looma_auth_path ours = draw_looma_auth_path();
  const call_looma_auth_path theirs = draw_looma_auth_path();
  key.tree = theirs.tree;
  ours.tree = nondet_bool() ? ours.tree : theirs.tree;

  const bool kept = compare_looma_auth_path(ours, theirs);
  const bool lands = watched == LOOMA_AUTH_PATH_AT(&plan) + watched_level * N + watched_byte;
  CHECK(kept || !lands, "the result is as promised");
  CHECK(leaves.span.length == their_leaves.span.length &&
            SAME_BYTES(leaves.span.data, their_leaves.span.data, leaves.span.length),
        "the spec gets the leaves that the tree was made from");
  REACHABLE(lands && watched_level == LOOMA_MAX_HEIGHT - 1 && ours.height == LOOMA_MAX_HEIGHT);
}
