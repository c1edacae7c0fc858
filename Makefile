# A short front on CMake and Ninja. For example: make test CMAKE_FLAGS=-DANYN_CUDA=OFF
BUILD = build
CMAKE_FLAGS =

configure = cmake -S . -B $(BUILD) -G Ninja $(CMAKE_FLAGS)

.PHONY: all demo test bench lint install release clean
.NOTPARALLEL: # the targets share one build folder, and Ninja uses every core anyway

all:
	$(configure) -DANYN_TESTS=OFF
	cmake --build $(BUILD)

demo:
	@tools/install-packages build
	@$(MAKE) --no-print-directory all
	$(BUILD)/examples/sample_array > $(BUILD)/sample.npy
	$(BUILD)/anyn devices
	@device=cpu; $(BUILD)/anyn devices --device gpu > /dev/null 2>&1 && device=gpu; \
	PS4=; set -x; $(BUILD)/anyn stats $(BUILD)/sample.npy --device $$device
	$(BUILD)/examples/tour

test:
	@tools/install-packages build test
	$(configure) -DANYN_TESTS=ON
	cmake --build $(BUILD)
	ctest --test-dir $(BUILD) --output-on-failure --parallel 2

# Beside the peers. It needs NumPy, and nvcc and cuBLAS for the GPU; it uses datamash and PyTorch
# if it finds them.
bench: all
	cmake --build $(BUILD) --target benchmarks
	@if $(BUILD)/anyn devices --device gpu; then $(BUILD)/bench-gpu && $(BUILD)/bench-launch && $(BUILD)/bench-find-gpu; fi
	PYTHONPATH=$(BUILD)/python bench/arrays.py $(BUILD)
	PYTHONPATH=$(BUILD)/python bench/python_calls.py
	PYTHONPATH=$(BUILD)/python bench/axes.py
	@if [ -x $(BUILD)/bench-sieve ]; then $(BUILD)/bench-sieve; else echo "The sieve's table needs libprimesieve-dev"; fi
	@if [ -x $(BUILD)/bench-count ]; then $(BUILD)/bench-count; else echo "The count's table needs libprimecount-dev"; fi
	$(BUILD)/bench-primality
	$(BUILD)/bench-views
	PYTHONPATH=$(BUILD)/python bench/find.py
	@if python3 -c 'import torch' 2> /dev/null; then PYTHONPATH=$(BUILD)/python:bench python3 -m gaps $(BUILD) --plot $(BUILD)/speed.svg; else echo "The sweep for gaps needs PyTorch"; fi
	bench/compare_files.py $(BUILD)
	bench/files.py $(BUILD)
	@if [ -x $(BUILD)/anyn-mpi ]; then bench/ranks.py $(BUILD); fi
	@if command -v wrk > /dev/null; then bench/server.py $(BUILD); else echo "The server's tables need wrk"; fi

lint:
	@tools/install-packages build test lint
	tools/lint $(BUILD)/lint

install: all
	cmake --install $(BUILD)

# A .deb, an sdist and a wheel, with machine code for every card. docs/installing.md has the details.
release:
	@tools/install-packages build package
	cmake -S . -B $(BUILD)/release -G Ninja -DANYN_TESTS=OFF \
	    -DANYN_CUDA_MACHINE_CODE=all-major -DANYN_CUDA_PTX= -DANYN_CUDA_UNPACKED='^(axes|find|map)' $(CMAKE_FLAGS)
	cmake --build $(BUILD)/release --target installable
	tools/package $(BUILD)/release
	tests/installed/run $(BUILD)/release

clean:
	rm -rf $(BUILD)
