# The interop runner: docs/interop.md.

LOOMA_INTEROP := PYTHONPATH=interop/src $(PYTHON) -m looma_interop

ifdef SHIM
INTEROP_SHIMS :=
INTEROP_SUBJECTS := --shim 'shim=$(SHIM)'
else
INTEROP_SHIMS := $(OUT)/bin/looma-shim $(OUT)/bin/looma-shim-openssl build/bin/looma-spec-shim
INTEROP_SUBJECTS := $(join --shim=c= --shim=c-openssl= --shim=spec=,$(INTEROP_SHIMS)) --python
# Unpatched Picotls cannot extend CertificateRequest, and the spec has the full handshake alone.
# Any other skip is a failure.
INTEROP_SUBJECTS += --except '*/hint-in-certificate-request/*,server=c*' \
  --except '*/resumption/tickets/*,server=spec' --no-skips --timeout 120
endif

.PHONY: interop test-interop-runner lint-interop

TESTS += interop
interop: $(TEST_TOOLS) $(OPENSSL_PIN) $(INTEROP_SHIMS) ## Run the handshake matrix, or test SHIM=path; CASE=glob picks cases
	@$(LOOMA_INTEROP) run $(INTEROP_SUBJECTS) --openssl $(OPENSSL_DIR)/bin/openssl \
	  $(if $(CASE),--case '$(CASE)')

TESTS += test-interop-runner
test-interop-runner: $(TEST_TOOLS)
	$(PYTEST) --rootdir . interop/tests

LINTS += lint-interop
lint-interop: $(TEST_TOOLS) $(LINT_TOOLS)
	$(MYPY) interop/src/looma_interop interop/examples
