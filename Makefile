PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo bench test test-openclaw test-hermes test-windows coverage check

demo: .venv/installed
	@$(BIN)/learnings review --demo
	@echo 'export PATH="$(CURDIR)/$(BIN):$$PATH"'

test: .venv/installed-dev
	$(BIN)/pytest -q -n auto

test-openclaw: .venv/installed-dev
	$(BIN)/python tests/openclaw/run.py -q -n 2 --dist loadfile
	$(BIN)/python tests/openclaw/run.py -q --older

test-hermes: .venv/installed-dev
	$(BIN)/python tests/hermes/run.py -q

test-windows: .venv/installed-dev
	$(BIN)/python tests/windows/run.py -q -n 2

coverage: .venv/installed-dev
	$(BIN)/coverage erase
	$(BIN)/coverage run -m pytest -q -n auto
	$(BIN)/coverage combine -q
	$(BIN)/coverage report --include='./tooling/*' --omit='*/extras/*/*' --skip-covered

bench: .venv/installed
	$(BIN)/pip install -q -e '.[bench]'
	$(BIN)/python tests/bench/run.py

check: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check tooling tests
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install -q -e .
	@touch $@

.venv/installed-dev: .venv/installed
	$(BIN)/pip install -q -e '.[dev]'
	@touch $@
