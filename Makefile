PYTHON ?= python3
PORT ?= 3000
EXTRAS ?= ui,test
BIN := .venv/bin
INSTALLED := .venv/installed-$(EXTRAS)
LOWEST := .venv-lowest
DAGSTER := DAGSTER_HOME="$(CURDIR)/.dagster" PATH="$(CURDIR)/$(BIN):$$PATH"

.PHONY: install demo ui test test-services test-lowest lint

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

# Every dependency at its declared lower bound, laid over .venv. Only torch, a download of
# gigabytes, stays at the version there.
$(LOWEST)/installed: $(INSTALLED)
	$(BIN)/python -m venv --clear $(LOWEST)
	echo "$(CURDIR)"/.venv/lib/python*/site-packages > "$$(echo $(LOWEST)/lib/python*/site-packages)/base.pth"
	sed -n '/^dependencies/,/^]/s/^ *"\(.*\)>=\([^"]*\)".*/\1==\2/p' pyproject.toml | grep -v '^torch' > $(LOWEST)/bounds.txt
	$(LOWEST)/bin/pip install --quiet --no-compile --no-warn-conflicts -r $(LOWEST)/bounds.txt -e .
	touch $@

test-lowest: $(LOWEST)/installed
	$(LOWEST)/bin/python -m pytest -q --disable-warnings synth_pipeline_tests/tables synth_pipeline_tests/settings
	NUMBA_CACHE_DIR=$(LOWEST)/numba $(LOWEST)/bin/synth-pipeline example --out $(LOWEST)/out

lint: $(INSTALLED)
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
