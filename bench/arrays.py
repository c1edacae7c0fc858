#!/usr/bin/env python3
"""anyn beside NumPy, and PyTorch if it has a GPU, on their own arrays: usage: arrays.py BUILD_DIR

Prints the tables of docs/performance.md that bench-gpu does not.
"""

import ctypes
import importlib
import importlib.util
import statistics
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from measure import print_heading, print_row, run_on_build

DTYPES = {"uint8": 2, "int32": 8, "float16": 10, "bfloat16": 11, "float32": 12, "float64": 13}
FIGURES = {"max": 1 << 1, "argmax": 1 << 3, "sum": 1 << 4, "stats": (1 << 8) - 1}
HOST_BYTES = 1 << 30

Work = Callable[[], object]


class Options(ctypes.Structure):
    _fields_ = (
        ("device", ctypes.c_int32),
        ("threads", ctypes.c_uint32),
        ("rest", ctypes.c_uint64 * 10),
    )


class Anyn:
    """Just enough of the C API, for NumPy arrays and PyTorch tensors."""

    def __init__(self, build: Path) -> None:
        self.library = ctypes.CDLL(str(build / "libanyn.so"))
        self.library.anyn_message.restype = ctypes.c_char_p
        self.ceiling = ctypes.CDLL(str(build / "libbench-ceiling.so"))

    def check(self, status: int) -> None:
        if status != 0:
            sys.exit(self.library.anyn_message().decode())

    def read(self, x: Any, threads: int = 0) -> None:
        self.ceiling.read_all(address(x), ctypes.c_size_t(x.nbytes), threads)

    def reduce(self, figure: str, x: Any, threads: int = 0) -> None:
        result = (ctypes.c_uint64 * 32)()
        options = ctypes.byref(Options(threads=threads))
        self.check(self.library.anyn_reduce(address(x), *size(x), FIGURES[figure], result, options))

    def axpy(self, a: float, x: Any, y: Any, threads: int = 0) -> None:
        arrays = address(y), ctypes.c_double(a), address(x), address(y)
        options = ctypes.byref(Options(threads=threads))
        self.check(self.library.anyn_axpy(*arrays, *size(x), options))


def address(x: Any) -> ctypes.c_void_p:
    return ctypes.c_void_p(x.ctypes.data if isinstance(x, np.ndarray) else x.data_ptr())


def size(x: Any) -> tuple[ctypes.c_uint64, int]:
    return ctypes.c_uint64(len(x)), DTYPES[str(x.dtype).removeprefix("torch.")]


def seconds(*rivals: Work, rounds: int = 7) -> list[float]:
    """Medians. The rivals take turns, so that a slow spell of the machine falls on all of them."""
    times: list[list[float]] = [[] for _ in rivals]
    for _ in range(rounds):
        for rival, record in zip(rivals, times, strict=True):
            start = time.perf_counter()
            rival()
            record.append(time.perf_counter() - start)
    return [statistics.median(record) for record in times]


def separate_calls(x: Any, isnan: Callable[[Any], Any]) -> object:
    return x.min(), x.max(), x.argmin(), x.argmax(), x.mean(), x.var(), isnan(x).sum()


def numpy_axpy(a: float, x: Any, y: Any) -> None:
    y += a * x


def host_array(dtype: str) -> Any:
    pattern = np.random.default_rng(1).standard_normal(1 << 20)
    scaled = pattern if "float" in dtype else np.abs(pattern) * 50
    return np.resize(scaled.astype(dtype), HOST_BYTES // np.dtype(dtype).itemsize)


def host_table(anyn: Anyn) -> None:
    columns = "Job", "1 thread", "all threads", "NumPy", "Gain, 1 thread", "Gain, all"
    print_heading("1 GiB on the CPU: GB/s (% of the read ceiling for those threads)", *columns)
    for dtype in "float32", "float64", "int32", "uint8":
        x = host_array(dtype)
        jobs: dict[str, tuple[int, Callable[..., None], Work]] = {
            name: (1, partial(anyn.reduce, name, x), getattr(x, name))
            for name in ("max", "argmax", "sum")
        }
        if "float" in dtype:
            stats = partial(anyn.reduce, "stats", x)
            jobs["stats"] = 1, stats, partial(separate_calls, x, np.isnan)
            y = x.copy()
            jobs["axpy"] = 3, partial(anyn.axpy, 0.5, x, y), partial(numpy_axpy, 0.5, x, y)
        for name, (passes, ours, theirs) in jobs.items():
            (peer,) = seconds(theirs, rounds=3)
            cells, gains = [], []
            for threads in 1, 0:
                rivals = partial(ours, threads), partial(anyn.read, x, threads)
                taken, ceiling = seconds(*rivals, rounds=5 if threads else 25)
                speed = passes * x.nbytes / taken / 1e9
                cells.append(f"{speed:.1f} ({passes * ceiling / taken:.0%})")
                gains.append(f"{peer / taken:.1f}x")
            print_row(f"{dtype} {name}", *cells, f"{passes * x.nbytes / peer / 1e9:.1f}", *gains)


def torch_table(anyn: Anyn, torch: Any) -> None:
    def finished(work: Work) -> Work:
        return lambda: (work(), torch.cuda.synchronize())

    def compare(job: str, ours: Work, theirs: Work) -> None:
        mine, peer = seconds(ours, finished(theirs), rounds=21)
        print_row(job, f"{mine * 1e6:.0f}", f"{peer * 1e6:.0f}", f"{peer / mine:.2f}x")

    print_heading("Beside PyTorch on the GPU, call to answer: µs", "Job", "anyn", "PyTorch", "Gain")
    for name in "bfloat16", "float32", "float64":
        x = torch.randn(1 << 28, dtype=getattr(torch, name), device="cuda")
        theirs = partial(separate_calls, x, torch.isnan)
        compare(f"stats of 2^28 {name}", partial(anyn.reduce, "stats", x), theirs)
    for name in "float16", "bfloat16", "float32", "float64":
        dtype = getattr(torch, name)
        x, y = torch.randn(2, (2 << 30) // dtype.itemsize, dtype=dtype, device="cuda")
        ours = partial(anyn.axpy, 1e-3, x, y)
        compare(f"axpy on 2 GiB of {name}", ours, partial(y.add_, x, alpha=1e-3))


def main(build: Path) -> None:
    anyn = Anyn(build)
    print(f"NumPy {np.__version__}")
    host_table(anyn)
    torch = importlib.util.find_spec("torch") and importlib.import_module("torch")
    if torch and torch.cuda.is_available():
        torch_table(anyn, torch)


if __name__ == "__main__":
    run_on_build(main, __doc__)
