# Needs only make and Python 3.11 or later. `make PYTHON=python3.12 ...` chooses another Python.
PYTHON ?= python3
BIN := .venv/bin

# The shell reads these names from the environment, so that no character in them means anything.
override PICTURES := $(value PICTURES)
override MODEL := $(value MODEL)
export PICTURES MODEL

.PHONY: demo test lint

demo: .venv/installed$(if $(MODEL),-neural)
	@$(BIN)/picsearch demo $${MODEL:+--model="$$MODEL"} $${PICTURES:+"$$PICTURES"}

test: .venv/installed-dev
	$(BIN)/pytest --numprocesses=auto --maxprocesses=4 --dist=loadfile

lint: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null || \
		{ echo "picsearch needs Python 3.11 or later: install it, or name it as in 'make PYTHON=python3.12'." >&2; exit 1; }
	@$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/pip
	@echo "Installing picsearch into .venv, which takes a minute or two."
	@$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	@touch $@

.venv/installed-neural: pyproject.toml | $(BIN)/pip
	@echo "Installing picsearch and PyTorch into .venv, which takes a few minutes."
	@$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[neural]'
	@touch .venv/installed $@

.venv/installed-dev: pyproject.toml | $(BIN)/pip
	@echo "Installing picsearch and its development tools into .venv, which takes a minute or two."
	@$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	@touch .venv/installed $@
