"""What the benchmark scripts share: timing, inputs, and tables in Markdown."""

import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray


@dataclass
class Cost:
    """In seconds."""

    wall: float
    cpu: float


def cost(command: list[str], status: int | None = None, feed: str = os.devnull) -> Cost:
    """Of a whole process, which must end with `status` if that is given."""
    with Path(feed).open("rb") as stdin:
        start = time.perf_counter()
        process = subprocess.Popen(
            command, stdin=stdin, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
        )
        _, outcome, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(outcome)
    if status is not None and process.returncode != status:
        sys.exit(f"{' '.join(command)} gave the status {process.returncode}")
    return Cost(wall, usage.ru_utime + usage.ru_stime)


def median(costs: list[Cost]) -> Cost:
    return Cost(statistics.median(c.wall for c in costs), statistics.median(c.cpu for c in costs))


def milliseconds(taken: Cost) -> str:
    places = int(taken.wall < 0.1)
    return f"{taken.wall * 1e3:,.{places}f} ({taken.cpu * 1e3:,.{places}f})"


def save_tensors(name: str, values: NDArray[np.float32], count: int) -> None:
    """As a safetensors file of `count` equal parts."""
    size = values.nbytes // count
    header = {
        f"layers.{i}.weight": {
            "dtype": "F32",
            "shape": [values.size // count],
            "data_offsets": [i * size, (i + 1) * size],
        }
        for i in range(count)
    }
    text = json.dumps(header).encode()
    Path(name).write_bytes(len(text).to_bytes(8, "little") + text + values.tobytes())


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def print_heading(title: str, *columns: str) -> None:
    print(f"\n### {title}\n")
    print_row(*columns)
    print("|---" + "|--:" * (len(columns) - 1) + "|")


def run_on_build(main: Callable[[Path], None], usage: str | None) -> None:
    if len(sys.argv) != 2:
        sys.exit(usage)
    main(Path(sys.argv[1]).resolve())
