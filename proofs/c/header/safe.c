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
