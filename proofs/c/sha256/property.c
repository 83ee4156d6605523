/* The streaming code computes FIPS 180-4's SHA-256 of the parts joined, whatever compression does.
 *
 * There is one message, of which the harness knows the byte at one arbitrary position. `follows`
 * holds after init, each update keeps it, and from it final compresses the padded message. */
#include "../backend/terms.h"
#include "core/sha256.h"

#define LONGEST_MESSAGE (UINT64_MAX / 8) /* the standard's limit */
#define LONGEST_PART (1ULL << 32)

static const looma_backend *backend;
static looma_sha256_state sha;
static uint64_t origin; /* what earlier calls compressed; all else is counted from there */
static uint64_t position;
static uint8_t message_byte;

/* What the kernel has been given so far. */
static uint64_t compressed;
static uint8_t compressed_byte;
static uint32_t last_state[LOOMA_STATE_WORDS];

void stub_looma_compress(const looma_backend *used, uint32_t *state, const uint8_t *blocks,
                         size_t count) {
  uint64_t size = count * LOOMA_BLOCK_BYTES;
  CHECK(used == backend && covers_looma_compress(state, blocks, count),
        "the kernels' proofs cover the call");
  for (size_t i = 0; i < LOOMA_STATE_WORDS; i++) {
    CHECK(state[i] == last_state[i], "a compression starts from the last one's result");
    state[i] = last_state[i] = nondet_u32();
  }
  if (compressed <= position && position < compressed + size) {
    compressed_byte = blocks[position - compressed];
  }
  compressed += size;
}

/* A write into `pending`: exact at the place of the known byte, and arbitrary elsewhere. */
static void write_pending(uint8_t *to, size_t size, const uint8_t *from, uint8_t fill) {
  size_t start = __CPROVER_POINTER_OFFSET(to) - offsetof(looma_sha256_state, pending);
  CHECK(__CPROVER_same_object(to, &sha) && start <= LOOMA_BLOCK_BYTES &&
            size <= LOOMA_BLOCK_BYTES - start,
        "a write stays inside the pending block");
  size_t at = position % LOOMA_BLOCK_BYTES;
  uint8_t byte = at - start >= size ? sha.pending[at] : from != NULL ? from[at - start] : fill;
  for (size_t i = 0; i < LOOMA_BLOCK_BYTES; i++) {
    sha.pending[i] = i == at ? byte : nondet_u8();
  }
}

void *stub_memcpy(void *to, const void *from, size_t size) {
  CHECK(from != NULL && __CPROVER_r_ok(from, size), "memcpy reads inside an object");
  write_pending(to, size, from, 0);
  return to;
}

void *stub_memset(void *to, int fill, size_t size) {
  write_pending(to, size, NULL, (uint8_t)fill);
  return to;
}

/* Whether `sha` stands for the message up to `length`. */
static bool follows(uint64_t length) {
  bool same_state = true;
  for (size_t i = 0; i < LOOMA_STATE_WORDS; i++) {
    same_state &= sha.state[i] == last_state[i];
  }
  uint8_t byte =
      position < compressed ? compressed_byte : sha.pending[position % LOOMA_BLOCK_BYTES];
  return same_state && sha.backend == backend && sha.length == origin + length &&
         compressed == length - length % LOOMA_BLOCK_BYTES &&
         (position >= length || byte == message_byte);
}

static void start_message(void) {
  looma_sha256_state any;
  sha = any;
  backend = (const looma_backend *)ANY_BYTES(1);
  position = nondet_u64() % (2 * LONGEST_PART);
  message_byte = nondet_u8();
  for (size_t i = 0; i < LOOMA_STATE_WORDS; i++) {
    last_state[i] = INITIAL_STATE[i];
  }
}

/* Any state that init and updates can lead to. */
static uint64_t resume_message(void) {
  start_message();
  origin = sha.length - sha.length % LOOMA_BLOCK_BYTES;
  __CPROVER_havoc_object(last_state);
  sha.backend = backend;
  ASSUME(sha.length <= LONGEST_MESSAGE && follows(sha.length % LOOMA_BLOCK_BYTES));
  return sha.length % LOOMA_BLOCK_BYTES;
}

static const uint8_t *next_part(uint64_t length, size_t size) {
  const uint8_t *part = size > 0 ? ANY_BYTES(size) : NULL;
  ASSUME(position - length >= size || part[position - length] == message_byte);
  return part;
}

static void check_digest(const uint8_t *digest, uint64_t length) {
  CHECK(compressed == padded_size(length), "the whole padded message was compressed");
  CHECK(
      position >= compressed ||
          compressed_byte ==
              (position < length ? message_byte : padding_byte(origin + length, origin + position)),
      "the blocks were the padded message's");
  size_t at = any_up_to(LOOMA_SHA256_BYTES - 1);
  CHECK(digest[at] == digest_byte(last_state, at), "the digest is the last state");
}

void property_sha256_init(void) {
  start_message();
  looma_sha256_init(&sha, backend);
  CHECK(follows(0), "the state stands for the empty message");
  REACHABLE(true);
}

void property_sha256_update(void) {
  uint64_t length = resume_message();
  size_t size = nondet_u64() % LONGEST_PART;
  looma_sha256_update(&sha, next_part(length, size), size);
  CHECK(follows(length + size), "the state stands for the longer message");
  REACHABLE(length == 10 && size == 1000 && position == 1009);
}

void property_sha256_final(void) {
  uint64_t length = resume_message();
  uint8_t *digest = ANY_BYTES(LOOMA_SHA256_BYTES);
  looma_sha256_final(digest, &sha);
  check_digest(digest, length);
  REACHABLE(origin + length == LONGEST_MESSAGE);
}

/* The one-shot call is init, one update and final, on one state. */
static looma_sha256_state one_state;
static const uint8_t *one_part;
static size_t one_size;
static uint8_t *one_digest;
static unsigned calls;

void stub_looma_sha256_init(looma_sha256_state *state, const looma_backend *used) {
  CHECK(calls++ == 0 && used == backend, "init comes first");
  one_state = *state;
}

void reads_looma_sha256_update(looma_sha256_state *state, const uint8_t *data, size_t size) {
  CHECK(calls++ == 1 && __CPROVER_equal(*state, one_state) && data == one_part && size == one_size,
        "update gets that state, and the whole message");
}

void stub_looma_sha256_update(looma_sha256_state *state, const uint8_t *data, size_t size) {
  one_state = *state;
}

void reads_looma_sha256_final(uint8_t *digest, looma_sha256_state *state) {
  CHECK(calls++ == 2 && __CPROVER_equal(*state, one_state), "final gets update's state");
}

void stub_looma_sha256_final(uint8_t *digest, looma_sha256_state *state) {
  CHECK(digest == one_digest, "final writes the digest");
  position %= LOOMA_SHA256_BYTES;
  message_byte = digest[position];
}

void property_sha256(void) {
  start_message();
  one_size = nondet_u32();
  one_part = ANY_BYTES(one_size);
  one_digest = ANY_BYTES(LOOMA_SHA256_BYTES);
  looma_sha256(one_digest, backend, one_part, one_size);
  CHECK(calls == 3 && one_digest[position] == message_byte, "the digest is final's");
  REACHABLE(true);
}
