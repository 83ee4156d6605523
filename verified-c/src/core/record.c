#include "core/record.h"

#define CERTIFICATE_LENGTH_BYTES 3

size_t looma_encode_record(uint8_t *out, const looma_record_view *record) {
  uint8_t *at = looma_put_vector(out, 2, record->header);
  at = looma_put_vector(at, 2, record->sig_lt);
  at = looma_put_vector(at, 3, record->leaves);
  at = looma_put_vector(at, 3, record->chain);
  return (size_t)(at - out);
}

bool looma_next_certificate(looma_span *certificate, looma_span *chain) {
  return looma_take_vector(certificate, chain, CERTIFICATE_LENGTH_BYTES);
}

looma_refusal looma_check_chain_syntax(looma_span chain) {
  if (chain.length == 0) {
    return LOOMA_EMPTY_FIELD;
  }
  size_t at = 0;
  /* clang-format off */
  while (at < chain.length)
    LOOMA_ASSIGNS(at) LOOMA_INVARIANT(at <= chain.length) LOOMA_DECREASES(chain.length - at)
  {
    looma_span rest = {chain.data + at, chain.length - at};
    looma_span certificate;
    if (!looma_next_certificate(&certificate, &rest)) {
      return LOOMA_TRUNCATED;
    }
    if (certificate.length == 0) {
      return LOOMA_EMPTY_FIELD;
    }
    at = chain.length - rest.length;
  }
  /* clang-format on */
  return LOOMA_ACCEPTED;
}

looma_refusal looma_decode_record(looma_record_view *record, looma_header *header,
                                  looma_span bytes) {
  if (!looma_take_vector(&record->header, &bytes, 2) ||
      !looma_take_vector(&record->sig_lt, &bytes, 2) ||
      !looma_take_vector(&record->leaves, &bytes, 3) ||
      !looma_take_vector(&record->chain, &bytes, 3)) {
    return LOOMA_TRUNCATED;
  }
  if (bytes.length != 0) {
    return LOOMA_TRAILING_BYTES;
  }
  looma_refusal refusal = looma_decode_header(header, record->header);
  if (refusal != LOOMA_ACCEPTED) {
    return refusal;
  }
  if (record->sig_lt.length == 0) {
    return LOOMA_EMPTY_FIELD;
  }
  if (record->leaves.length != LOOMA_LEAVES_BYTES(header->params, header->height)) {
    return LOOMA_LEAVES_LENGTH;
  }
  return looma_check_chain_syntax(record->chain);
}

looma_refusal looma_check_record(const looma_context *context, const looma_record_view *record,
                                 const looma_header *header) {
  if (!looma_same(header->owner_id, context->owner_id, LOOMA_OWNER_ID_BYTES)) {
    return LOOMA_HEADER_OWNER;
  }
  looma_refusal refusal = looma_check_lifetime(header, context->max_lifetime);
  if (refusal != LOOMA_ACCEPTED) {
    return refusal;
  }
  if (context->now >= header->valid_to) {
    return LOOMA_EXPIRED;
  }
  refusal = looma_check_sig_lt(context, record->header, record->sig_lt);
  if (refusal != LOOMA_ACCEPTED) {
    return refusal;
  }
  looma_hasher hasher;
  uint8_t root[LOOMA_MAX_N];
  looma_hasher_init(&hasher, context->backend, header->params, header->pk_seed);
  looma_root_from_leaves(root, &hasher, record->leaves.data, header->height);
  return looma_same(root, header->root, header->params->n) ? LOOMA_ACCEPTED : LOOMA_LEAVES_MISMATCH;
}
