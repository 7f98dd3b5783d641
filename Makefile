PYTHON ?= python3
BIN = .venv/bin

.PHONY: demo test lint types reference bench

demo: .venv/.has-examples
	$(BIN)/textspec run specs/state_of_the_union.study

test: .venv/.has-test
	$(BIN)/pytest -q -n auto

lint: .venv/.has-lint types
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .

# mypy needs the folders laid out as the one package that they install as.
types: .venv/.has-lint
	mkdir -p build/mypy/textspec
	ln -sfn $(addprefix ../../../,$(wildcard api/*.py) dsl grammar runtime) build/mypy/textspec/
	MYPYPATH=build/mypy $(BIN)/mypy -p textspec

reference: .venv/.has-test
	$(BIN)/python -X utf8 -m textspec.dsl.reference > docs/reference.md

bench: .venv/.has-bench
	$(BIN)/python -m benchmarks

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.has-%: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[$*]"
	touch $@
