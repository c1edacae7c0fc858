"""The report of a comparison."""

from __future__ import annotations

from . import _core
from ._dtypes import is_float
from ._report import Record, Report, coordinates, number_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ._core import View


class Pair(Record):
    """Two elements, with their flat index and their coordinates."""

    index: int
    at: tuple[int, ...]
    a: float
    b: float


class Error(Pair):
    """The first pair that has the largest error of some kind."""

    error: float


class Comparison(Report):
    """It is true if every pair matches. What does not exist is None."""

    dtypes: tuple[str, str]
    shape: tuple[int, ...]
    is_complex: bool
    device: str
    rtol: float
    atol: float
    ulps: int
    bitwise: bool
    equal_nan: bool
    count: int
    unequal: int
    mismatches: int
    nonfinite_mismatches: int
    matched_nans: int
    first: Pair | None
    first_nonfinite: Pair | None
    max_abs: Error | None
    max_rel: Error | None
    max_ulps: Error | None
    rmse: float | None
    region: tuple[tuple[int, int], ...] | None

    @property
    def same(self) -> bool:
        return self.mismatches == 0

    def __bool__(self) -> bool:
        return self.same

    def _rule(self) -> str:
        terms = [number_text(self.atol)] if self.atol else []
        terms += [f"{number_text(self.rtol)}*|b|"] if self.rtol else []
        ways = [f"|a-b| <= {' + '.join(terms)}"] if terms else []
        ways += [f"within {ulps_text(self.ulps)}"] if self.ulps else []
        rule = ", or ".join(ways) or ("bitwise" if self.bitwise else "exact")
        return rule if self.equal_nan else f"{rule}; no NaN matches"

    def _headline(self) -> str:
        verdict = "DIFFERENT" if self.mismatches else "CLOSE" if self.unequal else "EQUAL"
        subject = f"{' vs '.join(dict.fromkeys(self.dtypes))} {list(self.shape)}"
        return f"{verdict}   {subject}   rule: {self._rule()}   on {self.device}"

    def _text(self, value: float) -> str:
        """In their own types, an f16 and an f32 that differ could both be "0.1"."""
        a, b = self.dtypes
        return number_text(value, a if a == b else "f64" if "f64" in (a, b) else "f32")

    def _pair_row(self, label: str, pair: Pair, *more: str) -> tuple[str, ...]:
        values = f"a {self._text(pair.a)}", f"b {self._text(pair.b)}"
        return label, str(list(pair.at)), *values, *more

    def _matching(self) -> str:
        matching = self.count - self.mismatches
        text = f"{matching:,} of {self.count:,} ({_core.percent_text(matching, self.count)}%)"
        if self.unequal != self.mismatches:
            text += f", {self.count - self.unequal:,} of them equal"
        return text

    def _mismatches(self) -> str:
        kinds = []
        if self.region is not None:
            finite = self.mismatches - self.nonfinite_mismatches
            spans = ", ".join(f"{lo}..{hi}" if hi > lo else f"{lo}" for lo, hi in self.region)
            kinds.append(f"{finite:,} finite, {'all within' if finite > 1 else 'at'} [{spans}]")
        if pair := self.first_nonfinite:
            kinds.append(f"{self.nonfinite_mismatches:,} NaN or infinite, from {list(pair.at)}")
        return "; ".join(kinds)

    def _errors(self) -> list[tuple[str, ...]]:
        if not (self.max_abs and self.max_abs.error):
            return []
        rows = [self._pair_row("worst", self.max_abs, f"off by {self._text(self.max_abs.error)}")]
        if worst := self.max_rel:
            rows.append(self._pair_row("relative", worst, f"off by {worst.error:.3g}*|b|"))
        if (worst := self.max_ulps) and any(map(is_float, self.dtypes)):
            rows.append(self._pair_row("in ulps", worst, f"off by {ulps_text(worst.error)}"))
        return [*rows, ("rmse", f"{self.rmse:.3g}")]

    def _rows(self) -> list[tuple[str, ...]]:
        rows: list[tuple[str, ...]] = [("matching", self._matching())] if self.count else []
        if self.first:
            rows += ("mismatches", self._mismatches()), self._pair_row("first", self.first)
        rows += self._errors()
        if self.matched_nans:
            rows.append(("NaN in both", f"{self.matched_nans:,}"))
        if self.is_complex:
            rows.append(("Complex numbers, read with a last axis of (real, imaginary).",))
        return rows


def ulps_text(ulps: float) -> str:
    return f"{ulps:,} ulp{'' if ulps == 1 else 's'}"


def comparison_of(figures: dict[str, Any], a: View, b: View, ulps: int, flags: int) -> Comparison:
    """From what _core.compare gives."""
    shape = a.shape

    def fields(index: int, a: float, b: float) -> dict[str, Any]:
        return {"index": index, "at": coordinates(index, shape), "a": a, "b": b}

    for name in "first", "first_nonfinite":
        if found := figures[name]:
            figures[name] = Pair(**fields(*found))
    for name in "max_abs", "max_rel", "max_ulps":
        if found := figures[name]:
            figures[name] = Error(**fields(*found[0]), error=found[1])
    bounds = figures.pop("region")
    has_region = figures["mismatches"] > figures["nonfinite_mismatches"]
    if not figures["max_abs"]:
        figures["rmse"] = None
    return Comparison(
        dtypes=(a.dtype, b.dtype),
        shape=shape,
        is_complex=a.is_complex,
        ulps=ulps,
        bitwise=bool(flags & _core.BITWISE),
        equal_nan=not flags & _core.NAN_DIFFERS,
        region=tuple(zip(bounds[::2], bounds[1::2], strict=True)) if has_region else None,
        **figures,
    )
