/* The one thread that touches the store and the catalog. Event loops hand it jobs, and go on. */
#ifndef LOOMA_KEYDIST_SERVER_KEEPER_H
#define LOOMA_KEYDIST_SERVER_KEEPER_H

#include "keydist/server/catalog.h"
#include "keydist/server/keydist.h"
#include "serve/http.h"
#include "serve/loop.h"

/* Each has an option, which keydist_limit_options names. */
typedef enum keydist_limit {
  LIMIT_OWNER_RECORDS,
  LIMIT_OWNER_BYTES,
  LIMIT_MAX_BYTES,
  LIMIT_OWNER_UPLOADS,
  LIMIT_OWNER_FETCHES,
  LIMIT_OWNER_CONNECTIONS,
  LIMITS
} keydist_limit;

extern const char *const keydist_limit_options[LIMITS];

typedef struct keydist_counters {
  _Atomic uint64_t uploads_stored, uploads_known, uploads_refused;
  _Atomic uint64_t fetches, records_delivered;
  _Atomic uint64_t over_limit[LIMITS], handshakes_failed, timeouts, store_failures, revoked;
} keydist_counters;

/* An upload that has passed its checks, or a fetch. It is the keeper's until `done` runs. */
typedef struct job {
  event_loop *loop;
  void (*done)(loop_task *task);
  loop_task task;
  uint8_t requester[LOOMA_OWNER_ID_BYTES];
  CBB listing; /* of an upload; empty for a fetch */
  looma_span record;
  key_fetch fetch;

  /* The answer: a text, or for a fetch that succeeds, a delivery. */
  int status;
  looma_cause answer;
  uint8_t store_id[STORE_ID_BYTES];
  uint64_t cursor;
  shared_record *records[DELIVERY_MAX_RECORDS];
  size_t count;

  bool parked, hurried; /* under the keeper's lock */
  TAILQ_ENTRY(job) queued, among_waiting;
  topic_watch *watches; /* NULL unless it is among the waiting */
  size_t watch_count;
} job;

TAILQ_HEAD(jobs, job);

typedef struct keeper {
  catalog catalog; /* first: its callback finds the keeper by it */
  const keydist_options *options;
  keydist_counters *counters;
  pthread_t thread;
  bool running;

  pthread_mutex_t lock;
  pthread_cond_t changed;
  struct jobs queue;
  bool stopping;
  looma_cause trouble; /* empty while the store works */

  struct jobs waiting, woken, answered;
  _Atomic uint64_t waiting_count;
  /* Uploads that came together share one call to the store. */
  job *pending[STORE_AT_ONCE];
  size_t pending_count, pending_bytes;
  bool readable;
  size_t refused_bytes; /* the size of the last records that the store failed to take */
  int64_t next_probe;
} keeper;

/* ---- From any thread ---- */

/* Opens the store and reads its listings. Stop it whatever this gives, once no job is left. */
bool keeper_start(keeper *self, const keydist_options *options, keydist_counters *counters);
void keeper_stop(keeper *self);

void keeper_submit(keeper *self, job *work);
/* Ends a fetch's wait, or keeps it from starting. */
void keeper_hurry(keeper *self, job *work);
/* From what the keeper saw last: it never waits for the store. False sets looma_error(). */
bool keeper_is_healthy(keeper *self);

/* ---- On the keeper's thread ---- */

/* The store has failed, with looma_error(). It counts as failing until a probe of it succeeds. */
void keeper_note_failure(keeper *self);
bool keeper_refresh(keeper *self);
void keeper_answer(keeper *self, job *work, int status, const char *format, ...)
    __attribute__((format(printf, 4, 5)));
void keeper_answer_failure(keeper *self, job *work);

/* It may leave the upload `pending`, until update_flush. */
void update_run(keeper *self, job *work);
void update_flush(keeper *self);
void fetch_run(keeper *self, job *work);
/* Moves to `woken` the waiting fetches that an entry is for; all of them for NULL. */
void fetch_wake(catalog *listings, const catalog_entry *entry);

#endif
