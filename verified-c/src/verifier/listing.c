#include "verifier/listing.h"

#include "base/error.h"
#include "base/fork.h"
#include "base/system.h"
#include "verifier/verifier.h"
#include "x509/chain_id.h"
#include "x509/verdict.h"

#include <stdlib.h>

/* With these, a hint has 128 bytes, less its prefixes. */
enum { SHORT_HINT_TAGS = LOOMA_MAX_SERVER_TAGS - 2 };
/* So that old and new replicas behind one name all give hits. */
enum { FILTER_SECONDS = 3600 };
enum { SALTS_A_DRAW = 32 };

typedef struct {
  looma_listing *listing;
  const looma_verifier *verifier;
  uint64_t now;
  bool with_chains;
} choice;

static size_t tag_count(const looma_listing *listing) {
  return listing->batch_count + listing->chain_count;
}

/* A pinned batch may have expired and lost its owner, so its state is read first. */
static bool hit_would_pass(const choice *c, const looma_known_batch *batch) {
  looma_batch_state state = batch->state;
  return state != LOOMA_FORGOTTEN && batch->batch.header.valid_from <= c->now &&
         c->now < batch->batch.header.valid_to &&
         (state == LOOMA_MARKED || batch->owner->marked_batches < (int64_t)c->verifier->quota);
}

static void list_chain(looma_listing *listing, const looma_kept_chain *chain) {
  size_t which = 0;
  if (chain->holder != NULL && listing->chain_count < LOOMA_MAX_LISTED_CHAINS &&
      looma_resolve_reference(&which, listing->chain_ids[0], listing->chain_count, chain->id) !=
          LOOMA_ACCEPTED) {
    memcpy(listing->chain_ids[listing->chain_count], chain->id, sizeof chain->id);
    listing->holders[listing->chain_count++] = looma_peer_ref(chain->holder);
  }
}

/* Lists the batch and then its owner's chains, as far as `limit` tags allow. */
static void list_batch(const choice *c, looma_known_batch *batch, size_t limit) {
  looma_listing *listing = c->listing;
  if (tag_count(listing) >= limit || !hit_would_pass(c, batch)) {
    return;
  }
  looma_ref(&batch->references);
  listing->batches[listing->batch_count++] = batch;
  for (size_t i = 0; c->with_chains && i < LOOMA_CHAIN_SOURCES && tag_count(listing) < limit; i++) {
    list_chain(listing, &batch->owner->chains[i]);
  }
}

static looma_status start(choice *c, looma_listing **listing, const looma_verifier *verifier,
                          bool with_chains) {
  *listing = malloc(sizeof **listing);
  if (*listing == NULL) {
    return LOOMA_FAIL_MEMORY();
  }
  (*listing)->batch_count = (*listing)->chain_count = 0;
  (*listing)->needs_filter = false;
  *c = (choice){*listing, verifier, looma_verifier_now(verifier), with_chains};
  return LOOMA_OK;
}

/* The current batches of every replica come first. Older ones only fill a short hint. */
looma_status looma_listing_for_server(looma_listing **listing, looma_verifier *verifier,
                                      const looma_hint *named, bool with_chains) {
  choice c;
  LOOMA_TRY(start(&c, listing, verifier, with_chains));
  size_t count = 0;
  looma_known_batch *const *batches = named == NULL ? NULL : looma_hint_batches(named, &count);
  pthread_mutex_lock(&verifier->cache.lock);
  for (size_t i = 0; i < count; i++) {
    list_batch(&c, batches[i],
               batches[i]->standing <= LOOMA_CURRENT ? LOOMA_MAX_TAGS : SHORT_HINT_TAGS);
  }
  bool needs_filter = tag_count(*listing) == LOOMA_MAX_TAGS;
  for (size_t i = 0; i < (*listing)->batch_count; i++) {
    const looma_owner *owner = (*listing)->batches[i]->owner;
    needs_filter |= !owner->reads_tags || c.now < owner->filter_until;
  }
  (*listing)->needs_filter = needs_filter;
  pthread_mutex_unlock(&verifier->cache.lock);
  return LOOMA_OK;
}

/* An owner can grind batches to share another's prefix, so it gets one place for each. */
static bool owner_has_place(const looma_listing *listing, const looma_known_batch *batch) {
  for (size_t i = 0; i < listing->batch_count; i++) {
    const looma_known_batch *listed = listing->batches[i];
    if (listed->owner == batch->owner &&
        looma_same(listed->batch.id, batch->batch.id, LOOMA_ID_PREFIX_BYTES)) {
      return true;
    }
  }
  return false;
}

looma_status looma_listing_for_client(looma_listing **listing, looma_verifier *verifier,
                                      looma_span prefixes, bool with_chains) {
  choice c;
  LOOMA_TRY(start(&c, listing, verifier, with_chains));
  looma_verifier_follow_trust(verifier);
  pthread_mutex_lock(&verifier->cache.lock);
  for (looma_span prefix; looma_take(&prefix, &prefixes, LOOMA_ID_PREFIX_BYTES);) {
    for (const looma_batch_prefix *found = looma_table_find(&verifier->cache.prefixes, prefix);
         found != NULL && tag_count(*listing) < LOOMA_MAX_SERVER_TAGS;
         found = looma_table_next(&found->entry)) {
      if (!found->batch->withdrawn && !owner_has_place(*listing, found->batch)) {
        list_batch(&c, found->batch, LOOMA_MAX_SERVER_TAGS);
      }
    }
  }
  pthread_mutex_unlock(&verifier->cache.lock);
  if (tag_count(*listing) == LOOMA_MAX_SERVER_TAGS) {
    looma_count(&verifier->cache.over_hint_size);
  }
  return LOOMA_OK;
}

/* A system call for each would cost more than the rest of a hint does. A child draws its own. */
static looma_status draw_salt(uint8_t salt[LOOMA_SALT_BYTES]) {
  static _Thread_local struct {
    uint64_t process;
    size_t left;
    uint8_t salts[SALTS_A_DRAW][LOOMA_SALT_BYTES];
  } drawn;
  const uint64_t process = looma_process_quick();
  if (drawn.left == 0 || drawn.process != process) {
    LOOMA_TRY(looma_random(drawn.salts, sizeof drawn.salts));
    drawn.left = SALTS_A_DRAW;
    drawn.process = process;
  }
  memcpy(salt, drawn.salts[--drawn.left], LOOMA_SALT_BYTES);
  return LOOMA_OK;
}

looma_status looma_listing_encode(looma_listing *listing, looma_span prefixes, looma_span *hint) {
  const looma_backend *backend = looma_backend_current();
  uint8_t salt[LOOMA_SALT_BYTES];
  uint8_t tags[LOOMA_MAX_TAGS_BYTES];
  LOOMA_TRY(draw_salt(salt));
  uint8_t *at = tags;
  for (size_t i = 0; i < listing->batch_count; i++, at += LOOMA_TAG_BYTES) {
    looma_tag(at, backend, salt, LOOMA_BATCH_TAG,
              (looma_span){listing->batches[i]->batch.id, LOOMA_BATCH_ID_BYTES});
  }
  for (size_t i = 0; i < listing->chain_count; i++, at += LOOMA_TAG_BYTES) {
    looma_tag(at, backend, salt, LOOMA_CHAIN_TAG,
              (looma_span){listing->chain_ids[i], LOOMA_CHAIN_ID_BYTES});
  }
  const looma_tag_hint fields = {{salt, sizeof salt}, prefixes, {tags, (size_t)(at - tags)}};
  *hint = (looma_span){listing->bytes, looma_encode_tag_hint(listing->bytes, &fields)};
  return LOOMA_OK;
}

looma_status looma_listing_resolve(const looma_listing *listing, const uint8_t *reference,
                                   const looma_span **certificates, size_t *count) {
  size_t which = 0;
  LOOMA_TRY(looma_verdict(
      looma_resolve_reference(&which, listing->chain_ids[0], listing->chain_count, reference),
      "certificate"));
  *certificates = listing->holders[which]->certificates;
  *count = listing->holders[which]->certificate_count;
  return LOOMA_OK;
}

void looma_listing_free(looma_listing *listing) {
  if (listing == NULL) {
    return;
  }
  for (size_t i = 0; i < listing->batch_count; i++) {
    looma_known_batch_release(listing->batches[i]);
  }
  for (size_t i = 0; i < listing->chain_count; i++) {
    looma_peer_free(listing->holders[i]);
  }
  free(listing);
}

void looma_keep_chain(looma_owner *owner, looma_chain_source source, const looma_peer *holder) {
  looma_kept_chain *kept = &owner->chains[source];
  if (kept->holder != holder) {
    looma_peer_free(kept->holder);
    /* Without the memory for its id, the chain is just not listed. */
    bool has_id = holder != NULL &&
                  looma_id_of_chain(kept->id, holder->certificates, holder->certificate_count);
    kept->holder = has_id ? looma_peer_ref(holder) : NULL;
  }
}

void looma_verifier_learn_chain(looma_verifier *verifier, const looma_peer *peer) {
  pthread_mutex_lock(&verifier->cache.lock);
  looma_owner *owner = looma_cache_find_owner(&verifier->cache, peer->owner_id);
  if (owner != NULL) {
    looma_keep_chain(owner, LOOMA_FROM_HANDSHAKE, peer);
  }
  pthread_mutex_unlock(&verifier->cache.lock);
}

void looma_verifier_learn_tags(looma_verifier *verifier, const looma_peer *server, bool were_read) {
  uint64_t now = looma_verifier_now(verifier);
  pthread_mutex_lock(&verifier->cache.lock);
  looma_owner *owner = looma_cache_find_owner(&verifier->cache, server->owner_id);
  if (owner != NULL && were_read) {
    owner->reads_tags = true;
  } else if (owner != NULL) {
    owner->filter_until = now + FILTER_SECONDS;
  }
  pthread_mutex_unlock(&verifier->cache.lock);
}
