#!/usr/bin/env python3
"""How anyn-mpi scales on this machine's cores, and what a call of libanyn_mpi costs.

Usage: bench/ranks.py BUILD
"""

import ctypes
import os
import subprocess
import tempfile
from functools import partial
from pathlib import Path

from measure import host_array, print_heading, print_row, run_on_build, seconds

RANK_COUNTS = [n for n in (1, 2, 8) if n <= len(os.sched_getaffinity(0))]
SIEVE = "primes count 2e10 --method sieve --device cpu"
COMBINATORIAL = "primes count 1e15 --device cpu"


def on_ranks(ranks: int, *command: str | Path) -> str:
    """Its output. MPI is told not to survey networks and GPUs, which is slow."""
    os.environ["HWLOC_COMPONENTS"] = "-gl,-linuxio,-opencl,-pci"
    mpirun = "mpirun --allow-run-as-root --oversubscribe --bind-to none --mca pml ob1"
    alone = "--mca btl self,vader --mca oob_tcp_if_include lo -x ANYN_THREADS=1"
    return subprocess.check_output([*f"{mpirun} {alone} -n {ranks}".split(), *command], text=True)


def print_scaling(build: Path, label: str, words: str, rounds: int = 3) -> None:
    outputs: set[str] = set()

    def run(ranks: int) -> None:
        outputs.add(on_ranks(ranks, build / "anyn-mpi", *words.split()))

    times = seconds(*(partial(run, ranks) for ranks in RANK_COUNTS), rounds=rounds)
    if len(outputs) != 1:
        raise SystemExit(f"{words}: the output depends on the number of ranks")
    print_row(label, *(f"{taken * 1e3:,.0f} ({times[0] / taken:.2f}x)" for taken in times))


def print_shares(build: Path) -> None:
    """What each of many GPUs would have to do, on the one that is here."""
    library = ctypes.CDLL(str(build / "libanyn.so.0"))
    found = (ctypes.c_uint64 * 2)()

    def milliseconds(hi: int, share: int, shares: int, method: int) -> str:
        options = (ctypes.c_uint32 * 22)(1)  # anyn_options, for gpu:0
        options[10] = method
        bounds = ctypes.c_uint64(0), ctypes.c_uint64(hi)

        def count() -> None:
            if library.anyn_primes_count_share(*bounds, share, shares, found, options) != 0:
                raise SystemExit(f"the count to {hi} failed")

        return f"{seconds(count, rounds=1)[0] * 1e3:,.0f}"

    library.anyn_warm_up(1)
    parts = [1, 8, 1000]
    print_heading("One share of a count, on the GPU: ms", "Shares", *(f"{n:,}" for n in parts))
    print_row("Counting to 1e19", *(milliseconds(10**19, n // 2, n, 2) for n in parts))
    print_row("Sieving to 1e15", "", "", milliseconds(10**15, 500, 1000, 1))


def main(build: Path) -> None:
    title = "Whole commands on ranks of one thread: ms (speed-up)"
    print_heading(title, "Ranks", *map(str, RANK_COUNTS))
    on_ranks(1, build / "anyn-mpi", "--version")
    print_scaling(build, "Starting and ending MPI", "--version")
    print_scaling(build, "Sieving to 2e10", SIEVE, rounds=1)
    print_scaling(build, "Counting to 1e15", COMBINATORIAL)
    with tempfile.NamedTemporaryFile() as file:
        host_array("float32").tofile(file)
        files = f"{file.name} {file.name} --dtype f32"
        print_scaling(build, "`stats` of two cached files of 1 GiB", f"stats {files}", rounds=1)

    columns = ["`anyn_sum`, then `MPI_SUM`", "sum", "stats", "compare"]
    print_heading("Calls of the library on f32: µs", "Input", *columns)
    program = build / "bench-collectives"
    for ranks in RANK_COUNTS:
        print_row(f"16 elements a rank, on {ranks}", *on_ranks(ranks, program).split())
    probe = subprocess.run([build / "anyn", "devices", "--device", "gpu"], capture_output=True)
    if probe.returncode != 0:
        return
    for ranks in [1, 2]:
        print_row(f"4 GiB in GPU memory, on {ranks}", *on_ranks(ranks, program, "gpu").split())
    print_shares(build)


if __name__ == "__main__":
    run_on_build(main, __doc__)
