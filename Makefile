PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo bench test test-openclaw check

demo: .venv/installed
	@$(BIN)/learnings review --demo
	@echo 'export PATH="$(CURDIR)/$(BIN):$$PATH"'

test: .venv/installed-dev
	$(BIN)/pytest -q -n auto

test-openclaw: .venv/installed-dev
	$(BIN)/python tests/openclaw/run.py -q

bench: .venv/installed
	$(BIN)/pip install -q -e '.[bench]'
	$(BIN)/python tests/bench/run.py

check: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check tooling tests
	$(BIN)/mypy

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -e .
	@touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install -q -e '.[dev]'
	@touch $@
