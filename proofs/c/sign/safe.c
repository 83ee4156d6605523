#include "inputs.h"

static looma_key_view any_key(void) {
  return (looma_key_view){any_batch(),  any_buffer(), any_span(),  nondet_u32(),
                          any_buffer(), any_buffer(), any_up_to(1)};
}

void safe_choose_type(void) {
  looma_hint_view hint = any_hint();
  looma_signature_type type = looma_choose_type(nondet_bool(), &hint, ANY(looma_probes));
  REACHABLE(type == LOOMA_HYBRID_HIT);
}

void safe_plan_signature(void) {
  looma_key_view key = any_key();
  looma_plan_signature(ANY(looma_signature), &key, nondet_u32());
  REACHABLE(key.index == (1 << LOOMA_MAX_HEIGHT) - 1);
}

void safe_sign_digest(void) {
  looma_key_view key = any_key();
  size_t length = looma_sign_digest(any_buffer(), &key, nondet_u32(), any_buffer());
  REACHABLE(length > UINT16_MAX);
}

void safe_sign_message(void) {
  looma_key_view key = any_key();
  size_t length = looma_sign_message(any_buffer(), &key, nondet_u32(), nondet_u32(), any_span());
  REACHABLE(length > UINT16_MAX);
}
