/* Destroys the keys that a pool is done with, and those that a child process inherited. */
#include "core/claim.h"
#include "signer/signer.h"

#include <sched.h>
#include <string.h>

#define ADOPTING ((uint64_t)1 << 63)

void looma_unmap_spares(looma_pool *pool, looma_secret_batch **from) {
  while (*from != NULL) {
    looma_secret_batch *batch = *from;
    *from = batch->next_spare;
    pool->memory -= batch->bytes;
    looma_secret_batch_unmap(batch, true);
  }
}

/* Notes how many keys of each batch are gone, after ending those that may not be used any more. */
static void take_stock(looma_group *group, bool end_all, uint64_t now) {
  for (looma_secret_batch *batch = group->batches; batch != NULL; batch = batch->next) {
    unsigned height = batch->batch.header.height;
    if (end_all || batch->is_surplus || !looma_in_use_at(batch, now)) {
      looma_claim_rest(&batch->used, height);
      batch->counted = 1U << height;
    }
    batch->spent = (1U << height) - looma_keys_left(batch);
  }
}

/* Wipes the spent keys, and moves the batches that have no others to the spares. */
static void unlink_spent(looma_pool *pool, looma_group *group, uint64_t now) {
  looma_secret_batch *_Atomic *link = &group->batches;
  for (looma_secret_batch *batch = *link; batch != NULL; batch = *link) {
    if (batch->streams == 0 && batch->spent == 1U << batch->batch.header.height) {
      *link = batch->next;
      batch->next_spare = pool->spares;
      pool->spares = batch;
      pool->spare_since = now;
      continue;
    }
    if (batch->streams == 0) {
      looma_secret_batch_wipe(batch);
    }
    link = &batch->next;
  }
}

void looma_reap(looma_pool *pool, bool end_all, uint64_t now) {
  size_t groups = pool->last_group + 1;
  bool leaving[LOOMA_MAX_GROUPS];
  for (size_t i = 0; i < groups; i++) {
    leaving[i] = pool->groups[i].state == LOOMA_GROUP_LEAVING;
    take_stock(&pool->groups[i], end_all || leaving[i], now);
  }
  looma_grace_wait(&pool->grace, NULL); /* for signatures that are still copying from those keys */
  for (size_t i = 0; i < groups; i++) {
    looma_group *group = &pool->groups[i];
    unlink_spent(pool, group, now);
    if (leaving[i] && group->batches == NULL) {
      group->debt = 0;
      group->demand = (looma_demand){0};
      group->state = LOOMA_GROUP_FREE;
    }
  }
  looma_grace_wait(&pool->grace, NULL); /* for those that are still walking the lists */
}

/* Finds nothing where the kernel has wiped the pool. */
static void unmap_inherited(const looma_pool *pool) {
  for (size_t i = 0; i <= pool->last_group; i++) {
    for (looma_secret_batch *batch = pool->groups[i].batches, *next; batch != NULL; batch = next) {
      next = batch->next;
      looma_secret_batch_unmap(batch, false);
    }
  }
  for (looma_secret_batch *batch = pool->spares, *next; batch != NULL; batch = next) {
    next = batch->next_spare;
    looma_secret_batch_unmap(batch, false);
  }
}

/* One thread does it, and any other of this process waits for that one. */
void looma_pool_adopt(looma_pool *pool, uint64_t process) {
  for (uint64_t seen = pool->process; seen != process; seen = pool->process) {
    if (seen == (process | ADOPTING) ||
        !atomic_compare_exchange_strong(&pool->process, &seen, process | ADOPTING)) {
      sched_yield();
      continue;
    }
    if ((seen & ADOPTING) == 0) { /* else an ancestor was half-way through, and the lists dangle */
      unmap_inherited(pool);
    }
    memset((uint8_t *)pool + sizeof pool->process, 0, sizeof *pool - sizeof pool->process);
    pool->process = process;
  }
}
