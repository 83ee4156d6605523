#include "traffic.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "tls/memory.h"

enum { EVENTS = 64, PATIENCE_MS = 120000 };

/* What an epoll event points to. One without `end` is a listener; NULL is a wake-up. */
typedef struct source {
  int fd;
  tls_end *end;
  side *server;
  struct sockaddr_in address;
  double due_us;
  bool byte_sent;
} source;

typedef struct worker {
  pthread_t thread;
  const traffic *plan;
  const char *planned_kind;
  source *listeners;
  size_t number;
  int epoll, wake_up;
  double start_us;
  size_t open;
  samples latency;
  size_t off_plan;
} worker;

static void watch(const worker *self, int fd, source *data) {
  require(
      epoll_ctl(self->epoll, EPOLL_CTL_ADD, fd, &(struct epoll_event){EPOLLIN, {.ptr = data}}) == 0,
      "epoll takes the socket");
}

static source *open_stream(worker *self, int fd, side *own, const char *server_name) {
  source *stream = allocate(1, sizeof *stream);
  stream->fd = fd;
  stream->end = malloc(sizeof *stream->end);
  require(stream->end != NULL, "there is enough memory");
  tls_end_open(stream->end, &own->party.context, server_name);
  watch(self, fd, stream);
  self->open++;
  return stream;
}

static void close_stream(worker *self, source *stream) {
  close(stream->fd);
  tls_end_close(stream->end);
  free(stream->end);
  free(stream);
  self->open--;
}

static void flush(const source *stream) {
  ptls_buffer_t *output = &stream->end->output;
  require(tcp_send(stream->fd, output->base, output->off, tcp_deadline(PATIENCE_MS)),
          "the peer takes what is sent");
  output->off = 0;
}

/* A client sends one byte with its Finished, and the server echoes it. False once it is over. */
static bool advance(source *stream) {
  uint8_t input[TLS_IO_BYTES];
  ssize_t length = recv(stream->fd, input, sizeof input, 0);
  if (length <= 0) {
    return length < 0 && errno == EAGAIN;
  }
  tls_end *end = stream->end;
  tls_end_feed(end, input, (size_t)length);
  require(end->error == 0, "no handshake fails");
  bool is_server = ptls_is_server(end->tls);
  if (!stream->byte_sent && (is_server ? end->plaintext.off != 0 : end->shaken)) {
    stream->byte_sent = ptls_send(end->tls, &end->output, "", 1) == 0;
  }
  flush(stream);
  return is_server || end->plaintext.off == 0;
}

static void *serve(void *argument) {
  worker *self = argument;
  for (bool stopping = false; !stopping || self->open != 0;) {
    struct epoll_event events[EVENTS];
    int count = epoll_wait(self->epoll, events, EVENTS, -1);
    for (int i = 0; i < count; i++) {
      source *ready = events[i].data.ptr;
      if (ready == NULL) {
        stopping = epoll_ctl(self->epoll, EPOLL_CTL_DEL, self->wake_up, NULL) == 0;
      } else if (ready->end == NULL) {
        for (int fd = accept4(ready->fd, NULL, NULL, SOCK_NONBLOCK); fd >= 0;
             fd = accept4(ready->fd, NULL, NULL, SOCK_NONBLOCK)) {
          open_stream(self, fd, ready->server, NULL);
        }
      } else if (!advance(ready)) {
        close_stream(self, ready);
      }
    }
  }
  return NULL;
}

static void begin(worker *self, size_t number, double due_us) {
  const traffic *plan = self->plan;
  const source *listener = &self->listeners[number % plan->server_count];
  int fd = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
  /* Closing with a reset leaves no TIME_WAIT behind, which would use up the ports. */
  setsockopt(fd, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0}, sizeof(struct linger));
  setsockopt(fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
  require(fd >= 0 && (connect(fd, (const struct sockaddr *)&listener->address,
                              sizeof listener->address) == 0 ||
                      errno == EINPROGRESS),
          "the client connects");
  source *stream =
      open_stream(self, fd, &plan->clients[number % plan->client_count], listener->server->name);
  stream->due_us = due_us;
  tls_end_start(stream->end);
  flush(stream);
}

static void finish(worker *self, source *stream) {
  require(stream->end->plaintext.off == 1, "the server echoes the byte");
  samples_add(&self->latency, wall_us() - stream->due_us);
  const looma_picotls_signature *sent = looma_picotls_sent(stream->end->looma);
  const looma_picotls_signature *accepted = looma_picotls_accepted(stream->end->looma);
  self->off_plan +=
      strcmp(tls_signature_kind(accepted), self->planned_kind) != 0 ||
      (sent->scheme != 0 && strcmp(tls_signature_kind(sent), self->planned_kind) != 0);
  close_stream(self, stream);
}

static void wake_at(const worker *self, double time_us) {
  int64_t ns = (int64_t)(time_us * 1e3);
  struct itimerspec when = {.it_value = {ns / 1000000000, ns % 1000000000}};
  timerfd_settime(self->wake_up, TFD_TIMER_ABSTIME, &when, NULL);
}

static void *drive(void *argument) {
  worker *self = argument;
  const traffic *plan = self->plan;
  double end_us = self->start_us + plan->seconds * 1e6;
  size_t limit = (plan->concurrency + plan->client_threads - 1) / plan->client_threads;
  prctl(PR_SET_TIMERSLACK, 1);
  for (size_t next = self->number; next == self->number || wall_us() < end_us || self->open != 0;) {
    double now = wall_us();
    double due = plan->rate == 0 ? now : self->start_us + (double)next * 1e6 / plan->rate;
    bool may_start = (now < end_us || next == self->number) && self->open < limit;
    if (may_start && due <= now) {
      begin(self, next, due);
      next += plan->client_threads;
    } else if (plan->rate != 0) {
      wake_at(self, may_start ? due : now + 1e3 * PATIENCE_MS);
    }
    struct epoll_event events[EVENTS];
    bool idle = !(may_start && due <= now) && (may_start || self->open != 0);
    int count = epoll_wait(self->epoll, events, EVENTS, idle ? -1 : 0);
    for (int i = 0; i < count; i++) {
      if (events[i].data.ptr != NULL && !advance(events[i].data.ptr)) {
        finish(self, events[i].data.ptr);
      }
    }
  }
  return NULL;
}

static void listen_for(source *listener, side *server) {
  char bound[TCP_ADDRESS_BYTES];
  *listener = (source){.fd = tcp_listen("127.0.0.1:0", bound), .server = server};
  if (listener->fd < 0) {
    die("the load test", looma_error());
  }
  require(fcntl(listener->fd, F_SETFL, O_NONBLOCK) == 0 &&
              getsockname(listener->fd, (struct sockaddr *)&listener->address,
                          &(socklen_t){sizeof listener->address}) == 0,
          "the listener has an address");
}

static void start(worker *self, worker model, size_t number, bool is_server) {
  *self = model;
  self->number = number;
  self->epoll = epoll_create1(0);
  self->wake_up = is_server ? eventfd(0, 0) : timerfd_create(CLOCK_MONOTONIC, 0);
  watch(self, self->wake_up, NULL);
  for (size_t i = number; is_server && i < model.plan->server_count;
       i += model.plan->server_threads) {
    watch(self, self->listeners[i].fd, &self->listeners[i]);
  }
  require(pthread_create(&self->thread, NULL, is_server ? serve : drive, self) == 0,
          "a thread starts");
}

static void join(worker *self, traffic_result *result) {
  pthread_join(self->thread, NULL);
  close(self->epoll);
  close(self->wake_up);
  for (size_t i = 0; i < self->latency.count; i++) {
    samples_add(&result->latency, self->latency.values[i]);
  }
  result->off_plan += self->off_plan;
  samples_free(&self->latency);
}

void traffic_run(const traffic *plan, const contender *who, traffic_result *result) {
  source listeners[TRAFFIC_MAX_SIDES] = {0};
  worker clients[TRAFFIC_MAX_SIDES] = {0};
  worker servers[TRAFFIC_MAX_SIDES] = {0};
  for (size_t i = 0; i < plan->server_count; i++) {
    listen_for(&listeners[i], &plan->servers[i]);
  }
  worker model = {
      .plan = plan, .planned_kind = contender_signature_kind(who), .listeners = listeners};
  for (size_t i = 0; i < plan->server_threads; i++) {
    start(&servers[i], model, i, true);
  }
  double cpu_before = process_cpu_us();
  model.start_us = wall_us();
  for (size_t i = 0; i < plan->client_threads; i++) {
    start(&clients[i], model, i, false);
  }
  for (size_t i = 0; i < plan->client_threads; i++) {
    join(&clients[i], result);
  }
  result->elapsed_us += wall_us() - model.start_us;
  result->cpu_us += process_cpu_us() - cpu_before;
  for (size_t i = 0; i < plan->server_threads; i++) {
    eventfd_write(servers[i].wake_up, 1);
    join(&servers[i], result);
  }
  for (size_t i = 0; i < plan->server_count; i++) {
    close(listeners[i].fd);
  }
}
