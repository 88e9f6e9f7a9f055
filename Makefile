PYTHON ?= python3
VENV ?= .venv
BIN := $(VENV)/bin

.PHONY: report test test-slow venv lint bench findings

STUDIES := spicy rummy111 moustache cheese

report: study-spicy

findings: $(STUDIES:%=study-%)
	$(BIN)/python -m montecard.reports.findings $(STUDIES:%=out/%) --featured S2 "S10 (a)" "M3 (a)" \
		--charts Threshold "S1 (a)" "M3 (a)" C7

# A study goes on from what its folder holds. Games played by other code cannot be added to, so they are moved aside.
study-%: venv
	@code=$$($(BIN)/python -c 'from montecard.sim.parallel.edition import source_hash; print(source_hash())'); \
	if [ -f out/$*/manifest.json ] && ! grep -q "$$code" out/$*/manifest.json; then \
		mv -v out/$* out/$*-$$(date +%Y%m%d-%H%M%S); fi
	$(BIN)/montecard study $* --out out/$*

test: venv
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadfile -m "not slow"

# Training, and whatever else would take `make test` past five minutes.
test-slow: venv
	$(BIN)/pytest -q -n auto --maxprocesses 4 --dist loadfile -m slow

venv: $(VENV)/installed

$(VENV)/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --constraint constraints.txt --editable ".[dev,cluster]"
	touch $@

# mypy cannot follow pyproject.toml's package-dir, so it reads a tree of links laid out as the package installs.
lint: venv
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	rm -rf build/typing && mkdir -p build/typing/montecard
	cd build/typing/montecard && ln -s ../../../montecard/* ../../../sim ../../../strategies ../../../analyses ../../../reports .
	cd build/typing && $(abspath $(BIN))/mypy --config-file ../../pyproject.toml --cache-dir ../../.mypy_cache -p montecard

bench: venv
	$(BIN)/python -m benchmarks $(ONLY)
