"""This module checks a whole table in a workbook or a CSV file. A formula counts by its calculated value.

A row's number counts from 1, as in a spreadsheet. A column's index counts from 0.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from pytest_odyssey.core.spelling import same
from pytest_odyssey.grading.check import quoted
from pytest_odyssey.grading.mutation import Alteration, Mutation, near_miss
from pytest_odyssey.office.checks.changes import EndState, WorkspaceChange
from pytest_odyssey.office.checks.check import OfficeCheck
from pytest_odyssey.office.checks.footers import is_a_note, is_a_total, wrong_in_note, wrong_in_total
from pytest_odyssey.office.checks.mutant import Mutant, Mutations
from pytest_odyssey.office.checks.sheets import Row, in_another_currency, is_a_number, shown_in_wrong_unit
from pytest_odyssey.office.checks.units import is_in_its_unit
from pytest_odyssey.office.contents import Contents, SheetView, Unreadable
from pytest_odyssey.office.formats.xlsx import cell_name

_ROWS_SEARCHED_FOR_THE_HEADER = 50

Grid = Sequence[Sequence[object]]


class TableRows(NamedTuple):
    """`TableRows` is what a file holds under the wanted headings."""

    header_number: int
    rows: dict[int, list[object]]
    """Each row below the header that is not blank, by number, cut down to the wanted columns."""


@dataclass(frozen=True)
class _LocatedTable:
    """A located table is a grid in which the wanted headings were found."""

    grid: Grid
    sheet: SheetView | None
    """The sheet that the grid is from, or None for a CSV file."""
    header_number: int
    columns: list[int]
    """The index of each wanted heading."""

    def whole_row(self, number: int) -> Sequence[object]:
        return self.grid[number - 1]

    def wanted_cells(self, number: int) -> list[object]:
        row = self.whole_row(number)
        return [row[index] if index < len(row) else None for index in self.columns]

    def rows(self) -> dict[int, list[object]]:
        """Return the wanted cells of each row below the header that has any, by the row's number."""
        rows = {}
        for number in range(self.header_number + 1, len(self.grid) + 1):
            cells = self.wanted_cells(number)
            if any(cell not in (None, "") for cell in cells):
                rows[number] = cells
        return rows


@dataclass(frozen=True)
class Rows(OfficeCheck):
    """This check wants a table to have exactly these rows under these headings, in a workbook or a CSV file.

    The file may be new or not. The columns may come in any order and among others, under a title, and above a total
    that nobody asked for.
    """

    tag = "Rows"

    path: str
    sheet: str | None
    """The sheet's name, or None if any sheet will do."""
    header: Sequence[str]
    rows: Sequence[Row]
    ordered: bool = False
    """Whether the rows must come in this order."""

    @property
    def _is_csv(self) -> bool:
        return self.path.lower().endswith(".csv")

    # Finding the table

    def table_in(self, contents: Contents) -> TableRows | None:
        """Return what the file holds under the wanted headings, or None if it does not have them."""
        table = self._locate(contents)
        return TableRows(table.header_number, table.rows()) if table else None

    def _locate(self, contents: Contents) -> _LocatedTable | None:
        for grid, sheet in self._grids(contents):
            for number, row in enumerate(grid[:_ROWS_SEARCHED_FOR_THE_HEADER], 1):
                if columns := self._heading_indexes(row):
                    return _LocatedTable(grid, sheet, number, columns)
        return None

    def _grids(self, contents: Contents) -> Sequence[tuple[Grid, SheetView | None]]:
        """Return each grid in which the table may be, with its sheet."""
        if self._is_csv:
            return [(grid, None) for grid in contents.csv_tables(self.path)]
        workbook = contents.workbook(self.path)
        sheets = [sheet for name, sheet in workbook.items() if not self.sheet or same(name, self.sheet)]
        if not sheets:
            raise Unreadable(f"{self.path}: wanted a sheet {quoted(self.sheet)}, found {_listed(list(workbook))}")
        return [(sheet.rows, sheet) for sheet in sheets]

    def _heading_indexes(self, row: Sequence[object]) -> list[int] | None:
        """Return the index of each wanted heading in the row, or None unless it has each of them exactly once."""
        if not any(same(cell, self.header[0]) for cell in row if cell is not None):
            return None
        columns = []
        for heading in self.header:
            indexes = [index for index, cell in enumerate(row) if same(cell, heading)]
            if len(indexes) != 1:
                return None
            columns += indexes
        return columns

    # Judging it

    def problems(self, office: EndState) -> Iterator[str]:
        where = f"{self.path} {self.sheet or ''}".strip()
        table = self._locate(office.contents)
        if table is None:
            yield f"{where}: wanted a table with the columns {', '.join(self.header)}, found none"
            return

        unmatched = table.rows()
        matched_numbers = []
        missing: list[Row] = []
        for wanted in self.rows:
            number = _first_row_starting_with(wanted, unmatched)
            if number is None:
                missing.append(wanted)
            else:
                matched_numbers.append(number)
                del unmatched[number]

        for wanted in missing:
            # A row with the same first cell is most likely the agent's attempt at this one.
            number = _first_row_starting_with(wanted[:1], unmatched)
            actual = "no such row" if number is None else f"row {number}: {_listed(unmatched.pop(number))}"
            yield f"{where}: wanted {_listed(wanted)}, found {actual}"
        last_matched = max(matched_numbers, default=0)
        for number, row in unmatched.items():
            if fault := self._wrong_in_extra_row(office, table, number, is_below=number > last_matched):
                yield f"{where}: row {number} {fault}: {_listed(row)}"
        if missing:
            return

        for number, wanted in zip(matched_numbers, self.rows, strict=True):
            for problem in self._unit_problems(office, table, number, wanted):
                yield f"{where}: {problem}"
        if self.ordered and matched_numbers != sorted(matched_numbers):
            yield f"{where}: wanted the order {_listed([row[0] for row in self.rows])}, found another"

    def _wrong_in_extra_row(self, office: EndState, table: _LocatedTable, number: int, *, is_below: bool) -> str:
        """Return what is wrong with a row that is not wanted, or "" for a right total or a note below the table."""
        row = table.whole_row(number)
        if is_a_total(row):
            return wrong_in_total(table.wanted_cells(number), self.rows)
        # In a table of one column, only a blank row above it tells a note from one more entry.
        is_set_apart = len(self.header) > 1 or not any(table.whole_row(number - 1))
        if is_below and is_set_apart and is_a_note(row):
            return wrong_in_note(row, self.rows, office.background)
        return "is not wanted"

    def _unit_problems(self, office: EndState, table: _LocatedTable, number: int, wanted: Row) -> Iterator[str]:
        row = table.whole_row(number)
        for heading, index, value in zip(self.header, table.columns, wanted, strict=True):
            if not is_a_number(value) or index >= len(row):
                continue
            if table.sheet:
                wrong = shown_in_wrong_unit(office, self.path, table.sheet, number, index + 1)
            else:
                written = str(row[index])
                wrong = "" if is_in_its_unit(written, heading, office.background) else written
            if wrong:
                yield f"row {number} has {quoted(wrong)} under {heading}, which is in another currency or unit"

    def allows(self, change: WorkspaceChange, office: EndState) -> bool:
        """Whether the change is part of writing this table, and so is not damage."""
        if change.where != self.path:
            return False
        if self._is_csv:
            return change.kind == "file altered"
        if not same(change.sheet, self.sheet):
            return False
        if change.kind != "cell":
            return change.kind == "sheet added"
        original = self._locate(office.start)
        if original is None:  # the table is new, on a sheet that was there: it may take any empty cell
            original_sheet = office.start.sheet(self.path, change.sheet)
            return original_sheet[cell_name(change.row, change.column)] is None
        return change.row > original.header_number and change.column - 1 in original.columns

    # Altering a solved table, so that `odyssey audit` can test this check on the result

    def mutations(self, solved: EndState) -> Mutations:
        state = Mutant.of(solved)
        yield Mutation("undone", state.undone(self.path))
        if self._is_csv:
            yield from self._csv_mutations(state)
        else:
            yield from self._sheet_mutations(state)

    def _csv_mutations(self, state: Mutant) -> Mutations:
        lines = state.contents.text(self.path).splitlines()
        for index in range(1, len(lines)):  # the first line is the header
            other_lines = lines[:index] + lines[index + 1 :]
            yield Mutation(f"row {index + 1} lost", state.with_text(self.path, "\n".join(other_lines)))
        yield Mutation("a row twice", state.with_text(self.path, "\n".join([*lines, lines[-1]])))

    def _sheet_mutations(self, state: Mutant) -> Mutations:
        table = self._locate(state.contents)
        assert table, "only a solved state is mutated"
        sheet = table.sheet
        assert sheet

        def with_rows(new_rows: Mapping[int, Sequence[object]]) -> Mutant:
            cells = {}
            for number, row in new_rows.items():
                for index, value in zip(table.columns, row, strict=True):
                    cells[number, index + 1] = value
            return state.with_cells(self.path, sheet, cells)

        rows: dict[int, list[Any]] = {number: row for number, row in table.rows().items() if self._is_wanted(row)}
        if not rows:
            return
        for number, row in rows.items():
            index = number % len(row)  # the columns take turns
            yield Mutation(f"row {number} wrong", with_rows({number: _with_cell(row, index, near_miss(row[index]))}))

        first, last = min(rows), max(rows)
        below_the_table = len(sheet.rows) + 1
        yield Mutation("a row lost", with_rows({last: [None] * len(self.header)}))
        yield Mutation("a row twice", with_rows({below_the_table: rows[first]}))

        number_columns = [index for index, value in enumerate(self.rows[0]) if is_a_number(value)]
        if number_columns:
            index = number_columns[-1]
            if state.background.currency:  # in a task without money, a number is most likely not an amount of money
                foreign = _with_cell(rows[first], index, in_another_currency(rows[first][index], state))
                yield Mutation("in another currency", with_rows({first: foreign}), Alteration.OTHER_UNIT)
            if index > 0:  # a total row needs the first column for its label
                right_total = self._total_row("Sum", index, error=0)
                wrong_total = self._total_row("Total", index, error=99999)
                yield Mutation("with a right total", with_rows({below_the_table: right_total}), Alteration.REWORDED)
                yield Mutation("with a wrong total", with_rows({below_the_table: wrong_total}), Alteration.WRONG_TOTAL)
        if self.ordered and rows[first] != rows[last]:
            yield Mutation("out of order", with_rows({first: rows[last], last: rows[first]}))

    def _is_wanted(self, row: Sequence[object]) -> bool:
        return any(_starts_with(row, wanted) for wanted in self.rows)

    def _total_row(self, label: str, index: int, *, error: int) -> list[object]:
        column = [row[index] for row in self.rows]
        total = sum(value for value in column if isinstance(value, int | float))
        total_row: list[object] = [None] * len(self.header)
        total_row[0] = label
        total_row[index] = total + error
        return total_row


def _starts_with(row: Sequence[object], wanted: Row) -> bool:
    return all(map(same, row, wanted))


def _first_row_starting_with(wanted: Row, rows: Mapping[int, Sequence[object]]) -> int | None:
    """Return the number of the first row whose first cells hold the wanted values."""
    for number, row in rows.items():
        if _starts_with(row, wanted):
            return number
    return None


def _with_cell(row: Sequence[object], index: int, value: object) -> list[object]:
    changed = list(row)
    changed[index] = value
    return changed


def _listed(row: Sequence[object]) -> str:
    return f"[{', '.join(quoted(cell, 40) for cell in row)}]"
