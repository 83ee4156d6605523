#include "core/record.h"
#include "oracle_header.h"
#include "oracle_tree.h"

static shared encoded, sig_lt, leaves, chain;

#define SPEC_RECORD SPEC_SLICE(encoded), SPEC_SLICE(sig_lt), SPEC_SLICE(leaves), SPEC_SLICE(chain)

static looma_record_view any_record(void) {
  encoded = any_shared_up_to(LOOMA_MAX_HEADER_BYTES);
  sig_lt = any_shared_up_to(LOOMA_MAX_VECTOR16);
  leaves = any_shared_up_to(LOOMA_MAX_VECTOR24);
  chain = any_shared_up_to(LOOMA_MAX_VECTOR24);
  return (looma_record_view){encoded.span, sig_lt.span, leaves.span, chain.span};
}

void equal_encode_record(void) {
  start();
  looma_record_view record = any_record();
  size_t room = LOOMA_RECORD_BYTES(&record);
  make_outputs(room);

  size_t length = looma_encode_record(c_out, &record);
  u32 expected = SPEC(encode_record, spec_out_address, room, SPEC_RECORD);
  CHECK_OUTPUTS(length, expected);
  REACHABLE(length > LOOMA_MAX_VECTOR24);
}

void equal_next_certificate(void) {
  start();
  shared bytes = any_shared_up_to(LOOMA_MAX_VECTOR24);
  looma_span rest = bytes.span;
  looma_span certificate;

  bool taken = looma_next_certificate(&certificate, &rest);
  CHECK(taken == (SPEC(next_certificate, SPEC_SLICE(bytes)) == LOOMA_ACCEPTED),
        "the verdict is the spec's");
  CHECK(!taken || (same_part(certificate, 0, bytes) && same_part(rest, 2, bytes)),
        "the certificate and the rest are the spec's");
  REACHABLE(taken);
}

void equal_check_record(void) {
  start();
  looma_context context = any_context();
  looma_record_view record = any_record();
  abstract_header header = any_header(N);
  in_hand = &header;
  ASSUME(record.leaves.length == (size_t)N << header.fields.height);
  root = any_node(N);
  /* The context's owner_id is the hash of the certificate's key. */
  absorb(public_key.span.data, public_key.span.length);
  squeeze();

  looma_refusal refusal = looma_check_record(&context, &record, &header.fields);
  CHECK(refusal ==
            SPEC(check_record, public_key.address, context.now, context.max_lifetime, SPEC_RECORD),
        "the verdict is the spec's");
  REACHABLE(refusal == LOOMA_ACCEPTED);
}
