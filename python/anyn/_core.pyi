from collections.abc import Sequence
from typing import Any, Generic, Literal, TypedDict, TypeVar, Unpack, final, overload

from ._comparison import Comparison
from ._stats import Stats

VERSION: str
MIN: int
MAX: int
ARGMIN: int
ARGMAX: int
SUM: int
MEAN: int
VARIANCE: int
STD: int
RESULT_WORDS: int
REPORT_WORDS: int
WORKSPACE_BYTES: int

_Array = TypeVar("_Array")
_Number = TypeVar("_Number")
_Device = str | None
_Rule = tuple[Any, ...]  # rtol, atol, ulps and flags
_Chunk = tuple[bytearray, tuple[str, ...], str]  # a partial, its types and its device
_Launch = tuple[Any, ...]  # the fields of an anyn_launch

class GpuError(RuntimeError): ...

@final
class View:
    @property
    def shape(self) -> tuple[int, ...]: ...
    @property
    def strides(self) -> tuple[int, ...]: ...
    @property
    def dtype(self) -> str: ...
    @property
    def device(self) -> str: ...
    @property
    def is_complex(self) -> bool: ...
    @property
    def count(self) -> int: ...

class _Where(TypedDict, total=False):
    device: _Device
    threads: int

class _Figures(_Where, total=False):
    skip_nan: bool
    ddof: int

class _Reduction(Generic[_Number]):
    @overload
    def __call__(
        self,
        x: object,
        axis: None = None,
        *,
        keepdims: Literal[False] = False,
        out: None = None,
        dtype: object = None,
        **options: Unpack[_Figures],
    ) -> _Number: ...
    @overload
    def __call__(
        self,
        x: object,
        axis: int | Sequence[int] | None = None,
        *,
        keepdims: bool = False,
        out: object = None,
        dtype: object = None,
        **options: Unpack[_Figures],
    ) -> Any: ...

# The package offers these as they are.

min: _Reduction[float]
max: _Reduction[float]
argmin: _Reduction[int]
argmax: _Reduction[int]
sum: _Reduction[float]
mean: _Reduction[float]
var: _Reduction[float]
std: _Reduction[float]

def stats(x: object, **options: Unpack[_Figures]) -> Stats: ...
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
    **where: Unpack[_Where],
) -> Comparison: ...
def count_unequal(
    a: object, b: object, *, bitwise: bool = False, equal_nan: bool = True, **where: Unpack[_Where]
) -> int: ...
def axpy(a: float, x: object, y: object, *, out: object = None, **where: Unpack[_Where]) -> Any: ...
def add(x: object, y: object, *, out: object = None, **where: Unpack[_Where]) -> Any: ...
def fill(out: _Array, value: float, **where: Unpack[_Where]) -> _Array: ...
def iota(out: _Array, first: int = 0, **where: Unpack[_Where]) -> _Array: ...

# It builds its other functions from these.

def view_of(x: object, /) -> View: ...
def destination(
    out: object, like: object, shape: tuple[int, ...], dtype: str, /
) -> tuple[Any, View]: ...  # `out`, or if that is None a new array like `like`; and its view
def view_buffer(owner: object, /) -> View: ...
def view_bits(owner: object, dtype: str, /) -> View: ...
def view_complex(number: complex, /) -> View: ...
def view_capsule(capsule: object, current_stream: int = ..., /) -> View: ...
def view_exchange(table: object, owner: object, /) -> View: ...
def meet_numpy(ndarray: type, /) -> None: ...
def even_edges(x: View, low: float, high: float, bins: int, /) -> bytes: ...
def histogram(
    x: View, like: object, edges: bytes, device: _Device, threads: int
) -> tuple[Any, Any]: ...
def why_not_comparable(a: View, b: View, /) -> str | None: ...
def rule_of(
    rtol: float = 0.0,
    atol: float = 0.0,
    ulps: int = 0,
    tol: str | None = None,
    bitwise: bool = False,
    equal_nan: bool = True,
) -> _Rule: ...
def counting_rule(bitwise: bool, equal_nan: bool) -> _Rule: ...
def compare_moduli(a: View, b: View, rule: _Rule, /) -> tuple[int, Any, Any, float]: ...
def stats_partial(
    x: object, skip_nan: bool, ddof: int, device: _Device, threads: int
) -> _Chunk: ...
def stats_finish(partial: bytearray, dtype: str, skip_nan: bool, /) -> Stats: ...
def compare_partial(a: object, b: object, rule: _Rule, device: _Device, threads: int) -> _Chunk: ...
def compare_finish(partial: bytearray, dtypes: tuple[str, ...], rule: _Rule, /) -> Comparison: ...
def append(partial: bytearray, other: bytearray, /) -> None: ...
def queue_reduce(
    x: View, answer: View, workspace: View, figure: int, dtype: str, ddof: int, /
) -> int: ...
def queue_compare(a: View, b: View, answer: View, workspace: View, rule: _Rule, /) -> int: ...
def queue_axpy(a: float, x: object, y: object, out: object = None) -> Any: ...
def queue_fill(out: _Array, value: float) -> _Array: ...
def queue_iota(out: _Array, first: int) -> _Array: ...
def find(
    sample: View,
    image: View,
    alpha: bool,
    metric: int,
    capacity: int,
    threshold: float | None,
    device: _Device,
    threads: int,
    /,
) -> tuple[list[tuple[int, int, float, int, float]], int, str]: ...  # matches, pixels, device
def find_map(
    sample: View, image: View, alpha: bool, metric: int, out: View, device: _Device, threads: int, /
) -> None: ...
def primes_count(lo: int, hi: int, method: int, device: _Device, threads: int, /) -> int: ...
def primes_nth(n: int, method: int, device: _Device, threads: int, /) -> int: ...
def primes_list(lo: int, hi: int, out: View, device: _Device, threads: int, /) -> int: ...
def primes_test(numbers: View, out: View, device: _Device, threads: int, /) -> int: ...
def launch(plans: bool, launch: _Launch, device: _Device, /) -> dict[str, Any]: ...
def sweep(
    launcher: object, launch: _Launch, stream: int, device: _Device, /
) -> tuple[str, list[dict[str, Any]]]: ...
def cpu() -> dict[str, Any]: ...
def gpu_count() -> int: ...
def gpu(device: str, /) -> dict[str, Any]: ...
def warm_up(device: str, /) -> None: ...
def number_text(value: float, dtype: str = "f64", /) -> str: ...
def table_text(headline: str, rows: list[tuple[str, ...]], /) -> str: ...
def percent_text(part: int, whole: int, /) -> str: ...
