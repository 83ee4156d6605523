/* A request's values in the extracted C's types. */
#ifndef LOOMA_EXTRACTED_DRIVER_REQUEST_H
#define LOOMA_EXTRACTED_DRIVER_REQUEST_H

#include "../../driver/line.h"
#include "looma_extracted.h"

/* Eurydice ends a generic function's name with a hash of its type arguments: here, `Host`. */
#define ON_HOST(name) looma_spec_##name##_84

static inline looma_spec_bytes bytes_of(looma_span span) {
  return (looma_spec_bytes){span.data, span.length};
}

static inline looma_spec_bytes in_slice(const char *key) {
  return bytes_of(in_bytes(key));
}

static inline looma_spec_bytes in_sized(const char *key, size_t length) {
  return (looma_spec_bytes){in_exactly(key, length), length};
}

#define IN_ARRAY(array, key) memcpy((array).data, in_exactly(key, sizeof(array)), sizeof(array))

static inline looma_spec_buffer new_buffer(size_t length) {
  return (looma_spec_buffer){scratch(length), length};
}

static inline looma_spec_bytes filled(looma_spec_buffer buffer) {
  return (looma_spec_bytes){buffer.ptr, buffer.meta};
}

static inline void out_slice(const char *key, looma_spec_bytes bytes) {
  out_bytes(key, bytes.ptr, bytes.meta);
}

static inline looma_spec_params_Params in_params(void) {
  const __auto_type suite = looma_spec_params_from_scheme_df(in_scheme("suite"));
  if (suite.tag == core_option_None) {
    give_up("unknown", "suite");
  }
  return looma_spec_params_params_df(suite.f0);
}

static inline looma_spec_digest_Purpose in_purpose(void) {
  return (looma_spec_digest_Purpose)in_number("purpose", looma_spec_digest_Purpose_Application);
}

#endif
