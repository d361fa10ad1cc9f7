PYTHON ?= python3
PORT ?= 3000
EXTRAS ?= ui,test
BIN := .venv/bin
INSTALLED := .venv/installed-$(EXTRAS)
DAGSTER := DAGSTER_HOME="$(CURDIR)/.dagster" PATH="$(CURDIR)/$(BIN):$$PATH"

.PHONY: install demo ui test test-services lint

install: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet -c constraints.txt -e ".[$(EXTRAS)]"
	touch $@

.dagster/dagster.yaml: dagster.yaml
	mkdir -p .dagster
	cp $< $@

demo: $(INSTALLED) .dagster/dagster.yaml
	$(DAGSTER) synth-pipeline example $(if $(BAD),--bad)

ui: $(INSTALLED) .dagster/dagster.yaml
	$(DAGSTER) dg dev -w workspace.yaml --host 127.0.0.1 --port $(PORT)

test: $(INSTALLED)
	$(BIN)/pytest -q -n auto --maxprocesses 4 -m "not services"

# Real daemons, workers and installs. Those whose extras are absent are skipped.
test-services: $(INSTALLED)
	$(BIN)/pytest -q -m services

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
