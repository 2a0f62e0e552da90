PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --constraint constraints.txt
PYTEST := $(BIN)/pytest --numprocesses auto --maxprocesses 8 --dist worksteal
NODE_TOOLS := node_modules/.package-lock.json
# Without Node.js, axe cannot be fetched. The tests that need it then say so, and the rest still run.
AXE := $(if $(shell command -v npm),$(NODE_TOOLS))
# The large dependencies that only training, reports and pictures use.
NOT_FOR_PLAY := matplotlib|sb3-contrib|scipy|stable-baselines3|tensorboard|torch

.PHONY: install play demo test test-all lint
.DELETE_ON_ERROR:

install: .venv/installed

play: .venv/installed-play
	$(BIN)/kc serve

demo: .venv/installed
	@set -e; run=runs/demo-$$(date +%Y%m%d-%H%M%S); \
	$(BIN)/kc train --out $$run; \
	$(BIN)/kc eval $$run --opponent heuristic; \
	$(BIN)/kc eval $$run --opponent ppo; \
	printf '\nPlay against it, in a browser or here:\n    %s\n    %s\n' \
	    "$(BIN)/kc serve --opponent $$run" "$(BIN)/kc play --opponent $$run"

test: .venv/installed-test $(AXE)
	$(PYTEST) -m "not slow"

test-all: .venv/installed-all $(AXE)
	$(PYTEST)

lint: .venv/installed-test $(NODE_TOOLS)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports
	npm run --silent lint

$(BIN)/python:
	$(PYTHON) -m venv .venv

# Each install includes those above it, and marks them as done too.
.venv/installed-play: pyproject.toml constraints.txt | $(BIN)/python
	$(BIN)/python -c 'import sys, tomllib; \
	    print(*tomllib.load(sys.stdin.buffer)["project"]["dependencies"], sep="\n")' < $< | \
	    grep -vE '^($(NOT_FOR_PLAY))[<>=]' > .venv/play.txt
	$(PIP) --requirement .venv/play.txt
	$(PIP) --no-deps --editable .
	@touch $@

.venv/installed: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable .
	@touch .venv/installed-play $@

.venv/installed-test: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable '.[dev]'
	@touch .venv/installed-play .venv/installed $@

.venv/installed-all: pyproject.toml constraints.txt | $(BIN)/python
	$(PIP) --editable '.[cuda,dev,ray]'
	@touch .venv/installed-play .venv/installed .venv/installed-test $@

$(NODE_TOOLS): package.json package-lock.json
	@command -v npm > /dev/null || { echo "The web page's linters need Node.js 20 or later, with npm: https://nodejs.org" >&2; exit 1; }
	npm ci --no-audit --no-fund
