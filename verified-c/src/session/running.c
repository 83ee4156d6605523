/* Starts a config's signers and endpoints, in a child of fork too, and rotates its identity. */
#include "base/error.h"
#include "base/system.h"
#include "session/config.h"
#include "signer/signer.h"
#include "x509/identity.h"

static looma_status make_signer(looma_signer **signer, const looma_config *config,
                                looma_identity *identity, uint16_t suite) {
  LOOMA_TRY(looma_signer_new(signer, identity, suite));
  LOOMA_TRY(looma_signer_set(*signer, LOOMA_SIGNER_LIFETIME, config->lifetime));
  LOOMA_TRY(looma_signer_set(*signer, LOOMA_SIGNER_CLOCK_SKEW, config->clock_skew));
  return config->has_height ? looma_signer_set(*signer, LOOMA_SIGNER_HEIGHT, config->height)
                            : looma_signer_set(*signer, LOOMA_SIGNER_FOLLOW_DEMAND, 1);
}

static looma_status make_keyring(looma_keyring **keyring, const looma_config *config,
                                 looma_identity *identity) {
  looma_signer *signers[LOOMA_CONFIG_MAX_SIGNERS] = {0};
  looma_status status = LOOMA_OK;
  for (size_t i = 0; status == LOOMA_OK && i < config->suites.count; i++) {
    status = make_signer(&signers[i], config, identity, config->suites.list[i]);
    if (status == LOOMA_OK && config->keyring != NULL && i < config->keyring->signer_count) {
      looma_signer_inherit_demand(signers[i], config->keyring->signers[i]);
    }
  }
  if (status == LOOMA_OK) {
    status = looma_keyring_new(keyring, identity, signers, config->suites.count);
  }
  for (size_t i = 0; i < config->suites.count; i++) {
    looma_signer_free(signers[i]);
  }
  return status;
}

/* Takes over the reference to `next`. */
static void replace_keyring(looma_config *config, looma_keyring *next) {
  looma_keyring_enter_service(next);
  pthread_mutex_lock(&config->keyring_lock);
  looma_keyring *old = config->keyring;
  config->keyring = next;
  pthread_mutex_unlock(&config->keyring_lock);
  looma_keyring_leave_service(old, true);
  looma_keyring_free(old);
}

static looma_status start_endpoint(looma_config *config, size_t index, looma_signer *signer) {
  looma_endpoint *endpoint = NULL;
  looma_status status = looma_endpoint_new(&endpoint, signer, config->verifier);
  for (size_t i = 0; status == LOOMA_OK && i < config->keydists.count; i++) {
    status = looma_endpoint_add_keydist(endpoint, config->keydists.items[i]);
  }
  for (size_t i = 0; status == LOOMA_OK && i < config->followed.count; i++) {
    status = looma_endpoint_follow(endpoint, config->followed.items[i]);
  }
  status = status != LOOMA_OK ? status : looma_endpoint_start(endpoint);
  if (status != LOOMA_OK) {
    looma_endpoint_free(endpoint);
    return status;
  }
  config->endpoints[index] = endpoint;
  return LOOMA_OK;
}

/* Starts it if it does not run yet. An endpoint that runs moves over to its new signer. */
static looma_status run_signer(looma_config *config, const looma_keyring *keyring, size_t index) {
  looma_signer *signer = keyring->signers[index];
  if (config->keydists.count != 0 && config->endpoints[index] == NULL) {
    return start_endpoint(config, index, signer);
  }
  return config->keydists.count != 0 && keyring != config->keyring
             ? looma_endpoint_rotate(config->endpoints[index], signer)
             : looma_signer_start(signer);
}

/* After a failure, every endpoint is with the signer that handshakes still use. */
static looma_status run(looma_config *config, const looma_keyring *keyring) {
  for (size_t i = 0; i < keyring->signer_count; i++) {
    looma_status status = run_signer(config, keyring, i);
    if (status != LOOMA_OK) {
      for (size_t moved = 0; moved < i; moved++) {
        if (keyring != config->keyring && config->endpoints[moved] != NULL) {
          looma_endpoint_rotate(config->endpoints[moved], config->keyring->signers[moved]);
        }
      }
      return status;
    }
  }
  return LOOMA_OK;
}

static looma_status start(looma_config *config) {
  const looma_keyring *keyring = config->keyring;
  size_t signer_count = config->makes_signers ? config->suites.count
                        : keyring == NULL     ? 0
                                              : keyring->signer_count;
  if (config->keydists.count != 0 && (keyring == NULL || config->verifier == NULL)) {
    return LOOMA_FAIL(LOOMA_ERROR_ARGUMENT,
                      "KeyDist needs a key, a certificate and CAs: its channel is mutual TLS");
  }
  if (config->keydists.count != 0 && signer_count == 0) {
    return LOOMA_FAIL(LOOMA_ERROR_ARGUMENT, "KeyDist has no use without a suite to sign with");
  }
  if (keyring != NULL && keyring->signer_count != signer_count) {
    looma_keyring *next = NULL;
    LOOMA_TRY(make_keyring(&next, config, keyring->identity));
    replace_keyring(config, next);
  }
  config->started = true;
  return config->keyring == NULL ? LOOMA_OK : run(config, config->keyring);
}

void looma_config_stop(looma_config *config) {
  for (size_t i = 0; i < LOOMA_CONFIG_MAX_SIGNERS; i++) {
    looma_endpoint_free(atomic_exchange(&config->endpoints[i], NULL));
  }
}

/* A child of fork has none of the threads, and may have inherited a lock that one of them held. */
static void leave_parent(looma_config *config) {
  if (config->process != looma_process()) {
    config->process = looma_process();
    pthread_mutex_init(&config->control, NULL);
    looma_config_stop(config);
  }
}

looma_status looma_config_start(looma_config *config) {
  leave_parent(config);
  pthread_mutex_lock(&config->control);
  looma_status status = start(config);
  pthread_mutex_unlock(&config->control);
  return status == LOOMA_OK ? looma_reload_start(config) : status;
}

static looma_status rotate(looma_config *config, looma_identity *identity,
                           looma_signer *const *signers, size_t signer_count) {
  if (config->keyring == NULL && (config->started || !config->makes_signers)) {
    return LOOMA_FAIL(LOOMA_ERROR_ARGUMENT, "there is no identity to replace");
  }
  if (config->makes_signers && signer_count != 0) {
    return LOOMA_FAIL(LOOMA_ERROR_ARGUMENT, "this config makes its own signers; give none");
  }
  if (!config->makes_signers && config->endpoints[0] != NULL &&
      signer_count != config->keyring->signer_count) {
    return LOOMA_FAIL(LOOMA_ERROR_ARGUMENT, "with KeyDist, give as many signers as there were");
  }
  if (config->makes_signers && identity != NULL) {
    LOOMA_TRY(looma_identity_check_dates(identity, "our chain", looma_system_clock(NULL),
                                         LOOMA_ISSUER_CLOCK_LEEWAY));
  }
  looma_keyring *next = NULL;
  LOOMA_TRY(config->makes_signers && config->started && identity != NULL
                ? make_keyring(&next, config, identity)
                : looma_keyring_new(&next, identity, signers, signer_count));
  looma_status status = config->started ? run(config, next) : LOOMA_OK;
  if (status != LOOMA_OK) {
    looma_keyring_free(next);
    return status;
  }
  replace_keyring(config, next);
  return LOOMA_OK;
}

looma_status looma_config_rotate(looma_config *config, looma_identity *identity,
                                 looma_signer *const *signers, size_t signer_count) {
  leave_parent(config);
  pthread_mutex_lock(&config->control);
  looma_status status = rotate(config, identity, signers, signer_count);
  pthread_mutex_unlock(&config->control);
  return status;
}
