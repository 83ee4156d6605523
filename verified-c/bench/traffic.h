/* Many handshakes at once over loopback TCP, with one event loop in each thread. */
#ifndef LOOMA_BENCH_TRAFFIC_H
#define LOOMA_BENCH_TRAFFIC_H

#include "contender.h"
#include "measure.h"

enum { TRAFFIC_MAX_SIDES = 16 };

/* Handshake i is between client i and server i, each counted round its own list. */
typedef struct traffic {
  side *clients, *servers;
  size_t client_count, server_count;
  size_t client_threads, server_threads;
  size_t concurrency; /* the most in flight */
  double rate;        /* starts a second, evenly spaced; 0: one whenever another ends */
  double seconds;
} traffic;

typedef struct traffic_result {
  samples latency; /* from when it was due to start, until the server's first byte */
  double elapsed_us;
  double cpu_us;   /* of the whole process, background threads included */
  size_t off_plan; /* signatures of another type, such as for want of a key */
} traffic_result;

/* Adds to `result`. */
void traffic_run(const traffic *plan, const contender *who, traffic_result *result);

#endif
