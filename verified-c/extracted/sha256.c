/* The extracted C's SHA-256: HACL*'s portable code, with its state on the stack. */
#include "looma_extracted.h"

#include <Hacl_Hash_SHA2.h>

/* HACL* takes a length of 32 bits. */
#define MAX_PIECE ((size_t)1 << 30)

looma_spec_hash looma_spec_portable_host_sha256(looma_spec_parts parts) {
  uint32_t words[8];
  uint8_t block[64];
  Hacl_Streaming_MD_state_32 state = {.block_state = words, .buf = block};
  Hacl_Streaming_SHA2_init_256(&state);
  for (size_t i = 0; i < parts.meta; i++) {
    const looma_spec_bytes part = parts.ptr[i];
    for (size_t at = 0, piece = 0; at < part.meta; at += piece) {
      piece = part.meta - at < MAX_PIECE ? part.meta - at : MAX_PIECE;
      /* It fails only past 2^61 bytes, and does not write to its input. */
      Hacl_Streaming_SHA2_update_256(&state, (uint8_t *)part.ptr + at, (uint32_t)piece);
    }
  }
  looma_spec_hash hash;
  Hacl_Streaming_SHA2_finish_256(&state, hash.data);
  return hash;
}
