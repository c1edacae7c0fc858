"""Calls that queue one kernel on the current stream, and return without waiting for it.

They take contiguous PyTorch or CuPy arrays on one GPU. A figure comes as an array with no axes on
that GPU, so the host need never wait, and a CUDA graph can capture the call.

    >>> largest = anyn.queued.max(gradient)
    >>> anyn.queued.axpy(-rate, gradient, weights, out=weights)
"""

from __future__ import annotations

import builtins

from . import _core
from ._dtypes import is_float
from ._libraries import streamed_library

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeVar

    Array = TypeVar("Array")

__all__ = [
    "add",
    "argmax",
    "argmin",
    "axpy",
    "count_mismatches",
    "count_unequal",
    "fill",
    "iota",
    "max",
    "mean",
    "min",
    "std",
    "sum",
    "var",
]


def _widened(dtype: str) -> str:
    return "f64" if is_float(dtype) else "u64" if dtype == "u64" else "i64"


def _figure_type(figure: int, dtype: str, count: int) -> str:
    if figure in (_core.ARGMIN, _core.ARGMAX):
        return "i64"
    if figure in (_core.MIN, _core.MAX):
        return _widened(dtype)
    if figure != _core.SUM or is_float(dtype):
        return "f64"
    bits = 1 if dtype == "bool" else int(dtype[1:])
    if count << bits > 1 << 63:
        raise OverflowError(f"a sum of {count:,} {dtype} could overflow unseen: use anyn.sum")
    return "i64"


def _reduce(x: Any, figure: int, ddof: int = 0) -> Any:
    library = streamed_library(x)
    view = library.view(x)
    if figure != _core.SUM and view.count <= builtins.max(ddof, 0):
        raise ValueError(f"{view.count} elements are too few for this figure")
    dtype = _figure_type(figure, view.dtype, view.count)
    answer, target = library.new(x, (_core.RESULT_WORDS,), dtype)
    workspace = library.view(library.zeros(x, _core.WORKSPACE_BYTES))
    return answer[_core.queue_reduce(view, target, workspace, figure, dtype, ddof)]


def min(x: object) -> Any:
    """The smallest element, as an f64, i64 or u64. One NaN makes it NaN."""
    return _reduce(x, _core.MIN)


def max(x: object) -> Any:
    """The largest element, as an f64, i64 or u64. One NaN makes it NaN."""
    return _reduce(x, _core.MAX)


def argmin(x: object) -> Any:
    """The flat index of the first smallest element, or of the first NaN."""
    return _reduce(x, _core.ARGMIN)


def argmax(x: object) -> Any:
    """The flat index of the first largest element, or of the first NaN."""
    return _reduce(x, _core.ARGMAX)


def sum(x: object) -> Any:
    """The true sum rounded once to f64; or, of integers whose sum is sure to fit, an i64."""
    return _reduce(x, _core.SUM)


def mean(x: object) -> Any:
    """The true mean, rounded once to f64."""
    return _reduce(x, _core.MEAN)


def var(x: object, *, ddof: int = 0) -> Any:
    """The variance, which divides by the number of values less `ddof`."""
    return _reduce(x, _core.VARIANCE, ddof)


def std(x: object, *, ddof: int = 0) -> Any:
    """The square root of the variance."""
    return _reduce(x, _core.STD, ddof)


def _count(a: Any, b: Any, rule: tuple[float, float, int, int]) -> Any:
    library = streamed_library(a)
    left, right = library.view(a), streamed_library(b).view(b)
    answer, target = library.new(a, (_core.REPORT_WORDS,), "i64")
    workspace = library.view(library.zeros(a, _core.WORKSPACE_BYTES))
    return answer[_core.queue_compare(left, right, target, workspace, rule)]


def count_unequal(a: object, b: object, *, bitwise: bool = False, equal_nan: bool = True) -> Any:
    """How many pairs differ in exact value."""
    return _count(a, b, _core.counting_rule(bitwise, equal_nan))


def count_mismatches(
    a: object,
    b: object,
    *,
    rtol: float = 0.0,
    atol: float = 0.0,
    ulps: int = 0,
    tol: str | None = None,
    equal_nan: bool = True,
) -> Any:
    """The `mismatches` of anyn.compare."""
    return _count(a, b, _core.rule_of(rtol, atol, ulps, tol, False, equal_nan))


def _streamed(x: Array) -> Array:
    streamed_library(x)
    return x


def axpy(a: float, x: object, y: object, *, out: object = None) -> Any:
    """a * x + y as one fused multiply-add, in a new array or in `out`, which may be y."""
    return _core.queue_axpy(a, _streamed(x), _streamed(y), out if out is None else _streamed(out))


def add(x: object, y: object, *, out: object = None) -> Any:
    """x + y, in a new array or in `out`, which may be either."""
    return axpy(1.0, x, y, out=out)


def fill(out: Array, value: float) -> Array:
    """Sets every element of `out`, and returns it."""
    return _core.queue_fill(_streamed(out), value)


def iota(out: Array, first: int = 0) -> Array:
    """Writes first, first + 1 and so on to `out`, and returns it."""
    return _core.queue_iota(_streamed(out), first)
