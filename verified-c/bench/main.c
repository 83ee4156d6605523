/* Runs one section of the benchmarks. `make bench` runs them all, through the report. */
#include <oqs/oqs.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "measure.h"

const char *bench_looma_path;

static const struct {
  const char *name;
  void (*run)(void);
} sections[] = {{"wots", bench_wots},
                {"schemes", bench_schemes},
                {"images", bench_images},
                {"memory", bench_memory},
                {"tcp", bench_tcp},
                {"flights", bench_flights},
                {"load", bench_load},
                {"provisioning", bench_provisioning},
                {"keydist", bench_keydist},
                {"links", bench_links},
                {"extracted", bench_extracted}};

int main(int argc, char **argv) {
  bench_effort = argc == 4 ? strtod(argv[2], NULL) : 0;
  for (size_t i = 0; bench_effort > 0 && i < COUNT_OF(sections); i++) {
    if (strcmp(argv[1], sections[i].name) == 0) {
      bench_looma_path = argv[3];
      OQS_init();
      emit_under("machine");
      emit_text("backend", looma_hash_name());
      sections[i].run();
      return EXIT_SUCCESS;
    }
  }
  fputs("usage: looma-bench SECTION EFFORT PATH_OF_LOOMA\nsections:", stderr);
  for (size_t i = 0; i < COUNT_OF(sections); i++) {
    fprintf(stderr, " %s", sections[i].name);
  }
  fputs("\nEFFORT is 1 for a full run, and less for a shorter one\n", stderr);
  return 2;
}
