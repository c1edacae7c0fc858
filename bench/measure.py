"""What the benchmark scripts share: timing, inputs, and tables in Markdown."""

import importlib
import importlib.util
import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

HOST_BYTES = 1 << 30

Work = Callable[[], object]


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


def seconds(*rivals: Work, rounds: int = 7) -> list[float]:
    """Medians. The rivals take turns, so that a slow spell of the machine falls on all of them."""
    times: list[list[float]] = [[] for _ in rivals]
    for _ in range(rounds):
        for rival, record in zip(rivals, times, strict=True):
            start = time.perf_counter()
            rival()
            record.append(time.perf_counter() - start)
    return [statistics.median(record) for record in times]


def optional(module: str) -> Any:
    return importlib.util.find_spec(module) and importlib.import_module(module)


def finished(work: Work) -> Work:
    """The same, and then a wait for PyTorch's GPU."""
    wait = importlib.import_module("torch").cuda.synchronize
    return lambda: (work(), wait())


def separate_calls(x: Any, isnan: Callable[[Any], Any]) -> object:
    return x.min(), x.max(), x.argmin(), x.argmax(), x.mean(), x.var(), isnan(x).sum()


def host_array(dtype: str) -> Any:
    pattern = np.random.default_rng(1).standard_normal(1 << 20)
    scaled = pattern if "float" in dtype else np.abs(pattern) * 40  # 255 would end a max early
    return np.resize(scaled.astype(dtype), HOST_BYTES // np.dtype(dtype).itemsize)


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


def run_on_devices(
    on_cpu: Callable[[], None], on_gpu: Callable[[Any, Any], None], usage: str | None
) -> None:
    """On those that the arguments name, or both. `on_gpu` gets PyTorch, and CuPy or None."""
    devices = sys.argv[1:] or ["cpu", "gpu"]
    if not set(devices) <= {"cpu", "gpu"}:
        sys.exit(usage)
    if "cpu" in devices:
        on_cpu()
    if "gpu" in devices and (torch := optional("torch")) and torch.cuda.is_available():
        on_gpu(torch, optional("cupy"))
