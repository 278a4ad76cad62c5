"""This module keeps a workbook's named tables in step with their cells. Otherwise Excel calls the file corrupt.

In a reference such as Sales[Cost], the specifier is what stands in the brackets. Each table is stored in a part, which
is one file in the workbook's zip archive.
"""

from collections.abc import Callable

from pytest_odyssey.office.calculation import lexer
from pytest_odyssey.office.calculation.addresses import column_letters, quoted_sheet
from pytest_odyssey.office.calculation.model import Place, TableModel
from pytest_odyssey.office.calculation.syntax import Reference
from pytest_odyssey.office.formats.package import remove_child
from pytest_odyssey.office.formats.workbook import formulas
from pytest_odyssey.office.formats.workbook.book import Book
from pytest_odyssey.office.formats.workbook.references import pivot_sources, rewrite_formulas
from pytest_odyssey.office.formats.workbook.sheet import XmlSheet
from pytest_odyssey.office.formats.workbook.strings import escaped


def follow_headers(book: Book, sheet: XmlSheet, written: set[Place]) -> None:
    """Rename the columns whose header cells were written. A table left without distinct names becomes plain cells."""
    for part in sheet.related("table"):
        table = book.table(sheet, part)
        header_cells = [(table.top, column) for column in range(table.left, table.right + 1)]
        if not table.has_header or written.isdisjoint(header_cells):
            continue
        names = []
        for place, old_name in zip(header_cells, table.columns, strict=True):
            header = sheet.values.get(place) if place in written else old_name
            if isinstance(header, str):
                names.append(header)
        if len({name.lower() for name in names}) < len(header_cells):
            convert_to_range(book, sheet, part)
        elif names != table.columns:
            _rename_columns(book, table, part, names)


def convert_to_range(book: Book, sheet: XmlSheet, part: str) -> None:
    """Turn a table into plain cells, and point the formulas and pivot tables that name it at those."""
    table = book.table(sheet, part)
    spell_out_references(book, table)
    for source_part, source in pivot_sources(book):
        if source.get("name", "").lower() == table.name.lower():
            book.package.touch(source_part)
            del source.attrib["name"]
            source.attrib.update({"ref": book.package.xml(part).get("ref"), "sheet": sheet.name})
    for entry in sheet.root.findall("{*}tableParts/{*}tablePart"):
        if book.package.target(sheet.part, entry) == part:
            sheet.touch()
            remove_child(entry)
    book.package.detach(sheet.part, part)


def spell_out_references(book: Book, table: TableModel, only: str = "") -> None:
    """Replace the references to a table with addresses. With `only`, just those whose specifier holds that word."""

    def as_address(specifier: str, row: int) -> str | None:
        if only not in specifier.lower():
            return None
        cells = table.reference(specifier, row)
        if cells is None:
            return formulas.DELETED
        return _absolute_address(cells, fix_rows="#this row" not in specifier.lower())

    _rewrite_references(book, table, as_address)


def _absolute_address(cells: Reference, *, fix_rows: bool) -> str:
    """Return an address such as 'Data'!$B$2:$B$9. Without `fix_rows`, its rows follow a formula that is copied."""
    row_mark = "$" if fix_rows else ""
    address = f"${column_letters(cells.left)}{row_mark}{cells.top}"
    if cells.height * cells.width > 1:
        address += f":${column_letters(cells.left + cells.width - 1)}{row_mark}{cells.top + cells.height - 1}"
    return f"{quoted_sheet(cells.sheets)}!{address}"


def _rename_columns(book: Book, table: TableModel, part: str, names: list[str]) -> None:
    new_names = {old.lower(): lexer.escape_column_name(new) for old, new in zip(table.columns, names, strict=True)}

    def renamed_item(written: str) -> str:
        return new_names.get(lexer.unescape_column_name(written).lower(), written)

    def renamed_reference(specifier: str, row: int) -> str | None:
        if not lexer.specifier_items(specifier):  # it means the whole table
            return None
        return f"{table.name}[{lexer.replace_specifier_items(specifier, renamed_item)}]"

    _rewrite_references(book, table, renamed_reference)
    book.package.touch(part)
    for column, name in zip(book.package.xml(part).iterfind("{*}tableColumns/{*}tableColumn"), names, strict=True):
        column.set("name", escaped(name).replace("\n", "_x000a_"))  # as Excel spells a line break in a header


def _rewrite_references(book: Book, table: TableModel, change: Callable[[str, int], str | None]) -> None:
    """Rewrite each reference to a table. `change` takes its specifier and its formula's row; None leaves it alone."""

    def rewrite(formula: str, sheet: str, place: Place) -> str:
        row, column = place

        def changed(name: str, specifier: str) -> str | None:
            # A reference with no name means the table that its formula is in.
            means_table = name.lower() == table.name.lower() if name else table.holds(sheet, row, column)
            return change(specifier, row) if means_table else None

        return formulas.with_table_references(formula, changed)

    rewrite_formulas(book, rewrite)
