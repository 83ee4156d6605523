#include <stdlib.h>
#include <time.h>

#include "shim/shim.h"
#include "tls/connection.h"

enum { TICKET_LIFETIME_SECONDS = 3600 };

static void answer(bool ok, const char *cause) {
  printf("%s%s\n", ok ? "ok" : "refused ", ok ? "" : cause);
}

/* Decodes in place. A dash stands for no bytes. */
static looma_span from_hex(char *text) {
  size_t digits = strcmp(text, "-") == 0 ? 0 : strlen(text);
  if (digits % 2 != 0 || strspn(text, "0123456789abcdefABCDEF") != digits) {
    shim_exit(EXIT_FAILURE, "bad command", "its bytes are not in hex");
  }
  uint8_t *bytes = (uint8_t *)text;
  for (size_t i = 0; i < digits / 2; i++) {
    bytes[i] = (uint8_t)strtoul((char[]){text[2 * i], text[2 * i + 1], '\0'}, NULL, 16);
  }
  return (looma_span){bytes, digits / 2};
}

static void print_hex(looma_span bytes) {
  static const char digits[] = "0123456789abcdef";
  putchar(' ');
  for (size_t i = 0; i < bytes.length; i++) {
    putchar(digits[bytes.data[i] >> 4]);
    putchar(digits[bytes.data[i] & 15]);
  }
}

static void print_record(void *unused, looma_span record, looma_span group_id) {
  (void)unused, (void)group_id;
  print_hex(record);
}

static void publish(looma_signer *signer) {
  fputs("ok", stdout);
  looma_signer_publish_to(signer, print_record, NULL);
  looma_signer_publish_to(signer, NULL, NULL);
  putchar('\n');
}

static void sign(looma_signer *signer, looma_span message, looma_span hint) {
  uint8_t signature[LOOMA_SIGNATURE_MAX_BYTES];
  size_t length = 0;
  if (looma_sign_handshake(signer, NULL, hint, message, signature, sizeof signature, &length) !=
      LOOMA_OK) {
    answer(false, looma_error());
    return;
  }
  fputs("ok", stdout);
  print_hex((looma_span){signature, length});
  putchar('\n');
}

static void verify(const tls_party *party, looma_span message, looma_span signature,
                   looma_span certificate) {
  looma_peer *peer = NULL;
  looma_status status =
      looma_trust_validate(looma_verifier_trust(party->verifier), &peer, &certificate, 1, NULL,
                           LOOMA_USAGE_ANY, (uint64_t)time(NULL));
  if (status == LOOMA_OK) {
    status = looma_verify_handshake(party->verifier, peer, looma_signer_suite(party->signer),
                                    message, signature);
  }
  if (status == LOOMA_OK) {
    puts("ok");
  } else {
    printf("refused %d %s\n", looma_status_alert(status), looma_error());
  }
  looma_peer_free(peer);
}

static void run_client(tls_context *context, const char *address, looma_span data) {
  uint8_t *echo = malloc(data.length + 1);
  if (echo == NULL) {
    shim_exit(EXIT_FAILURE, "cannot connect", "out of memory");
  }
  tls_connection connection;
  bool ok = tls_connect(&connection, context, address, "localhost") &&
            tls_write(&connection, data.data, data.length) &&
            tls_read_exactly(&connection, echo, data.length) &&
            memcmp(echo, data.data, data.length) == 0;
  tls_close(&connection);
  free(echo);
  answer(ok, connection.failed ? connection.error : "other data came back");
}

static void run_server(shim *self, const char *address, bool mutual) {
  tls_context *context = &self->party.context;
  context->ptls.require_client_authentication = mutual;
  context->ptls.ticket_lifetime = self->tickets && !mutual ? TICKET_LIFETIME_SECONDS : 0;
  tls_connection connection;
  int fd = tcp_connect(address, context->timeout_ms);
  if (fd < 0) {
    answer(false, looma_error());
    return;
  }
  bool ok = tls_accept(&connection, context, fd);
  if (ok) {
    tls_echo(&connection);
  }
  tls_close(&connection);
  answer(ok, connection.error);
}

void shim_command(shim *self, char *line) {
  line[strcspn(line, "\r\n")] = '\0';
  char none[] = "";
  const char *command = strsep(&line, " ");
  char *first = line == NULL ? none : strsep(&line, " ");
  char *second = line == NULL ? none : strsep(&line, " ");
  char *third = line == NULL ? none : line;
  char address[TCP_ADDRESS_BYTES];
  snprintf(address, sizeof address, "127.0.0.1:%.5s", first);

  if (strcmp(command, "publish") == 0) {
    publish(self->party.signer);
  } else if (strcmp(command, "cache") == 0) {
    looma_status status = looma_verifier_add_record(self->party.verifier, from_hex(first));
    answer(status == LOOMA_OK, looma_error());
  } else if (strcmp(command, "sign") == 0) {
    sign(self->party.signer, from_hex(first), from_hex(second));
  } else if (strcmp(command, "verify") == 0) {
    verify(&self->party, from_hex(first), from_hex(second), from_hex(third));
  } else if (strcmp(command, "connect") == 0) {
    run_client(&self->party.context, address, from_hex(second));
  } else if (strcmp(command, "serve") == 0 &&
             (strcmp(second, "mutual") == 0 || strcmp(second, "server-only") == 0)) {
    run_server(self, address, strcmp(second, "mutual") == 0);
  } else {
    shim_exit(EXIT_NOT_IMPLEMENTED, command, "no such command");
  }
}
