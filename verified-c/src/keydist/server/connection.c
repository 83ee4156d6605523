/* A client's connection: TLS, then one request at a time, each within its deadline. */
#include <stdio.h>
#include <stdlib.h>

#include "base/system.h"
#include "keydist/server/service.h"
#include "serve/review.h"

enum { READ_BYTES = 65536, STEPS_IN_A_TURN = 8 };

typedef enum progress { GO_ON, WAIT, OVER } progress;

static keydist *service_of(const connection *client) {
  return client->guest.context;
}

static void allow(connection *client, uint64_t seconds) {
  guest_allow(&client->guest, seconds * 1000);
}

static void empty(ptls_buffer_t *buffer) {
  ptls_buffer_dispose(buffer);
  ptls_buffer_init(buffer, "", 0);
}

static bool send_ciphertext(connection *client) {
  ptls_buffer_t *output = &client->channel.output;
  bool ok = sock_write(&client->guest.socket, output->base, output->off);
  empty(output);
  return ok;
}

static bool send_plaintext(connection *client, looma_span bytes) {
  return bytes.length > 0 && channel_send(&client->channel, bytes) && send_ciphertext(client);
}

static void end_exchange(connection *client) {
  exchange *current = client->exchange;
  if (current != NULL) {
    for (size_t i = 0; i < current->job.count; i++) {
      shared_record_release(current->job.records[i]);
    }
    CBB_cleanup(&current->job.listing);
    http_request_dispose(&current->request);
    free(current);
    client->exchange = NULL;
  }
}

static bool has_job(const connection *client) {
  return client->exchange != NULL && client->exchange->submitted;
}

static void hurry(connection *client) {
  keeper_hurry(&service_of(client)->keeper, &client->exchange->job);
}

static void notify_close(connection *client) {
  if (!client->ending && channel_peer(&client->channel) != NULL) {
    ptls_send_alert(client->channel.tls, &client->channel.output, PTLS_ALERT_LEVEL_WARNING,
                    PTLS_ALERT_CLOSE_NOTIFY);
    send_ciphertext(client);
  }
}

static void close_connection(connection *client) {
  if (!client->closed) {
    client->closed = true;
    notify_close(client);
    channel_close(&client->channel);
    guest_close(&client->guest);
    if (client->owner != NULL) {
      owners_disconnect(&service_of(client)->owners, client->owner);
    }
  }
  if (has_job(client)) {
    hurry(client);
  } else {
    end_exchange(client);
    guest_free(&client->guest);
  }
}

/* The client has until its deadline to read what is left, and close. */
static progress start_ending(connection *client) {
  notify_close(client);
  client->ending = true;
  allow(client, service_of(client)->options.timeout);
  return GO_ON;
}

/* An alert is all that a client learns, so the cause is here. Strangers get one line a second. */
static void log_refusal(const char *cause, bool stranger) {
  static _Atomic uint64_t last_second;
  uint64_t now = looma_system_clock(NULL);
  if (cause != NULL && (!stranger || atomic_exchange(&last_second, now) != now)) {
    fprintf(stderr, "looma: %s\n", cause);
  }
}

/* The alert tells a client that is no longer trusted why its connection ends. */
static bool is_still_trusted(connection *client) {
  const looma_peer *peer = client->ending ? NULL : channel_peer(&client->channel);
  looma_status status =
      peer != NULL ? review_peer(service_of(client)->options.trust, peer) : LOOMA_OK;
  if (status != LOOMA_OK) {
    service_of(client)->counters.revoked++;
    log_refusal(looma_error(), false);
    ptls_send_alert(client->channel.tls, &client->channel.output, PTLS_ALERT_LEVEL_FATAL,
                    looma_status_alert(status));
    send_ciphertext(client);
    client->ending = true;
  }
  return status == LOOMA_OK;
}

static progress admit(connection *client, const looma_peer *peer) {
  keydist *service = service_of(client);
  client->owner = owners_connect(&service->owners, looma_peer_owner_id(peer),
                                 service->options.owner_connections);
  if (client->owner == NULL) {
    service->counters.over_limit[LIMIT_OWNER_CONNECTIONS]++;
    looma_set_error("owner " LOOMA_ID_FORMAT " has too many connections, so some of its replicas "
                    "get no records; raise --owner-connections",
                    LOOMA_ID_ARGUMENTS(looma_peer_owner_id(peer)));
    log_refusal(looma_error(), true);
    return OVER;
  }
  allow(client, service->options.idle_timeout);
  return guest_admit(&client->guest) && is_still_trusted(client) ? GO_ON : OVER;
}

static progress receive(connection *client) {
  uint8_t input[READ_BYTES];
  ptrdiff_t length = sock_read(&client->guest.socket, input, sizeof input);
  if (length <= 0) {
    return length == SOCK_WAIT ? WAIT : OVER;
  }
  bool stranger = client->owner == NULL;
  if (stranger) {
    client->received += (size_t)length;
    if (!guest_charge(&client->guest, client->received) ||
        (client->channel.tls == NULL &&
         !channel_open(&client->channel, &service_of(client)->tls, NULL))) {
      return OVER;
    }
  }
  if (!channel_receive(&client->channel, (looma_span){input, (size_t)length})) {
    service_of(client)->counters.handshakes_failed += stranger;
    log_refusal(looma_picotls_failure(client->channel.looma), true);
    if (!stranger || client->channel.output.off == 0 || !send_ciphertext(client)) {
      return OVER;
    }
    /* It has until its deadline to read the alert. */
    channel_close(&client->channel);
    client->ending = true;
    return GO_ON;
  }
  if (!send_ciphertext(client)) {
    return OVER;
  }
  const looma_peer *peer = channel_peer(&client->channel);
  return stranger && peer != NULL ? admit(client, peer) : GO_ON;
}

static progress reply(connection *client, http_response *response) {
  http_request *request = &client->exchange->request;
  bool last = !request->keep_alive || client->guest.draining;
  request->keep_alive = !last;
  bool sent = send_plaintext(client, http_response_bytes(response, request));
  evbuffer_free(response->body);
  end_exchange(client);
  client->replying = true;
  allow(client, service_of(client)->options.timeout);
  return !sent ? OVER : last ? start_ending(client) : GO_ON;
}

static void advance(connection *client, progress state);

static void on_job_done(loop_task *task) {
  exchange *current = CONTAINER_OF(task, exchange, job.task);
  connection *client = current->client;
  current->submitted = false;
  http_response response = {.body = client->closed ? NULL : evbuffer_new()};
  if (response.body == NULL) {
    close_connection(client);
    return;
  }
  route_job(&current->job, &response);
  advance(client, reply(client, &response));
}

static progress serve(connection *client) {
  keydist *service = service_of(client);
  exchange *current = client->exchange;
  http_response response = {.body = evbuffer_new()};
  if (response.body == NULL) {
    return OVER;
  }
  if (route_request(service, current, &response)) {
    return reply(client, &response);
  }
  evbuffer_free(response.body);
  current->submitted = true;
  current->job.loop = client->guest.loop;
  current->job.done = on_job_done;
  current->job.hurried = client->channel.plaintext.off > 0 || client->guest.draining;
  allow(client, current->job.fetch.wait_seconds);
  keeper_submit(&service->keeper, &current->job);
  return GO_ON;
}

static progress parse(connection *client) {
  if (client->exchange == NULL) {
    client->exchange = calloc(1, sizeof *client->exchange);
    if (client->exchange == NULL) {
      return OVER;
    }
    client->exchange->client = client;
    http_request_init(&client->exchange->request, REQUEST_MAX_BYTES);
    allow(client, service_of(client)->options.timeout);
  }
  http_request *request = &client->exchange->request;
  ptls_buffer_t *plaintext = &client->channel.plaintext;
  channel_drop(plaintext,
               http_request_feed(request, (looma_span){plaintext->base, plaintext->off}));
  if (plaintext->off == 0) {
    empty(plaintext);
  }
  if (request->wants_continue) {
    request->wants_continue = false;
    return send_plaintext(client,
                          (looma_span){(const uint8_t *)HTTP_CONTINUE, strlen(HTTP_CONTINUE)})
               ? GO_ON
               : OVER;
  }
  return request->complete ? serve(client) : GO_ON;
}

static progress step(connection *client) {
  sock *socket = &client->guest.socket;
  bool has_input = client->channel.plaintext.off > 0;
  if (client->ending) {
    return sock_linger(socket) ? OVER : WAIT;
  }
  if (sock_backlog(socket) > 0) {
    return socket->error == 0 ? WAIT : OVER;
  }
  if (client->replying) {
    client->replying = false;
    allow(client, service_of(client)->options.idle_timeout);
  }
  if (has_job(client) && has_input) {
    hurry(client); /* a fetch's wait ends when another request comes behind it */
    return WAIT;
  }
  return has_input ? parse(client) : receive(client);
}

static void advance(connection *client, progress state) {
  for (int i = 0; state == GO_ON && i < STEPS_IN_A_TURN; i++) {
    state = step(client);
  }
  if (state == GO_ON) {
    guest_yield(&client->guest);
  } else if (state == OVER) {
    close_connection(client);
  }
}

void connection_on_event(guest *visitor, guest_event event) {
  connection *client = (connection *)visitor;
  keydist *service = service_of(client);
  if (event == GUEST_ARRIVED) {
    allow(client, service->options.timeout);
  } else if (event == GUEST_READY) {
    advance(client, GO_ON);
  } else if ((event == GUEST_LATE || event == GUEST_DRAIN) && has_job(client)) {
    hurry(client);
  } else if (event == GUEST_DRAIN && client->replying) {
    advance(client, start_ending(client));
  } else if (event != GUEST_REVIEW || !is_still_trusted(client)) {
    service->counters.timeouts += event == GUEST_LATE && !client->ending;
    close_connection(client);
  }
}
