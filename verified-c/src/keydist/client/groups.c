/* Verifier groups: a hot peer's own, and those that the application names. */
#include <stdlib.h>

#include "base/clock.h"
#include "base/error.h"
#include "keydist/client/endpoint.h"

/* A peer stays hot down to this fraction of what made it so, lest it flap at the threshold. */
enum { COOLING_DIVISOR = 4 };

static looma_span hot_group(const uint8_t *owner_id) {
  return (looma_span){owner_id, LOOMA_OWNER_ID_BYTES};
}

static void remove_group(looma_endpoint *endpoint, looma_span group_id) {
  looma_signer_remove_group(endpoint->signer, group_id);
  pthread_mutex_lock(&endpoint->lock);
  outbox_remove_group(&endpoint->outbox, group_id);
  pthread_mutex_unlock(&endpoint->lock);
}

/* Returns how many of `next` it filled: the peers that stay hot, then the busiest of the rest.
 * Those that cooled go to `cooled`. */
static size_t choose_hot(looma_endpoint *endpoint, uint8_t (*next)[LOOMA_OWNER_ID_BYTES],
                         size_t *staying, bool *cooled) {
  size_t count = 0;
  for (size_t i = 0; i < endpoint->hot_count; i++) {
    peer_entry *peer = peers_find(&endpoint->peers, endpoint->hot[i]);
    cooled[i] = peer == NULL || peer->signatures * COOLING_DIVISOR < endpoint->hot_signatures;
    if (!cooled[i]) {
      memcpy(next[count++], peer->topic, LOOMA_OWNER_ID_BYTES);
      peer->signatures = 0;
    }
  }
  *staying = count;
  while (count < endpoint->hot_limit) {
    peer_entry *peer = peers_busiest(&endpoint->peers);
    if (peer == NULL || peer->signatures < endpoint->hot_signatures) {
      break;
    }
    memcpy(next[count++], peer->topic, LOOMA_OWNER_ID_BYTES);
    peer->signatures = 0;
  }
  return count;
}

static void end_window(looma_endpoint *endpoint) {
  uint8_t next[MAX_HOT_GROUPS][LOOMA_OWNER_ID_BYTES];
  bool cooled[MAX_HOT_GROUPS] = {0};
  size_t staying;
  pthread_mutex_lock(&endpoint->control);
  pthread_mutex_lock(&endpoint->lock);
  size_t chosen = choose_hot(endpoint, next, &staying, cooled);
  uint64_t version = endpoint->peers.version;
  peers_end_window(&endpoint->peers, monotonic_ms());
  bool has_changed = endpoint->peers.version != version;
  pthread_mutex_unlock(&endpoint->lock);
  if (has_changed) {
    endpoint_wake_links(endpoint);
  }

  for (size_t i = 0; i < endpoint->hot_count; i++) {
    if (cooled[i]) {
      remove_group(endpoint, hot_group(endpoint->hot[i]));
    }
  }
  /* A peer for which the signer has no room stays in the default group. */
  size_t count = 0;
  for (size_t i = 0; i < chosen; i++) {
    if (i < staying || looma_signer_add_group(endpoint->signer, hot_group(next[i])) == LOOMA_OK) {
      memcpy(endpoint->hot[count++], next[i], LOOMA_OWNER_ID_BYTES);
    }
  }
  pthread_mutex_lock(&endpoint->lock);
  endpoint->hot_count = count;
  pthread_mutex_unlock(&endpoint->lock);
  pthread_mutex_unlock(&endpoint->control);
}

void *groups_run(void *context) {
  looma_endpoint *endpoint = context;
  for (;;) {
    int64_t window_end = monotonic_ms() + (int64_t)endpoint->window_ms;
    pthread_mutex_lock(&endpoint->lock);
    while (!endpoint->stopping && monotonic_ms() < window_end) {
      endpoint_wait(endpoint, window_end);
    }
    bool stopping = endpoint->stopping;
    pthread_mutex_unlock(&endpoint->lock);
    if (stopping) {
      break;
    }
    end_window(endpoint);
    looma_verifier_sweep(endpoint->verifier); /* or a quiet one keeps what has expired */
  }
  /* Nothing would ever cool them. */
  pthread_mutex_lock(&endpoint->control);
  for (size_t i = 0; i < endpoint->hot_count; i++) {
    remove_group(endpoint, hot_group(endpoint->hot[i]));
  }
  pthread_mutex_unlock(&endpoint->control);
  return NULL;
}

named_group *groups_find(looma_endpoint *endpoint, looma_span group_id) {
  for (size_t i = 0; i < endpoint->named_count; i++) {
    if (group_name_is(&endpoint->named[i].name, group_id)) {
      return &endpoint->named[i];
    }
  }
  return NULL;
}

looma_status groups_copy_to(looma_endpoint *endpoint, looma_signer *signer) {
  looma_status status = LOOMA_OK;
  for (size_t i = 0; status == LOOMA_OK && i < endpoint->named_count; i++) {
    const group_name *name = &endpoint->named[i].name;
    status = looma_signer_add_group(signer, (looma_span){name->bytes, name->length});
  }
  for (size_t i = 0; status == LOOMA_OK && i < endpoint->hot_count; i++) {
    /* Without room for it, that peer gets the default group's keys. */
    looma_signer_add_group(signer, hot_group(endpoint->hot[i]));
  }
  return status;
}

static void forget_named(looma_endpoint *endpoint, named_group *group) {
  pthread_mutex_lock(&endpoint->lock);
  free(group->members);
  *group = endpoint->named[--endpoint->named_count];
  pthread_mutex_unlock(&endpoint->lock);
}

static looma_status set_members(looma_endpoint *endpoint, looma_span group_id, looma_span members) {
  named_group *group = groups_find(endpoint, group_id);
  bool is_new = group == NULL;
  if (is_new && endpoint->named_count == MAX_NAMED_GROUPS) {
    return LOOMA_FAIL(LOOMA_ERROR_LIMIT, "an endpoint has at most %d named groups; remove one",
                      MAX_NAMED_GROUPS);
  }
  uint8_t *copy = malloc(members.length);
  if (copy == NULL) {
    return LOOMA_FAIL_MEMORY();
  }
  memcpy(copy, members.data, members.length);

  /* The members come first, because the group's first record may follow at once. */
  pthread_mutex_lock(&endpoint->lock);
  if (is_new) {
    group = &endpoint->named[endpoint->named_count++];
  } else {
    free(group->members);
  }
  *group = (named_group){group_name_of(group_id), copy, members.length};
  outbox_resend_group(&endpoint->outbox, group_id);
  pthread_mutex_unlock(&endpoint->lock);
  endpoint_wake_links(endpoint);

  looma_status status = is_new ? looma_signer_add_group(endpoint->signer, group_id) : LOOMA_OK;
  if (status != LOOMA_OK) {
    forget_named(endpoint, group);
  }
  return status;
}

looma_status looma_endpoint_name_group(looma_endpoint *endpoint, looma_span group_id,
                                       const uint8_t *owner_ids, size_t count) {
  if (group_id.length == 0 || group_id.length >= LOOMA_OWNER_ID_BYTES) {
    return LOOMA_FAIL(LOOMA_ERROR_ARGUMENT, "a group's name has 1 to 31 bytes, not %zu",
                      group_id.length);
  }
  if (count > LOOMA_GROUP_MAX_MEMBERS) {
    return LOOMA_FAIL(LOOMA_ERROR_ARGUMENT,
                      "a group has at most %d members, not %zu; use the default group for more",
                      LOOMA_GROUP_MAX_MEMBERS, count);
  }
  looma_status status = LOOMA_OK;
  pthread_mutex_lock(&endpoint->control);
  named_group *group = groups_find(endpoint, group_id);
  if (count > 0) {
    status = set_members(endpoint, group_id, (looma_span){owner_ids, count * LOOMA_OWNER_ID_BYTES});
  } else if (group != NULL) {
    remove_group(endpoint, group_id);
    forget_named(endpoint, group);
  }
  pthread_mutex_unlock(&endpoint->control);
  return status;
}
