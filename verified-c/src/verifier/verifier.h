/* A verifier: verifier.c has its life cycle and records, verifying.c the six steps, and
 * advertise.c its hints. */
#ifndef LOOMA_VERIFIER_VERIFIER_H
#define LOOMA_VERIFIER_VERIFIER_H

#include "base/fork.h"
#include "verifier/cache.h"

#define LOOMA_FORBIDDEN_BATCHES 64

typedef struct looma_observer {
  struct looma_observer *_Atomic next;
  looma_observe_fn function;
  void *context;
} looma_observer;

/* A batch from which a server sent a hit that was refused. */
typedef struct {
  looma_peer *server;
  uint8_t batch_id[LOOMA_BATCH_ID_BYTES];
  looma_probes probes;
} looma_forbidden_batch;

struct looma_verifier {
  atomic_size_t references;
  looma_trust *trust;
  _Atomic uint64_t trust_generation; /* the one that the cache has caught up with */
  looma_clock_fn clock;
  void *clock_context;
  uint64_t max_lifetime, quota;
  looma_cache cache;

  looma_observer
      *_Atomic observers; /* read inside a read section; changed under the cache's lock */
  pthread_mutex_t observer_lock;
  looma_observer application_observer; /* under observer_lock */
  looma_fork_guard cache_guard, observer_guard;

  /* The latest ones, under the cache's lock. */
  looma_forbidden_batch forbidden[LOOMA_FORBIDDEN_BATCHES];
  size_t forbidden_count;

  _Atomic uint64_t accepted_by_type[3];
  _Atomic uint64_t plains, refusals, long_term_checks;
};

/* Any number of observers, beside the application's. The caller owns each. */
void looma_verifier_add_observer(looma_verifier *verifier, looma_observer *observer);
/* Once this returns, it is no longer running. */
void looma_verifier_remove_observer(looma_verifier *verifier, looma_observer *observer);

/* Evicts the leaves of those whom the trust has ceased to accept. Call it with no lock held. */
void looma_verifier_follow_trust(looma_verifier *verifier);

/* Forgets the expired batches of a few owners, as each new batch does. */
void looma_verifier_sweep(looma_verifier *verifier);

static inline uint64_t looma_verifier_now(const looma_verifier *verifier) {
  return verifier->clock(verifier->clock_context);
}

#endif
