/* A user of the extracted library, from making a batch to verifying. It prints the batch's id and
 * hints, and exits with 1 at the first surprise. Its seeds and nonces are fixed; yours must be
 * random. */
#include "looma_extracted.h"

#include <stdio.h>

#define SIGNING(name) looma_spec_portable_signing_##name
#define VERIFYING(name) looma_spec_portable_verifying_##name
#define BYTES(array) ((looma_spec_bytes){array, sizeof(array)})
#define ROOM(array) ((looma_spec_buffer){array, sizeof(array)})
#define STATUS(name) LOOMA_SPEC_PORTABLE_##name
#define REFUSAL(name) looma_spec_refusal_Refusal_##name
#define EXPECT(wanted, call) expect(wanted, call, __LINE__)

enum { N = 32, HEIGHT = 2, KEYS = 1 << HEIGHT, NOW = 1000, LIFETIME = 60, HIT_BYTES = 4346 };
enum {
  HIT = looma_spec_signature_SignatureType_Hit,
  MISS = looma_spec_signature_SignatureType_Miss
};

static const uint8_t public_key[] = "a SubjectPublicKeyInfo";
static const uint8_t chain[] = {0, 0, 4, 'c', 'e', 'r', 't'};
static const uint8_t message[] = "a message";
static const uint8_t sk_seed[N] = {1};
static const uint8_t nonce[N] = {2};
static const uint16_t suite = looma_spec_params_Suite_N32W4;

static void expect(size_t wanted, size_t got, int line) {
  if (got != wanted) {
    fprintf(stderr, "line %d: expected %zu, got %zu\n", line, wanted, got);
    exit(1);
  }
}

static void print(const char *name, const uint8_t *bytes, size_t length) {
  printf("%s ", name);
  for (size_t i = 0; i < length; i++) {
    printf("%02x", bytes[i]);
  }
  puts("");
}

/* Call ML-DSA here. This stand-in, which anyone can forge, takes a hash for a signature. */
static looma_spec_hash sign_long_term(looma_spec_bytes key, looma_spec_bytes text) {
  return looma_spec_portable_host_sha256((looma_spec_parts){(looma_spec_bytes[]){key, text}, 2});
}

bool looma_spec_portable_host_verify_long_term(looma_spec_bytes key, looma_spec_bytes text,
                                               looma_spec_bytes signature) {
  return signature.meta == sizeof(looma_spec_hash) &&
         memcmp(sign_long_term(key, text).data, signature.ptr, signature.meta) == 0;
}

typedef struct {
  uint8_t header[LOOMA_SPEC_HEADER_MAX_HEADER_BYTES], leaves[KEYS * N];
  looma_spec_hash sig_lt;
  SIGNING(Signer) signer;
} batch;

static looma_spec_header_Header fields_from(uint64_t valid_from) {
  return (looma_spec_header_Header){.suite = suite,
                                    .height = HEIGHT,
                                    .owner_id = looma_spec_portable_owner_id(BYTES(public_key)),
                                    .valid_from = valid_from,
                                    .valid_to = valid_from + LIFETIME,
                                    .pk_seed = {{3}}};
}

static void make_batch(batch *made, uint64_t valid_from) {
  const looma_spec_header_Header fields = fields_from(valid_from);
  looma_spec_bytes header = {made->header, 0};
  EXPECT(STATUS(OK), SIGNING(make_batch)(ROOM(made->header), &header.meta, ROOM(made->leaves),
                                         &fields, BYTES(sk_seed)));
  uint8_t certified[256];
  size_t length = 0;
  EXPECT(STATUS(OK), SIGNING(batch_message)(ROOM(certified), &length, header));
  made->sig_lt = sign_long_term(BYTES(public_key), (looma_spec_bytes){certified, length});
  made->signer = (SIGNING(Signer)){
      .record = {header, BYTES(made->sig_lt.data), BYTES(made->leaves), BYTES(chain)},
      .sk_seed = BYTES(sk_seed)};
}

static uint8_t signed_bytes[8192];
static looma_spec_bytes signature = {signed_bytes, 0};

static uint8_t sign(batch *from, uint8_t type, size_t room) {
  return SIGNING(sign)((looma_spec_buffer){signed_bytes, room}, &signature.meta, &from->signer,
                       BYTES(nonce), type, looma_spec_digest_Purpose_Application, BYTES(message));
}

static uint8_t verify(looma_spec_cache cache, uint64_t now) {
  static looma_spec_marks_Marks table[1];
  const looma_spec_verifier_Context context = {.offered = {&suite, 1},
                                               .scheme = suite,
                                               .purpose = looma_spec_digest_Purpose_Application,
                                               .public_key = BYTES(public_key),
                                               .owner_id =
                                                   looma_spec_portable_owner_id(BYTES(public_key)),
                                               .now = now,
                                               .max_lifetime = LIFETIME};
  return VERIFYING(verify)(&context, cache, (looma_spec_table){table, 1}, 8, BYTES(message),
                           signature);
}

static void hints_choose_a_hit_for_a_listed_batch_alone(looma_spec_cache cache) {
  static const uint8_t salt[] = {1, 2, 3, 4, 5, 6, 7, 8};
  const looma_spec_batch_id other = {{0}};
  uint8_t room[1036];
  looma_spec_bytes hint = {room, 0};
  uint8_t type = 0;
  EXPECT(STATUS(OK), VERIFYING(make_hint)(ROOM(room), &hint.meta, cache));
  print("hint", room, hint.meta);
  EXPECT(HIT, SIGNING(choose_type)(&type, hint, &cache.ptr->batch_id) + type);
  EXPECT(MISS, SIGNING(choose_type)(&type, hint, &other) + type);
  EXPECT(STATUS(NO_ROOM),
         VERIFYING(make_hint)((looma_spec_buffer){room, --hint.meta}, &(size_t){0}, cache));
  EXPECT(REFUSAL(Truncated), SIGNING(choose_type)(&type, hint, &other));

  EXPECT(STATUS(OK), VERIFYING(make_tag_hint)(ROOM(room), &hint.meta, cache, BYTES(salt)));
  print("tag_hint", room, hint.meta);
  EXPECT(HIT, SIGNING(choose_type_by_tags)(&type, hint, &cache.ptr->batch_id) + type);
  EXPECT(MISS, SIGNING(choose_type_by_tags)(&type, hint, &other) + type);
  EXPECT(STATUS(NO_ROOM), VERIFYING(make_tag_hint)((looma_spec_buffer){room, --hint.meta},
                                                   &(size_t){0}, cache, BYTES(salt)));
  EXPECT(REFUSAL(Truncated), SIGNING(choose_type_by_tags)(&type, hint, &other));

  static const VERIFYING(Cached) many[283];
  EXPECT(STATUS(OK), VERIFYING(make_hint)(ROOM(room), &hint.meta, (looma_spec_cache){many, 282}));
  EXPECT(STATUS(BAD_ARGUMENT),
         VERIFYING(make_hint)(ROOM(room), &hint.meta, (looma_spec_cache){many, 283}));
  EXPECT(STATUS(OK), VERIFYING(make_tag_hint)(ROOM(room), &hint.meta, (looma_spec_cache){many, 128},
                                              BYTES(salt)));
  EXPECT(
      STATUS(BAD_ARGUMENT),
      VERIFYING(make_tag_hint)(ROOM(room), &hint.meta, (looma_spec_cache){many, 129}, BYTES(salt)));
  EXPECT(STATUS(BAD_ARGUMENT),
         VERIFYING(make_tag_hint)(ROOM(room), &hint.meta, cache, BYTES(nonce)));
}

static void unfit_arguments_are_refused_and_spend_no_key(batch *good) {
  batch bad;
  size_t length = 0;
  looma_spec_header_Header fields[] = {fields_from(NOW), fields_from(NOW), fields_from(NOW),
                                       fields_from(NOW)};
  fields[0].suite = 0xFFC3;
  fields[1].height = 13;
  fields[2].group_id = (looma_spec_bytes){signed_bytes, 33};
  fields[3].height = HEIGHT + 1;
  for (size_t i = 0; i < 4; i++) {
    EXPECT(i < 3 ? STATUS(BAD_ARGUMENT) : STATUS(NO_ROOM),
           SIGNING(make_batch)(ROOM(bad.header), &length, ROOM(bad.leaves), &fields[i],
                               BYTES(sk_seed)));
  }
  EXPECT(STATUS(NO_ROOM),
         SIGNING(batch_message)(ROOM(bad.header), &length, good->signer.record.header));
  EXPECT(STATUS(BAD_ARGUMENT),
         SIGNING(batch_message)(ROOM(bad.header), &length, BYTES(signed_bytes)));
  EXPECT(STATUS(NO_ROOM), SIGNING(make_record)(ROOM(bad.header), &length, &good->signer.record));
  size_t *lengths[] = {&bad.signer.record.header.meta, &bad.signer.record.leaves.meta,
                       &bad.signer.sk_seed.meta};
  for (size_t i = 0; i < 3; i++) {
    bad.signer = good->signer;
    --*lengths[i];
    EXPECT(STATUS(BAD_ARGUMENT), sign(&bad, MISS, sizeof signed_bytes));
  }
  EXPECT(STATUS(BAD_ARGUMENT), sign(good, 3, sizeof signed_bytes));
  EXPECT(STATUS(NO_ROOM), sign(good, HIT, HIT_BYTES - 1));
  EXPECT(HIT_BYTES, signature.meta);
  EXPECT(0, good->signer.used);
}

int main(void) {
  batch first;
  make_batch(&first, NOW);
  unfit_arguments_are_refused_and_spend_no_key(&first);

  uint8_t published[1024];
  looma_spec_bytes record = {published, 0};
  EXPECT(STATUS(OK), SIGNING(make_record)(ROOM(published), &record.meta, &first.signer.record));
  VERIFYING(Cached) cached;
  EXPECT(REFUSAL(HeaderOwner),
         VERIFYING(open_record)(&cached, record, BYTES(message), NOW, LIFETIME));
  EXPECT(STATUS(OK), VERIFYING(open_record)(&cached, record, BYTES(public_key), NOW, LIFETIME));
  print("batch_id", cached.batch_id.data, sizeof cached.batch_id);
  const looma_spec_cache cache = {&cached, 1};
  const looma_spec_cache none = {NULL, 0};
  hints_choose_a_hit_for_a_listed_batch_alone(cache);

  for (size_t key = 0; key < KEYS; key++) {
    EXPECT(STATUS(OK), sign(&first, HIT, HIT_BYTES));
    EXPECT(REFUSAL(LeavesNotCached), verify(none, NOW));
    EXPECT(STATUS(OK), verify(cache, NOW));
    EXPECT(REFUSAL(KeyReused), verify(cache, NOW));
  }
  EXPECT(STATUS(USED_UP), sign(&first, HIT, HIT_BYTES));

  /* The table's one row is the first batch's until that expires. */
  batch second;
  make_batch(&second, NOW + 1);
  EXPECT(STATUS(OK), sign(&second, MISS, sizeof signed_bytes));
  EXPECT(REFUSAL(OverQuota), verify(none, NOW + LIFETIME - 1));
  EXPECT(STATUS(OK), verify(none, NOW + LIFETIME));
  return 0;
}
