#include "keydist/client/client.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/clock.h"

static bool fail_with_errno(const char *action, int error) {
  char text[128];
  return client_fail("cannot %s: %s", action, strerror_r(error, text, sizeof text));
}

/* The deadline comes first, so that a KeyDist which never stops sending cannot outlast it. */
static client_event wait_for(keydist_client *client, short events, bool wakeable,
                             int64_t deadline) {
  struct pollfd fds[] = {{.fd = client->stop_fd, .events = POLLIN},
                         {.fd = events != 0 ? client->fd : -1, .events = events},
                         {.fd = wakeable ? client->wake_fd : -1, .events = POLLIN}};
  for (int64_t left; (left = deadline - monotonic_ms()) > 0;) {
    if (poll(fds, 3, (int)left) <= 0) {
      continue;
    }
    if (fds[0].revents != 0) {
      return CLIENT_STOPPED;
    }
    if (fds[1].revents != 0) {
      return CLIENT_READY;
    }
    eventfd_t ignored;
    eventfd_read(client->wake_fd, &ignored);
    return CLIENT_WOKEN;
  }
  return CLIENT_TIMED_OUT;
}

static bool wait_until_ready(keydist_client *client, short events, int64_t deadline) {
  return wait_for(client, events, false, deadline) == CLIENT_READY ||
         client_fail("no answer in time");
}

client_event client_await_reply(keydist_client *client, int64_t deadline) {
  return client->channel.plaintext.off > 0 ? CLIENT_READY
                                           : wait_for(client, POLLIN, true, deadline);
}

client_event client_sleep(keydist_client *client, bool wakeable, int64_t deadline) {
  return wait_for(client, 0, wakeable, deadline);
}

static bool flush(keydist_client *client, int64_t deadline) {
  ptls_buffer_t *output = &client->channel.output;
  for (size_t at = 0; at < output->off;) {
    ssize_t sent = send(client->fd, output->base + at, output->off - at, MSG_NOSIGNAL);
    if (sent >= 0) {
      at += (size_t)sent;
    } else if (errno != EAGAIN) {
      return fail_with_errno("send", errno);
    } else if (!wait_until_ready(client, POLLOUT, deadline)) {
      return false;
    }
  }
  output->off = 0;
  return true;
}

static bool receive(keydist_client *client, int64_t deadline) {
  uint8_t buffer[32768];
  if (!wait_until_ready(client, POLLIN, deadline)) {
    return false;
  }
  ssize_t length = recv(client->fd, buffer, sizeof buffer, 0);
  if (length < 0) {
    return errno == EAGAIN || fail_with_errno("receive", errno);
  }
  if (length == 0) {
    return client_fail("it closed the connection");
  }
  return channel_receive(&client->channel, (looma_span){buffer, (size_t)length});
}

bool client_connect(keydist_client *client, channel_context *context, int64_t deadline) {
  client->fd = tcp_connect_unless(client->stop_fd, client->address, deadline);
  if (client->fd < 0 || !channel_open(&client->channel, context, client->host)) {
    return false;
  }
  while (flush(client, deadline)) {
    if (channel_peer(&client->channel) != NULL) {
      return true;
    }
    if (!receive(client, deadline)) {
      break;
    }
  }
  return false;
}

void client_disconnect(keydist_client *client) {
  if (client->fd >= 0) {
    /* It does not wait, and would garble a record that is half sent. */
    ptls_t *tls = client->channel.tls;
    ptls_buffer_t *output = &client->channel.output;
    if (tls != NULL && ptls_handshake_is_complete(tls) && output->off == 0 &&
        ptls_send_alert(tls, output, PTLS_ALERT_LEVEL_WARNING, PTLS_ALERT_CLOSE_NOTIFY) == 0) {
      send(client->fd, output->base, output->off, MSG_NOSIGNAL);
    }
    /* A child of fork may hold a copy of the socket. */
    shutdown(client->fd, SHUT_RDWR);
    close(client->fd);
    client->fd = -1;
    channel_close(&client->channel);
  }
}

bool client_request(keydist_client *client, const char *route, looma_span body, int64_t deadline) {
  char head[TCP_ADDRESS_BYTES + 128];
  int length =
      snprintf(head, sizeof head, "%s %s HTTP/1.1\r\nHost: %s\r\nContent-Length: %zu\r\n\r\n",
               body.length > 0 ? "POST" : "GET", route, client->address, body.length);
  if (!channel_send(&client->channel, (looma_span){(const uint8_t *)head, (size_t)length}) ||
      (body.length > 0 && !channel_send(&client->channel, body))) {
    return false;
  }
  return flush(client, deadline);
}

bool client_read_reply(keydist_client *client, http_reply *reply, int64_t deadline) {
  if (!http_reply_init(reply)) {
    return client_fail("out of memory");
  }
  ptls_buffer_t *plaintext = &client->channel.plaintext;
  do {
    size_t taken;
    const char *cause =
        http_reply_read(reply, (looma_span){plaintext->base, plaintext->off}, &taken);
    if (cause != NULL) {
      return client_fail("%s", cause);
    }
    channel_drop(plaintext, taken);
  } while (!reply->complete && receive(client, deadline));
  return reply->complete;
}
