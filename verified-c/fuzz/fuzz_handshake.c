/* What a stranger can send to the Picotls adapter before there are keys: a ClientHello with its
 * hint and key share, a ServerHello, and records of any framing. The first byte picks the role,
 * and the size of the pieces in which the rest arrives. */
#include "support.h"

#include "tls/memory.h"

static tls_context context;
static tls_end client, server;

static void seed_flight(const tls_end *sender) {
  uint8_t input[1 + TLS_IO_BYTES] = {sender == &server};
  FUZZ_REQUIRE(sender->error == 0 && sender->output.off < sizeof input);
  memcpy(input + 1, sender->output.base, sender->output.off);
  fuzz_seed((looma_span){input, 1 + sender->output.off});
}

static void open_context(looma_verifier *verifier, const char *groups) {
  const tls_options options = {.verifier = verifier,
                               .identity = fuzz_world()->identity,
                               .signer = fuzz_world()->signer,
                               .require_client_certificate = true,
                               .groups = groups};
  FUZZ_REQUIRE(tls_context_init(&context, &options));
}

static void seed_both_hellos(void) {
  tls_end_open(&client, &context, FUZZ_NAME);
  tls_end_open(&server, &context, NULL);
  tls_end_start(&client);
  seed_flight(&client);
  tls_end_deliver(&client, &server);
  seed_flight(&server);
  tls_end_close(&client);
  tls_end_close(&server);
}

void fuzz_setup(void) {
  looma_verifier *verifier = NULL;
  FUZZ_REQUIRE(looma_verifier_new(&verifier, fuzz_world()->trust) == LOOMA_OK);
  looma_verifier_set_clock(verifier, fuzz_clock, NULL);
  FUZZ_REQUIRE(looma_verifier_add_record(verifier, fuzz_world()->record) == LOOMA_OK);
  open_context(verifier, "x25519");
  seed_both_hellos();
  tls_context_dispose(&context);
  open_context(verifier, "x25519mlkem768,x25519");
  seed_both_hellos();
  looma_verifier_free(verifier);
  static const uint8_t plaintext_bad_offline_sig[] = {1, 21, 3, 3, 0, 2, 2, 46};
  fuzz_seed((looma_span){plaintext_bad_offline_sig, sizeof plaintext_bad_offline_sig});
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  if (size == 0) {
    return 0;
  }
  bool to_client = data[0] & 1;
  size_t piece = data[0] >> 1 == 0 ? size : data[0] >> 1;
  tls_end *end = to_client ? &client : &server;
  tls_end_open(end, &context, to_client ? FUZZ_NAME : NULL);
  if (to_client) {
    tls_end_start(end);
  }
  for (size_t at = 1; at < size; at += piece) {
    tls_end_feed(end, data + at, size - at < piece ? size - at : piece);
  }
  FUZZ_REQUIRE(looma_picotls_peer(end->looma) == NULL);
  FUZZ_REQUIRE(!looma_picotls_should_retry(end->looma));
  FUZZ_REQUIRE(end->plaintext.off == 0);
  tls_end_close(end);
  return 0;
}
