"""Launch geometry for your own CUDA kernels."""

from __future__ import annotations

from . import _core
from ._report import Record, Report

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

Extents = int | tuple[int, ...]


class Finding(Record):
    code: str
    severity: str  # "error" or "warning"
    message: str


class Plan(Report):
    """It is true if the launch would work. `limits` says whose were applied."""

    ok: bool
    grid: tuple[int, int, int]
    block: tuple[int, int, int]
    grid_stride: bool
    limits: str
    findings: list[Finding]

    def __bool__(self) -> bool:
        return self.ok

    def _headline(self) -> str:
        loop = "   with a grid-stride loop" if self.grid_stride else ""
        return f"{'OK' if self.ok else 'WRONG'}   grid {self.grid}   block {self.block}{loop}"

    def _rows(self) -> list[tuple[str, ...]]:
        findings = [(each.severity, each.code, each.message) for each in self.findings]
        return [("limits", self.limits), *findings]


class Timing(Record):
    blocks: int
    threads: int
    seconds: float  # on the GPU, for one launch
    planned: bool  # it is the geometry that `plan` gives
    given: bool


class Sweep(Report):
    """`timings` has the fastest first."""

    device: str
    timings: list[Timing]

    def _headline(self) -> str:
        return f"{len(self.timings)} geometries on {self.device}"

    def _rows(self) -> list[tuple[str, ...]]:
        shown = 5
        rows: list[tuple[str, ...]] = [("rank", "blocks", "threads", "µs")]
        for rank, each in enumerate(self.timings, 1):
            notes = [note for note in ("planned", "given") if getattr(each, note)]
            if rank <= shown or notes:
                time = "   ".join([f"{each.seconds * 1e6:,.1f}", *notes])
                rows.append((str(rank), f"{each.blocks:,}", str(each.threads), time))
        return rows


def triple(extents: Extents | None) -> tuple[int, ...]:
    if extents is None:
        return 0, 0, 0
    given = tuple(extents) if isinstance(extents, tuple | list) else (extents,)
    if not 1 <= len(given) <= 3:
        raise ValueError(f"a grid or block has one to three dimensions, not {len(given)}")
    return (*given, 1, 1)[:3]


def launch_of(n: int, grid: Extents | None, block: Extents | None, *kernel: int) -> tuple[Any, ...]:
    if grid is not None and block is None:
        raise ValueError("a grid needs its block")
    return n, triple(grid), triple(block), *kernel


def plan(
    n: int,
    *,
    grid: Extents | None = None,
    block: Extents | None = None,
    grid_stride: bool = False,
    reduces: bool = False,
    index_bits: int = 0,
    arch: int | str = 0,
    device: str | None = None,
) -> Plan:
    """A launch that covers `n` elements; or, given a `grid`, what that launch would get wrong.

    The kernel handles one element a thread, unless `grid_stride`; `reduces` says that its blocks
    end by combining results. `index_bits` is 32 or 64. With `arch`, such as "sm_90" or 90, no GPU
    is needed.
    """
    if isinstance(arch, str):
        digits = arch.removeprefix("sm_").rstrip("af")
        if not digits.isdecimal():
            raise ValueError(f"{arch!r} is not an architecture such as 'sm_90'")
        arch = int(digits)
    launch = launch_of(n, grid, block, grid_stride, reduces, index_bits, arch)
    fields = _core.launch(grid is None, launch, device)
    fields["findings"] = [
        Finding(code=code, severity=severity, message=message)
        for code, severity, message in fields["findings"]
    ]
    return Plan(**fields)


def sweep(
    launcher: Callable[[int, int], object],
    n: int,
    *,
    grid: int | None = None,
    block: int | None = None,
    grid_stride: bool = False,
    reduces: bool = False,
    index_bits: int = 0,
    stream: int = 0,
    device: str | None = None,
) -> Sweep:
    """Times your kernel in many geometries that cover `n` elements, described as for `plan`.

    launcher(blocks, threads) queues the kernel, and is called thousands of times. It may return
    False to leave a geometry out. `stream` is the handle of the stream that it uses, if that is not
    the default one. A `grid` and `block` are timed too; a `block` alone is used throughout.
    """
    launch = launch_of(n, grid, block, grid_stride, reduces, index_bits, 0)
    where, timings = _core.sweep(launcher, launch, stream, device)
    return Sweep(device=where, timings=[Timing(**fields) for fields in timings])
