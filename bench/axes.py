#!/usr/bin/env python3
"""Reductions along an axis of 1 GiB of f32, beside NumPy; and PyTorch and CuPy, if they have a GPU.

Usage: axes.py [cpu] [gpu]
"""

from functools import partial
from typing import Any

import anyn
from measure import Work, host_array, print_heading, print_row, run_on_devices, seconds

COUNT = 1 << 28
WIDTHS = 4, 128, 1 << 14, 1 << 21, 1 << 26, 3, 17, 1000, 50_257
RESULTS = {"argmax": "int64", "sum": "float32"}


def cases(x: Any, widths: tuple[int, ...]) -> list[tuple[str, Any, int, str]]:
    tables = [x[: COUNT // width * width].reshape(-1, width) for width in widths]
    return [
        (f"{name}, axis {axis} of {tuple(table.shape)}", table, axis, name)
        for table in tables
        for axis in (0, 1)
        for name in RESULTS
    ]


def host_table() -> None:
    """Where NumPy would take seconds, it gets a part of the rows or columns."""
    columns = "Job", "1 thread", "all threads", "NumPy", "Gain, 1 thread", "Gain, all"
    print_heading("On the CPU: GB/s", *columns)
    for job, table, axis, name in cases(host_array("float32"), WIDTHS[:5]):
        ours = partial(getattr(anyn, name), table, axis, dtype=RESULTS[name])
        (alone,) = seconds(partial(ours, threads=1), rounds=1)
        (together,) = seconds(ours, rounds=3)
        part = table
        if min(table.shape) == 4 or (name, axis) == ("argmax", 0):
            rows, width = table.shape
            part = table[: rows // 32] if rows > width else table[:, : width // 32]
        (peer,) = seconds(partial(getattr(part, name), axis), rounds=1)
        peer *= table.size / part.size
        speeds = (f"{table.nbytes / taken / 1e9:.1f}" for taken in (alone, together, peer))
        print_row(job, *speeds, f"{peer / alone:.1f}x", f"{peer / together:.1f}x")


def gpu_table(torch: Any, cupy: Any) -> None:
    def finished(calls: int, *rivals: Work, rounds: int) -> list[float]:
        def repeat(work: Work) -> None:
            for _ in range(calls):
                work()
            torch.cuda.synchronize()

        return [t / calls for t in seconds(*(partial(repeat, r) for r in rivals), rounds=rounds)]

    x = torch.randn(4 * COUNT, device="cuda")
    ceiling = x.nbytes / seconds(partial(anyn.max, x))[0]
    print_heading(
        f"On the GPU, until it is idle: µs, and % of the {ceiling / 1e9:,.0f} GB/s of a whole max",
        *("Job", "One call", "%", "PyTorch", "Gain", "CuPy", "Each of 8 calls", "PyTorch", "Gain"),
    )
    for job, table, axis, name in cases(x, WIDTHS):
        ours = partial(getattr(anyn, name), table, axis, dtype=RESULTS[name])
        rivals = ours, partial(getattr(table, name), axis)
        moved = table.nbytes + ours().nbytes
        one, peer = finished(1, *rivals, rounds=15)
        each, peers_each = finished(8, *rivals, rounds=3)
        other = "-"
        if cupy and table.shape[1 - axis] > 1000:  # it gives each line at most one block
            (taken,) = finished(1, partial(getattr(cupy.from_dlpack(table), name), axis), rounds=3)
            other = f"{taken * 1e6:,.0f}"
        print_row(
            *(job, f"{one * 1e6:.0f}", f"{moved / one / ceiling:.0%}"),
            *(f"{peer * 1e6:,.0f}", f"{peer / one:.2f}x", other),
            *(f"{each * 1e6:.0f}", f"{peers_each * 1e6:,.0f}", f"{peers_each / each:.2f}x"),
        )


if __name__ == "__main__":
    run_on_devices(host_table, gpu_table, __doc__)
