/* Whole signing. The stored key is taken to be looma_wots_keygen's for this seed, hasher and index,
 * and the stored tree looma_build_tree's for these leaves: the proofs of looma_wots_sign and
 * looma_auth_path then make the two oracles here one function on both sides. */
#define LARGE_BUFFERS
#include "core/sign.h"
#include "oracle_signature.h"
#include "oracle_tree.h"

static looma_key_view key;
static shared sk_seed, leaves, wots_sig, path;
static oracle wots_sign, auth_path;

/* The C takes the digest in three calls, as digest.equal does. The oracle of SHA-256 follows the
 * last two, and gives `hash`. */
static size_t digest_n;
static looma_purpose digest_purpose;

void stub_looma_digest_start(looma_sha256_state *sha, const looma_backend *backend,
                             const looma_signature *signature, looma_purpose purpose) {
  CHECK(!digest_prefix.called, "the C starts one digest");
  use_prefix(signature);
  digest_n = signature->params->n;
  digest_purpose = purpose;
  stub_looma_sha256_init(sha, backend);
}

static void any_digest(void) {
  digest = any_node(N);
  hash = ANY_SHARED(LOOMA_SHA256_BYTES);
  ASSUME(SAME_BYTES(hash.span.data, digest.span.data, N));
}

void stub_looma_wots_sign(uint8_t *out, const looma_params *params, const uint8_t *chains,
                          const uint8_t *signed_digest) {
  CHECK(chains == key.chains && params == SUITE, "the C signs with the claimed key");
  CALL(&wots_sign, hasher_origin(&key.batch->hasher), SPAN(sk_seed.span), key.index,
       string(signed_digest, N));
  stub_memcpy(out, wots_sig.span.data, wots_sig.span.length);
}

void stub_looma_auth_path(uint8_t *out, const looma_params *params, const uint8_t *tree,
                          uint32_t index, unsigned height) {
  CHECK(tree == key.tree && params == SUITE, "the C reads the batch's tree");
  CALL(&auth_path, hasher_origin(&key.batch->hasher), SPAN(leaves.span), index, height);
  if (height != 0) {
    stub_memcpy(out, path.span.data, height * N);
  }
}

/* The spec builds both results in large buffers on its stack, of which at most one byte, at
 * `followed`, ends up at the watched position. Only that byte is written. The others keep the
 * arbitrary value that the stack began with, which covers the value that they should have. */
static void fill_buffer(u32 buffer, u32 room, const uint8_t *result, u32 size, size_t output_at) {
  CHECK(size <= room, "the spec's buffer has room");
  leave_arbitrary(buffer, room);
  size_t followed = watched - output_at;
  if (watched >= output_at && followed < size) {
    spec_writes(buffer, room)[followed] = result[followed];
  }
}

static looma_signature plan;

void IMPORT(sign_wots, u32 out, u32 room, u32 seed, u32 n, u32 index, u32 signed_digest, u32 size) {
  CALL(&wots_sign, spec_hasher, spec_string(seed, n), index, spec_string(signed_digest, size));
  fill_buffer(out, room, wots_sig.span.data, wots_sig.span.length, LOOMA_WOTS_SIG_AT(&plan));
}

void IMPORT(find_path, u32 out, u32 room, u32 from, u32 size, u32 index, u32 height) {
  CALL(&auth_path, spec_hasher, spec_string(from, size), index, height);
  fill_buffer(out, room, path.span.data, height * N, LOOMA_AUTH_PATH_AT(&plan));
}

void equal_sign_message(void) {
  start();
  abstract_header header = any_header(SUITE);
  in_hand = &header;
  shared encoded = any_shared_up_to(LOOMA_MAX_HEADER_BYTES);
  looma_batch batch;
  looma_open_batch(&batch, BACKEND, encoded.span);

  shared sig_lt = any_shared_up_to(UINT16_MAX);
  shared nonce = ANY_SHARED(N);
  shared message = any_shared_up_to(WASM_WINDOW - 1);
  sk_seed = ANY_SHARED(N);
  leaves = any_shared_of(N << header.fields.height);
  any_digest();
  wots_sig = any_shared_of(LOOMA_WOTS_BYTES(SUITE));
  path = any_shared_of(LOOMA_MAX_HEIGHT * N);
  key = (looma_key_view){.batch = &batch,
                         .tree = any_large(LOOMA_TREE_BYTES(SUITE, header.fields.height)),
                         .sig_lt = sig_lt.span,
                         .index = any_up_to((1U << header.fields.height) - 1),
                         .chains = any_large(W * WOTS_BYTES),
                         .nonce = nonce.span.data,
                         .loads_next = any_up_to(1)};
  looma_signature_type type = any_up_to(LOOMA_HYBRID_MISS);
  looma_purpose purpose = any_up_to(LOOMA_PURPOSE_APPLICATION);
  size_t room = LOOMA_SIGNED_BYTES(&batch, key.sig_lt, type);
  make_outputs(room);
  looma_plan_signature(&plan, &key, type);

  size_t length = looma_sign_message(c_out, &key, type, purpose, message.span);
  CALL(&digest_rest, digest_n, digest_purpose, sha256.arguments[0] << 8 | sha256.arguments[1]);
  u32 expected =
      SPEC(sign, spec_out_address, room, SPEC_SLICE(encoded), SPEC_SLICE(sig_lt), sk_seed.address,
           SPEC_SLICE(leaves), key.index, SPEC_SLICE(nonce), type, purpose, SPEC_SLICE(message));
  CHECK_OUTPUTS(length, expected);
  REACHABLE(length > UINT16_MAX);
}
