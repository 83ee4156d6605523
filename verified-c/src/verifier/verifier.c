#include "verifier/verifier.h"

#include "base/error.h"
#include "base/setting.h"
#include "base/system.h"
#include "verifier/eviction.h"
#include "verifier/key_record.h"
#include "x509/verdict.h"

#include <stdlib.h>

looma_status looma_verifier_new(looma_verifier **verifier, looma_trust *trust) {
  *verifier = malloc(sizeof **verifier);
  if (*verifier == NULL) {
    return LOOMA_FAIL_MEMORY();
  }
  **verifier = (looma_verifier){.references = 1,
                                .trust = looma_trust_ref(trust),
                                .clock = looma_system_clock,
                                .max_lifetime = LOOMA_DEFAULT_MAX_LIFETIME,
                                .quota = 16384,
                                .observer_lock = PTHREAD_MUTEX_INITIALIZER};
  looma_status status = looma_cache_init(&(*verifier)->cache);
  if (status != LOOMA_OK) {
    looma_verifier_free(*verifier);
    *verifier = NULL;
    return status;
  }
  looma_cache *cache = &(*verifier)->cache;
  looma_fork_guard_add(&(*verifier)->cache_guard, &cache->lock, looma_grace_forget_readers,
                       &cache->grace);
  looma_fork_guard_add(&(*verifier)->observer_guard, &(*verifier)->observer_lock, NULL, NULL);
  return LOOMA_OK;
}

looma_status looma_verifier_set(looma_verifier *verifier, looma_verifier_option option,
                                uint64_t value) {
  looma_cache *cache = &verifier->cache;
  const looma_setting settings[] = {
      [LOOMA_VERIFIER_MAX_LIFETIME] = {"longest lifetime", &verifier->max_lifetime, 0, UINT64_MAX},
      [LOOMA_VERIFIER_OWNER_QUOTA] = {"quota", &verifier->quota, 0, INT64_MAX},
      [LOOMA_VERIFIER_CACHED_PER_OWNER] = {"batches an owner", &cache->payloads_per_owner, 1, 4096},
      [LOOMA_VERIFIER_MEMORY_BUDGET] = {"memory budget", &cache->budget, 0, INT64_MAX},
  };
  return looma_apply_setting(settings, sizeof settings / sizeof *settings, option, value);
}

void looma_verifier_set_clock(looma_verifier *verifier, looma_clock_fn clock, void *context) {
  verifier->clock = clock == NULL ? looma_system_clock : clock;
  verifier->clock_context = context;
}

void looma_verifier_add_observer(looma_verifier *verifier, looma_observer *observer) {
  pthread_mutex_lock(&verifier->cache.lock);
  observer->next = verifier->observers;
  verifier->observers = observer;
  pthread_mutex_unlock(&verifier->cache.lock);
}

void looma_verifier_remove_observer(looma_verifier *verifier, looma_observer *observer) {
  pthread_mutex_lock(&verifier->cache.lock);
  looma_observer *_Atomic *link = &verifier->observers;
  while (*link != observer) {
    link = &(*link)->next;
  }
  *link = observer->next;
  looma_grace_wait(&verifier->cache.grace, &verifier->cache.lock);
  pthread_mutex_unlock(&verifier->cache.lock);
}

void looma_verifier_observe(looma_verifier *verifier, looma_observe_fn observe, void *context) {
  looma_observer *observer = &verifier->application_observer;
  pthread_mutex_lock(&verifier->observer_lock);
  if (observer->function != NULL) {
    looma_verifier_remove_observer(verifier, observer);
  }
  observer->function = observe;
  observer->context = context;
  if (observe != NULL) {
    looma_verifier_add_observer(verifier, observer);
  }
  pthread_mutex_unlock(&verifier->observer_lock);
}

static looma_status cache_record(looma_verifier *verifier, const looma_record *record,
                                 looma_payload *payload) {
  looma_cache *cache = &verifier->cache;
  looma_cache_sweep(cache, record->header.owner_id, looma_verifier_now(verifier));
  looma_known_batch *batch = NULL;
  looma_status status = looma_cache_remember(cache, &batch, record->view.header);
  if (status != LOOMA_OK) {
    free(payload);
    return status;
  }
  status = looma_keep_payload(cache, batch, payload);
  if (status == LOOMA_OK) {
    looma_keep_chain(batch->owner, LOOMA_FROM_RECORD, record->owner);
    status = looma_cache_name(cache, batch->owner, record->owner);
  }
  looma_cache_forget_if_idle(cache, batch);
  looma_grace_collect(&cache->grace);
  return status;
}

/* The checks and the copy come before the lock, which handshakes also take for their hints. */
looma_status looma_verifier_add_record(looma_verifier *verifier, looma_span record) {
  looma_verifier_follow_trust(verifier);
  looma_record *opened = NULL;
  LOOMA_TRY(looma_record_open(&opened, verifier->trust, record, verifier->max_lifetime,
                              looma_verifier_now(verifier)));
  looma_payload *payload =
      looma_payload_new(opened->batch_id, opened->view.sig_lt, opened->view.leaves);
  pthread_mutex_lock(&verifier->cache.lock);
  looma_status status =
      payload == NULL ? LOOMA_FAIL_MEMORY() : cache_record(verifier, opened, payload);
  pthread_mutex_unlock(&verifier->cache.lock);
  looma_record_free(opened);
  return status;
}

void looma_verifier_evict(looma_verifier *verifier, const uint8_t owner_id[LOOMA_OWNER_ID_BYTES],
                          const uint8_t batch_id[LOOMA_BATCH_ID_BYTES]) {
  looma_cache *cache = &verifier->cache;
  pthread_mutex_lock(&cache->lock);
  looma_known_batch *batch = looma_cache_find(cache, owner_id, batch_id);
  if (batch != NULL && batch->payload != NULL) {
    looma_evict(cache, batch);
  }
  looma_cache_sweep(cache, owner_id, looma_verifier_now(verifier));
  pthread_mutex_unlock(&cache->lock);
}

void looma_verifier_sweep(looma_verifier *verifier) {
  pthread_mutex_lock(&verifier->cache.lock);
  looma_cache_sweep(&verifier->cache, NULL, looma_verifier_now(verifier));
  pthread_mutex_unlock(&verifier->cache.lock);
}

looma_trust *looma_verifier_trust(const looma_verifier *verifier) {
  return verifier->trust;
}

uint64_t looma_verifier_count(looma_verifier *verifier, looma_verifier_counter counter) {
  switch (counter) {
  case LOOMA_VERIFIER_CACHED_BATCHES:
    return verifier->cache.with_leaves;
  case LOOMA_VERIFIER_MEMORY:
    return verifier->cache.payload_bytes + verifier->cache.other_bytes;
  case LOOMA_VERIFIER_DUALS:
    return verifier->accepted_by_type[LOOMA_DUAL];
  case LOOMA_VERIFIER_HITS:
    return verifier->accepted_by_type[LOOMA_HYBRID_HIT];
  case LOOMA_VERIFIER_MISSES:
    return verifier->accepted_by_type[LOOMA_HYBRID_MISS];
  case LOOMA_VERIFIER_PLAINS:
    return verifier->plains;
  case LOOMA_VERIFIER_REFUSALS:
    return verifier->refusals;
  case LOOMA_VERIFIER_LONG_TERM_CHECKS:
    return verifier->long_term_checks;
  case LOOMA_VERIFIER_OVER_OWNER_LIMIT:
    return verifier->cache.over_owner_limit;
  case LOOMA_VERIFIER_OVER_MEMORY_BUDGET:
    return verifier->cache.over_budget;
  case LOOMA_VERIFIER_OVER_HINT_SIZE:
    return verifier->cache.over_hint_size;
  default:
    return 0;
  }
}

looma_verifier *looma_verifier_ref(looma_verifier *verifier) {
  looma_ref(&verifier->references);
  return verifier;
}

void looma_verifier_free(looma_verifier *verifier) {
  if (verifier != NULL && looma_unref(&verifier->references)) {
    looma_fork_guard_remove(&verifier->cache_guard);
    looma_fork_guard_remove(&verifier->observer_guard);
    for (size_t i = 0; i < LOOMA_FORBIDDEN_BATCHES; i++) {
      looma_peer_free(verifier->forbidden[i].server);
    }
    looma_cache_destroy(&verifier->cache);
    looma_trust_free(verifier->trust);
    free(verifier);
  }
}
