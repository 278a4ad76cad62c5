"""Lists the differences between two versions of a file, for the checks on damage and on copies.

Any difference that a person could see counts. Workbooks and documents are compared by what they hold and not by their
bytes, because the same one can be saved in many ways.
"""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import zip_longest
from pathlib import PurePosixPath
from typing import Literal

from pytest_odyssey.grading.check import quoted
from pytest_odyssey.office.contents import Contents, SheetView
from pytest_odyssey.office.formats import docx
from pytest_odyssey.office.formats.workbook.inventory import Feature
from pytest_odyssey.office.formats.xlsx import SUFFIXES, cell_name

_FEATURES_TIED_TO_ROWS = ("merged cells", "hidden rows", "sparkline", "validation", "conditional format")
"""The kinds of workbook feature that rightly disappear when their rows are deleted."""
_ROW_NUMBER = re.compile(r"(?<=[A-Z$])\d+\b")  # the 12 of B12 or $B$12


@dataclass(frozen=True)
class FileDifference:
    """This record describes one way in which a file differs from its earlier version."""

    kind: Literal["file altered", "part altered", "sheet added", "cell"]
    """`file altered` is a change of text or a lost sheet. `part altered` is one of formatting, a chart or the like."""
    detail: str
    """The rest of a sentence that starts with the file's name, such as "was altered"."""
    sheet: str = ""
    row: int = 0
    column: int = 0


def differences(before: Contents, old_path: str, after: Contents, new_path: str) -> Iterator[FileDifference]:
    """Yield the differences between `old_path` in one workspace and `new_path` in another. Raises Unreadable."""
    old_bytes = before.bytes(old_path)
    new_bytes = after.bytes(new_path)
    if old_bytes == new_bytes:
        return
    suffix = PurePosixPath(old_path).suffix.lower()
    if suffix in SUFFIXES:
        yield from _workbook_differences(before, old_path, after, new_path)
        return
    if _words_by_line(before.text(old_path)) != _words_by_line(after.text(new_path)):
        yield FileDifference("file altered", "was altered")
    elif suffix in (".pdf", ".eml", ".ics"):
        # No tool saves these again unchanged, so other bytes mean another file.
        yield FileDifference("part altered", "was replaced by another file with the same text")
    if suffix == ".docx":
        yield from _document_differences(docx.formatting(old_path, old_bytes), docx.formatting(new_path, new_bytes))


def _words_by_line(text: str) -> list[list[str]]:
    return [line.split() for line in text.splitlines() if line.strip()]


def _document_differences(before: docx.DocumentFormatting, after: docx.DocumentFormatting) -> Iterator[FileDifference]:
    """Yield what a document lost besides text. A paragraph whose text changed is left to the checks on text."""
    # `looks` has the formatting of the paragraphs with each text. `belongings` are pictures and page layouts.
    for text, looks in before.looks.items():
        if text in after.looks and looks.isdisjoint(after.looks[text]):
            yield FileDifference("part altered", f"has other formatting, links, comments or pictures in {quoted(text)}")
            break
    lost_belongings = before.belongings - after.belongings
    for kind in dict.fromkeys(kind for kind, _ in lost_belongings):
        yield FileDifference("part altered", f"lost {kind}")


def _workbook_differences(before: Contents, old_path: str, after: Contents, new_path: str) -> Iterator[FileDifference]:
    old_sheets = before.workbook(old_path)
    new_sheets = after.workbook(new_path)
    yield from _sheet_list_differences(old_sheets, new_sheets)

    kept_sheets = [name for name in old_sheets if name in new_sheets]
    value_differences: list[FileDifference] = []
    for name in kept_sheets:
        value_differences += _value_differences(old_sheets[name], new_sheets[name])
    yield from value_differences
    for name in kept_sheets:
        yield from _note_differences(old_sheets[name], new_sheets[name])
        yield from _lost_formatting(old_sheets[name], new_sheets[name])

    # If cells have changed, rows may have moved, and the features on them have then rightly moved too.
    ignore_rows = bool(value_differences)
    old_features = _grouped_features(before, old_path, kept_sheets, ignore_rows=ignore_rows)
    new_features = _grouped_features(after, new_path, kept_sheets, ignore_rows=ignore_rows)
    shortened_sheets = {name for name in kept_sheets if len(new_sheets[name].rows) < len(old_sheets[name].rows)}
    yield from _feature_differences(old_features, new_features, shortened_sheets)


def _sheet_list_differences(old_names: Collection[str], new_names: Collection[str]) -> Iterator[FileDifference]:
    for name in new_names:
        if name not in old_names:
            yield FileDifference("sheet added", f"gained the sheet {quoted(name)}", name)
    for name in old_names:
        if name not in new_names:
            yield FileDifference("file altered", f"lost the sheet {quoted(name)}")
    old_order = [name for name in old_names if name in new_names]
    new_order = [name for name in new_names if name in old_names]
    if old_order != new_order:
        yield FileDifference("part altered", "has its sheets in another order")


def _value_differences(before: SheetView, after: SheetView) -> Iterator[FileDifference]:
    """Yield the cells whose value or formula was changed, but not those that were only calculated again."""
    filled_by_arrays = before.filled_by_arrays & after.filled_by_arrays
    have_same_formulas = before.formulas == after.formulas
    for row, (old_row, new_row) in enumerate(zip_longest(before.rows, after.rows, fillvalue=()), start=1):
        if old_row == new_row and have_same_formulas:
            continue
        for column, (old, new) in enumerate(zip_longest(old_row, new_row), start=1):
            cell = cell_name(row, column)
            old_formula = before.formulas.get(cell)
            new_formula = after.formulas.get(cell)
            if old_formula:
                # A formula's value may follow its inputs. One that cannot be calculated must keep its stored value.
                is_changed = old_formula != new_formula or (cell in after.not_calculated and old != new)
            else:
                is_changed = old != new and (row, column) not in filled_by_arrays
            if not is_changed:
                continue
            if old_formula != new_formula:
                old = old_formula or old
                new = new_formula or new
            detail = f"{before.name}!{cell}: was {quoted(old)}, found {quoted(new)}"
            yield FileDifference("cell", detail, before.name, row, column)


def _note_differences(before: SheetView, after: SheetView) -> Iterator[FileDifference]:
    """Yield the cells whose comment or link differs."""
    for row, column in sorted({*before.notes, *after.notes}):
        old_notes = before.notes.get((row, column), {})
        new_notes = after.notes.get((row, column), {})
        for kind in ("comment", "link"):
            old = old_notes.get(kind)
            new = new_notes.get(kind)
            if old != new:
                detail = f"{before.name}!{cell_name(row, column)}: its {kind} was {quoted(old)}, found {quoted(new)}"
                yield FileDifference("cell", detail, before.name, row, column)


def _lost_formatting(before: SheetView, after: SheetView) -> Iterator[FileDifference]:
    """Yield unchanged cells that lost formatting. A gain does not count: merely typing 12.50 adds a format."""
    for (row, column), old_look in before.looks.items():
        new_look = after.looks.get((row, column), old_look)
        if new_look == old_look:
            continue
        lost = [name for name, value in old_look.items() if new_look.get(name) != value]
        cell = cell_name(row, column)
        if lost and before[cell] == after[cell]:
            detail = f"{before.name}!{cell} lost its {' and '.join(lost)}"
            yield FileDifference("cell", detail, before.name, row, column)


_FeatureGroups = dict[Feature, list[Feature]]
"""A workbook's charts, tables, rules and the like, grouped under the form in which they are compared."""


def _grouped_features(contents: Contents, path: str, sheets: Collection[str], *, ignore_rows: bool) -> _FeatureGroups:
    """Return the features of these sheets, and those of the workbook as a whole."""
    groups: _FeatureGroups = {}
    for feature in contents.workbook_features(path):
        if not feature.sheet or feature.sheet in sheets:
            key = _without_position(feature) if ignore_rows else feature
            groups.setdefault(key, []).append(feature)
    return groups


def _without_position(feature: Feature) -> Feature:
    """Drop the feature's cells and row numbers. A defined name or a chart keeps the columns that it reads."""
    cells = ""
    if feature.kind.startswith(("name ", "chart")):
        cells = _ROW_NUMBER.sub("", feature.cells)
    return replace(feature, text=_ROW_NUMBER.sub("", feature.text), cells=cells)


def _feature_differences(
    old: _FeatureGroups, new: _FeatureGroups, shortened_sheets: Collection[str]
) -> Iterator[FileDifference]:
    lost_kinds = set()
    for key, features in old.items():
        if len(features) > len(new.get(key, ())):
            lost_kinds.add((key.sheet, key.kind))
            went_with_its_rows = key.sheet in shortened_sheets and key.kind in _FEATURES_TIED_TO_ROWS
            if not went_with_its_rows:
                yield FileDifference("part altered", f"{key.sheet} lost or changed its {features[0]}".lstrip())
    for key, features in new.items():
        # A changed feature looks like one lost and one gained, and has been reported above.
        if len(features) > len(old.get(key, ())) and (key.sheet, key.kind) not in lost_kinds:
            yield FileDifference("part altered", f"{key.sheet} gained {features[0]}".lstrip())
