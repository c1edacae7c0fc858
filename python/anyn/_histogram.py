"""Exact counts of the elements between edges."""

from __future__ import annotations

from operator import index

from . import _core
from ._libraries import destination, view_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from array import array
    from collections.abc import Iterable
    from typing import Any

    from ._core import View


SIGNIFICAND_BITS = {"f32": 24, "f16": 11, "bf16": 8, "f8_e4m3": 4, "f8_e5m2": 3}


def extremes(view: View, device: str | None, threads: int) -> tuple[float, float]:
    figures = _core.stats(view, True, 0, device, threads)
    return (0.0, 1.0) if figures["min"] is None else (figures["min"], figures["max"])


def enclosing(end: Any, dtype: str, outwards: int) -> float:
    """The nearest float that takes in both `end` and the element that would be stored for it."""
    import math

    exact = end.item() if hasattr(end, "item") else end
    edge = float(exact)
    if dtype in SIGNIFICAND_BITS and abs(edge) < 2.0**128:
        fraction, exponent = math.frexp(edge)
        bits = SIGNIFICAND_BITS[dtype]
        stored = math.ldexp(round(math.ldexp(fraction, bits)), exponent - bits)
        edge = outwards * max(outwards * edge, outwards * stored)
    falls_short = outwards * edge < outwards * exact
    return math.nextafter(edge, outwards * math.inf) if falls_short else edge


def even_edges(low: float, high: float, bins: int) -> list[float]:
    """Those of numpy.histogram, for f64 elements."""
    import math

    if bins < 1:
        raise ValueError(f"there must be at least one bin, not {bins}")
    if not (math.isfinite(low) and math.isfinite(high) and low <= high):
        raise ValueError(f"bins cannot divide {low} to {high}: give a finite, rising `range`")
    if low == high:
        low, high = low - 0.5, high + 0.5
    scale = 1 if math.isfinite(high - low) else 4
    step = (high / scale - low / scale) / bins
    start = low / scale
    edges = [scale * (i * step + start) for i in range(bins)] + [high]
    if edges[-2] >= high or len(set(edges)) <= bins:
        cut = f"cut {low} to {high} into {bins} bins"
        raise ValueError(f"edges are f64, which cannot {cut}: subtract an origin first")
    return edges


def checked_edges(edges: list[float]) -> list[float]:
    for edge in edges:
        if isinstance(edge, int) and float(edge) != edge:
            raise ValueError(f"edges are f64, which cannot hold {edge}: subtract an origin first")
    if len(edges) < 2:
        raise ValueError("there must be at least two edges")
    return edges


def beside(x: object, values: array[Any]) -> Any:
    source = view_of(values)
    result, target = destination(None, x, source.shape, source.dtype)
    _core.upload(target, source)
    return result


def histogram(
    x: object,
    bins: int | Iterable[float] = 10,
    range: tuple[float, float] | None = None,
    *,
    device: str | None = None,
    threads: int = 0,
) -> tuple[Any, Any]:
    """The counts (i64) and the edges (f64), as arrays of x's own kind on x's device.

    `bins` is the edges themselves, or a number of equal bins over `range`, which by default runs
    from the smallest element to the largest. A bin includes its lower edge, and the last its upper
    too. NaNs and what lies outside are counted nowhere.
    """
    from array import array

    view = view_of(x)
    given: Any = bins.tolist() if hasattr(bins, "tolist") else bins
    if isinstance(given, str):
        raise TypeError("`bins` is a number of bins or their edges; anyn has no named rules")
    if not hasattr(given, "__iter__"):
        low, high = extremes(view, device, threads) if range is None else range
        if low <= high:
            low, high = enclosing(low, view.dtype, -1), enclosing(high, view.dtype, 1)
        edges = array("d", even_edges(float(low), float(high), index(given)))
    elif range is not None:
        raise ValueError("give either the edges or `range`, not both")
    else:
        edges = array("d", checked_edges(list(given)))
    counts = array("q", [0]) * (len(edges) - 1)
    _core.histogram(view, view_of(edges), view_of(counts), device, threads)
    return beside(x, counts), beside(x, edges)
