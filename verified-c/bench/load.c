/* The paper's figures 9 to 11. The paper gives key generation a core of its own; here the signers'
 * background threads compete with the handshakes for the cores there are. */
#include <sched.h>
#include <stdlib.h>

#include "traffic.h"

enum { TRIALS = 3, MOST_IN_FLIGHT = 128, EACH_IN_FLIGHT = 2, SMALL_HEIGHT = 8 };
static const double trial_seconds = 0.15;

static const contender contenders[] = {{"sha256-n32-w4", .suite = N32},
                                       {"sha256-n16-w4", .suite = N16},
                                       {"ml-dsa-44", .key = "ml-dsa-44-fastest"},
                                       {"ecdsa-p256", .key = "ecdsa-p256"},
                                       {"ed25519", .key = "ed25519"}};
enum { CONTENDERS = COUNT_OF(contenders), ML_DSA = 2 };

typedef struct crowd {
  side *sides;
  size_t count;
} crowd;

typedef struct fleet {
  crowd clients, servers;
} fleet;

static void publish(void *context, looma_span record, looma_span group_id) {
  (void)group_id;
  const crowd *verifiers = context;
  for (size_t i = 0; i < verifiers->count; i++) {
    require_ok(looma_verifier_add_record(verifiers->sides[i].party.verifier, record));
  }
}

static void crowd_init(crowd *self, const contender *who, bool mutual, bool servers, size_t count) {
  /* Smaller batches keep sixteen signers' memory near that of four with the default height. */
  setting where = {.mutual = mutual, .group = "x25519", .height = count > 4 ? SMALL_HEIGHT : 0};
  *self = (crowd){allocate(count, sizeof *self->sides), count};
  for (size_t i = 0; i < count; i++) {
    side_init(&self->sides[i], who, where, servers, i);
  }
}

/* Each starts at a random point of its cycle, so that a short run pays, on average, for exactly
 * the keys that it uses. */
static void start_signers(const crowd *self, crowd *peers) {
  for (size_t i = 0; i < self->count && self->sides[i].party.signer != NULL; i++) {
    looma_signer_publish_to(self->sides[i].party.signer, publish, peers);
    require_ok(looma_signer_refill(self->sides[i].party.signer));
    uint64_t batch = looma_signer_count(self->sides[i].party.signer, LOOMA_SIGNER_KEYS_READY);
    side_spend_keys(&self->sides[i], 1 + random_below(batch));
    require_ok(looma_signer_start(self->sides[i].party.signer));
  }
}

/* Finishes the key generation that a run has called for, so that it does not slow the next. */
static void settle(const crowd *self) {
  for (size_t i = 0; i < self->count && self->sides[i].party.signer != NULL; i++) {
    require_ok(looma_signer_refill(self->sides[i].party.signer));
  }
}

static void crowd_dispose(const crowd *self) {
  for (size_t i = 0; i < self->count; i++) {
    side_dispose(&self->sides[i]);
  }
  free(self->sides);
}

static void fleets_init(fleet *fleets, bool mutual, size_t clients, size_t servers) {
  for (fleet *each = fleets; each < fleets + CONTENDERS; each++) {
    crowd_init(&each->clients, &contenders[each - fleets], mutual, false, clients);
    crowd_init(&each->servers, &contenders[each - fleets], mutual, true, servers);
    start_signers(&each->clients, &each->servers);
    start_signers(&each->servers, &each->clients);
  }
}

static void fleets_dispose(const fleet *fleets) {
  for (const fleet *each = fleets; each < fleets + CONTENDERS; each++) {
    for (size_t i = 0; i < each->servers.count && each->servers.sides[i].party.signer != NULL;
         i++) {
      looma_signer_discard(each->servers.sides[i].party.signer); /* it publishes to the clients */
    }
    crowd_dispose(&each->clients);
    crowd_dispose(&each->servers);
  }
}

/* The side with many gets all the cores but one. */
static size_t threads_for(size_t sides) {
  cpu_set_t cores;
  size_t spare =
      sched_getaffinity(0, sizeof cores, &cores) == 0 ? (size_t)CPU_COUNT(&cores) - 1 : 1;
  return spare == 0 ? 1 : sides < spare ? sides : spare;
}

static void run(const fleet *fleets, size_t who, traffic plan, traffic_result *result) {
  const fleet *own = &fleets[who];
  plan.clients = own->clients.sides;
  plan.client_count = own->clients.count;
  plan.client_threads = threads_for(plan.rate == 0 ? plan.client_count : TRAFFIC_MAX_SIDES);
  plan.servers = own->servers.sides;
  plan.server_count = own->servers.count;
  plan.server_threads = threads_for(plan.server_count);
  plan.seconds = trial_seconds * bench_effort;
  traffic_run(&plan, &contenders[who], result);
  double before = process_cpu_us();
  settle(&own->clients);
  settle(&own->servers);
  result->cpu_us += process_cpu_us() - before;
}

static double per_second(const traffic_result *result) {
  return (double)result->latency.count * 1e6 / result->elapsed_us;
}

/* Measures every contender at one point of a figure. */
static void race(const char *figure, bool mutual, size_t x, const fleet *fleets, traffic plan) {
  traffic_result results[CONTENDERS] = {0};
  for (size_t trial = 0; trial < scaled(TRIALS); trial++) {
    size_t order[CONTENDERS];
    shuffle(order, CONTENDERS);
    for (size_t i = 0; i < CONTENDERS; i++) {
      run(fleets, order[i], plan, &results[order[i]]);
    }
  }
  for (size_t i = 0; i < CONTENDERS; i++) {
    traffic_result *result = &results[i];
    emit_under("load/%s/%s/%s/%zu", figure, mutual ? "mtls" : "stls", contenders[i].name, x);
    emit_summary(&result->latency);
    emit("per_second", per_second(result));
    emit("total_cpu_us", result->cpu_us / (double)result->latency.count);
    emit("off_plan", (double)result->off_plan);
    samples_free(&result->latency);
  }
}

/* Figure 9, at rates from a fifth of what ML-DSA sustains here to well over twice that. */
static void offered_load(bool mutual) {
  static const double multiples[] = {0.2, 0.4, 0.6, 0.8, 1.0, 1.2, 1.5, 1.8, 2.1, 2.5};
  fleet fleets[CONTENDERS];
  fleets_init(fleets, mutual, 1, 1);
  traffic_result peak = {0};
  run(fleets, ML_DSA, (traffic){.concurrency = 16}, &peak);
  size_t last = 0;
  for (size_t i = 0; i < COUNT_OF(multiples); i++) {
    size_t rate = (size_t)(multiples[i] * per_second(&peak) / 100 + 1) * 100;
    if (rate != last) {
      race("offered", mutual, rate, fleets,
           (traffic){.concurrency = MOST_IN_FLIGHT, .rate = (double)rate});
    }
    last = rate;
  }
  samples_free(&peak.latency);
  fleets_dispose(fleets);
}

/* Figures 10 and 11. Each of the many has its own certificate and keys. */
static void many_peers(bool mutual, bool many_clients) {
  size_t step = bench_effort < 1 ? TRAFFIC_MAX_SIDES : 2;
  for (size_t many = 1; many <= TRAFFIC_MAX_SIDES; many *= step) {
    fleet fleets[CONTENDERS];
    fleets_init(fleets, mutual, many_clients ? many : 1, many_clients ? 1 : many);
    race(many_clients ? "many_to_one" : "one_to_many", mutual, many, fleets,
         (traffic){.concurrency = EACH_IN_FLIGHT * many});
    fleets_dispose(fleets);
  }
}

void bench_load(void) {
  for (int mutual = 0; mutual < 2; mutual++) {
    offered_load(mutual);
    many_peers(mutual, true);
    many_peers(mutual, false);
  }
}
