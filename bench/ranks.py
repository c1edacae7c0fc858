#!/usr/bin/env python3
"""How anyn-mpi scales on this machine's cores, and what a call of libanyn_mpi costs.

Usage: bench/ranks.py BUILD
"""

import os
import subprocess
import tempfile
import time
from pathlib import Path

from measure import host_array, print_heading, print_row, run_on_build

RANK_COUNTS = [n for n in (1, 2, 8) if n <= len(os.sched_getaffinity(0))]
SIEVE = "primes count 2e10 --method sieve --device cpu"
COMBINATORIAL = "primes count 1e15 --device cpu"


def on_ranks(ranks: int, *command: str | Path) -> tuple[float, str]:
    """Its seconds and its output. MPI is told not to survey networks and GPUs, which is slow."""
    os.environ["HWLOC_COMPONENTS"] = "-gl,-opencl"
    mpirun = "mpirun --allow-run-as-root --oversubscribe --bind-to none --mca pml ob1"
    alone = "--mca btl self,vader --mca oob_tcp_if_include lo -x ANYN_THREADS=1"
    start = time.perf_counter()
    output = subprocess.check_output([*f"{mpirun} {alone} -n {ranks}".split(), *command], text=True)
    return time.perf_counter() - start, output


def print_scaling(build: Path, label: str, words: str) -> None:
    runs = [on_ranks(ranks, build / "anyn-mpi", *words.split()) for ranks in RANK_COUNTS]
    if len({output for _, output in runs}) != 1:
        raise SystemExit(f"{words}: the output depends on the number of ranks")
    print_row(label, *(f"{taken * 1e3:,.0f} ({runs[0][0] / taken:.2f}x)" for taken, _ in runs))


def main(build: Path) -> None:
    title = "Whole commands on ranks of one thread: ms (speed-up)"
    print_heading(title, "Ranks", *map(str, RANK_COUNTS))
    on_ranks(1, build / "anyn-mpi", "--version")
    print_scaling(build, "Starting and ending MPI", "--version")
    print_scaling(build, "Sieving to 2e10", SIEVE)
    print_scaling(build, "Counting to 1e15", COMBINATORIAL)
    with tempfile.NamedTemporaryFile() as file:
        host_array("float32").tofile(file)
        files = f"{file.name} {file.name} --dtype f32"
        print_scaling(build, "`stats` of two cached files of 1 GiB", f"stats {files}")

    columns = ["`anyn_sum`, then `MPI_SUM`", "sum", "stats", "compare"]
    print_heading("Calls of the library on f32: µs", "Input", *columns)
    program = build / "bench-collectives"
    for ranks in RANK_COUNTS:
        print_row(f"16 elements a rank, on {ranks}", *on_ranks(ranks, program)[1].split())
    probe = subprocess.run([build / "anyn", "devices", "--device", "gpu"], capture_output=True)
    for ranks in [1, 2] if probe.returncode == 0 else []:
        print_row(f"4 GiB in GPU memory, on {ranks}", *on_ranks(ranks, program, "gpu")[1].split())


if __name__ == "__main__":
    run_on_build(main, __doc__)
