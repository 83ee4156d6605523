# The Tamarin model; see docs/tamarin.md. The runner needs only Python's standard library.

TAMARIN ?= tamarin-prover
TAMARIN_RUNNER := PYTHONPATH=tamarin $(PYTHON3) -m runner

.PHONY: tamarin test-tamarin lint-tamarin

tamarin: ## Prove the handshake and find the attacks (TAMARIN= THEORY= LEMMA= LIMIT= JOBS= RECORD=1)
	@$(TAMARIN_RUNNER) prove --prover "$(TAMARIN)" --theory "$(THEORY)" --lemma "$(LEMMA)" \
	  $(if $(LIMIT),--limit "$(LIMIT)") $(if $(JOBS),--jobs "$(JOBS)") \
	  $(if $(filter 1,$(RECORD)),--record)

TESTS += test-tamarin
test-tamarin: $(TEST_TOOLS)
	PYTHONPATH=tamarin $(PYTEST) tamarin/tests
	@$(TAMARIN_RUNNER) check

LINTS += lint-tamarin
lint-tamarin: $(LINT_TOOLS)
	$(MYPY) tamarin/runner
