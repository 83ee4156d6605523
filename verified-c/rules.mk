# The C library, the command and their tests.
#
# VARIANT=asan or tsan builds the same things with sanitizers under build/$(VARIANT)/.
# A folder joins in through a *.mk of its own, which may add to:
#   LIB_SOURCES, LIB_ARCHIVES   liblooma, and the third-party archives hidden inside it
#   APP_SOURCES, APP_ARCHIVES   code that only the command and the tests link
#   C_INCLUDES, C_PINS          header folders, and the pins that must be installed first
#   C_PROGRAMS                  further programs for `make`, made with $(call program,...)

VARIANT ?= release
OUT := $(if $(filter release,$(VARIANT)),build,build/$(VARIANT))
OBJ := $(OUT)/obj
VERSION := $(shell sed -n 's/^.define LOOMA_VERSION "\(.*\)"/\1/p' verified-c/include/looma.h)
SONAME := liblooma.so.0
OBJCOPY ?= objcopy

CFLAGS ?= $(if $(filter release,$(VARIANT)),-O3 -g,-O1 -g1)
# .ci/run sets it to -Werror. A user's newer compiler should not stop at a new warning.
WERROR ?=
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wformat=2
SANITIZE_asan := -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
SANITIZE_tsan := -fsanitize=thread
SANITIZE := $(SANITIZE_$(VARIANT))
C_BASE_FLAGS = -std=c11 -D_GNU_SOURCE -pthread -fPIC -fvisibility=hidden -fstack-protector-strong \
  -ffunction-sections -fdata-sections $(SANITIZE) $(C_INCLUDES)
COMPILE = $(CC) $(C_BASE_FLAGS) $(WARNINGS) $(WERROR) $(CPPFLAGS) $(CFLAGS) -MMD -MP -c $< -o $@
COMPILE_THIRD_PARTY = $(CC) $(C_BASE_FLAGS) -w $(CPPFLAGS) $(CFLAGS) -c $< -o $@
LINK_FLAGS = -pthread -Wl,--gc-sections -Wl,-z,relro,-z,now,-z,noexecstack $(SANITIZE) $(LDFLAGS)

objects = $(patsubst %.c,$(OBJ)/%.o,$(1))

LIB_SOURCES := $(wildcard $(patsubst %,verified-c/src/%/*.c,hash core base x509 signer verifier \
  session keydist/wire))
LIB_ARCHIVES :=
APP_SOURCES :=
APP_ARCHIVES :=
C_INCLUDES := $(addprefix -Iverified-c/,include src adapters tools)
C_PINS :=
C_PROGRAMS :=

# Our own objects with every symbol visible, for the programs and tests of this tree.
INTERNAL := $(OBJ)/internal.a

# $(call program,PATH,SOURCES[,MORE LINK FLAGS])
define program
$(1): $(call objects,$(2)) $(INTERNAL)
	@echo "  LINK   $$@"
	@mkdir -p $$(@D)
	@$$(CC) $(call objects,$(2)) $(3) -Wl,--start-group $(INTERNAL) $$(APP_ARCHIVES) \
	  $$(LIB_ARCHIVES) -Wl,--end-group -lm -ldl $$(LINK_FLAGS) -o $$@
endef

include verified-c/deps/deps.mk
include $(filter-out verified-c/deps/%,$(wildcard $(patsubst %,verified-c/%/*.mk,src/keydist/* \
  adapters/* tools/* *)))

.PHONY: library c-dependencies
all: library $(C_PROGRAMS) ## Build the libraries and the command
library: $(OUT)/lib/liblooma.a $(OUT)/lib/liblooma.so

c-dependencies: $(C_PINS)

$(OBJ)/%.o: %.c | c-dependencies
	@echo "  CC     $<"
	@mkdir -p $(@D)
	@$(COMPILE)

# Unoptimised, a kernel's frame is deeper than looma_scrub_stack wipes, and secrets stay in it.
ifeq ($(filter -O -O1 -O2 -O3 -Os,$(lastword $(filter -O%,$(CFLAGS)))),)
$(call objects,$(wildcard verified-c/src/hash/*.c)) $(HACL_OBJECTS): override CFLAGS += -O2
endif

$(INTERNAL): $(call objects,$(LIB_SOURCES) $(APP_SOURCES)) $(LIB_ARCHIVES) $(APP_ARCHIVES)
	@rm -f $@ && $(AR) rcs $@ $(filter %.o,$^)

# One object in which only the public looma_ names are global. So the AWS-LC inside meets no other
# libcrypto in the same process, whether the library is linked statically or dynamically.
$(OBJ)/liblooma.o: $(call objects,$(LIB_SOURCES)) $(LIB_ARCHIVES)
	@$(CC) -r -nostdlib -Wl,--force-group-allocation $(filter %.o,$^) \
	  -Wl,--start-group $(LIB_ARCHIVES) -Wl,--end-group -o $@
	@$(OBJCOPY) --localize-hidden --wildcard --keep-global-symbol='looma_*' \
	  --localize-symbol='looma_picotls_*' $@

$(OUT)/lib/liblooma.a: $(OBJ)/liblooma.o
	@echo "  AR     $@"
	@mkdir -p $(@D)
	@rm -f $@ && $(AR) rcs $@ $<

$(OUT)/lib/liblooma.so: $(OBJ)/liblooma.o
	@echo "  LINK   $@"
	@mkdir -p $(@D)
	@$(CC) -shared -Wl,-soname,$(SONAME) $< -lm -ldl $(LINK_FLAGS) -o $@.$(VERSION)
	@ln -sf liblooma.so.$(VERSION) $(@D)/$(SONAME) && ln -sf $(SONAME) $@

-include $(shell test ! -d $(OBJ) || find $(OBJ) -name '*.d')

C_FILES := $(shell find verified-c -name '*.[ch]' ! -path '*/generated/*' | sort)
# Files that clang-tidy cannot compile with the flags above; their own *.mk lints them.
TIDY_ELSEWHERE ?=
TIDIED := $(patsubst %,build/tidy/%.ok,$(filter-out $(TIDY_ELSEWHERE),$(filter %.c,$(C_FILES))))

build/tidy/%.ok: % .clang-tidy $(filter %.h,$(C_FILES)) $(LINT_TOOLS) | c-dependencies $(CMOCKA_PIN)
	@echo "  TIDY   $<"
	@$(VENV)/bin/clang-tidy --quiet $< -- $(C_BASE_FLAGS) $(WARNINGS) $(TIDY_FLAGS)
	@mkdir -p $(@D) && touch $@

.PHONY: lint-c format-c
LINTS += lint-c
lint-c: $(TIDIED) $(LINT_TOOLS)
	@sh verified-c/layers.sh verified-c
	@$(VENV)/bin/clang-format --dry-run --Werror $(C_FILES)

FORMATS += format-c
format-c: $(LINT_TOOLS)
	@$(VENV)/bin/clang-format -i $(C_FILES)
