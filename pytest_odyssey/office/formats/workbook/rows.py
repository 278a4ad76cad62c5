"""Inserting, deleting and sorting rows, with everything that is tied to them."""

import re
from collections.abc import Callable, Iterator, Mapping
from itertools import groupby
from typing import Any

from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.office.calculation.conversion import rank
from pytest_odyssey.office.calculation.syntax import bounds
from pytest_odyssey.office.calculation.values import LAST_ROW, Error, Value
from pytest_odyssey.office.formats.package import remove_child
from pytest_odyssey.office.formats.workbook import formulas, tables
from pytest_odyssey.office.formats.workbook.book import Book
from pytest_odyssey.office.formats.workbook.references import RULE_FORMULAS, pivot_sources, rewrite_formulas
from pytest_odyssey.office.formats.workbook.sheet import XmlSheet, cell_name, range_name

NewRow = Callable[[int], int | None]
"""Where a row goes, or None if it is deleted."""

_NOTE_BOX = re.compile(rb"<(\w+:)shape\b.*?</\1shape>", re.DOTALL)
_NOTE_ROW = re.compile(rb"(:Row>)\s*(\d+)")
_NOTE_ANCHOR = re.compile(rb"(:Anchor>)([\d\s,]+)(?=</)")


def shift_rows(book: Book, sheet: XmlSheet, row: int, count: int) -> None:
    """Insert `count` rows before `row`, or delete that many from it if the count is negative."""

    def new_row(old: int) -> int | None:
        if old < row:
            return old
        return old + count if row <= old + count <= LAST_ROW else None

    def shifted(cells: str) -> str | None:
        return formulas.cells_after_shift(cells, row, count)

    _refuse_to_split(book, sheet, row, count)
    sheet.touch()
    _shift_tables(book, sheet, new_row, shifted)
    for rule, ranges in _rules(sheet):
        _shift_rule(rule, ranges, row, count)
    rewrite_formulas(book, lambda formula, home, _: formulas.with_rows_moved(formula, home, sheet.name, row, count))
    sheet.unshare_formulas()
    for tag in ("mergeCell", "hyperlink", "autoFilter", "sortState", "sortCondition"):
        for element in _outside_cells(sheet, f"{{*}}{tag}"):
            _set_range(element, shifted(element.get("ref", "")), needs_two_cells=tag == "mergeCell")
    for page_break in sheet.root.iterfind("{*}rowBreaks/{*}brk"):
        below = int(page_break.get("id", 0)) + 1
        page_break.set("id", str((new_row(below) or row) - 1))
    pivots = [(part, book.package.xml(part).find("{*}location")) for part in sheet.related("pivotTable")]
    sources = [(part, source) for part, source in pivot_sources(book) if source.get("sheet") == sheet.name]
    for part, element in pivots + sources:
        if (cells := shifted(element.get("ref", ""))) and cells != element.get("ref"):
            book.package.touch(part)
            element.set("ref", cells)
    for part in (sheet.part, *sheet.related("drawing")):
        _shift_drawings(book, part, row, count)
    _move_rows(book, sheet, new_row)


def sort_rows(book: Book, sheet: XmlSheet, keys: Mapping[int, Value], *, descending: bool) -> None:
    """`keys` has each row to be sorted. The sort is stable, with empty cells last either way, as in Excel."""
    first, last = min(keys), max(keys)
    if any(top <= last and first <= bottom for top, _, bottom, _ in sheet.merged):
        raise ActionError("Those rows hold merged cells, which cannot be sorted.")
    for table in (book.table(sheet, part) for part in sheet.related("table")):
        if (table.has_header and table.top in keys) or (table.has_totals and table.bottom in keys):
            raise ActionError(
                f"Leave the header and totals of the table {table.name} out, with first_row and last_row."
            )
    filled = [row for row, key in keys.items() if key not in (None, "")]
    filled.sort(key=lambda row: (3, 0) if isinstance(keys[row], Error) else rank(keys[row]), reverse=descending)
    order = filled + [row for row, key in keys.items() if key in (None, "")]
    targets = {source: target for target, source in enumerate(order, first) if source != target}
    if any(row in targets for top, _, bottom, _ in sheet.arrays if top < bottom for row in range(top, bottom + 1)):
        raise ActionError("Those rows hold part of an array formula. Leave it out with first_row and last_row.")

    sheet.unshare_formulas()
    for (row, column), formula in sheet.formulas.items():
        if row in targets:
            sheet.rewrite_formula((row, column), _carried(formula.text, row, column, targets[row]))
    for rule, ranges in _rules(sheet):
        _sort_rule(rule, ranges, targets)
    for link in _outside_cells(sheet, "{*}hyperlink"):
        top, left, bottom, right = bounds(link.get("ref"))
        if top == bottom and top in targets:
            link.set("ref", range_name(targets[top], left, targets[top], right))
    _move_rows(book, sheet, lambda old: targets.get(old, old))


def _carried(formula: str, row: int, column: int, target: int) -> str:
    """A formula as it reads in the row to which it is sorted. What it reads on other sheets stays."""
    spans = (re.findall(r"[A-Za-z](\d+)", cells) for sheet, cells in formulas.references(formula) if not sheet)
    if any(len(set(ends)) > 1 for ends in spans):
        raise ActionError(
            f"The formula in {cell_name(row, column)} covers other rows, and would be wrong once moved. "
            "Leave its row out with first_row and last_row."
        )
    carried = formulas.copied(formula, target - row, 0, other_sheets_too=False)
    if carried.count("#REF!") > formula.count("#REF!"):
        raise ActionError(f"The formula in {cell_name(row, column)} cannot be moved to row {target}.")
    return carried


def _refuse_to_split(book: Book, sheet: XmlSheet, row: int, count: int) -> None:
    """As Excel does."""
    wholes = {"an array formula": sheet.arrays}
    wholes["a pivot table"] = [
        bounds(book.package.xml(part).find("{*}location").get("ref")) for part in sheet.related("pivotTable")
    ]
    for what, spans in wholes.items():
        for top, left, bottom, right in spans:
            is_hit = top < row <= bottom if count > 0 else top < row - count and row <= bottom
            goes_whole = what == "an array formula" and row <= top and bottom < row - count
            if is_hit and not goes_whole:
                raise ActionError(f"That would cut into {what} in {range_name(top, left, bottom, right)}.")


def _move_rows(book: Book, sheet: XmlSheet, new_row: NewRow) -> None:
    """The rows themselves, with their heights, their cells and the comments on those."""
    sheet.touch()
    kept = {}
    for old, element in sheet.rows.items():
        if (new := new_row(old)) is None:
            element.clear()  # lxml would otherwise carry all its cells along, which takes quadratic time
            sheet.data.remove(element)
        else:
            kept[new] = element
            element.set("r", str(new))
    for (old, column), cell in sheet.cells.items():
        if (new := new_row(old)) and new != old:
            cell.set("r", cell_name(new, column))
    for formula in sheet.data.iterfind("{*}row/{*}c/{*}f[@ref]"):
        top, left, bottom, right = bounds(formula.get("ref"))
        formula.set("ref", range_name(new_row(top) or top, left, (new_row(top) or top) + bottom - top, right))
    if list(kept) != sorted(kept):
        sheet.data.extend(kept[number] for number in sorted(kept))
    sheet.has_moved_formulas = True
    sheet.read()
    _move_comments(book, sheet, new_row)


def _move_comments(book: Book, sheet: XmlSheet, new_row: NewRow) -> None:
    package = book.package
    for part in sheet.related("comments") + sheet.related("threadedComment"):
        for comment in list(package.xml(part).iter("{*}comment", "{*}threadedComment")):
            row, column, _, _ = bounds(comment.get("ref"))
            if (new := new_row(row)) != row:
                package.touch(part)
                comment.set("ref", cell_name(new, column)) if new else comment.getparent().remove(comment)

    def moved(box: re.Match[bytes]) -> bytes:
        """The box in which a comment is shown. It counts rows from 0, and is often not well-formed XML."""
        if not (found := _NOTE_ROW.search(box[0])):
            return box[0]
        old = int(found[2]) + 1
        if (new := new_row(old)) is None:
            return b""

        def anchored(anchor: re.Match[bytes]) -> bytes:
            numbers = [int(number) for number in re.findall(rb"\d+", anchor[2])]
            numbers[2::4] = [max(number + new - old, 0) for number in numbers[2::4]]
            return anchor[1] + ", ".join(map(str, numbers)).encode()

        return box[0] if new == old else _NOTE_ANCHOR.sub(anchored, _NOTE_ROW.sub(b"\\g<1>%d" % (new - 1), box[0]))

    for part in sheet.related("vmlDrawing"):
        package.parts[part] = _NOTE_BOX.sub(moved, package.parts[part])


def _shift_tables(book: Book, sheet: XmlSheet, new_row: NewRow, shifted: Callable[[str], str | None]) -> None:
    for part in sheet.related("table"):
        table, element = book.table(sheet, part), book.package.xml(part)
        data = shifted(f"{table.top + table.has_header}:{table.bottom - table.has_totals}")
        if data is None or (table.has_header and new_row(table.top) is None):
            tables.unmake(book, sheet, part)
            continue
        if shifted(element.get("ref")) == element.get("ref"):
            continue
        book.package.touch(part)
        keeps_totals = table.has_totals and new_row(table.bottom) is not None
        if table.has_totals and not keeps_totals:
            tables.spell_out_references(book, table, only="#totals")
            element.set("totalsRowCount", "0")
        for ranged in [element, *element.iter("{*}sortCondition", "{*}sortState")]:
            _set_range(ranged, shifted(ranged.get("ref")))
        top, left, bottom, right = bounds(element.get("ref"))
        for filtered in element.iterfind("{*}autoFilter"):
            filtered.set("ref", range_name(top, left, bottom - keeps_totals, right))


def _shift_drawings(book: Book, part: str, row: int, count: int) -> None:
    """Charts, pictures and shapes are tied to the cells under their corners, whose rows count from 0."""
    root = book.package.xml(part)
    for start in (
        start for section in root if not section.tag.endswith("sheetData") for start in section.iter("{*}from")
    ):
        anchor = start.getparent()
        corners = anchor.findall("{*}from/{*}row") + anchor.findall("{*}to/{*}row")
        old = [int(corner.text) + 1 for corner in corners]
        new = [number if number < row else max(number + count, row) for number in old]
        if len(old) == 2 and (anchor.get("editAs") == "oneCell" or new[0] == new[1]):  # it keeps its size
            new[1] = old[1] + new[0] - old[0]
        if new != old and anchor.get("editAs") != "absolute":
            book.package.touch(part)
            for corner, number in zip(corners, new, strict=True):
                corner.text = str(number - 1)


def _rules(sheet: XmlSheet) -> Iterator[tuple[Any, list[str]]]:
    """Validation, conditional formats, sparklines and the like, each with the ranges that it covers."""
    for element in _outside_cells(sheet, "*"):
        if element.tag.endswith("}sqref"):
            yield element.getparent(), (element.text or "").split()
        elif element.get("sqref") and not element.tag.endswith("}selection"):
            yield element, element.get("sqref").split()


def _set_ranges(rule: Any, ranges: list[str]) -> None:
    if not ranges:
        remove_child(rule)
    elif "sqref" in rule.attrib:
        rule.set("sqref", " ".join(ranges))
    else:
        rule.find("{*}sqref").text = " ".join(ranges)


def _shift_rule(rule: Any, ranges: list[str], row: int, count: int) -> None:
    kept = {cells: after for cells in ranges if (after := formulas.cells_after_shift(cells, row, count))}
    if kept and count < 0:
        # Its formulas are written for its first row. If that goes, they are rewritten for the first that stays.
        tops = [bounds(cells)[0] for cells in kept]
        staying = min(row - count if row <= top < row - count else top for top in tops)
        down = staying - min(bounds(cells)[0] for cells in ranges)
        for formula in rule.iter(*RULE_FORMULAS):
            formula.text = formula.text and formulas.copied(formula.text, down, 0)
    _set_ranges(rule, list(kept.values()))


def _sort_rule(rule: Any, ranges: list[str], targets: Mapping[int, int]) -> None:
    """One whose formula reads cells by their distance stays, and so judges whichever row comes there."""
    if any(
        formula.text and formulas.copied(formula.text, 1, 0) != formula.text for formula in rule.iter(*RULE_FORMULAS)
    ):
        return
    first, last, moved = min(targets, default=0), max(targets, default=0), []
    for cells in ranges:
        top, left, bottom, right = bounds(cells)
        if bottom < first or last < top or (top <= first and last <= bottom):
            moved.append(cells)
            continue
        rows = sorted(targets.get(row, row) for row in range(max(top, first), min(bottom, last) + 1))
        runs = [[row for _, row in run] for _, run in groupby(enumerate(rows), lambda pair: pair[1] - pair[0])]
        spans = [(top, first - 1), *((run[0], run[-1]) for run in runs), (last + 1, bottom)]
        moved += [range_name(start, left, end, right) for start, end in spans if start <= end]
    _set_ranges(rule, moved)


def _outside_cells(sheet: XmlSheet, tag: str) -> list[Any]:
    return [element for section in sheet.root if section is not sheet.data for element in section.iter(tag)]


def _set_range(element: Any, cells: str | None, *, needs_two_cells: bool = False) -> None:
    if cells is None or (needs_two_cells and len(set(cells.split(":"))) < 2):
        remove_child(element)
    elif cells:
        element.set("ref", cells)
