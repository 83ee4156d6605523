#include "inputs.h"

void safe_encode_header(void) {
  looma_header header = any_header();
  size_t length = looma_encode_header(any_buffer(), &header);
  REACHABLE(length == LOOMA_MAX_HEADER_BYTES);
}

void safe_decode_header(void) {
  looma_refusal refusal = looma_decode_header(ANY(looma_header), any_span());
  REACHABLE(refusal == LOOMA_ACCEPTED);
}

void safe_batch_id(void) {
  looma_batch_id(any_buffer(), NULL, any_span());
  REACHABLE(true);
}

void safe_open_batch(void) {
  looma_refusal refusal = looma_open_batch(ANY(looma_batch), NULL, any_span());
  REACHABLE(refusal == LOOMA_ACCEPTED);
}

void safe_batch_message(void) {
  size_t length = looma_batch_message(any_buffer(), any_span());
  REACHABLE(length == LOOMA_MAX_BATCH_MESSAGE_BYTES);
}

void safe_check_sig_lt(void) {
  looma_context context = any_context();
  looma_refusal refusal = looma_check_sig_lt(&context, any_span(), any_span());
  REACHABLE(refusal == LOOMA_ACCEPTED);
}

void safe_check_lifetime(void) {
  looma_refusal refusal = looma_check_lifetime(ANY(looma_header), nondet_u64());
  REACHABLE(refusal == LOOMA_ACCEPTED);
}

/* What ../common/parsing.h takes as given, from anywhere in any object. */
void safe_take(void) {
  uint32_t room = nondet_u32();
  const uint8_t *data = ANY_BYTES(room) + any_up_to(room);
  looma_span rest = {data, nondet_u64()};
  ASSUME(__CPROVER_r_ok(rest.data, rest.length));
  size_t size = nondet_u64();
  bool enough = size <= rest.length;
  looma_span field;

  bool taken = looma_take(&field, &rest, size);
  CHECK(taken == enough, "a field is taken exactly if it is there");
  CHECK(!taken || (field.data == data && field.length == size && __CPROVER_r_ok(data, size)),
        "the field is at the front");
  CHECK(__CPROVER_same_object(rest.data, data) && __CPROVER_r_ok(rest.data, rest.length),
        "the rest is in the same object");
  REACHABLE(taken);
}
