"""Min, max, exact sums, comparisons and primes at any size, with the same bits on CPU and GPU.

It takes NumPy, PyTorch, CuPy and JAX arrays, or any with the buffer protocol or DLPack, in place.

    >>> anyn.sum(numpy.array([1e100, 1.0, -1e100]))
    1.0
    >>> anyn.assert_close(actual, expected)
"""

from . import queued
from ._assert_close import assert_close
from ._comparison import Comparison
from ._core import (
    VERSION,
    GpuError,
    add,
    argmax,
    argmin,
    axpy,
    compare,
    count_unequal,
    fill,
    iota,
    max,
    mean,
    min,
    stats,
    std,
    sum,
    var,
)
from ._devices import Devices, devices, warm_up
from ._find import Match, Matches, find, find_map
from ._histogram import histogram
from ._launch import Plan, Sweep, plan, sweep
from ._primes import count_primes, is_prime, nth_prime, primes
from ._running import RunningComparison, RunningStats
from ._stats import Stats

__version__ = VERSION
__all__ = [
    "Comparison",
    "Devices",
    "GpuError",
    "Match",
    "Matches",
    "Plan",
    "RunningComparison",
    "RunningStats",
    "Stats",
    "Sweep",
    "add",
    "argmax",
    "argmin",
    "assert_close",
    "axpy",
    "compare",
    "count_primes",
    "count_unequal",
    "devices",
    "fill",
    "find",
    "find_map",
    "histogram",
    "iota",
    "is_prime",
    "max",
    "mean",
    "min",
    "nth_prime",
    "plan",
    "primes",
    "queued",
    "stats",
    "std",
    "sum",
    "sweep",
    "var",
    "warm_up",
]
