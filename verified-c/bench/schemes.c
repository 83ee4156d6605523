/* The paper's table VII: one CertificateVerify signed and verified by each scheme. Looma's go
 * through the public API, each with a fresh key, and include its hint, cache and mark. */
#include <openssl/curve25519.h>
#include <openssl/rand.h>
#include <stdlib.h>

#include "contender.h"
#include "measure.h"
#include "signer/reserve.h"

enum { TRIALS = 400, BLOCK = 16, WARM_UP = 2, FETCHED = 4 };

static const contender contenders[] = {
    {"sha256-n32-w4", .suite = N32},
    {"sha256-n16-w4", .suite = N16},
    {"sha256-n16-w16", .suite = W16},
    {"sha256-n32-w4@shani", .suite = N32, .backend = "shani"},
    {"sha256-n32-w4@avx512-scalar", .suite = N32, .backend = "avx512-scalar"},
    {"sha256-n32-w4@avx2", .suite = N32, .backend = "avx2"},
    {"sha256-n32-w4@hacl", .suite = N32, .backend = "hacl"},
    {"sha256-n32-w4-miss", .suite = N32, .kind = MISS},
    {"sha256-n32-w4-first-miss", .suite = N32, .kind = MISS, .first_of_batch = true},
    {"ml-dsa-44-aws-lc", .key = "ml-dsa-44-aws-lc"},
    {"ml-dsa-44-liboqs", .key = "ml-dsa-44-liboqs"},
    {"falcon-512", .key = "falcon-512", .rarity = 4},
    {"sphincs-sha2-128f", .key = "sphincs-sha2-128f", .rarity = 160},
    {"ecdsa-p256", .key = "ecdsa-p256"},
    {"ed25519", .key = "ed25519"},
    {"rsa-2048", .key = "rsa-2048", .rarity = 4}};

typedef struct entry {
  duo *duo;
  looma_identity *identity; /* NULL for a baseline */
  looma_peer *peer;
  samples sign, cold_sign, fetch, fetched_sign, verify, bytes;
} entry;

static void entry_init(entry *self, const contender *who) {
  self->duo = duo_new(who, (setting){.group = "x25519"});
  self->identity = self->duo->server.identity;
  if (self->identity != NULL) {
    size_t count = 0;
    const looma_span *chain =
        looma_chain_certificates(looma_identity_chain(self->identity), &count);
    require_ok(looma_trust_validate(self->duo->client.trust, &self->peer, chain, count, NULL,
                                    LOOMA_USAGE_ANY, LOOMA_NOW));
  }
}

static size_t sign(const entry *self, looma_span hint, looma_span input, uint8_t *signature) {
  const side *server = &self->duo->server;
  size_t length = 0;
  if (self->identity == NULL) {
    return baseline_sign(&server->baseline, signature, input);
  }
  require_ok(server->party.signer != NULL
                 ? looma_sign_handshake(server->party.signer, NULL, hint, input, signature,
                                        LOOMA_SIGNATURE_MAX_BYTES, &length)
                 : looma_identity_sign_handshake(self->identity, input, signature,
                                                 LOOMA_SIGNATURE_MAX_BYTES, &length));
  return length;
}

static void verify(const entry *self, looma_span input, looma_span signature) {
  if (self->identity == NULL) {
    require(baseline_verify(&self->duo->server.baseline, input, signature),
            "the baseline verifies");
    return;
  }
  uint16_t suite = self->duo->who->suite;
  require_ok(looma_verify_handshake(self->duo->client.party.verifier, self->peer,
                                    suite != 0 ? suite : looma_peer_scheme(self->peer), input,
                                    signature));
}

/* The session's own calls in a handshake: the key is fetched once the peer's tag hint has come, and
 * a key exchange comes between that and the signature. `signature` holds the last one. */
static void sign_after_key_exchange(entry *self, looma_span input, uint8_t *signature,
                                    size_t *length) {
  looma_signer *signer = self->duo->server.party.signer;
  uint8_t salt[LOOMA_SALT_BYTES];
  uint8_t tag[LOOMA_TAG_BYTES] = {0};
  uint8_t hinted[LOOMA_BATCH_ID_BYTES];
  uint32_t index = 0;
  const looma_peer_hints hints = {.tags = {.salt = {salt, sizeof salt}, .tags = {tag, sizeof tag}}};
  const bool is_hit = self->duo->who->kind == HIT;
  if (signer != NULL) {
    require_ok(looma_signature_key_id((looma_span){signature, *length}, hinted, &index));
    RAND_bytes(salt, sizeof salt);
    looma_tag(tag, looma_backend_current(), salt, LOOMA_BATCH_TAG,
              (looma_span){hinted, is_hit ? sizeof hinted : 0});
    double start = wall_us();
    looma_signer_prefetch(signer, NULL, &hints);
    samples_add(&self->fetch, wall_us() - start);
  }
  uint8_t share[32];
  uint8_t secret[32];
  uint8_t shared[32];
  X25519_keypair(share, secret);
  require(X25519(shared, secret, share), "the key exchange works");
  double start = wall_us();
  if (signer != NULL) {
    looma_reservation key;
    require_ok(looma_reserve_key(&key, signer, NULL, &hints, LOOMA_SIGNATURE_MAX_BYTES));
    require_ok(looma_sign_reserved(&key, input, signature, length));
  } else {
    sign(self, (looma_span){0}, input, signature);
  }
  double took = wall_us() - start;
  if (signer != NULL) {
    uint8_t used[LOOMA_BATCH_ID_BYTES];
    require_ok(looma_signature_key_id((looma_span){signature, *length}, used, &index));
    if (memcmp(hinted, used, sizeof used) != 0) {
      return; /* The hint named a batch that was used up. */
    }
  }
  samples_add(&self->fetched_sign, took);
  require(signer == NULL || is_hit == (signature[0] == LOOMA_HYBRID_HIT),
          "the signature has the planned type");
}

/* Each operation is timed by itself, so the figures include one reading of the clock. */
static void run_block(entry *self) {
  static const char context[] = "TLS 1.3, server CertificateVerify";
  static uint8_t signature[BASELINE_SIGNATURE_MAX_BYTES];
  uint8_t input[64 + sizeof context + 32];
  memset(input, ' ', 64);
  memcpy(input + 64, context, sizeof context);
  const contender *who = self->duo->who;
  duo_refill(self->duo);
  looma_hint *hint = NULL;
  require_ok(
      looma_hint_for_server(&hint, self->duo->client.party.verifier, self->duo->server.name));
  looma_span hint_bytes = looma_hint_bytes(hint);
  size_t length = 0;
  for (size_t i = 0; i < WARM_UP + BLOCK; i++) {
    RAND_bytes(input + sizeof input - 32, 32);
    double start = wall_us();
    length = sign(self, hint_bytes, (looma_span){input, sizeof input}, signature);
    double middle = wall_us();
    verify(self, (looma_span){input, sizeof input}, (looma_span){signature, length});
    double end = wall_us();
    require(who->suite == 0 ||
                signature[0] == (who->kind == HIT ? LOOMA_HYBRID_HIT : LOOMA_HYBRID_MISS),
            "the signature has the planned type");
    if (i == 0) {
      samples_add(&self->cold_sign, middle - start);
    }
    if (i >= WARM_UP) {
      samples_add(&self->sign, middle - start);
      samples_add(&self->verify, end - middle);
      samples_add(&self->bytes, (double)length);
    }
  }
  for (size_t i = 0; i < FETCHED; i++) {
    RAND_bytes(input + sizeof input - 32, 32);
    sign_after_key_exchange(self, (looma_span){input, sizeof input}, signature, &length);
  }
  looma_hint_free(hint);
}

static void report(entry *self) {
  emit_under("schemes/%s", self->duo->who->name);
  emit("sign_us", samples_quantile(&self->sign, 0.5));
  emit("cold_sign_us", samples_quantile(&self->cold_sign, 0.5));
  emit("fetch_us", self->fetch.count == 0 ? 0 : samples_quantile(&self->fetch, 0.5));
  emit("fetched_sign_us", samples_quantile(&self->fetched_sign, 0.5));
  emit("verify_us", samples_quantile(&self->verify, 0.5));
  emit("signature_bytes", samples_quantile(&self->bytes, 0.5));
  samples_free(&self->sign);
  samples_free(&self->cold_sign);
  samples_free(&self->fetch);
  samples_free(&self->fetched_sign);
  samples_free(&self->verify);
  samples_free(&self->bytes);
  looma_peer_free(self->peer);
  duo_free(self->duo);
}

void bench_schemes(void) {
  entry entries[COUNT_OF(contenders)] = {0};
  size_t count = 0;
  for (size_t i = 0; i < COUNT_OF(contenders); i++) {
    if (contender_runs_here(&contenders[i])) {
      entry_init(&entries[count++], &contenders[i]);
    }
  }
  for (size_t trial = 0; trial < scaled(TRIALS); trial++) {
    size_t order[COUNT_OF(contenders)];
    shuffle(order, count);
    for (size_t i = 0; i < count; i++) {
      if (contender_takes_turn(entries[order[i]].duo->who, trial)) {
        run_block(&entries[order[i]]);
      }
    }
  }
  for (size_t i = 0; i < count; i++) {
    report(&entries[i]);
  }
}
