"""This module adds, renames and deletes the sheets of a workbook.

A sheet's cells are in a part, which is one file in the workbook's zip archive. Its entry is the element that lists it
among the workbook's tabs. `touch` marks a part as changed, so that it is saved.
"""

from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.office.formats.package import add_child, remove_child
from pytest_odyssey.office.formats.workbook import formulas, tables
from pytest_odyssey.office.formats.workbook.book import Book
from pytest_odyssey.office.formats.workbook.references import pivot_sources, rewrite_formulas
from pytest_odyssey.office.formats.workbook.sheet import XmlSheet
from pytest_odyssey.office.formats.workbook.strings import escaped


def add_sheet(book: Book, name: str) -> None:
    """Add an empty sheet after the last."""
    # The strict and the transitional dialect of the format differ in their namespaces, so we copy the last tab's.
    last_entry = book.entries[-1]
    namespace, _, _ = last_entry.tag.removeprefix("{").partition("}")
    [link_attribute] = [attribute for attribute in last_entry.attrib if attribute.endswith("}id")]

    empty_sheet = f'<worksheet xmlns="{namespace}"><sheetData/></worksheet>'.encode()
    part, link_id = book.package.attach(book.part, "worksheet", "worksheets/sheet", empty_sheet)
    sheet_id = max(int(entry.get("sheetId")) for entry in book.entries) + 1
    book.package.touch(book.part)
    entry = add_child(last_entry.getparent(), "sheet", name=escaped(name), sheetId=str(sheet_id))
    entry.set(link_attribute, link_id)
    book.sheets.append(XmlSheet(book.package, part, entry, shared_strings=(), counts_from_1904=book.counts_from_1904))


def rename_sheet(book: Book, sheet: XmlSheet, name: str) -> None:
    """Rename a sheet, also in every formula and pivot table that reads it."""
    old = sheet.name
    rewrite_formulas(book, lambda formula, *_: formulas.with_sheet_renamed(formula, old, name))
    for part, source in pivot_sources(book):
        if source.get("sheet") == old:
            book.package.touch(part)
            source.set("sheet", name)
    book.package.touch(book.part)
    sheet.entry.set("name", escaped(name))


def delete_sheet(book: Book, sheet: XmlSheet) -> None:
    """Delete a sheet with its tables and names. References to it become #REF!, as in Excel."""
    still_visible = [other for other in book.sheets if other is not sheet and not other.is_hidden]
    if not still_visible:
        raise ActionError("A workbook keeps at least one sheet.")
    active = book.active if book.active in still_visible else still_visible[0]

    for part in sheet.related("table"):
        tables.spell_out_references(book, book.table(sheet, part))
    order = [other.name for other in book.sheets]
    rewrite_formulas(book, lambda formula, *_: formulas.with_sheet_deleted(formula, sheet.name, order))

    book.package.touch(book.part)
    _drop_local_names(book, book.entries.index(sheet.entry))
    remove_child(sheet.entry)
    book.sheets.remove(sheet)
    for view in book.root.iterfind("{*}bookViews/{*}workbookView"):
        view.set("activeTab", str(book.entries.index(active.entry)))
        view.attrib.pop("firstSheet", None)  # the tab to which the tab bar is scrolled
    book.package.detach(book.part, sheet.part)
    active.has_moved_formulas = True  # so that saving drops the workbook's list of cells with formulas


def _drop_local_names(book: Book, position: int) -> None:
    """Remove the names that belong to the tab at a position. Names know their tab by position, so later ones shift."""
    for name in book.defined_names:
        if "localSheetId" not in name.attrib:
            continue
        owner = int(name.get("localSheetId"))
        if owner == position:
            remove_child(name)
        elif owner > position:
            name.set("localSheetId", str(owner - 1))
