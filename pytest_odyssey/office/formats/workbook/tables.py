"""Keeping Excel's named tables in step with their cells. It calls a file corrupt where they are not."""

import re
from collections.abc import Callable

from pytest_odyssey.office.calculation.model import Place, TableModel, table_parts
from pytest_odyssey.office.formats.package import remove_child
from pytest_odyssey.office.formats.workbook import formulas
from pytest_odyssey.office.formats.workbook.book import Book
from pytest_odyssey.office.formats.workbook.references import pivot_sources, rewrite_formulas
from pytest_odyssey.office.formats.workbook.sheet import XmlSheet, escaped, range_name


def follow_headers(book: Book, sheet: XmlSheet, written: set[Place]) -> None:
    """A header that was overwritten renames its column. If it is no new name, the table becomes plain cells."""
    for part in sheet.related("table"):
        table = book.table(sheet, part)
        places = [(table.top, table.left + at) for at in range(len(table.columns))]
        if not table.has_header or written.isdisjoint(places):
            continue
        typed = [
            sheet.values.get(place) if place in written else old
            for place, old in zip(places, table.columns, strict=True)
        ]
        names = [name for name in typed if isinstance(name, str)]
        if len({name.lower() for name in names}) < len(places):
            unmake(book, sheet, part)
        elif names != table.columns:
            _rename_columns(book, table, part, names)


def unmake(book: Book, sheet: XmlSheet, part: str) -> None:
    """It becomes plain cells, and the formulas that name it point at those."""
    table = book.table(sheet, part)
    spell_out_references(book, table)
    for source_part, source in pivot_sources(book):
        if source.get("name", "").lower() == table.name.lower():
            book.package.touch(source_part)
            del source.attrib["name"]
            source.attrib.update({"ref": book.package.xml(part).get("ref"), "sheet": sheet.name})
    for listed in sheet.root.findall("{*}tableParts/{*}tablePart"):
        if book.package.target(sheet.part, listed) == part:
            sheet.touch()
            remove_child(listed)
    book.package.detach(sheet.part, part)


def spell_out_references(book: Book, table: TableModel, only: str = "") -> None:
    """Put cells in the place of its references, or of those that hold the word `only`."""

    def as_cells(inside: str, row: int) -> str | None:
        if only not in inside.lower():
            return None
        if (cells := table.reference(inside, row)) is None:
            return "#REF!"
        name = range_name(cells.top, cells.left, cells.top + cells.height - 1, cells.left + cells.width - 1)
        fixed = r"$\1\2" if "#this row" in inside.lower() else r"$\1$\2"
        return formulas.quoted_sheet(table.sheet) + "!" + re.sub(r"([A-Z]+)(\d+)", fixed, name)

    _rewrite_references(book, table, as_cells)


def _rename_columns(book: Book, table: TableModel, part: str, names: list[str]) -> None:
    new_names = {old.lower(): re.sub(r"(['#\[\]])", r"'\1", new) for old, new in zip(table.columns, names, strict=True)}

    def new_name(written: str) -> str:
        return new_names.get(re.sub(r"'(.)", r"\1", written).lower(), written)

    def renamed(inside: str, row: int) -> str | None:
        if inside.startswith("["):
            return table.name + "[" + re.sub(r"\[((?:'.|[^\]'])*)\]", lambda one: f"[{new_name(one[1])}]", inside) + "]"
        return f"{table.name}[{new_name(inside)}]" if table_parts(inside) else None

    _rewrite_references(book, table, renamed)
    book.package.touch(part)
    for column, name in zip(book.package.xml(part).iterfind("{*}tableColumns/{*}tableColumn"), names, strict=True):
        column.set("name", escaped(name).replace("\n", "_x000a_"))


def _rewrite_references(book: Book, table: TableModel, change: Callable[[str, int], str | None]) -> None:
    """`change` takes what is in a reference's brackets, and the row of its formula."""

    def rewrite(formula: str, home: str, place: Place) -> str:
        def changed(name: str, inside: str) -> str | None:
            is_meant = name.lower() == table.name.lower() if name else table.holds(home, *place)
            return change(inside, place[0]) if is_meant else None

        return formulas.with_table_references(formula, changed)

    rewrite_formulas(book, rewrite)
