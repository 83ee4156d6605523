# Pinned dependencies (see README.md here) and the linters that cover the whole tree.

PYTHON3 ?= python3
DEPS := build/deps
VENV := $(DEPS)/venv
PYTHON := $(VENV)/bin/python
PINNED := build/pinned
SETUP_TOOLS := $(PINNED)/.tools/setup.requirements.txt
TEST_TOOLS := $(PINNED)/.tools/test.requirements.txt
LINT_TOOLS := $(PINNED)/.tools/lint.requirements.txt
# Stock OpenSSL, as a peer and an outside reference: $(OPENSSL_DIR)/{bin,include,lib}.
OPENSSL_PIN := $(PINNED)/.tools/openssl.conda.json
OPENSSL_DIR := $(DEPS)/openssl
PYTEST := $(PYTHON) -m pytest -q -o cache_dir=build/cache/pytest
MYPY := $(PYTHON) -m mypy --strict --cache-dir build/cache/mypy

export PYTHONPYCACHEPREFIX := $(CURDIR)/build/cache/python
# With that prefix and no writing, each start of Python would compile its whole library again.
unexport PYTHONDONTWRITEBYTECODE

# The stamps mean nothing once someone has deleted the dependencies.
$(if $(wildcard $(VENV)),,$(shell rm -rf $(PINNED)))

.PRECIOUS: $(PINNED)/%.requirements.txt $(PINNED)/%.archive.toml $(PINNED)/%.conda.json

$(PINNED)/%.requirements.txt: %.requirements.txt
	@command -v $(PYTHON3) >/dev/null || { echo "error: $(PYTHON3) not found; install Python 3.11 or later" >&2; exit 1; }
	@PYTHONPATH=.tools $(PYTHON3) -m deps python $<
	@mkdir -p $(@D) && touch $@

$(PINNED)/%.archive.toml: %.archive.toml | $(SETUP_TOOLS)
	@PYTHONPATH=.tools $(PYTHON) -m deps archive $<
	@mkdir -p $(@D) && touch $@

$(PINNED)/%.conda.json: %.conda.json | $(SETUP_TOOLS)
	@PYTHONPATH=.tools $(PYTHON) -m deps conda $<
	@mkdir -p $(@D) && touch $@

.PHONY: pin lint-python format-python

pin: $(SETUP_TOOLS) $(if $(filter %.in,$(FILE)),$(PINNED)/.tools/pin.requirements.txt)
	@PYTHONPATH=.tools $(PYTHON) -m deps pin $(FILE) $(foreach spec,$(SPECS),'$(spec)')

LINTS += lint-python
lint-python: $(SETUP_TOOLS) $(LINT_TOOLS)
	$(PYTHON) -m ruff check .
	$(PYTHON) -m ruff format --check .
	$(MYPY) .tools/deps

FORMATS += format-python
format-python: $(LINT_TOOLS)
	$(PYTHON) -m ruff check --select I --fix .
	$(PYTHON) -m ruff format .
