/* Takes the place of <stdatomic.h>, to prove one call against any number of other threads.
 *
 * Before each atomic step the harness's `interfere` does whatever the others may have done, and it
 * sees each write through `step`. If every step of this call is one that `interfere` allows, the
 * same holds of all threads together, in any order. */
#ifndef LOOMA_PROOFS_STDATOMIC_H
#define LOOMA_PROOFS_STDATOMIC_H

#include <stdint.h>

void interfere(void);

/* Writes `value` to `object`, and returns what was there. */
uint32_t step(const void *object, uint32_t value);

#define atomic_load(object) (interfere(), *(object))
#define atomic_store(object, value) (interfere(), (void)step(object, value))
#define atomic_exchange(object, value) (interfere(), step(object, value))
#define atomic_fetch_add(object, value) (interfere(), step(object, *(object) + (value)))
#define atomic_fetch_or(object, value) (interfere(), step(object, *(object) | (value)))
#define atomic_compare_exchange_strong(object, expected, value)                                    \
  (interfere(), *(object) == *(expected) ? (step(object, value), 1) : (*(expected) = *(object), 0))

#endif
