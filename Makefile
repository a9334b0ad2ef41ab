# Each target does all of its own set-up: system packages through apt, a virtual environment in
# .venv, and the build in build/release. docs/install.md says what other systems need.
SHELL := bash
PYTHON ?= python3
VENV ?= .venv
BUILD := build/release

export PATH := $(abspath $(BUILD))/bin:$(abspath $(VENV))/bin:$(PATH)
WITH_PACKAGE := PYTHONPATH=$(abspath $(BUILD))/python
PYTHON_OPTION := -DPython_EXECUTABLE=$(abspath $(VENV))/bin/python
# With ccache, and the compiler under one name, the wheel reuses the objects made for the tests.
export CCACHE_BASEDIR := $(CURDIR)
WITH_CCACHE := CXX='$(CXX)' CMAKE_CXX_COMPILER_LAUNCHER=$$(command -v ccache)
# pip is told to compile no byte code, so Python must keep that of the modules that it does use.
unexport PYTHONDONTWRITEBYTECODE
# Each compiler can take 2 GB, so Ninja's habit of two more jobs than cores is not for us.
export CMAKE_BUILD_PARALLEL_LEVEL ?= $(shell getconf _NPROCESSORS_ONLN)

LIBRARIES := zlib1g-dev libeigen3-dev libhwy-dev libtbb-dev libfmt-dev nlohmann-json3-dev \
  libnanoflann-dev libcli11-dev libutf8proc-dev libstb-dev libtiff-dev libminizip-dev \
  libexpat1-dev libgtest-dev libgmock-dev librapidcheck-dev
SYSROOT := build/arm64-sysroot

.PHONY: help demo test cuda sanitize aarch64 bench lint format wheel clean configure library packages
.NOTPARALLEL:
.PRECIOUS: $(VENV)/%.group

help:  ## List the targets
	@sed -n 's/^\([a-z0-9]*\):.*## /make \1\t/p' Makefile | expand -t 16

demo: library  ## Fit and forecast the Mauna Loa CO2 record
	@bash examples/demo.sh

test: packages $(VENV)/test.group configure  ## Run the C++, Python, command and manual's tests
	@scripts/apt-install chromium gdal-bin
	cmake --build --preset release
	ctest --preset release
	$(WITH_PACKAGE) python -m pytest -n auto --maxprocesses 4

cuda: configure  ## Build the module for NVIDIA GPUs, now and in later builds; needs nvcc
	cmake --preset release -DKRIGA_CUDA=ON --log-level=NOTICE
	cmake --build --preset release --target kriga_cuda

sanitize: packages $(VENV)/build.group  ## Run the C++ tests under ASan and UBSan
	$(WITH_CCACHE) cmake --preset sanitizers $(PYTHON_OPTION)
	cmake --build --preset sanitizers
	ctest --preset sanitizers

aarch64: packages $(VENV)/build.group $(SYSROOT)/opt  ## Cross-build, and run the C++ tests under qemu
	@scripts/apt-install g++-aarch64-linux-gnu qemu-user
	$(WITH_CCACHE) cmake --preset aarch64 $(PYTHON_OPTION)
	cmake --build --preset aarch64
	ctest --preset aarch64

bench: library $(VENV)/bench.group  ## Time kriga beside its peers; ONLY=name,name picks suites
	@scripts/apt-install r-cran-mgcv
	cmake --build --preset release --target kriga_python kriga_survey
	@$(WITH_PACKAGE) python bench/run.py $(if $(ONLY),--only $(ONLY)) $(if $(QUICK),--quick)

lint: configure $(VENV)/lint.group  ## Check layers, formats, types and clang-tidy's rules
	@scripts/apt-install clang-tidy
	git ls-files -z '*.cpp' '*.hpp' '*.cu' | xargs -0 clang-format --dry-run --Werror
	python scripts/layers.py
	ruff format --check
	ruff check
	cmake --build --preset release --target kriga_python
	mypy $(BUILD)/python/kriga
	python scripts/tidy.py $(BUILD)

format: packages $(VENV)/lint.group  ## Rewrite the sources in the project's formats
	git ls-files -z '*.cpp' '*.hpp' '*.cu' | xargs -0 clang-format -i
	ruff format

# The wheel already holds its libraries, so auditwheel only judges it and gives it its tag.
wheel: packages $(VENV)/build.group  ## Build an sdist and a manylinux wheel in dist/
	rm -f dist/kriga-*
	$(WITH_CCACHE) python -m build --no-isolation --sdist --wheel -C'build-dir=build/wheel-{cache_tag}'
	auditwheel repair --exclude 'libcublas*' --exclude 'libcusolver*' -w dist dist/kriga-*.whl
	rm dist/kriga-*-linux_*.whl

clean:  ## Remove what was built
	rm -rf build dist

library: configure
	cmake --build --preset release --target kriga_cli

configure: packages $(VENV)/build.group
	$(WITH_CCACHE) cmake --preset release $(PYTHON_OPTION) --log-level=NOTICE

packages:
	@scripts/apt-install g++ git ccache python3-dev python3-venv $(LIBRARIES)

$(SYSROOT)/opt: | $(VENV)/build.group
	scripts/arm64-sysroot $(SYSROOT) $(LIBRARIES)
	python -m pip install --quiet --no-deps --platform manylinux_2_28_aarch64 --target $@/scipy-openblas32 \
	  $$(python -m pip freeze | grep '^scipy.openblas32=')

$(VENV)/pyvenv.cfg:
	$(PYTHON) -m venv $(VENV)

# A stamp for each dependency group of pyproject.toml.
$(VENV)/%.group: pyproject.toml | $(VENV)/pyvenv.cfg
	python -m pip install --quiet 'pip>=25.1'
	python -m pip install --quiet --no-compile --group $*
	@touch $@
