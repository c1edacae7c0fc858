"""The report of a comparison."""

from __future__ import annotations

from . import _core
from ._dtypes import is_float
from ._report import Record, Report, number_text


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
        a, b = self.dtypes
        subject = f"{a if a == b else f'{a} vs {b}'} {list(self.shape)}"
        return f"{verdict}   {subject}   rule: {self._rule()}   on {self.device}"

    def _digits_type(self) -> str:
        """In their own types, an f16 and an f32 that differ could both be "0.1"."""
        a, b = self.dtypes
        return a if a == b else "f64" if "f64" in (a, b) else "f32"

    def _matching(self) -> str:
        matching = self.count - self.mismatches
        text = f"{matching:,} of {self.count:,} ({_core.percent_text(matching, self.count)}%)"
        if self.unequal != self.mismatches:
            text += f", {self.count - self.unequal:,} of them equal"
        return text

    def _mismatches(self) -> str:
        kinds = []
        finite = self.mismatches - self.nonfinite_mismatches
        if self.region is not None:
            spans = ", ".join([f"{lo}..{hi}" if hi > lo else f"{lo}" for lo, hi in self.region])
            kinds.append(f"{finite:,} finite, {'all within' if finite > 1 else 'at'} [{spans}]")
        elif finite:
            kinds.append(f"{finite:,} finite")
        if pair := self.first_nonfinite:
            kinds.append(f"{self.nonfinite_mismatches:,} NaN or infinite, from {list(pair.at)}")
        return "; ".join(kinds)

    def _errors(self, dtype: str) -> list[tuple[str, ...]]:
        if not (self.max_abs and self.max_abs.error):
            return []
        rows = [
            pair_row(
                "worst", self.max_abs, dtype, f"off by {number_text(self.max_abs.error, dtype)}"
            )
        ]
        if worst := self.max_rel:
            rows.append(pair_row("relative", worst, dtype, f"off by {worst.error:.3g}*|b|"))
        if (worst := self.max_ulps) and any(map(is_float, self.dtypes)):
            rows.append(pair_row("in ulps", worst, dtype, f"off by {ulps_text(worst.error)}"))
        return [*rows, ("rmse", f"{self.rmse:.3g}")]

    def _rows(self) -> list[tuple[str, ...]]:
        dtype = self._digits_type()
        rows: list[tuple[str, ...]] = [("matching", self._matching())] if self.count else []
        if self.first:
            rows += ("mismatches", self._mismatches()), pair_row("first", self.first, dtype)
        rows += self._errors(dtype)
        if self.matched_nans:
            rows.append(("NaN in both", f"{self.matched_nans:,}"))
        if self.is_complex:
            rows.append(("Complex numbers, read with a last axis of (real, imaginary).",))
        return rows


def pair_row(label: str, pair: Pair, dtype: str, *more: str) -> tuple[str, ...]:
    a, b = number_text(pair.a, dtype), number_text(pair.b, dtype)
    return label, str(list(pair.at)), f"a {a}", f"b {b}", *more


def ulps_text(ulps: float) -> str:
    return f"{ulps:,} ulp{'' if ulps == 1 else 's'}"
