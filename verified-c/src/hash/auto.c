/* Gives each call to the kernel that was quickest at such a call, in a race on first use. A CPU's
 * flags do not tell: sixteen lanes of AVX-512 beat SHA-NI on Zen 5 and Ice Lake, and lose on Zen 4.
 */
#include "hash/kernel.h"

#if defined(__x86_64__)

#include <pthread.h>
#include <time.h>

enum { MOST_RIVALS = 3, HEATS = 4, CALLS = 4, CHAINS_A_STEP = 4 };

/* A job is a kind of call: its n, whether it has serial blocks, and about how many chains. */
enum { STEPS = LOOMA_LANES / CHAINS_A_STEP + 1, JOBS = 2 * 2 * STEPS };

static const looma_backend *rivals[MOST_RIVALS];
static size_t rival_count;
static const looma_backend *winners[JOBS];

static size_t job_of(const looma_lanes *lanes) {
  return lanes->count / CHAINS_A_STEP * 4 + (lanes->serial_count > 0 ? 2 : 0) +
         (lanes->n == 32 ? 1 : 0);
}

static uint64_t now_ns(void) {
  struct timespec now = {0};
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

/* A few calls in a row, as a key's chains would make them. */
static uint64_t time_job(const looma_backend *rival, size_t job) {
  static const uint16_t chains[LOOMA_LANES] = {0, 1, 2,  3,  4,  5,  6,  7,
                                               8, 9, 10, 11, 12, 13, 14, 15};
  static uint8_t zeros[LOOMA_LANES * 32];
  static uint8_t values[CALLS][LOOMA_LANES * 32];
  static uint32_t midstate[LOOMA_STATE_WORDS];
  static uint32_t serial_state[LOOMA_STATE_WORDS];
  const size_t n = job % 2 == 1 ? 32 : 16;
  const size_t middle = job / 4 * CHAINS_A_STEP + CHAINS_A_STEP / 2;
  looma_lanes lanes = {.midstate = midstate,
                       .block = zeros,
                       .n = n,
                       .chains = chains,
                       .count = middle < LOOMA_LANES ? middle : LOOMA_LANES,
                       .serial_state = serial_state,
                       .serial_blocks = zeros,
                       .serial_count = job / 2 % 2 * LOOMA_LANES * n / LOOMA_BLOCK_BYTES};
  uint64_t start = 0;
  for (size_t i = 0; i < CALLS; i++) {
    start = i == 1 ? now_ns() : start; /* the first call only brings the code into the caches */
    lanes.values = values[i];
    looma_compress_lanes(rival, &lanes);
  }
  return now_ns() - start;
}

/* The best heat counts, so that neither an interrupt nor a vector unit that is still waking up
 * decides. It all takes about half a millisecond. */
static void race(void) {
  uint64_t best[JOBS] = {0};
  for (size_t heat = 0; heat < HEATS; heat++) {
    for (size_t job = 0; job < JOBS; job++) {
      for (size_t i = 0; i < rival_count; i++) {
        uint64_t time = time_job(rivals[i], job);
        if (winners[job] == NULL || time < best[job]) {
          best[job] = time;
          winners[job] = rivals[i];
        }
      }
    }
  }
}

static void enter(const looma_backend *rival) {
  if (rival->runs_here()) {
    rivals[rival_count++] = rival;
  }
}

static void prepare(void) {
  enter(&looma_backend_avx512_fed);
  enter(&looma_backend_avx512);
  enter(&looma_backend_avx512_woven);
  if (!looma_backend_shani.runs_here()) {
    enter(&looma_backend_avx512_scalar);
    enter(&looma_backend_avx2);
  }
  if (rival_count > 1) {
    race();
  }
}

/* Where there is nothing to choose, the one kernel goes by its own name. */
static bool runs_here(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  return pthread_once(&once, prepare) == 0 && rival_count > 1;
}

static void auto_compress(uint32_t state[LOOMA_STATE_WORDS], const uint8_t *blocks, size_t count) {
  rivals[0]->compress(state, blocks, count);
}

static void auto_compress_lanes(const looma_lanes *lanes) {
  winners[job_of(lanes)]->compress_lanes(lanes);
}

const looma_backend looma_backend_auto = {"auto", runs_here, auto_compress, auto_compress_lanes};

#endif
