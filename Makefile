# Short names for the CMake builds. Extra options go in CMAKE_FLAGS: make CMAKE_FLAGS=-DIMUGI_STDLIB=/some/python3.11

CMAKE_FLAGS ?=
JOBS ?= $(shell nproc)
# TUNED=OFF leaves out the profile and link-time optimisation, which more than double the time of a build.
TUNED ?= ON
CXX_FILES = $(shell find src include tests tools bench examples -name '*.cpp' -o -name '*.h' -o -name '*.inc')

# Each takes a folder and a build type: $(call configure,build,Dev)
configure = cmake -S . -B $(1) -G Ninja -DCMAKE_BUILD_TYPE=$(2) $(CMAKE_FLAGS)
build = $(configure) $(3) && ninja -C $(1) -j$(JOBS)
optimise = $(call build,build,Release,-DIMUGI_TUNED=$(TUNED))
# clang builds these in two thirds of g++'s time, and has libFuzzer.
sanitized = $(configure) -DCMAKE_CXX_COMPILER=clang++
IN_PROCESS_TESTS = tests/language tests/types tests/modules
# Not test_threading: ThreadSanitizer itself fails in the child of a fork by any thread but the first.
THREAD_MODULES = test_thread test_threading_local test_queue

.PHONY: release dev test test-jit demo bench bench-embedding conformance asan tsan harden fuzz endurance lint package clean

release:
	$(optimise)

dev:
	$(call build,build,Dev,-DIMUGI_TUNED=OFF)

test:
	@tools/install-packages build test
	$(optimise)
	ninja -C build -j$(JOBS) test_programs && ctest --test-dir build --verbose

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
	@tools/install-packages build test sanitizers
	$(call sanitized,build-asan,Asan) && ninja -C build-asan -j$(JOBS) all test_programs
	ctest --test-dir build-asan --verbose

tsan:
	@tools/install-packages build test conformance sanitizers
	$(call sanitized,build-tsan,Tsan) && ninja -C build-tsan -j$(JOBS) all api_tests
	ctest --test-dir build-tsan --verbose -R '^api$$'
	tests/run.py --imugi build-tsan/imugi --timeout 300 thread futures_and_tasks
	python3 tools/conformance/check.py --imugi build-tsan/imugi --timeout 900 $(THREAD_MODULES)

harden: test asan tsan
	@tools/install-packages conformance
	for mode in off always; do \
	  tests/run.py --imugi build-asan/imugi --jit $$mode --timeout 600 && \
	  tests/run.py --imugi build-asan/imugi --jit $$mode --timeout 600 --collect-always $(IN_PROCESS_TESTS) && \
	  tests/run.py --jit $$mode --leaks $(IN_PROCESS_TESTS) && \
	  python3 tools/conformance/check.py --imugi build-asan/imugi --jit $$mode --timeout 900 language || exit 1; done

fuzz:
	@tools/install-packages build sanitizers
	$(call sanitized,build-fuzz,Fuzz) && ninja -C build-fuzz -j$(JOBS) imugi-fuzz
	tools/fuzz/fuzz.py --jobs $(JOBS) $(FUZZ_FLAGS)

endurance:
	@tools/install-packages build
	$(optimise)
	tools/endurance/endure.py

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
	rm -rf build build-asan build-tsan build-fuzz build-lint
