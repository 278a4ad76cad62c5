"""Checks on workbooks. A formula counts by its calculated value."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from pytest_odyssey.core.check import Kind
from pytest_odyssey.core.spelling import Value, same, shown
from pytest_odyssey.grading.check import quoted
from pytest_odyssey.grading.mutation import Alteration, Mutation, near_miss
from pytest_odyssey.office.checks.changes import EndState, WorkspaceChange
from pytest_odyssey.office.checks.check import OfficeCheck
from pytest_odyssey.office.checks.footers import is_a_note, is_a_total, wrong_in_note, wrong_in_total
from pytest_odyssey.office.checks.mutant import Mutant, Mutations
from pytest_odyssey.office.checks.units import as_shown, heading_of, is_in_its_unit
from pytest_odyssey.office.contents import Contents, SheetView, Unreadable
from pytest_odyssey.office.formats.xlsx import cell_name

Row = Sequence[Value | None]
Grid = Sequence[Sequence[object]]

_REFERENCE = re.compile(r"\b[A-Z]{1,3}\$?\d+\b(?!\()|\b[A-Z]{1,3}:\$?[A-Z]{1,3}\b", re.IGNORECASE)


@dataclass(frozen=True)
class Cells(OfficeCheck):
    """Cells hold these values. None wants a cell empty."""

    tag = "Cells"

    path: str
    sheet: str | None
    """None only in a new workbook, for the sheet that opens first."""
    values: Mapping[str, Value | None]
    formulas: Mapping[str, str] | None = None
    """These cells must hold some formula over other cells. The one given is the oracle's."""

    @property
    def kind(self) -> Kind:
        return "execution" if self.formulas else "exact"

    def problems(self, office: EndState) -> Iterator[str]:
        from openpyxl.utils.cell import coordinate_to_tuple

        sheet = office.contents.sheet(self.path, self.sheet)
        for cell, wanted in self.values.items():
            where = f"{self.path} {sheet.name}!{cell}"
            if not same(sheet[cell], wanted):
                yield f"{where}: wanted {quoted(wanted)}, found {quoted(sheet[cell])}"
            elif _is_a_number(wanted) and (
                wrong := _in_another_unit(office, self.path, sheet, *coordinate_to_tuple(cell))
            ):
                yield f"{where}: wanted {quoted(wanted)}, found {quoted(wrong)}, which is in another currency or unit"
            elif cell in (self.formulas or ()) and not _REFERENCE.search(sheet.formulas.get(cell, "")):
                yield f"{where}: wanted a formula over other cells, found the fixed value {quoted(sheet[cell])}"

    def allows(self, change: WorkspaceChange, office: EndState) -> bool:
        if change.where != self.path or change.sheet.casefold() != (self.sheet or "").casefold():
            return False
        is_wanted = change.kind == "cell" and cell_name(change.row, change.column) in self.values
        return is_wanted or change.kind == "sheet added"

    def mutations(self, solved: EndState) -> Mutations:
        from openpyxl.utils.cell import coordinate_to_tuple

        state = Mutant.of(solved)
        after = state.contents.sheet(self.path, self.sheet)
        was_there = has_sheet(state.start, self.path, self.sheet)
        before = state.start.sheet(self.path, self.sheet) if was_there else replace(after, rows=[])
        for cell, wanted in self.values.items():
            values: dict[str, object] = {"wrong": near_miss(wanted)}
            if not same(before[cell], wanted):
                values["undone"] = before[cell]
            if cell in (self.formulas or ()):
                values["fixed, not a formula"] = after[cell]
            for how, value in values.items():
                yield Mutation(f"{cell} {how}", state.with_cells(self.path, after, {coordinate_to_tuple(cell): value}))
        for cell in [cell for cell, wanted in self.values.items() if _is_a_number(wanted)][:1]:
            foreign = state.with_cells(self.path, after, {coordinate_to_tuple(cell): _foreign(after[cell], state)})
            yield from _if_sums_have_a_currency(Mutation(f"{cell} in another currency", foreign, Alteration.OTHER_UNIT))


@dataclass(frozen=True)
class Rows(OfficeCheck):
    """A table has exactly these rows under these headings, in a workbook or a CSV file, new or not.

    The columns may come in any order and among others, under a title, and above a total that nobody asked for.
    """

    tag = "Rows"

    path: str
    sheet: str | None
    """None where the job does not name it."""
    header: Sequence[str]
    rows: Sequence[Row]
    ordered: bool = False

    def problems(self, office: EndState) -> Iterator[str]:
        where = f"{self.path} {self.sheet or ''}".strip()
        found = self.table_in(office.contents)
        if found is None:
            yield f"{where}: wanted a table with the columns {', '.join(self.header)}, found none"
            return
        unmatched, order = dict(found[1]), []
        missing: list[Row] = []
        for wanted in self.rows:
            number = next((number for number, row in unmatched.items() if all(map(same, row, wanted))), None)
            if number is None:
                missing.append(wanted)
            else:
                order.append(number)
                del unmatched[number]
        for wanted in missing:
            twin = next((number for number, row in unmatched.items() if same(row[0], wanted[0])), None)
            instead = "no such row" if twin is None else f"row {twin}: {_listed(unmatched.pop(twin))}"
            yield f"{where}: wanted {_listed(wanted)}, found {instead}"
        for number, row in unmatched.items():
            if fault := self._wrong_in_further_row(office, number, is_below=number > max(order, default=0)):
                yield f"{where}: row {number} {fault}: {_listed(row)}"
        for problem in () if missing else self._unit_problems(office, order):
            yield f"{where}: {problem}"
        if self.ordered and not missing and order != sorted(order):
            yield f"{where}: wanted the order {_listed([row[0] for row in self.rows])}, found another"

    def _wrong_in_further_row(self, office: EndState, number: int, is_below: bool) -> str:
        """Besides the wanted rows, a table may have a right total, and a note under it."""
        grid, _, columns = self.header_in(office.contents) or ((), 0, [])
        line = grid[number - 1]
        if is_a_total(line):
            return wrong_in_total([line[index] if index < len(line) else None for index in columns], self.rows)
        is_set_apart = len(self.header) > 1 or not any(grid[number - 2])
        if is_below and is_set_apart and is_a_note(line):
            return wrong_in_note(line, self.rows, office.background)
        return "is not wanted"

    def _unit_problems(self, office: EndState, numbers: Sequence[int]) -> Iterator[str]:
        grid, _, columns = self.header_in(office.contents) or ((), 0, [])
        views = [] if self.path.lower().endswith(".csv") else office.contents.workbook(self.path).values()
        view = next((view for view in views if view.rows is grid), None)
        for number, wanted in zip(numbers, self.rows, strict=False):
            for heading, column, value in zip(self.header, columns, wanted, strict=True):
                if not _is_a_number(value) or column >= len(grid[number - 1]):
                    continue
                if view:
                    wrong = _in_another_unit(office, self.path, view, number, column + 1)
                else:
                    written = str(grid[number - 1][column])
                    wrong = "" if is_in_its_unit(written, heading, office.background) else written
                if wrong:
                    yield f"row {number} has {quoted(wrong)} under {heading}, which is in another currency or unit"

    def table_in(self, contents: Contents) -> tuple[int, dict[int, list[object]]] | None:
        """The number of the header's row, and by number the rows below it, cut down to the wanted columns."""
        if (found := self.header_in(contents)) is None:
            return None
        grid, number, columns = found
        below = enumerate(grid[number:], number + 1)
        cut = {at: [line[index] if index < len(line) else None for index in columns] for at, line in below}
        return number, {at: line for at, line in cut.items() if any(cell not in (None, "") for cell in line)}

    def header_in(self, contents: Contents) -> tuple[Grid, int, list[int]] | None:
        """The grid that has the headings, the number of their row, and the index of each in it."""
        for grid in self._grids(contents):
            for number, row in enumerate(grid[:50], 1):
                if not any(same(cell, self.header[0]) for cell in row if cell is not None):
                    continue
                columns = [[index for index, cell in enumerate(row) if same(cell, name)] for name in self.header]
                if all(len(each) == 1 for each in columns):
                    return grid, number, [index for (index,) in columns]
        return None

    def allows(self, change: WorkspaceChange, office: EndState) -> bool:
        if change.where != self.path:
            return False
        if self.path.lower().endswith(".csv"):
            return change.kind == "file altered"
        if not same(change.sheet, self.sheet) or change.kind != "cell":
            return change.kind == "sheet added" and same(change.sheet, self.sheet)
        before = self.header_in(office.start)
        if before is None:  # the table is new, on a sheet that was there: it may take any empty cell
            return office.start.sheet(self.path, change.sheet)[cell_name(change.row, change.column)] is None
        return change.row > before[1] and change.column - 1 in before[2]

    def mutations(self, solved: EndState) -> Mutations:
        state = Mutant.of(solved)
        yield Mutation("undone", state.undone(self.path))
        yield from self._csv_mutations(state) if self.path.lower().endswith(".csv") else self._sheet_mutations(state)

    def _csv_mutations(self, state: Mutant) -> Mutations:
        lines = state.contents.text(self.path).splitlines()
        for at in range(1, len(lines)):
            yield Mutation(f"row {at + 1} lost", state.with_text(self.path, "\n".join(lines[:at] + lines[at + 1 :])))
        yield Mutation("a row twice", state.with_text(self.path, "\n".join([*lines, lines[-1]])))

    def _sheet_mutations(self, state: Mutant) -> Mutations:
        _, rows = self.table_in(state.contents) or (0, {})
        grid, _, columns = self.header_in(state.contents) or ((), 0, [])
        view = next(view for view in state.contents.workbook(self.path).values() if view.rows == grid)
        rows = {at: row for at, row in rows.items() if any(all(map(same, row, wanted)) for wanted in self.rows)}

        def laid(changes: Mapping[int, Sequence[object]]) -> Mutant:
            cells = {(at, column + 1): x for at, row in changes.items() for column, x in zip(columns, row, strict=True)}
            return state.with_cells(self.path, view, cells)

        for number, row in rows.items():
            wrong = list(row)
            wrong[number % len(row)] = near_miss(row[number % len(row)])  # type: ignore[arg-type]
            yield Mutation(f"row {number} wrong", laid({number: wrong}))
        if rows:
            first, last = min(rows), max(rows)
            yield Mutation("a row lost", laid({last: [None] * len(columns)}))
            yield Mutation("a row twice", laid({len(view.rows) + 1: rows[first]}))
            for index in [index for index, value in enumerate(self.rows[0]) if _is_a_number(value)][-1:]:
                foreign = laid(
                    {first: [*rows[first][:index], _foreign(rows[first][index], state), *rows[first][index + 1 :]]}
                )
                yield from _if_sums_have_a_currency(Mutation("in another currency", foreign, Alteration.OTHER_UNIT))
                if index:
                    yield from self._total_mutations(index, len(view.rows) + 1, laid)
            if self.ordered and rows[first] != rows[last]:
                yield Mutation("out of order", laid({first: rows[last], last: rows[first]}))

    def _total_mutations(
        self, index: int, number: int, laid: Callable[[Mapping[int, Sequence[object]]], Mutant]
    ) -> Mutations:
        total = sum(value for row in self.rows if isinstance(value := row[index], int | float))
        line: list[object] = ["Sum", *[None] * (len(self.header) - 1)]
        line[index] = total
        yield Mutation("with a right total", laid({number: line}), Alteration.REWORDED)
        line[0], line[index] = "Total", total + 99999
        yield Mutation("with a wrong total", laid({number: line}), Alteration.WRONG_TOTAL)

    def _grids(self, contents: Contents) -> list[Grid]:
        if self.path.lower().endswith(".csv"):
            return list(contents.csv_tables(self.path))
        sheets = contents.workbook(self.path)
        grids: list[Grid] = [view.rows for name, view in sheets.items() if not self.sheet or same(name, self.sheet)]
        if not grids:
            raise Unreadable(f"{self.path}: wanted a sheet {quoted(self.sheet)}, found {_listed(list(sheets))}")
        return grids


def has_sheet(contents: Contents, path: str, sheet: str | None) -> bool:
    return path in contents.files and path.endswith(".xlsx") and sheet in contents.workbook(path)


def _in_another_unit(office: EndState, path: str, sheet: SheetView, row: int, column: int) -> str:
    """The cell as it is shown, if that is in a currency or unit that does not belong there."""
    name = cell_name(row, column)
    if not isinstance(sheet[name], str) and name not in sheet.number_formats:
        return ""
    written = as_shown(sheet, row, column)
    if is_in_its_unit(written, heading_of(sheet, row, column), office.background):
        return ""
    if has_sheet(office.start, path, sheet.name):  # the workbook's own format is not the agent's doing
        before = office.start.sheet(path, sheet.name)
        if before.number_formats.get(name) == sheet.number_formats.get(name) and not isinstance(sheet[name], str):
            return ""
    return written


def _is_a_number(value: object) -> bool:
    return isinstance(value, int | float)


def _foreign(value: object, state: Mutant) -> str:
    return f"{'£' if state.background.currency == '€' else '€'}{shown(value)}"


def _if_sums_have_a_currency(mutation: Mutation[EndState]) -> Mutations:
    """In a task that never speaks of money, a cell's number is most likely no sum."""
    if mutation.state.background.currency:
        yield mutation


def _listed(row: Sequence[object]) -> str:
    return f"[{', '.join(quoted(cell, 40) for cell in row)}]"
