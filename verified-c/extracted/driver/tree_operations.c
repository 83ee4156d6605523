/* The operations on chains, one-time keys and trees. */
#include "request.h"

#define PARAM(name, params) looma_spec_params_##name##_5f(params)

static looma_spec_hash_Hasher in_hasher(void) {
  const looma_spec_params_Params params = in_params();
  return looma_spec_hash_batch_hasher(params, in_sized("pk_seed", params.n));
}

static uint32_t in_index(void) {
  return (uint32_t)in_number("index", UINT32_MAX);
}

static uint8_t in_height(void) {
  return (uint8_t)in_number("height", LOOMA_SPEC_PARAMS_MAX_HEIGHT);
}

static uint32_t in_index_under(uint8_t height) {
  return (uint32_t)in_number("index", (1U << height) - 1);
}

static void suite(void) {
  if (looma_spec_params_from_scheme_df(in_scheme("suite")).tag == core_option_None) {
    out_unsupported();
    return;
  }
  const looma_spec_params_Params params = in_params();
  out_number("n", params.n);
  out_number("w", PARAM(w, params));
  out_number("chains", PARAM(chains, params));
}

static void digits(void) {
  const looma_spec_params_Params params = in_params();
  const looma_spec_bytes digest = in_sized("digest", params.n);
  out_number("checksum", looma_spec_digits_checksum(params, digest));
  out_bytes("digits", looma_spec_digits_digits(params, digest).data, PARAM(chains, params));
}

static void chain(void) {
  const looma_spec_hash_Hasher hasher = in_hasher();
  size_t n = hasher.params.n;
  uint32_t last = PARAM(w, hasher.params) - 1;
  uint32_t which = (uint32_t)in_number("chain", PARAM(chains, hasher.params) - 1);
  uint32_t start = (uint32_t)in_number("start", last);
  uint32_t steps = (uint32_t)in_number("steps", last - start);
  const looma_spec_bytes value = in_sized("value", n);
  out_bytes("value", ON_HOST(chain_chain)(&hasher, value, in_index(), which, start, steps).data, n);
}

static void wots_keygen(void) {
  const looma_spec_hash_Hasher hasher = in_hasher();
  size_t n = hasher.params.n;
  const looma_spec_bytes sk_seed = in_sized("sk_seed", n);
  out_bytes("leaf", ON_HOST(wots_leaf_from_secret)(&hasher, sk_seed, in_index()).data, n);
}

static void wots_sign(void) {
  const looma_spec_hash_Hasher hasher = in_hasher();
  size_t n = hasher.params.n;
  const looma_spec_buffer signature = new_buffer(PARAM(wots_bytes, hasher.params));
  ON_HOST(wots_wots_sign)(signature, &hasher, in_sized("sk_seed", n), in_index(),
                          in_sized("digest", n));
  out_slice("wots_sig", filled(signature));
}

static void wots_leaf(void) {
  const looma_spec_hash_Hasher hasher = in_hasher();
  size_t n = hasher.params.n;
  const looma_spec_bytes signature = in_sized("wots_sig", PARAM(wots_bytes, hasher.params));
  const looma_spec_bytes digest = in_sized("digest", n);
  out_bytes("leaf", ON_HOST(wots_leaf_from_signature)(&hasher, signature, in_index(), digest).data,
            n);
}

static void tree(void) {
  const looma_spec_hash_Hasher hasher = in_hasher();
  size_t n = hasher.params.n;
  uint8_t height = in_height();
  const looma_spec_bytes leaves = in_sized("leaves", n << height);
  const looma_spec_buffer path = new_buffer(height * n);
  ON_HOST(merkle_auth_path)(path, &hasher, leaves, in_index_under(height), height);
  out_slice("auth_path", filled(path));
  out_bytes("root", ON_HOST(merkle_root_from_leaves)(&hasher, leaves, height).data, n);
}

static void root_from_path(void) {
  const looma_spec_hash_Hasher hasher = in_hasher();
  size_t n = hasher.params.n;
  uint8_t height = in_height();
  uint32_t index = in_index_under(height);
  const looma_spec_bytes leaf = in_sized("leaf", n);
  const looma_spec_bytes path = in_sized("auth_path", height * n);
  out_bytes("root", ON_HOST(merkle_root_from_path)(&hasher, leaf, index, path, height).data, n);
}

const operation tree_operations[] = {{"suite", suite},
                                     {"digits", digits},
                                     {"chain", chain},
                                     {"wots_keygen", wots_keygen},
                                     {"wots_sign", wots_sign},
                                     {"wots_leaf", wots_leaf},
                                     {"tree", tree},
                                     {"root_from_path", root_from_path},
                                     {0}};
