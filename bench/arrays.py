#!/usr/bin/env python3
"""anyn beside NumPy, and PyTorch and CuPy if they have a GPU: usage: arrays.py BUILD_DIR

Prints the tables of docs/performance.md that bench-gpu does not. BUILD_DIR/python must be on the
PYTHONPATH.
"""

import ctypes
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import anyn
import numpy as np
from measure import (
    Work,
    finished,
    host_array,
    optional,
    print_heading,
    print_row,
    run_on_build,
    seconds,
    separate_calls,
)


def numpy_axpy(a: float, x: Any, y: Any) -> None:
    y += a * x


def host_table(build: Path) -> None:
    read = ctypes.CDLL(str(build / "libbench-ceiling.so")).read_all
    read.argtypes = ctypes.c_void_p, ctypes.c_size_t, ctypes.c_uint
    columns = "Job", "1 thread", "all threads", "NumPy", "Gain, 1 thread", "Gain, all"
    print_heading("1 GiB on the CPU: GB/s (% of the read ceiling for those threads)", *columns)
    for dtype in "float32", "float64", "int32", "uint8":
        x = host_array(dtype)
        jobs: dict[str, tuple[int, Callable[..., object], Work]] = {
            name: (1, partial(getattr(anyn, name), x), getattr(x, name))
            for name in ("max", "argmax", "sum")
        }
        if "float" in dtype:
            stats = partial(anyn.stats, x)
            jobs["stats"] = 1, stats, partial(separate_calls, x, np.isnan)
            y = x.copy()
            jobs["axpy"] = 3, partial(anyn.axpy, 0.5, x, y, out=y), partial(numpy_axpy, 0.5, x, y)
        for name, (passes, ours, theirs) in jobs.items():
            (peer,) = seconds(theirs, rounds=3)
            cells, gains = [], []
            for threads in 1, 0:
                rivals = (
                    partial(ours, threads=threads),
                    partial(read, x.ctypes.data, x.nbytes, threads),
                )
                taken, ceiling = seconds(*rivals, rounds=5 if threads else 25)
                speed = passes * x.nbytes / taken / 1e9
                cells.append(f"{speed:.1f} ({passes * ceiling / taken:.0%})")
                gains.append(f"{peer / taken:.1f}x")
            print_row(f"{dtype} {name}", *cells, f"{passes * x.nbytes / peer / 1e9:.1f}", *gains)


def torch_table(torch: Any) -> None:
    def compare(job: str, ours: Work, theirs: Work) -> None:
        mine, peer = seconds(ours, finished(theirs), rounds=21)
        print_row(job, f"{mine * 1e6:.0f}", f"{peer * 1e6:.0f}", f"{peer / mine:.2f}x")

    print_heading("Beside PyTorch on the GPU, call to answer: µs", "Job", "anyn", "PyTorch", "Gain")
    for name in "bfloat16", "float32", "float64":
        x = torch.randn(1 << 28, dtype=getattr(torch, name), device="cuda")
        theirs = partial(separate_calls, x, torch.isnan)
        compare(f"stats of 2^28 {name}", partial(anyn.stats, x), theirs)
    for name in "float16", "bfloat16", "float32", "float64":
        dtype = getattr(torch, name)
        x, y = torch.randn(2, (2 << 30) // dtype.itemsize, dtype=dtype, device="cuda")
        ours = partial(anyn.axpy, 1e-3, x, y, out=y)
        compare(f"axpy on 2 GiB of {name}", ours, partial(y.add_, x, alpha=1e-3))


def comparison_table(torch: Any, cupy: Any) -> None:
    title = "1 GiB arrays with a third of the pairs 1 ulp off, call to answer: ms"
    peers = "cupy.allclose", "torch.allclose", "torch.testing.assert_close"
    print_heading(title, "Type", "anyn, full report", *peers)
    for name, bits in ("float16", "int16"), ("float32", "int32"), ("float64", "int64"):
        dtype = getattr(torch, name)
        b = torch.randn((1 << 30) // dtype.itemsize, dtype=dtype, device="cuda")
        a = b.clone()
        a.view(getattr(torch, bits))[::3] += 1
        rule: dict[str, Any] = {"rtol": 1e-3, "atol": 1e-5}
        in_cupy = partial(cupy.allclose, cupy.from_dlpack(a), cupy.from_dlpack(b), **rule)
        times = seconds(
            partial(anyn.compare, a, b, **rule),
            partial(lambda work: bool(work()), in_cupy),
            partial(torch.allclose, a, b, **rule),
            partial(torch.testing.assert_close, a, b, **rule),
        )
        print_row(name, *(f"{taken * 1e3:.2f}" for taken in times))


def main(build: Path) -> None:
    print(f"NumPy {np.__version__}")
    host_table(build)
    torch = optional("torch")
    if torch and torch.cuda.is_available():
        torch_table(torch)
        if cupy := optional("cupy"):
            comparison_table(torch, cupy)


if __name__ == "__main__":
    run_on_build(main, __doc__)
