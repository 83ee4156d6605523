#include "inputs.h"

void safe_frame_signature(void) {
  looma_signature signature = any_signature();
  size_t length = looma_frame_signature(any_buffer(), &signature);
  REACHABLE(length > UINT16_MAX);
}

void safe_encode_signature(void) {
  looma_signature signature = any_signature();
  size_t length = looma_encode_signature(any_buffer(), &signature);
  REACHABLE(length > UINT16_MAX);
}
