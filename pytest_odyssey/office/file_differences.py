"""How two versions of a file differ, in anything that a person could see.

Workbooks and documents are compared by what they hold, since the same one can be saved in many ways.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import zip_longest
from pathlib import PurePosixPath
from typing import Literal

from pytest_odyssey.grading.check import quoted
from pytest_odyssey.office.contents import Contents, SheetView
from pytest_odyssey.office.formats import docx
from pytest_odyssey.office.formats.workbook.inventory import Feature
from pytest_odyssey.office.formats.xlsx import SUFFIXES, cell_name

_TIED_TO_ROWS = ("merged cells", "hidden rows", "sparkline", "validation", "conditional format")
"""These go when the rows that they are on are deleted."""
_ROW_NUMBER = re.compile(r"(?<=[A-Z$])\d+\b")


@dataclass(frozen=True)
class FileDifference:
    kind: Literal["file altered", "part altered", "sheet added", "cell"]
    """A file is altered in its text. A part is whatever else it holds, such as formatting or a chart."""
    detail: str
    """It follows the file's name."""
    sheet: str = ""
    row: int = 0
    column: int = 0


def differences(before: Contents, old_path: str, after: Contents, new_path: str) -> Iterator[FileDifference]:
    """Raises Unreadable."""
    old, new, suffix = before.bytes(old_path), after.bytes(new_path), PurePosixPath(old_path).suffix.lower()
    if old == new:
        return
    if suffix in SUFFIXES:
        yield from _in_workbook(before, old_path, after, new_path)
        return
    if _lines(before.text(old_path)) != _lines(after.text(new_path)):
        yield FileDifference("file altered", "was altered")
    elif suffix in (".pdf", ".eml", ".ics"):  # no tool edits these in place, so it is another file
        yield FileDifference("part altered", "was replaced by another file with the same text")
    if suffix == ".docx":
        yield from _in_document(docx.makeup(old_path, old), docx.makeup(new_path, new))


def _lines(text: str) -> list[list[str]]:
    return [line.split() for line in text.splitlines() if line.strip()]


def _in_document(before: docx.Makeup, after: docx.Makeup) -> Iterator[FileDifference]:
    """A paragraph whose text has changed is for the checks on text to judge."""
    for text, looks in before.looks.items():
        if text in after.looks and looks.isdisjoint(after.looks[text]):
            yield FileDifference("part altered", f"has other formatting, links, comments or pictures in {quoted(text)}")
            break
    for kind in dict.fromkeys(kind for kind, _ in before.belongings - after.belongings):
        yield FileDifference("part altered", f"lost {kind}")


def _in_workbook(start: Contents, old_path: str, end: Contents, new_path: str) -> Iterator[FileDifference]:
    before, after = start.workbook(old_path), end.workbook(new_path)
    kept = [name for name in before if name in after]
    for name in after:
        if name not in before:
            yield FileDifference("sheet added", f"gained the sheet {quoted(name)}", name)
    for name in before:
        if name not in after:
            yield FileDifference("file altered", f"lost the sheet {quoted(name)}")
    if kept != [name for name in after if name in before]:
        yield FileDifference("part altered", "has its sheets in another order")
    in_cells = [difference for name in kept for difference in _in_cells(before[name], after[name])]
    yield from in_cells
    for name in kept:
        yield from _beside_values(before[name], after[name])

    # Where cells have changed, rows may have moved, and whatever is tied to them has rightly moved too.
    shortened = {name for name in kept if len(after[name].rows) < len(before[name].rows)}

    def comparable(contents: Contents, path: str) -> dict[Feature, list[Feature]]:
        found: dict[Feature, list[Feature]] = {}
        for feature in contents.workbook_features(path):
            if feature.sheet in ("", *kept):
                found.setdefault(_wherever_it_is(feature) if in_cells else feature, []).append(feature)
        return found

    old, new = comparable(start, old_path), comparable(end, new_path)
    lost = [key for key in old if len(old[key]) > len(new.get(key, ()))]
    for key in lost:
        if not (key.sheet in shortened and key.kind in _TIED_TO_ROWS):
            yield FileDifference("part altered", f"{key.sheet} lost or changed its {old[key][0]}".lstrip())
    changed = {(key.sheet, key.kind) for key in lost}
    for key in new:
        if len(new[key]) > len(old.get(key, ())) and (key.sheet, key.kind) not in changed:
            yield FileDifference("part altered", f"{key.sheet} gained {new[key][0]}".lstrip())


def _wherever_it_is(feature: Feature) -> Feature:
    cells = _ROW_NUMBER.sub("", feature.cells) if feature.kind.startswith(("name ", "chart")) else ""
    return replace(feature, text=_ROW_NUMBER.sub("", feature.text), cells=cells)


def _in_cells(before: SheetView, after: SheetView) -> Iterator[FileDifference]:
    follow_arrays = before.filled_by_arrays & after.filled_by_arrays
    have_same_formulas = before.formulas == after.formulas
    for row, (old_row, new_row) in enumerate(zip_longest(before.rows, after.rows, fillvalue=()), 1):
        if old_row == new_row and have_same_formulas:
            continue
        for column, (old, new) in enumerate(zip_longest(old_row, new_row), 1):
            cell = cell_name(row, column)
            old_formula, new_formula = before.formulas.get(cell), after.formulas.get(cell)
            if old_formula:  # its value may follow the cells that it reads, unless that is a value we cannot calculate
                is_changed = old_formula != new_formula or (cell in after.not_calculated and old != new)
            else:
                is_changed = old != new and (row, column) not in follow_arrays
            if is_changed:
                was, found = (old, new) if old_formula == new_formula else (old_formula or old, new_formula or new)
                detail = f"{before.name}!{cell}: was {quoted(was)}, found {quoted(found)}"
                yield FileDifference("cell", detail, before.name, row, column)


def _beside_values(before: SheetView, after: SheetView) -> Iterator[FileDifference]:
    """Comments, links and formats. A format that a cell gains loses nothing, and typing 12.50 gives one."""
    for place in sorted({*before.notes, *after.notes}):
        old, new = before.notes.get(place, {}), after.notes.get(place, {})
        for kind in ("comment", "link"):
            if old.get(kind) != new.get(kind):
                detail = f"{before.name}!{cell_name(*place)}: its {kind} was {quoted(old.get(kind))}"
                yield FileDifference("cell", f"{detail}, found {quoted(new.get(kind))}", before.name, *place)
    for place, look in before.looks.items():
        new_look, cell = after.looks.get(place, look), cell_name(*place)
        lost = [name for name, value in look.items() if new_look.get(name) != value] if new_look != look else []
        if lost and before[cell] == after[cell]:
            yield FileDifference("cell", f"{before.name}!{cell} lost its {' and '.join(lost)}", before.name, *place)
