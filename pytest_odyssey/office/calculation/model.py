"""This module describes a workbook as a calculation needs it, with nothing of its file format."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from pytest_odyssey.office.calculation.lexer import specifier_items, unescape_column_name
from pytest_odyssey.office.calculation.syntax import Reference
from pytest_odyssey.office.calculation.values import Value

Place = tuple[int, int]
"""A row and a column, from 1."""


@dataclass
class Formula:
    """A formula is stored in one cell. An array formula also fills the cells below it and to its right."""

    text: str
    is_array: bool = False
    """Without this mark, Excel takes from a range just the cell that is in line with the formula."""
    height: int = 1
    width: int = 1
    spills: bool = False
    """Whether it is a dynamic array, for which Excel fits the height and width to the result."""


@dataclass
class SheetModel:
    """A sheet is its values and formulas, and the rows that SUBTOTAL may leave out."""

    name: str
    values: Mapping[Place, Value]
    """The cell of a formula has the value that the file stores with it, if any."""
    formulas: Mapping[Place, Formula]
    hidden_rows: set[int] = field(default_factory=set)
    filtered_rows: set[int] = field(default_factory=set)
    """The hidden rows that a filter hides."""


@dataclass(frozen=True)
class TableModel:
    """A table is a named range with named columns. `top` and `bottom` include its header and totals rows."""

    name: str
    sheet: str
    top: int
    left: int
    bottom: int
    columns: Sequence[str]
    has_header: bool
    has_totals: bool

    @property
    def right(self) -> int:
        return self.left + len(self.columns) - 1

    @property
    def data_rows(self) -> tuple[int, int]:
        """The first and the last row between the header and the totals."""
        first = self.top + 1 if self.has_header else self.top
        last = self.bottom - 1 if self.has_totals else self.bottom
        return first, last

    def holds(self, sheet: str, row: int, column: int) -> bool:
        return sheet == self.sheet and self.top <= row <= self.bottom and self.left <= column <= self.right

    def reference(self, specifier: str, row: int) -> Reference | None:
        """Return the cells that a specifier, such as [#Totals],[Cost], means to a formula in that row.

        Returns None if the table has no such cells.
        """
        rows_by_keyword = self._rows_by_keyword(row)
        columns_by_name = {name.lower(): column for column, name in enumerate(self.columns, self.left)}
        rows = [row] if specifier.startswith("@") else []  # @ is short for [#This Row]
        columns = []
        for item in specifier_items(specifier.lower()):
            name = unescape_column_name(item)
            if item in rows_by_keyword:
                rows += rows_by_keyword[item]
            elif name in columns_by_name:
                columns.append(columns_by_name[name])
            else:
                return None

        rows = rows or list(self.data_rows)
        columns = columns or [self.left, self.right]
        top, bottom = min(rows), max(rows)
        left, right = min(columns), max(columns)
        if top < self.top or bottom > self.bottom:
            return None
        return Reference(self.sheet, top, left, bottom - top + 1, right - left + 1)

    def _rows_by_keyword(self, row: int) -> dict[str, tuple[int, int]]:
        rows = {"#all": (self.top, self.bottom), "#data": self.data_rows, "#this row": (row, row)}
        if self.has_header:
            rows["#headers"] = (self.top, self.top)
        if self.has_totals:
            rows["#totals"] = (self.bottom, self.bottom)
        return rows


@dataclass
class BookModel:
    """A workbook is its sheets, and the names and tables that its formulas may use."""

    sheets: Sequence[SheetModel]
    names: Mapping[tuple[str, str], str] = field(default_factory=dict)
    """The formula of each defined name, by (sheet, name) in lower case. A global name has "" for its sheet."""
    tables: Sequence[TableModel] = ()
    counts_from_1904: bool = False
    """Whether dates count from 1904, as in workbooks from old Macs, and not from 1900."""

    def definition(self, name: str, sheet: str) -> str | None:
        """Return the formula that a name stands for on that sheet. The sheet's own name hides a global one."""
        return self.names.get((sheet.lower(), name.lower())) or self.names.get(("", name.lower()))

    def table_named(self, name: str) -> TableModel | None:
        for table in self.tables:
            if table.name.lower() == name.lower():
                return table
        return None

    def table_at(self, sheet: str, place: Place) -> TableModel | None:
        for table in self.tables:
            if table.holds(sheet, *place):
                return table
        return None
