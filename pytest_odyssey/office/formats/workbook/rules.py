"""This module keeps a sheet's rules with their rows when those move.

A rule is a validation, a conditional format, a sparkline or the like. It lists the ranges that it covers in `sqref`,
which is an attribute, or a child element in the extensions that came after Excel 2007.
"""

from collections.abc import Iterator, Mapping
from typing import Any

from pytest_odyssey.office.calculation.addresses import bounds, first_cell, range_name
from pytest_odyssey.office.formats.package import remove_child
from pytest_odyssey.office.formats.workbook import formulas
from pytest_odyssey.office.formats.workbook.references import RULE_FORMULAS
from pytest_odyssey.office.formats.workbook.sheet import XmlSheet


def shift_rules(sheet: XmlSheet, row: int, count: int) -> None:
    """Follow the insertion of `count` rows at `row`, or their deletion if `count` is negative."""
    for rule, ranges in _rules(sheet):
        shifted = {}
        for cells in ranges:
            if new_cells := formulas.cells_after_shift(cells, row, count):
                shifted[cells] = new_cells
        if shifted and count < 0:
            _rebase_formulas(rule, ranges, list(shifted), deleted_rows=range(row, row - count))
        _set_ranges(rule, list(shifted.values()))


def sort_rules(sheet: XmlSheet, targets: Mapping[int, int]) -> None:
    """Follow a sort. `targets` has the new number of each row that moves."""
    for rule, ranges in _rules(sheet):
        # A rule with a relative reference stays where it is, and applies to whichever row is sorted there.
        if not _has_relative_formula(rule):
            new_ranges = []
            for cells in ranges:
                new_ranges += _ranges_after_sort(cells, targets)
            _set_ranges(rule, new_ranges)


def _rules(sheet: XmlSheet) -> Iterator[tuple[Any, list[str]]]:
    """Yield each rule's element, with the ranges that it covers."""
    for element in sheet.elements_outside_cells("*"):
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


def _rebase_formulas(rule: Any, ranges: list[str], surviving_ranges: list[str], deleted_rows: range) -> None:
    """A rule's formulas are relative to its first row, so restate them for the first row that is not deleted."""
    old_first_row, _ = min(map(first_cell, ranges))
    new_first_row, _ = min(map(first_cell, surviving_ranges))
    if new_first_row in deleted_rows:
        new_first_row = deleted_rows.stop
    for formula in rule.iter(*RULE_FORMULAS):
        if formula.text:
            formula.text = formulas.copied(formula.text, down=new_first_row - old_first_row, across=0)


def _has_relative_formula(rule: Any) -> bool:
    texts = [formula.text for formula in rule.iter(*RULE_FORMULAS) if formula.text]
    return any(formulas.copied(text, down=1, across=0) != text for text in texts)


def _ranges_after_sort(cells: str, targets: Mapping[int, int]) -> list[str]:
    """Return the ranges that the rows of one range are in after a sort, which may scatter them."""
    first_moved = min(targets, default=0)
    last_moved = max(targets, default=0)
    top, left, bottom, right = bounds(cells)
    misses_moved_rows = bottom < first_moved or last_moved < top
    covers_moved_rows = top <= first_moved and last_moved <= bottom
    if misses_moved_rows or covers_moved_rows:
        return [cells]

    overlap = range(max(top, first_moved), min(bottom, last_moved) + 1)
    new_rows = sorted(targets.get(row, row) for row in overlap)
    above = (top, first_moved - 1)
    below = (last_moved + 1, bottom)
    runs = [above, *_consecutive_runs(new_rows), below]
    return [range_name(start, left, end, right) for start, end in runs if start <= end]


def _consecutive_runs(rows: list[int]) -> list[tuple[int, int]]:
    """Return the first and last of each run: 2, 3, 4, 7 gives (2, 4) and (7, 7)."""
    runs = []
    start = end = rows[0]
    for row in rows[1:]:
        if row != end + 1:
            runs.append((start, end))
            start = row
        end = row
    runs.append((start, end))
    return runs
