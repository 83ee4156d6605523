/* What the echo server and client share: Picotls on OpenSSL, and blocking I/O. The lines that a
 * Picotls program gains for Looma are marked LOOMA, here and in the two programs. */
#ifndef ECHO_H
#define ECHO_H

#include <looma_picotls.h> /* LOOMA */

#include <arpa/inet.h>
#include <picotls/openssl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

static inline void check(looma_status status) {
  if (status != LOOMA_OK) {
    fprintf(stderr, "error: %s\n", looma_error());
    exit(2);
  }
}

/* LOOMA: this stands where a program would load its certificate, key and CAs into the context. */
static inline looma_picotls *use_looma(ptls_context_t *context, const char *key, const char *chain,
                                       const char *ca) {
  looma_identity *identity = NULL;
  looma_signer *signer = NULL;
  looma_trust *trust = NULL;
  looma_verifier *verifier = NULL;
  looma_picotls *adapter = NULL;
  check(looma_identity_load(&identity, key, chain));
  check(looma_signer_new(&signer, identity, LOOMA_SUITE_SHA256_N32_W4));
  check(looma_signer_start(signer));
  check(looma_trust_load(&trust, ca));
  check(looma_verifier_new(&verifier, trust));
  check(looma_picotls_install(&adapter, context, verifier, identity, &signer, 1));
  /* The adapter holds its own references. */
  looma_verifier_free(verifier);
  looma_trust_free(trust);
  looma_signer_free(signer);
  looma_identity_free(identity);
  return adapter;
}

static inline ptls_context_t plain_context(void) {
  static ptls_key_exchange_algorithm_t *groups[] = {&ptls_openssl_x25519, NULL};
  return (ptls_context_t){.max_buffer_size =
                              (LOOMA_CHAIN_MAX_CERTIFICATES + 1) * LOOMA_CERTIFICATE_MAX_BYTES,
                          .random_bytes = ptls_openssl_random_bytes,
                          .get_time = &ptls_get_time,
                          .key_exchanges = groups,
                          .cipher_suites = ptls_openssl_cipher_suites};
}

static inline struct sockaddr_in loopback(const char *port) {
  return (struct sockaddr_in){.sin_family = AF_INET,
                              .sin_port = htons((uint16_t)strtoul(port, NULL, 10)),
                              .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
}

/* Sends and releases `output`, and gives the first error. */
static inline int flush(int fd, ptls_buffer_t *output, int error) {
  bool sent = send(fd, output->base, output->off, MSG_NOSIGNAL) == (ssize_t)output->off;
  ptls_buffer_dispose(output);
  return error == 0 && !sent ? PTLS_ERROR_LIBRARY : error;
}

static inline int send_data(int fd, ptls_t *tls, const void *data, size_t length) {
  ptls_buffer_t output;
  ptls_buffer_init(&output, "", 0);
  return flush(fd, &output, ptls_send(tls, &output, data, length));
}

/* Reads once from the socket: that advances the handshake, or adds to `plaintext`, or both. */
static inline int receive(int fd, ptls_t *tls, ptls_buffer_t *plaintext) {
  uint8_t input[16384];
  ssize_t got = recv(fd, input, sizeof input, 0);
  int error = got > 0 ? 0 : PTLS_ERROR_LIBRARY;
  for (size_t at = 0, taken = 0; error == 0 && at < (size_t)got; at += taken) {
    taken = (size_t)got - at;
    ptls_buffer_t output;
    ptls_buffer_init(&output, "", 0);
    error = ptls_handshake_is_complete(tls)
                ? ptls_receive(tls, plaintext, input + at, &taken)
                : ptls_handshake(tls, &output, input + at, &taken, NULL);
    error = flush(fd, &output, error == PTLS_ERROR_IN_PROGRESS ? 0 : error);
  }
  return error;
}

#endif
