#include "core/record.c"
#include "parsing.h"

void safe_decode_record(void) {
  looma_refusal refusal =
      looma_decode_record(ANY(looma_record_view), ANY(looma_header), any_span());
  REACHABLE(refusal == LOOMA_ACCEPTED);
}
