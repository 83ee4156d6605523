#include "support.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static unsigned short random_state[3];

ssize_t repeatable_random(void *out, size_t size, unsigned flags) {
  (void)flags;
  for (size_t i = 0; i < size; i++) {
    ((uint8_t *)out)[i] = (uint8_t)(nrand48(random_state) >> 16);
  }
  return (ssize_t)size;
}

_Noreturn void fuzz_fail(const char *condition, const char *file, int line) {
  fprintf(stderr, "%s:%d: failed: %s (last error: %s)\n", file, line, condition, looma_error());
  abort();
}

uint64_t fuzz_clock(void *unused) {
  (void)unused;
  return FUZZ_NOW;
}

looma_span fuzz_keep(looma_span bytes) {
  static void *kept[64]; /* so that the leak checker sees them as in use */
  static size_t count;
  FUZZ_REQUIRE(count < sizeof kept / sizeof *kept);
  void *copy = kept[count++] = malloc(bytes.length);
  FUZZ_REQUIRE(copy != NULL);
  return (looma_span){memcpy(copy, bytes.data, bytes.length), bytes.length};
}

static void path_of(char path[PATH_MAX], const char *name, const char *ending) {
  const char *folder = getenv("LOOMA_FUZZ_DIR");
  if (folder == NULL) {
    fputs("set LOOMA_FUZZ_DIR to the run's folder, such as build/fuzz/runs/files\n", stderr);
    exit(2);
  }
  snprintf(path, PATH_MAX, "%s/%s%s", folder, name, ending);
}

static void save(const char *path, const void *bytes, size_t length) {
  FILE *file = fopen(path, "wb");
  FUZZ_REQUIRE(file != NULL && fwrite(bytes, 1, length, file) == length && fclose(file) == 0);
}

void fuzz_seed(looma_span input) {
  static unsigned count;
  char number[16];
  char path[PATH_MAX];
  snprintf(number, sizeof number, "%u", count++);
  path_of(path, "corpus/seed-", number);
  save(path, input.data, input.length);
}

static void load_or_issue(pki_credential *credential, const char *name, pki_request request) {
  char key[PATH_MAX];
  char chain[PATH_MAX];
  path_of(key, name, ".key");
  path_of(chain, name, ".crt");
  if (access(chain, F_OK) == 0) {
    FUZZ_REQUIRE(pki_load(credential, key, chain) == LOOMA_OK);
    return;
  }
  request.not_before = 1;
  request.not_after = UINT32_MAX;
  FUZZ_REQUIRE(pki_issue(credential, &request) == LOOMA_OK);
  save(key, credential->key, strlen(credential->key));
  save(chain, credential->chain, strlen(credential->chain));
}

static void keep_record(void *kept, looma_span record, looma_span group_id) {
  (void)group_id;
  *(looma_span *)kept = fuzz_keep(record);
}

static fuzz_fixtures world;

looma_signer *fuzz_signer(uint16_t suite, unsigned height, looma_span *record) {
  looma_signer *signer = NULL;
  FUZZ_REQUIRE(looma_signer_new(&signer, world.identity, suite) == LOOMA_OK);
  FUZZ_REQUIRE(looma_signer_set(signer, LOOMA_SIGNER_HEIGHT, height) == LOOMA_OK);
  looma_signer_set_clock(signer, fuzz_clock, NULL);
  looma_signer_publish_to(signer, keep_record, record);
  FUZZ_REQUIRE(looma_signer_refill(signer) == LOOMA_OK);
  looma_signer_publish_to(signer, NULL, NULL);
  return signer;
}

const fuzz_fixtures *fuzz_world(void) {
  return &world;
}

int LLVMFuzzerInitialize(int *argc, char ***argv) {
  (void)argc, (void)argv;
  load_or_issue(&world.ca, "ca", (pki_request){.name = "Fuzz CA", .is_ca = true});
  load_or_issue(&world.holder, "holder", (pki_request){.name = FUZZ_NAME, .issuer = &world.ca});
  load_or_issue(&world.falcon_holder, "falcon",
                (pki_request){.name = FUZZ_NAME, .algorithm = "falcon-512", .issuer = &world.ca});
  /* Whether or not those were issued just now, what follows draws the same random bytes. */
  memset(random_state, 0, sizeof random_state);
  FUZZ_REQUIRE(pki_trust(&world.trust, &world.ca) == LOOMA_OK);
  FUZZ_REQUIRE(pki_identity(&world.identity, &world.holder) == LOOMA_OK);
  size_t count = 0;
  const looma_span *chain = looma_chain_certificates(looma_identity_chain(world.identity), &count);
  FUZZ_REQUIRE(looma_trust_validate(world.trust, &world.peer, chain, count, NULL, LOOMA_USAGE_ANY,
                                    FUZZ_NOW) == LOOMA_OK);
  world.signer = fuzz_signer(LOOMA_SUITE_SHA256_N32_W4, 2, &world.record);
  fuzz_setup();
  return 0;
}
