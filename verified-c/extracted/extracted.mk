# The C that is extracted from the spec: docs/extracted.md.

EXTRACTED := verified-c/extracted
EXTRACTED_DRIVER := $(OUT)/bin/looma-extracted-driver
EXTRACTED_FOLDER := build/looma-extracted

C_INCLUDES += -I$(EXTRACTED)
APP_SOURCES += $(addprefix $(EXTRACTED)/,generated/looma_spec.c sha256.c long_term.c)
$(eval $(call program,$(EXTRACTED_DRIVER),verified-c/driver/line.c $(wildcard $(EXTRACTED)/driver/*.c)))

# The generated C keeps what the Rust has and does not use.
$(call objects,$(EXTRACTED)/generated/looma_spec.c): WARNINGS += -Wno-unused -Wno-unused-parameter

.PHONY: extract extracted-library check-extracted test-extracted

extract: ## Extract the spec's core into C again; needs charon and eurydice on PATH
	@sh $(EXTRACTED)/extract.sh

HACL_SHA2_HEADERS := include/Hacl_Hash_SHA2.h include/Hacl_Krmllib.h include/Hacl_Streaming_Types.h
extracted-library: $(PINNED)/verified-c/deps/hacl.archive.toml ## Gather the extracted C and its SHA-256 in build/looma-extracted
	@rm -rf $(EXTRACTED_FOLDER) && mkdir -p $(EXTRACTED_FOLDER)/internal
	@cp -R LICENSE $(addprefix $(EXTRACTED)/,generated sha256.c *.h) $(EXTRACTED_FOLDER)
	@cp -R $(addprefix $(HACL)/,src/Hacl_Hash_SHA2.c $(HACL_SHA2_HEADERS) karamel/include/krml \
	  karamel/krmllib/dist/minimal/*.h) $(EXTRACTED_FOLDER)
	@cp $(addprefix $(HACL)/include/internal/,Hacl_Hash_SHA2.h Hacl_Krmllib.h) $(EXTRACTED_FOLDER)/internal
	@cp $(HACL)/LICENSE-APACHE $(EXTRACTED_FOLDER)/LICENSE-HACL

# Each driver must give the Python peer's replies, so the extracted C gives the optimised C's.
check-extracted: $(EXTRACTED_DRIVER) $(OUT)/bin/looma-vector-driver build/bin/looma-spec-vectors \
  $(TEST_TOOLS) $(PINNED)/interop/kit.requirements.txt
	@$(CHECK_VECTORS) --summary --no-skips $(EXTRACTED_DRIVER)
	@$(CHECK_VECTORS) --summary --no-skips --seed '$(or $(SEED),extracted)' $(EXTRACTED_DRIVER)
	@$(LOOMA_INTEROP) compare --seed '$(or $(SEED),extracted)' --rounds $(or $(ROUNDS),20) \
	  $(EXTRACTED_DRIVER) $(OUT)/bin/looma-vector-driver

TESTS += test-extracted
test-extracted: check-extracted extracted-library $(TEST_TOOLS) ## Test the extracted C, and compare it with the optimised C: SEED=text ROUNDS=n
	@sh $(EXTRACTED)/digests.sh check
	@$(MAKE) VARIANT=asan check-extracted
	CC="$(CC)" PYTHONPATH=interop/src $(PYTEST) $(EXTRACTED)/tests
