/* An auditable key-value store, as in the DSig paper: a client signs each request, the server
 * verifies and logs it before running it on Valkey or Redis, and a third party checks the log later
 * with nothing but certificates.
 *
 *   echo 'SET colour blue' | audit sign KEY CERT | audit serve CA CERT LOG VALKEY_SOCKET
 *   audit check CA CERT < LOG
 *
 * A pipe stands for the network. A request is the line "HEX_SIGNATURE COMMAND", and the log has the
 * server's time before that. The log shows that the client asked for each entry, but not that it
 * is complete or in order. The server refuses replays only for as long as it runs. */
#include <looma.h>

#include <hiredis.h>
#include <inttypes.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { MAX_WORDS = 64, MAX_COMMAND = 4096 };

static char line[32 + 2 * LOOMA_SIGNATURE_MAX_BYTES + MAX_COMMAND];
static uint8_t signature_bytes[LOOMA_SIGNATURE_MAX_BYTES];

static void require(bool ok, const char *cause) {
  if (!ok) {
    fprintf(stderr, "error: %s\n", cause);
    exit(2);
  }
}

static void check(looma_status status) {
  require(status == LOOMA_OK, looma_error());
}

static bool read_line(void) {
  if (fgets(line, sizeof line, stdin) == NULL) {
    return false;
  }
  char *end = strchr(line, '\n');
  require(end != NULL || feof(stdin), "a line is too long");
  if (end != NULL) {
    *end = '\0';
  }
  return true;
}

static looma_span span_of(const char *text) {
  return (looma_span){(const uint8_t *)text, strlen(text)};
}

/* Gives the command. If the request is malformed, so is the signature. */
static char *split_request(char *request, looma_span *signature) {
  size_t digits = strspn(request, "0123456789abcdef");
  bool ok = strchr(request, ' ') == request + digits && digits % 2 == 0 &&
            digits / 2 <= sizeof signature_bytes;
  *signature = (looma_span){signature_bytes, ok ? digits / 2 : 0};
  for (size_t i = 0; i < signature->length; i++) {
    const char pair[3] = {request[2 * i], request[2 * i + 1]};
    signature_bytes[i] = (uint8_t)strtoul(pair, NULL, 16);
  }
  return request + (ok ? digits + 1 : 0);
}

static int sign_requests(const char *key, const char *chain) {
  looma_identity *identity = NULL;
  looma_signer *signer = NULL;
  check(looma_identity_load(&identity, key, chain));
  check(looma_signer_new(&signer, identity, LOOMA_SUITE_SHA256_N32_W4));
  while (read_line()) {
    require(strlen(line) < MAX_COMMAND, "a command is too long");
    /* This client can wait for keys. One that cannot calls looma_signer_start, once. */
    check(looma_signer_refill(signer));
    /* A dual signature carries its batch's header, so an auditor needs no key record. */
    size_t length = 0;
    check(looma_sign(signer, (looma_span){0}, LOOMA_DUAL, span_of(line), signature_bytes,
                     sizeof signature_bytes, &length));
    for (size_t i = 0; i < length; i++) {
      printf("%02x", signature_bytes[i]);
    }
    printf(" %s\n", line);
  }
  looma_signer_free(signer);
  looma_identity_free(identity);
  return 0;
}

static void run(redisContext *store, char *command) {
  const char *words[MAX_WORDS + 1];
  int count = 0;
  while (count <= MAX_WORDS && (words[count] = strtok(count == 0 ? command : NULL, " ")) != NULL) {
    count++;
  }
  if (count == 0 || count > MAX_WORDS) {
    printf("a command has 1 to %d words\n", MAX_WORDS);
    return;
  }
  redisReply *reply = redisCommandArgv(store, count, words, NULL);
  require(reply != NULL, store->errstr);
  if (reply->type == REDIS_REPLY_INTEGER) {
    printf("%lld\n", reply->integer);
  } else {
    puts(reply->str != NULL ? reply->str : "(no text)");
  }
  freeReplyObject(reply);
}

static looma_status validate(looma_peer **client, looma_trust *trust, const looma_chain *chain,
                             uint64_t at) {
  size_t count = 0;
  const looma_span *certificates = looma_chain_certificates(chain, &count);
  return looma_trust_validate(trust, client, certificates, count, NULL, LOOMA_USAGE_ANY, at);
}

static uint64_t time_of_request(void *now) {
  return *(const uint64_t *)now;
}

static int serve(looma_trust *trust, const looma_chain *chain, const char *log_path,
                 const char *store_path) {
  FILE *log = fopen(log_path, "a");
  require(log != NULL, "cannot open the log");
  redisContext *store = redisConnectUnix(store_path);
  require(store != NULL && store->err == 0, "cannot connect to the store");
  uint64_t now = 0;
  looma_verifier *verifier = NULL;
  check(looma_verifier_new(&verifier, trust));
  looma_verifier_set_clock(verifier, time_of_request, &now); /* the very time that is logged */
  while (read_line()) {
    now = (uint64_t)time(NULL);
    looma_span signature;
    char *command = split_request(line, &signature);
    looma_peer *client = NULL;
    if (validate(&client, trust, chain, now) == LOOMA_OK &&
        looma_verify(verifier, client, span_of(command), signature) == LOOMA_OK) {
      require(fprintf(log, "%" PRIu64 " %s\n", now, line) > 0 && fflush(log) == 0 &&
                  fsync(fileno(log)) == 0,
              "cannot write the log");
      run(store, command);
    } else {
      printf("refused: %s\n", looma_error());
    }
    looma_peer_free(client);
  }
  looma_verifier_free(verifier);
  redisFree(store);
  return fclose(log) != 0;
}

typedef struct {
  uint8_t batch_id[LOOMA_BATCH_ID_BYTES];
  uint32_t index;
} key_id;

static int compare_keys(const void *a, const void *b) {
  return memcmp(a, b, sizeof(key_id));
}

/* looma_audit keeps no marks, so the auditor itself looks for a request that was logged twice. */
static bool is_first_use(looma_span signature) {
  static void *seen;
  key_id *key = malloc(sizeof *key);
  require(key != NULL, "out of memory");
  check(looma_signature_key_id(signature, key->batch_id, &key->index));
  key_id *const *node = tsearch(key, &seen, compare_keys);
  require(node != NULL, "out of memory");
  if (*node != key) {
    free(key);
    return false;
  }
  return true;
}

static int check_log(looma_trust *trust, const looma_chain *chain) {
  size_t entries = 0;
  while (read_line()) {
    entries++;
    char *request = NULL;
    uint64_t at = strtoull(line, &request, 10);
    looma_span signature;
    const char *command = split_request(request + (*request == ' '), &signature);
    looma_peer *client = NULL;
    bool good = validate(&client, trust, chain, at) == LOOMA_OK &&
                looma_audit(client, span_of(command), signature, at) == LOOMA_OK;
    looma_peer_free(client);
    if (!good || !is_first_use(signature)) {
      fprintf(stderr, "entry %zu: %s\n", entries, good ? "it repeats another" : looma_error());
      return 1;
    }
  }
  printf("the client signed all %zu entries\n", entries);
  return 0;
}

int main(int argc, char **argv) {
  setvbuf(stdout, NULL, _IOLBF, 0);
  if (argc == 4 && strcmp(argv[1], "sign") == 0) {
    return sign_requests(argv[2], argv[3]);
  }
  bool serves = argc == 6 && strcmp(argv[1], "serve") == 0;
  require(serves || (argc == 4 && strcmp(argv[1], "check") == 0),
          "usage: audit sign KEY CERT | serve CA CERT LOG VALKEY_SOCKET | check CA CERT");
  looma_trust *trust = NULL;
  looma_chain *chain = NULL;
  check(looma_trust_load(&trust, argv[2]));
  check(looma_chain_load(&chain, argv[3]));
  int result = serves ? serve(trust, chain, argv[4], argv[5]) : check_log(trust, chain);
  looma_chain_free(chain);
  looma_trust_free(trust);
  return result;
}
