"""Min, max and exact sums of arrays of any size, with the same bits on the CPU and a GPU."""

from . import _core
from ._core import GpuError

__version__ = _core.VERSION
__all__ = ["GpuError", "max", "sum"]


def max(x: object) -> float:
    """The largest element of a contiguous buffer."""
    return _core.reduce(_core.view_buffer(x), _core.MAX, False, 0, None, 0)


def sum(x: object) -> float:
    """The exact sum of a contiguous buffer, rounded once."""
    return _core.reduce(_core.view_buffer(x), _core.SUM, False, 0, None, 0)
