# The interop runner: docs/interop.md.

LOOMA_INTEROP := PYTHONPATH=interop/src $(PYTHON) -m looma_interop
KIT_TOOLS := $(TEST_TOOLS) $(PINNED)/interop/kit.requirements.txt

INTEROP_SHIMS := $(OUT)/bin/looma-shim build/bin/looma-spec-shim
# Unpatched Picotls cannot extend CertificateRequest. The spec has the full handshake alone, and
# ML-DSA alone.
INTEROP_SUBJECTS := --except '*/hint-in-certificate-request/*,server=c' \
  --except '*/resumption/tickets/*,server=spec' --except 'resume/*client=spec,*' \
  --except 'falcon/*=spec*'

ifdef SHIM
INTEROP_SUBJECTS += --shim 'shim=$(SHIM)' $(join --peer=c= --peer=spec=,$(INTEROP_SHIMS))
else
INTEROP_SHIMS += $(OUT)/bin/looma-shim-openssl
INTEROP_SUBJECTS += $(join --shim=c= --shim=spec= --shim=c-openssl=,$(INTEROP_SHIMS)) --python \
  --keydist '$(OUT)/bin/looma keydist'
interop: $(OUT)/bin/looma
# c-openssl differs from c in TLS's cryptography alone. Any other skip is a failure.
INTEROP_SUBJECTS += --except '*/hint-in-certificate-request/*,server=c-openssl' \
  --except 'no-tls/*=c-openssl' --except 'fresh/*=c-openssl*' --except 'signature/*=c-openssl*' \
  --no-skips --timeout 120
endif

.PHONY: interop interop-provider interop-compare interop-mutants test-interop-runner lint-interop

TESTS += interop
interop: $(KIT_TOOLS) $(OPENSSL_PIN) $(INTEROP_SHIMS) ## Run the handshake matrix, or test SHIM=path; CASE=glob picks cases
	@$(LOOMA_INTEROP) run $(INTEROP_SUBJECTS) --openssl $(OPENSSL_DIR)/bin/openssl \
	  $(if $(CASE),--case '$(CASE)') --out '$(or $(INTEROP_OUT),build)'

PROVIDER_SHIM := build/bin/looma-shim-provider
$(PROVIDER_SHIM): interop/rules.mk
	@mkdir -p $(@D)
	@printf '%s\n' '#!/bin/sh' 'cd "$$(dirname "$$0")/../.." || exit' \
	  'export OPENSSL_CONF=verified-c/adapters/openssl/openssl.cnf.in' \
	  'export OPENSSL_MODULES=build/lib/ossl-modules' \
	  'exec $(DEPS)/stock/bin/python -I interop/examples/provider_shim.py "$$@"' >$@
	@chmod +x $@

# The provider has dual mode through this shim, and the marked code points alone.
TESTS += interop-provider
interop-provider: $(KIT_TOOLS) $(STOCK_PIN) $(PROVIDER_SHIM) build/lib/ossl-modules/looma.so \
  build/bin/looma-shim build/bin/looma-spec-shim
	@$(LOOMA_INTEROP) run --shim provider=$(PROVIDER_SHIM) --peer c=build/bin/looma-shim \
	  --peer spec=build/bin/looma-spec-shim --case 'marker/*' --except '*/unmarked/*' \
	  --no-skips --timeout 120 --out build/interop-provider

TESTS += interop-compare
interop-compare: $(KIT_TOOLS) $(OUT)/bin/looma-vector-driver $(SPEC_VECTORS) ## Compare the C, the spec and the Python peer on random requests: SEED=text ROUNDS=n
	@$(LOOMA_INTEROP) compare --seed '$(or $(SEED),1)' --rounds $(or $(ROUNDS),60) \
	  $(OUT)/bin/looma-vector-driver '$(SPEC_VECTORS) driver'

interop-mutants: $(KIT_TOOLS) build/bin/looma-shim ## See which mutants of the C and the Python peer pass the kit: SEED=text COUNT=n
	PYTHONPATH=interop/src $(PYTHON) interop/mutation/mutate.py --seed '$(or $(SEED),1)' \
	  --count $(or $(COUNT),350)

TESTS += test-interop-runner
test-interop-runner: $(KIT_TOOLS) build/bin/looma first-release
	$(PYTEST) --rootdir . interop/tests

LINTS += lint-interop
lint-interop: $(KIT_TOOLS) $(LINT_TOOLS)
	$(MYPY) interop/src/looma_interop interop/examples interop/mutation
