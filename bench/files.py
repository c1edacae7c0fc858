#!/usr/bin/env python3
"""`anyn stats` beside datamash and NumPy, as whole processes: usage: files.py BUILD_DIR

Makes up to 1 GB of inputs in TMPDIR, and times them from the page cache.
"""

import os
import shutil
import sys
import tempfile
from collections.abc import Callable
from functools import partial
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

TEXT_BYTES = 400_000_000
TENSORS = 2000

# No std for datamash, which would then hold every value and take longer.
DATAMASH = ["datamash", "min", "1", "max", "1", "sum", "1", "mean", "1"]
NUMPY = [
    sys.executable,
    "-c",
    "import sys, numpy as np; x = np.load(sys.argv[1]); print(x.min(), x.max(), x.mean(), x.std())",
]

Run = Callable[[], Cost]


def race(title: str, ours: Run, peer: str, theirs: Run, rounds: int) -> None:
    """The two take turns, so that a slow spell of the machine falls on both."""
    os.sync()  # or the writing of the inputs would be timed too
    pairs = [(ours(), theirs()) for _ in range(rounds)]
    mine, other = (median(list(costs)) for costs in zip(*pairs, strict=True))
    gain = f"{other.wall / mine.wall:.2f}x ({other.cpu / mine.cpu:.2f}x)"
    print_row(title, milliseconds(mine), peer, milliseconds(other), gain)


def text_columns(stats: Callable[[str], Run]) -> None:
    values = np.random.default_rng(1).standard_normal(1 << 20)
    for title, form, scale in (
        ("17 digits", "%.17g", 1),
        ("6 decimals", "%.6f", 1),
        ("integers", "%d", 1e6),
    ):
        lines = "".join(f"{form}\n" % value for value in scale * values).encode()
        text = lines * (TEXT_BYTES // len(lines) + 1)
        Path("column.txt").write_bytes(text[: text.rindex(b"\n", 0, TEXT_BYTES) + 1])
        theirs = partial(cost, DATAMASH, 0, "column.txt")
        race(f"A column of 400 MB: {title}", stats("column.txt"), "datamash", theirs, rounds=3)


def tiny_array(stats: Callable[[str], Run]) -> None:
    np.save("tiny.npy", np.arange(25, dtype=np.float32))
    theirs = partial(cost, [*NUMPY, "tiny.npy"], 0)
    race("An npy of 100 bytes of data", stats("tiny.npy"), "NumPy", theirs, rounds=31)


def checkpoints(stats: Callable[[str], Run]) -> None:
    for kilobytes in 200, 20, 2:
        values = np.random.default_rng(1).standard_normal(TENSORS * kilobytes * 250, np.float32)
        save_tensors("many.safetensors", values, TENSORS)
        save_tensors("one.safetensors", values, 1)
        title = f"{TENSORS:,} tensors of {kilobytes} kB"
        race(title, stats("many.safetensors"), "anyn, on one tensor", stats("one.safetensors"), 15)


def main(build: Path) -> None:
    def stats(name: str) -> Run:
        return partial(cost, [str(build / "anyn"), "stats", name], 0)

    columns = "File", "anyn", "Peer", "Its time", "Gain"
    print_heading("`anyn stats` on a cached file: ms (CPU ms)", *columns)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        tiny_array(stats)
        checkpoints(stats)
        if shutil.which("datamash"):
            text_columns(stats)
        else:
            print("\nThe text columns are left out: install datamash.")


if __name__ == "__main__":
    run_on_build(main, __doc__)
