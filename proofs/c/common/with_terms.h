/* The terms of a function f say what its contract cannot: that its result is the spec's. They are
 * written once, with f's parameters, and both sides of a joint are generated from them.
 *
 *   covers_f     the calls that the proof of f is about, within the contract
 *   reads_f      remembers the inputs that f overwrites, if there are any
 *   promises_f   what holds afterwards
 *
 * A caller's stub checks the contract and covers_f, makes all that f may write arbitrary, and
 * assumes promises_f. The proof of f includes calls.inc, where draw_f makes any call within the
 * contract, run_f runs it, and check_f checks promises_f. The object for a parameter p comes from
 * the harness's `f_p(size)`, if it has one; the numbers never do.
 *
 * Each harness models memory in its own way, and defines those of these that its terms use. */
#ifndef LOOMA_PROOFS_WITH_TERMS_H
#define LOOMA_PROOFS_WITH_TERMS_H

#include "core/address.h"
#include "spec.h"

#define WATCHED_OFFSET (watched_chain * N + watched_byte)

/* What draw_f passes for these parameters. */
static const looma_hasher *given_hasher(void);
static const looma_params *given_params(void);

/* A byte of a large object. */
static uint8_t byte_at(const uint8_t *object, uint16_t at);

/* Makes a range arbitrary, for the stub of a callee in `unwritten`. */
static void forget(uint8_t *bytes, size_t size);

/* Where the spec finds an input, where it may put an output, and a byte that it put there. */
static u32 spec_view(const uint8_t *bytes, size_t size);
static u32 spec_room(size_t size);
static uint8_t spec_wrote(u32 room, uint16_t at);

#endif
