PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin
PIP_INSTALL := $(BIN)/python -m pip install --quiet --constraint requirements.lock

.PHONY: install run test check lock

install: .venv/installed

run: install
	$(BIN)/cdp serve --port $(PORT)

test: .venv/installed-dev
	$(BIN)/pytest $(ARGS)

check: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	DJANGO_SETTINGS_MODULE=tests.settings $(BIN)/python -m django makemigrations --check --dry-run

# Resolves pyproject.toml afresh. The "+cpu" suffix is dropped so that every platform finds its own torch.
lock:
	$(PYTHON) -m venv --clear build/lock
	build/lock/bin/pip install --quiet --editable ".[dev]"
	build/lock/bin/pip freeze --exclude-editable | sed 's/+cpu//' > requirements.lock

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("CDP needs Python 3.11 or later: make PYTHON=python3.11")'
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml requirements.lock | $(BIN)/python
	@echo "Installing into .venv; the first time takes a few minutes."
	$(PIP_INSTALL) --editable .
	@touch $@

.venv/installed-dev: pyproject.toml requirements.lock | $(BIN)/python
	@echo "Installing into .venv, with the test tools; the first time takes a few minutes."
	$(PIP_INSTALL) --editable ".[dev]"
	@touch .venv/installed $@
