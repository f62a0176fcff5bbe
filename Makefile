PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --constraint constraints.txt
LISTS := requirements.txt constraints.txt pyproject.toml

# With it, every process of the tests would compile torch anew.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: run test lint pytest

run: .venv/.run
	$(BIN)/han-viz app $(ARGS)

test: .venv/.test
	$(MAKE) --no-print-directory --jobs 2 lint pytest

lint: .venv/.test
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache

pytest: .venv/.test
	$(BIN)/python -m tests.browser.chromium
	OMP_NUM_THREADS=1 $(BIN)/python -m pytest --numprocesses 2 --dist loadscope $(ARGS)

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(0 if (3, 11) <= sys.version_info < (3, 14) else \
	"han-viz needs Python 3.11 to 3.13. Name one, as in: make run PYTHON=python3.13")'
	$(PYTHON) -m venv .venv

.venv/.run: $(LISTS) | $(BIN)/python
	$(INSTALL) --editable .
	touch $@

# uv is three times as quick, but only pip knows which build of torch this machine is set to take.
.venv/.test: $(LISTS) | $(BIN)/python
	$(INSTALL) --no-compile torch uv
	$(BIN)/uv pip install --system-certs --python .venv --constraint constraints.txt --editable '.[dev]'
	touch $@ .venv/.run
