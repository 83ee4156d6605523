/* What the vectors and the proofs leave out: other values of w, and the stack. */
#include "core/digits.h"
#include "core/merkle.h"
#include "core/wots.h"

#include <oqs/oqs.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static const uint8_t SK_SEED[LOOMA_MAX_N + 1] = "secret seed of thirty-two bytes.";
static const uint8_t PK_SEED[LOOMA_MAX_N + 1] = "public seed of thirty-two bytes.";

static void test_chain_counts_are_the_papers(void **unused) {
  (void)unused;
  static const size_t counts[] = {265, 133, 90, 67, 55, 45};
  looma_params params;
  for (unsigned lg_w = 1; lg_w <= LOOMA_MAX_LG_W; lg_w++) {
    assert_true(looma_params_init(&params, 32, lg_w));
    assert_int_equal(params.chains, counts[lg_w - 1]);
  }
  assert_false(looma_params_init(&params, 24, 2));
  assert_false(looma_params_init(&params, 32, 0));
  assert_false(looma_params_init(&params, 32, LOOMA_MAX_LG_W + 1));
}

static void test_a_digit_past_the_digest_is_filled_with_zeros(void **unused) {
  (void)unused;
  looma_params params;
  uint8_t digest[32];
  uint8_t digits[LOOMA_MAX_CHAINS];
  memset(digest, 0xFF, sizeof digest);
  assert_true(looma_params_init(&params, 32, 3));
  looma_digits(digits, &params, digest);
  /* 256 bits are 85 digits and one bit; the checksum is 7 - 4. */
  assert_memory_equal(digits + 84, ((uint8_t[]){7, 4, 0, 0, 0, 3}), 6);
}

/* SPHINCS+'s public key is the root of its top tree. */
static void check_against_sphincs(const char *name, unsigned height, uint8_t layer) {
  enum { N = 16 };
  OQS_SIG *scheme = OQS_SIG_new(name);
  assert_non_null(scheme);
  uint8_t public_key[2 * N];
  uint8_t secret_key[4 * N];
  assert_int_equal(OQS_SIG_keypair(scheme, public_key, secret_key), OQS_SUCCESS);
  OQS_SIG_free(scheme);

  looma_params params;
  assert_true(looma_params_init(&params, N, 4));
  uint8_t *key = test_malloc(LOOMA_KEY_BYTES(&params));
  uint8_t *tree = test_malloc(LOOMA_TREE_BYTES(&params, height));
  for (size_t at = 0; looma_backend_at(at) != NULL; at++) {
    looma_hasher hasher;
    looma_hasher_init(&hasher, looma_backend_at(at), &params, public_key);
    hasher.layer = layer;
    for (uint32_t index = 0; index < 1U << height; index++) {
      looma_wots_keygen(key, tree + index * N, &hasher, secret_key, index);
    }
    looma_build_tree(tree, &hasher, height);
    assert_memory_equal(LOOMA_TREE_ROOT(tree, &params, height), public_key + N, N);
  }
  test_free(tree);
  test_free(key);
}

static void test_root_is_the_public_key_of_liboqs_sphincs(void **unused) {
  (void)unused;
  check_against_sphincs(OQS_SIG_alg_sphincs_sha2_128f_simple, 3, 21);
  check_against_sphincs(OQS_SIG_alg_sphincs_sha2_128s_simple, 9, 6);
}

/* Returns the leaf, having checked that signatures lead to it and altered ones do not. */
static void check_key(uint8_t *leaf, const looma_backend *backend, const looma_params *params) {
  looma_hasher hasher;
  looma_hasher_init(&hasher, backend, params, PK_SEED);
  uint8_t *key = malloc(LOOMA_KEY_BYTES(params));
  uint8_t *signature = malloc(LOOMA_WOTS_BYTES(params));
  looma_wots_keygen(key, leaf, &hasher, SK_SEED, 7);
  for (unsigned trial = 0; trial < 8; trial++) {
    uint8_t digest[LOOMA_MAX_N];
    uint8_t found[LOOMA_MAX_N];
    for (size_t i = 0; i < sizeof digest; i++) {
      digest[i] = (uint8_t)(trial < 2 ? 0xFF * trial : (unsigned)random());
    }
    looma_wots_sign(signature, params, key, digest);
    looma_leaf_from_signature(found, &hasher, signature, digest, 7);
    assert_memory_equal(found, leaf, params->n);
    digest[(size_t)random() % params->n] ^= 1;
    looma_leaf_from_signature(found, &hasher, signature, digest, 7);
    assert_memory_not_equal(found, leaf, params->n);
  }
  free(signature);
  free(key);
}

static void test_every_w_verifies_and_all_back_ends_agree(void **unused) {
  (void)unused;
  for (size_t n = 16; n <= 32; n += 16) {
    for (unsigned lg_w = 1; lg_w <= LOOMA_MAX_LG_W; lg_w++) {
      looma_params params;
      uint8_t expected[LOOMA_MAX_N];
      uint8_t leaf[LOOMA_MAX_N];
      assert_true(looma_params_init(&params, n, lg_w));
      check_key(expected, looma_backend_find("hacl"), &params);
      for (size_t at = 0; looma_backend_at(at) != NULL; at++) {
        check_key(leaf, looma_backend_at(at), &params);
        assert_memory_equal(leaf, expected, n);
      }
    }
  }
}

static void test_every_path_leads_to_the_root_at_every_height(void **unused) {
  (void)unused;
  const looma_params *params = looma_params_of_suite(LOOMA_SCHEME_N32_W4);
  looma_hasher hasher;
  looma_hasher_init(&hasher, looma_backend_current(), params, PK_SEED);
  for (unsigned height = 0; height <= LOOMA_MAX_HEIGHT; height++) {
    uint8_t *tree = test_malloc(LOOMA_TREE_BYTES(params, height));
    for (size_t i = 0; i < LOOMA_LEAVES_BYTES(params, height); i++) {
      tree[i] = (uint8_t)random();
    }
    uint8_t root[LOOMA_MAX_N];
    looma_root_from_leaves(root, &hasher, tree, height);
    looma_build_tree(tree, &hasher, height);
    assert_memory_equal(LOOMA_TREE_ROOT(tree, params, height), root, params->n);
    for (uint32_t index = 0; index < 1U << height; index++) {
      uint8_t path[LOOMA_MAX_HEIGHT * LOOMA_MAX_N];
      uint8_t reached[LOOMA_MAX_N];
      looma_auth_path(path, params, tree, index, height);
      looma_root_from_path(reached, &hasher, tree + index * params->n, index, path, height);
      assert_memory_equal(reached, root, params->n);
    }
    test_free(tree);
  }
}

typedef struct {
  looma_hasher hasher;
  uint8_t key[4 * 133 * 32];
} keygen_job;

static void *make_key(void *argument) {
  keygen_job *job = argument;
  uint8_t leaf[LOOMA_MAX_N];
  looma_wots_keygen(job->key, leaf, &job->hasher, SK_SEED, 0);
  return NULL;
}

/* Looks for 8 bytes as they are stored, and as a kernel holds them: two big-endian words. */
static bool holds(const uint8_t *stack, size_t size, const uint8_t *secret) {
  const uint8_t words[8] = {secret[3], secret[2], secret[1], secret[0],
                            secret[7], secret[6], secret[5], secret[4]};
  return memmem(stack, size, secret, 8) != NULL || memmem(stack, size, words, 8) != NULL;
}

static void test_keygen_fits_a_small_stack_and_leaves_no_secret_on_it(void **unused) {
  (void)unused;
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  skip(); /* a sanitizer lays the stack out in its own way */
#endif
  static _Alignas(4096) uint8_t stack[128 * 1024];
  static keygen_job job;
  const looma_params *params = looma_params_of_suite(LOOMA_SCHEME_N32_W4);
  const size_t unused_part = sizeof stack - 32 * 1024;
  for (size_t at = 0; looma_backend_at(at) != NULL; at++) {
    pthread_attr_t attributes;
    pthread_t thread;
    memset(stack, 0xA5, sizeof stack);
    looma_hasher_init(&job.hasher, looma_backend_at(at), params, PK_SEED);
    assert_int_equal(pthread_attr_init(&attributes), 0);
    assert_int_equal(pthread_attr_setstack(&attributes, stack, sizeof stack), 0);
    assert_int_equal(pthread_create(&thread, &attributes, make_key, &job), 0);
    assert_int_equal(pthread_join(thread, NULL), 0);
    pthread_attr_destroy(&attributes);

    assert_memory_equal(stack, stack + 1, unused_part);
    const uint8_t *used = stack + unused_part;
    const size_t secret_bytes = 3 * LOOMA_WOTS_BYTES(params);
    assert_true(holds(used, sizeof stack - unused_part, job.key + secret_bytes)); /* a public end */
    for (size_t i = 0; i < secret_bytes; i += params->n) {
      assert_false(holds(used, sizeof stack - unused_part, job.key + i));
      assert_false(holds(used, sizeof stack - unused_part, job.key + i + 2));
    }
    assert_false(holds(used, sizeof stack - unused_part, SK_SEED + 2));
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(test_chain_counts_are_the_papers),
      cmocka_unit_test(test_a_digit_past_the_digest_is_filled_with_zeros),
      cmocka_unit_test(test_root_is_the_public_key_of_liboqs_sphincs),
      cmocka_unit_test(test_every_w_verifies_and_all_back_ends_agree),
      cmocka_unit_test(test_every_path_leads_to_the_root_at_every_height),
      cmocka_unit_test(test_keygen_fits_a_small_stack_and_leaves_no_secret_on_it),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
