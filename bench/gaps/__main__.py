"""Times every operation through every interface on inputs that nothing was tuned to, beside its
peer and the ceiling, and prints the widest gaps. It needs NumPy and PyTorch:

    PYTHONPATH=build/python:bench python3 -m gaps build
"""

import argparse
import re
import tempfile
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

from . import arrays, curve, growth, inputs, library, programs, rows, searches
from .inputs import Place

Part = tuple[str, Callable[[], rows.Cases]]


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("gaps", description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--only", default="", help="a pattern for the cases' names, or `growth`")
    parser.add_argument("--seconds", type=float, default=120, help="after which no case starts")
    parser.add_argument("--scale", type=float, default=1, help="of the usual arrays' sizes")
    parser.add_argument("--worst", type=int, default=40, help="rows to print in each table")
    parser.add_argument("--rows", type=Path, help="a file for every row; BUILD/gaps.tsv by default")
    parser.add_argument("--plot", type=Path, help="an SVG file for speed against size")
    return parser.parse_args()


def parts(
    gpus: list[Place], cpu: Place, core: Place, files: programs.Files, huge: bool
) -> list[Part]:
    """The slowest come last, where they can have the time that is left."""
    everywhere = (
        arrays.writes,
        arrays.mixed,
        arrays.types,
        arrays.layouts,
        arrays.values,
        arrays.axes,
        arrays.hard_lines,
    )
    whole = library.calls, searches.primes, arrays.sizes, searches.finds
    plan = [(gpu, cases) for gpu in gpus for cases in (library.transfers, *whole, *everywhere)]
    plan += [(core, cases) for cases in everywhere]
    plan += [(cpu, cases) for cases in (*whole, arrays.writes, arrays.layouts, arrays.axes)]
    plan += [(place, arrays.huge) for place in (*gpus, cpu) if huge]
    return [
        *(
            ("", partial(cases, files, bool(gpus)))
            for cases in (programs.commands, programs.requests)
        ),
        *((f"{place.name} ", partial(cases, place)) for place, cases in plan),
    ]


def sweep(plan: list[Part], options: argparse.Namespace) -> list[rows.Row]:
    path = options.rows or options.build / "gaps.tsv"
    rows.start_file(path)
    end = time.monotonic() + options.seconds
    done, late = [], 0
    for index, (prefix, cases) in enumerate(plan):
        # One part may overrun its share, but not starve the rest.
        stop = min(end, time.monotonic() + 3 * (end - time.monotonic()) / (len(plan) - index))
        for name, prepare in cases():
            if not re.search(options.only, prefix + name):
                continue
            if time.monotonic() > stop:
                late += 1
                continue
            try:
                done.append(rows.run(prefix + name, prepare()))
                rows.append(path, done[-1])
            except Exception as error:
                print(f"{prefix}{name} failed: {error!r:.200}", flush=True)
    print(f"\n{len(done):,} cases are in {path}; {late:,} were left out for want of time.")
    return done


def main() -> None:
    if not inputs.torch:
        raise SystemExit("The sweep needs PyTorch.")
    options = parse_options()
    build = options.build.resolve()
    warnings.simplefilter("ignore")  # the peers' overflows and NaNs
    inputs.torch.set_num_threads(1)  # its idle threads would spin on the cores being timed
    gpus = []
    if inputs.MAKER == "cuda":
        ceiling = inputs.gpu_ceiling(build)
        gpus.append(Place("gpu", build, int(500e6 * options.scale), ceiling=ceiling))
        if options.plot:
            options.plot.write_text(curve.drawing(curve.measure(build, ceiling)))
    cpu = Place("cpu", build, int(30e6 * options.scale))
    core = Place("1 thread", build, int(5e6 * options.scale), threads=1)
    with tempfile.TemporaryDirectory() as folder:
        files = programs.Files(Path(folder), cpu)
        plan = parts(gpus, cpu, core, files, options.scale >= 1)
        rows.print_gaps(sweep(plan, options), options.worst)
        if re.search(options.only, "growth"):
            growth.table([*gpus, cpu], files)


main()
