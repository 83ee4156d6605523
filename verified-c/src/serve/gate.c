#include "serve/gate.h"

#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/error.h"

enum {
  /* Half as much again may be held by the evicted, until their loops come round to them. */
  STRANGERS_BYTES = 32 << 20,
  /* Picotls's state between two flights. Its buffers come on top, and grow by doubling. */
  HANDSHAKE_BYTES = 8192,
  /* Few honest handshakes are this large, so these give way first. */
  HEAVY_BYTES = 128 << 10,
  /* A burst waits in the kernel, where it costs nothing, for as long as the loops are behind.
   * Strangers alone never make it wait: a flood of them would then fill the kernel's queue. */
  ARRIVALS_PER_LOOP = 64,
  PAUSE_MS = 1,
  FILES_OF_A_LOOP = 4,
  /* For a store, a monitor and its probes, and connections that are on their way out. */
  SPARE_FILES = 128
};

typedef struct lane {
  event_loop loop; /* first: a guest's loop is its lane */
  gate *gate;
  LIST_HEAD(, guest) guests;
  loop_task announcement;
} lane;

struct gate {
  gate_options options;
  int listener;
  pthread_t acceptor;
  bool accepting;
  atomic_bool closing;
  atomic_size_t arriving; /* dealt, and not yet seen by their loops */
  guest_event announced;

  pthread_mutex_t lock;
  pthread_cond_t changed;
  TAILQ_HEAD(, guest) strangers; /* the next to give way first */
  size_t stranger_count, stranger_bytes, evicted_count, evicted_bytes;
  uint64_t connections, evictions;
  size_t lanes_to_hear;

  size_t lane_count;
  lane lanes[];
};

/* ---- Strangers. The gate's lock is held. ---- */

static void unlist_stranger(gate *self, guest *stranger) {
  TAILQ_REMOVE(&self->strangers, stranger, among_strangers);
  self->stranger_count--;
  self->stranger_bytes -= stranger->charge;
}

/* The shutdown wakes the stranger's loop. Its descriptor is open for as long as it is listed. */
static void evict(gate *self, guest *stranger) {
  unlist_stranger(self, stranger);
  self->evicted_count++;
  self->evicted_bytes += stranger->charge;
  self->evictions++;
  stranger->evicted = true;
  shutdown(stranger->fd, SHUT_RDWR);
}

static void make_room(gate *self) {
  while (self->options.max_strangers == 0 && self->stranger_count > 0 &&
         (self->stranger_bytes > STRANGERS_BYTES ||
          self->connections - self->evicted_count > self->options.max_connections)) {
    evict(self, TAILQ_FIRST(&self->strangers));
  }
}

static bool has_room(const gate *self) {
  if (self->options.max_strangers != 0) {
    return self->stranger_count < self->options.max_strangers &&
           self->connections < self->options.max_connections;
  }
  return self->arriving < ARRIVALS_PER_LOOP * self->lane_count;
}

/* ---- Guests ---- */

bool guest_charge(guest *self, size_t received) {
  gate *owner = self->gate;
  size_t charge = owner->options.guest_bytes + HANDSHAKE_BYTES + 2 * received;
  pthread_mutex_lock(&owner->lock);
  if (self->charge != 0 && !self->evicted) {
    owner->stranger_bytes += charge - self->charge;
    self->charge = charge;
    if (charge > HEAVY_BYTES) {
      TAILQ_REMOVE(&owner->strangers, self, among_strangers);
      TAILQ_INSERT_HEAD(&owner->strangers, self, among_strangers);
    }
    if (owner->stranger_bytes > STRANGERS_BYTES && owner->evicted_bytes > STRANGERS_BYTES / 2) {
      evict(owner, self);
    }
    make_room(owner);
  }
  pthread_mutex_unlock(&owner->lock);
  return !self->evicted;
}

bool guest_admit(guest *self) {
  pthread_mutex_lock(&self->gate->lock);
  if (self->charge != 0 && !self->evicted) {
    unlist_stranger(self->gate, self);
    self->charge = 0;
  }
  pthread_mutex_unlock(&self->gate->lock);
  return !self->evicted;
}

void guest_allow(guest *self, uint64_t milliseconds) {
  if (milliseconds == 0) {
    evtimer_del(&self->deadline);
  } else {
    timer_start(&self->deadline, milliseconds);
  }
}

void guest_yield(guest *self) {
  timer_start(&self->resume, 0);
}

void guest_close(guest *self) {
  guest_admit(self);
  evtimer_del(&self->deadline);
  evtimer_del(&self->resume);
  LIST_REMOVE(self, of_loop);
  sock_close(&self->socket);
}

void guest_free(guest *self) {
  gate *owner = self->gate;
  pthread_mutex_lock(&owner->lock);
  owner->evicted_count -= self->evicted;
  owner->evicted_bytes -= self->charge;
  if (--owner->connections == 0) {
    pthread_cond_broadcast(&owner->changed);
  }
  pthread_mutex_unlock(&owner->lock);
  free(self);
}

static void tell(guest *self, guest_event event) {
  self->draining |= event == GUEST_DRAIN;
  self->gate->options.on_event(self, self->evicted ? GUEST_EVICTED : event);
}

static void on_change(void *self) {
  tell(self, GUEST_READY);
}

static void on_resume(evutil_socket_t fd, short events, void *self) {
  (void)fd, (void)events;
  tell(self, GUEST_READY);
}

static void on_deadline(evutil_socket_t fd, short events, void *self) {
  (void)fd, (void)events;
  tell(self, GUEST_LATE);
}

static void arrive(loop_task *task) {
  guest *self = CONTAINER_OF(task, guest, arrival);
  self->gate->arriving--;
  LIST_INSERT_HEAD(&((lane *)self->loop)->guests, self, of_loop);
  evtimer_assign(&self->deadline, self->loop->base, on_deadline, self);
  evtimer_assign(&self->resume, self->loop->base, on_resume, self);
  if (!sock_open(&self->socket, self->loop, self->fd, on_change, self)) {
    guest_yield(self); /* its first read fails */
  }
  self->gate->options.on_event(self, GUEST_ARRIVED);
}

/* ---- The gate ---- */

static void deal(gate *self, lane *to, int fd) {
  guest *added = calloc(1, self->options.guest_bytes);
  if (added == NULL) {
    sock_reset(&(sock){.fd = fd});
    return;
  }
  *added = (guest){.loop = &to->loop,
                   .context = self->options.context,
                   .gate = self,
                   .fd = fd,

                   .charge = self->options.guest_bytes};
  pthread_mutex_lock(&self->lock);
  TAILQ_INSERT_TAIL(&self->strangers, added, among_strangers);
  self->stranger_count++;
  self->stranger_bytes += added->charge;
  self->connections++;
  make_room(self);
  pthread_mutex_unlock(&self->lock);
  self->arriving++;
  loop_post(&to->loop, &added->arrival, arrive);
}

static void *accept_guests(void *context) {
  gate *self = context;
  for (size_t turn = 0; !self->closing;) {
    pthread_mutex_lock(&self->lock);
    bool room = has_room(self);
    pthread_mutex_unlock(&self->lock);
    int fd = room ? tcp_accept(self->listener) : -1;
    if (fd >= 0) {
      deal(self, &self->lanes[turn++ % self->lane_count], fd);
    } else if (!self->closing) {
      poll(NULL, 0, PAUSE_MS);
    }
  }
  return NULL;
}

void gate_fit_file_limit(uint64_t *max_connections, unsigned files_each, size_t loops) {
  struct rlimit files = {0};
  getrlimit(RLIMIT_NOFILE, &files);
  if (setrlimit(RLIMIT_NOFILE, &(struct rlimit){files.rlim_max, files.rlim_max}) == 0) {
    files.rlim_cur = files.rlim_max;
  }
  uint64_t spare = SPARE_FILES + FILES_OF_A_LOOP * (loops != 0 ? loops : loop_count_for_cores());
  uint64_t room =
      (files.rlim_cur > 2 * spare ? files.rlim_cur - spare : files.rlim_cur / 2) / files_each;
  if (*max_connections == 0) {
    *max_connections = room;
  } else if (room < *max_connections) {
    *max_connections = room;
    fprintf(stderr, "looma: `ulimit -n` leaves room for %" PRIu64 " connections\n", room);
  }
}

bool gate_open(gate **opened, int listener, const gate_options *options) {
  size_t loops = options->loops != 0 ? options->loops : loop_count_for_cores();
  gate *self = calloc(1, sizeof *self + loops * sizeof(lane));
  *opened = self;
  if (self == NULL) {
    close(listener);
    return LOOMA_FAIL(false, "out of memory");
  }
  self->options = *options;
  self->listener = listener;
  pthread_mutex_init(&self->lock, NULL);
  pthread_cond_init(&self->changed, NULL);
  TAILQ_INIT(&self->strangers);
  bool ok = true;
  while (ok && self->lane_count < loops) {
    lane *added = &self->lanes[self->lane_count++];
    added->gate = self;
    ok = loop_start(&added->loop);
  }
  self->accepting = ok && pthread_create(&self->acceptor, NULL, accept_guests, self) == 0;
  if (!self->accepting) {
    gate_free(self);
    *opened = NULL;
  }
  return *opened != NULL || LOOMA_FAIL(false, "cannot start the event loops; check `ulimit -n`");
}

static void hear(loop_task *task) {
  lane *self = CONTAINER_OF(task, lane, announcement);
  for (guest *next, *each = LIST_FIRST(&self->guests); each != NULL; each = next) {
    next = LIST_NEXT(each, of_loop);
    tell(each, self->gate->announced);
  }
  pthread_mutex_lock(&self->gate->lock);
  self->gate->lanes_to_hear--;
  pthread_cond_broadcast(&self->gate->changed);
  pthread_mutex_unlock(&self->gate->lock);
}

static void announce(gate *self, guest_event event) {
  pthread_mutex_lock(&self->lock);
  while (self->lanes_to_hear > 0) {
    pthread_cond_wait(&self->changed, &self->lock); /* for another thread's */
  }
  self->announced = event;
  self->lanes_to_hear = self->lane_count;
  for (size_t i = 0; i < self->lane_count; i++) {
    loop_post(&self->lanes[i].loop, &self->lanes[i].announcement, hear);
  }
  while (self->lanes_to_hear > 0) {
    pthread_cond_wait(&self->changed, &self->lock);
  }
  pthread_mutex_unlock(&self->lock);
}

void gate_review(gate *self) {
  announce(self, GUEST_REVIEW);
}

static void await_last_guest(gate *self, int64_t deadline_ms) {
  struct timespec deadline = {deadline_ms / 1000, deadline_ms % 1000 * 1000000};
  pthread_mutex_lock(&self->lock);
  while (self->connections > 0 && monotonic_ms() < deadline_ms) {
    pthread_cond_clockwait(&self->changed, &self->lock, CLOCK_MONOTONIC, &deadline);
  }
  pthread_mutex_unlock(&self->lock);
}

void gate_drain(gate *self, uint64_t milliseconds) {
  if (!self->accepting) {
    return;
  }
  self->accepting = false;
  self->closing = true;
  tcp_stop_listening(self->listener);
  pthread_join(self->acceptor, NULL);
  announce(self, GUEST_DRAIN);
  await_last_guest(self, monotonic_ms() + (int64_t)milliseconds);
  announce(self, GUEST_CLOSE);
  await_last_guest(self, INT64_MAX);
}

void gate_free(gate *self) {
  if (self == NULL) {
    return;
  }
  gate_drain(self, 0);
  for (size_t i = 0; i < self->lane_count; i++) {
    loop_stop(&self->lanes[i].loop);
  }
  close(self->listener);
  free(self);
}

static uint64_t read_count(gate *self, const uint64_t *count) {
  pthread_mutex_lock(&self->lock);
  uint64_t value = *count;
  pthread_mutex_unlock(&self->lock);
  return value;
}

uint64_t gate_connections(gate *self) {
  return read_count(self, &self->connections);
}

uint64_t gate_evictions(gate *self) {
  return read_count(self, &self->evictions);
}
