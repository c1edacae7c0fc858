"""What this machine can compute on."""

from __future__ import annotations

from . import _core
from ._report import Record, Report


class Cpu(Record):
    instruction_set: str
    threads: int


class Gpu(Record):
    device: str
    name: str
    memory_bytes: int
    capability: tuple[int, int]
    driver_version: tuple[int, int]  # the newest CUDA that the driver runs
    multiprocessors: int
    warp_size: int
    l2_bytes: int
    max_threads_per_block: int
    max_block: tuple[int, int, int]
    max_grid: tuple[int, int, int]
    shared_bytes_per_block: int
    threads_per_multiprocessor: int
    blocks_per_multiprocessor: int
    shared_bytes_per_multiprocessor: int
    registers_per_multiprocessor: int


class Devices(Report):
    cpu: Cpu
    gpus: list[Gpu]
    why_no_gpu: str | None

    def _headline(self) -> str:
        return f"anyn {_core.VERSION}"

    def _rows(self) -> list[tuple[str, ...]]:
        rows: list[tuple[str, ...]] = [
            ("cpu", f"{self.cpu.instruction_set}, threads: {self.cpu.threads}")
        ]
        for gpu in self.gpus:
            size = f"{gpu.multiprocessors} multiprocessors, {gpu.memory_bytes / 2**30:.1f} GiB"
            rows.append((gpu.device, "{}, sm_{}{}, {}".format(gpu.name, *gpu.capability, size)))
        return [*rows, ("gpu", self.why_no_gpu)] if self.why_no_gpu else rows


def devices() -> Devices:
    """The CPU, and each GPU or why there is none. It starts the driver, but makes no context."""
    try:
        names, why = [f"gpu:{ordinal}" for ordinal in range(_core.gpu_count())], None
    except _core.GpuError as error:
        names, why = [], str(error)
    gpus = [Gpu(device=name, **_core.gpu(name)) for name in names]
    return Devices(cpu=Cpu(**_core.cpu()), gpus=gpus, why_no_gpu=why)


def warm_up(device: str) -> None:
    """Pays now what the first call on "cpu", "gpu" or "gpu:N" would."""
    _core.warm_up(device)
