PYTHON ?= python3
BIN := .venv/bin
# The install links each file into place, so it is redone when the list of files changes.
SOURCES := $(sort $(shell find drivers models service -type f -not -path '*/__pycache__/*'))
INSTALLED := .venv/installed-$(firstword $(shell echo $(SOURCES) | cksum))

.PHONY: install demo test lint benchmark model

install: $(INSTALLED)

$(INSTALLED): pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable '.[dev]' --config-settings editable_mode=strict
	rm -f .venv/installed-*
	touch $@

demo: install
	@$(BIN)/thermogait demo

test: install
	$(BIN)/pytest

lint: install
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: install
	PYTHONPATH=tests $(BIN)/python -m benchmarks.run $(ONLY)

model: install
	$(BIN)/thermogait train gait --out models/gait/view_model.npz
	$(BIN)/thermogait train light --out models/face/light_model.npz
