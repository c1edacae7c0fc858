"""Whether time and memory keep in proportion to a job ten times the usual size."""

import re
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import anyn
from measure import Work, print_heading, print_row

from .arrays import shaped
from .inputs import Place, torch
from .programs import Files
from .rows import warm

# A child starts with its parent's peak, so the parent must be small.
PEAK_OF_CHILD = """import os, sys, time
start = time.perf_counter()
usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)[2]
print(time.perf_counter() - start, usage.ru_maxrss << 10, file=sys.stderr)"""

JOBS: dict[str, Callable[[Any], object]] = {
    "stats": anyn.stats,
    "histogram": lambda x: anyn.histogram(x, 100, (-3, 3)),
    "compare": lambda x: anyn.compare(x[1:], x[:-1]),
    "argmax of x.T": lambda x: anyn.argmax(shaped(x, -1, 1009).T),
    "sum along 0": lambda x: anyn.sum(shaped(x, -1, 1009), 0)[0].item(),
}


def resident(field: str) -> int:
    return int(re.findall(rf"{field}:\s+(\d+)", Path("/proc/self/status").read_text())[0]) << 10


def of_call(place: Place, work: Work) -> tuple[float, int]:
    """Seconds, and the bytes that it added on the host at its peak and keeps on the GPU."""

    def free_on_gpu() -> int:
        return int(torch.cuda.mem_get_info()[0]) if place.is_gpu else 0

    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before, free = resident("VmRSS"), free_on_gpu()
    work()
    return warm(work), resident("VmHWM") - before + free - free_on_gpu()


def of_command(*command: str) -> tuple[float, int]:
    parent = [sys.executable, "-S", "-c", PEAK_OF_CHILD, *command]
    ended = subprocess.run(parent, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=True)
    seconds, peak = ended.stderr.split()
    return float(seconds), int(peak)


def print_growth(name: str, usual: tuple[float, int], tenfold: tuple[float, int]) -> None:
    times = (f"{seconds * 1e3:,.2f}" for seconds in (usual[0], tenfold[0]))
    memory = (f"{size / 1e6:.0f}" for size in (usual[1], tenfold[1]))
    print_row(name, *times, f"{tenfold[0] / usual[0]:.1f}x", *memory)


def table(places: list[Place], files: Files) -> None:
    columns = "Job", "ms", "ms at ten times", "Growth", "Extra MB", "MB at ten times"
    print_heading("Ten times the usual size", *columns)
    for place in places:
        arrays = [place.array("f32", place.large // 4 * times) for times in (1, 10)]
        for name, job in JOBS.items():
            print_growth(f"{place.name} {name}", *(of_call(place, partial(job, x)) for x in arrays))
    program = str(files.place.build / "anyn")
    paths = [files.path(files.place.large // 4 * times, "normal", "c.npy") for times in (1, 10)]
    print_growth("anyn stats", *(of_command(program, "stats", path) for path in paths))
    print_growth("anyn compare", *(of_command(program, "compare", path, path) for path in paths))
    lists = (
        of_command(program, "primes", "list", high, "--device", "cpu") for high in ("1e8", "1e9")
    )
    print_growth("anyn primes list", *lists)
