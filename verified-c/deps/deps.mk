# The C libraries that every part uses.

AWS_LC := $(DEPS)/aws-lc
LIBOQS := $(DEPS)/liboqs
HACL := $(DEPS)/hacl/src
CMOCKA := $(DEPS)/cmocka
CMOCKA_PIN := $(PINNED)/verified-c/deps/cmocka.conda.json
PICOTLS ?= $(DEPS)/picotls/src

C_PINS += $(patsubst %,$(PINNED)/verified-c/deps/%.archive.toml,aws-lc liboqs hacl picotls)
C_INCLUDES += $(addprefix -isystem ,$(AWS_LC)/src/include \
  $(AWS_LC)/src/crypto/fipsmodule/ml_dsa $(LIBOQS)/build/include \
  $(PICOTLS)/include $(CMOCKA)/include verified-c/deps/hacl \
  $(HACL)/include $(HACL)/vale/include $(HACL)/karamel/include $(HACL)/karamel/krmllib/dist/minimal)
LIB_ARCHIVES += $(OBJ)/libhacl.a $(LIBOQS)/build/lib/liboqs.a $(AWS_LC)/build/crypto/libcrypto.a

# Make learns from this that a file under build/deps appears once the pins are installed.
$(DEPS)/%.a: | c-dependencies ;

HACL_FILES := $(patsubst %,src/%.c,EverCrypt_AutoConfig2 EverCrypt_Hash EverCrypt_AEAD \
  EverCrypt_Chacha20Poly1305 Hacl_Chacha20Poly1305_32 Hacl_Chacha20 Hacl_Poly1305_32 \
  Hacl_Hash_SHA2 Lib_Memzero0)
ifeq ($(firstword $(subst -, ,$(shell $(CC) -dumpmachine 2>/dev/null))),x86_64)
HACL_FILES += $(patsubst %,vale/src/%-x86_64-linux.S,cpuid sha256 aesgcm)
endif
HACL_OBJECTS := $(HACL_FILES:%=$(OBJ)/hacl/%.o)

$(HACL_FILES:%=$(HACL)/%): | c-dependencies ;

# EverCrypt_Hash.c refers to every hash of HACL*; the unused sections are dropped below.
$(HACL_OBJECTS): $(OBJ)/hacl/%.o: $(HACL)/%
	@echo "  CC     $<"
	@mkdir -p $(@D)
	@$(filter-out -fsanitize=% -std=c11,$(COMPILE_THIRD_PARTY)) -Wa,--noexecstack

HACL_ENTRY_POINTS := EverCrypt_AutoConfig2_init EverCrypt_AutoConfig2_has_shaext \
  EverCrypt_AutoConfig2_disable_shaext EverCrypt_Hash_update_multi_256 \
  Hacl_SHA2_Scalar32_sha256_update_nblocks Hacl_Streaming_SHA2_hash_256 \
  Hacl_Streaming_SHA2_init_256 Hacl_Streaming_SHA2_update_256 Hacl_Streaming_SHA2_finish_256 \
  EverCrypt_AEAD_create_in EverCrypt_AEAD_encrypt EverCrypt_AEAD_decrypt EverCrypt_AEAD_free

$(OBJ)/libhacl.a: $(HACL_OBJECTS) verified-c/deps/deps.mk
	@$(CC) -r -nostdlib -Wl,--gc-sections $(HACL_ENTRY_POINTS:%=-Wl,-u,%) $(HACL_OBJECTS) \
	  -o $(OBJ)/hacl.o
	@$(OBJCOPY) --strip-unneeded $(OBJ)/hacl.o
	@rm -f $@ && $(AR) rcs $@ $(OBJ)/hacl.o
