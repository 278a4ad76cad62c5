"""This module inserts, deletes and sorts rows, and moves with them everything that is tied to them.

A part is one file in the workbook's zip archive, and `touch` marks it as changed so that it is saved.
"""

from collections.abc import Mapping, Set
from dataclasses import dataclass
from typing import Any

from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.office.calculation.addresses import LAST_ROW, bounds, cell_name, range_name
from pytest_odyssey.office.calculation.conversion import rank
from pytest_odyssey.office.calculation.values import Error, Value
from pytest_odyssey.office.formats.package import remove_child
from pytest_odyssey.office.formats.workbook import anchors, formulas, rules, tables
from pytest_odyssey.office.formats.workbook.book import Book
from pytest_odyssey.office.formats.workbook.references import pivot_sources, rewrite_formulas
from pytest_odyssey.office.formats.workbook.sheet import Span, XmlSheet

_ERROR_RANK = (3, 0)
"""Excel sorts errors after the numbers, text and booleans that `rank` orders, and takes them all for equal."""


# Inserting and deleting.


@dataclass(frozen=True)
class _Shift:
    """A shift inserts `count` rows before `row`, or deletes rows from there on if `count` is negative."""

    row: int
    count: int

    def new_row(self, old: int) -> int | None:
        """Return where a row goes, or None if it is deleted or pushed off the sheet."""
        if old < self.row:
            return old
        new = old + self.count
        return new if self.row <= new <= LAST_ROW else None

    def new_range(self, cells: str) -> str | None:
        return formulas.cells_after_shift(cells, self.row, self.count)

    def cuts_into(self, span: Span) -> bool:
        top, _, bottom, _ = span
        if self.count > 0:
            return top < self.row <= bottom
        return top < self.row - self.count and self.row <= bottom

    def deletes_all_of(self, span: Span) -> bool:
        top, _, bottom, _ = span
        return self.row <= top and bottom < self.row - self.count


def shift_rows(book: Book, sheet: XmlSheet, row: int, count: int) -> None:
    """Insert `count` rows before `row`, or delete that many from it on if the count is negative."""
    shift = _Shift(row, count)
    _refuse_to_split(sheet, shift)
    sheet.touch()
    for part in sheet.related("table"):
        _shift_table(book, sheet, part, shift)
    rules.shift_rules(sheet, row, count)
    rewrite_formulas(book, lambda formula, home, _: formulas.with_rows_moved(formula, home, sheet.name, row, count))
    sheet.unshare_formulas()
    _shift_layout(sheet, shift)
    _shift_pivot_tables(book, sheet, shift)
    anchors.shift_drawings(sheet, row, count)
    _move_rows(sheet, shift.new_row)


def _refuse_to_split(sheet: XmlSheet, shift: _Shift) -> None:
    """Refuse, as Excel does, to change a pivot table or part of an array formula."""
    for span in sheet.arrays:
        if shift.cuts_into(span) and not shift.deletes_all_of(span):
            raise ActionError(f"That would cut into an array formula in {range_name(*span)}.")
    for _, location in _pivot_locations(sheet):
        span = bounds(location.get("ref"))
        if shift.cuts_into(span):
            raise ActionError(f"That would cut into a pivot table in {range_name(*span)}.")


def _pivot_locations(sheet: XmlSheet) -> list[tuple[str, Any]]:
    """Return, for each of the sheet's pivot tables, the name of its part and the element that says where it is."""
    return [(part, sheet.package.xml(part).find("{*}location")) for part in sheet.related("pivotTable")]


def _shift_table(book: Book, sheet: XmlSheet, part: str, shift: _Shift) -> None:
    table = book.table(sheet, part)
    first_data_row, last_data_row = table.data_rows
    loses_all_data = shift.new_range(f"{first_data_row}:{last_data_row}") is None
    loses_header = table.has_header and shift.new_row(table.top) is None
    if loses_all_data or loses_header:
        tables.convert_to_range(book, sheet, part)
        return
    root = book.package.xml(part)
    if shift.new_range(root.get("ref")) == root.get("ref"):
        return

    book.package.touch(part)
    keeps_totals = table.has_totals and shift.new_row(table.bottom) is not None
    if table.has_totals and not keeps_totals:
        tables.spell_out_references(book, table, only="#totals")
        root.set("totalsRowCount", "0")
    for element in [root, *root.iter("{*}sortCondition", "{*}sortState")]:
        _shift_ref(element, shift)

    # A table's filter covers all of it but the totals.
    top, left, bottom, right = bounds(root.get("ref"))
    if keeps_totals:
        bottom -= 1
    for auto_filter in root.iterfind("{*}autoFilter"):
        auto_filter.set("ref", range_name(top, left, bottom, right))


def _shift_layout(sheet: XmlSheet, shift: _Shift) -> None:
    """Shift the sheet's merged cells, links, filter, sort order and page breaks."""
    for merge in sheet.elements_outside_cells("{*}mergeCell"):
        _shift_ref(merge, shift)
        first, _, last = merge.get("ref", "").partition(":")
        if last in ("", first):  # one cell cannot be merged
            remove_child(merge)
    for tag in ("{*}hyperlink", "{*}autoFilter", "{*}sortState", "{*}sortCondition"):
        for element in sheet.elements_outside_cells(tag):
            _shift_ref(element, shift)
    for page_break in sheet.root.iterfind("{*}rowBreaks/{*}brk"):
        # A break names the last row of its page, but stays with the first row of the next.
        old_first_row = int(page_break.get("id", 0)) + 1
        new_first_row = shift.new_row(old_first_row) or shift.row
        page_break.set("id", str(new_first_row - 1))


def _shift_ref(element: Any, shift: _Shift) -> None:
    """Shift the range in an element's `ref`, or remove the element if all its rows are deleted."""
    cells = shift.new_range(element.get("ref", ""))
    if cells is None:
        remove_child(element)
    elif cells:
        element.set("ref", cells)


def _shift_pivot_tables(book: Book, sheet: XmlSheet, shift: _Shift) -> None:
    """Shift the pivot tables that stand on the sheet, and the sources of those that read it."""
    sources = [(part, source) for part, source in pivot_sources(book) if source.get("sheet") == sheet.name]
    for part, element in _pivot_locations(sheet) + sources:
        cells = shift.new_range(element.get("ref", ""))
        if cells and cells != element.get("ref"):
            book.package.touch(part)
            element.set("ref", cells)


# Sorting.


def sort_rows(book: Book, sheet: XmlSheet, keys: Mapping[int, Value], *, descending: bool) -> None:
    """Sort rows, given the key of each by its number. As in Excel, the sort is stable and puts empty cells last."""
    targets = _sorted_positions(keys, descending=descending)
    _refuse_to_sort(book, sheet, keys.keys(), moved_rows=targets.keys())

    sheet.unshare_formulas()
    for (row, column), formula in sheet.formulas.items():
        if row in targets:
            sheet.rewrite_formula((row, column), _formula_after_sort(formula.text, row, column, targets[row]))
    rules.sort_rules(sheet, targets)
    for link in sheet.elements_outside_cells("{*}hyperlink"):
        top, left, bottom, right = bounds(link.get("ref"))
        if top == bottom and top in targets:
            link.set("ref", range_name(targets[top], left, targets[top], right))
    _move_rows(sheet, lambda old: targets.get(old, old))


def _sorted_positions(keys: Mapping[int, Value], *, descending: bool) -> dict[int, int]:
    """Return the new number of each row that the sort moves."""
    filled = [row for row, key in keys.items() if key not in (None, "")]
    empty = [row for row, key in keys.items() if key in (None, "")]
    filled.sort(key=lambda row: _ERROR_RANK if isinstance(keys[row], Error) else rank(keys[row]), reverse=descending)
    return {old: new for new, old in enumerate(filled + empty, start=min(keys)) if old != new}


def _refuse_to_sort(book: Book, sheet: XmlSheet, rows: Set[int], moved_rows: Set[int]) -> None:
    first, last = min(rows), max(rows)
    if any(top <= last and first <= bottom for top, _, bottom, _ in sheet.merged):
        raise ActionError("Those rows hold merged cells, which cannot be sorted.")
    for part in sheet.related("table"):
        table = book.table(sheet, part)
        if (table.has_header and table.top in rows) or (table.has_totals and table.bottom in rows):
            raise ActionError(
                f"Leave the header and totals of the table {table.name} out, with first_row and last_row."
            )
    for top, _, bottom, _ in sheet.arrays:
        if top < bottom and not moved_rows.isdisjoint(range(top, bottom + 1)):
            raise ActionError("Those rows hold part of an array formula. Leave it out with first_row and last_row.")


def _formula_after_sort(formula: str, row: int, column: int, target: int) -> str:
    """Return a formula as it reads in the row to which it is sorted. What it reads on other sheets stays."""
    for other_sheet, cells in formulas.references(formula):
        if not other_sheet and len(formulas.relative_rows(cells)) > 1:
            raise ActionError(
                f"The formula in {cell_name(row, column)} covers other rows, and would be wrong once moved. "
                "Leave its row out with first_row and last_row."
            )
    moved = formulas.copied(formula, down=target - row, across=0, other_sheets_too=False)
    if moved.count(formulas.DELETED) > formula.count(formulas.DELETED):
        raise ActionError(f"The formula in {cell_name(row, column)} cannot be moved to row {target}.")
    return moved


# The last step of inserting, deleting and sorting.


def _move_rows(sheet: XmlSheet, new_row: anchors.NewRow) -> None:
    """Move the rows themselves, with their heights, their cells and the comments on those."""
    sheet.touch()
    rows_by_new_number = {}
    for old, element in sheet.rows.items():
        new = new_row(old)
        if new is None:
            element.clear()  # lxml would otherwise carry all its cells along, which takes quadratic time
            sheet.data.remove(element)
        else:
            rows_by_new_number[new] = element
            element.set("r", str(new))
    for (old, column), cell in sheet.cells.items():
        new = new_row(old)
        if new is not None and new != old:
            cell.set("r", cell_name(new, column))
    for array_formula in sheet.data.iterfind("{*}row/{*}c/{*}f[@ref]"):
        top, left, bottom, right = bounds(array_formula.get("ref"))
        new_top = new_row(top) or top
        array_formula.set("ref", range_name(new_top, left, new_top + bottom - top, right))

    in_order = sorted(rows_by_new_number)
    if list(rows_by_new_number) != in_order:
        sheet.data.extend(rows_by_new_number[number] for number in in_order)  # lxml moves an element that it adds
    sheet.has_moved_formulas = True
    sheet.read()
    anchors.move_comments(sheet, new_row)
