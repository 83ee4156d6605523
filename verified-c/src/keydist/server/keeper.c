#include "keydist/server/keeper.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/clock.h"

enum {
  POLL_MS = 20, /* for other processes' uploads, while fetches wait */
  PROBE_MS = 1000,
  HUNG_MS = 2000,
  /* A store that has failed must show room for a record before it counts as well again. */
  RECOVERY_PROBE_BYTES = 65536
};

static void set_trouble(keeper *self, const char *cause) {
  pthread_mutex_lock(&self->lock);
  snprintf(self->trouble.text, sizeof self->trouble.text, "%s", cause);
  pthread_mutex_unlock(&self->lock);
}

void keeper_note_failure(keeper *self) {
  if (self->trouble.text[0] == '\0') {
    self->next_probe = monotonic_ms() + PROBE_MS;
  }
  set_trouble(self, looma_error());
}

static bool answers(const keeper *self) {
  int64_t since = self->catalog.store->busy_since;
  return since == 0 || monotonic_ms() - since <= HUNG_MS ||
         store_fail("the store failed: it has not answered for %d s", HUNG_MS / 1000);
}

bool keeper_is_healthy(keeper *self) {
  pthread_mutex_lock(&self->lock);
  bool works =
      self->trouble.text[0] == '\0' || store_fail("the store failed: %s", self->trouble.text);
  pthread_mutex_unlock(&self->lock);
  return works && answers(self);
}

void keeper_answer(keeper *self, job *work, int status, const char *format, ...) {
  work->status = status;
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(work->answer.text, sizeof work->answer.text, format, arguments);
  va_end(arguments);
  TAILQ_INSERT_TAIL(&self->answered, work, queued);
}

void keeper_answer_failure(keeper *self, job *work) {
  self->counters->store_failures++;
  keeper_answer(self, work, STATUS_UNAVAILABLE, "the store failed: %s", self->trouble.text);
}

bool keeper_refresh(keeper *self) {
  catalog *listings = &self->catalog;
  self->readable = catalog_refresh(listings);
  if (self->readable && listings->went_back && self->trouble.text[0] == '\0') {
    self->readable = catalog_renew(listings);
    if (self->readable) {
      fputs("looma: the store has lost records; endpoints will upload theirs again\n", stderr);
    }
  }
  if (!self->readable) {
    keeper_note_failure(self);
  }
  while (!TAILQ_EMPTY(&self->woken)) {
    job *work = TAILQ_FIRST(&self->woken);
    TAILQ_REMOVE(&self->woken, work, queued);
    fetch_run(self, work);
  }
  return self->readable;
}

/* Reading says nothing of a full disk, a lock or a replica, so this writes. */
static void probe(keeper *self) {
  size_t bytes = self->trouble.text[0] == '\0'                ? 0
                 : self->refused_bytes > RECOVERY_PROBE_BYTES ? self->refused_bytes
                                                              : RECOVERY_PROBE_BYTES;
  if (self->readable && store_probe(self->catalog.store, bytes)) {
    self->refused_bytes = 0;
    set_trouble(self, "");
    keeper_refresh(self);
  } else if (self->readable) {
    keeper_note_failure(self);
  }
  self->next_probe = monotonic_ms() + PROBE_MS;
}

static void hand_back(keeper *self) {
  for (job *next, *work = TAILQ_FIRST(&self->answered); work != NULL; work = next) {
    next = TAILQ_NEXT(work, queued);
    loop_post(work->loop, &work->task, work->done);
  }
  TAILQ_INIT(&self->answered);
}

static void run_round(keeper *self, struct jobs *due) {
  keeper_refresh(self);
  bool ticked = monotonic_ms() >= self->next_probe;
  if (ticked) {
    catalog_remove_expired(&self->catalog);
  }
  for (job *next, *work = TAILQ_FIRST(due); work != NULL; work = next) {
    next = TAILQ_NEXT(work, queued);
    hand_back(self);
    (work->record.length > 0 ? update_run : fetch_run)(self, work);
  }
  hand_back(self);
  update_flush(self);
  hand_back(self);
  /* Removing may be what a full store needs, so it is tried then too, but only once a second. */
  if (self->readable && (ticked || self->trouble.text[0] == '\0') &&
      !catalog_purge(&self->catalog)) {
    keeper_note_failure(self);
  }
  if (ticked) {
    probe(self);
    hand_back(self);
  }
}

static bool take_jobs(keeper *self, struct jobs *due) {
  int64_t until = self->next_probe;
  if (self->trouble.text[0] == '\0' && !TAILQ_EMPTY(&self->catalog.removed)) {
    until = 0;
  } else if (self->waiting_count > 0) {
    until = monotonic_ms() + POLL_MS;
  }
  pthread_mutex_lock(&self->lock);
  while (TAILQ_EMPTY(&self->queue) && !self->stopping && monotonic_ms() < until) {
    pthread_cond_clockwait(&self->changed, &self->lock, CLOCK_MONOTONIC,
                           &(struct timespec){until / 1000, until % 1000 * 1000000});
  }
  TAILQ_INIT(due);
  TAILQ_CONCAT(due, &self->queue, queued);
  bool stopping = self->stopping;
  pthread_mutex_unlock(&self->lock);
  return !stopping;
}

static void *keep(void *self) {
  for (struct jobs due; take_jobs(self, &due);) {
    run_round(self, &due);
  }
  return NULL;
}

void keeper_submit(keeper *self, job *work) {
  /* Nothing piles up behind a call that may never return. */
  if (!answers(self)) {
    self->counters->store_failures++;
    work->status = STATUS_UNAVAILABLE;
    looma_keep_error(&work->answer);
    loop_post(work->loop, &work->task, work->done);
    return;
  }
  pthread_mutex_lock(&self->lock);
  TAILQ_INSERT_TAIL(&self->queue, work, queued);
  pthread_mutex_unlock(&self->lock);
  pthread_cond_signal(&self->changed);
}

void keeper_hurry(keeper *self, job *work) {
  pthread_mutex_lock(&self->lock);
  work->hurried = true;
  if (work->parked) {
    work->parked = false;
    TAILQ_INSERT_TAIL(&self->queue, work, queued);
    pthread_cond_signal(&self->changed);
  }
  pthread_mutex_unlock(&self->lock);
}

bool keeper_start(keeper *self, const keydist_options *options, keydist_counters *counters) {
  *self = (keeper){.catalog.on_news = fetch_wake,
                   .options = options,
                   .counters = counters,
                   .lock = PTHREAD_MUTEX_INITIALIZER,
                   .changed = PTHREAD_COND_INITIALIZER,
                   .readable = true};
  TAILQ_INIT(&self->queue);
  TAILQ_INIT(&self->waiting);
  TAILQ_INIT(&self->woken);
  TAILQ_INIT(&self->answered);
  store *opened = store_open(options);
  if (opened == NULL || !catalog_init(&self->catalog, opened)) {
    return false;
  }
  probe(self);
  self->running = pthread_create(&self->thread, NULL, keep, self) == 0;
  if (self->running) {
    pthread_setname_np(self->thread, "looma-keeper");
  }
  return self->running || store_fail("cannot start a thread");
}

void keeper_stop(keeper *self) {
  if (self->running) {
    pthread_mutex_lock(&self->lock);
    self->stopping = true;
    pthread_cond_signal(&self->changed);
    pthread_mutex_unlock(&self->lock);
    pthread_join(self->thread, NULL);
  }
  catalog_dispose(&self->catalog);
}
