VENV ?= .venv
ifeq ($(OS),Windows_NT)
PYTHON ?= python
BIN := $(VENV)/Scripts
else
PYTHON ?= python3
BIN := $(VENV)/bin
endif

.PHONY: report app test test-slow test-app venv lint bench findings articles reference masters guides messages yardsticks

STUDIES := spicy rummy111 moustache cheese

report: venv
	$(BIN)/montecard study spicy --featured --out out/spicy

app: venv
	$(BIN)/montecard app

findings: $(STUDIES:%=study-%) $(STUDIES:%=cards-%)
	$(BIN)/python -m tools.findings out/findings

# Writes the findings again from the stored results, after a change to their words or to the guides.
articles: venv
	$(BIN)/python -m tools.findings out/findings

# A study goes on from what its folder holds, and plays anew whatever has a newer version.
study-%: venv
	$(BIN)/montecard study $* --out out/findings/$*

cards-%: venv
	$(BIN)/montecard balance $* --players $(if $(filter rummy111,$*),2,4) --games 40000 --seed 1 --out out/findings/$*-cards

# Writes docs/reference.md from the commands, the result types and the games.
reference: venv
	$(BIN)/python -m tools.reference

test: venv
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadfile -m "not slow and not browser"

# Training, and whatever else would take `make test` past five minutes.
test-slow: venv
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadfile -m slow

# The app, in Chromium.
test-app: venv
	$(BIN)/pytest -q -m browser tests/montecard/app

venv: $(VENV)/installed

$(VENV)/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable ".[dev,cluster]"
	$(PYTHON) -c "open('$@', 'w').close()"

# mypy cannot follow pyproject.toml's package-dir, so it reads a tree of links laid out as the package installs.
lint: venv
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	rm -rf build/typing && mkdir -p build/typing/montecard
	cd build/typing/montecard && ln -s ../../../montecard/* ../../../sim ../../../strategies ../../../analyses ../../../reports .
	cd build/typing && ln -s ../../tools .
	cd build/typing && $(abspath $(BIN))/mypy --config-file ../../pyproject.toml --cache-dir ../../.mypy_cache -p montecard -p tools

# Adds the code's new messages to montecard/locale/, and drops those that it no longer has.
messages: venv
	$(BIN)/python -m tests.catalogues

# What skill and the deal are worth in the built-in games, for `balance`. It follows `make masters`.
yardsticks: venv
	$(BIN)/python -m tools.yardsticks

bench: venv
	$(BIN)/python -m benchmarks $(ONLY)

include masters.mk
