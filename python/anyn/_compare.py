"""Comparing an array with a reference."""

from __future__ import annotations

from . import _core
from ._comparison import Comparison, comparison_of
from ._libraries import view_of

Rule = tuple[float, float, int, int]  # rtol, atol, ulps and flags


def shape_of(view: _core.View) -> tuple[int, ...]:
    """As the array's owner has it."""
    return view.shape[:-1] if view.is_complex else view.shape


def why_not_comparable(a: _core.View, b: _core.View) -> str | None:
    if a.is_complex == b.is_complex and a.shape == b.shape:
        return None
    if shape_of(a) != shape_of(b):
        return f"the shapes differ: {list(shape_of(a))} and {list(shape_of(b))}"
    return "only one of them is complex"


def comparable_views(a: object, b: object) -> tuple[_core.View, _core.View]:
    views = view_of(a), view_of(b)
    if why := why_not_comparable(*views):
        raise ValueError(why)
    return views


def flags_for(*, bitwise: bool = False, equal_nan: bool) -> int:
    return (_core.BITWISE if bitwise else 0) | (0 if equal_nan else _core.NAN_DIFFERS)


def rule_of(
    rtol: float, atol: float, ulps: int, tol: str | None, bitwise: bool, equal_nan: bool
) -> Rule:
    if tol not in (None, "auto"):
        raise ValueError(f"`tol` can only be 'auto', not {tol!r}: use rtol and atol")
    flags = flags_for(bitwise=bitwise, equal_nan=equal_nan)
    return rtol, atol, ulps, flags | (_core.AUTO_TOLERANCE if tol else 0)


def compare(
    a: object,
    b: object,
    *,
    rtol: float = 0.0,
    atol: float = 0.0,
    ulps: int = 0,
    tol: str | None = None,
    bitwise: bool = False,
    equal_nan: bool = True,
    device: str | None = None,
    threads: int = 0,
) -> Comparison:
    """How many elements of `a` differ from the reference `b`, by how much, and where.

    It is by exact value, even between types. A pair also matches if |a - b| <= atol + rtol * |b|,
    or if it is within `ulps` steps of the coarser type. tol="auto" picks rtol and atol to suit that
    type. With `bitwise`, -0 differs from +0. The shapes must be equal: nothing is broadcast.
    """
    rule = rule_of(rtol, atol, ulps, tol, bitwise, equal_nan)
    left, right = comparable_views(a, b)
    figures = _core.compare(left, right, rule, device, threads)
    return comparison_of(figures, (left.dtype, right.dtype), left.shape, left.is_complex, rule)


def count_unequal(
    a: object,
    b: object,
    *,
    bitwise: bool = False,
    equal_nan: bool = True,
    device: str | None = None,
    threads: int = 0,
) -> int:
    """How many pairs differ in exact value. It is quicker than a full comparison."""
    views = comparable_views(a, b)
    if views[0].is_complex:
        raise TypeError("a count would take each complex number as two: pass .real and .imag")
    flags = flags_for(bitwise=bitwise, equal_nan=equal_nan) | _core.COUNT_ONLY
    unequal: int = _core.compare(*views, (0, 0, 0, flags), device, threads)
    return unequal
