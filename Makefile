PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test test-peers test-heavy bench format

run: .venv/.app
	@$(BIN)/remind $(ARGS)

test: export PYTHONDONTWRITEBYTECODE =
test: .venv/.dev
	$(BIN)/ruff format --check
	$(BIN)/ruff check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -q -n auto

test-peers: .venv/.dev
	$(BIN)/python -m tests.peers.isolation $(BIN)/pytest -m peers

# Each test skips, and says why, where its harness is absent. HEAVY names the environment to use.
HEAVY ?= .venv
test-heavy: .venv/.dev
	HARBOR_TELEMETRY=0 $(HEAVY)/bin/python -m pytest -m heavy -rs $$(grep -rl --include='*.py' mark.heavy tests)

bench: export PYTHONDONTWRITEBYTECODE =
bench: .venv/.dev
	$(if $(REMIND_PEERS),$(BIN)/python -m tests.peers.isolation) $(BIN)/python -m benchmarks.step
	$(if $(REMIND_PEERS),$(BIN)/python -m tests.peers.isolation) $(BIN)/python -m benchmarks.request_size
	for name in app pane shell proxy snapshots gate memory hook; do $(BIN)/python benchmarks/$$name.py || exit; done

format: .venv/.dev
	$(BIN)/ruff check --fix-only
	$(BIN)/ruff format

.venv/.app: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	@touch $@

.venv/.dev: .venv/.app
	$(BIN)/pip install --quiet 'pip>=25.1'
	$(BIN)/pip install --quiet --editable '.[bedrock,vertex,study]' --group dev
	@touch $@
