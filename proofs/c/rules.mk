# The CBMC proofs of the C core. ONLY=name runs those whose name starts so; PROOF_JOBS at a time.

PROOF_JOBS ?= 2
PROVERS := $(addprefix $(PINNED)/proofs/c/,provers.conda.json cbmc.debian.toml bitwuzla.requirements.txt)
PROVE := PYTHONPATH=proofs/c $(PYTHON) -m prove --jobs $(PROOF_JOBS)

$(PINNED)/proofs/c/cbmc.debian.toml: proofs/c/cbmc.debian.toml | $(SETUP_TOOLS)
	@PYTHONPATH=.tools:proofs/c $(PYTHON) -m prove.install $<
	@mkdir -p $(@D) && touch $@

# What the report looks into: the library, and a program that counts the instructions of a hit.
MEASURED := library $(OUT)/tests/instructions
$(eval $(call program,$(OUT)/tests/instructions,\
  verified-c/tests/instructions.c verified-c/tests/support/world.c,$(C_TEST_FLAGS)))

.PHONY: proofs-c proofs-shipped proof-mutants-c proof-strength soundness-table lint-proofs-c format-proofs-c

PROOFS += proofs-c
proofs-c: $(PROVERS) $(if $(ONLY),,$(MEASURED))
	@$(PROVE) $(ONLY)

# One of its checks alone: that the library runs the headline functions.
proofs-shipped: $(PROVERS) library
	@$(PROVE) --shipped

PROOF_MUTANTS += proof-mutants-c
proof-mutants-c: $(PROVERS) library
	@$(PROVE) --mutants $(ONLY)

# How many, of the core and of the kernels.
MUTATIONS ?= 100 50
proof-strength: $(PROVERS) ## Try seeded mechanical mutations against the C proofs; it resumes
	@$(PROVE) --mutations $(MUTATIONS) $(if $(SEED),--seed $(SEED)) $(ONLY)

soundness-table: $(PROVERS) $(MEASURED)
	@$(PROVE) --table

# Given on standard input, a bridge is formatted without the modules of the spec that it names.
BRIDGES := $(wildcard proofs/c/*/*.rs)
HARNESSES := $(wildcard proofs/c/*/*.[ch] proofs/c/*/*/*.h)

LINTS += lint-proofs-c
lint-proofs-c: $(SETUP_TOOLS) $(LINT_TOOLS)
	MYPYPATH=.tools $(MYPY) proofs/c/prove
	@for bridge in $(BRIDGES); do rustfmt --edition 2024 --config-path proofs/c <$$bridge | \
	  diff -u $$bridge - || exit 1; done
	@$(VENV)/bin/clang-format --dry-run --Werror $(HARNESSES)

FORMATS += format-proofs-c
format-proofs-c: $(LINT_TOOLS)
	@for bridge in $(BRIDGES); do rustfmt --edition 2024 --config-path proofs/c <$$bridge \
	  >build/bridge.rs && cp build/bridge.rs $$bridge || exit 1; done
	@$(VENV)/bin/clang-format -i $(HARNESSES)
