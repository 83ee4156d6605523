/* The operations on a verifier. As any user of the extracted C must, the driver validates the
 * certificates and holds the records; it has liblooma's X.509 for the first. */
#include "request.h"

#include "x509/certificate.h"

#include <openssl/x509.h>

enum { SLOTS = 8, MAX_OFFERED = 64, MAX_BATCHES = 128 };

static struct {
  looma_trust *trust;
  looma_spec_bytes keys[SLOTS];
  uint16_t offered[MAX_OFFERED];
  size_t offered_count, quota;
  uint64_t max_lifetime;
  bool stateless;
  uint8_t *records[MAX_BATCHES]; /* what `cache` points into */
  looma_spec_portable_verifying_Cached cache[MAX_BATCHES];
  size_t cached;
  looma_spec_marks_Marks table[MAX_BATCHES];
} state;

static void free_key(looma_spec_bytes key) {
  OPENSSL_free((void *)key.ptr);
}

static void reset(void) {
  looma_trust_free(state.trust);
  for (size_t i = 0; i < SLOTS; i++) {
    free_key(state.keys[i]);
  }
  for (size_t i = 0; i < state.cached; i++) {
    OPENSSL_free(state.records[i]);
  }
  memset(&state, 0, sizeof state);
  X509 *ca = looma_certificate_parse(in_bytes("ca"));
  if (ca == NULL || looma_trust_parse(&state.trust, in_bytes("ca")) != LOOMA_OK) {
    give_up("not one DER certificate", "ca");
  }
  X509_free(ca);
  state.max_lifetime = in_number("max_lifetime", UINT64_MAX);
  state.quota = in_number("quota", UINT32_MAX);
  state.stateless = in_number("stateless", 1);
  const looma_span offered = in_bytes("offered");
  state.offered_count = offered.length / 2;
  if (offered.length % 2 != 0 || state.offered_count > MAX_OFFERED) {
    give_up("the wrong length", "offered");
  }
  for (size_t i = 0; i < state.offered_count; i++) {
    state.offered[i] = (uint16_t)(offered.data[2 * i] << 8 | offered.data[2 * i + 1]);
  }
}

/* The first certificate's SubjectPublicKeyInfo, or nothing unless the chain validates. */
static looma_spec_bytes certified_key(const looma_span *chain, size_t count, uint64_t now) {
  if (state.trust == NULL) {
    give_up("an operation on a verifier comes before", "reset");
  }
  looma_peer *owner = NULL;
  if (looma_trust_validate(state.trust, &owner, chain, count, NULL, LOOMA_USAGE_ANY, now) !=
      LOOMA_OK) {
    return (looma_spec_bytes){0};
  }
  looma_peer_free(owner);
  X509 *certificate = looma_certificate_parse(chain[0]);
  uint8_t *key = NULL;
  int length = certificate == NULL ? 0 : i2d_X509_PUBKEY(X509_get_X509_PUBKEY(certificate), &key);
  X509_free(certificate);
  if (length <= 0) {
    give_up("out of memory", "cert");
  }
  return (looma_spec_bytes){key, (size_t)length};
}

static void peer(void) {
  looma_spec_bytes *key = &state.keys[in_number("slot", SLOTS - 1)];
  const looma_span certificate = in_bytes("cert");
  uint64_t now = in_number("now", UINT64_MAX);
  free_key(*key);
  *key = certified_key(&certificate, 1, now);
  if (key->ptr == NULL) {
    out_refused(0);
    return;
  }
  out_bytes("owner_id", looma_spec_portable_owner_id(*key).data, sizeof(looma_spec_owner_id));
}

static void drop(const looma_spec_owner_id *owner_id, const looma_spec_batch_id *batch_id) {
  for (size_t i = 0; i < state.cached; i++) {
    if (memcmp(state.cache[i].owner_id.data, owner_id->data, sizeof *owner_id) == 0 &&
        memcmp(state.cache[i].batch_id.data, batch_id->data, sizeof *batch_id) == 0) {
      OPENSSL_free(state.records[i]);
      state.cached--;
      state.records[i] = state.records[state.cached];
      state.cache[i] = state.cache[state.cached];
    }
  }
}

static looma_spec_bytes key_of_record(looma_spec_bytes record, uint64_t now) {
  looma_spec_bytes rest;
  if (looma_spec_portable_verifying_record_chain(&rest, record) != LOOMA_SPEC_PORTABLE_OK) {
    return (looma_spec_bytes){0};
  }
  looma_span chain[LOOMA_CHAIN_MAX_CERTIFICATES + 1] = {0};
  size_t count = 0;
  while (count <= LOOMA_CHAIN_MAX_CERTIFICATES && rest.meta != 0) {
    const __auto_type read = looma_spec_wire_take_vector(rest, 3).val.case_Ok;
    chain[count++] = (looma_span){read.fst.ptr, read.fst.meta};
    rest = read.snd;
  }
  return certified_key(chain, count, now);
}

static void add_record(void) {
  uint64_t now = in_number("now", UINT64_MAX);
  const looma_spec_bytes sent = in_slice("record");
  const looma_spec_bytes key = key_of_record(sent, now);
  if (key.ptr == NULL) {
    out_refused(0);
    return;
  }
  uint8_t *kept = OPENSSL_memdup(sent.ptr, sent.meta);
  if (kept == NULL || state.cached == MAX_BATCHES) {
    give_up("out of memory", "record");
  }
  looma_spec_portable_verifying_Cached opened;
  if (looma_spec_portable_verifying_open_record(&opened, (looma_spec_bytes){kept, sent.meta}, key,
                                                now,
                                                state.max_lifetime) == LOOMA_SPEC_PORTABLE_OK) {
    drop(&opened.owner_id, &opened.batch_id);
    state.records[state.cached] = kept;
    state.cache[state.cached++] = opened;
  } else {
    OPENSSL_free(kept);
    out_refused(0);
  }
  free_key(key);
}

static void evict(void) {
  looma_spec_owner_id owner_id;
  looma_spec_batch_id batch_id;
  IN_ARRAY(owner_id, "owner_id");
  IN_ARRAY(batch_id, "batch_id");
  drop(&owner_id, &batch_id);
}

static void verify(void) {
  const looma_spec_bytes key = state.keys[in_number("slot", SLOTS - 1)];
  if (key.ptr == NULL) {
    give_up("no peer is in that", "slot");
  }
  const looma_spec_verifier_Context context = {.offered = {state.offered, state.offered_count},
                                               .scheme = in_scheme("scheme"),
                                               .purpose = in_purpose(),
                                               .public_key = key,
                                               .owner_id = looma_spec_portable_owner_id(key),
                                               .now = in_number("now", UINT64_MAX),
                                               .max_lifetime = state.max_lifetime};
  const looma_spec_bytes message = in_slice("message");
  const looma_spec_bytes signature = in_slice("signature");
  uint8_t status =
      state.stateless
          ? looma_spec_portable_verifying_verify_stateless(&context, message, signature)
          : looma_spec_portable_verifying_verify(
                &context, (looma_spec_cache){state.cache, state.cached},
                (looma_spec_table){state.table, MAX_BATCHES}, state.quota, message, signature);
  if (status == LOOMA_SPEC_PORTABLE_OK) {
    out_number("type", signature.ptr[0]);
  } else {
    out_refused(looma_spec_portable_alert(status));
  }
}

const operation verifier_operations[] = {{"reset", reset},           {"peer", peer},
                                         {"add_record", add_record}, {"evict", evict},
                                         {"verify", verify},         {0}};
