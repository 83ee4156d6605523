#include "signer/demand.h"

#include <sys/param.h>

enum {
  UNIT = 1024,
  /* At a steady rate, each count is the signatures of this many seconds. In a burst both are all of
   * them, so each batch is about twice the last, and is made while the last is in use. */
  LASTING_SECONDS = 60,
  RECENT_SECONDS = 15,
  /* Below this, a record is nearly all certificate and sig_lt, and hardly shrinks. */
  QUIET_HEIGHT = 5,
  /* Up to here a batch has a minute's keys, to spare KeyDist. Beyond, memory matters more. */
  MODEST_KEYS = 128,
  LEAST_KEYS_READY = 16,
  OVERSIZE_FACTOR = 8,
  /* Verifiers keep a batch's marks until it expires, however soon it was used up. */
  BRIEF_USE_SECONDS = 240
};

static void fade(uint64_t *count, uint64_t from, uint64_t to, uint64_t seconds) {
  for (uint64_t at = from; at < to && *count >= seconds; at++) {
    *count -= *count / seconds;
  }
}

void looma_count_demand(looma_pool *pool, looma_group *group, uint64_t now) {
  looma_demand *demand = &group->demand;
  fade(&demand->lasting, demand->time, now, LASTING_SECONDS);
  fade(&demand->recent, demand->time, now, RECENT_SECONDS);
  demand->time = now;
  uint64_t asked = 0;
  for (looma_secret_batch *batch = group->batches; batch != NULL; batch = batch->next) {
    uint32_t used = batch->used;
    asked += used - batch->counted;
    batch->counted = used;
  }
  if (group == pool->groups) {
    uint64_t empties = pool->empties;
    asked += empties - pool->empties_counted;
    pool->empties_counted = empties;
  }
  demand->lasting += asked * UNIT;
  demand->recent += asked * UNIT;
}

void looma_signer_inherit_demand(looma_signer *heir, looma_signer *signer) {
  looma_pool *pool = looma_pool_of(signer, looma_process());
  pthread_mutex_lock(&pool->refill_lock);
  looma_demand demand = pool->groups->demand;
  pthread_mutex_unlock(&pool->refill_lock);
  demand.time = looma_signer_now(heir);
  pool = looma_pool_of(heir, looma_process());
  pthread_mutex_lock(&pool->refill_lock);
  pool->groups->demand = demand;
  pthread_mutex_unlock(&pool->refill_lock);
}

unsigned looma_wanted_height(const looma_signer *signer, const looma_group *group) {
  uint64_t modest = MIN(group->demand.lasting / UNIT, MODEST_KEYS);
  uint64_t keys = MAX(MAX(group->demand.recent / UNIT, modest), signer->refill_below);
  unsigned height = (unsigned)signer->height;
  while (signer->follow_demand && height > QUIET_HEIGHT && keys < (uint64_t)1 << height) {
    height--;
  }
  return height;
}

uint64_t looma_wanted_keys(const looma_signer *signer, const looma_group *group) {
  if (signer->refill_below != 0) {
    return signer->refill_below;
  }
  unsigned height = looma_wanted_height(signer, group);
  uint64_t keys = (uint64_t)1 << height;
  bool is_growing = height > QUIET_HEIGHT && 2 * group->demand.recent > group->demand.lasting;
  /* At a steady rate, a second batch would lie idle for most of its life. */
  return height == signer->height || is_growing ? keys : MAX(keys / 4, LEAST_KEYS_READY);
}

uint64_t looma_wanted_lifetime(const looma_signer *signer, const looma_group *group,
                               unsigned height) {
  /* The keys that are ready come first. Two minutes are half of a brief use. */
  uint64_t until_used_up = looma_wanted_keys(signer, group) + ((uint64_t)1 << height);
  bool is_brief = signer->follow_demand && 2 * group->demand.lasting / UNIT >= until_used_up;
  return is_brief ? MIN(signer->lifetime, 2 * signer->clock_skew + BRIEF_USE_SECONDS)
                  : signer->lifetime;
}

bool looma_is_oversized(const looma_signer *signer, const looma_group *group,
                        const looma_secret_batch *batch) {
  unsigned height = batch->batch.header.height;
  uint64_t keys = MAX(group->demand.lasting / UNIT, signer->refill_below);
  return signer->follow_demand && height > QUIET_HEIGHT &&
         keys * OVERSIZE_FACTOR < (uint64_t)1 << height;
}
