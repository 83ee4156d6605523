#include "serve/monitor.h"

#include <inttypes.h>
#include <string.h>

#include "base/error.h"

/* Every probe stays a stranger, so the oldest gives way to a new one. */
typedef struct probe {
  guest guest;
  http_request request;
  bool closing;
  uint8_t input[1024];
  size_t taken, length;
} probe;

void metric_describe(struct evbuffer *out, const char *prefix, const char *name, const char *help) {
  evbuffer_add_printf(out, "# HELP %s%s %s.\n# TYPE %s%s %s\n", prefix, name, help, prefix, name,
                      strstr(name, "_total") != NULL ? "counter" : "gauge");
}

void metric_write(struct evbuffer *out, const char *prefix, const char *name, const char *help,
                  int64_t value) {
  metric_describe(out, prefix, name, help);
  evbuffer_add_printf(out, "%s%s %" PRId64 "\n", prefix, name, value);
}

void monitor_respond(const monitor *self, const http_request *request, http_response *response) {
  bool health = http_is_route(request, "/health");

  if (http_refuse(request, response)) {
    return;
  }
  if (!health && !http_is_route(request, "/metrics")) {
    http_respond(response, STATUS_NO_ROUTE, "there is no such route here");
  } else if (http_refuse_method(request, response, HTTP_GET)) {
    return;
  } else if (!health) {
    response->status = STATUS_OK;
    response->type = "text/plain; version=0.0.4";
    self->write_metrics(self->context, response->body);
  } else if (self->is_healthy(self->context)) {
    http_respond(response, STATUS_OK, "ok");
  } else {
    http_respond(response, STATUS_UNAVAILABLE, "%s", looma_error());
  }
}

static bool answer(probe *self) {
  const monitor *owner = self->guest.context;
  http_response response = {.body = evbuffer_new()};
  if (response.body == NULL) {
    return false;
  }
  monitor_respond(owner, &self->request, &response);
  looma_span bytes = http_response_bytes(&response, &self->request);
  bool sent = bytes.length > 0 && sock_write(&self->guest.socket, bytes.data, bytes.length);
  evbuffer_free(response.body);
  self->closing = !self->request.keep_alive;
  http_request_init(&self->request, 0);
  guest_allow(&self->guest, owner->timeout_ms);
  return sent;
}

/* False once the connection is over. */
static bool step(probe *self) {
  sock *socket = &self->guest.socket;
  if (self->closing) {
    return !sock_linger(socket);
  }
  if (sock_backlog(socket) > 0) {
    return socket->error == 0;
  }
  if (self->taken == self->length) {
    ptrdiff_t length = sock_read(socket, self->input, sizeof self->input);
    if (length <= 0) {
      return length == SOCK_WAIT;
    }
    self->taken = 0;
    self->length = (size_t)length;
  }
  self->taken += http_request_feed(
      &self->request, (looma_span){self->input + self->taken, self->length - self->taken});
  guest_yield(&self->guest);
  return !self->request.complete || answer(self);
}

static void on_event(guest *visitor, guest_event event) {
  probe *self = (probe *)visitor;
  if (event == GUEST_ARRIVED) {
    http_request_init(&self->request, 0);
    guest_allow(visitor, ((const monitor *)visitor->context)->timeout_ms);
  } else if (event != GUEST_READY || !step(self)) {
    guest_close(visitor);
    guest_free(visitor);
  }
}

bool monitor_listen(monitor *self, const char *address) {
  int listener = tcp_listen(address, self->address);
  return listener >= 0 && gate_open(&self->gate, listener,
                                    &(gate_options){.loops = 1,
                                                    .guest_bytes = sizeof(probe),
                                                    .max_connections = MONITOR_MAX_CONNECTIONS,
                                                    .on_event = on_event,
                                                    .context = self});
}

void monitor_close(monitor *self) {
  gate_free(self->gate);
  self->gate = NULL;
}
