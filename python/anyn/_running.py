"""Figures of data that comes in chunks. They are exact, so the chunking never shows in them."""

from __future__ import annotations

from . import _core

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Self

    from ._comparison import Comparison
    from ._stats import Stats


class Running:
    def __init__(self, *settings: Any) -> None:
        self._settings = settings
        self._partial = bytearray()
        self._devices: set[str] = set()
        self._dtypes: tuple[str, ...] = ()

    def _append(self, partial: bytearray, dtypes: tuple[str, ...], devices: set[str]) -> Self:
        if self._dtypes not in ((), dtypes):
            ours, theirs = " and ".join(self._dtypes), " and ".join(dtypes)
            raise TypeError(f"the chunks so far were {ours}, but this is {theirs}")
        _core.append(self._partial, partial)
        self._dtypes = dtypes
        self._devices.update(devices)
        return self

    def _device(self) -> str:
        if not self._partial:
            raise ValueError("no chunk has been added")
        return " and ".join(sorted(self._devices))

    def extend(self, other: Self) -> Self:
        """Adds all that `other` has, as if its chunks came next. Returns this object."""
        if type(other) is not type(self):
            raise TypeError(f"a {type(self).__name__} cannot take a {type(other).__name__}")
        if other._settings != self._settings:
            raise ValueError("the two were made with different arguments")
        return (
            self._append(other._partial, other._dtypes, other._devices) if other._partial else self
        )

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        Running.__init__(twin, *self._settings)
        return twin.extend(self)

    def __add__(self, other: Self) -> Self:
        return self.__copy__().extend(other)

    def __iadd__(self, other: Self) -> Self:
        return self.extend(other)

    def result(self) -> object:
        raise NotImplementedError

    def __repr__(self) -> str:
        return repr(self.result()) if self._partial else f"an empty {type(self).__name__}"


class RunningStats(Running):
    """What anyn.stats would give for all the chunks so far, flattened and joined end to end.

    Chunks have one type, but any shape, library and device. It takes 2 KiB, and can be pickled, so
    workers can each fill one and send it back to be joined with + or `extend`.
    """

    def __init__(self, *, skip_nan: bool = False, ddof: int = 0) -> None:
        super().__init__(bool(skip_nan), ddof)

    def add(self, x: object, *, device: str | None = None, threads: int = 0) -> Self:
        """Returns this object. If it raises, nothing was added."""
        skip_nan, ddof = self._settings
        partial, dtypes, where = _core.stats_partial(x, skip_nan, ddof, device, threads)
        return self._append(partial, dtypes, {where})

    def result(self) -> Stats:
        """More may be added afterwards."""
        device, (dtype,) = self._device(), self._dtypes
        report = _core.stats_finish(self._partial, dtype, self._settings[0])
        report.device = device
        return report


class RunningComparison(Running):
    """What anyn.compare would give for all the chunks so far, flattened and joined end to end.

    It takes the arguments of anyn.compare, and is used as a RunningStats is. It has no `region`.
    """

    def __init__(
        self,
        *,
        rtol: float = 0.0,
        atol: float = 0.0,
        ulps: int = 0,
        tol: str | None = None,
        bitwise: bool = False,
        equal_nan: bool = True,
    ) -> None:
        super().__init__(*_core.rule_of(rtol, atol, ulps, tol, bitwise, equal_nan))

    def add(self, a: object, b: object, *, device: str | None = None, threads: int = 0) -> Self:
        """Returns this object. If it raises, nothing was added."""
        partial, dtypes, where = _core.compare_partial(a, b, self._settings, device, threads)
        return self._append(partial, dtypes, {where})

    def result(self) -> Comparison:
        """More may be added afterwards."""
        device = self._device()
        report = _core.compare_finish(self._partial, self._dtypes, self._settings)
        report.device = device
        return report
