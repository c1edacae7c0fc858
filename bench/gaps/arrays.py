"""The cases of the operations on arrays, called from Python."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import anyn
import numpy as np
from measure import Work, finished, separate_calls

from .inputs import FLOATS, TYPES, Place, size_of, torch
from .rows import Cases, Race

READS = "max", "argmax", "sum", "var", "stats", "histogram"
COMPARISONS = "compare", "count_unequal"
RULE: dict[str, Any] = {"rtol": 1e-2, "atol": 1e-5}


def library_of(x: Any) -> Any:
    return np if isinstance(x, np.ndarray) else torch


def span(x: Any) -> int:
    """The bytes that memory must move: no layout here has a gap long enough to skip."""
    steps = x.strides if library_of(x) is np else [step * x.itemsize for step in x.stride()]
    return int(x.itemsize + sum((n - 1) * step for n, step in zip(x.shape, steps, strict=True)))


def race(place: Place, x: Any, size: int, ours: Callable[..., object], peer: Work | None) -> Race:
    """`size` is the bytes that must move. NumPy has one thread, and is too slow to race all."""
    work = partial(ours, threads=place.threads) if place.threads else ours
    has_peer = place.is_gpu or (library_of(x) is np and (place.threads or x.size < 1 << 20))
    if peer is None or not has_peer:
        return Race(work, limit=place.limit(size))
    if not place.is_gpu:
        return Race(work, peer, "NumPy", place.limit(size))

    def answered() -> object:
        result: Any = peer()
        is_number = isinstance(result, torch.Tensor) and result.ndim == 0
        return result.item() if is_number else torch.cuda.synchronize()

    waits = "axis" in getattr(ours, "keywords", {})  # others return with the answer
    return Race(finished(work) if waits else work, answered, "PyTorch", place.limit(size), True)


def reading(place: Place, job: str, x: Any, **options: Any) -> Race:
    library = library_of(x)
    peer: Work | None
    if job == "histogram":
        options = {"bins": 100, "range": (-3, 120)}
        peer = (
            partial(np.histogram, x, **options) if library is np else partial(x.histc, 100, -3, 120)
        )
        if place.is_gpu and x.itemsize == 1 and x.numel() > 1 << 20:
            peer = None  # it takes seconds
    elif job == "stats":
        peer = partial(separate_calls, x, library.isnan)
    elif options.get("skip_nan"):
        peer = partial(getattr(library, f"nan{job}"), x) if hasattr(library, f"nan{job}") else None
    elif "axis" in options:
        peer = partial(getattr(library, "amax" if job == "max" else job), x, options["axis"])
    else:
        peer = getattr(x, job)
    return race(place, x, span(x), partial(getattr(anyn, job), x, **options), peer)


def comparing(place: Place, job: str, a: Any, b: Any) -> Race:
    library = library_of(a)
    if job == "compare":
        ours, peer = partial(anyn.compare, a, b, **RULE), partial(library.allclose, a, b, **RULE)
        return race(place, a, span(a) + span(b), ours, peer)
    count = partial(anyn.count_unequal, a, b)
    return race(place, a, span(a) + span(b), count, lambda: library.count_nonzero(a != b))


def flat(place: Place, job: str, dtype: str, count: int, values: str = "normal") -> Race:
    x = place.array(dtype, count, values)
    if job in COMPARISONS:
        return comparing(place, job, place.array(dtype, count, f"nudged {values}"), x)
    return reading(place, job, x, **({"skip_nan": True} if values == "1% NaN" else {}))


def elements(place: Place, dtype: str) -> int:
    return place.large // max(size_of(dtype), 4 if place.threads else 1) | 1


def sizes(place: Place) -> Cases:
    for dtype in "f32", "u8", "f64", "bf16":
        for count in 1, 97, 3001, 50_021, 700_001, 4_100_011, 23_000_009:
            if count <= elements(place, dtype):
                for job in (*READS, *COMPARISONS):
                    yield f"{job} {dtype} [{count}]", partial(flat, place, job, dtype, count)


def types(place: Place) -> Cases:
    for dtype in TYPES:
        for job in (*READS, *COMPARISONS):
            yield f"{job} {dtype}", partial(flat, place, job, dtype, elements(place, dtype))


def values(place: Place) -> Cases:
    for dtype in "f32", "f64", "bf16", "f16", "i64", "u8":
        kinds = ["ascending", "descending", "constant", "wide"]
        if dtype in FLOATS:
            kinds += "zeros", "half zeros", "softmax", "all NaN", "1% NaN"
        for kind in kinds:
            for job in "argmax", "sum", "stats", "histogram", "compare":
                case = partial(flat, place, job, dtype, elements(place, dtype), kind)
                yield f"{job} {dtype} {kind}", case


def shaped(x: Any, *shape: int) -> Any:
    """The start of `x`, in a shape whose -1 takes as much as fits."""
    unit = -math.prod(shape)
    return x[: len(x) // unit * unit].reshape(shape)


LAYOUTS: dict[str, Callable[[Any], Any]] = {
    "x[1:]": lambda x: x[1:],
    "x[::2]": lambda x: x[::2],
    "x.T": lambda x: shaped(x, -1, 1009).T,
    "x[:, 1:-1]": lambda x: shaped(x, -1, 1009)[:, 1:-1],
    "x[:, :3] of 4": lambda x: shaped(x, -1, 4)[:, :3],
    "channels first": lambda x: shaped(x, -1, 499, 3).swapaxes(0, 2).swapaxes(1, 2),
    "heads swapped": lambda x: shaped(x, -1, 53, 12, 80).swapaxes(1, 2),
}


def layouts(place: Place) -> Cases:
    def case(job: str, dtype: str, layout: Callable[[Any], Any]) -> Race:
        count = elements(place, dtype)
        x = layout(place.array(dtype, count))
        if job in READS:
            return reading(place, job, x)
        other = layout(place.array(dtype, count, "nudged normal"))
        if job == "compare with C order":
            other = other.copy() if library_of(x) is np else other.contiguous()
        return comparing(place, "compare", other, x)

    for dtype in "f32", "u8", "f16":
        for name, layout in LAYOUTS.items():
            for job in "max", "argmax", "sum", "histogram", "compare", "compare with C order":
                yield f"{job} {dtype} {name}", partial(case, job, dtype, layout)


def axes(place: Place) -> Cases:
    def case(job: str, dtype: str, count: int, shape: tuple[int, ...], axis: int) -> Race:
        return reading(place, job, shaped(place.array(dtype, count), *shape), axis=axis)

    shapes = (-1, 3), (-1, 37), (-1, 3001), (37, -1), (3, -1), (-1, 61, 43)
    for dtype in "f32", "f64", "bf16", "u8":
        cases = [(10_007, (-1, 101)), *((elements(place, dtype), shape) for shape in shapes)]
        for count, shape in cases:
            known = [length if length > 0 else count // -math.prod(shape) for length in shape]
            for axis in (0, 1) if len(shape) == 2 else (1,):
                for job in "max", "argmax", "sum", "mean", "var":
                    name = f"{job} {dtype} {known} along {axis}"
                    yield name, partial(case, job, dtype, count, shape, axis)


def hard_lines(place: Place) -> Cases:
    """Lines whose first sums prove nothing."""

    def case(job: str, dtype: str, values: str, shape: tuple[int, int], axis: int) -> Race:
        x = place.array(dtype, elements(place, dtype), values)
        return reading(place, job, shaped(x, *shape), axis=axis)

    kinds = [("var", "f64", "timestamps"), ("var", "f64", "constant"), ("sum", "f64", "1% NaN")]
    for job, dtype, values in (*kinds, ("sum", "f64", "softmax"), ("sum", "f32", "softmax")):
        for length in 11, 101, 3001:
            for axis, shape in enumerate([(length, -1), (-1, length)]):
                name = f"{job} {dtype} {values} in lines of {length} along {axis}"
                yield name, partial(case, job, dtype, values, shape, axis)


def mixed(place: Place) -> Cases:
    def case(job: str, narrow: str, wide: str) -> Race:
        count = elements(place, wide)
        return comparing(place, job, place.array(narrow, count), place.array(wide, count))

    pairs = "f16 f32", "bf16 f32", "f32 f64", "f8_e4m3 bf16", "i32 i64", "u8 i32", "u8 f32"
    for narrow, wide in map(str.split, pairs):
        for job in COMPARISONS:
            yield f"{job} {narrow} with {wide}", partial(case, job, narrow, wide)


def writes(place: Place) -> Cases:
    def case(job: str, dtype: str, count: int, offset: int) -> Race:
        x = place.array(dtype, count + 1)[offset:][:count]
        library = library_of(x)
        out = library.zeros_like(x)
        if job == "axpy":
            in_numpy = lambda: np.add(out, 0.5 * x, out=out)  # noqa: E731
            peer = in_numpy if library is np else partial(out.add_, x, alpha=0.5)
            return race(place, x, 3 * x.nbytes, partial(anyn.axpy, 0.5, x, out, out=out), peer)
        if job == "fill":
            fill = partial(out.fill if library is np else out.fill_, 1)
            return race(place, x, x.nbytes, partial(anyn.fill, out, 1), fill)
        arange = partial(
            library.arange, count, **{"dtype": x.dtype} if library is np else {"out": out}
        )
        return race(place, x, x.nbytes, partial(anyn.iota, out), arange)

    for dtype in (*FLOATS, "u8", "i32", "i64"):
        for count in 97, 50_021, elements(place, dtype):
            jobs = [("fill", 0)] + [("iota", 0)] * (dtype not in ("f16", "u8"))
            for job, offset in jobs + [("axpy", 0), ("axpy", 1)] * (dtype in FLOATS):
                name = f"{job} {dtype} [{count}]" + " x[1:]" * offset
                yield name, partial(case, job, dtype, count, offset)


def huge(place: Place) -> Cases:
    """Past 2^33 elements, where most peers would need more memory than there is."""

    def case(job: str) -> Race:
        x = held[0] if held else make()
        race = (
            comparing(place, job, x[1:], x[:-1]) if job in COMPARISONS else reading(place, job, x)
        )
        race.peer = race.peer if place.is_gpu and job in ("max", "argmax") else None
        race.limit = place.limit(count)  # a comparison's two sides are the same bytes
        return race

    def make() -> Any:
        held.append(
            place.array("u8", count) if place.is_gpu else anyn.fill(np.empty(count, "u1"), 7)
        )
        return held[0]

    held: list[Any] = []
    count = (1 << 33) + 5
    for job in "max", "argmax", "stats", "count_unequal", "compare":
        yield f"{job} u8 [{count}]", partial(case, job)
