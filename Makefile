PYTHON ?= python3
VENV ?= .venv
KIND ?= full
PYTEST ?= --numprocesses auto --maxprocesses 4 --dist worksteal
BIN = $(VENV)/$(if $(filter Windows_NT,$(OS)),Scripts,bin)

.PHONY: run test test-quick test-lowest test-browser test-wine lint lint-c bench reference catalogue translations clean

run: $(VENV)/has-web  ## Solve the small games and all of nine, and ask about the opening
	for variant in round three five six seven nine; do $(BIN)/muehle solve $$variant || exit; done
	$(BIN)/muehle query nine d6 f4 d2

test: $(VENV)/has-test
	$(BIN)/python -m pytest $(PYTEST)

test-quick: $(VENV)/has-test  ## All but the tests that are marked as slow
	$(BIN)/python -m pytest $(PYTEST) -m 'not slow'

test-lowest:  ## The tests, with each dependency at the lower bound that pyproject.toml declares
	$(PYTHON) -m venv --clear $(VENV)-lowest
	grep -oE '[a-z0-9_-]+(\[[a-z]+\])?>=[0-9.]+' pyproject.toml | sed 's/\[.*\]//; s/>=/==/' > $(VENV)-lowest/bounds.txt
	$(VENV)-lowest/$(notdir $(BIN))/python -m pip install --quiet --constraint $(VENV)-lowest/bounds.txt '.[test]'
	$(VENV)-lowest/$(notdir $(BIN))/python -m pytest $(PYTEST)

test-browser: $(VENV)/has-dev  ## Needs Chromium: on PATH, in $CHROMIUM, or from `playwright install chromium`
	$(BIN)/python -m pytest $(PYTEST) --override-ini addopts=--import-mode=importlib tests/browser

test-wine:  ## The first steps and the quick tests as Windows programs. The script says what it needs
	PYTHON=$(PYTHON) scripts/wine.sh

lint: $(VENV)/has-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

lint-c:  ## Needs cppcheck
	cppcheck --quiet --std=c99 --enable=warning,style,performance,portability --error-exitcode=1 -I reader \
		reader tests/reader benchmarks/exported.c
	$(CC) -std=c99 -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Werror -fsyntax-only -I reader benchmarks/exported.c

bench: $(VENV)/has-web  ## The runs behind docs/performance.md; it says how to choose among them
	$(BIN)/python benchmarks/run.py $(BENCH)

reference: $(VENV)/has-web  ## Make this machine the one that `muehle bench` compares with. Run it while it is idle
	$(BIN)/muehle bench --json > solver/muehle/bench/reference.new
	mv solver/muehle/bench/reference.new solver/muehle/bench/reference.json

catalogue: $(VENV)/has-web  ## Write a catalogue from its tables: make catalogue VARIANT=nine KIND=compact
	$(BIN)/muehle verify $(VARIANT) --complete --tables $(KIND)
	$(BIN)/muehle stats $(VARIANT) --catalogue --tables $(KIND) > databases/catalogue.new
	mv databases/catalogue.new databases/catalogue/$(filter compact,$(KIND))/$(VARIANT).csv

translations: $(VENV)/has-dev  ## List new messages in solver/muehle/locale/, and compile what is translated there
	$(BIN)/python scripts/translations.py

clean:  ## Leaves the tables alone
	rm -rf $(VENV) $(VENV)-lowest .venv-wine dist .hypothesis .mypy_cache .pytest_cache .ruff_cache

$(VENV)/pyvenv.cfg:
	$(PYTHON) -m venv $(VENV)

$(VENV)/has-%: pyproject.toml | $(VENV)/pyvenv.cfg
	$(BIN)/python -m pip install --quiet --disable-pip-version-check --editable '.[$*]'
	touch $@
