#include "core/hint.h"

#include "core/sha256.h"

#define WORDS_PER_HASH (LOOMA_SHA256_BYTES / 4)

size_t looma_encode_hint(uint8_t *out, const looma_hint_view *hint) {
  uint8_t *at = looma_put_uint(out, 1, LOOMA_FORMAT_VERSION);
  at = looma_put_vector(at, 1, hint->owner_id_s);
  at = looma_put_vector(at, 2, hint->bloom);
  at = looma_put_uint(at, 1, hint->k);
  return (size_t)(at - out);
}

looma_refusal looma_decode_hint(looma_hint_view *hint, looma_span bytes) {
  *hint = (looma_hint_view){.k = 0};
  uint64_t version = 0;
  if (!looma_take_uint(&version, &bytes, 1)) {
    return LOOMA_TRUNCATED;
  }
  if (version != LOOMA_FORMAT_VERSION) {
    return LOOMA_ACCEPTED;
  }
  if (!looma_take_vector(&hint->owner_id_s, &bytes, 1) ||
      !looma_take_vector(&hint->bloom, &bytes, 2)) {
    return LOOMA_TRUNCATED;
  }
  if (hint->bloom.length > LOOMA_MAX_BLOOM_BYTES) {
    return LOOMA_BLOOM_LENGTH;
  }
  uint64_t k = 0;
  if (!looma_take_uint(&k, &bytes, 1)) {
    return LOOMA_TRUNCATED;
  }
  if (k == 0 || k > LOOMA_MAX_PROBES) {
    return LOOMA_PROBE_COUNT;
  }
  hint->k = (unsigned)k;
  return bytes.length == 0 ? LOOMA_ACCEPTED : LOOMA_TRAILING_BYTES;
}

size_t looma_bloom_bytes(size_t batches) {
  return (LOOMA_BITS_PER_BATCH * batches + 7) / 8;
}

void looma_bloom_probes(looma_probes *probes, const looma_backend *backend,
                        const uint8_t *batch_id) {
  uint8_t input[LOOMA_BATCH_ID_BYTES + 1];
  memcpy(input, batch_id, LOOMA_BATCH_ID_BYTES);
  for (size_t block = 0; block < LOOMA_MAX_PROBES / WORDS_PER_HASH; block++) {
    uint8_t hash[LOOMA_SHA256_BYTES];
    input[LOOMA_BATCH_ID_BYTES] = (uint8_t)block;
    looma_sha256(hash, backend, input, sizeof input);
    for (size_t i = 0; i < WORDS_PER_HASH; i++) {
      probes->words[block * WORDS_PER_HASH + i] = (uint32_t)looma_load_uint(hash + 4 * i, 4);
    }
  }
}

/* The bit that probe `i` tests in a filter of `size` bytes. */
static uint32_t bloom_probe(const looma_probes *probes, unsigned i, size_t size) {
  return probes->words[i] % (8 * (uint32_t)size);
}

void looma_bloom_insert(uint8_t *bloom, size_t size, unsigned k, const looma_probes *probes) {
  /* clang-format off */
  for (unsigned i = 0; i < k; i++)
    LOOMA_ASSIGNS(i, LOOMA_BYTES(bloom, size)) LOOMA_INVARIANT(i <= k) LOOMA_DECREASES(k - i)
  {
    uint32_t bit = bloom_probe(probes, i, size);
    bloom[bit / 8] |= (uint8_t)(1U << (bit % 8));
  }
  /* clang-format on */
}

bool looma_bloom_contains(looma_span bloom, unsigned k, const looma_probes *probes) {
  if (bloom.length == 0) {
    return false;
  }
  unsigned all_set = 1;
  /* clang-format off */
  for (unsigned i = 0; i < k; i++)
    LOOMA_ASSIGNS(i, all_set) LOOMA_INVARIANT(i <= k) LOOMA_DECREASES(k - i)
  {
    uint32_t bit = bloom_probe(probes, i, bloom.length);
    all_set &= (unsigned)bloom.data[bit / 8] >> (bit % 8);
  }
  /* clang-format on */
  return all_set != 0;
}
