/* LOOMA_PICOTLS_PLAIN's offer. The copy of the context is in use for as little of a call as can be,
 * because an application may find its own state from the context's address. */
#include "picotls/adapter.h"

/* Whoever has the shared context's callback now, ourselves or a wrapper of ours, verifies. */
static int verify_as_shared(ptls_verify_certificate_t *self, ptls_t *tls, const char *server_name,
                            looma_verify_sign_fn *verify_sign, void **verify_context,
                            ptls_iovec_t *certificates, size_t count) {
  ptls_context_t *shared = CONTAINER_OF(self, looma_plain_context, verify_certificate)->shared;
  ptls_set_context(tls, shared);
  return shared->verify_certificate->cb(shared->verify_certificate, tls, server_name, verify_sign,
                                        verify_context, certificates, count);
}

static bool lists(looma_schemes schemes, uint16_t scheme) {
  while (schemes.count != 0 && schemes.list[schemes.count - 1] != scheme) {
    schemes.count--;
  }
  return schemes.count != 0;
}

void looma_plain_enter(looma_picotls_connection *connection) {
  if (connection->mode != LOOMA_PICOTLS_PLAIN) {
    return;
  }
  ptls_context_t *shared = ptls_get_context(connection->tls);
  const looma_picotls *adapter = looma_picotls_of(shared);
  if (adapter == NULL || shared->verify_certificate == NULL) {
    return;
  }
  looma_schemes all = looma_config_offer(adapter->config, false);
  looma_schemes kept = looma_config_offer(adapter->config, true);
  looma_plain_context *plain = connection->plain;
  size_t count = 0;
  for (const uint16_t *scheme = shared->verify_certificate->algos;
       *scheme != UINT16_MAX && count < LOOMA_MAX_OFFERED; scheme++) {
    if (lists(kept, *scheme) || !lists(all, *scheme)) {
      plain->offered[count++] = *scheme;
    }
  }
  plain->offered[count] = UINT16_MAX;
  plain->verify_certificate = (ptls_verify_certificate_t){verify_as_shared, plain->offered};
  plain->shared = shared;
  plain->copy = *shared;
  plain->copy.verify_certificate = &plain->verify_certificate;
  ptls_set_context(connection->tls, &plain->copy);
}

void looma_plain_leave(looma_picotls_connection *connection) {
  if (connection->plain->shared != NULL &&
      ptls_get_context(connection->tls) == &connection->plain->copy) {
    ptls_set_context(connection->tls, connection->plain->shared);
  }
}
