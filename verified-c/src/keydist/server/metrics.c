/* Health and metrics, from what is in memory. */
#include <inttypes.h>
#include <time.h>

#include "keydist/server/service.h"

const char *const keydist_limit_options[LIMITS] = {
    [LIMIT_OWNER_RECORDS] = "--owner-records", [LIMIT_OWNER_BYTES] = "--owner-bytes",
    [LIMIT_MAX_BYTES] = "--max-bytes",         [LIMIT_OWNER_UPLOADS] = "--owner-uploads",
    [LIMIT_OWNER_FETCHES] = "--owner-fetches", [LIMIT_OWNER_CONNECTIONS] = "--owner-connections"};

bool keydist_is_healthy(void *context) {
  keydist *service = context;
  return service->not_after > time(NULL)
             ? keeper_is_healthy(&service->keeper)
             : LOOMA_FAIL(false, "KeyDist's certificate has expired; replace --cert");
}

static uint64_t count(const keydist *service, looma_credentials_counter counter) {
  const looma_credentials *files = service->options.files;
  return files != NULL ? looma_credentials_count(files, counter) : 0;
}

/* Gives their sum. */
static uint64_t write_limits(keydist *service, struct evbuffer *out) {
  metric_describe(out, "looma_keydist_", "limit_reached_total", "Refusals, by the limit reached");
  uint64_t sum = 0;
  for (size_t i = 0; i <= LIMITS; i++) {
    uint64_t value = i < LIMITS ? service->counters.over_limit[i] : gate_evictions(service->gate);
    evbuffer_add_printf(out, "looma_keydist_limit_reached_total{limit=\"%s\"} %" PRIu64 "\n",
                        i < LIMITS ? keydist_limit_options[i] : "unfinished-handshakes", value);
    sum += value;
  }
  return sum;
}

void keydist_write_metrics(void *context, struct evbuffer *out) {
  keydist *service = context;
  int64_t left = service->not_after - time(NULL);
  const keydist_counters *counters = &service->counters;
  const catalog *listings = &service->keeper.catalog;
  uint64_t over_limit = write_limits(service, out);

  const struct {
    const char *name, *help;
    uint64_t value;
  } metrics[] = {
      {"store_up", "1 if the store reads and writes", keeper_is_healthy(&service->keeper)},
      {"records", "Records in the store", listings->records},
      {"record_bytes", "Their size", listings->bytes},
      {"connections", "Open connections", gate_connections(service->gate)},
      {"waiting_fetches", "Fetches that wait for a record", service->keeper.waiting_count},
      {"uploads_stored_total", "Uploads that were stored", counters->uploads_stored},
      {"uploads_known_total", "Uploads already stored, or superseded", counters->uploads_known},
      {"uploads_refused_total", "Uploads that failed validation", counters->uploads_refused},
      {"fetches_total", "Fetches served", counters->fetches},
      {"records_delivered_total", "Records sent to verifiers", counters->records_delivered},
      {"records_reclaimed_total", "Records removed", listings->reclaimed},
      {"over_limit_total", "Requests and connections over a limit", over_limit},
      {"handshakes_failed_total", "Failed TLS handshakes", counters->handshakes_failed},
      {"timeouts_total", "Connections closed for being slow or idle", counters->timeouts},
      {"store_failures_total", "Requests that the store failed", counters->store_failures},
      {"store_rollbacks_total", "Times that the store had lost records", listings->rollbacks},
      {"connections_revoked_total", "Connections ended by a change of trust", counters->revoked},
      {"reloads_total", "Changes of its files that took effect",
       count(service, LOOMA_CREDENTIALS_RELOADS)},
      {"reload_failures_total", "Changes that were refused",
       count(service, LOOMA_CREDENTIALS_RELOAD_FAILURES)},
      {"stale_crls", "CRLs past their nextUpdate", count(service, LOOMA_CREDENTIALS_STALE_CRLS)},
      {"certificate_seconds_left", "Until its certificate expires", left > 0 ? (uint64_t)left : 0}};
  for (size_t i = 0; i < sizeof metrics / sizeof *metrics; i++) {
    metric_write(out, "looma_keydist_", metrics[i].name, metrics[i].help,
                 (int64_t)metrics[i].value);
  }
}
