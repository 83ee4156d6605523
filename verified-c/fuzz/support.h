/* What the fuzz targets share. The keys, the clock and the library's randomness are the same in
 * every run on one LOOMA_FUZZ_DIR, so a saved input fails again. */
#ifndef LOOMA_FUZZ_SUPPORT_H
#define LOOMA_FUZZ_SUPPORT_H

#include "pki/pki.h"

#include <sys/types.h>

#define FUZZ_NOW 1800000000
#define FUZZ_NAME "fuzz.example"

/* Ends the run, and so saves the input, unless `condition` holds. */
#define FUZZ_REQUIRE(condition) ((condition) ? (void)0 : fuzz_fail(#condition, __FILE__, __LINE__))
_Noreturn void fuzz_fail(const char *condition, const char *file, int line);

/* Each target defines these two. The first runs once, before the corpus is read. */
void fuzz_setup(void);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Adds a valid example to the corpus. */
void fuzz_seed(looma_span input);

typedef struct fuzz_fixtures {
  pki_credential ca, holder, falcon_holder; /* both holders are named FUZZ_NAME */
  looma_trust *trust;
  looma_identity *identity; /* the holder's */
  looma_peer *peer;         /* the same, validated */
  looma_signer *signer;     /* the same, with the default suite and a full pool */
  looma_span record;        /* of that signer's batch */
} fuzz_fixtures;

const fuzz_fixtures *fuzz_world(void);

/* A signer of the world's identity with one batch, whose record it gives. */
looma_signer *fuzz_signer(uint16_t suite, unsigned height, looma_span *record);

/* A looma_clock_fn that stands at FUZZ_NOW. */
uint64_t fuzz_clock(void *unused);

/* A copy that lasts for the whole run. */
looma_span fuzz_keep(looma_span bytes);

/* For libFuzzer and for the linker. */
int LLVMFuzzerInitialize(int *argc, char ***argv);
ssize_t repeatable_random(void *out, size_t size, unsigned flags) __asm__("__wrap_getrandom");

#endif
