/* Integers and vectors as RFC 8446, section 3, writes them.
 *
 * A reader takes from the front of a span, and returns false if too little is left. A writer
 * returns where the next field goes; its caller has made room. */
#ifndef LOOMA_CORE_BYTES_H
#define LOOMA_CORE_BYTES_H

#include "core/contract.h"
#include "looma.h" /* for its plain types and sizes; the core calls nothing in it */

#include <string.h>

#define LOOMA_SPAN_OK(span) LOOMA_READABLE((span).data, (span).length)

static inline bool looma_take(looma_span *field, looma_span *rest, size_t size) {
  if (size > rest->length) {
    return false;
  }
  field->data = rest->data;
  field->length = size;
  rest->data += size;
  rest->length -= size;
  return true;
}

static inline uint64_t looma_load_uint(const uint8_t *bytes, size_t width) {
  uint64_t value = 0;
  for (size_t i = 0; i < width; i++) {
    value = value << 8 | bytes[i];
  }
  return value;
}

static inline bool looma_take_uint(uint64_t *value, looma_span *rest, size_t width) {
  looma_span field;
  if (!looma_take(&field, rest, width)) {
    return false;
  }
  *value = looma_load_uint(field.data, width);
  return true;
}

/* A vector whose length takes `width` bytes, at most 3. */
static inline bool looma_take_vector(looma_span *field, looma_span *rest, size_t width) {
  uint64_t size = 0;
  return looma_take_uint(&size, rest, width) && looma_take(field, rest, (size_t)size);
}

/* `bytes` may be NULL if `size` is 0. */
static inline uint8_t *looma_put(uint8_t *out, const void *bytes, size_t size) {
  if (size != 0) {
    memcpy(out, bytes, size);
  }
  return out + size;
}

static inline uint8_t *looma_put_uint(uint8_t *out, size_t width, uint64_t value) {
  for (size_t i = 0; i < width; i++) {
    out[i] = (uint8_t)(value >> (8 * (width - 1 - i)));
  }
  return out + width;
}

static inline uint8_t *looma_put_vector(uint8_t *out, size_t width, looma_span bytes) {
  return looma_put(looma_put_uint(out, width, bytes.length), bytes.data, bytes.length);
}

/* Not in constant time: all that the core compares is public. */
static inline bool looma_same(const uint8_t *left, const uint8_t *right, size_t size) {
  return size == 0 || memcmp(left, right, size) == 0;
}

static inline bool looma_same_span(looma_span left, looma_span right) {
  return left.length == right.length && looma_same(left.data, right.data, left.length);
}

#endif
