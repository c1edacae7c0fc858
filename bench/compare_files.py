#!/usr/bin/env python3
"""`anyn compare` beside cmp and NumPy, as whole processes: usage: compare_files.py BUILD_DIR

Makes about 3 GB of inputs in TMPDIR, and times them from the page cache.
"""

import os
import resource
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from measure import (
    Cost,
    cost,
    median,
    milliseconds,
    print_heading,
    print_row,
    run_on_build,
    save_tensors,
)

SHAPE = 100, 1000, 1000
TENSORS = 2000
HEAP_LIMIT = 64_000_000
ROUNDS = 9

# What people run today. isclose gives only the count and the place of the worst.
LOAD = "import sys, numpy as np; a, b = map(np.load, sys.argv[1:]);"
PEERS = {
    "cmp": ["cmp"],
    "NumPy isclose": [
        sys.executable,
        "-c",
        LOAD + "bad = ~np.isclose(a, b, 1.3e-6, 1e-5, equal_nan=True);"
        "print(bad.sum(), np.nanargmax(abs(a - b)))",
    ],
    "NumPy assert_allclose": [
        sys.executable,
        "-c",
        LOAD + "np.testing.assert_allclose(a, b, 1.3e-6, 1e-5)",
    ],
}


@dataclass
class Case:
    title: str
    a: str
    b: str
    options: str = ""
    same: bool = True
    peer: str | None = None


def cases() -> Iterator[Case]:
    """Makes each case's files in the working folder as it goes."""
    reference = np.random.default_rng(1).standard_normal(SHAPE, np.float32)
    np.save("ref.npy", reference)
    shutil.copy("ref.npy", "a.npy")
    yield Case("Equal", "a.npy", "ref.npy", peer="cmp")

    got = reference.copy()
    got.reshape(-1).view(np.int32)[::3] += 1
    got[37, 992:, 992:] += 0.25
    np.save("a.npy", got)
    title = "A third 1 ulp off, 64 wrong"
    yield Case(title, "a.npy", "ref.npy", "--tol auto", False, "NumPy isclose")
    yield Case(title, "a.npy", "ref.npy", "--tol auto", False, "NumPy assert_allclose")
    yield Case("The same, with a picture", "a.npy", "ref.npy", "--tol auto --diff d.png", False)
    np.save("a.npy", np.asfortranarray(got))
    yield Case(
        "The same, in Fortran order", "a.npy", "ref.npy", "--tol auto", False, "NumPy isclose"
    )
    np.save("a.npy", got.astype(">f4"))
    yield Case("The same, big-endian", "a.npy", "ref.npy", "--tol auto", False)
    np.save("a.npy", reference.astype(np.float16))
    yield Case("f16 against f32", "a.npy", "ref.npy", "--tol auto")
    np.save("a.npy", reference + 1)
    yield Case("All wrong", "a.npy", "ref.npy", "--tol auto", False, "NumPy isclose")

    np.savez("a.npz", x=got)
    np.savez("b.npz", x=reference)
    yield Case("npz, with checksums", "a.npz", "b.npz", "--tol auto", False)
    for planes in 100, 10:
        for count in 1, TENSORS:
            save_tensors("a.safetensors", got[:planes], count)
            save_tensors("b.safetensors", reference[:planes], count)
            title = f"{got[:planes].nbytes // 10**6} MB in {count:,} tensor{'s' * (count > 1)}"
            yield Case(title, "a.safetensors", "b.safetensors", "--tol auto", planes <= 37)


def fits_the_heap(command: list[str]) -> bool:
    def cap() -> None:
        resource.setrlimit(resource.RLIMIT_DATA, (HEAP_LIMIT, HEAP_LIMIT))

    return subprocess.run(command, capture_output=True, preexec_fn=cap).returncode in (0, 1)


def measure(anyn: Path, case: Case) -> None:
    command = [str(anyn), "compare", case.a, case.b, *case.options.split()]
    os.sync()  # or the writing of the inputs would be timed too
    ours: list[Cost] = []
    theirs: list[Cost] = []
    for _ in range(ROUNDS):
        ours.append(cost(command, int(not case.same)))
        if case.peer and sum(c.wall for c in theirs) < 3:
            theirs.append(cost([*PEERS[case.peer], case.a, case.b]))
    cells = [case.title, milliseconds(median(ours)), "yes" if fits_the_heap(command) else "no"]
    if case.peer:
        gain = median(theirs).wall / median(ours).wall
        print_row(*cells, case.peer, milliseconds(median(theirs)), f"{gain:.1f}x")
    else:
        print_row(*cells, "", "", "")


def main(build: Path) -> None:
    anyn = build / "anyn"
    columns = "Files", "anyn", f"In {HEAP_LIMIT // 10**6} MB", "Peer", "Its time", "Gain"
    print_heading("Comparing two cached files of 400 MB of f32: ms (CPU ms)", *columns)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for case in cases():
            measure(anyn, case)


if __name__ == "__main__":
    run_on_build(main, __doc__)
