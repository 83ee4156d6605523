#include "core/header.h"

#include "core/sha256.h"

#define BATCH_PADDING_BYTES 64

size_t looma_encode_header(uint8_t *out, const looma_header *header) {
  uint8_t *at = looma_put_uint(out, 1, LOOMA_FORMAT_VERSION);
  at = looma_put_uint(at, 2, header->params->suite);
  at = looma_put_uint(at, 1, header->height);
  at = looma_put(at, header->owner_id, LOOMA_OWNER_ID_BYTES);
  at = looma_put_vector(at, 1, header->group_id);
  at = looma_put(at, header->signer_id, LOOMA_SIGNER_ID_BYTES);
  at = looma_put_uint(at, 8, header->epoch);
  at = looma_put_uint(at, 8, header->valid_from);
  at = looma_put_uint(at, 8, header->valid_to);
  at = looma_put(at, header->pk_seed, header->params->n);
  at = looma_put(at, header->root, header->params->n);
  return (size_t)(at - out);
}

/* Version, suite and height: the fields that say how to read the others. */
static looma_refusal take_shape(looma_header *header, looma_span *rest) {
  uint64_t value = 0;
  if (!looma_take_uint(&value, rest, 1)) {
    return LOOMA_TRUNCATED;
  }
  if (value != LOOMA_FORMAT_VERSION) {
    return LOOMA_HEADER_VERSION;
  }
  if (!looma_take_uint(&value, rest, 2)) {
    return LOOMA_TRUNCATED;
  }
  header->params = looma_params_of_suite((uint16_t)value);
  if (header->params == NULL) {
    return LOOMA_HEADER_SUITE;
  }
  if (!looma_take_uint(&value, rest, 1)) {
    return LOOMA_TRUNCATED;
  }
  header->height = (unsigned)value;
  return value <= LOOMA_MAX_HEIGHT ? LOOMA_ACCEPTED : LOOMA_HEADER_HEIGHT;
}

looma_refusal looma_decode_header(looma_header *header, looma_span bytes) {
  looma_refusal refusal = take_shape(header, &bytes);
  if (refusal != LOOMA_ACCEPTED) {
    return refusal;
  }
  looma_span owner_id;
  if (!looma_take(&owner_id, &bytes, LOOMA_OWNER_ID_BYTES) ||
      !looma_take_vector(&header->group_id, &bytes, 1)) {
    return LOOMA_TRUNCATED;
  }
  if (header->group_id.length > LOOMA_GROUP_ID_MAX_BYTES) {
    return LOOMA_GROUP_ID_LENGTH;
  }
  looma_span signer_id;
  looma_span pk_seed;
  looma_span root;
  if (!looma_take(&signer_id, &bytes, LOOMA_SIGNER_ID_BYTES) ||
      !looma_take_uint(&header->epoch, &bytes, 8) ||
      !looma_take_uint(&header->valid_from, &bytes, 8) ||
      !looma_take_uint(&header->valid_to, &bytes, 8) ||
      !looma_take(&pk_seed, &bytes, header->params->n) ||
      !looma_take(&root, &bytes, header->params->n)) {
    return LOOMA_TRUNCATED;
  }
  header->owner_id = owner_id.data;
  header->signer_id = signer_id.data;
  header->pk_seed = pk_seed.data;
  header->root = root.data;
  return bytes.length == 0 ? LOOMA_ACCEPTED : LOOMA_TRAILING_BYTES;
}

void looma_batch_id(uint8_t *id, const looma_backend *backend, looma_span header) {
  uint8_t hash[LOOMA_SHA256_BYTES];
  looma_sha256(hash, backend, header.data, header.length);
  memcpy(id, hash, LOOMA_BATCH_ID_BYTES);
}

looma_refusal looma_open_batch(looma_batch *batch, const looma_backend *backend,
                               looma_span header) {
  looma_refusal refusal = looma_decode_header(&batch->header, header);
  if (refusal != LOOMA_ACCEPTED) {
    return refusal;
  }
  batch->encoded = header;
  looma_batch_id(batch->id, backend, header);
  looma_hasher_init(&batch->hasher, backend, batch->header.params, batch->header.pk_seed);
  return LOOMA_ACCEPTED;
}

size_t looma_batch_message(uint8_t *out, looma_span header) {
  static const char label[] = "Looma batch v1"; /* with its zero byte */
  memset(out, 0x20, BATCH_PADDING_BYTES);
  uint8_t *at = looma_put(out + BATCH_PADDING_BYTES, label, sizeof label);
  at = looma_put(at, header.data, header.length);
  return (size_t)(at - out);
}

looma_refusal looma_check_sig_lt(const looma_context *context, looma_span header,
                                 looma_span sig_lt) {
  uint8_t buffer[LOOMA_MAX_BATCH_MESSAGE_BYTES];
  looma_span message = {buffer, looma_batch_message(buffer, header)};
  bool valid = context->verify_long_term(context->public_key, message, sig_lt);
  return valid ? LOOMA_ACCEPTED : LOOMA_LONG_TERM_SIGNATURE;
}

looma_refusal looma_check_lifetime(const looma_header *header, uint64_t max_lifetime) {
  if (header->valid_from >= header->valid_to) {
    return LOOMA_LIFETIME_NOT_POSITIVE;
  }
  if (header->valid_to - header->valid_from > max_lifetime) {
    return LOOMA_LIFETIME_TOO_LONG;
  }
  return LOOMA_ACCEPTED;
}
