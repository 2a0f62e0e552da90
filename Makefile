PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

.PHONY: install demo test lint
.DELETE_ON_ERROR:

install: .venv/installed

demo: .venv/installed
	@set -e; run=runs/demo-$$(date +%Y%m%d-%H%M%S); \
	$(BIN)/kc train --recipe quick --minutes 3 --out $$run; \
	$(BIN)/kc eval $$run; \
	printf '\nPlay against it:\n    %s\n' "$(BIN)/kc play --opponent $$run"

test: .venv/installed-dev
	$(BIN)/pytest

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[dev,minari,onnx,ray]'
	@touch .venv/installed $@
