/* What every harness uses. */
#ifndef LOOMA_PROOFS_HARNESS_H
#define LOOMA_PROOFS_HARNESS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define ASSUME(condition) __CPROVER_assume(condition)
#define CHECK(condition, claim) __CPROVER_assert(condition, claim)

/* Some input gets here with the condition true: the assumptions so far can be met. The runner
 * requires this assertion to fail. */
#ifdef NO_REACHABILITY
#define REACHABLE(condition)
#else
#define REACHABLE(condition) __CPROVER_assert(!(condition), "reachable: " #condition)
#endif

/* It changes no result, in any proof. */
void looma_prefetch(const uint8_t *base, size_t from, size_t to) {
}

/* Each call gives an arbitrary value. */
bool nondet_bool(void);
uint8_t nondet_u8(void);
uint16_t nondet_u16(void);
uint32_t nondet_u32(void);
uint64_t nondet_u64(void);

/* An object of exactly this size, with arbitrary contents: one byte past it is an error. */
#define ANY_BYTES(size) ((uint8_t *)__CPROVER_allocate((size_t)(size), 0))

static inline uint32_t any_up_to(uint32_t limit) {
  uint32_t value = nondet_u32();
  ASSUME(value <= limit);
  return value;
}

#endif
