/* The function that the extracted C leaves to its user, as this tree's tests and benchmarks have
 * it. */
#include "x509/long_term.h"
#include "looma_extracted.h"

bool looma_spec_portable_host_verify_long_term(looma_spec_bytes public_key,
                                               looma_spec_bytes message,
                                               looma_spec_bytes signature) {
  looma_public_key key;
  return looma_public_key_parse(&key, (looma_span){public_key.ptr, public_key.meta}) &&
         looma_long_term_verify(&key, (looma_span){message.ptr, message.meta},
                                (looma_span){signature.ptr, signature.meta});
}
