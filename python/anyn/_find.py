"""Where a sample fits in an image, from exact sums."""

from __future__ import annotations

from operator import index

from . import _core, _dtypes
from ._core import destination, view_of
from ._report import Record

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Literal

    from ._core import View

    Metric = Literal["ssd", "sad", "equal", "ncc"]

METRICS = "ssd", "sad", "equal", "ncc"  # as anyn_metric numbers them
SIZES = {"bool": 1, "u8": 1, "u16": 2}


class Match(Record):
    """`x` and `y` are the column and the row of the sample's top left corner."""

    x: int
    y: int
    score: float  # an int, but for ncc
    equal_pixels: int
    percent_equal: float


class Matches(list[Match]):
    """The best first."""

    pixels: int  # of the sample that were scored
    device: str


def has_plain_rows(view: View) -> bool:
    step = SIZES[view.dtype]
    rows = len(view.shape) > 1
    for extent, stride in zip(view.shape[rows:][::-1], view.strides[rows:][::-1], strict=True):
        if extent > 1 and stride != step:
            return False
        step *= extent
    return not rows or abs(view.strides[0]) >= step


def picture_of(x: object, name: str) -> View:
    """Of `x` itself if the library can read it as it is, and otherwise of a copy."""
    view = view_of(x)
    if view.dtype not in SIZES:
        kind = "float arrays" if _dtypes.is_float(view.dtype) else "other integers"
        raise TypeError(f"the {name} is {view.dtype}: find takes u8, u16 or bool, but no {kind}")
    if not 1 <= len(view.shape) <= 3 or view.shape[2:] > (4,):
        raise ValueError(
            f"the {name} has the shape {view.shape}, but find takes height x width, or "
            "height x width x channels with at most 4 channels"
        )
    if 0 in view.shape:
        raise ValueError(f"the {name} is empty: its shape is {view.shape}")
    if view.dtype != "bool" and has_plain_rows(view):
        return view
    quick_copy = getattr(x, "contiguous", None) or getattr(x, "copy", None)
    if view.dtype != "bool" and quick_copy and has_plain_rows(copy := view_of(quick_copy())):
        return copy
    # This suits any array, and makes every true byte 1.
    _, copy = destination(None, x, view.shape, view.dtype)
    _core.max(view, (), out=copy)  # each line is one element
    return copy


def extents(view: View) -> tuple[int, ...]:
    return view.shape[:2] if len(view.shape) > 1 else (1, *view.shape)


def prepare(sample: object, image: object, metric: str) -> tuple[View, View, int]:
    if metric not in METRICS:
        raise ValueError(f"{metric!r} is no metric: use 'ssd', 'sad', 'equal' or 'ncc'")
    small, large = picture_of(sample, "sample"), picture_of(image, "image")
    if any(a > b for a, b in zip(extents(small), extents(large), strict=True)):
        raise ValueError(
            f"the sample, {small.shape}, is larger than the image, {large.shape}; "
            "the sample comes first"
        )
    return small, large, METRICS.index(metric)


def whole_threshold(threshold: float, metric: str) -> int:
    """Rounding 0.9 would hide that it was meant for ncc."""
    if not 0 <= threshold < 2**64 or int(threshold) != threshold:
        raise ValueError(f"{metric} scores a whole number from 0, and {threshold} is not one")
    return int(threshold)


def find(
    sample: object,
    image: object,
    metric: Metric = "ssd",
    *,
    top: int | None = 1,
    threshold: float | None = None,
    alpha: bool = True,
    device: str | None = None,
    threads: int = 0,
) -> Matches:
    """The best `top` places for `sample` in `image` that do not overlap; or with None, all.

    Both are u8, u16 or bool, and height x width or height x width x channels. The last of 2 or 4
    channels is alpha, unless `alpha` is false: it is not scored, and the sample's pixels in which
    it is 0 are left out. For "ssd" and "sad", the sums of squared and of absolute differences,
    lower is better. For "equal", the count of equal pixels, and "ncc", the zero-mean normalised
    correlation, higher is. A match is at least as good as `threshold`. Ties go in row order.
    """
    small, large, number = prepare(sample, image, metric)
    (height, width), (rows, columns) = extents(small), extents(large)
    room = (rows // height) * (columns // width)
    if top is not None and index(top) < 0:
        raise ValueError(f"`top` is {top}, but cannot be negative")
    if threshold is not None and metric != "ncc":
        threshold = whole_threshold(threshold, metric)
    elif threshold is not None and abs(threshold) > 1:
        raise ValueError(f"ncc scores a correlation from -1 to 1, and {threshold} is not one")
    capacity = room if top is None else min(top, room)
    found, pixels, where = _core.find(
        small, large, alpha, number, capacity, threshold, device, threads
    )
    matches = Matches(
        Match(x=x, y=y, score=score, equal_pixels=equal, percent_equal=percent)
        for x, y, score, equal, percent in found
    )
    matches.pixels, matches.device = pixels, where
    return matches


def find_map(
    sample: object,
    image: object,
    metric: Metric = "ssd",
    *,
    out: object = None,
    dtype: object = None,
    alpha: bool = True,
    device: str | None = None,
    threads: int = 0,
) -> Any:
    """The score of each place, as `find` defines it, at [y, x]: in `out`, or else in an array of
    the image's own kind on its device.

    For "ncc" its type is f64 or f32, and it is NaN where either side is flat. For the others it is
    i64, u64, i32 or u32; one that might be too narrow raises OverflowError.
    """
    small, large, number = prepare(sample, image, metric)
    shape = tuple(b - a + 1 for a, b in zip(extents(small), extents(large), strict=True))
    allowed = ("f64", "f32") if metric == "ncc" else ("i64", "u64", "i32", "u32")
    if dtype is not None and _dtypes.names[dtype] not in allowed:
        raise TypeError(f"{metric} can be {' or '.join(allowed)}, but not {_dtypes.names[dtype]}")
    allowed_here = allowed if dtype is None else (_dtypes.names[dtype],)
    result, target = destination(out, image, shape[len(large.shape) == 1 :], allowed_here[0])
    if target.dtype not in allowed_here:
        raise TypeError(f"`out` must be {' or '.join(allowed_here)}, but is {target.dtype}")
    _core.find_map(small, large, alpha, number, target, device, threads)
    return result
