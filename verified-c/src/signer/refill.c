/* Keeps a signer's pool filled. */
#include "base/error.h"
#include "base/system.h"
#include "signer/demand.h"

#include <errno.h>
#include <signal.h>
#include <time.h>

/* How often the thread looks at the clock when no signature wakes it. */
#define TICK_NS 250000000L
#define SPARE_SECONDS 2

static size_t batch_bytes(const looma_signer *signer, unsigned height) {
  return looma_secret_batch_bytes(signer->identity, signer->params, height);
}

/* Keeps one spare for a while, with no secret in it. */
static void trim_spares(const looma_signer *signer) {
  looma_pool *pool = signer->pool;
  if (pool->spares != NULL && !pool->spares->is_surplus &&
      looma_signer_now(signer) - pool->spare_since < SPARE_SECONDS) {
    looma_unmap_spares(pool, &pool->spares->next_spare);
    looma_secret_batch_wipe(pool->spares);
  } else {
    looma_unmap_spares(pool, &pool->spares);
  }
}

/* Whether a group is below the threshold. If not, arranges to be woken when it is. Keys whose batch
 * is about to end do not count, so that even an idle signer publishes a successor in time. Nor do
 * those of an oversized batch, which ends once it has a successor. */
static bool is_short(const looma_signer *signer, looma_group *group, uint64_t now, bool *progress) {
  uint64_t notice = (signer->lifetime - 2 * signer->clock_skew) / 4;
  uint64_t later = now + (notice < 60 ? notice : 60);
  uint64_t wanted = looma_wanted_keys(signer, group);
  uint64_t ready = 0;
  group->until_refill = 0;
  for (const looma_secret_batch *batch = group->batches; batch != NULL; batch = batch->next) {
    ready += looma_is_oversized(signer, group, batch) ? 0 : looma_keys_ready(batch, now, later);
  }
  if (ready < wanted) {
    return true;
  }
  for (looma_secret_batch *batch = group->batches; batch != NULL; batch = batch->next) {
    if (!batch->is_surplus && looma_is_oversized(signer, group, batch)) {
      batch->is_surplus = *progress = true;
    }
  }
  int64_t margin = (int64_t)(ready - wanted) + 1;
  if (atomic_fetch_add(&group->until_refill, margin) + margin <= 0) {
    looma_wake_refill(signer->pool); /* signatures used up the margin meanwhile */
  }
  return false;
}

static looma_status check_rate(const looma_signer *signer, looma_group *group, uint64_t now) {
  uint64_t seconds = now > group->debt_time ? now - group->debt_time : 0;
  uint64_t repaid = (seconds < 60 ? seconds : 60) * signer->batches_per_minute;
  group->debt -= repaid < group->debt ? repaid : group->debt;
  group->debt_time = now;
  if (group->debt + 60 > 60 * signer->batches_per_minute) {
    looma_count(&signer->pool->over_rate_cap);
    return LOOMA_FAIL(LOOMA_ERROR_LIMIT, "a group has reached its cap of batches a minute");
  }
  return LOOMA_OK;
}

/* Other groups leave room for all that the default group may need. */
static uint64_t room_for(const looma_signer *signer, const looma_group *group) {
  const looma_pool *pool = signer->pool;
  uint64_t taken = pool->memory;
  for (const looma_secret_batch *spare = pool->spares; spare != NULL; spare = spare->next_spare) {
    taken -= spare->bytes;
  }
  if (group != pool->groups) {
    uint64_t batches = (signer->refill_below - (signer->refill_below != 0)) >> signer->height;
    uint64_t reserved = (batches + 2) * batch_bytes(signer, (unsigned)signer->height);
    for (looma_secret_batch *batch = pool->groups->batches; batch != NULL; batch = batch->next) {
      reserved -= reserved < batch->bytes ? reserved : batch->bytes;
    }
    taken += reserved;
  }
  return taken < signer->memory_budget ? signer->memory_budget - taken : 0;
}

/* A signer that follows demand makes do with a smaller batch, if two of them fit. */
static looma_status choose_height(unsigned *height, const looma_signer *signer,
                                  const looma_group *group) {
  uint64_t room = room_for(signer, group);
  *height = looma_wanted_height(signer, group);
  while (signer->follow_demand && *height > 0 &&
         batch_bytes(signer, *height) > signer->memory_budget / 2) {
    --*height;
  }
  if (batch_bytes(signer, *height) > room) {
    looma_count(&signer->pool->over_budget);
    return LOOMA_FAIL(LOOMA_ERROR_LIMIT,
                      "the signer's memory budget has no room for another batch of %zu bytes",
                      batch_bytes(signer, *height));
  }
  return LOOMA_OK;
}

/* Leaves a mapping of that size first among the spares. */
static looma_status prepare_spare(looma_pool *pool, size_t bytes) {
  if (pool->spares != NULL && pool->spares->bytes == bytes) {
    return LOOMA_OK;
  }
  looma_unmap_spares(pool, &pool->spares);
  void *memory = NULL;
  LOOMA_TRY(looma_secret_map(&memory, bytes, LOOMA_SECRET_ONE_TIME));
  ((looma_secret_batch *)memory)->bytes = bytes;
  pool->memory += bytes;
  pool->spares = memory;
  return LOOMA_OK;
}

static looma_status add_batch(const looma_signer *signer, looma_group *group, uint64_t now) {
  looma_pool *pool = signer->pool;
  unsigned height = 0;
  LOOMA_TRY(check_rate(signer, group, now));
  LOOMA_TRY(choose_height(&height, signer, group));
  if (!pool->has_signer_id) {
    LOOMA_TRY(looma_random(pool->signer_id, sizeof pool->signer_id));
    pool->has_signer_id = true;
  }
  LOOMA_TRY(prepare_spare(pool, batch_bytes(signer, height)));
  _Atomic uint8_t *taken = looma_taken_map();
  if (taken == NULL && errno == ENOMEM) {
    return LOOMA_FAIL_MEMORY();
  }
  pool->cannot_share = taken == NULL ? errno : 0;
  if (taken == NULL) {
    return LOOMA_FAIL(LOOMA_ERROR_SYSTEM, LOOMA_CANNOT_SHARE, strerror(pool->cannot_share));
  }
  uint64_t valid_from = now > signer->clock_skew ? now - signer->clock_skew : 0;
  const looma_header plan = {.params = signer->params,
                             .height = height,
                             .owner_id = looma_identity_owner_id(signer->identity),
                             .group_id = looma_group_id(group),
                             .signer_id = pool->signer_id,
                             .epoch = pool->epoch++,
                             .valid_from = valid_from,
                             .valid_to = valid_from + looma_wanted_lifetime(signer, group, height)};
  looma_secret_batch *batch = pool->spares;
  pool->spares = batch->next_spare;
  looma_status status = looma_secret_batch_make(batch, signer->identity, &plan, taken);
  if (status != LOOMA_OK) {
    looma_unmap_spares(pool, &batch);
    return status;
  }
  batch->use_until = plan.valid_to - signer->clock_skew;
  group->debt += 60;
  if (pool->publish != NULL) {
    pool->publish(pool->publish_context, batch->record, plan.group_id);
  }
  looma_secret_batch *_Atomic *link = &group->batches;
  while (*link != NULL) {
    link = &(*link)->next;
  }
  *link = batch;
  looma_count(&pool->batches_made);
  return LOOMA_OK;
}

/* Gives one batch to each group that is short, so that none can starve another. */
static looma_status refill_round(const looma_signer *signer, bool *progress) {
  looma_pool *pool = signer->pool;
  looma_status result = LOOMA_OK;
  *progress = false;
  for (looma_group *group = pool->groups; group < looma_groups_end(pool); group++) {
    looma_count_demand(pool, group, looma_signer_now(signer));
  }
  looma_reap(pool, false, looma_signer_now(signer));
  if (signer->retired) {
    return LOOMA_FAIL(LOOMA_ERROR_LIMIT, "a rotation has retired this signer; use the new one");
  }
  for (looma_group *group = pool->groups; group < looma_groups_end(pool); group++) {
    uint64_t now = looma_signer_now(signer);
    if (!looma_group_is_live(pool, group) || !is_short(signer, group, now, progress)) {
      continue;
    }
    looma_status status = add_batch(signer, group, now);
    *progress |= status == LOOMA_OK;
    result = status == LOOMA_OK ? result : status;
    if (status != LOOMA_OK && status != LOOMA_ERROR_LIMIT) {
      looma_count(&pool->refill_failures);
      *progress = false;
      break;
    }
  }
  return result;
}

static looma_status refill(const looma_signer *signer, bool in_background) {
  looma_status status = LOOMA_OK;
  bool progress = true;
  while (progress) {
    pthread_mutex_lock(&signer->pool->refill_lock);
    status = refill_round(signer, &progress);
    progress &= !in_background || signer->pool->running;
    if (!progress) {
      trim_spares(signer);
    }
    pthread_mutex_unlock(&signer->pool->refill_lock);
  }
  return status;
}

looma_status looma_signer_refill(looma_signer *signer) {
  if (signer->lifetime <= 2 * signer->clock_skew) {
    return LOOMA_FAIL(LOOMA_ERROR_ARGUMENT,
                      "a batch's lifetime must be more than twice the clock skew");
  }
  looma_pool_of(signer, looma_process());
  return refill(signer, false);
}

static void *keep_filled(void *argument) {
  const looma_signer *signer = argument;
  looma_pool *pool = signer->pool;
  while (pool->running) {
    struct timespec until;
    clock_gettime(CLOCK_MONOTONIC, &until);
    until.tv_sec += (until.tv_nsec + TICK_NS) / 1000000000L;
    until.tv_nsec = (until.tv_nsec + TICK_NS) % 1000000000L;
    sem_clockwait(&pool->wake, CLOCK_MONOTONIC, &until);
    if (pool->running) {
      refill(signer, true); /* a failure is counted, and tried again at the next tick */
    }
  }
  return NULL;
}

static looma_status start(looma_signer *signer) {
  looma_pool *pool = signer->pool;
  looma_status status = looma_signer_refill(signer);
  /* A limit passes with time, unless not even one batch fits. And where keys cannot be made safe,
   * handshakes go on with the plain scheme. */
  unsigned least_height = signer->follow_demand ? 0 : (unsigned)signer->height;
  if (status != LOOMA_OK && pool->cannot_share == 0 &&
      (status != LOOMA_ERROR_LIMIT || signer->memory_budget < batch_bytes(signer, least_height))) {
    return status;
  }
  if (!pool->has_wake) {
    sem_init(&pool->wake, 0, 0);
    pool->has_wake = true;
  }
  /* The application's signals are not for this thread. */
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  pool->running = true;
  int error = pthread_create(&pool->thread, NULL, keep_filled, signer);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  if (error != 0) {
    pool->running = false;
    return LOOMA_FAIL(LOOMA_ERROR_SYSTEM, "cannot start the signer's thread: %s", strerror(error));
  }
  return LOOMA_OK;
}

void looma_signer_revive(looma_signer *signer) {
  if (atomic_exchange(&signer->retired, false)) {
    looma_wake_refill(looma_pool_of(signer, looma_process()));
  }
}

looma_status looma_signer_start(looma_signer *signer) {
  looma_pool *pool = looma_pool_of(signer, looma_process());
  pthread_mutex_lock(&pool->control_lock);
  looma_signer_revive(signer);
  looma_status status = pool->running ? LOOMA_OK : start(signer);
  pthread_mutex_unlock(&pool->control_lock);
  return status;
}

/* The thread stays, to wipe the keys as they are used or expire. */
void looma_signer_retire(looma_signer *signer) {
  looma_pool *pool = looma_pool_of(signer, looma_process());
  signer->retired = true;
  pthread_mutex_lock(&pool->refill_lock); /* waits for a batch that is being made */
  pthread_mutex_unlock(&pool->refill_lock);
}

void looma_signer_discard(looma_signer *signer) {
  looma_pool *pool = looma_pool_of(signer, looma_process());
  pthread_mutex_lock(&pool->control_lock);
  if (atomic_exchange(&pool->running, false)) {
    sem_post(&pool->wake);
    pthread_join(pool->thread, NULL);
  }
  pthread_mutex_lock(&pool->refill_lock);
  for (;;) {
    looma_reap(pool, true, 0);
    looma_unmap_spares(pool, &pool->spares);
    if (pool->memory == 0) {
      break;
    }
    nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL); /* a stream still holds a key */
  }
  pool->has_signer_id = false; /* each copy of a snapshot draws its own */
  pthread_mutex_unlock(&pool->refill_lock);
  pthread_mutex_unlock(&pool->control_lock);
}

void looma_signer_publish_to(looma_signer *signer, looma_publish_fn publish, void *context) {
  looma_pool *pool = looma_pool_of(signer, looma_process());
  pthread_mutex_lock(&pool->refill_lock);
  pool->publish = publish;
  pool->publish_context = context;
  for (size_t i = 0; publish != NULL && i <= pool->last_group; i++) {
    const looma_group *group = &pool->groups[i];
    for (const looma_secret_batch *batch = group->batches; batch != NULL; batch = batch->next) {
      publish(context, batch->record, batch->batch.header.group_id);
    }
  }
  pthread_mutex_unlock(&pool->refill_lock);
}
