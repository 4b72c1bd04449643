PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo setup run test lint wheels bench lock

demo: .venv/ready
	$(BIN)/deskvoice demo

setup: .venv/ready

run: .venv/ready
	$(BIN)/deskvoice run

test: .venv/ready .venv/peers/ready
	$(BIN)/pytest

lint: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports --no-cache --no-logo

# Fails unless every pinned version has a wheel for a 64-bit Pi, on Bookworm and Trixie, and a Mac.
wheels: .venv/ready
	for target in 3.11:aarch64-manylinux_2_36 3.13:aarch64-manylinux_2_40 \
			3.11:aarch64-apple-darwin 3.13:aarch64-apple-darwin; do \
		MACOSX_DEPLOYMENT_TARGET=14.0 $(BIN)/uv pip compile --quiet --only-binary :all: \
			--python-version $${target%:*} --python-platform $${target#*:} \
			--constraint requirements.txt pyproject.toml >/dev/null || exit; \
	done

# make bench CORPUS=folder [ONLY="orders wake"]
bench: .venv/ready .venv/peers/ready
	$(BIN)/python -m benchmarks $(CORPUS) $(ONLY)

# After changing the dependencies in pyproject.toml.
lock:
	$(BIN)/uv pip compile --quiet --universal --python-version 3.11 --extra dev --no-header \
		--no-annotate pyproject.toml --output-file requirements.txt

# The system's packages are visible for the sake of lgpio, which Raspberry Pi OS provides.
.venv/ready: pyproject.toml requirements.txt
	$(PYTHON) -c 'import sys; sys.version_info >= (3, 11) or sys.exit("Python 3.11+ is needed")'
	$(PYTHON) -m venv $(if $(wildcard /proc/device-tree/model),--system-site-packages) .venv
	$(BIN)/python -m pip install --quiet --only-binary :all: --requirement requirements.txt
	$(BIN)/python -m pip install --quiet --no-deps --no-build-isolation --editable .
	touch $@

.venv/peers/ready: benchmarks/peers.txt .venv/ready
	$(BIN)/python -m pip install --quiet --upgrade --no-deps --target .venv/peers --requirement $<
	touch $@
