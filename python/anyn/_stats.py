"""The report of every figure of an array."""

from __future__ import annotations

from ._report import Report, coordinates, number_text


class Stats(Report):
    """A figure is None if there are too few values for it. Indices are flat, in C order."""

    dtype: str
    shape: tuple[int, ...]
    device: str
    count: int
    nan_count: int
    inf_count: int
    first_nan: int | None
    skip_nan: bool
    min: float | None
    max: float | None
    argmin: int | None
    argmax: int | None
    sum: float
    mean: float | None
    var: float | None
    std: float | None

    def _headline(self) -> str:
        return f"{self.dtype} {list(self.shape)}   count {self.count:,}   on {self.device}"

    def _place(self, index: int) -> str:
        return f"at {list(coordinates(index, self.shape))}"

    def _rows(self) -> list[tuple[str, ...]]:
        rows: list[tuple[str, ...]] = []
        for label, value, index in ("min", self.min, self.argmin), ("max", self.max, self.argmax):
            if value is not None and index is not None:
                rows.append((label, number_text(value, self.dtype), self._place(index)))
        for label, value in ("sum", self.sum), ("mean", self.mean), ("std", self.std):
            if value is not None:
                rows.append((label, number_text(value)))
        if self.first_nan is not None:
            fate = "left out" if self.skip_nan else "skip_nan=True leaves them out"
            rows.append(
                ("NaN", f"{self.nan_count:,}", f"first {self._place(self.first_nan)}; {fate}")
            )
        if self.inf_count:
            rows.append(("infinite", f"{self.inf_count:,}"))
        return rows
