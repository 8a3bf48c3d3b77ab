PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)

.PHONY: run test test-lowest test-browser lint bench catalogue clean

run: $(VENV)/has-web  ## Solve the small games and the first endgames of nine, and ask for a move
	for variant in round three five six seven; do $(BIN)/muehle solve $$variant || exit; done
	$(BIN)/muehle solve nine --up-to 5
	$(BIN)/muehle query nine --position W:Wa1,d2,g4:Bb2,c5,f6

test: $(VENV)/has-test
	$(BIN)/python -m pytest

test-lowest:  ## The tests, with each dependency at the lower bound that pyproject.toml declares
	$(PYTHON) -m venv --clear $(VENV)-lowest
	grep -oE '[a-z0-9_]+(\[[a-z]+\])?>=[0-9.]+' pyproject.toml | sed 's/\[.*\]//; s/>=/==/' > $(VENV)-lowest/bounds.txt
	$(VENV)-lowest/$(notdir $(BIN))/python -m pip install --quiet --constraint $(VENV)-lowest/bounds.txt '.[test]'
	$(VENV)-lowest/$(notdir $(BIN))/python -m pytest

test-browser: $(VENV)/has-dev  ## Needs Chromium: on PATH, in $CHROMIUM, or from `playwright install chromium`
	$(BIN)/python -m pytest tests/browser/test_explorer.py

lint: $(VENV)/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

bench: $(VENV)/has-web  ## The runs behind docs/performance.md; it says how to choose among them
	$(BIN)/python benchmarks/run.py $(BENCH)

catalogue: $(VENV)/has-web  ## Write the catalogue of one variant from its tables: make catalogue VARIANT=nine
	$(BIN)/muehle verify $(VARIANT) --complete
	$(BIN)/muehle stats $(VARIANT) --catalogue > databases/catalogue.new
	mv databases/catalogue.new databases/catalogue/$(VARIANT).csv

clean:  ## Leaves the tables alone
	rm -rf $(VENV) $(VENV)-lowest dist .hypothesis .mypy_cache .pytest_cache .ruff_cache

$(VENV)/pyvenv.cfg:
	$(PYTHON) -m venv $(VENV)

$(VENV)/has-%: pyproject.toml | $(VENV)/pyvenv.cfg
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[$*]'
	touch $@
