PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt --editable
# An editable install leaves this undone, and it is a fifth of the time that one patient takes.
COMPILE := $(BIN)/python -m compileall -q src

.PHONY: demo install test lint

# Review a fictional patient. It needs only the base install.
demo: .venv/.base
	$(BIN)/tumorboard review examples/adrenal-question -o out/board.html -o out/bundle.fhir.json

install: .venv/.all

test: .venv/.all
	$(BIN)/pytest --numprocesses auto --maxprocesses 4 --dist loadfile

lint: .venv/.all
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/pip:
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "tumorboard needs Python 3.11 or later: make PYTHON=python3.12")'
	$(PYTHON) -m venv .venv

.venv/.base: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) .
	$(COMPILE)
	@touch $@

.venv/.all: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) ".[all,dev]"
	$(COMPILE)
	@touch $@ .venv/.base
