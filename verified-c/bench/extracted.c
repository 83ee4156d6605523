/* The extracted C's row in the table of schemes: hits at n32, through its own interface. It stores
 * no chains, so signing hashes its way along them. */
#include <openssl/rand.h>

#include "looma_extracted.h"
#include "measure.h"

enum { N = 32, HEIGHT = 8, KEYS = 1 << HEIGHT, NOW = 1, HIT_BYTES = 4346, INPUT_BYTES = 130 };

static void require_zero(uint8_t status) {
  require(status == LOOMA_SPEC_PORTABLE_OK, "the extracted C succeeds");
}

void bench_extracted(void) {
  static uint8_t leaves[KEYS * N];
  uint8_t header[LOOMA_SPEC_HEADER_MAX_HEADER_BYTES];
  uint8_t sk_seed[N];
  RAND_bytes(sk_seed, N);
  const uint16_t suite = looma_spec_params_Suite_N32W4;
  const looma_spec_header_Header fields = {.suite = suite, .height = HEIGHT, .valid_to = NOW + 1};
  looma_spec_portable_signing_Signer signer = {
      .record = {.header = {header, 0}, .leaves = {leaves, sizeof leaves}},
      .sk_seed = {sk_seed, N}};
  require_zero(looma_spec_portable_signing_make_batch(
      (looma_spec_buffer){header, sizeof header}, &signer.record.header.meta,
      (looma_spec_buffer){leaves, sizeof leaves}, &fields, signer.sk_seed));

  /* A hit reads no long-term signature, so the batch is cached without one. */
  const looma_spec_portable_verifying_Cached cached = {
      .batch_id = looma_spec_portable_batch_id(signer.record.header), .record = signer.record};
  const looma_spec_verifier_Context context = {
      .offered = {&suite, 1}, .scheme = suite, .now = NOW, .max_lifetime = fields.valid_to};
  looma_spec_marks_Marks marks = {0};
  samples sign = {0};
  samples verify = {0};
  size_t length = 0;
  for (size_t i = 0; i < KEYS; i++) {
    uint8_t random[N + INPUT_BYTES];
    uint8_t signature[HIT_BYTES];
    RAND_bytes(random, sizeof random);
    const looma_spec_bytes input = {random + N, INPUT_BYTES};
    double start = wall_us();
    require_zero(looma_spec_portable_signing_sign((looma_spec_buffer){signature, sizeof signature},
                                                  &length, &signer, (looma_spec_bytes){random, N},
                                                  looma_spec_signature_SignatureType_Hit,
                                                  context.purpose, input));
    double middle = wall_us();
    require_zero(looma_spec_portable_verifying_verify(&context, (looma_spec_cache){&cached, 1},
                                                      (looma_spec_table){&marks, 1}, 1, input,
                                                      (looma_spec_bytes){signature, length}));
    samples_add(&verify, wall_us() - middle);
    samples_add(&sign, middle - start);
  }
  emit_under("schemes/sha256-n32-w4-extracted");
  emit("sign_us", samples_quantile(&sign, 0.5));
  emit("verify_us", samples_quantile(&verify, 0.5));
  emit("signature_bytes", (double)length);
  samples_free(&sign);
  samples_free(&verify);
}
