#!/usr/bin/env python3
"""`import anyn` beside NumPy, and PyTorch and CuPy if they have a GPU.

Usage: python_calls.py [cpu] [gpu]
"""

import compileall
import contextlib
import statistics
import subprocess
import sys
import timeit
from collections.abc import Callable
from functools import partial
from typing import Any

import anyn
import numpy as np
from measure import (
    Work,
    finished,
    host_array,
    print_heading,
    print_row,
    run_on_devices,
    seconds,
    separate_calls,
)

FIGURES = "max", "argmax", "sum"


def microseconds(*rivals: Work, calls: int) -> list[float]:
    """For one of several calls in a row."""
    batches = (partial(timeit.Timer(rival).timeit, calls) for rival in rivals)
    return [taken / calls * 1e6 for taken in seconds(*batches)]


def print_race(job: str, ours: float, *peers: float) -> None:
    print_row(job, *(f"{taken:,.2f}" for taken in (ours, *peers)), f"{peers[0] / ours:.2f}x")


def import_milliseconds() -> float:
    compileall.compile_dir(anyn.__path__[0], quiet=1)  # as pip does
    program = "import time; t = time.perf_counter(); import anyn; print(time.perf_counter() - t)"
    runs = [float(subprocess.check_output([sys.executable, "-c", program])) for _ in range(5)]
    return statistics.median(runs) * 1e3


def host_tables() -> None:
    print(f"`import anyn`: {import_milliseconds():.1f} ms")
    large = host_array("float32")
    small = large[:100].copy()
    print_heading("100 f32 on the CPU: µs", "Job", "anyn", "numpy.f(x)", "x.f()", "Gain")
    for name in (*FIGURES, "mean", "std"):
        functions = (partial(getattr(library, name), small) for library in (anyn, np))
        print_race(name, *microseconds(*functions, getattr(small, name), calls=1000))
    print_heading("1 GiB of f32 on the CPU: ms", "Job", "anyn", "NumPy", "Gain")
    for name in FIGURES:
        times = seconds(partial(getattr(anyn, name), large), getattr(large, name), rounds=3)
        print_race(name, *(taken * 1e3 for taken in times))


def item(figure: Callable[[], Any]) -> object:
    return figure().item()


def failing(check: Callable[[Any, Any], object], a: Any, b: Any) -> None:
    with contextlib.suppress(AssertionError):
        check(a, b)
        sys.exit("arrays that differ were found close")


def latency_table(x: Any, cupy: Any) -> None:
    arrays = {"PyTorch": x} | ({"CuPy": cupy.from_dlpack(x)} if cupy else {})
    print_heading("512,000 f32, call to Python number: µs", "Job", "anyn", "The library", "Gain")
    for library, array in arrays.items():
        for name in FIGURES:
            rivals = partial(getattr(anyn, name), array), partial(item, getattr(array, name))
            print_race(f"{name}, {library}", *microseconds(*rivals, calls=200))


def gpu_tables(torch: Any, cupy: Any) -> None:
    x = torch.randn(1 << 28, device="cuda")
    latency_table(x[:512_000], cupy)

    print_heading("2^28 f32, call to answer: µs", "Job", "anyn", "PyTorch", "Gain")
    rivals = partial(anyn.stats, x), finished(partial(separate_calls, x, torch.isnan))
    print_race("stats", *microseconds(*rivals, calls=3))
    y = x.clone()
    y[12345] += 1
    for job, actual in ("one element wrong", y), ("all wrong", torch.randn_like(x)):
        checks = anyn.assert_close, torch.testing.assert_close
        times = microseconds(*(partial(failing, check, actual, x) for check in checks), calls=10)
        print_race(f"assert_close, {job}", *times)
    square = x.view(1 << 14, -1)
    for job, view in ("x.T", square.T), ("x[:, 1:-1]", square[:, 1:-1]), ("x[::2]", x[::2]):
        rivals = partial(anyn.argmax, view), partial(item, view.argmax)
        print_race(f"argmax of {job}", *microseconds(*rivals, calls=3))


if __name__ == "__main__":
    run_on_devices(host_tables, gpu_tables, __doc__)
