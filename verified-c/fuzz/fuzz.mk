# Each fuzz_*.c here is a libFuzzer target, built by Clang with ASan and UBSan under build/fuzz/.
# A target makes its own seeds. Its corpus and any failing input stay in build/fuzz/runs/NAME/.

CLANG_PIN := $(PINNED)/.tools/clang.conda.json
# The system's C library, as for the dependencies, in place of the one that conda-forge brings.
CLANG := $(DEPS)/clang/bin/clang --no-default-config --sysroot=/
FUZZERS ?= $(patsubst verified-c/fuzz/fuzz_%.c,%,$(wildcard verified-c/fuzz/fuzz_*.c))
FUZZ_SECONDS ?= 600

FUZZ_SANITIZE := $(SANITIZE_asan) -fsanitize=fuzzer-no-link \
  -fsanitize-coverage-ignorelist=verified-c/fuzz/uncovered.txt
FUZZ_LINK := -fsanitize=fuzzer -Wl,--wrap=getrandom
FUZZ_MAKE = $(MAKE) VARIANT=fuzz CC='$(CLANG)' CFLAGS='-O1 -g' SANITIZE='$(FUZZ_SANITIZE)'

ifeq ($(VARIANT),fuzz)
$(foreach name,$(FUZZERS),$(eval $(call program,$(OUT)/bin/fuzz_$(name),\
  verified-c/fuzz/fuzz_$(name).c verified-c/fuzz/support.c,$$(FUZZ_LINK))))
endif

# $(call run-fuzzers,FOLDER,LIBFUZZER OPTIONS)
define run-fuzzers
@for name in $(FUZZERS); do \
  run=$(1)/$$name; mkdir -p $$run/corpus; \
  LOOMA_FUZZ_DIR=$$run build/fuzz/bin/fuzz_$$name $$run/corpus -artifact_prefix=$$run/ \
    -timeout=60 -print_final_stats=1 $(2) >$$run/log 2>&1 || { tail -n 60 $$run/log; exit 1; }; \
  echo "  FUZZ   $$name: $$(tail -n 9 $$run/log | grep '^Done')"; \
done
endef

.PHONY: fuzzers fuzz test-fuzz
fuzzers: $(CLANG_PIN) c-dependencies $(filter $(DEPS)/%,$(APP_ARCHIVES))
	@$(FUZZ_MAKE) $(FUZZERS:%=build/fuzz/bin/fuzz_%)

fuzz: fuzzers ## Fuzz each parser for ten minutes (FUZZ_SECONDS, FUZZERS)
	$(call run-fuzzers,build/fuzz/runs,-max_total_time=$(FUZZ_SECONDS))

TESTS += test-fuzz
test-fuzz: fuzzers
	@rm -rf build/fuzz/short
	$(call run-fuzzers,build/fuzz/short,-seed=1 -runs=3000)
