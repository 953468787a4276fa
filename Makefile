PYTHON ?= python3
PORT ?= 8000
BIN := .venv/bin
PIP_INSTALL := $(BIN)/python -m pip install --constraint requirements.lock
PYTEST := $(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadgroup

.PHONY: install run test quick check lock translations

install: .venv/installed

run: install
	$(BIN)/cdp serve --port $(PORT)

test: .venv/installed-dev
	$(BIN)/python -m tests.text_models
	$(PYTEST) $(ARGS)

quick: .venv/installed-dev
	$(PYTEST) -m "not slow" $(ARGS)

check: .venv/installed-dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/djlint templates --check
	$(BIN)/mypy
	$(BIN)/lint-imports --no-logo
	DJANGO_SETTINGS_MODULE=tests.settings $(BIN)/python -m django makemigrations --check --dry-run

# Pins what pyproject.toml needs, for every Python and system. Pins stay unless ARGS=--upgrade.
# Uses the uv that `make test` installs.
lock:
	$(BIN)/uv pip compile pyproject.toml --extra dev --universal --python-version 3.11.0 \
		--excludes scripts/cuda-packages.txt --quiet --no-annotate --no-header -o requirements.lock $(ARGS)

# Adds new students' strings to cdp/locale/es/LC_MESSAGES/django.po, and compiles it. Only this needs gettext.
translations: .venv/installed
	$(BIN)/python manage.py makemessages --locale es --no-location --no-obsolete --no-wrap --ignore tests --ignore build
	$(BIN)/python manage.py compilemessages --locale es --ignore .venv

$(BIN)/pip:
	@$(PYTHON) scripts/supported.py
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml requirements.lock | $(BIN)/pip
	@echo "Installing into .venv; the first time takes a few minutes."
	@scripts/install-torch $(BIN)/pip
	$(PIP_INSTALL) --editable .
	@touch $@

.venv/installed-dev: pyproject.toml requirements.lock | $(BIN)/pip
	@echo "Installing into .venv, with the test tools; the first time takes a few minutes."
	@scripts/install-torch $(BIN)/pip
	$(PIP_INSTALL) --editable ".[dev]"
	@touch .venv/installed $@
