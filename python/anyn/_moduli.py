"""Whether complex arrays are close, by the modulus of each difference."""

from __future__ import annotations

from . import _core
from ._comparison import Comparison
from ._report import coordinates, number_text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Miss = tuple[int, complex, complex]


class ComplexComparison(Comparison):
    """The comparison of the parts gives it the rule. What it says of the pairs is its own."""

    misses: dict[str, Miss]
    distance: float

    def _headline(self) -> str:
        return super()._headline().replace("   ", "   complex ", 1)

    def _complex_text(self, z: complex) -> str:
        real, imaginary = (number_text(part, self._digits_type()) for part in (z.real, z.imag))
        return f"{real}{'' if imaginary.startswith('-') else '+'}{imaginary}j"

    def _rows(self) -> list[tuple[str, ...]]:
        rows: list[tuple[str, ...]] = [("matching", self._matching())]
        for label, (index, a, b) in self.misses.items():
            place = str(list(coordinates(index, self.shape)))
            row = label, place, f"a {self._complex_text(a)}", f"b {self._complex_text(b)}"
            rows.append((*row, f"off by {self.distance:.3g}") if label == "worst" else row)
        return rows


def complex_difference(a: _core.View, b: _core.View, rule: dict[str, Any]) -> str | None:
    """The views have a last axis of (real, imaginary). The rule is in compare's keywords."""
    parts = _core.compare(a, b, **rule)
    if not parts.unequal:
        return None
    count, first, worst, distance = _core.compare_moduli(a, b, _core.rule_of(**rule))
    if not count:
        return None
    fields = vars(parts)
    fields |= {"shape": a.shape[:-1], "count": a.count // 2, "mismatches": count, "unequal": count}
    misses = {"first": first} | ({"worst": worst} if worst else {})
    return repr(ComplexComparison(misses=misses, distance=distance, **fields))
