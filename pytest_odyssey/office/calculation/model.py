"""A workbook as a calculation needs it, with nothing of its file."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from pytest_odyssey.office.calculation.syntax import Reference
from pytest_odyssey.office.calculation.values import Value

Place = tuple[int, int]
"""A row and a column, from 1."""


@dataclass
class Formula:
    text: str
    is_array: bool = False
    """Without this mark, Excel takes from a range just the cell that is in line with the formula."""
    height: int = 1
    width: int = 1
    spills: bool = False
    """Whether Excel fits the cells that it fills to its result."""


@dataclass
class SheetModel:
    name: str
    values: Mapping[Place, Value]
    """For a formula, the value that is stored with it, if any."""
    formulas: Mapping[Place, Formula]
    hidden_rows: set[int] = field(default_factory=set)
    filtered_rows: set[int] = field(default_factory=set)


@dataclass(frozen=True)
class TableModel:
    name: str
    sheet: str
    top: int
    left: int
    bottom: int
    columns: Sequence[str]
    has_header: bool
    has_totals: bool

    def holds(self, sheet: str, row: int, column: int) -> bool:
        return sheet == self.sheet and self.top <= row <= self.bottom and 0 <= column - self.left < len(self.columns)

    def reference(self, inside: str, row: int) -> Reference | None:
        """The cells meant by what stands between a table's brackets, in a formula in that row."""
        first, last = self.top + self.has_header, self.bottom - self.has_totals
        spans = {"#all": (self.top, self.bottom), "#data": (first, last), "#this row": (row, row)}
        spans |= {"#headers": (self.top, self.top)} if self.has_header else {}
        spans |= {"#totals": (self.bottom, self.bottom)} if self.has_totals else {}
        headers = {name.lower(): column for column, name in enumerate(self.columns, self.left)}
        rows, columns = [row] if inside.startswith("@") else [], []
        for part in table_parts(inside):
            name = re.sub(r"'(.)", r"\1", part).lower()
            if part.lower() in spans:
                rows += spans[part.lower()]
            elif name in headers:
                columns.append(headers[name])
            else:
                return None
        rows, columns = rows or [first, last], columns or [self.left, self.left + len(self.columns) - 1]
        if min(rows) < self.top or max(rows) > self.bottom:
            return None
        return Reference(
            self.sheet, min(rows), min(columns), max(rows) - min(rows) + 1, max(columns) - min(columns) + 1
        )


def table_parts(inside: str) -> list[str]:
    """The items and columns in Amount, @Amount or [#This Row],[Amount]."""
    inside = inside.removeprefix("@")
    if inside.lstrip().startswith("["):
        return re.findall(r"\[((?:'.|[^\]'])*)\]", inside)
    return [inside] if inside else []


@dataclass
class BookModel:
    sheets: Sequence[SheetModel]
    names: Mapping[tuple[str, str], str] = field(default_factory=dict)
    """Formulas, by the sheet that a name belongs to (or nothing) and the name, both in lower case."""
    tables: Sequence[TableModel] = ()
    counts_from_1904: bool = False

    def meaning(self, name: str, sheet: str) -> str | None:
        return self.names.get((sheet.lower(), name.lower())) or self.names.get(("", name.lower()))

    def table(self, name: str, sheet: str, place: Place) -> TableModel | None:
        """By its name; with none, the one that the cell is in."""
        for table in self.tables:
            if table.name.lower() == name.lower() if name else table.holds(sheet, *place):
                return table
        return None
