#include "../backend/terms.h"
#include "hashing.h"

void equal_address(void) {
  start();
  looma_address_type type = any_up_to(LOOMA_WOTS_PRF);
  ASSUME(type <= LOOMA_TREE || type == LOOMA_WOTS_PRF);
  uint32_t key = type == LOOMA_TREE ? 0 : nondet_u32();
  uint32_t second = type == LOOMA_WOTS_PK ? 0 : nondet_u32();
  uint32_t third = type == LOOMA_WOTS_PK || type == LOOMA_WOTS_PRF ? 0 : nondet_u32();
  uint8_t *address = ANY_BYTES(LOOMA_ADDRESS_BYTES);
  uint8_t *expected = ANY_BYTES(LOOMA_ADDRESS_BYTES);

  looma_address(address, &hasher, type, key, second, third);
  SPEC(address, N, spec_output(expected, LOOMA_ADDRESS_BYTES), type, key, second, third);
  size_t at = any_up_to(LOOMA_ADDRESS_BYTES - 1);
  CHECK(address[at] == expected[at], "the address is the spec's");
  REACHABLE(type == LOOMA_WOTS_PRF);
}

static unsigned compressions;

/* What trace.h takes a midstate to be. */
void stub_looma_compress(const looma_backend *backend, uint32_t *state, const uint8_t *block,
                         size_t count) {
  CHECK(covers_looma_compress(state, block, count), "the kernels' proofs cover the call");
  uint8_t at = (uint8_t)any_up_to(LOOMA_BLOCK_BYTES - 1);
  CHECK(backend == hasher.backend && block[at] == (at < N ? BYTE_OF(seed_words, at) : 0),
        "the first block is PK.seed and zeros");
  for (size_t i = 0; i < LOOMA_STATE_WORDS; i++) {
    CHECK(state[i] == INITIAL_STATE[i], "it is compressed from SHA-256's initial state");
    state[i] = hasher.midstate[i];
  }
  compressions += count;
}

void equal_hasher_init(void) {
  start();
  uint8_t *pk_seed = ANY_BYTES(N);
  for (uint8_t i = 0; i < N; i++) {
    pk_seed[i] = BYTE_OF(seed_words, i);
  }
  looma_hasher made;

  looma_hasher_init(&made, hasher.backend, &hasher.params, pk_seed);
  size_t word = any_up_to(LOOMA_STATE_WORDS - 1);
  CHECK(compressions == 1 && made.midstate[word] == hasher.midstate[word], "the midstate is kept");
  CHECK(made.backend == hasher.backend && __CPROVER_equal(made.params, hasher.params),
        "the back end and suite are kept");
  hasher = made;
  CHECK(SPEC(is_batch_hasher, N, spec_input(pk_seed, N), watched_byte), "the hasher is the spec's");
  REACHABLE(true);
}
