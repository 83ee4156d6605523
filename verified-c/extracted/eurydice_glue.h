/* What the generated C takes for granted: the few parts of Rust's own library that the spec uses
 * and that are not extracted with it. Eurydice chooses the names, and passes types to macros. */
#ifndef LOOMA_EURYDICE_GLUE_H
#define LOOMA_EURYDICE_GLUE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* A slice is a pointer and, in `meta`, a number of elements. */
typedef struct {
  const uint8_t *ptr;
  size_t meta;
} Eurydice_borrow_slice_u8;

typedef struct {
  uint8_t *ptr;
  size_t meta;
} Eurydice_mut_borrow_slice_u8;

typedef struct {
  uint8_t data[2];
} array_u8x2;

typedef struct {
  uint8_t data[4];
} array_u8x4;

typedef struct {
  uint8_t data[8];
} Eurydice_array_u8x8;

/* In Rust it has no values, so nothing reads one. */
typedef uint8_t core_convert_Infallible;

#define KRML_CLITERAL(type) (type)
#define KRML_MUSTINLINE inline
#define Eurydice_empty_array(unused, element, type) ((type){})

/* A panic aborts, in silence: the library does no I/O. */
#define KRML_HOST_EPRINTF(...) ((void)0)
#define KRML_HOST_EXIT(status) abort()

static inline void core_intrinsics_assume(bool fact) {
  if (!fact) {
    abort();
  }
}

/* Slices. An empty one may have a null pointer, which memcpy and memcmp must not get. */

static inline void looma_glue_copy(Eurydice_mut_borrow_slice_u8 to, Eurydice_borrow_slice_u8 from) {
  core_intrinsics_assume(to.meta == from.meta);
  if (to.meta != 0) {
    memcpy(to.ptr, from.ptr, to.meta);
  }
}

static inline bool looma_glue_same(Eurydice_borrow_slice_u8 a, Eurydice_borrow_slice_u8 b) {
  return a.meta == b.meta && (a.meta == 0 || memcmp(a.ptr, b.ptr, a.meta) == 0);
}

static inline bool looma_glue_contains(const uint16_t *values, size_t count, uint16_t wanted) {
  for (size_t i = 0; i < count; i++) {
    if (values[i] == wanted) {
      return true;
    }
  }
  return false;
}

#define Eurydice_slice_copy(to, from, element) looma_glue_copy(to, from)
#define core_slice___T___is_empty(slice, ...) ((slice).meta == 0)
#define core_slice___T___contains(eq, ne, slice, wanted, ...)                                      \
  looma_glue_contains((slice).ptr, (slice).meta, *(wanted))

/* `==`, which the spec uses on bytes alone. */
#define Eurydice_array_eq(count, a, b, element)                                                    \
  looma_glue_same((Eurydice_borrow_slice_u8){(a)->data, count},                                    \
                  (Eurydice_borrow_slice_u8){(b)->data, count})
#define Eurydice_slice_eq_shared(a, b, ...) looma_glue_same(*(a), *(b))
#define core_slice_cmp__impl_core__cmp__PartialEq__U___for__T___eq(eq, ne, a, b, ...)              \
  looma_glue_same(a, b)
#define core_cmp_impls__impl_core__cmp__PartialEq____0_B__for____1_A__eq(eq, ne, a, b, ...)        \
  looma_glue_same(*(a), *(b))

/* `!=` on a SignatureType. */
static inline bool
looma_spec_signature__impl_core__cmp__PartialEq_looma_spec__signature__SignatureType__for_looma_spec__signature__SignatureType__ne(
    const uint8_t *a, const uint8_t *b) {
  return *a != *b;
}

/* Integers. */

static inline size_t core_num__usize__div_ceil(size_t value, size_t divisor) {
  return value / divisor + (value % divisor != 0);
}

static inline uint32_t core_num__u32__ilog2(uint32_t value) {
  uint32_t log = 0;
  while ((value >>= 1) != 0) {
    log++;
  }
  return log;
}

static inline uint32_t core_num__u32__from_be_bytes(array_u8x4 bytes) {
  uint32_t value = 0;
  for (size_t i = 0; i < sizeof bytes.data; i++) {
    value = value << 8 | bytes.data[i];
  }
  return value;
}

static inline Eurydice_array_u8x8 core_num__u64__to_be_bytes(uint64_t value) {
  Eurydice_array_u8x8 bytes;
  for (size_t i = 0; i < sizeof bytes.data; i++) {
    bytes.data[i] = (uint8_t)(value >> (56 - 8 * i));
  }
  return bytes;
}

static inline array_u8x4 core_num__u32__to_be_bytes(uint32_t value) {
  array_u8x4 bytes;
  memcpy(bytes.data, core_num__u64__to_be_bytes(value).data + 4, sizeof bytes.data);
  return bytes;
}

#endif
