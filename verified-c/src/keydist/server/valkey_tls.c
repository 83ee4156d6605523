/* TLS 1.3 under hiredis, whose own needs a libssl. A store has ordinary certificates, RSA or
 * ECDSA, so these are checked by Picotls's own back end for libcrypto. */
#include <errno.h>
#include <openssl/mem.h>
#include <openssl/x509.h>
#include <picotls/openssl.h>
#include <sds.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/file.h"
#include "keydist/server/valkey.h"
#include "keydist/wire/channel.h"
#include "keydist/wire/crypto.h"
#include "x509/bundle.h"
#include "x509/certificate.h"

struct valkey_tls {
  ptls_context_t context;
  ptls_key_exchange_algorithm_t *exchanges[3];
  ptls_openssl_verify_certificate_t verifying;
  ptls_openssl_override_verify_certificate_t explaining;
  ptls_openssl_sign_certificate_t signing;
  ptls_iovec_t chain[LOOMA_CHAIN_MAX_CERTIFICATES];
  redisContextFuncs functions;
};

typedef struct tls_link {
  ptls_t *tls;
  ptls_buffer_t output, plaintext;
  const char *cause;
} tls_link;

static bool fail(redisContext *connection, const char *cause) {
  connection->err = REDIS_ERR_IO;
  snprintf(connection->errstr, sizeof connection->errstr, "%s", cause);
  return false;
}

static bool check(redisContext *connection, int result) {
  const tls_link *link = connection->privctx;
  if (result == 0 || result == PTLS_ERROR_IN_PROGRESS) {
    return true;
  }
  char text[sizeof connection->errstr];
  if (link->cause != NULL) {
    snprintf(text, sizeof text, "its certificate is refused: %s; check --store-ca", link->cause);
  } else if (result == PTLS_ALERT_TO_PEER_ERROR(PTLS_ALERT_CLOSE_NOTIFY)) {
    snprintf(text, sizeof text, "it closed the connection");
  } else if (PTLS_ERROR_GET_CLASS(result) == PTLS_ERROR_CLASS_PEER_ALERT) {
    snprintf(text, sizeof text, "it sent TLS alert %d; check --store-cert and --store-key",
             PTLS_ERROR_TO_ALERT(result));
  } else {
    snprintf(text, sizeof text, "it does not speak TLS 1.3 (Picotls error %d)", result);
  }
  return fail(connection, text);
}

static bool fail_io(redisContext *connection) {
  return fail(connection, errno == EAGAIN ? "it does not answer over TLS" : strerror(errno));
}

/* hiredis has given the socket its timeouts. */
static bool flush(redisContext *connection) {
  ptls_buffer_t *output = &((tls_link *)connection->privctx)->output;
  for (size_t done = 0; done < output->off;) {
    ssize_t sent = send(connection->fd, output->base + done, output->off - done, MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) {
      return fail_io(connection);
    }
    done += sent < 0 ? 0 : (size_t)sent;
  }
  output->off = 0;
  return true;
}

static bool receive(redisContext *connection) {
  tls_link *link = connection->privctx;
  uint8_t input[16384];
  ssize_t length = TEMP_FAILURE_RETRY(recv(connection->fd, input, sizeof input, 0));
  if (length <= 0) {
    return length == 0 ? fail(connection, "it closed the connection") : fail_io(connection);
  }
  for (size_t at = 0, taken; at < (size_t)length; at += taken) {
    taken = (size_t)length - at;
    if (!check(connection,
               ptls_handshake_is_complete(link->tls)
                   ? ptls_receive(link->tls, &link->plaintext, input + at, &taken)
                   : ptls_handshake(link->tls, &link->output, input + at, &taken, NULL))) {
      return false;
    }
  }
  return true;
}

static ssize_t read_plaintext(redisContext *connection, char *data, size_t capacity) {
  ptls_buffer_t *plaintext = &((tls_link *)connection->privctx)->plaintext;
  while (plaintext->off == 0) {
    if (!receive(connection)) {
      return -1;
    }
  }
  size_t length = plaintext->off < capacity ? plaintext->off : capacity;
  memcpy(data, plaintext->base, length);
  channel_drop(plaintext, length);
  return (ssize_t)length;
}

static ssize_t write_plaintext(redisContext *connection) {
  tls_link *link = connection->privctx;
  size_t length = sdslen(connection->obuf);
  return check(connection, ptls_send(link->tls, &link->output, connection->obuf, length)) &&
                 flush(connection)
             ? (ssize_t)length
             : -1;
}

static void free_link(void *context) {
  tls_link *link = context;
  if (link->tls != NULL) {
    ptls_free(link->tls);
  }
  ptls_buffer_dispose(&link->output);
  ptls_buffer_dispose(&link->plaintext);
  free(link);
}

bool valkey_tls_start(valkey_tls *self, redisContext *connection, const char *host) {
  tls_link *link = calloc(1, sizeof *link);
  if (link == NULL) {
    return fail(connection, "out of memory");
  }
  ptls_buffer_init(&link->output, "", 0);
  ptls_buffer_init(&link->plaintext, "", 0);
  self->functions = (redisContextFuncs){.close = connection->funcs->close,
                                        .free_privctx = free_link,
                                        .read = read_plaintext,
                                        .write = write_plaintext};
  connection->funcs = &self->functions;
  connection->privctx = link;
  link->tls = ptls_new(&self->context, false);
  if (link->tls == NULL || ptls_set_server_name(link->tls, host, 0) != 0) {
    return fail(connection, "out of memory");
  }
  *ptls_get_data_ptr(link->tls) = link;
  bool ok = check(connection, ptls_handshake(link->tls, &link->output, NULL, NULL, NULL));
  while (ok && !ptls_handshake_is_complete(link->tls)) {
    ok = flush(connection) && receive(connection);
  }
  return ok;
}

static int explain(ptls_openssl_override_verify_certificate_t *callback, ptls_t *tls, int result,
                   int x509_error, X509 *certificate, STACK_OF(X509) * chain) {
  (void)callback, (void)certificate, (void)chain;
  tls_link *link = *ptls_get_data_ptr(tls);
  link->cause = result != 0 ? X509_verify_cert_error_string(x509_error) : NULL;
  return result;
}

static bool read_each(const char *path, const char *option, looma_item_kind kind,
                      looma_item_fn visit, void *context) {
  looma_bundle file = {.name = path};
  looma_status status = looma_file_read(&file.contents, path, LOOMA_FILE_MAX_BYTES);
  if (status == LOOMA_OK) {
    status = looma_bundle_each(file, kind, visit, context);
    looma_file_free(file.contents);
  }
  return status == LOOMA_OK || store_fail("%s; check %s", looma_error(), option);
}

static looma_status add_ca(void *cas, const char *file, looma_span der) {
  X509 *ca = NULL;
  LOOMA_TRY(looma_certificate_read(&ca, file, der));
  bool added = X509_STORE_add_cert(cas, ca) == 1;
  X509_free(ca);
  return added ? LOOMA_OK : LOOMA_FAIL_MEMORY();
}

static bool load_cas(valkey_tls *self, const char *path) {
  X509_STORE *cas = X509_STORE_new();
  bool ok = cas != NULL ? read_each(path, "--store-ca", LOOMA_ITEM_CERTIFICATE, add_ca, cas)
                        : store_fail("out of memory");
  ok = ok && (ptls_openssl_init_verify_certificate(&self->verifying, cas) == 0 ||
              store_fail("out of memory"));
  X509_STORE_free(cas);
  self->explaining.cb = explain;
  self->verifying.override_callback = &self->explaining;
  return ok;
}

static looma_status take_key(void *context, const char *file, looma_span der) {
  valkey_tls *self = context;
  if (self->signing.key != NULL) {
    return LOOMA_FAIL(LOOMA_ERROR_ARGUMENT, "%s holds more than one key", file);
  }
  EVP_PKEY *key = d2i_AutoPrivateKey(NULL, &der.data, (long)der.length);
  bool usable = key != NULL && ptls_openssl_init_sign_certificate(&self->signing, key) == 0;
  EVP_PKEY_free(key);
  return usable ? LOOMA_OK : LOOMA_FAIL(LOOMA_ERROR_ARGUMENT, "%s is no RSA or ECDSA key", file);
}

static looma_status add_to_chain(void *context, const char *file, looma_span der) {
  valkey_tls *self = context;
  size_t *count = &self->context.certificates.count;
  if (*count == LOOMA_CHAIN_MAX_CERTIFICATES) {
    return LOOMA_FAIL(LOOMA_ERROR_LIMIT, "%s has over %zu certificates", file, *count);
  }
  X509 *certificate = NULL;
  LOOMA_TRY(looma_certificate_read(&certificate, file, der));
  bool fits = *count > 0 || X509_check_private_key(certificate, self->signing.key) == 1;
  int length = fits ? i2d_X509(certificate, &self->chain[*count].base) : 0;
  X509_free(certificate);
  if (length <= 0) {
    return fits ? LOOMA_FAIL_MEMORY()
                : LOOMA_FAIL(LOOMA_ERROR_ARGUMENT,
                             "%s does not start with the certificate of --store-key", file);
  }
  self->chain[(*count)++].len = (size_t)length;
  return LOOMA_OK;
}

static bool load_identity(valkey_tls *self, const keydist_options *options) {
  self->context.certificates.list = self->chain;
  self->context.sign_certificate = &self->signing.super;
  return read_each(options->store_key, "--store-key", LOOMA_ITEM_PRIVATE_KEY, take_key, self) &&
         read_each(options->store_cert, "--store-cert", LOOMA_ITEM_CERTIFICATE, add_to_chain, self);
}

valkey_tls *valkey_tls_new(const keydist_options *options) {
  if (options->store_ca == NULL || (options->store_cert == NULL) != (options->store_key == NULL)) {
    looma_set_error("a store with TLS needs --store-ca, and --store-cert and --store-key "
                    "together or not at all");
    return NULL;
  }
  valkey_tls *self = malloc(sizeof *self);
  if (self == NULL) {
    looma_set_error("out of memory");
    return NULL;
  }
  *self = (valkey_tls){.context = {.random_bytes = tls_random_bytes,
                                   .get_time = &ptls_get_time,
                                   .key_exchanges = self->exchanges,
                                   .cipher_suites = tls_cipher_suites(NULL),
                                   .verify_certificate = &self->verifying.super},
                       .exchanges = {tls_key_exchange(PTLS_GROUP_X25519MLKEM768),
                                     tls_key_exchange(PTLS_GROUP_X25519), NULL}};
  if (!load_cas(self, options->store_ca) ||
      (options->store_cert != NULL && !load_identity(self, options))) {
    valkey_tls_free(self);
    return NULL;
  }
  return self;
}

void valkey_tls_free(valkey_tls *self) {
  if (self == NULL) {
    return;
  }
  for (size_t i = 0; i < self->context.certificates.count; i++) {
    OPENSSL_free(self->chain[i].base);
  }
  ptls_openssl_dispose_sign_certificate(&self->signing);
  ptls_openssl_dispose_verify_certificate(&self->verifying);
  free(self);
}
