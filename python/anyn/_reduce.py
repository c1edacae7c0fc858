"""One figure for a whole array, or for each of its lines along some axes."""

from __future__ import annotations

from . import _core, _dtypes
from ._core import reduce
from ._libraries import destination, libraries

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ._protocols import Axis, Reduction

ARGUMENTS = """

Of the whole of `x` it is a Python number. With `axis`, an integer or several, it is an array
of x's own kind on x's device, or `out`; `keepdims` leaves those axes in, with length 1.
`dtype` chooses the result's type. One NaN makes the result NaN, unless `skip_nan`. `device` is
"cpu", "gpu" or "gpu:N"; by default the work runs where the data is. `threads` limits the CPU's.
"""


def possible_types(figure: int, dtype: str) -> tuple[str, ...]:
    """The default first."""
    if figure in (_core.MIN, _core.MAX):
        return (dtype,)
    if figure in (_core.ARGMIN, _core.ARGMAX):
        return "i64", "u64"
    if figure != _core.SUM or _dtypes.is_float(dtype):
        return "f64", "f32"
    return ("u64", "i64", "f64", "f32") if dtype == "u64" else ("i64", "u64", "f64", "f32")


class ResultTypes(dict[tuple[int, str, object], tuple[str, ...]]):
    """Those that a result may have, the default first, given its figure, the elements' type and the
    caller's `dtype`. Working them out takes as long as a tenth of a small call."""

    def __missing__(self, key: tuple[int, str, object]) -> tuple[str, ...]:
        figure, elements, dtype = key
        allowed = possible_types(figure, elements)
        if dtype is not None:
            asked = _dtypes.named(dtype)
            if asked not in allowed:
                raise TypeError(f"this result can be {' or '.join(allowed)}, but not {asked}")
            allowed = (asked,)
        if len(self) >= 1024:  # objects that name a type can be made without end
            self.clear()
        self[key] = allowed
        return allowed


result_types = ResultTypes()


def along_axes(
    x: object,
    figure: int,
    axis: Axis,
    keepdims: bool,
    out: object,
    dtype: object,
    rules: tuple[bool, int, str | None, int],
) -> Any:
    library = libraries[type(x)]
    view = library.view(x)
    bits, shape = _core.lines(view, axis, keepdims)
    allowed = result_types[figure, view.dtype, dtype]
    if out is not None:
        result, target = destination(out, x, shape, allowed[0])
        if target.dtype not in allowed:
            raise TypeError(f"`out` must be {' or '.join(allowed)}, but is {target.dtype}")
    elif shape:
        result, target = library.new(x, shape, allowed[0])
    elif dtype is None or figure in (_core.MIN, _core.MAX):
        return reduce(view, figure, *rules)
    else:
        number, target = destination(None, b"", shape, allowed[0])
        _core.reduce_axes(view, bits, figure, target, False, *rules)
        return number[()]
    in_stream = library.knows_stream and (out is None or type(out) is type(x))
    _core.reduce_axes(view, bits, figure, target, in_stream, *rules)
    return result


def reduction(name: str, figure: int, summary: str) -> Any:
    def function(
        x: object,
        axis: Axis = None,
        *,
        keepdims: bool = False,
        out: object = None,
        dtype: object = None,
        skip_nan: bool = False,
        ddof: int = 0,
        device: str | None = None,
        threads: int = 0,
    ) -> Any:
        if axis is None and out is None and dtype is None and not keepdims:
            return reduce(libraries[type(x)].view(x), figure, skip_nan, ddof, device, threads)
        return along_axes(x, figure, axis, keepdims, out, dtype, (skip_nan, ddof, device, threads))

    function.__code__ = function.__code__.replace(co_name=name, co_qualname=name)
    function.__qualname__ = name
    keywords = ", ".join(f"{key}={value}" for key, value in (function.__kwdefaults__ or {}).items())
    manual = f"{name}(x, axis=None, *, {keywords})\n--\n\n{summary}{ARGUMENTS}"
    return _core.shortcut("anyn", name, manual, figure, function)


min: Reduction[float] = reduction("min", _core.MIN, "The smallest element; -0 is below +0.")
max: Reduction[float] = reduction("max", _core.MAX, "The largest element; +0 is above -0.")
argmin: Reduction[int] = reduction(
    "argmin", _core.ARGMIN, "The index, in C order, of the first smallest element."
)
argmax: Reduction[int] = reduction(
    "argmax", _core.ARGMAX, "The index, in C order, of the first largest element."
)
sum: Reduction[float] = reduction(
    "sum", _core.SUM, "The sum: exact for integers, and the true sum rounded once for floats."
)
mean: Reduction[float] = reduction("mean", _core.MEAN, "The true mean, rounded once.")
var: Reduction[float] = reduction(
    "var", _core.VARIANCE, "The variance, which divides by the number of values less `ddof`."
)
std: Reduction[float] = reduction(
    "std", _core.STD, "The square root of the variance, with the same `ddof`."
)
