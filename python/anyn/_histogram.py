"""Exact counts of the elements between edges."""

from __future__ import annotations

from . import _core

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any


def extremes(view: _core.View, device: str | None, threads: int) -> tuple[Any, Any]:
    figures = _core.stats(view, skip_nan=True, device=device, threads=threads)
    return (0.0, 1.0) if figures.min is None else (figures.min, figures.max)


def plain(x: Any) -> Any:
    """In Python's own numbers, which compare exactly."""
    return x.tolist() if hasattr(x, "tolist") else x


def packed(edges: list[float]) -> bytes:
    from array import array

    for edge in edges:
        if isinstance(edge, int) and float(edge) != edge:
            raise ValueError(f"edges are f64, which cannot hold {edge}: subtract an origin first")
    return array("d", edges).tobytes()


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
    view = _core.view_of(x)
    given = plain(bins)
    if isinstance(given, str):
        raise TypeError("`bins` is a number of bins or their edges; anyn has no named rules")
    if not hasattr(given, "__iter__"):
        low, high = extremes(view, device, threads) if range is None else range
        edges = _core.even_edges(view, plain(low), plain(high), given)
    elif range is not None:
        raise ValueError("give either the edges or `range`, not both")
    else:
        edges = packed(list(map(plain, given)))
    return _core.histogram(view, x, edges, device, threads)
