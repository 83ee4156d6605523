/* Takes a key from the pool and signs with it. Nothing here allocates or waits. */
#include "base/error.h"
#include "base/stream.h"
#include "base/system.h"
#include "core/claim.h"
#include "core/marks.h"
#include "signer/load.h"
#include "signer/reserve.h"
#include "signer/signer.h"
#include "x509/verdict.h"

/* A search for a key, and what it found. */
typedef struct {
  looma_pool *pool;
  uint64_t now;
  size_t capacity;
  bool is_stream;    /* its key is taken later, just before it signs */
  bool only_fetches; /* it brings the key into the CPU's caches, and claims none */
  size_t needed;     /* not 0 if a key was passed over because its signature would not fit */
  looma_secret_batch *batch;
  looma_key_view key;
  looma_signature_type type;
} search;

static search start_search(const looma_signer *signer, size_t capacity) {
  return (search){.pool = looma_pool_of(signer, looma_process_quick()),
                  .now = looma_signer_now(signer),
                  .capacity = capacity};
}

/* False if another process has signed with this key. */
static bool take(const looma_secret_batch *batch, uint32_t index) {
  return looma_mark(batch->taken, index) == LOOMA_ACCEPTED;
}

/* The key is not ours, but a wipe waits for this read section, which saw it unclaimed. */
static bool fetch_next(const looma_secret_batch *batch) {
  const looma_header *header = &batch->batch.header;
  const size_t size = LOOMA_KEY_BYTES(header->params);
  const uint32_t index = batch->used;
  if (index >> header->height != 0) {
    return false;
  }
  looma_prefetch(batch->nonces, index * header->params->n, (index + 1) * header->params->n);
  looma_load_ahead(batch->keys + index * size, size);
  return true;
}

static bool claim_from(search *s, looma_group *group, looma_secret_batch *batch,
                       looma_signature_type type) {
  const looma_header *header = &batch->batch.header;
  if (!looma_in_use_at(batch, s->now)) {
    return false;
  }
  size_t length = LOOMA_SIGNED_BYTES(&batch->batch, batch->sig_lt, type);
  if (length > s->capacity) {
    s->needed = length;
    return false;
  }
  if (s->only_fetches) {
    return fetch_next(batch);
  }
  uint32_t index = 0;
  do {
    if (!looma_claim(&index, &batch->used, header->height)) {
      return false;
    }
  } while (!s->is_stream && !take(batch, index));
  s->batch = batch;
  s->type = type;
  s->key = (looma_key_view){.batch = &batch->batch,
                            .tree = batch->tree,
                            .sig_lt = batch->sig_lt,
                            .index = index,
                            .chains = batch->keys + index * LOOMA_KEY_BYTES(header->params),
                            .nonce = batch->nonces + index * header->params->n};
  looma_count(&s->pool->signed_by_type[type]);
  if (atomic_fetch_sub(&group->until_refill, 1) == 1) {
    looma_wake_refill(s->pool);
  }
  looma_prefetch(s->key.nonce, 64, 128); /* the nonces of the next keys */
  return true;
}

static bool claim_oldest(search *s, looma_group *group, looma_signature_type type) {
  for (looma_secret_batch *batch = group == NULL ? NULL : group->batches; batch != NULL;
       batch = batch->next) {
    if (claim_from(s, group, batch, type)) {
      return true;
    }
  }
  return false;
}

static uint64_t short_id(const looma_peer *peer) {
  return looma_load_uint(peer->owner_id, sizeof(uint64_t));
}

static bool is_forbidden(const looma_secret_batch *batch, const looma_peer *peer) {
  uint64_t count = peer == NULL ? 0 : batch->forbidden_count;
  bool forbidden = count > LOOMA_FORBIDDEN_PEERS;
  for (size_t i = 0; !forbidden && i < count; i++) {
    forbidden = batch->forbidden[i] == short_id(peer);
  }
  return forbidden;
}

/* Every signature in a handshake gets its type here. A peer that refused a batch's hit is taken to
 * have sent an empty hint. */
static looma_signature_type type_for(const looma_secret_batch *batch, const looma_peer *peer,
                                     const looma_peer_hints *hints) {
  bool forbidden = is_forbidden(batch, peer);
  if (hints->tags.salt.length != 0) {
    looma_tag_hint tags = hints->tags;
    if (forbidden) {
      tags.tags.length = 0;
    }
    looma_signature_type type =
        looma_choose_type_by_tags(&tags, batch->batch.hasher.backend, batch->batch.id);
    /* A filter holds more batches than a full list of tags, as for hundreds of replicas. */
    if (type == LOOMA_HYBRID_HIT || tags.tags.length < LOOMA_MAX_TAGS_BYTES ||
        hints->filter.k == 0) {
      return type;
    }
  }
  looma_hint_view hint = hints->filter;
  if (forbidden) {
    hint.bloom.length = 0;
  }
  return looma_choose_type(true, &hint, &batch->probes);
}

static bool claim_chosen(search *s, looma_group *group, const looma_peer *peer,
                         const looma_peer_hints *hint, bool only_a_hit) {
  for (looma_secret_batch *batch = group == NULL ? NULL : group->batches; batch != NULL;
       batch = batch->next) {
    looma_signature_type type = type_for(batch, peer, hint);
    if ((type == LOOMA_HYBRID_HIT || !only_a_hit) && claim_from(s, group, batch, type)) {
      return true;
    }
  }
  return false;
}

/* The hints, less a filter with which a stranger could match a batch without knowing it. One with
 * 9/16 of its bits set matches a guess once in 2^16 at 20 probes. docs/protocol.md#bloom-filter. */
static looma_peer_hints without_guesses(looma_peer_hints hints) {
  const looma_span bloom = hints.filter.bloom;
  size_t set = 0;
  for (size_t i = 0; i < bloom.length; i++) {
    set += (size_t)__builtin_popcount(bloom.data[i]);
  }
  if (hints.filter.k < LOOMA_PROBES || 2 * set > 9 * bloom.length) {
    hints.filter.bloom.length = 0;
  }
  return hints;
}

static bool claim_for_handshake(search *s, const looma_peer *peer, const looma_peer_hints *hint) {
  looma_pool *pool = s->pool;
  looma_group *own = NULL;
  if (peer != NULL) {
    own = looma_find_group(pool, (looma_span){peer->owner_id, LOOMA_OWNER_ID_BYTES});
  } else if (pool->last_group != 0) {
    const looma_peer_hints known = without_guesses(*hint);
    /* A server signs before it knows its client. The hint shows which group is that client's. */
    for (looma_group *group = looma_groups_end(pool) - 1; group != pool->groups; group--) {
      if (group->state == LOOMA_GROUP_LIVE && group->id_length == LOOMA_OWNER_ID_BYTES &&
          claim_chosen(s, group, NULL, &known, true)) {
        return true;
      }
    }
  }
  return claim_chosen(s, own, peer, hint, true) ||
         claim_chosen(s, pool->groups, peer, hint, true) ||
         claim_chosen(s, own, peer, hint, false) ||
         claim_chosen(s, pool->groups, peer, hint, false);
}

static bool claim_for_application(search *s, looma_span group_id, looma_signature_type type) {
  return claim_oldest(s, looma_find_group(s->pool, group_id), type) ||
         claim_oldest(s, s->pool->groups, type);
}

static looma_status explain(const search *s) {
  if (s->needed != 0) {
    return LOOMA_FAIL(LOOMA_ERROR_ARGUMENT, "the signature needs %zu bytes, not %zu", s->needed,
                      s->capacity);
  }
  looma_count(&s->pool->empties);
  int cannot_share = s->pool->cannot_share;
  if (cannot_share != 0) {
    return LOOMA_FAIL(LOOMA_ERROR_POOL_EMPTY, LOOMA_CANNOT_SHARE, strerror(cannot_share));
  }
  return LOOMA_FAIL(LOOMA_ERROR_POOL_EMPTY, "no one-time key is ready; %s",
                    s->pool->running ? "the pool is being refilled" : "start or refill the signer");
}

static looma_status check_type(looma_signature_type type) {
  return (unsigned)type <= LOOMA_HYBRID_MISS
             ? LOOMA_OK
             : LOOMA_FAIL(LOOMA_ERROR_ARGUMENT, "there is no signature type %d", (int)type);
}

looma_status looma_sign(looma_signer *signer, looma_span group_id, looma_signature_type type,
                        looma_span message, uint8_t *signature, size_t capacity, size_t *length) {
  LOOMA_TRY(check_type(type));
  search s = start_search(signer, capacity);
  unsigned ticket = looma_grace_enter(&s.pool->grace);
  bool found = claim_for_application(&s, group_id, type);
  if (found) {
    *length = looma_load_and_sign(signature, &s.key, type, LOOMA_PURPOSE_APPLICATION, message);
  }
  looma_grace_leave(&s.pool->grace, ticket);
  return found ? LOOMA_OK : explain(&s);
}

looma_status looma_sign_stream(looma_signer *signer, looma_span group_id, looma_signature_type type,
                               looma_source_fn source, void *context, uint8_t *signature,
                               size_t capacity, size_t *length) {
  LOOMA_TRY(check_type(type));
  const uint64_t process = looma_process();
  search s = start_search(signer, capacity);
  s.is_stream = true;
  unsigned ticket = looma_grace_enter(&s.pool->grace);
  bool found = claim_for_application(&s, group_id, type);
  if (found) {
    s.batch->streams++; /* reading may take long, so this holds one batch and not the whole pool */
  }
  looma_grace_leave(&s.pool->grace, ticket);
  if (!found) {
    return explain(&s);
  }
  looma_signature plan;
  uint8_t digest[LOOMA_SHA256_BYTES];
  looma_touch(s.key.chains, LOOMA_KEY_BYTES(s.key.batch->header.params));
  looma_plan_signature(&plan, &s.key, type);
  looma_status status = looma_digest_stream(digest, &plan, source, context);
  if (looma_process() != process) {
    return LOOMA_FAIL(LOOMA_ERROR_POOL_EMPTY, "the process forked, and the key is the parent's");
  }
  if (status == LOOMA_OK && !take(s.batch, s.key.index)) {
    status = LOOMA_FAIL(LOOMA_ERROR_POOL_EMPTY, "a copy of this process has used the key");
  }
  if (status == LOOMA_OK) {
    *length = looma_sign_digest(signature, &s.key, type, digest);
  }
  s.batch->streams--;
  return status;
}

static looma_status decode_hint(looma_hint_view *view, looma_span hint) {
  return looma_verdict(hint.length == 0 ? LOOMA_TRUNCATED : looma_decode_hint(view, hint), "hint");
}

looma_status looma_hint_check(looma_span hint) {
  looma_hint_view view;
  return decode_hint(&view, hint);
}

looma_status looma_sign_handshake(looma_signer *signer, const looma_peer *peer, looma_span hint,
                                  looma_span input, uint8_t *signature, size_t capacity,
                                  size_t *length) {
  looma_peer_hints view = {0};
  if (hint.length > 0) {
    LOOMA_TRY(decode_hint(&view.filter, hint));
  }
  search s = start_search(signer, capacity);
  unsigned ticket = looma_grace_enter(&s.pool->grace);
  bool found = claim_for_handshake(&s, peer, &view);
  if (found) {
    *length = looma_load_and_sign(signature, &s.key, s.type, LOOMA_PURPOSE_TLS, input);
  }
  looma_grace_leave(&s.pool->grace, ticket);
  return found ? LOOMA_OK : explain(&s);
}

void looma_signer_prefetch(looma_signer *signer, const looma_peer *peer,
                           const looma_peer_hints *hints) {
  search s = start_search(signer, SIZE_MAX);
  s.only_fetches = true;
  unsigned ticket = looma_grace_enter(&s.pool->grace);
  claim_for_handshake(&s, peer, hints);
  looma_grace_leave(&s.pool->grace, ticket);
}

looma_status looma_reserve_key(looma_reservation *reservation, looma_signer *signer,
                               const looma_peer *peer, const looma_peer_hints *hints, size_t room) {
  search s = start_search(signer, room);
  s.is_stream = true;
  unsigned ticket = looma_grace_enter(&s.pool->grace);
  bool found = claim_for_handshake(&s, peer, hints);
  if (found) {
    s.batch->streams++;
    *reservation = (looma_reservation){s.batch, s.key, s.type, s.pool->process};
  }
  looma_grace_leave(&s.pool->grace, ticket);
  return found ? LOOMA_OK : explain(&s);
}

looma_status looma_sign_reserved(looma_reservation *reservation, looma_span input,
                                 uint8_t *signature, size_t *length) {
  bool is_ours = looma_process_quick() == reservation->process &&
                 take(reservation->batch, reservation->key.index);
  if (is_ours) {
    *length = looma_load_and_sign(signature, &reservation->key, reservation->type,
                                  LOOMA_PURPOSE_TLS, input);
  }
  looma_release_key(reservation);
  return is_ours ? LOOMA_OK
                 : LOOMA_FAIL(LOOMA_ERROR_POOL_EMPTY,
                              "the process forked, and the reserved key is another's");
}

void looma_release_key(looma_reservation *reservation) {
  if (reservation->batch != NULL && looma_process_quick() == reservation->process) {
    reservation->batch->streams--;
  }
  reservation->batch = NULL;
}

bool looma_signer_prefix(looma_signer *signer, looma_span group_id, size_t skip,
                         uint8_t prefix[LOOMA_ID_PREFIX_BYTES]) {
  const search s = start_search(signer, 0);
  unsigned ticket = looma_grace_enter(&s.pool->grace);
  const looma_group *group = looma_find_group(s.pool, group_id);
  const looma_secret_batch *batch = group == NULL ? NULL : group->batches;
  while (batch != NULL && (looma_keys_ready(batch, s.now, s.now) == 0 || skip-- > 0)) {
    batch = batch->next;
  }
  if (batch != NULL) {
    memcpy(prefix, batch->batch.id, LOOMA_ID_PREFIX_BYTES);
  }
  looma_grace_leave(&s.pool->grace, ticket);
  return batch != NULL;
}

void looma_signer_forbid_hits(looma_signer *signer, const looma_peer *peer,
                              const uint8_t batch_id[LOOMA_BATCH_ID_BYTES]) {
  looma_pool *pool = looma_pool_of(signer, looma_process_quick());
  unsigned ticket = looma_grace_enter(&pool->grace);
  for (size_t i = 0; peer != NULL && i <= pool->last_group; i++) {
    for (looma_secret_batch *batch = pool->groups[i].batches; batch != NULL; batch = batch->next) {
      if (looma_same(batch->batch.id, batch_id, LOOMA_BATCH_ID_BYTES) &&
          !is_forbidden(batch, peer)) {
        uint64_t slot = batch->forbidden_count++;
        if (slot < LOOMA_FORBIDDEN_PEERS) {
          batch->forbidden[slot] = short_id(peer);
        }
      }
    }
  }
  looma_grace_leave(&pool->grace, ticket);
}
