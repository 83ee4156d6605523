/* An SSL's state: its session, and the stand-in for its certificates. */
#include "openssl/adapter.h"

#include <openssl/err.h>
#include <string.h>

static int data_index = -1;

static void forget_displaced(connection *self) {
  while (self->displaced_count != 0) {
    own_certificate *own = &self->displaced[--self->displaced_count];
    X509_free(own->certificate);
    EVP_PKEY_free(own->key);
    sk_X509_pop_free(own->chain, X509_free);
  }
  self->stand_in = NULL;
  self->code_point = 0;
}

static void forget_handshake(connection *self) {
  looma_session_free(self->session);
  identity_free(self->identity);
  free(self->client_hint);
  self->session = NULL;
  self->identity = NULL;
  self->client_hint = NULL;
  self->client_sent_hint = false;
  self->peer_key_type = NULL;
}

connection *connection_ref(connection *self) {
  self->references++;
  return self;
}

void connection_free(connection *self) {
  if (self != NULL && --self->references == 0) {
    free(self);
  }
}

static void on_ssl_free(void *ssl, void *data, CRYPTO_EX_DATA *all, int index, long number,
                        void *argument) {
  (void)ssl, (void)all, (void)index, (void)number, (void)argument;
  connection *self = data;
  if (self != NULL) {
    forget_displaced(self);
    forget_handshake(self);
    self->ssl = NULL;
    connection_free(self);
  }
}

static int on_ssl_dup(CRYPTO_EX_DATA *to, const CRYPTO_EX_DATA *from, void **data, int index,
                      long number, void *argument) {
  (void)to, (void)from, (void)index, (void)number, (void)argument;
  *data = NULL;
  return 1;
}

bool connections_init(void) {
  data_index = SSL_get_ex_new_index(0, NULL, NULL, on_ssl_dup, on_ssl_free);
  return data_index >= 0;
}

connection *connection_of(SSL *ssl, bool make) {
  connection *self = SSL_get_ex_data(ssl, data_index);
  if (self == NULL) {
    self = make ? calloc(1, sizeof *self) : NULL;
    if (self == NULL || !SSL_set_ex_data(ssl, data_index, self)) {
      free(self);
      return NULL;
    }
    self->references = 1;
    self->ssl = ssl;
  }
  /* After SSL_clear, the same object makes another handshake. */
  uint8_t random[SSL3_RANDOM_SIZE];
  SSL_get_client_random(ssl, random, sizeof random);
  if (memcmp(random, self->client_random, sizeof random) != 0) {
    memcpy(self->client_random, random, sizeof random);
    connection_uninstall(self);
    forget_handshake(self);
  }
  return self;
}

static own_certificate current_certificate(SSL *ssl) {
  own_certificate own = {SSL_get_certificate(ssl), SSL_get_privatekey(ssl), NULL};
  SSL_get0_chain_certs(ssl, &own.chain);
  return own;
}

/* The first with an ML-DSA key; borrowed. */
static bool find_own_certificate(SSL *ssl, own_certificate *own) {
  X509 *selected = SSL_get_certificate(ssl);
  bool found = false;
  for (long more = SSL_set_current_cert(ssl, SSL_CERT_SET_FIRST); more == 1 && !found;
       more = SSL_set_current_cert(ssl, SSL_CERT_SET_NEXT)) {
    *own = current_certificate(ssl);
    found = ml_dsa_name(own->key) != NULL;
  }
  if (selected != NULL) {
    SSL_select_current_cert(ssl, selected);
  }
  if (found && own->chain == NULL) {
    SSL_CTX_get_extra_chain_certs_only(SSL_get_SSL_CTX(ssl), &own->chain);
  }
  return found;
}

looma_session *connection_session(connection *self) {
  if (self->identity != NULL) {
    return self->session;
  }
  own_certificate own;
  ERR_set_mark();
  self->identity = identity_for(find_own_certificate(self->ssl, &own) ? &own : NULL);
  ERR_pop_to_mark();
  unsigned flags = LOOMA_SESSION_STACK_CERTIFIES |
                   (SSL_is_server(self->ssl) ? LOOMA_SESSION_SERVER : 0) |
                   (settings_name_a_keydist() ? LOOMA_SESSION_HINTS : 0);
  if (self->identity != NULL) {
    looma_session_new(&self->session, identity_config(self->identity), flags, self->ssl);
  }
  return self->session;
}

static bool use(SSL *ssl, const own_certificate *own) {
  return SSL_use_cert_and_key(ssl, own->certificate, own->key, own->chain, 1);
}

void connection_uninstall(connection *self) {
  if (self->displaced_count != 0 && (self->stand_in == NULL || /* else the application set others */
                                     SSL_get_certificate(self->ssl) == self->stand_in)) {
    SSL_certs_clear(self->ssl);
    for (size_t i = 0; i < self->displaced_count; i++) {
      use(self->ssl, &self->displaced[i]);
    }
  }
  forget_displaced(self);
}

/* With no other certificate left, OpenSSL chooses our scheme whatever either side prefers. */
bool connection_install(connection *self, const key_type *type) {
  SSL *ssl = self->ssl;
  own_certificate stand_in = {.certificate = identity_stand_in(self->identity, type)};
  bool is_ours = false;
  for (long more = SSL_set_current_cert(ssl, SSL_CERT_SET_FIRST);
       more == 1 && self->displaced_count < MAX_OWN_CERTIFICATES && stand_in.certificate != NULL;
       more = SSL_set_current_cert(ssl, SSL_CERT_SET_NEXT)) {
    own_certificate *own = &self->displaced[self->displaced_count++];
    *own = current_certificate(ssl);
    X509_up_ref(own->certificate);
    EVP_PKEY_up_ref(own->key);
    own->chain = own->chain == NULL ? NULL : X509_chain_up_ref(own->chain);
    if (X509_cmp(own->certificate, stand_in.certificate) == 0) {
      is_ours = true;
      stand_in.chain = own->chain;
    }
  }
  bool installed =
      is_ours &&
      make_stand_in(&stand_in.key, type,
                    EVP_PKEY_get_security_bits(X509_get0_pubkey(stand_in.certificate)), self);
  if (installed) {
    SSL_certs_clear(ssl);
    installed = use(ssl, &stand_in);
  }
  EVP_PKEY_free(stand_in.key);
  if (!installed) {
    connection_uninstall(self);
    return false;
  }
  self->stand_in = stand_in.certificate;
  self->code_point = (uint16_t)type->code_point;
  return true;
}
