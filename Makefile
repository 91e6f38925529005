PYTHON ?= python3
BIN := .venv/bin
VOCABULARY := $(shell find src/textmed/vocabulary -name '*.py' -o -path '*/tables/*' -type f)

.PHONY: demo test lint

demo: .venv/installed
	$(BIN)/textmed demo

test: .venv/installed-dev
	$(BIN)/pytest -q -n 2

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	$(PYTHON) -m venv .venv

# Installing compiles the vocabulary, so a change to its tables installs again.
.venv/installed: pyproject.toml $(VOCABULARY) | $(BIN)/python
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml $(VOCABULARY) | $(BIN)/python
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch .venv/installed $@
