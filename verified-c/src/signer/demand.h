/* How many keys a group should have ready, and in batches of what size. Callers
 * hold the pool's refill_lock. docs/sizing.md#batches-follow-demand. */
#ifndef LOOMA_SIGNER_DEMAND_H
#define LOOMA_SIGNER_DEMAND_H

#include "signer/signer.h"

/* Counts the signatures since the last call, and those that found no key. */
void looma_count_demand(looma_pool *pool, looma_group *group, uint64_t now);

/* Of the group's next batch. */
unsigned looma_wanted_height(const looma_signer *signer, const looma_group *group);

/* Below this many keys the group is short. */
uint64_t looma_wanted_keys(const looma_signer *signer, const looma_group *group);

/* Of the group's next batch, which has that height. */
uint64_t looma_wanted_lifetime(const looma_signer *signer, const looma_group *group,
                               unsigned height);

/* Whether the burst for which a batch was made is over. */
bool looma_is_oversized(const looma_signer *signer, const looma_group *group,
                        const looma_secret_batch *batch);

#endif
