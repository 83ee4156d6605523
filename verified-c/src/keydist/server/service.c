/* KeyDist's life: its start, the watch that it keeps, and its stop. */
#include "keydist/server/service.h"

#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "serve/review.h"

enum { STOP_GRACE_MS = 2000 };

keydist_options keydist_defaults(void) {
  return (keydist_options){.listen = "127.0.0.1:7443",
                           .store = "keydist.db",
                           .max_lifetime = 86400,
                           .timeout = 10,
                           .idle_timeout = 120,
                           .max_connections = 16384,
                           .max_bytes = UINT64_C(16) << 30,
                           .owner_records = 4096,
                           .owner_bytes = 256 << 20,
                           .owner_connections = 256,
                           .owner_uploads = 6000,
                           .owner_fetches = 120000};
}

static bool set_up(keydist *service) {
  const keydist_options *options = &service->options;
  if (service->wake_fd < 0) {
    return LOOMA_FAIL(false, "cannot start; check `ulimit -n`");
  }
  if (channel_context_init(&service->tls, options->identity, options->trust) != LOOMA_OK) {
    return false;
  }
  service->not_after = (int64_t)looma_identity_not_after(options->identity);
  service->monitor = (monitor){.is_healthy = keydist_is_healthy,
                               .write_metrics = keydist_write_metrics,
                               .context = service,
                               .timeout_ms = options->timeout * 1000};
  int listener = tcp_listen(options->listen, service->address);
  if (listener < 0) {
    return false;
  }
  if (!keeper_start(&service->keeper, options, &service->counters)) {
    close(listener);
    return false;
  }
  return gate_open(&service->gate, listener,
                   &(gate_options){.loops = options->threads,
                                   .guest_bytes = sizeof(connection),
                                   .max_connections = options->max_connections,
                                   .on_event = connection_on_event,
                                   .context = service}) &&
         (options->monitor == NULL || monitor_listen(&service->monitor, options->monitor));
}

keydist *keydist_new(const keydist_options *options) {
  keydist *service = calloc(1, sizeof *service);
  if (service == NULL) {
    looma_set_error("out of memory");
    return NULL;
  }
  service->options = *options;
  service->wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
  pthread_mutex_init(&service->owners.lock, NULL);
  if (!set_up(service)) {
    keydist_free(service);
    return NULL;
  }
  return service;
}

const char *keydist_address(const keydist *service) {
  return service->address;
}

const char *keydist_monitor_address(const keydist *service) {
  return service->monitor.address;
}

void keydist_run(keydist *service) {
  uint64_t generation = 0;
  for (bool was_healthy = true; !service->stopping;) {
    if (service->options.files != NULL) {
      looma_credentials_poll(service->options.files, atomic_exchange(&service->reloading, false));
    }
    gate_review_if_changed(service->gate, service->options.trust, &generation);
    bool healthy = keydist_is_healthy(service);
    if (healthy != was_healthy) {
      fprintf(stderr, "looma: %s\n", healthy ? "healthy again" : looma_error());
    }
    was_healthy = healthy;
    owners_forget_idle(&service->owners);
    poll(&(struct pollfd){service->wake_fd, POLLIN, 0}, 1, LOOMA_CREDENTIALS_POLL_MS);
    eventfd_read(service->wake_fd, &(eventfd_t){0});
  }
  gate_drain(service->gate, STOP_GRACE_MS);
}

void keydist_stop(keydist *service) {
  service->stopping = true;
  eventfd_write(service->wake_fd, 1);
}

void keydist_reload(keydist *service) {
  service->reloading = true;
  eventfd_write(service->wake_fd, 1);
}

looma_status keydist_rotate(keydist *service, looma_identity *identity) {
  LOOMA_TRY(looma_picotls_rotate(service->tls.adapter, identity, NULL, 0));
  service->not_after = (int64_t)looma_identity_not_after(identity);
  return LOOMA_OK;
}

void keydist_free(keydist *service) {
  if (service == NULL) {
    return;
  }
  monitor_close(&service->monitor);
  if (service->gate != NULL) {
    gate_drain(service->gate, 0);
  }
  keeper_stop(&service->keeper);
  gate_free(service->gate);
  owners_dispose(&service->owners);
  channel_context_dispose(&service->tls);
  if (service->wake_fd >= 0) {
    close(service->wake_fd);
  }
  free(service);
}
