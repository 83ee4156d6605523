/* Contracts for CBMC. They sit on prototypes and loops, and vanish in an ordinary build.
 *
 * One rule holds for every core function without being repeated: what it writes does not overlap
 * what it reads, unless its comment says so. Inputs may overlap each other. */
#ifndef LOOMA_CORE_CONTRACT_H
#define LOOMA_CORE_CONTRACT_H

#ifdef LOOMA_CBMC

/* On a prototype. A function may write only what its WRITES and ASSIGNS clauses name. */
#define LOOMA_REQUIRES(...) __CPROVER_requires(__VA_ARGS__)
#define LOOMA_ENSURES(...) __CPROVER_ensures(__VA_ARGS__)
#define LOOMA_ASSIGNS(...) __CPROVER_assigns(__VA_ARGS__)
#define LOOMA_READS(pointer, size) LOOMA_REQUIRES(LOOMA_READABLE(pointer, size))
#define LOOMA_WRITES(pointer, size)                                                                \
  LOOMA_REQUIRES(LOOMA_WRITABLE(pointer, size)) LOOMA_ASSIGNS(LOOMA_BYTES(pointer, size))

/* Between a loop's head and its body, with clang-format off: it would add braces before them. */
#define LOOMA_INVARIANT(...) __CPROVER_loop_invariant(__VA_ARGS__)
#define LOOMA_DECREASES(...) __CPROVER_decreases(__VA_ARGS__)

/* Inside a clause. */
#define LOOMA_RESULT __CPROVER_return_value
#define LOOMA_OLD(value) __CPROVER_old(value)
#define LOOMA_READABLE(pointer, size) ((size) == 0 || __CPROVER_r_ok(pointer, size))
#define LOOMA_WRITABLE(pointer, size) ((size) == 0 || __CPROVER_w_ok(pointer, size))
#define LOOMA_BYTES(pointer, size) __CPROVER_object_upto(pointer, size)

#else

#define LOOMA_REQUIRES(...)
#define LOOMA_ENSURES(...)
#define LOOMA_ASSIGNS(...)
#define LOOMA_READS(pointer, size)
#define LOOMA_WRITES(pointer, size)
#define LOOMA_INVARIANT(...)
#define LOOMA_DECREASES(...)

#endif
#endif
