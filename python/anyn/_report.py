"""What reports share: fields, equality, and one table for both a terminal and a notebook."""

from __future__ import annotations

from . import _core

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Record:
    """Its fields are those that a subclass annotates. Importing dataclasses would take 20 ms."""

    def __init__(self, **fields: Any) -> None:
        self.__dict__ = fields

    def __eq__(self, other: object) -> bool:
        return type(other) is type(self) and vars(other) == vars(self)

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={value!r}" for name, value in vars(self).items())
        return f"{type(self).__name__}({fields})"


class Report(Record):
    def _headline(self) -> str:
        raise NotImplementedError

    def _rows(self) -> list[tuple[str, ...]]:
        """Each a label and some cells. A row's last cell may run past the columns of the others."""
        raise NotImplementedError

    def __repr__(self) -> str:
        return _core.table_text(self._headline(), self._rows())

    def _repr_html_(self) -> str:
        from html import escape

        rows = self._rows()
        columns = max(map(len, rows), default=1)

        def cell(tag: str, text: str, span: int = 1) -> str:
            return f'<{tag} colspan="{span}" style="text-align: left">{escape(text)}</{tag}>'

        lines = [cell("th", self._headline(), columns)] + [
            "".join(cell("td", text) for text in row[:-1])
            + cell("td", row[-1], columns - len(row) + 1)
            for row in rows
        ]
        return "<table>" + "".join(f"<tr>{line}</tr>" for line in lines) + "</table>"


number_text = _core.number_text


def coordinates(index: int, shape: tuple[int, ...]) -> tuple[int, ...]:
    found = []
    for extent in reversed(shape):
        index, coordinate = divmod(index, extent)
        found.append(coordinate)
    return tuple(reversed(found))
