#include "tls/connection.h"

#include <errno.h>
#include <unistd.h>

#include "keydist/wire/alert.h"

enum { WRITE_PIECE_BYTES = 16384 };

static int64_t new_deadline(const tls_connection *connection) {
  return tcp_deadline(connection->context->timeout_ms);
}

static bool fail(tls_connection *connection, const char *what, const char *cause) {
  if (!connection->failed) {
    snprintf(connection->error, sizeof connection->error, "%s: %s", what, cause);
    connection->failed = true;
  }
  return false;
}

static bool flush(tls_connection *connection, int64_t deadline) {
  size_t length = connection->output.off;
  connection->output.off = 0;
  connection->bytes_sent += length;
  return tcp_send(connection->fd, connection->output.base, length, deadline) ||
         fail(connection, "cannot write to the peer", strerror(errno));
}

/* Ends the connection on one of Picotls's errors, and sends the alert if one is in the output. */
static bool fail_tls(tls_connection *connection, int error) {
  tls_describe_error(connection->error, sizeof connection->error, error,
                     looma_picotls_failure(connection->looma));
  connection->failed = true;
  connection->alert_sent = connection->output.off != 0;
  flush(connection, new_deadline(connection));
  return false;
}

static bool fill(tls_connection *connection, int64_t deadline) {
  if (connection->input_taken < connection->input_length) {
    return true;
  }
  ptrdiff_t received =
      tcp_receive(connection->fd, connection->input, sizeof connection->input, deadline);
  if (received <= 0) {
    return fail(connection, "cannot read from the peer",
                received == 0 ? "it closed the connection without an alert" : strerror(errno));
  }
  connection->bytes_received += (size_t)received;
  connection->input_taken = 0;
  connection->input_length = (size_t)received;
  return true;
}

/* Sends what is waiting, then gives Picotls some input once the handshake calls are over. */
static bool receive(tls_connection *connection, int64_t deadline) {
  if (!flush(connection, deadline) || !fill(connection, deadline)) {
    return false;
  }
  size_t length = connection->input_length - connection->input_taken;
  int result = looma_picotls_receive(connection->looma, &connection->plaintext,
                                     connection->input + connection->input_taken, &length);
  connection->input_taken += length;
  if (result == PTLS_ALERT_TO_PEER_ERROR(PTLS_ALERT_CLOSE_NOTIFY) &&
      ptls_handshake_is_complete(connection->tls)) {
    connection->peer_closed = true;
    return true;
  }
  if (result != 0 && PTLS_ERROR_GET_CLASS(result) == PTLS_ERROR_CLASS_SELF_ALERT) {
    ptls_send_alert(connection->tls, &connection->output, PTLS_ALERT_LEVEL_FATAL, (uint8_t)result);
  }
  return result == 0 || fail_tls(connection, result);
}

static bool shake_hands(tls_connection *connection) {
  int64_t deadline = new_deadline(connection);
  int result = PTLS_ERROR_IN_PROGRESS;
  ptls_handshake_properties_t properties = {0};
  if (!ptls_is_server(connection->tls)) {
    properties.client.session_ticket = connection->context->ticket;
    result =
        looma_picotls_handshake(connection->looma, &connection->output, NULL, NULL, &properties);
  }
  while (result == PTLS_ERROR_IN_PROGRESS) {
    if (!flush(connection, deadline) || !fill(connection, deadline)) {
      return false;
    }
    size_t length = connection->input_length - connection->input_taken;
    result =
        looma_picotls_handshake(connection->looma, &connection->output,
                                connection->input + connection->input_taken, &length, &properties);
    connection->input_taken += length;
  }
  if (result != 0) {
    return fail_tls(connection, result);
  }
  /* A Picotls server that asks for no certificate is done before the client's Finished. */
  while (!ptls_handshake_is_complete(connection->tls)) {
    if (!receive(connection, deadline)) {
      return false;
    }
  }
  return true;
}

static void init(tls_connection *connection, tls_context *context, int fd) {
  memset(connection, 0, offsetof(tls_connection, input));
  connection->context = context;
  connection->fd = fd;
  ptls_buffer_init(&connection->output, connection->output_space, sizeof connection->output_space);
  ptls_buffer_init(&connection->plaintext, "", 0);
  ptls_buffer_init(&connection->written, "", 0);
}

static bool start(tls_connection *connection, looma_picotls_mode mode) {
  const char *name = connection->server_name;
  connection->tls = ptls_new(&connection->context->ptls, name == NULL);
  if ((name != NULL && ptls_set_server_name(connection->tls, name, 0) != 0) ||
      looma_picotls_connection_new(&connection->looma, connection->tls, mode) != LOOMA_OK) {
    return fail(connection, "cannot start TLS", strerror(ENOMEM));
  }
  return shake_hands(connection);
}

static bool dial(tls_connection *connection, looma_picotls_mode mode) {
  connection->fd = tcp_connect(connection->address, connection->context->timeout_ms);
  connection->failed = connection->fd < 0;
  if (connection->failed) {
    snprintf(connection->error, sizeof connection->error, "%s", looma_error());
  }
  return !connection->failed && start(connection, mode);
}

static void hang_up(tls_connection *connection) {
  if (connection->fd >= 0) {
    close(connection->fd);
  }
  if (connection->tls != NULL) {
    ptls_free(connection->tls);
  }
  looma_picotls_connection_free(connection->looma);
  connection->fd = -1;
  connection->tls = NULL;
  connection->looma = NULL;
}

static bool send_data(tls_connection *connection, const uint8_t *data, size_t length) {
  do {
    size_t piece = length < WRITE_PIECE_BYTES ? length : WRITE_PIECE_BYTES;
    int result = ptls_send(connection->tls, &connection->output, data, piece);
    if (result != 0) {
      return fail_tls(connection, result);
    }
    if (!flush(connection, new_deadline(connection))) {
      return false;
    }
    data += piece;
    length -= piece;
  } while (length != 0);
  return true;
}

static bool send_close_notify(tls_connection *connection) {
  ptls_send_alert(connection->tls, &connection->output, PTLS_ALERT_LEVEL_WARNING,
                  PTLS_ALERT_CLOSE_NOTIFY);
  return flush(connection, new_deadline(connection));
}

/* After a failure: if it allows the retry, connects again and repeats what was written. */
static bool retry(tls_connection *connection) {
  if (!connection->can_resend || connection->looma == NULL ||
      !looma_picotls_should_retry(connection->looma)) {
    return false;
  }
  hang_up(connection);
  connection->retried = true;
  connection->can_resend = connection->alert_sent = false;
  connection->input_taken = connection->input_length = 0;
  connection->error[0] = '\0';
  return dial(connection, LOOMA_PICOTLS_PLAIN) &&
         send_data(connection, connection->written.base, connection->written.off) &&
         (!connection->write_closed || send_close_notify(connection));
}

bool tls_connect_socket(tls_connection *connection, tls_context *context, int fd,
                        const char *address, const char *server_name) {
  init(connection, context, fd);
  connection->address = address;
  connection->server_name = server_name;
  connection->can_resend = true;
  return (fd < 0 ? dial : start)(connection, context->mode) || retry(connection);
}

bool tls_connect(tls_connection *connection, tls_context *context, const char *address,
                 const char *server_name) {
  return tls_connect_socket(connection, context, -1, address, server_name);
}

bool tls_accept(tls_connection *connection, tls_context *context, int fd) {
  init(connection, context, fd);
  return start(connection, context->mode);
}

bool tls_write(tls_connection *connection, const void *data, size_t length) {
  if (connection->failed || connection->write_closed) {
    return fail(connection, "cannot write to the peer", "close_notify was already sent");
  }
  connection->can_resend = connection->can_resend &&
                           length <= TLS_RESEND_MAX_BYTES - connection->written.off &&
                           ptls_buffer__do_pushv(&connection->written, data, length) == 0;
  return send_data(connection, data, length);
}

ptrdiff_t tls_read(tls_connection *connection, void *data, size_t capacity) {
  ptls_buffer_t *plaintext = &connection->plaintext;
  int64_t deadline = new_deadline(connection);
  while (plaintext->off == 0 && !connection->peer_closed) {
    if (connection->failed || (!receive(connection, deadline) && !retry(connection))) {
      return -1;
    }
  }
  connection->can_resend = false; /* a second connection would repeat what is read here */
  size_t length = plaintext->off - connection->plaintext_taken;
  length = length < capacity ? length : capacity;
  memcpy(data, plaintext->base + connection->plaintext_taken, length);
  connection->plaintext_taken += length;
  if (connection->plaintext_taken == plaintext->off) {
    ptls_clear_memory(plaintext->base, plaintext->off);
    connection->plaintext_taken = plaintext->off = 0;
  }
  return (ptrdiff_t)length;
}

bool tls_read_exactly(tls_connection *connection, void *data, size_t length) {
  for (size_t done = 0; done < length;) {
    ptrdiff_t piece = tls_read(connection, (uint8_t *)data + done, length - done);
    if (piece <= 0) {
      return fail(connection, "cannot read from the peer", "it closed the connection early");
    }
    done += (size_t)piece;
  }
  return true;
}

bool tls_close_write(tls_connection *connection) {
  if (connection->failed || connection->write_closed) {
    return !connection->failed;
  }
  connection->write_closed = true;
  return send_close_notify(connection);
}

bool tls_echo(tls_connection *connection) {
  uint8_t data[WRITE_PIECE_BYTES];
  for (;;) {
    ptrdiff_t length = tls_read(connection, data, sizeof data);
    if (length <= 0 || !tls_write(connection, data, (size_t)length)) {
      return length == 0;
    }
  }
}

void tls_close(tls_connection *connection) {
  if (connection->tls != NULL) {
    tls_close_write(connection);
    if (connection->alert_sent && ptls_is_server(connection->tls)) {
      tcp_drain(connection->fd, new_deadline(connection));
    }
  }
  hang_up(connection);
  ptls_buffer_dispose(&connection->output);
  ptls_buffer_dispose(&connection->plaintext);
  ptls_buffer_dispose(&connection->written);
}
