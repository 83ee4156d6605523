# The KeyDist service, the event loops that it shares with the tunnel, and their libraries.

APP_SOURCES += $(wildcard verified-c/src/serve/*.c verified-c/src/keydist/server/*.c)
C_PINS += $(patsubst %,$(PINNED)/verified-c/deps/%.archive.toml,libevent sqlite hiredis)
C_INCLUDES += $(addprefix -isystem $(DEPS)/,libevent/src/include libevent/build/include \
  sqlite/src hiredis/src)
APP_ARCHIVES += $(DEPS)/libevent/build/lib/libevent.a $(DEPS)/sqlite/sqlite.a \
  $(DEPS)/hiredis/hiredis.a $(OBJ)/picotls-libcrypto.a

# For TLS to Valkey: Picotls's back end for libcrypto, on AWS-LC.
$(OBJ)/picotls-libcrypto/%.o: $(PICOTLS)/lib/%.c | c-dependencies
	@echo "  CC     $<"
	@mkdir -p $(@D)
	@$(COMPILE_THIRD_PARTY) -O1 -DPTLS_HAVE_LOG=0

$(OBJ)/picotls-libcrypto.a: $(patsubst %,$(OBJ)/picotls-libcrypto/%.o,openssl pembase64)
	@rm -f $@ && $(AR) rcs $@ $^

# $(call third-party-archive,SOURCES,FLAGS): built once for all variants, and for a quick build
# rather than for speed; a new pin deletes it with the sources.
define third-party-archive
@echo "  CC     $@"
@object=$@.$$$$.o && $(CC) -r -nostdlib -w -fPIC $(2) $(addprefix $(@D)/src/,$(1)) -o $$object && \
  $(AR) rcs $$object.a $$object && mv $$object.a $@ && rm $$object
endef

$(DEPS)/sqlite/sqlite.a: | c-dependencies
	$(call third-party-archive,sqlite3.c,-Og -DSQLITE_DQS=0 -DSQLITE_OMIT_LOAD_EXTENSION \
	  -DSQLITE_OMIT_JSON -DSQLITE_OMIT_DEPRECATED -DSQLITE_OMIT_SHARED_CACHE \
	  -DSQLITE_DEFAULT_MEMSTATUS=0)

$(DEPS)/hiredis/hiredis.a: | c-dependencies
	$(call third-party-archive,alloc.c async.c hiredis.c net.c read.c sds.c,-O1)

# The service's tests build their records with the Python peer, and talk through stock OpenSSL.
KEYDIST_TEST_NEEDS := $(patsubst %,$(PINNED)/verified-c/deps/%.conda.json,valkey redis) \
  $(OPENSSL_PIN) $(TEST_TOOLS)
test-commands: $(KEYDIST_TEST_NEEDS)
test-commands test-keydist test-tunnel: export PYTHONPATH := interop/src:verified-c/tests/support

.PHONY: test-keydist test-keydist-asan
test-keydist: $(OUT)/bin/looma $(KEYDIST_TEST_NEEDS) first-release
	LOOMA_BUILD=$(OUT) $(PYTEST) verified-c/tests/keydist $(PYTEST_FLAGS)

# test-commands runs them all. Those that mostly wait for another program are not repeated.
TESTS += test-keydist-asan
test-keydist-asan: test-c-asan $(KEYDIST_TEST_NEEDS)
	@$(MAKE) VARIANT=asan test-keydist \
	  PYTEST_FLAGS="-k 'not (redis or release or sentinel or test_keydist_health)' $(PYTEST_FLAGS)"
