"""This module checks single cells of a workbook. A formula counts by its calculated value.

`problems` says what is wrong with the end state, and `allows` says which changes do not count as damage. `mutations`
yields altered copies of a solved state, with which the audit tests the check itself. The oracle is the scripted agent
that solves the task.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from pytest_odyssey.core.check import Kind
from pytest_odyssey.core.spelling import Value, same
from pytest_odyssey.grading.check import quoted
from pytest_odyssey.grading.mutation import Alteration, Mutation, near_miss
from pytest_odyssey.office.checks.changes import EndState, WorkspaceChange
from pytest_odyssey.office.checks.check import OfficeCheck
from pytest_odyssey.office.checks.mutant import Mutant, Mutations
from pytest_odyssey.office.checks.sheets import has_sheet, in_another_currency, is_a_number, shown_in_wrong_unit
from pytest_odyssey.office.formats.workbook.formulas import reads_cells
from pytest_odyssey.office.formats.xlsx import cell_name


@dataclass(frozen=True)
class Cells(OfficeCheck):
    """This check wants cells of one sheet to hold these values."""

    tag = "Cells"

    path: str
    sheet: str | None
    """The sheet's name. In a new workbook it may be None, for the sheet that opens first."""
    values: Mapping[str, Value | None]
    """The wanted value of each cell, such as "B4". None wants the cell empty."""
    formulas: Mapping[str, str] | None = None
    """These cells must hold some formula over other cells. The one given is the oracle's."""

    @property
    def kind(self) -> Kind:
        return "execution" if self.formulas else "exact"

    def problems(self, office: EndState) -> Iterator[str]:
        sheet = office.contents.sheet(self.path, self.sheet)
        for cell, wanted in self.values.items():
            where = f"{self.path} {sheet.name}!{cell}"
            if not same(sheet[cell], wanted):
                yield f"{where}: wanted {quoted(wanted)}, found {quoted(sheet[cell])}"
                continue
            wrong = ""  # the cell as it is shown, if that is in another currency or unit
            if is_a_number(wanted):
                row, column = _row_and_column(cell)
                wrong = shown_in_wrong_unit(office, self.path, sheet, row, column)
            if wrong:
                yield f"{where}: wanted {quoted(wanted)}, found {quoted(wrong)}, which is in another currency or unit"
            elif self._wants_a_formula(cell) and not reads_cells(sheet.formulas.get(cell, "")):
                yield f"{where}: wanted a formula over other cells, found the fixed value {quoted(sheet[cell])}"

    def _wants_a_formula(self, cell: str) -> bool:
        return self.formulas is not None and cell in self.formulas

    def allows(self, change: WorkspaceChange, office: EndState) -> bool:
        if change.where != self.path or change.sheet.casefold() != (self.sheet or "").casefold():
            return False
        if change.kind == "cell":
            return cell_name(change.row, change.column) in self.values
        return change.kind == "sheet added"

    def mutations(self, solved: EndState) -> Mutations:
        state = Mutant.of(solved)
        after = state.contents.sheet(self.path, self.sheet)
        if has_sheet(state.start, self.path, self.sheet):
            before = state.start.sheet(self.path, self.sheet)
        else:
            before = replace(after, rows=[])

        def with_cell(cell: str, value: object) -> Mutant:
            return state.with_cells(self.path, after, {_row_and_column(cell): value})

        for cell, wanted in self.values.items():
            yield Mutation(f"{cell} wrong", with_cell(cell, near_miss(wanted)))
            if not same(before[cell], wanted):
                yield Mutation(f"{cell} undone", with_cell(cell, before[cell]))
            if self._wants_a_formula(cell):
                yield Mutation(f"{cell} fixed, not a formula", with_cell(cell, after[cell]))

        number_cells = [cell for cell, wanted in self.values.items() if is_a_number(wanted)]
        if number_cells and state.background.currency:  # in a task without money, a number is unlikely to be an amount
            cell = number_cells[0]
            foreign = with_cell(cell, in_another_currency(after[cell], state))
            yield Mutation(f"{cell} in another currency", foreign, Alteration.OTHER_UNIT)


def _row_and_column(cell: str) -> tuple[int, int]:
    from openpyxl.utils.cell import coordinate_to_tuple  # openpyxl is slow to import

    return coordinate_to_tuple(cell)
