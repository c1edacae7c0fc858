"""A stand-in for torch.testing.assert_close."""

from __future__ import annotations

from . import _core
from ._core import view_of
from ._moduli import complex_difference

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

NUMBERS = bool, int, float, complex


def is_array(x: object) -> bool:
    """Some arrays are sequences too."""
    from array import array

    return isinstance(x, bytes | bytearray | memoryview | array) or hasattr(x, "__dlpack__")


def leaves(actual: Any, expected: Any, path: str = "") -> Iterator[tuple[str, Any, Any] | str]:
    """Each pair of leaves with its path; or, where the containers differ, how."""
    where = f"{path}: " if path else ""
    if hasattr(actual, "__dlpack__"):  # the usual case, spared the slow tests below
        yield where, actual, expected
        return
    from collections.abc import Mapping, Sequence

    both = actual, expected
    if all(isinstance(x, Mapping) for x in both):
        for side, keys, others in ("actual", actual, expected), ("expected", expected, actual):
            if extra := [key for key in keys if key not in others]:
                yield f"{where}only {side} has the keys {extra}"
        for key in actual:
            if key in expected:
                yield from leaves(actual[key], expected[key], f"{path}[{key!r}]")
    elif all(isinstance(x, Sequence) and not isinstance(x, str) and not is_array(x) for x in both):
        if len(actual) != len(expected):
            yield f"{where}the lengths differ: {len(actual)} and {len(expected)}"
            return
        for i, pair in enumerate(zip(actual, expected, strict=True)):
            yield from leaves(*pair, path=f"{path}[{i}]")
    else:
        yield where, actual, expected


def leaf_view(x: Any) -> _core.View:
    """A Python number counts as an array with no axes, of bool, i64, f64 or complex f64."""
    if type(x) not in NUMBERS:
        return view_of(x)
    if isinstance(x, complex):
        return _core.view_complex(x)
    import struct

    letter: Any = {bool: "?", int: "q" if x < 1 << 63 else "Q", float: "d"}[type(x)]
    if isinstance(x, int) and not -(1 << 63) <= x < 1 << 64:
        raise OverflowError(f"{x} has more than 64 bits")
    return view_of(memoryview(struct.pack(letter, x)).cast(letter, ()))


def assert_close(
    actual: object,
    expected: object,
    *,
    allow_subclasses: bool = True,
    rtol: float | None = None,
    atol: float | None = None,
    equal_nan: bool = False,
    check_device: bool = True,
    check_dtype: bool = True,
    check_layout: bool = True,
    check_stride: bool = False,
    msg: str | Callable[[str], str] | None = None,
) -> None:
    """Raises AssertionError, with the full report, unless |actual - expected| is small everywhere.

    The arguments and their defaults are torch.testing.assert_close's: the tolerance suits the type,
    a NaN matches nothing, and types and devices must agree. Both may be arrays of any library,
    numbers or None, or mappings and sequences of those, nested to any depth. Every difference is
    reported, not just the first. Only dense arrays are read, so `check_layout` has no effect.
    """
    __tracebackhide__ = True
    if (rtol is None) != (atol is None):
        raise ValueError("give both rtol and atol, or neither")
    rule: dict[str, Any] = {"tol": "auto"} if rtol is None else {"rtol": rtol, "atol": atol}
    rule["equal_nan"] = equal_nan

    def difference(x: Any, y: Any) -> str | None:
        if x is None or y is None:
            return None if x is y else f"only {'actual' if x is None else 'expected'} is None"
        if not allow_subclasses and type(x) is not type(y):
            raise TypeError(f"the classes differ: {type(x).__name__} and {type(y).__name__}")
        a, b = leaf_view(x), leaf_view(y)
        if why := _core.why_not_comparable(a, b):
            return why
        if type(x) is type(y) is bool:
            return None if x is y else f"{x} is not {y}"
        if check_dtype and a.dtype != b.dtype and not type(x) is type(y) is int:
            return f"the types differ: {a.dtype} and {b.dtype}"
        if check_device and a.device != b.device:
            return f"the devices differ: {a.device} and {b.device}"
        if check_stride and a.strides != b.strides:
            return f"the strides differ: {list(a.strides)} and {list(b.strides)} bytes"
        if a.is_complex:
            return complex_difference(a, b, rule)
        report = _core.compare(a, b, **rule)
        return repr(report) if report.mismatches else None

    failures = []
    for leaf in leaves(actual, expected):
        if isinstance(leaf, str):
            failures.append(leaf)
        elif found := difference(*leaf[1:]):
            failures.append(leaf[0] + found)
    if failures:
        report = "\n".join(["actual (a) is not close to expected (b)", *failures])
        raise AssertionError(
            report if msg is None else msg if isinstance(msg, str) else msg(report)
        )
