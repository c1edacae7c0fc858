"""Operations that write each element. Their arrays are contiguous, and in C order."""

from __future__ import annotations

from . import _core
from ._libraries import destination, output_view, view_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeVar

    Array = TypeVar("Array")


def check_operands(x: _core.View, other: _core.View) -> None:
    if x.dtype not in ("f16", "bf16", "f32", "f64"):
        raise TypeError(f"axpy and add take f16, bf16, f32 or f64, not {x.dtype}")
    if x.shape != other.shape:
        raise ValueError(f"the shapes differ: {list(x.shape)} and {list(other.shape)}")
    if x.dtype != other.dtype:
        raise TypeError(f"the types differ: {x.dtype} and {other.dtype}")


def axpy(
    a: float,
    x: object,
    y: object,
    *,
    out: object = None,
    device: str | None = None,
    threads: int = 0,
) -> Any:
    """a * x + y as one fused multiply-add, in a new array like `x`, or in `out`, which may be y."""
    left, right = view_of(x), view_of(y)
    check_operands(left, right)
    result, target = destination(out, x, left.shape, left.dtype)
    check_operands(left, target)
    _core.axpy(target, a, left, right, device, threads)
    return result


def add(
    x: object, y: object, *, out: object = None, device: str | None = None, threads: int = 0
) -> Any:
    """x + y, in a new array like `x`, or in `out`, which may be either."""
    return axpy(1.0, x, y, out=out, device=device, threads=threads)


def fill(out: Array, value: float, *, device: str | None = None, threads: int = 0) -> Array:
    """Sets every element of `out`, and returns it. A value that does not fit is an error."""
    _core.fill(output_view(out), value, device, threads)
    return out


def iota(out: Array, first: int = 0, *, device: str | None = None, threads: int = 0) -> Array:
    """Writes first, first + 1 and so on to `out`, and returns it."""
    _core.iota(output_view(out), first, device, threads)
    return out
