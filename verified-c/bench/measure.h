/* Clocks, samples and output for the benchmarks.
 *
 * Each result is a line: a path with slashes, a tab, and a JSON value. The report nests them. */
#ifndef LOOMA_BENCH_MEASURE_H
#define LOOMA_BENCH_MEASURE_H

#include "looma.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Scales the amount of work: 1 for a full run. */
extern double bench_effort;
/* `count` at that effort, and at least 1. */
size_t scaled(size_t count);

/* A benchmark that goes wrong has no result: these print the cause and exit. */
_Noreturn void die(const char *what, const char *cause);
void require(bool condition, const char *what);
void require_ok(looma_status status);
void *allocate(size_t count, size_t size);

double wall_us(void);
/* CPU time, which other processes on the machine do not add to. */
double thread_cpu_us(void);
double process_cpu_us(void);

size_t random_below(size_t limit);
/* Puts 0 to count - 1 in a random order. */
void shuffle(size_t *order, size_t count);

typedef struct samples {
  double *values;
  size_t count, capacity;
} samples;

void samples_add(samples *set, double value);
/* Sorts the samples. */
double samples_quantile(samples *set, double fraction);
double samples_mean(const samples *set);
void samples_free(samples *set);

/* Sets the path that later results stand under. */
void emit_under(const char *format, ...) __attribute__((format(printf, 1, 2)));
void emit(const char *name, double value);
void emit_text(const char *name, const char *text);
/* The count, mean, P50 and P99. */
void emit_summary(samples *set);
/* Every percentile, from 1 to 99. */
void emit_distribution(samples *set);

/* The sections, one to a file. */
void bench_wots(void);
void bench_schemes(void);
void bench_extracted(void);
void bench_images(void);
void bench_memory(void);
void bench_tcp(void);
void bench_flights(void);
void bench_load(void);
void bench_provisioning(void);
void bench_keydist(void);
void bench_links(void);

/* One compression on the current back end, with every lane full and nothing else to do. */
double best_compression_us(void);

/* The path of the `looma` command. */
extern const char *bench_looma_path;

#endif
