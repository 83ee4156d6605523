# The executable specification: README.md here.

CARGO ?= cargo
SPEC_TARGET := build/spec
SPEC_MANIFEST := --manifest-path spec/Cargo.toml
SPEC_CARGO_FLAGS := $(SPEC_MANIFEST) --locked --quiet --target-dir $(SPEC_TARGET)
SPEC_RUST_FILES := $(shell find spec -name '*.rs' -o -name 'Cargo.*')
SPEC_VECTORS := build/bin/looma-spec-vectors
SPEC_TRACES := build/bin/looma-spec-traces

# One build makes every program, so that their dependencies are compiled once.
$(SPEC_TARGET)/built: $(SPEC_RUST_FILES)
	@echo "building the spec"
	@$(CARGO) build $(SPEC_CARGO_FLAGS) --workspace
	@touch $@

build/bin/looma-spec-%: $(SPEC_TARGET)/built
	@mkdir -p $(@D)
	@cp -f $(SPEC_TARGET)/debug/$(@F) $@

.PHONY: hax test-spec test-spec-contracts lint-spec format-spec

TESTS += test-spec test-spec-contracts
test-spec: $(OPENSSL_PIN)
	OPENSSL="$(CURDIR)/$(OPENSSL_DIR)/bin/openssl" $(CARGO) test $(SPEC_CARGO_FLAGS) --workspace --test '*'

# An ordinary build erases the hax contracts. This one turns them into functions for rustc to check.
test-spec-contracts:
	RUSTC_BOOTSTRAP=1 \
	RUSTFLAGS='--cfg hax -Zcrate-attr=feature(register_tool) -Zcrate-attr=register_tool(_hax)' \
	$(CARGO) check $(SPEC_MANIFEST) --locked --quiet --target-dir $(SPEC_TARGET)/hax --no-default-features

hax: ## Translate the spec's core into Lean, which nothing checks; needs cargo-hax on PATH
	@sh spec/hax.sh

LINTS += lint-spec
lint-spec:
	$(CARGO) fmt $(SPEC_MANIFEST) --all --check
	$(CARGO) clippy $(SPEC_CARGO_FLAGS) --workspace --all-targets -- -D warnings
	$(CARGO) clippy $(SPEC_CARGO_FLAGS) --no-default-features --features portable -- -D warnings

FORMATS += format-spec
format-spec:
	$(CARGO) fmt $(SPEC_MANIFEST) --all
