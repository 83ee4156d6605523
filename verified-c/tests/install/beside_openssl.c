/* Uses the installed library and OpenSSL in one process, each on the same certificate. If either
 * reached the other's X509 functions, which have the same names, it would fail or crash. */
#include <looma.h>

#include <openssl/crypto.h>
#include <openssl/pem.h>
#include <stdio.h>

int main(void) {
  looma_trust *trust = NULL;
  looma_chain *chain = NULL;
  looma_peer *peer = NULL;
  size_t count = 0;
  if (looma_trust_load(&trust, "ca.crt") != LOOMA_OK ||
      looma_chain_load(&chain, "server.crt") != LOOMA_OK) {
    return 1;
  }
  const looma_span *certificates = looma_chain_certificates(chain, &count);
  const unsigned char *der = certificates[0].data;
  X509 *parsed = d2i_X509(NULL, &der, (long)certificates[0].length);
  if (parsed == NULL || looma_trust_validate(trust, &peer, certificates, count, "server",
                                             LOOMA_USAGE_TLS_SERVER, LOOMA_NOW) != LOOMA_OK) {
    return 1;
  }
  char subject[64];
  printf("%s\n%s\n%s\n%s\n", looma_version(), looma_peer_name(peer, 0),
         OpenSSL_version(OPENSSL_VERSION),
         X509_NAME_oneline(X509_get_subject_name(parsed), subject, sizeof subject));
  X509_free(parsed);
  looma_peer_free(peer);
  looma_chain_free(chain);
  looma_trust_free(trust);
  return 0;
}
