#include "world.h"

#include <stdlib.h>
#include <time.h>

void world_assert_status(looma_status status, looma_status expected, const char *call, int line) {
  if (status != expected) {
    fail_msg("line %d: %s gave %d, not %d (last error: %s)", line, call, (int)status, (int)expected,
             looma_error());
  }
}

holder world_holder(const world *w, const char *name) {
  holder made = {0};
  pki_credential credential;
  assert_ok(pki_issue(&credential, &(pki_request){.name = name, .issuer = &w->ca}));
  assert_ok(pki_identity(&made.identity, &credential));
  pki_free(&credential);
  size_t count = 0;
  const looma_span *chain = looma_chain_certificates(looma_identity_chain(made.identity), &count);
  assert_ok(
      looma_trust_validate(w->trust, &made.peer, chain, count, NULL, LOOMA_USAGE_ANY, w->now));
  return made;
}

void world_holder_free(holder h) {
  looma_identity_free(h.identity);
  looma_peer_free(h.peer);
}

int world_begin(void **state) {
  world *w = *state = calloc(1, sizeof *w);
  if (w == NULL) {
    return -1;
  }
  w->now = (uint64_t)time(NULL);
  assert_ok(pki_issue(&w->ca, &(pki_request){.name = "Test CA", .is_ca = true}));
  assert_ok(pki_trust(&w->trust, &w->ca));
  w->alice = world_holder(w, "alice.test");
  w->bob = world_holder(w, "bob.test");
  return 0;
}

int world_end(void **state) {
  world *w = *state;
  world_holder_free(w->alice);
  world_holder_free(w->bob);
  looma_trust_free(w->trust);
  pki_free(&w->ca);
  free(w);
  return 0;
}

static uint64_t world_clock(void *w) {
  return ((world *)w)->now;
}

looma_signer *world_signer(world *w, holder owner, unsigned height) {
  looma_signer *signer = NULL;
  assert_ok(looma_signer_new(&signer, owner.identity, LOOMA_SUITE_SHA256_N32_W4));
  assert_ok(looma_signer_set(signer, LOOMA_SIGNER_HEIGHT, height));
  looma_signer_set_clock(signer, world_clock, w);
  return signer;
}

looma_verifier *world_verifier(world *w) {
  looma_verifier *verifier = NULL;
  assert_ok(looma_verifier_new(&verifier, w->trust));
  looma_verifier_set_clock(verifier, world_clock, w);
  return verifier;
}

void world_deliver(void *verifier, looma_span record, looma_span group_id) {
  (void)group_id;
  assert_ok(looma_verifier_add_record(verifier, record));
}

signature world_sign(looma_signer *signer, looma_signature_type type) {
  signature made = {0};
  assert_ok(looma_sign(signer, NO_BYTES, type, TEXT("message"), made.bytes, sizeof made.bytes,
                       &made.length));
  return made;
}

looma_status world_verify(looma_verifier *verifier, holder owner, const signature *made) {
  return looma_verify(verifier, owner.peer, TEXT("message"), SPAN(*made));
}

key_id world_key_id(const signature *made) {
  key_id id = {0};
  assert_ok(looma_signature_key_id(SPAN(*made), id.batch_id, &id.index));
  return id;
}
