/* A Picotls echo server on the loopback address, for one client at a time, each of which must show
 * a certificate. Both sides send dual signatures; docs/picotls.md adds hybrid mode. */
#include "echo.h"

static void serve(ptls_context_t *context, int fd) {
  ptls_t *tls = ptls_new(context, 1);
  ptls_buffer_t plaintext;
  ptls_buffer_init(&plaintext, "", 0);
  while (receive(fd, tls, &plaintext) == 0 &&
         (plaintext.off == 0 || send_data(fd, tls, plaintext.base, plaintext.off) == 0)) {
    plaintext.off = 0;
  }
  ptls_buffer_dispose(&plaintext);
  ptls_free(tls);
}

int main(int argc, char **argv) {
  if (argc != 5) {
    fputs("usage: echo_server KEY CERT CA PORT\n", stderr);
    return 2;
  }
  ptls_context_t context = plain_context();
  context.require_client_authentication = 1;
  looma_picotls *adapter = use_looma(&context, argv[1], argv[2], argv[3]); /* LOOMA */

  struct sockaddr_in address = loopback(argv[4]);
  socklen_t size = sizeof address;
  int listener = socket(AF_INET, SOCK_STREAM, 0);
  if (listener >= 0 && bind(listener, (struct sockaddr *)&address, size) == 0 &&
      listen(listener, 16) == 0 && getsockname(listener, (struct sockaddr *)&address, &size) == 0) {
    printf("listening on port %d\n", ntohs(address.sin_port));
    fflush(stdout);
    for (int fd = 0; (fd = accept(listener, NULL, NULL)) >= 0; close(fd)) {
      serve(&context, fd);
    }
  }
  perror("cannot listen");
  looma_picotls_free(adapter); /* LOOMA */
  return 2;
}
