/* A CA, its holders, and a clock that the test moves. */
#ifndef LOOMA_TESTS_WORLD_H
#define LOOMA_TESTS_WORLD_H

#include "pki/pki.h"

#include <cmocka.h>
#include <stdatomic.h>
#include <string.h>

#define TEXT(text) ((looma_span){(const uint8_t *)(text), strlen(text)})
#define NO_BYTES ((looma_span){0})
#define SPAN(signature) ((looma_span){(signature).bytes, (signature).length})

/* On a mismatch, cmocka shows the library's own explanation. */
#define assert_status(call, expected) world_assert_status(call, expected, #call, __LINE__)
#define assert_ok(call) assert_status(call, LOOMA_OK)
void world_assert_status(looma_status status, looma_status expected, const char *call, int line);

typedef struct {
  looma_identity *identity;
  looma_peer *peer;
} holder;

typedef struct {
  size_t length;
  uint8_t bytes[LOOMA_SIGNATURE_MAX_BYTES];
} signature;

typedef struct {
  pki_credential ca;
  looma_trust *trust;
  holder alice, bob;
  _Atomic uint64_t now;
} world;

/* cmocka's set-up and tear-down; the state is a world. */
int world_begin(void **state);
int world_end(void **state);
#define world_test(function) cmocka_unit_test_setup_teardown(function, world_begin, world_end)

holder world_holder(const world *w, const char *name);
void world_holder_free(holder h);

/* Both are on the world's clock. The signer's pool is empty. */
looma_signer *world_signer(world *w, holder owner, unsigned height);
looma_verifier *world_verifier(world *w);

/* A looma_publish_fn that requires the verifier, its context, to cache the record. */
void world_deliver(void *verifier, looma_span record, looma_span group_id);

/* Signs "message" from the default group, and requires that to work. */
signature world_sign(looma_signer *signer, looma_signature_type type);
looma_status world_verify(looma_verifier *verifier, holder owner, const signature *made);

typedef struct {
  uint8_t batch_id[LOOMA_BATCH_ID_BYTES];
  uint32_t index;
} key_id;

key_id world_key_id(const signature *made);

#endif
