# The Lean model: its theorems, its run on the vectors, and its planted faults. See docs/lean.md.

LEAN_PIN := $(PINNED)/proofs/lean/lean.conda.json
LEAN_ENV := PATH="$(CURDIR)/$(DEPS)/lean/bin:$$PATH" LEAN_NUM_THREADS=1
LAKE := $(LEAN_ENV) timeout 1200 lake --dir proofs/lean

.PHONY: lean lean-theorems lean-mutants lint-lean

PROOFS += lean
lean: lean-theorems ## Check the Lean proofs, and run their model on the vectors

lean-theorems: $(LEAN_PIN)
	$(LAKE) build Axioms

PROOF_MUTANTS += lean-mutants
lean-mutants: lean-theorems
	$(LEAN_ENV) $(PYTHON) proofs/lean/mutants.py

LINTS += lint-lean
lint-lean: $(LINT_TOOLS)
	$(MYPY) proofs/lean/mutants.py
