# Short names for the CMake builds. Extra options go in CMAKE_FLAGS: make CMAKE_FLAGS=-DIMUGI_STDLIB=/some/python3.11

CMAKE_FLAGS ?=
JOBS ?= $(shell nproc)
CXX_FILES = $(shell find src tests tools bench -name '*.cpp' -o -name '*.h' -o -name '*.inc')

# $(call build,FOLDER,TYPE) and $(call check,FOLDER)
build = cmake -S . -B $(1) -G Ninja -DCMAKE_BUILD_TYPE=$(2) $(CMAKE_FLAGS) && ninja -C $(1) -j$(JOBS)
check = ninja -C $(1) -j$(JOBS) test_programs && ctest --test-dir $(1) --verbose

.PHONY: release dev test demo bench conformance asan lint clean

release:
	$(call build,build,Release)

dev:
	$(call build,build,Dev)

test:
	@tools/install-packages build test
	$(call build,build,Release)
	$(call check,build)

demo:
	@tools/install-packages build
	$(call build,build,Release)
	build/imugi examples/tour.py

bench:
	@tools/install-packages build test
	$(call build,build,Release)
	ninja -C build interpreter-cost
	python3 bench/run.py

conformance:
	@tools/install-packages build conformance
	$(call build,build,Release)
	python3 tools/conformance/check.py --jobs $(JOBS) $(MODULES)

asan:
	$(call build,build-asan,Asan)
	$(call check,build-asan)

# clang-tidy needs the generated headers, hence the build. It refuses two of the options that g++ is given.
lint: release
	clang-format --dry-run --Werror $(CXX_FILES)
	flake8
	mypy
	mkdir -p build/lint
	sed -E 's/ -fno-(crossjumping|lifetime-dse|tree-loop-distribute-patterns)//g' build/compile_commands.json > build/lint/compile_commands.json
	find src tests tools bench -name '*.cpp' | xargs -P $(JOBS) -n 8 clang-tidy -p build/lint --quiet

clean:
	rm -rf build build-asan
