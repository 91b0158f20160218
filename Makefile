# Short names for the CMake builds. Extra options go in CMAKE_FLAGS: make CMAKE_FLAGS=-DIMUGI_STDLIB=/some/python3.11

CMAKE_FLAGS ?=
JOBS ?= $(shell nproc)
# TUNED=OFF leaves out the profile and link-time optimisation, which more than double the time of a build.
TUNED ?= ON
CXX_FILES = $(shell find src include tests tools bench examples -name '*.cpp' -o -name '*.h' -o -name '*.inc')

# $(call configure,FOLDER,TYPE), $(call build,FOLDER,TYPE) and $(call check,FOLDER)
configure = cmake -S . -B $(1) -G Ninja -DCMAKE_BUILD_TYPE=$(2) $(CMAKE_FLAGS)
build = $(configure) $(3) && ninja -C $(1) -j$(JOBS)
optimise = $(call build,build,Release,-DIMUGI_TUNED=$(TUNED))
check = ninja -C $(1) -j$(JOBS) test_programs && ctest --test-dir $(1) --verbose

.PHONY: release dev test test-jit demo bench bench-embedding conformance asan tsan lint package clean

release:
	$(optimise)

dev:
	$(call build,build,Dev,-DIMUGI_TUNED=OFF)

test:
	@tools/install-packages build test
	$(optimise)
	$(call check,build)

test-jit:
	@tools/install-packages build test conformance
	$(optimise)
	for mode in off always stress; do \
	  tests/run.py --jit $$mode --timeout 300 && python3 tools/conformance/check.py --jit $$mode language || exit 1; done
	tools/random_programs/compare.py --count 100000

demo:
	@tools/install-packages build
	$(optimise)
	build/imugi examples/tour.py

bench:
	@tools/install-packages build bench
	$(optimise)
	python3 bench/run.py --peer PyPy=/usr/bin/pypy3 $(BENCH_FLAGS)

bench-embedding:
	@tools/install-packages build bench
	$(optimise)
	ninja -C build embedding_benchmarks
	python3 bench/embedding/run.py

package:
	@tools/install-packages build
	$(optimise)
	tools/package build

conformance:
	@tools/install-packages build conformance
	$(optimise)
	python3 tools/conformance/check.py --jobs $(JOBS) $(MODULES)

asan:
	$(call build,build-asan,Asan)
	$(call check,build-asan)

tsan:
	$(call configure,build-tsan,Tsan)
	ninja -C build-tsan -j$(JOBS) api_tests
	ctest --test-dir build-tsan --verbose -R '^api$$'

# clang-tidy gets a build folder of its own, since it can read neither g++'s precompiled headers nor all of its options.
lint:
	clang-format --dry-run --Werror $(CXX_FILES)
	flake8
	mypy
	$(call configure,build-lint,Dev) -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON
	ninja -C build-lint unicode_tables
	sed -i -E 's/ -fno-(crossjumping|lifetime-dse|tree-loop-distribute-patterns|gnu-unique)//g' build-lint/compile_commands.json
	find src tests tools bench examples -name '*.cpp' | xargs -P $(JOBS) -n 8 clang-tidy -p build-lint --quiet

clean:
	rm -rf build build-asan build-tsan build-lint
