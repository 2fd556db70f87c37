PYTHON ?= python3
BIN := .venv/bin
LOWEST := .venv-lowest
PIP_INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt

.PHONY: install demo test test-install test-lowest bench lint

install: .venv/.installed

demo: install
	$(BIN)/miyar demo

# One worker more than two cores, since a browser's tests spend much of their time waiting.
test: .venv/.installed-dev
	sh tests/run $(BIN)/python -m pytest --numprocesses 3 --dist worksteal

test-install: .venv/.installed-dev
	MIYAR_FRESH_INSTALL=1 $(BIN)/python -m pytest tests/annotator/browser/test_installed.py

# Without --no-deps, one package's needs could lift another above its bound, unseen.
test-lowest:
	$(PYTHON) -m venv --clear $(LOWEST)
	$(LOWEST)/bin/python -m pip install --quiet --disable-pip-version-check uv
	$(LOWEST)/bin/uv pip compile --quiet --python $(LOWEST) --resolution lowest-direct --no-deps pyproject.toml --output-file $(LOWEST)/bounds.txt
	$(LOWEST)/bin/uv pip install --quiet --python $(LOWEST) --constraint $(LOWEST)/bounds.txt --editable '.[dev]'
	sh tests/run $(LOWEST)/bin/python -m pytest

bench: .venv/.installed-dev
	$(BIN)/python -m benchmarks.speed

lint: .venv/.installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(0 if sys.version_info >= (3, 11) else "miyar needs Python 3.11 or later. Name one, as in: make demo PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/.installed: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP_INSTALL) --editable .
	@touch $@

.venv/.installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP_INSTALL) --editable '.[dev]'
	@touch .venv/.installed $@
