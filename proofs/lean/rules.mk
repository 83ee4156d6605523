# The Lean model: its theorems, its run on the vectors, and its planted faults. See docs/lean.md.

LEAN_PIN := $(PINNED)/proofs/lean/lean.conda.json
LEAN_ENV := PATH="$(CURDIR)/$(DEPS)/lean/bin:$$PATH" LEAN_NUM_THREADS=1
LAKE := $(LEAN_ENV) timeout 1200 lake --dir proofs/lean

.PHONY: lean lean-mutants lint-lean

PROOFS += lean
lean: $(LEAN_PIN) $(TEST_TOOLS) ## Check the Lean proofs, and run their model on the vectors
	$(LAKE) build Axioms looma-lean
	PYTHONPATH=interop/src $(PYTHON) -m looma_interop vectors --oracle --no-skips build/lean/bin/looma-lean

PROOF_MUTANTS += lean-mutants
lean-mutants: lean
	$(LEAN_ENV) $(PYTHON) proofs/lean/mutants.py

LINTS += lint-lean
lint-lean: $(LINT_TOOLS)
	$(MYPY) proofs/lean/mutants.py
