# Everything is installed into .venv and .tools, inside the checkout.
PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --disable-pip-version-check -c constraints.txt

# The tests start the command hundreds of times.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test test-slow lint dev

demo: .venv/installed
	@echo "To use the commands that the demo prints, first run: . .venv/bin/activate"
	$(BIN)/agent-monitor demo $(ARGS)

test: dev
	$(BIN)/pytest -n 4 --dist loadfile $(ARGS)

test-slow: dev
	$(BIN)/pytest -m slow $(ARGS)

lint: dev
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

dev: .venv/installed-dev

.venv/installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(INSTALL) -e .
	@touch $@

.venv/installed-dev: .venv/installed
	$(INSTALL) --upgrade pip
	$(INSTALL) -e '.[postgres]' --group dev
	@touch $@
