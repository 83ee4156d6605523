#include "compare.h"
#include "core/hint.h"

void equal_encode_hint(void) {
  start();
  shared owner_id_s = any_shared_up_to(UINT8_MAX);
  shared bloom = any_shared_up_to(LOOMA_MAX_BLOOM_BYTES);
  looma_hint_view hint = {owner_id_s.span, bloom.span, any_up_to(LOOMA_MAX_PROBES)};
  size_t room = LOOMA_HINT_BYTES(&hint);
  make_outputs(room);

  size_t length = looma_encode_hint(c_out, &hint);
  u32 expected =
      SPEC(encode_hint, spec_out_address, room, SPEC_SLICE(owner_id_s), SPEC_SLICE(bloom), hint.k);
  CHECK_OUTPUTS(length, expected);
  REACHABLE(length > LOOMA_MAX_BLOOM_BYTES);
}

void equal_decode_hint(void) {
  start();
  shared bytes = any_shared_up_to(WASM_WINDOW - 1);
  looma_hint_view hint;

  looma_refusal refusal = looma_decode_hint(&hint, bytes.span);
  CHECK(refusal == SPEC(decode_hint, SPEC_SLICE(bytes)), "the verdict is the spec's");
  if (refusal == LOOMA_ACCEPTED) {
    CHECK(same_part(hint.owner_id_s, 0, bytes) && same_part(hint.bloom, 2, bytes) &&
              hint.k == reported[4],
          "the fields are the spec's");
  }
  REACHABLE(refusal == LOOMA_ACCEPTED && hint.k != 0);
}

void equal_bloom_bytes(void) {
  start();
  size_t batches = any_up_to(LOOMA_MAX_BLOOM_BATCHES);
  CHECK(looma_bloom_bytes(batches) == SPEC(bloom_bytes, batches), "the size is the spec's");
  REACHABLE(batches == LOOMA_MAX_BLOOM_BATCHES);
}
