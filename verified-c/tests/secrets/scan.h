/* Searches this process's own memory for a secret. */
#ifndef LOOMA_TESTS_SCAN_H
#define LOOMA_TESTS_SCAN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A secret's first bytes, inverted, so that the search does not find its own copy. */
typedef struct {
  uint8_t inverted[16];
} needle;

void needle_take(needle *taken, const void *secret);

typedef enum { IN_A_CORE_DUMP, ANYWHERE } scan_scope;

/* Heap, stacks, data and mappings, whether in use or freed. Byte-swapped words count too, as that
 * is how SHA-256 holds them. */
bool scan_finds(const needle *wanted, scan_scope scope);

#endif
