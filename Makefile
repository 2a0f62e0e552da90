PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --constraint constraints.txt --editable
NODE_TOOLS := node_modules/.package-lock.json

.PHONY: install play demo test lint
.DELETE_ON_ERROR:

install: .venv/installed

play: .venv/installed
	$(BIN)/kc serve

demo: .venv/installed
	@set -e; run=runs/demo-$$(date +%Y%m%d-%H%M%S); \
	$(BIN)/kc train --recipe quick --minutes 3 --out $$run; \
	$(BIN)/kc eval $$run; \
	printf '\nPlay against it, in a browser or here:\n    %s\n    %s\n' \
	    "$(BIN)/kc serve --opponent $$run" "$(BIN)/kc play --opponent $$run"

# Without Node.js, axe cannot be fetched. The tests that need it then say so, and the rest still run.
test: .venv/installed-dev $(if $(shell command -v npm),$(NODE_TOOLS))
	$(BIN)/pytest

lint: .venv/installed-dev $(NODE_TOOLS)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run --silent lint

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) .
	@touch $@

.venv/installed-dev: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) '.[cuda,dev,minari,onnx,ray]'
	@touch .venv/installed $@

$(NODE_TOOLS): package.json package-lock.json
	@command -v npm > /dev/null || { echo "The web page's linters need Node.js 20 or later, with npm: https://nodejs.org" >&2; exit 1; }
	npm ci --no-audit --no-fund
