"""The cases of the C library that Python's arrays cannot express, and of data that must move."""

import ctypes
from collections.abc import Callable
from functools import partial
from typing import Any

import anyn

from .arrays import elements
from .inputs import Place, size_of, torch
from .rows import Cases, Race

DTYPES = {"bf16": 11, "f32": 12, "f64": 13}
FIGURES = {"max": 1 << 1, "sum": 1 << 4, "stats": (1 << 8) - 1}


def calls(place: Place) -> Cases:
    library = ctypes.CDLL(str(place.build / "libanyn.so"))
    library.anyn_message.restype = ctypes.c_char_p
    answer = ctypes.create_string_buffer(4096)

    def call(kept_alive: object, function: Callable[..., int], *arguments: object) -> None:
        if function(*arguments):
            raise ValueError(library.anyn_message())

    def case(job: str, dtype: str, count: int, offset: int) -> Race:
        size = count * size_of(dtype)
        source = torch.as_tensor(place.array(dtype, count)).view(torch.uint8)
        moved = source.new_empty(size + offset)[offset:].copy_(source)
        x, y = (ctypes.c_void_p(array.data_ptr()) for array in (moved, source))
        n, code = ctypes.c_uint64(count), DTYPES[dtype]
        work: dict[str, tuple[int, Any]] = {
            "count_unequal": (2, (library.anyn_count_unequal_of, x, code, y, code, n, answer)),
            "axpy": (3, (library.anyn_axpy, x, ctypes.c_double(1e-3), y, x, n, code, None)),
        }
        for name, figures in FIGURES.items():
            work[name] = 1, (library.anyn_reduce, x, n, code, figures, answer, None)
        passes, arguments = work[job]
        return Race(partial(call, (moved, source), *arguments), limit=place.limit(passes * size))

    for dtype in DTYPES:
        for count, offset in (1, 0), (50_021, 0), (elements(place, dtype), 1):
            for job in (*FIGURES, "count_unequal", "axpy"):
                name = f"C {job} {dtype} [{count}]" + " at an odd byte" * offset
                yield name, partial(case, job, dtype, count, offset)


def transfers(place: Place) -> Cases:
    """Host arrays, with the work on the GPU. The peer only copies them there."""

    def case(job: str, count: int) -> Race:
        x, y = (place.array("f32", count, seed=seed).cpu() for seed in (1, 2))
        jobs: dict[str, tuple[Callable[..., object], Callable[[], object]]] = {
            "sum": (partial(anyn.sum, x), x.cuda),
            "histogram": (partial(anyn.histogram, x, 100, (-3, 3)), x.cuda),
            "compare": (partial(anyn.compare, x, y), lambda: (x.cuda(), y.cuda())),
            "axpy": (partial(anyn.axpy, 0.5, x, y, out=y), lambda: (x.cuda(), y.copy_(y.cuda()))),
        }
        ours, peer = jobs[job]
        return Race(partial(ours, device="gpu"), peer, "PyTorch's copies")

    for count in 97, 50_021, 700_001, 23_000_009:
        for job in "sum", "histogram", "compare", "axpy":
            yield f"{job} f32 [{count}] from the host", partial(case, job, count)
