/* The tunnel's life, and a thread for what would block a loop. */
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "serve/review.h"
#include "tunnel/relay.h"

enum {
  WATCH_MS = 500,
  WATCHES_PER_LOOKUP = 10,
  /* A client leaves further ones in the kernel's queue, so that a burst does not swamp a server. */
  CLIENT_HANDSHAKES_AT_ONCE = 256
};

/* It ends with a reset, so that nobody takes it for an empty request. */
static bool can_connect(const socket_address *address) {
  int fd = address_dial(address), error = 0;
  if (fd < 0) {
    return false;
  }
  bool connected = poll(&(struct pollfd){fd, POLLOUT, 0}, 1, WATCH_MS) == 1 &&
                   getsockopt(fd, SOL_SOCKET, SO_ERROR, &error, &(socklen_t){sizeof error}) == 0 &&
                   error == 0;
  close(fd);
  return connected;
}

/* A tunnel that says it is unwell gets no traffic, and so must find out by itself. */
static void probe(tunnel *self) {
  socket_address address;
  for (size_t i = 0; destination_get(&self->destination, i, &address) > 0; i++) {
    if (can_connect(&address)) {
      self->dial_error = 0;
      return;
    }
  }
}

static void *watch(void *context) {
  tunnel *self = context;
  uint64_t generation = 0;
  for (unsigned turn = 1; poll(&(struct pollfd){self->stop_fd, POLLIN, 0}, 1, WATCH_MS) <= 0;
       turn++) {
    gate_review_if_changed(self->gate, looma_config_trust(self->config), &generation);
    if (self->options.dial != NULL && (self->dial_error != 0 || turn % WATCHES_PER_LOOKUP == 0)) {
      destination_resolve(&self->destination);
    }
    if (self->dial_error != 0) {
      probe(self);
    }
  }
  return NULL;
}

static bool find_destination(tunnel *self) {
  if (!destination_init(&self->destination, self->options.dial)) {
    return false;
  }
  /* Its name may come into being later. */
  if (!destination_resolve(&self->destination)) {
    tunnel_log(self, "%s", looma_error());
    self->dial_error = EHOSTUNREACH;
  }
  return true;
}

static bool set_up(tunnel *self) {
  tunnel_options *options = &self->options;
  if (options->dial != NULL && !find_destination(self)) {
    return false;
  }
  gate_fit_file_limit(&options->max_connections, options->dial != NULL ? 2 : 1, options->threads);
  int listener = options->is_server ? tcp_listen(options->listen, self->address)
                                    : address_listen(options->listen, self->address);
  if (listener < 0) {
    return false;
  }
  socket_reset_on_close(listener, true); /* each accepted socket inherits it */
  self->stop_fd = eventfd(0, EFD_CLOEXEC);
  self->watching =
      gate_open(&self->gate, listener,
                &(gate_options){.loops = options->threads,
                                .guest_bytes = sizeof(relay),
                                .max_connections = options->max_connections,
                                .max_strangers = options->is_server ? 0 : CLIENT_HANDSHAKES_AT_ONCE,
                                .on_event = relay_on_event,
                                .context = self}) &&
      self->stop_fd >= 0 && pthread_create(&self->watcher, NULL, watch, self) == 0;
  if (!self->watching) {
    return LOOMA_FAIL(false, "cannot start the event loops; check `ulimit -n`");
  }
  self->monitor = (monitor){.is_healthy = tunnel_is_healthy,
                            .write_metrics = tunnel_write_metrics,
                            .context = self,
                            .timeout_ms = (uint64_t)options->context->timeout_ms};
  return options->monitor == NULL || monitor_listen(&self->monitor, options->monitor);
}

tunnel *tunnel_new(const tunnel_options *options) {
  tunnel *self = calloc(1, sizeof *self);
  if (self == NULL) {
    looma_set_error("out of memory");
    return NULL;
  }
  self->options = *options;
  self->config = looma_picotls_config(options->context->adapter);
  self->stop_fd = -1;
  if (!set_up(self)) {
    tunnel_free(self);
    return NULL;
  }
  return self;
}

const char *tunnel_address(const tunnel *self) {
  return self->address;
}

const char *tunnel_monitor_address(const tunnel *self) {
  return self->monitor.address;
}

void tunnel_drain(tunnel *self, uint64_t seconds) {
  self->draining = true;
  /* While it still listens, no successor can have taken the path. */
  if (address_path(self->address) != NULL) {
    unlink(address_path(self->address));
  }
  gate_drain(self->gate, seconds * 1000);
}

void tunnel_free(tunnel *self) {
  if (self == NULL) {
    return;
  }
  if (self->gate != NULL && !self->draining) {
    tunnel_drain(self, 0);
  }
  monitor_close(&self->monitor);
  if (self->watching) {
    eventfd_write(self->stop_fd, 1);
    pthread_join(self->watcher, NULL);
  }
  gate_free(self->gate);
  if (self->stop_fd >= 0) {
    close(self->stop_fd);
  }
  free(self);
}
