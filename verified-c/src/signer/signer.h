/* A signer: its settings, and its pool of one-time keys.
 *
 * signer.c has its life cycle and groups. refill.c adds batches, of the size that demand.c says,
 * and reap.c destroys them. signing.c takes keys, inside a grace period's read section and with no
 * lock. */
#ifndef LOOMA_SIGNER_SIGNER_H
#define LOOMA_SIGNER_SIGNER_H

#include "base/fork.h"
#include "base/grace.h"
#include "signer/secret_batch.h"

#include <semaphore.h>

#define LOOMA_MAX_GROUPS 64
#define LOOMA_DEFAULT_LIFETIME 1200
#define LOOMA_DEFAULT_CLOCK_SKEW 60
#define LOOMA_CANNOT_SHARE                                                                         \
  "no one-time key is made, because a child process could repeat it: memory cannot be shared "     \
  "here (mmap: %s)"

typedef enum { LOOMA_GROUP_FREE, LOOMA_GROUP_LIVE, LOOMA_GROUP_LEAVING } looma_group_state;

/* Keys asked for, in 1,024ths, as of `time`. One count fades slowly, and the other fast. */
typedef struct {
  uint64_t lasting, recent, time;
} looma_demand;

typedef struct {
  looma_secret_batch *_Atomic batches;
  _Atomic int64_t until_refill; /* signatures until one of them wakes the thread */
  _Atomic looma_group_state state;
  size_t id_length;
  uint8_t id[LOOMA_GROUP_ID_MAX_BYTES];
  /* The rate cap: a batch adds 60, and each second takes off the batches allowed a minute. */
  uint64_t debt, debt_time;
  looma_demand demand;
} looma_group;

/* All zeros is an empty pool with free locks and no thread. A child process finds it so, or else
 * makes it so in looma_pool_of. */
typedef struct {
  _Atomic uint64_t process; /* whose it is: see base/fork.h */
  looma_grace grace;
  _Atomic uint64_t signed_by_type[3];
  _Atomic uint64_t empties, refill_failures, batches_made, memory;
  _Atomic uint64_t over_rate_cap, over_budget;
  atomic_int cannot_share; /* errno, while no key is made for want of looma_taken_map */

  pthread_mutex_t control_lock; /* starting and stopping */
  pthread_t thread;
  atomic_bool running;
  bool has_wake;
  sem_t wake;

  pthread_mutex_t refill_lock; /* the groups' batches, and the fields below */
  looma_publish_fn publish;
  void *publish_context;
  bool has_signer_id;
  uint8_t signer_id[LOOMA_SIGNER_ID_BYTES];
  uint64_t epoch, empties_counted;
  /* Mappings of finished batches. Fresh pages would cost as much as hashing the keys does. */
  looma_secret_batch *spares;
  uint64_t spare_since;

  pthread_mutex_t groups_lock;          /* adding and removing */
  atomic_size_t last_group;             /* no slot after it was ever used */
  looma_group groups[LOOMA_MAX_GROUPS]; /* the first is the default group, whatever its state */
} looma_pool;

struct looma_signer {
  atomic_size_t references;
  looma_identity *identity;
  const looma_params *params;
  looma_pool *pool;
  looma_clock_fn clock;
  void *clock_context;
  uint64_t height, lifetime, clock_skew, refill_below, batches_per_minute, memory_budget;
  uint64_t follow_demand;
  atomic_bool retired;
  atomic_size_t configs; /* that sign with it */
};

/* Empties a pool that is not yet this process's. */
void looma_pool_adopt(looma_pool *pool, uint64_t process);

/* Every public call reaches the pool through this. */
static inline looma_pool *looma_pool_of(const looma_signer *signer, uint64_t process) {
  if (signer->pool->process != process) {
    looma_pool_adopt(signer->pool, process);
  }
  return signer->pool;
}

/* For a rotation: once this returns, the signer's long-term key certifies no further batch, until
 * looma_signer_start is called. The keys in the pool still sign. */
void looma_signer_retire(looma_signer *signer);
/* Undoes that, and starts no thread. */
void looma_signer_revive(looma_signer *signer);

/* Lets the signer that takes over start with batches as large as the traffic needs. */
void looma_signer_inherit_demand(looma_signer *heir, looma_signer *signer);

/* These need refill_lock. */

/* Wipes the keys that are spent or out of date, or all, and makes spares of finished batches. */
void looma_reap(looma_pool *pool, bool end_all, uint64_t now);
/* Unmaps the spares from this link on. */
void looma_unmap_spares(looma_pool *pool, looma_secret_batch **from);

static inline uint64_t looma_signer_now(const looma_signer *signer) {
  return signer->clock(signer->clock_context);
}

/* One past the last slot that may hold a group. */
static inline looma_group *looma_groups_end(looma_pool *pool) {
  return pool->groups + atomic_load(&pool->last_group) + 1;
}

static inline bool looma_group_is_live(const looma_pool *pool, const looma_group *group) {
  return group == pool->groups || group->state == LOOMA_GROUP_LIVE;
}

static inline looma_span looma_group_id(const looma_group *group) {
  return (looma_span){group->id, group->id_length};
}

/* NULL if there is none. The caller is a reader, or holds groups_lock. */
looma_group *looma_find_group(looma_pool *pool, looma_span id);

static inline void looma_wake_refill(looma_pool *pool) {
  if (pool->running) {
    sem_post(&pool->wake);
  }
}

#endif
