#include "measure.h"

#include <openssl/rand.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

double bench_effort = 1;
static char path[256];

size_t scaled(size_t count) {
  size_t result = (size_t)((double)count * bench_effort);
  return result == 0 ? 1 : result;
}

_Noreturn void die(const char *what, const char *cause) {
  fprintf(stderr, "looma-bench: %s: %s\n", what, cause);
  _Exit(EXIT_FAILURE);
}

void require(bool condition, const char *what) {
  if (!condition) {
    die("this did not hold", what);
  }
}

void require_ok(looma_status status) {
  if (status != LOOMA_OK) {
    die("the library failed", looma_error());
  }
}

void *allocate(size_t count, size_t size) {
  void *memory = calloc(count == 0 ? 1 : count, size);
  require(memory != NULL, "there is enough memory");
  return memory;
}

static double read_clock(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

double wall_us(void) {
  return read_clock(CLOCK_MONOTONIC);
}

double thread_cpu_us(void) {
  return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

double process_cpu_us(void) {
  return read_clock(CLOCK_PROCESS_CPUTIME_ID);
}

size_t random_below(size_t limit) {
  uint32_t random = 0;
  RAND_bytes((uint8_t *)&random, sizeof random);
  return random % limit;
}

void shuffle(size_t *order, size_t count) {
  for (size_t i = 0; i < count; i++) {
    size_t j = random_below(i + 1);
    order[i] = j == i ? i : order[j];
    order[j] = i;
  }
}

void samples_add(samples *set, double value) {
  if (set->count == set->capacity) {
    set->capacity = set->capacity == 0 ? 1024 : 2 * set->capacity;
    double *grown = realloc(set->values, set->capacity * sizeof *grown);
    require(grown != NULL, "there is enough memory");
    set->values = grown;
  }
  set->values[set->count++] = value;
}

static int compare(const void *left, const void *right) {
  double difference = *(const double *)left - *(const double *)right;
  return (difference > 0) - (difference < 0);
}

static double sorted_quantile(const samples *set, double fraction) {
  return set->values[(size_t)(fraction * (double)(set->count - 1) + 0.5)];
}

double samples_quantile(samples *set, double fraction) {
  require(set->count != 0, "something was measured");
  qsort(set->values, set->count, sizeof *set->values, compare);
  return sorted_quantile(set, fraction);
}

double samples_mean(const samples *set) {
  double sum = 0;
  for (size_t i = 0; i < set->count; i++) {
    sum += set->values[i];
  }
  return sum / (double)set->count;
}

void samples_free(samples *set) {
  free(set->values);
  *set = (samples){0};
}

void emit_under(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(path, sizeof path, format, arguments);
  va_end(arguments);
}

void emit(const char *name, double value) {
  printf("%s/%s\t%.10g\n", path, name, (double)(int64_t)(value * 1e4 + 0.5) / 1e4);
}

void emit_text(const char *name, const char *text) {
  printf("%s/%s\t\"%s\"\n", path, name, text);
}

void emit_summary(samples *set) {
  emit("p50_us", samples_quantile(set, 0.5));
  emit("p99_us", sorted_quantile(set, 0.99));
  emit("mean_us", samples_mean(set));
  emit("count", (double)set->count);
}

void emit_distribution(samples *set) {
  printf("%s/percentiles_us\t[%.1f", path, samples_quantile(set, 0.01));
  for (int percent = 2; percent < 100; percent++) {
    printf(",%.1f", sorted_quantile(set, percent / 100.0));
  }
  puts("]");
}
