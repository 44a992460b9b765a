PYTHON ?= python3
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

.PHONY: install demo test lint

install: .venv/installed

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(PIP) '.[dev]'
	$(BIN)/python -m compileall -q src
	touch $@

demo: install
	BOOKGIST_HOME=demo/data $(BIN)/bookgist summarize src/bookgist/sample/the-lighthouse-ledger.md --offline --out demo

test: install
	$(BIN)/pytest --numprocesses auto

lint: install
	$(PIP) '.[cluster]'
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/mypy --platform win32 --cache-dir .mypy_cache/win32
	$(BIN)/mypy --platform darwin --cache-dir .mypy_cache/darwin
	$(BIN)/lint-imports
	$(BIN)/python scripts/messages.py --check
