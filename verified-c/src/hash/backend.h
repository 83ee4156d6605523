/* SHA-256's compression function, as the core sees it. The core's proofs take the two kernel calls
 * as described here. That is proved of the x86 kernels, and tested of every back end. */
#ifndef LOOMA_HASH_BACKEND_H
#define LOOMA_HASH_BACKEND_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define LOOMA_BLOCK_BYTES 64
#define LOOMA_STATE_WORDS 8

/* The most chains that one call of looma_compress_lanes advances. */
#define LOOMA_LANES 16

/* Where a lane's block differs from its neighbour's: the low 16 bits of the address's chain
 * field, and the n bytes that follow the address. */
#define LOOMA_LANE_CHAIN_AT 16
#define LOOMA_LANE_VALUE_AT 22

typedef struct looma_backend looma_backend;

/* Compressions that do not depend on each other, so that a back end may run them side by side.
 *
 * For each c among the first `count` of `chains`: take `block`, put in c (big-endian) and value c,
 * compress it from `midstate`, and replace value c with the first n bytes of the result.
 *
 * Beside those, one serial lane compresses `serial_count` blocks into `serial_state`. Its blocks
 * must not hold a value that this call replaces. */
typedef struct {
  const uint32_t *midstate;
  const uint8_t *block;   /* zero at the two places that a lane fills in */
  size_t n;               /* 16 or 32 */
  uint8_t *values;        /* value c is the n bytes at values + c * n */
  const uint16_t *chains; /* none of them twice */
  size_t count;           /* at most LOOMA_LANES */
  uint32_t *serial_state; /* unused if serial_count is 0, as is serial_blocks */
  const uint8_t *serial_blocks;
  size_t serial_count;
} looma_lanes;

/* Compresses `count` blocks, one after another, into `state`. FIPS 180-4, section 6.2.2. */
void looma_compress(const looma_backend *backend, uint32_t state[LOOMA_STATE_WORDS],
                    const uint8_t *blocks, size_t count);

void looma_compress_lanes(const looma_backend *backend, const looma_lanes *lanes);

/* Zeroes the stack below the caller, where a kernel may have spilled secrets. */
void looma_scrub_stack(void);

/* Asks the CPU to start loading the bytes from `base + from` up to `base + to`. It reads nothing,
 * so they need not exist. */
void looma_prefetch(const uint8_t *base, size_t from, size_t to);

/* Loads the bytes into the caches, and waits for them. Zen 4 drops most of a long run of
 * prefetches, but no load. */
void looma_touch(const uint8_t *bytes, size_t size);

/* The back ends that this CPU can run, the preferred one first; NULL past the last. */
const looma_backend *looma_backend_at(size_t position);

/* NULL if there is no such back end, or this CPU cannot run it. */
const looma_backend *looma_backend_find(const char *name);

const char *looma_backend_name(const looma_backend *backend);

/* The last one selected; else the one that LOOMA_BACKEND names; else the preferred one.
 * Never NULL. Thread-safe. */
const looma_backend *looma_backend_current(void);

/* Makes `name` current. False, and nothing changes, if looma_backend_find does not find it. */
bool looma_backend_select(const char *name);

/* LOOMA_BACKEND's value if it names nothing that runs here and so is ignored; otherwise NULL. */
const char *looma_backend_ignored_request(void);

#endif
