"""Seeded arrays for each device, and the least time in which that device could read them."""

import ctypes
import math
import re
import subprocess
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any

import anyn
import numpy as np
from measure import optional

from .rows import warm

torch = optional("torch")
MAKER = "cuda" if torch and torch.cuda.is_available() else "cpu"
PERIOD = 50_000_017  # longer arrays repeat

FLOATS = {"f16": "float16", "bf16": "bfloat16", "f32": "float32", "f64": "float64"}
FP8 = {"f8_e4m3": "float8_e4m3fn", "f8_e5m2": "float8_e5m2"}
INTEGERS = {
    f"{kind[0]}{bits}": f"{kind}{bits}" for kind in ("uint", "int") for bits in (8, 16, 32, 64)
}
TYPES = {"bool": "bool"} | INTEGERS | FLOATS | FP8


def torch_type(dtype: str) -> Any:
    return getattr(torch, TYPES[dtype])


def size_of(dtype: str) -> int:
    return int(torch_type(dtype).itemsize)


def doubles(values: str, dtype: str, count: int, seed: int) -> Any:
    generator = torch.Generator(MAKER).manual_seed(seed)
    x = torch.randn(count, generator=generator, dtype=torch.float64, device=MAKER)
    if dtype == "bool":
        return x > 0
    is_float = dtype not in INTEGERS
    top = (torch.finfo if is_float else torch.iinfo)(torch_type(dtype)).max
    uniform = partial(torch.rand, count, generator=generator, dtype=x.dtype, device=MAKER)
    match values:
        case "ascending" | "descending":
            x = torch.linspace(0, min(top, 1e9), count, dtype=x.dtype, device=MAKER)
            return x if values == "ascending" else x.flip(0)
        case "constant" | "zeros" | "all NaN":
            return x.fill_({"constant": 3.1, "zeros": 0, "all NaN": math.nan}[values])
        case "1% NaN":
            return x.masked_fill_(uniform() < 0.01, math.nan)
        case "timestamps":
            return 1.7e9 + x
        case "half zeros":
            return x.clamp_(min=0)
        case "softmax":
            return (8 * x).softmax(0)
        case "wide":
            return x.sign() * (0.9 * top) ** (2 * uniform() - 1) if is_float else uniform() * top
    return x if is_float else (x * 20 + 60).clamp_(0, 126)  # i8's top would end a max early


@lru_cache(maxsize=4)
def tensor(values: str, dtype: str, count: int, seed: int) -> Any:
    if count <= PERIOD or values.endswith("scending"):
        return doubles(values, dtype, count, seed).to(torch_type(dtype))
    period = doubles(values, dtype, PERIOD, seed).to(torch_type(dtype)).view(torch.uint8)
    whole = torch.empty(count * size_of(dtype), dtype=torch.uint8, device=MAKER)
    for part in whole.split(len(period)):
        part.copy_(period[: len(part)])
    return whole.view(torch_type(dtype))


def nudged(x: Any) -> Any:
    """A copy with a third of its elements one step away."""
    copy = x.clone()
    copy.view(torch.uint8)[:: 3 * x.itemsize] ^= 1
    return copy


@cache
def read_seconds(build: Path, size: int, threads: int) -> float:
    read = ctypes.CDLL(str(build / "libbench-ceiling.so")).read_all
    read.argtypes = ctypes.c_void_p, ctypes.c_size_t, ctypes.c_uint
    data = np.ones(size, np.uint8)
    return min(warm(partial(read, data.ctypes.data, size, threads)) for _ in range(3))


def gpu_ceiling(build: Path) -> float:
    """In bytes a second."""
    report = subprocess.check_output([build / "bench-gpu", "ceiling"], text=True)
    return float(re.findall(r"ceiling is (\d+) GB/s", report)[0]) * 1e9


@dataclass(frozen=True)
class Place:
    """Where the arrays are, and so which library is the peer."""

    name: str
    build: Path
    large: int  # bytes in the usual array
    threads: int = 0
    ceiling: float = 0  # a GPU's, in bytes a second

    @property
    def is_gpu(self) -> bool:
        return self.name == "gpu"

    def holding(self, x: Any) -> Any:
        """A tensor as an array of this place's library, if that has the type."""
        if self.is_gpu:
            torch.cuda.synchronize()
            return x
        if x.dtype in map(torch_type, ("bf16", *FP8)):
            return x.cpu()
        return x.cpu().numpy()

    @lru_cache(maxsize=4)  # noqa: B019
    def array(self, dtype: str, count: int, values: str = "normal", seed: int = 1) -> Any:
        if values.startswith("nudged "):
            original = tensor(values.removeprefix("nudged "), dtype, count, seed)
            return self.holding(nudged(original))
        return self.holding(tensor(values, dtype, count, seed))

    @cache  # noqa: B019
    def empty_call(self) -> float:
        call = partial(anyn.max, self.array("f32", 1))
        return min(warm(call) for _ in range(20))  # an idle GPU takes a while to wake

    def limit(self, size: int) -> float:
        if self.is_gpu:
            return self.empty_call() + size / self.ceiling
        measured = 1 << min(size.bit_length(), 28)
        reading = read_seconds(self.build, measured, self.threads)
        return self.empty_call() + reading * size / measured
