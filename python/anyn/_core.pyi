from typing import Any, final

VERSION: str
MIN: int
MAX: int
ARGMIN: int
ARGMAX: int
SUM: int
MEAN: int
VARIANCE: int
STD: int
AUTO_TOLERANCE: int
BITWISE: int
NAN_DIFFERS: int
COUNT_ONLY: int

_Device = str | None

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
    def gpu(self) -> int | None: ...
    @property
    def is_complex(self) -> bool: ...

def view_buffer(owner: object, /) -> View: ...
def view_bits(owner: object, dtype: str, /) -> View: ...
def view_capsule(capsule: object, /) -> View: ...
def view_exchange(table: object, owner: object, /) -> View: ...
def reduce(
    x: View, figure: int, skip_nan: bool, ddof: int, device: _Device, threads: int, /
) -> float: ...
def shortcut(
    module: str, name: str, doc: str, figure: int, general: object, plain_types: set[type], /
) -> Any: ...
def stats(
    x: View, skip_nan: bool, ddof: int, device: _Device, threads: int, /
) -> dict[str, Any]: ...
def lines(x: View, axis: object, keepdims: bool, /) -> tuple[int, tuple[int, ...]]: ...
def reduce_axes(
    x: View,
    axes: int,
    figure: int,
    out: View,
    in_stream: bool,
    skip_nan: bool,
    ddof: int,
    device: _Device,
    threads: int,
    /,
) -> None: ...
def histogram(x: View, edges: View, counts: View, device: _Device, threads: int, /) -> None: ...
def compare(
    a: View,
    b: View,
    rtol: float,
    atol: float,
    ulps: int,
    flags: int,
    device: _Device,
    threads: int,
    /,
) -> Any: ...  # a dict; with COUNT_ONLY, the count
def axpy(out: View, a: float, x: View, y: View, device: _Device, threads: int, /) -> None: ...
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
def fill(out: View, value: float, device: _Device, threads: int, /) -> None: ...
def iota(out: View, first: int, device: _Device, threads: int, /) -> None: ...
def upload(out: View, on_host: View, /) -> None: ...
def primes_count(lo: int, hi: int, method: int, device: _Device, threads: int, /) -> int: ...
def primes_nth(n: int, method: int, device: _Device, threads: int, /) -> int: ...
def primes_list(lo: int, hi: int, out: View, device: _Device, threads: int, /) -> int: ...
def primes_test(numbers: View, out: View, device: _Device, threads: int, /) -> int: ...
def launch(
    plans: bool,
    count: int,
    grid: tuple[int, ...],
    block: tuple[int, ...],
    grid_stride: bool,
    reduces: bool,
    index_bits: int,
    arch: int,
    device: _Device,
    /,
) -> dict[str, Any]: ...
def cpu() -> dict[str, Any]: ...
def gpu_count() -> int: ...
def gpu(device: str, /) -> dict[str, Any]: ...
def warm_up(device: str, /) -> None: ...
def float_text(value: float, dtype: str, /) -> str: ...
def percent_text(part: int, whole: int, /) -> str: ...
