/* A listener that deals its connections, the guests, to event loops.
 *
 * A guest is a stranger until it is admitted. Strangers share one budget of memory, and when that
 * or the number of connections runs out, the oldest gives way. So they cannot keep others out. */
#ifndef LOOMA_SERVE_GATE_H
#define LOOMA_SERVE_GATE_H

#include <stdatomic.h>

#include "base/tcp.h"
#include "serve/sock.h"

enum { GATE_MAX_LOOPS = 256 };

typedef struct gate gate;

typedef enum guest_event {
  GUEST_ARRIVED,
  GUEST_READY,   /* its socket has changed, or guest_yield was called */
  GUEST_LATE,    /* the time of guest_allow is over */
  GUEST_REVIEW,  /* gate_review was called */
  GUEST_DRAIN,   /* the gate is closing: finish soon */
  GUEST_EVICTED, /* close it now */
  GUEST_CLOSE    /* the same, at the end of a drain */
} guest_event;

/* The first member of the user's connection, which starts as zeros. Only its loop touches it. */
typedef struct guest {
  sock socket;
  event_loop *loop;
  void *context; /* of the gate's options */
  bool draining;

  gate *gate;
  loop_task arrival;
  struct event deadline, resume;
  LIST_ENTRY(guest) of_loop;
  /* Under the gate's lock. */
  TAILQ_ENTRY(guest) among_strangers;
  int fd;
  size_t charge; /* 0 once it is admitted */
  atomic_bool evicted;
} guest;

typedef struct gate_options {
  size_t loops; /* 0: one for each core */
  size_t guest_bytes;
  uint64_t max_connections;
  /* If not 0, no stranger is evicted. At this many, or when full, new ones wait in the kernel. */
  size_t max_strangers;
  void (*on_event)(guest *self, guest_event event);
  void *context;
} gate_options;

/* Raises the process's limit of open files as far as it may. If that leaves no room for so many
 * connections, of `files_each`, lowers their number and says so on stderr. 0 becomes the most
 * that there is room for. */
void gate_fit_file_limit(uint64_t *max_connections, unsigned files_each, size_t loops);

/* Takes over `listener`, a blocking socket. Sets *opened before the first guest arrives. A failure
 * sets it to NULL, and sets looma_error(). */
bool gate_open(gate **opened, int listener, const gate_options *options);
/* Gives GUEST_REVIEW to every guest, and returns when that is done. Not from a loop. */
void gate_review(gate *self);
/* Stops listening, gives the guests that long to finish, and closes the rest. */
void gate_drain(gate *self, uint64_t milliseconds);
/* Drains it at once, if that has not been done. */
void gate_free(gate *self);

uint64_t gate_connections(gate *self);
uint64_t gate_evictions(gate *self);

/* Says that a stranger's handshake has taken `received` bytes in all. False if it has to go. */
bool guest_charge(guest *self, size_t received);
/* False if it has been evicted. */
bool guest_admit(guest *self);
/* Sets the time of GUEST_LATE; 0 is never. */
void guest_allow(guest *self, uint64_t milliseconds);
/* Asks for GUEST_READY once the loop's other guests have had their turn. */
void guest_yield(guest *self);
/* No event follows. It counts as a connection until it is freed. */
void guest_close(guest *self);
void guest_free(guest *self);

#endif
