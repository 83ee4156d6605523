/* Looma: post-quantum authentication with one-time WOTS+ keys, certified in batches.
 *
 * Experimental: the scheme is not standardised and its code points are private.
 *
 * Conventions (docs/api.md has the rest):
 * - A call that can fail returns a looma_status, and looma_error() then names the cause.
 * - Objects are opaque. Those with a _ref call are counted, and whatever is given one takes its
 *   own reference. Every _free call accepts NULL.
 * - Every call is thread-safe, except the _set calls, which come before an object's first use.
 * - The caller owns buffers. Nothing here does network I/O.
 */
#ifndef LOOMA_H
#define LOOMA_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define LOOMA_API __attribute__((visibility("default")))

#define LOOMA_VERSION "0.1.0"

/* The suites, and the long-term keys' plain schemes, as TLS SignatureScheme values. */
#define LOOMA_SUITE_SHA256_N32_W4 0xFFC1
#define LOOMA_SUITE_SHA256_N16_W4 0xFFC2
#define LOOMA_SUITE_SHA256_N16_W16 0xFFC4
#define LOOMA_SCHEME_ML_DSA_44 0x0904
#define LOOMA_SCHEME_ML_DSA_65 0x0905
#define LOOMA_SCHEME_ML_DSA_87 0x0906
#define LOOMA_SCHEME_FALCON_512 0xFED7

#define LOOMA_OWNER_ID_BYTES 32
#define LOOMA_BATCH_ID_BYTES 16
#define LOOMA_GROUP_ID_MAX_BYTES 32
#define LOOMA_CHAIN_MAX_CERTIFICATES 8
#define LOOMA_CERTIFICATE_MAX_BYTES 32768
/* No signature that this library makes, plain ones included, is longer. */
#define LOOMA_SIGNATURE_MAX_BYTES 10240
#define LOOMA_HINT_MAX_BYTES 1061
#define LOOMA_RECORD_MAX_BYTES 409600

/* Stands for the system's clock wherever a time, in Unix seconds, is asked for. */
#define LOOMA_NOW UINT64_MAX

typedef enum looma_status {
  LOOMA_OK = 0,

  /* The caller's or the machine's fault. */
  LOOMA_ERROR_ARGUMENT = 1,
  LOOMA_ERROR_MEMORY = 2,
  LOOMA_ERROR_SYSTEM = 3,     /* the random source, a thread or a read failed */
  LOOMA_ERROR_INPUT = 4,      /* a key or certificate file is unusable */
  LOOMA_ERROR_LIMIT = 5,      /* a memory budget or rate cap is used up */
  LOOMA_ERROR_POOL_EMPTY = 6, /* no one-time key is ready; in TLS, sign with the plain scheme */

  /* The peer's fault. looma_status_alert gives the TLS alert. */
  LOOMA_REFUSED_SCHEME = 101,           /* step 1 of docs/protocol.md's verifier */
  LOOMA_REFUSED_SYNTAX = 102,           /* step 2; also a malformed hint or record */
  LOOMA_REFUSED_BINDING = 103,          /* step 3 */
  LOOMA_REFUSED_BATCH = 104,            /* step 4: bad_offline_sig */
  LOOMA_REFUSED_SIGNATURE = 105,        /* step 5 */
  LOOMA_REFUSED_REPLAY = 106,           /* step 6 */
  LOOMA_REFUSED_CERTIFICATE = 111,      /* malformed, or for another name or usage */
  LOOMA_REFUSED_CERTIFICATE_TIME = 112, /* expired, or not yet valid */
  LOOMA_REFUSED_UNKNOWN_CA = 113,
  LOOMA_REFUSED_REVOKED = 114 /* by a CRL or the deny list */
} looma_status;

typedef enum looma_signature_type {
  LOOMA_DUAL = 0,
  LOOMA_HYBRID_HIT = 1,
  LOOMA_HYBRID_MISS = 2
} looma_signature_type;

/* Borrowed bytes. */
typedef struct looma_span {
  const uint8_t *data;
  size_t length;
} looma_span;

/* Supplies the next piece of a message, which stays readable until the next call. An empty piece
 * ends the message. Returns false on a failure. */
typedef bool (*looma_source_fn)(void *context, looma_span *piece);

/* Returns Unix seconds. */
typedef uint64_t (*looma_clock_fn)(void *context);

typedef struct looma_chain looma_chain;
typedef struct looma_identity looma_identity;
typedef struct looma_trust looma_trust;
typedef struct looma_peer looma_peer;
typedef struct looma_record looma_record;
typedef struct looma_signer looma_signer;
typedef struct looma_verifier looma_verifier;
typedef struct looma_hint looma_hint;

/* ---- General ---- */

/* The version of the library that is loaded. */
LOOMA_API const char *looma_version(void);

/* The cause of this thread's last failure, in one line. Valid until its next call. */
LOOMA_API const char *looma_error(void);

/* The TLS alert that answers a status: internal_error for one that is no refusal. */
LOOMA_API uint8_t looma_status_alert(looma_status status);

/* "sha256-n32-w4", "ml-dsa-44" and so on, and back. NULL and 0 for an unknown one. */
LOOMA_API const char *looma_scheme_name(uint16_t scheme);
LOOMA_API uint16_t looma_scheme_by_name(const char *name);

/* The SHA-256 back end in use: the fastest here, unless LOOMA_BACKEND or a call chose another. */
LOOMA_API const char *looma_hash_name(void);
LOOMA_API looma_status looma_hash_use(const char *name);
/* The back ends that run on this machine; NULL past the last. */
LOOMA_API const char *looma_hash_available(size_t index);

/* ---- Certificates and long-term keys ----
 * Files hold PEM or DER. A file may hold a key and certificates together. */

/* Certificates, the owner's first. They are not validated. */
LOOMA_API looma_status looma_chain_load(looma_chain **chain, const char *path);
LOOMA_API looma_status looma_chain_parse(looma_chain **chain, looma_span contents);
/* Each one's DER. Valid while the chain is. */
LOOMA_API const looma_span *looma_chain_certificates(const looma_chain *chain, size_t *count);
LOOMA_API void looma_chain_free(looma_chain *chain);

/* A long-term private key and its chain. */
LOOMA_API looma_status looma_identity_load(looma_identity **identity, const char *key_path,
                                           const char *chain_path);
LOOMA_API looma_status looma_identity_parse(looma_identity **identity, looma_span key_contents,
                                            looma_span chain_contents);
LOOMA_API const looma_chain *looma_identity_chain(const looma_identity *identity);
LOOMA_API const uint8_t *looma_identity_owner_id(const looma_identity *identity);
LOOMA_API uint16_t looma_identity_scheme(const looma_identity *identity);
/* When the first of its certificates expires, in Unix seconds. */
LOOMA_API uint64_t looma_identity_not_after(const looma_identity *identity);
/* A plain CertificateVerify signature. `input` must start as RFC 8446, section 4.4.3 says, so
 * that no caller can be tricked into signing a batch header. */
LOOMA_API looma_status looma_identity_sign_handshake(const looma_identity *identity,
                                                     looma_span input, uint8_t *signature,
                                                     size_t capacity, size_t *length);
LOOMA_API looma_identity *looma_identity_ref(looma_identity *identity);
LOOMA_API void looma_identity_free(looma_identity *identity);

typedef enum looma_usage {
  LOOMA_USAGE_ANY = 0,
  LOOMA_USAGE_TLS_SERVER = 1,
  LOOMA_USAGE_TLS_CLIENT = 2
} looma_usage;

typedef enum looma_trust_option {
  LOOMA_TRUST_CACHED_CHAINS = 1, /* how many validated chains to remember: 32,768; 0 for none */
  /* Policies, each 0 or 1, and 0 at first. docs/identities.md explains them. */
  LOOMA_TRUST_REQUIRE_CRL = 2,          /* a fresh one from every issuer */
  LOOMA_TRUST_REQUIRE_POST_QUANTUM = 3, /* every issuer has an ML-DSA key */
  LOOMA_TRUST_REQUIRE_OPT_IN = 4,       /* only a certificate with the extension may use batches */
  /* For its peers in looma_audit. Each call adds a suite, for looma_verify too; with none, all. */
  LOOMA_TRUST_ACCEPT_SUITE = 5,
  LOOMA_TRUST_AUDIT_MAX_LIFETIME = 6 /* of a batch, in seconds: 86,400 */
} looma_trust_option;

typedef enum looma_trust_part {
  LOOMA_TRUST_CAS = 1,        /* certificates, and any CRLs among them */
  LOOMA_TRUST_CRLS = 2,       /* empty for none */
  LOOMA_TRUST_DENIED_KEYS = 3 /* an owner_id in hex on each line; empty for none */
} looma_trust_part;

/* CAs, what they have revoked, and a cache of the chains that have validated. */
LOOMA_API looma_status looma_trust_load(looma_trust **trust, const char *path);
LOOMA_API looma_status looma_trust_parse(looma_trust **trust, looma_span contents);
LOOMA_API looma_status looma_trust_set(looma_trust *trust, looma_trust_option option,
                                       uint64_t value);
/* Replaces one part, at any time and with effect at once; after a failure the old one stays. CAs
 * with a `trust_domain` issue its SPIFFE IDs alone, and no other CA does; otherwise it is NULL. */
LOOMA_API looma_status looma_trust_replace(looma_trust *trust, looma_trust_part part,
                                           const char *trust_domain, looma_span contents);
/* Whether a peer, as of an open connection, would still validate. Fast while nothing changes. */
LOOMA_API looma_status looma_trust_check(looma_trust *trust, const looma_peer *peer, uint64_t now);
/* Validates DER certificates, the owner's first. `name` is a DNS name, an IP address, a URI such
 * as a SPIFFE ID, or NULL. */
LOOMA_API looma_status looma_trust_validate(looma_trust *trust, looma_peer **peer,
                                            const looma_span *certificates, size_t count,
                                            const char *name, looma_usage usage, uint64_t now);
LOOMA_API looma_trust *looma_trust_ref(looma_trust *trust);
LOOMA_API void looma_trust_free(looma_trust *trust);

/* The holder of a validated chain. */
LOOMA_API const uint8_t *looma_peer_owner_id(const looma_peer *peer);
LOOMA_API uint16_t looma_peer_scheme(const looma_peer *peer);
/* The certificate's DNS names, in lower case, and IP addresses, then its URIs; NULL past the last.
 */
LOOMA_API const char *looma_peer_name(const looma_peer *peer, size_t index);
LOOMA_API looma_peer *looma_peer_ref(const looma_peer *peer);
LOOMA_API void looma_peer_free(looma_peer *peer);

/* ---- Key records ---- */

typedef enum looma_record_field {
  /* Bytes. */
  LOOMA_RECORD_OWNER_ID = 1,
  LOOMA_RECORD_BATCH_ID = 2,
  LOOMA_RECORD_GROUP_ID = 3,
  LOOMA_RECORD_SIGNER_ID = 4,
  /* Numbers. */
  LOOMA_RECORD_SUITE = 5,
  LOOMA_RECORD_HEIGHT = 6,
  LOOMA_RECORD_EPOCH = 7,
  LOOMA_RECORD_VALID_FROM = 8,
  LOOMA_RECORD_VALID_TO = 9
} looma_record_field;

/* Checks an encoded KeyRecord by the protocol's rule, with a limit in seconds on its lifetime.
 * The record borrows `bytes`. */
LOOMA_API looma_status looma_record_open(looma_record **record, looma_trust *trust,
                                         looma_span bytes, uint64_t max_lifetime, uint64_t now);
/* Empty, or 0, for a field of the other kind. */
LOOMA_API looma_span looma_record_bytes(const looma_record *record, looma_record_field field);
LOOMA_API uint64_t looma_record_number(const looma_record *record, looma_record_field field);
LOOMA_API const looma_peer *looma_record_owner(const looma_record *record);
LOOMA_API void looma_record_free(looma_record *record);

/* ---- Signing ----
 * A group_id is up to 32 bytes; the empty one is the default group, which always exists. The group
 * of one peer alone has that peer's owner_id. */

typedef enum looma_signer_option {
  LOOMA_SIGNER_HEIGHT = 1,             /* a batch has 2^height keys: 10; 0 to 12 */
  LOOMA_SIGNER_LIFETIME = 2,           /* valid_to - valid_from, in seconds: 1,200 */
  LOOMA_SIGNER_CLOCK_SKEW = 3,         /* dated back, and left early, by this many seconds: 60 */
  LOOMA_SIGNER_REFILL_BELOW = 4,       /* keys ready in a group: one batch's */
  LOOMA_SIGNER_BATCHES_PER_MINUTE = 5, /* for each group, and in a burst: 600 */
  LOOMA_SIGNER_MEMORY_BUDGET = 6,      /* bytes for all batches: 256 MiB */
  LOOMA_SIGNER_FOLLOW_DEMAND = 7 /* 1: height and lifetime are upper bounds; need decides: 0 */
} looma_signer_option;

typedef enum looma_signer_counter {
  LOOMA_SIGNER_KEYS_READY = 1, /* the pool's depth, over all groups */
  LOOMA_SIGNER_MEMORY = 2,     /* bytes */
  LOOMA_SIGNER_BATCHES_MADE = 3,
  LOOMA_SIGNER_DUALS = 4,
  LOOMA_SIGNER_HITS = 5,
  LOOMA_SIGNER_MISSES = 6,
  LOOMA_SIGNER_POOL_EMPTIES = 7,
  LOOMA_SIGNER_REFILL_FAILURES = 8,
  LOOMA_SIGNER_OVER_RATE_CAP = 9, /* refills that it held back, as for the next */
  LOOMA_SIGNER_OVER_MEMORY_BUDGET = 10
} looma_signer_counter;

/* Is given a batch's encoded KeyRecord. It may call looma_signer_count, but no other function of
 * the same signer. */
typedef void (*looma_publish_fn)(void *context, looma_span record, looma_span group_id);

/* The pool starts empty: call looma_signer_start, or looma_signer_refill whenever you like. */
LOOMA_API looma_status looma_signer_new(looma_signer **signer, looma_identity *identity,
                                        uint16_t suite);
LOOMA_API looma_status looma_signer_set(looma_signer *signer, looma_signer_option option,
                                        uint64_t value);
LOOMA_API void looma_signer_set_clock(looma_signer *signer, looma_clock_fn clock, void *context);

/* `publish` gets each batch in the pool now, and then each new one, on the thread that refills,
 * before any of its keys is used. It may be set again at any time; once that returns, the one
 * before is no longer running. */
LOOMA_API void looma_signer_publish_to(looma_signer *signer, looma_publish_fn publish,
                                       void *context);

/* Fills the pool on the calling thread, and wipes the keys that were used. LOOMA_ERROR_LIMIT if the
 * rate cap or the budget left a group short. */
LOOMA_API looma_status looma_signer_refill(looma_signer *signer);
/* Fills the pool, then keeps it filled from a background thread. A child of fork has an empty pool
 * and no thread until it calls this, and inherits no groups and no publisher. */
LOOMA_API looma_status looma_signer_start(looma_signer *signer);
/* Stops the thread and destroys every key. Call it before a VM snapshot, and start again after. */
LOOMA_API void looma_signer_discard(looma_signer *signer);

/* A new group has keys from the next refill on. A signer has at most 64 groups. */
LOOMA_API looma_status looma_signer_add_group(looma_signer *signer, looma_span group_id);
LOOMA_API looma_status looma_signer_remove_group(looma_signer *signer, looma_span group_id);

/* Signs an application's message with a key of that group, or else of the default group. A hit
 * verifies only where the batch's record has arrived; a dual signature verifies anywhere. */
LOOMA_API looma_status looma_sign(looma_signer *signer, looma_span group_id,
                                  looma_signature_type type, looma_span message, uint8_t *signature,
                                  size_t capacity, size_t *length);
/* The same in constant memory. */
LOOMA_API looma_status looma_sign_stream(looma_signer *signer, looma_span group_id,
                                         looma_signature_type type, looma_source_fn source,
                                         void *context, uint8_t *signature, size_t capacity,
                                         size_t *length);

/* Signs a CertificateVerify input. `hint` is the peer's extension, or empty if none came, and
 * decides the type, which is the signature's first byte. `peer` is NULL while it is unknown. */
LOOMA_API looma_status looma_sign_handshake(looma_signer *signer, const looma_peer *peer,
                                            looma_span hint, looma_span input, uint8_t *signature,
                                            size_t capacity, size_t *length);
/* After `peer` answered a signature with bad_offline_sig: no more hits from that batch to it. */
LOOMA_API void looma_signer_forbid_hits(looma_signer *signer, const looma_peer *peer,
                                        const uint8_t batch_id[LOOMA_BATCH_ID_BYTES]);

LOOMA_API looma_identity *looma_signer_identity(const looma_signer *signer);
LOOMA_API uint16_t looma_signer_suite(const looma_signer *signer);
LOOMA_API uint64_t looma_signer_count(looma_signer *signer, looma_signer_counter counter);
LOOMA_API looma_signer *looma_signer_ref(looma_signer *signer);
LOOMA_API void looma_signer_free(looma_signer *signer);

/* The one-time key that a signature names. Checks syntax alone. */
LOOMA_API looma_status looma_signature_key_id(looma_span signature,
                                              uint8_t batch_id[LOOMA_BATCH_ID_BYTES],
                                              uint32_t *index);

/* ---- Verifying ---- */

typedef enum looma_verifier_option {
  LOOMA_VERIFIER_MAX_LIFETIME = 1,     /* of a batch, in seconds: 86,400 */
  LOOMA_VERIFIER_OWNER_QUOTA = 2,      /* unexpired batches with a mark, for each owner: 16,384 */
  LOOMA_VERIFIER_CACHED_PER_OWNER = 3, /* batches kept: 1,024 in use, or 64 with others */
  LOOMA_VERIFIER_MEMORY_BUDGET = 4     /* bytes for all leaves and sig_lt: 256 MiB */
} looma_verifier_option;

typedef enum looma_verifier_counter {
  LOOMA_VERIFIER_CACHED_BATCHES = 1, /* those with leaves */
  LOOMA_VERIFIER_MEMORY = 2,         /* bytes, marks included */
  LOOMA_VERIFIER_DUALS = 3,          /* accepted, as are the next three */
  LOOMA_VERIFIER_HITS = 4,
  LOOMA_VERIFIER_MISSES = 5,
  LOOMA_VERIFIER_PLAINS = 6,
  LOOMA_VERIFIER_REFUSALS = 7,
  LOOMA_VERIFIER_LONG_TERM_CHECKS = 8, /* of a signature's sig_lt */
  LOOMA_VERIFIER_OVER_OWNER_LIMIT = 9, /* batches in use that it put out, as for the next */
  LOOMA_VERIFIER_OVER_MEMORY_BUDGET = 10,
  LOOMA_VERIFIER_OVER_HINT_SIZE = 11 /* hints with no room for some cached signer */
} looma_verifier_counter;

/* Is told of each accepted signature, on the thread that verified it. It must not block. */
typedef void (*looma_observe_fn)(void *context, const looma_peer *peer, bool leaves_cached);

/* `trust` validates the key records. */
LOOMA_API looma_status looma_verifier_new(looma_verifier **verifier, looma_trust *trust);
LOOMA_API looma_status looma_verifier_set(looma_verifier *verifier, looma_verifier_option option,
                                          uint64_t value);
LOOMA_API void looma_verifier_set_clock(looma_verifier *verifier, looma_clock_fn clock,
                                        void *context);
/* It may be set again at any time; once that returns, the one before is no longer running. */
LOOMA_API void looma_verifier_observe(looma_verifier *verifier, looma_observe_fn observe,
                                      void *context);

/* Validates an encoded KeyRecord, from any source, and caches its leaves. */
LOOMA_API looma_status looma_verifier_add_record(looma_verifier *verifier, looma_span record);
/* Drops a batch's leaves, once no live hint advertises them. Its marks stay. */
LOOMA_API void looma_verifier_evict(looma_verifier *verifier,
                                    const uint8_t owner_id[LOOMA_OWNER_ID_BYTES],
                                    const uint8_t batch_id[LOOMA_BATCH_ID_BYTES]);

/* After refusing a server's hit with bad_offline_sig: no hint to it will match that batch again. */
LOOMA_API void looma_verifier_forbid_hits(looma_verifier *verifier, const looma_peer *server,
                                          const uint8_t batch_id[LOOMA_BATCH_ID_BYTES]);

/* Verifies an application's message, of any suite. Each one-time key is accepted once. */
LOOMA_API looma_status looma_verify(looma_verifier *verifier, const looma_peer *peer,
                                    looma_span message, looma_span signature);
/* Whether looma_verify would need no long-term verification, and not lack the batch's leaves. It
 * says nothing of whether the signature is good. */
LOOMA_API bool looma_verifies_fast(looma_verifier *verifier, const looma_peer *peer,
                                   looma_span signature);
/* Verifies a CertificateVerify, under a Looma suite or the peer's plain scheme. The caller has
 * checked that it offered `scheme`. */
LOOMA_API looma_status looma_verify_handshake(looma_verifier *verifier, const looma_peer *peer,
                                              uint16_t scheme, looma_span input,
                                              looma_span signature);

/* The stateless verifier: an application's dual signature, as of `at`, with no marks. */
LOOMA_API looma_status looma_audit(const looma_peer *peer, looma_span message, looma_span signature,
                                   uint64_t at);
LOOMA_API looma_status looma_audit_stream(const looma_peer *peer, looma_source_fn source,
                                          void *context, looma_span signature, uint64_t at);

/* A looma_cache_hint extension. The leaves that it advertises stay cached until it is freed.
 * A client's covers the batches of the named server alone. */
LOOMA_API looma_status looma_hint_for_server(looma_hint **hint, looma_verifier *verifier,
                                             const char *server_name);
/* A server's covers as many batches as fit. `server` may be NULL. */
LOOMA_API looma_status looma_hint_for_clients(looma_hint **hint, looma_verifier *verifier,
                                              const looma_identity *server);
LOOMA_API looma_span looma_hint_bytes(const looma_hint *hint);
LOOMA_API void looma_hint_free(looma_hint *hint);
/* LOOMA_REFUSED_SYNTAX for a peer's malformed extension. An unknown version is no error. */
LOOMA_API looma_status looma_hint_check(looma_span hint);

LOOMA_API looma_trust *looma_verifier_trust(const looma_verifier *verifier);
LOOMA_API uint64_t looma_verifier_count(looma_verifier *verifier, looma_verifier_counter counter);
LOOMA_API looma_verifier *looma_verifier_ref(looma_verifier *verifier);
LOOMA_API void looma_verifier_free(looma_verifier *verifier);

#ifdef __cplusplus
}
#endif

#endif
