#include "core/signature.h"

/* Writes a vector's length, and leaves room for its contents. */
static uint8_t *skip_vector(uint8_t *out, size_t size) {
  return looma_put_uint(out, 2, size) + size;
}

size_t looma_frame_signature(uint8_t *out, const looma_signature *signature) {
  const looma_params *params = signature->params;
  uint8_t *at = looma_put_uint(out, 1, signature->type);
  at = looma_put_vector(at, 1, (looma_span){signature->owner_id, LOOMA_OWNER_ID_BYTES});
  at = looma_put_uint(at, 1, LOOMA_PK_ID_BYTES);
  at = looma_put(at, signature->batch_id, LOOMA_BATCH_ID_BYTES);
  at = looma_put_uint(at, 4, signature->index);
  at = looma_put_vector(at, 1, (looma_span){signature->nonce, params->n});
  at = skip_vector(at, LOOMA_WOTS_BYTES(params));
  if (signature->type != LOOMA_HYBRID_HIT) {
    at = looma_put_vector(at, 2, signature->header);
    at = skip_vector(at, signature->auth_path.length);
    at = looma_put_vector(at, 2, signature->sig_lt);
  }
  return (size_t)(at - out);
}

size_t looma_encode_signature(uint8_t *out, const looma_signature *signature) {
  looma_put(out + LOOMA_WOTS_SIG_AT(signature), signature->wots_sig,
            LOOMA_WOTS_BYTES(signature->params));
  if (signature->type != LOOMA_HYBRID_HIT) {
    looma_put(out + LOOMA_AUTH_PATH_AT(signature), signature->auth_path.data,
              signature->auth_path.length);
  }
  return looma_frame_signature(out, signature);
}

/* A vector that has only one right length. */
static looma_refusal take_exactly(const uint8_t **contents, looma_span *rest, size_t width,
                                  size_t size, looma_refusal otherwise) {
  looma_span field;
  if (!looma_take_vector(&field, rest, width)) {
    return LOOMA_TRUNCATED;
  }
  *contents = field.data;
  return field.length == size ? LOOMA_ACCEPTED : otherwise;
}

/* The fields that every type has, after the type. */
static looma_refusal take_one_time_part(looma_signature *signature, looma_span *rest) {
  const looma_params *params = signature->params;
  looma_refusal refusal =
      take_exactly(&signature->owner_id, rest, 1, LOOMA_OWNER_ID_BYTES, LOOMA_OWNER_ID_LENGTH);
  if (refusal != LOOMA_ACCEPTED) {
    return refusal;
  }
  refusal = take_exactly(&signature->batch_id, rest, 1, LOOMA_PK_ID_BYTES, LOOMA_PK_ID_LENGTH);
  if (refusal != LOOMA_ACCEPTED) {
    return refusal;
  }
  signature->index = (uint32_t)looma_load_uint(signature->batch_id + LOOMA_BATCH_ID_BYTES, 4);
  refusal = take_exactly(&signature->nonce, rest, 1, params->n, LOOMA_NONCE_LENGTH);
  if (refusal != LOOMA_ACCEPTED) {
    return refusal;
  }
  return take_exactly(&signature->wots_sig, rest, 2, LOOMA_WOTS_BYTES(params), LOOMA_WOTS_LENGTH);
}

/* The fields that a hit leaves out. */
static looma_refusal take_certifying_part(looma_signature *signature, looma_span *rest) {
  if (!looma_take_vector(&signature->header, rest, 2)) {
    return LOOMA_TRUNCATED;
  }
  looma_header header;
  looma_refusal refusal = looma_decode_header(&header, signature->header);
  if (refusal != LOOMA_ACCEPTED) {
    return refusal;
  }
  signature->auth_path.length = header.height * signature->params->n;
  refusal = take_exactly(&signature->auth_path.data, rest, 2, signature->auth_path.length,
                         LOOMA_PATH_LENGTH);
  if (refusal != LOOMA_ACCEPTED) {
    return refusal;
  }
  return looma_take_vector(&signature->sig_lt, rest, 2) ? LOOMA_ACCEPTED : LOOMA_TRUNCATED;
}

looma_refusal looma_decode_signature(looma_signature *signature, const looma_params *params,
                                     looma_span bytes) {
  uint64_t type = 0;
  if (!looma_take_uint(&type, &bytes, 1)) {
    return LOOMA_TRUNCATED;
  }
  if (type > LOOMA_HYBRID_MISS) {
    return LOOMA_UNKNOWN_TYPE;
  }
  *signature = (looma_signature){.params = params, .type = (looma_signature_type)type};
  looma_refusal refusal = take_one_time_part(signature, &bytes);
  if (refusal == LOOMA_ACCEPTED && type != LOOMA_HYBRID_HIT) {
    refusal = take_certifying_part(signature, &bytes);
  }
  if (refusal == LOOMA_ACCEPTED && bytes.length != 0) {
    refusal = LOOMA_TRAILING_BYTES;
  }
  return refusal;
}
