# The interop runner: docs/interop.md.

LOOMA_INTEROP := PYTHONPATH=interop/src $(PYTHON) -m looma_interop

ifdef SHIM
INTEROP_SHIMS :=
INTEROP_SUBJECTS := --shim 'shim=$(SHIM)'
else
INTEROP_SHIMS := $(addprefix $(OUT)/bin/,looma-shim looma-shim-openssl)
INTEROP_SUBJECTS := --shim c=$(OUT)/bin/looma-shim --shim c-openssl=$(OUT)/bin/looma-shim-openssl \
  --python --no-skips --timeout 120
# Unpatched Picotls cannot extend CertificateRequest. Any other skip is a failure.
INTEROP_SUBJECTS += --except '*/hint-in-certificate-request/*,server=c*'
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
