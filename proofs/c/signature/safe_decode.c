#include "core/signature.c"
#include "parsing.h"

void safe_decode_signature(void) {
  looma_signature signature;
  looma_refusal refusal = looma_decode_signature(&signature, ANY(looma_params), any_span());
  REACHABLE(refusal == LOOMA_ACCEPTED && signature.type == LOOMA_DUAL);
}
