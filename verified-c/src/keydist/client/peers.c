#include "keydist/client/peers.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
  BUCKET_BITS = 12,
  /* Leaves that were evicted, or withheld, are asked for again, but no more often than this. */
  REFETCH_MS = 60 * 1000,
  FORGET_MS = 60 * 60 * 1000,
  /* In windows: ten minutes, an hour and a week. A peer's records may become fewer, so it is tried
   * again after a pause. */
  REVIEW_WINDOWS = 60,
  SHORTEST_PAUSE = 6 * REVIEW_WINDOWS,
  LONGEST_PAUSE = 7 * 24 * SHORTEST_PAUSE,
  /* A peer with a few quiet replicas is fetched for however rarely it signs. */
  FREE_BYTES = 64 << 10
};

#define FOR_EACH_PEER(peer, table)                                                                 \
  for (__typeof__(*(table)->entries) *(peer) = (table)->entries;                                   \
       (peer) < (table)->entries + (table)->ever_used; (peer)++)                                   \
    if ((peer)->entry.key.length != 0)

looma_status peers_init(peer_table *table) {
  return looma_table_init(&table->by_topic, BUCKET_BITS);
}

void peers_destroy(peer_table *table) {
  looma_table_destroy(&table->by_topic);
}

peer_entry *peers_find(const peer_table *table, const uint8_t topic[TOPIC_BYTES]) {
  return looma_table_find(&table->by_topic, (looma_span){topic, TOPIC_BYTES});
}

static void fetch_from_start(peer_table *table, peer_entry *peer, int64_t now) {
  peer->stamp = ++table->version;
  peer->stamped_at = now;
}

static peer_entry *find_or_add(peer_table *table, const uint8_t topic[TOPIC_BYTES], int64_t now) {
  peer_entry *peer = peers_find(table, topic);
  if (peer != NULL || table->count >= table->capacity) {
    return peer;
  }
  if (table->spare != NULL) {
    peer = table->spare;
    table->spare = peer->next_spare;
  } else {
    peer = &table->entries[table->ever_used++];
  }
  *peer = (peer_entry){0};
  memcpy(peer->topic, topic, TOPIC_BYTES);
  looma_table_add(&table->by_topic, &peer->entry, (looma_span){peer->topic, TOPIC_BYTES});
  table->count++;
  fetch_from_start(table, peer, now);
  return peer;
}

static void forget(peer_table *table, peer_entry *peer) {
  looma_table_remove(&table->by_topic, &peer->entry);
  peer->entry.key.length = 0;
  peer->next_spare = table->spare;
  table->spare = peer;
  table->count--;
  table->paused -= peer->paused;
  table->version++;
}

static void forget_longest_silent(peer_table *table) {
  peer_entry *oldest = NULL;
  FOR_EACH_PEER(peer, table) {
    if (!peer->configured && (oldest == NULL || peer->met_at < oldest->met_at)) {
      oldest = peer;
    }
  }
  if (oldest != NULL) {
    forget(table, oldest);
  }
}

static uint64_t worth_of(const peer_table *table, const peer_entry *peer) {
  return peer->uses * table->bytes_per_signature;
}

static void resume(peer_table *table, peer_entry *peer, int64_t now) {
  if (peer->paused) {
    peer->paused = false;
    peer->cost = peer->windows = 0;
    table->paused--;
    fetch_from_start(table, peer, now);
  }
}

/* Long enough that the trial cost no more, on average, than a peer gets free: half of FREE_BYTES
 * for each review. And each pause in a row is at least twice as long. */
static uint64_t next_pause(const peer_entry *peer) {
  uint64_t repaying = peer->cost * REVIEW_WINDOWS / (FREE_BYTES / 2);
  return MIN(MAX(MAX(repaying, 2 * peer->pause), SHORTEST_PAUSE), LONGEST_PAUSE);
}

/* A paused peer keeps its last cost, which its signatures must make up for it to resume. */
static void review(peer_table *table, peer_entry *peer) {
  bool is_worth_it = peer->configured || peer->cost <= worth_of(table, peer) + FREE_BYTES;
  if (!peer->paused && is_worth_it) {
    peer->pause = 0;
  } else if (!peer->paused) {
    peer->pause = next_pause(peer);
    peer->paused = true;
    peer->windows = 0;
    table->paused++;
    table->version++;
  }
  peer->uses /= 2;
  peer->cost /= peer->paused ? 1 : 2;
}

bool peers_configure(peer_table *table, const uint8_t topic[TOPIC_BYTES], int64_t now) {
  if (table->count >= table->capacity && peers_find(table, topic) == NULL) {
    forget_longest_silent(table);
  }
  peer_entry *peer = find_or_add(table, topic, now);
  if (peer != NULL) {
    peer->configured = true;
    resume(table, peer, now);
  }
  return peer != NULL;
}

bool peers_meet(peer_table *table, const uint8_t owner_id[TOPIC_BYTES], bool leaves_cached,
                int64_t now) {
  uint64_t version = table->version;
  peer_entry *peer = find_or_add(table, owner_id, now);
  if (peer == NULL) {
    table->over_capacity++;
    return false;
  }
  peer->signatures++;
  peer->uses++;
  peer->met_at = now;
  if (peer->paused) {
    if (worth_of(table, peer) >= peer->cost || peer->windows >= peer->pause) {
      resume(table, peer, now);
    }
  } else if (!leaves_cached && now - peer->stamped_at >= REFETCH_MS &&
             (peer->configured || 2 * peer->cost <= worth_of(table, peer) + FREE_BYTES)) {
    fetch_from_start(table, peer, now); /* which may cost as much again */
  }
  return table->version != version;
}

void peers_charge(peer_table *table, const uint8_t owner_id[TOPIC_BYTES], size_t bytes) {
  peer_entry *peer = peers_find(table, owner_id);
  if (peer != NULL && !peer->paused) {
    peer->cost += bytes;
  }
}

peer_entry *peers_busiest(peer_table *table) {
  peer_entry *busiest = NULL;
  FOR_EACH_PEER(peer, table) {
    if (busiest == NULL || peer->signatures > busiest->signatures) {
      busiest = peer;
    }
  }
  return busiest;
}

/* A pause outlasts silence while there is room, or each rare meeting would fetch everything. */
static bool is_over(const peer_table *table, const peer_entry *peer, int64_t now) {
  bool is_silent = now - peer->met_at >= FORGET_MS;
  return peer->paused ? peer->windows >= 2 * LONGEST_PAUSE ||
                            (is_silent && table->count > table->capacity / 2)
                      : !peer->configured && is_silent;
}

void peers_end_window(peer_table *table, int64_t now) {
  FOR_EACH_PEER(peer, table) {
    if (is_over(table, peer, now)) {
      forget(table, peer);
    } else {
      peer->signatures = 0;
      if (++peer->windows % REVIEW_WINDOWS == 0) {
        review(table, peer);
      }
    }
  }
}

void peers_list(const peer_table *table, interest *interests) {
  FOR_EACH_PEER(peer, table) {
    if (!peer->paused) {
      *interests = (interest){.stamp = peer->stamp};
      memcpy(interests->topic, peer->topic, TOPIC_BYTES);
      interests++;
    }
  }
}

static int compare_interests(const void *a, const void *b) {
  return memcmp(((const interest *)a)->topic, ((const interest *)b)->topic, TOPIC_BYTES);
}

void interests_inherit(interest *interests, size_t count, const interest *old, size_t old_count) {
  qsort(interests, count, sizeof *interests, compare_interests);
  for (size_t i = 0, j = 0; i < count && j < old_count;) {
    int order = compare_interests(&interests[i], &old[j]);
    if (order == 0 && interests[i].stamp == old[j].stamp) {
      interests[i].cursor = old[j].cursor;
    }
    i += order <= 0;
    j += order >= 0;
  }
}
