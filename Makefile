PYTHON ?= python3
TORCH ?= torch==2.13.0
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check

.PHONY: demo test lint reference versions

demo: .venv/installed
	$(BIN)/python examples/show.py
	$(BIN)/spacy-cnn analyze examples/feedback.csv -o demo/aspects.jsonl --report demo/report.html

test: .venv/installed-dev
	$(BIN)/python -m pytest $(PYTEST_ARGS)

lint: .venv/installed-dev node_modules/installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	node_modules/.bin/biome ci --error-on-warnings

reference: .venv/installed-dev
	$(BIN)/python scripts/reference.py

versions:
	.ci/versions 3.11 lowest
	.ci/versions 3.14 latest

# On Linux, PyPI's torch brings gigabytes of CUDA, so PyTorch's CPU index is tried first.
.venv/installed: setup.py
	$(PYTHON) -m venv .venv
	$(PIP) --retries 0 --index-url https://download.pytorch.org/whl/cpu --no-deps "$(TORCH)" \
		|| $(PIP) "$(TORCH)"
	$(PIP) --editable .
	touch $@

# The linter of the report's scripts and styles, and the tests' check of its accessibility.
node_modules/installed: package-lock.json
	npm ci --no-audit --no-fund --silent
	touch $@

.venv/installed-dev: .venv/installed
	$(PIP) --editable ".[dev]"
	touch $@
