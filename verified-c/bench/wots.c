/* The paper's table IV: WOTS+ alone at n = 32, for each w and back end, with the key in cache. */
#include <math.h>
#include <openssl/rand.h>
#include <stdlib.h>
#include <string.h>

#include "core/wots.h"
#include "measure.h"

enum { N = 32, MAX_BACKENDS = 8, TRIALS = 150, SIGNATURES = 16, KERNEL_CALLS = 64 };

typedef struct timings {
  samples keygen, sign, verify;
} timings;

static void run_trial(timings *times, const looma_backend *backend, unsigned lg_w, uint8_t *key) {
  static uint8_t signatures[SIGNATURES][LOOMA_MAX_CHAINS * N];
  uint8_t random[SIGNATURES + 2][N];
  uint8_t leaf[N];
  uint8_t recovered[SIGNATURES][N];
  RAND_bytes(&random[0][0], sizeof random);
  looma_params params;
  looma_hasher hasher;
  require(looma_params_init(&params, N, lg_w), "the parameters exist");
  looma_hasher_init(&hasher, backend, &params, random[SIGNATURES]);

  looma_wots_keygen(key, leaf, &hasher, random[SIGNATURES + 1], 0); /* warms the caches */
  memset(signatures, 0, sizeof signatures);
  double start = wall_us();
  looma_wots_keygen(key, leaf, &hasher, random[SIGNATURES + 1], 1);
  double made = wall_us();
  /* One key signs many times here, which is harmless only because it is thrown away. */
  for (size_t i = 0; i < SIGNATURES; i++) {
    looma_wots_sign(signatures[i], &params, key, random[i]);
  }
  double signed_all = wall_us();
  size_t verified = SIGNATURES >> (lg_w > 2 ? lg_w - 2 : 0);
  for (size_t i = 0; i < verified; i++) {
    looma_leaf_from_signature(recovered[i], &hasher, signatures[i], random[i], 1);
  }
  samples_add(&times->verify, (wall_us() - signed_all) / (double)verified);
  samples_add(&times->sign, (signed_all - made) / SIGNATURES);
  samples_add(&times->keygen, made - start);
  for (size_t i = 0; i < verified; i++) {
    require(memcmp(recovered[i], leaf, N) == 0, "a signature leads to its leaf");
  }
}

static double time_parallel_compression(const looma_backend *backend) {
  static const uint32_t midstate[LOOMA_STATE_WORDS];
  static const uint8_t block[LOOMA_BLOCK_BYTES];
  static uint8_t values[KERNEL_CALLS][LOOMA_LANES * N];
  uint16_t chains[LOOMA_LANES];
  for (size_t i = 0; i < LOOMA_LANES; i++) {
    chains[i] = (uint16_t)i;
  }
  looma_lanes lanes = {
      .midstate = midstate, .block = block, .n = N, .chains = chains, .count = LOOMA_LANES};
  double start = wall_us();
  for (size_t i = 0; i < KERNEL_CALLS; i++) {
    lanes.values = values[i];
    looma_compress_lanes(backend, &lanes);
  }
  return (wall_us() - start) / (KERNEL_CALLS * LOOMA_LANES);
}

static double time_serial_compression(const looma_backend *backend) {
  static const uint8_t blocks[KERNEL_CALLS * LOOMA_BLOCK_BYTES];
  uint32_t state[LOOMA_STATE_WORDS] = {0};
  double start = wall_us();
  looma_compress(backend, state, blocks, KERNEL_CALLS);
  return (wall_us() - start) / KERNEL_CALLS;
}

double best_compression_us(void) {
  samples parallel = {0};
  samples serial = {0};
  for (size_t i = 0; i < KERNEL_CALLS; i++) {
    samples_add(&parallel, time_parallel_compression(looma_backend_current()));
    samples_add(&serial, time_serial_compression(looma_backend_current()));
  }
  double best = fmin(samples_quantile(&parallel, 0.5), samples_quantile(&serial, 0.5));
  samples_free(&parallel);
  samples_free(&serial);
  return best;
}

static void report(timings *times, const looma_backend *backend, unsigned lg_w) {
  looma_params params;
  looma_params_init(&params, N, lg_w);
  emit_under("wots/%s/%u", looma_backend_name(backend), 1U << lg_w);
  emit("chains", (double)params.chains);
  emit("signature_bytes", (double)LOOMA_WOTS_BYTES(&params));
  emit("keygen_us", samples_quantile(&times->keygen, 0.5));
  emit("sign_us", samples_quantile(&times->sign, 0.5));
  emit("verify_us", samples_quantile(&times->verify, 0.5));
  samples_free(&times->keygen);
  samples_free(&times->sign);
  samples_free(&times->verify);
}

void bench_wots(void) {
  static timings times[MAX_BACKENDS * LOOMA_MAX_LG_W];
  static samples parallel[MAX_BACKENDS];
  static samples serial[MAX_BACKENDS];
  const looma_backend *backends[MAX_BACKENDS];
  size_t count = 0;
  while (count < MAX_BACKENDS && looma_backend_at(count) != NULL) {
    backends[count] = looma_backend_at(count);
    count++;
  }
  uint8_t *key = aligned_alloc(64, (size_t)LOOMA_MAX_CHAINS * N << LOOMA_MAX_LG_W);
  require(key != NULL, "there is enough memory");
  for (size_t trial = 0; trial < scaled(TRIALS); trial++) {
    size_t order[COUNT_OF(times)];
    shuffle(order, count * LOOMA_MAX_LG_W);
    for (size_t i = 0; i < count * LOOMA_MAX_LG_W; i++) {
      size_t backend = order[i] / LOOMA_MAX_LG_W;
      run_trial(&times[order[i]], backends[backend], order[i] % LOOMA_MAX_LG_W + 1, key);
      samples_add(&parallel[backend], time_parallel_compression(backends[backend]));
      samples_add(&serial[backend], time_serial_compression(backends[backend]));
    }
  }
  free(key);
  for (size_t i = 0; i < count * LOOMA_MAX_LG_W; i++) {
    report(&times[i], backends[i / LOOMA_MAX_LG_W], i % LOOMA_MAX_LG_W + 1);
  }
  for (size_t i = 0; i < count; i++) {
    emit_under("compression/%s", looma_backend_name(backends[i]));
    emit("parallel_ns", 1e3 * samples_quantile(&parallel[i], 0.5));
    emit("serial_ns", 1e3 * samples_quantile(&serial[i], 0.5));
    samples_free(&parallel[i]);
    samples_free(&serial[i]);
  }
}
