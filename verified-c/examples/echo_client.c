/* Sends a text to echo_server, whose certificate must be for NAME, and prints what comes back. */
#include "echo.h"

static int exchange(int fd, ptls_t *tls, const char *text) {
  ptls_buffer_t buffer;
  ptls_buffer_init(&buffer, "", 0);
  int error = ptls_handshake(tls, &buffer, NULL, NULL, NULL);
  error = flush(fd, &buffer, error == PTLS_ERROR_IN_PROGRESS ? 0 : error);
  ptls_buffer_init(&buffer, "", 0);
  while (error == 0 && !ptls_handshake_is_complete(tls)) {
    error = receive(fd, tls, &buffer);
  }
  if (error == 0) {
    error = send_data(fd, tls, text, strlen(text));
  }
  while (error == 0 && buffer.off < strlen(text)) {
    error = receive(fd, tls, &buffer);
  }
  if (error == 0) {
    printf("%.*s\n", (int)buffer.off, (const char *)buffer.base);
  }
  ptls_buffer_dispose(&buffer);
  return error;
}

int main(int argc, char **argv) {
  if (argc != 7) {
    fputs("usage: echo_client KEY CERT CA PORT NAME TEXT\n", stderr);
    return 2;
  }
  ptls_context_t context = plain_context();
  looma_picotls *adapter = use_looma(&context, argv[1], argv[2], argv[3]); /* LOOMA */

  struct sockaddr_in address = loopback(argv[4]);
  int fd = socket(AF_INET, SOCK_STREAM, 0);
  if (fd < 0 || connect(fd, (struct sockaddr *)&address, sizeof address) != 0) {
    perror("cannot connect");
    return 2;
  }
  ptls_t *tls = ptls_new(&context, 0);
  ptls_set_server_name(tls, argv[5], 0);
  int error = exchange(fd, tls, argv[6]);
  if (error != 0) {
    fprintf(stderr, "the connection failed with Picotls error 0x%x\n", (unsigned)error);
  }
  ptls_free(tls);
  close(fd);

  printf("dual signatures: %d sent, %d accepted\n", /* LOOMA */
         (int)looma_picotls_count(adapter, LOOMA_PICOTLS_SENT_DUALS),
         (int)looma_picotls_count(adapter, LOOMA_PICOTLS_ACCEPTED_DUALS));
  looma_picotls_free(adapter); /* LOOMA */
  return error != 0;
}
