#include "inputs.h"

void safe_encode_record(void) {
  looma_record_view record = any_record();
  size_t length = looma_encode_record(any_buffer(), &record);
  REACHABLE(length > 2 * LOOMA_MAX_VECTOR24);
}

void safe_next_certificate(void) {
  looma_span chain = any_span();
  bool taken = looma_next_certificate(ANY(looma_span), &chain);
  REACHABLE(taken);
}

void safe_check_chain_syntax(void) {
  looma_refusal refusal = looma_check_chain_syntax(any_span());
  REACHABLE(refusal == LOOMA_ACCEPTED);
}

void safe_check_record(void) {
  looma_context context = any_context();
  looma_record_view record = any_record();
  looma_header header = any_header();
  looma_refusal refusal = looma_check_record(&context, &record, &header);
  REACHABLE(refusal == LOOMA_ACCEPTED);
}
