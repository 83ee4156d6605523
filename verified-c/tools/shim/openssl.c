/* The back end of looma-shim-openssl: Picotls's own binding, on stock OpenSSL. */
#include "base/error.h"
#include "keydist/wire/crypto.h"

#include <stdarg.h>
#include <stdio.h>

/* As in picotls/openssl.h, which needs OpenSSL's headers where this tree has AWS-LC's. */
extern ptls_key_exchange_algorithm_t ptls_openssl_x25519, ptls_openssl_x25519mlkem768;
extern ptls_key_exchange_algorithm_t ptls_openssl_secp256r1, ptls_openssl_secp384r1;
extern ptls_cipher_suite_t *ptls_openssl_cipher_suites[];
void ptls_openssl_random_bytes(void *output, size_t length);

void tls_random_bytes(void *output, size_t length) {
  ptls_openssl_random_bytes(output, length);
}

ptls_key_exchange_algorithm_t *tls_key_exchange(uint16_t id) {
  if (id == PTLS_GROUP_SECP256R1 || id == PTLS_GROUP_SECP384R1) {
    return id == PTLS_GROUP_SECP256R1 ? &ptls_openssl_secp256r1 : &ptls_openssl_secp384r1;
  }
  return id == PTLS_GROUP_X25519 ? &ptls_openssl_x25519 : &ptls_openssl_x25519mlkem768;
}

ptls_cipher_suite_t **tls_cipher_suites(const char *name) {
  return name == NULL ? ptls_openssl_cipher_suites : NULL;
}

/* For our own copy of base/tcp.c: liblooma hides this function. */
void looma_set_error(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  vfprintf(stderr, format, arguments);
  va_end(arguments);
  fputc('\n', stderr);
}
