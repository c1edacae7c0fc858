"""Launch geometry for your own CUDA kernels."""

from __future__ import annotations

from . import _core
from ._report import Record, Report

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


def triple(extents: Extents | None) -> tuple[int, ...]:
    if extents is None:
        return 0, 0, 0
    given = tuple(extents) if isinstance(extents, tuple | list) else (extents,)
    if not 1 <= len(given) <= 3:
        raise ValueError(f"a grid or block has one to three dimensions, not {len(given)}")
    return (*given, 1, 1)[:3]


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
    if grid is not None and block is None:
        raise ValueError("a grid needs its block")
    if isinstance(arch, str):
        digits = arch.removeprefix("sm_").rstrip("af")
        if not digits.isdecimal():
            raise ValueError(f"{arch!r} is not an architecture such as 'sm_90'")
        arch = int(digits)
    fields = _core.launch(
        grid is None, n, triple(grid), triple(block), grid_stride, reduces, index_bits, arch, device
    )
    fields["findings"] = [
        Finding(code=code, severity=severity, message=message)
        for code, severity, message in fields["findings"]
    ]
    return Plan(**fields)
