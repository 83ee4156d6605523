/* For the safety of the two long parsers. A solver is lost in a dozen pointer sums at once, so each
 * step comes with what its own proof shows. A harness includes the parser's source, because
 * looma_take is static. */
#ifndef LOOMA_PROOFS_PARSING_H
#define LOOMA_PROOFS_PARSING_H

#include "inputs.h"

#define INSIDE(span) __CPROVER_r_ok((span).data, (span).length)

/* ../header/safe.c shows that looma_take does no more than this. */
bool stub_looma_take(looma_span *field, looma_span *rest, size_t size) {
  if (size > rest->length) {
    return false;
  }
  CHECK(INSIDE(*rest), "looma_take gets a readable span");
  *field = (looma_span){rest->data, size};
  uint32_t at = nondet_u32();
  uint32_t length = nondet_u32();
  const uint8_t *object = rest->data - __CPROVER_POINTER_OFFSET(rest->data);
  ASSUME(at <= __CPROVER_OBJECT_SIZE(object));
  *rest = (looma_span){object + at, length};
  ASSUME(INSIDE(*field) && INSIDE(*rest));
  return true;
}

/* Its contract, written out: CBMC cannot follow the pointers that a contract leaves. */
looma_refusal stub_looma_decode_header(looma_header *header, looma_span bytes) {
  CHECK(LOOMA_SPAN_OK(bytes), "looma_decode_header gets what it requires");
  *header = any_header();
  looma_refusal refusal = nondet_u32();
  ASSUME(refusal != LOOMA_ACCEPTED ||
         (LOOMA_HEADER_OK(header) && bytes.length <= LOOMA_MAX_HEADER_BYTES && bytes.length > 3 &&
          bytes.data[3] == header->height));
  return refusal;
}

#endif
