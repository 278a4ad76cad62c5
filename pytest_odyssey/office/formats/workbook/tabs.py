"""Adding, renaming and deleting sheets."""

from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.office.formats.package import add_child, remove_child
from pytest_odyssey.office.formats.workbook import formulas, tables
from pytest_odyssey.office.formats.workbook.book import Book
from pytest_odyssey.office.formats.workbook.references import pivot_sources, rewrite_formulas
from pytest_odyssey.office.formats.workbook.sheet import XmlSheet, escaped


def add_sheet(book: Book, name: str) -> None:
    last = book.entries[-1]
    namespace = last.tag[1:].partition("}")[0]
    empty = f'<worksheet xmlns="{namespace}"><sheetData/></worksheet>'.encode()
    part, link = book.package.attach(book.part, "worksheet", "worksheets/sheet", empty)
    number = max(int(entry.get("sheetId")) for entry in book.entries) + 1
    book.package.touch(book.part)
    entry = add_child(last.getparent(), "sheet", name=escaped(name), sheetId=str(number))
    entry.set(next(attribute for attribute in last.attrib if attribute.endswith("}id")), link)
    book.sheets.append(XmlSheet(book.package, part, entry, ()))


def rename_sheet(book: Book, sheet: XmlSheet, name: str) -> None:
    old = sheet.name
    rewrite_formulas(book, lambda formula, *_: formulas.with_sheet_renamed(formula, old, name))
    for part, source in pivot_sources(book):
        if source.get("sheet") == old:
            book.package.touch(part)
            source.set("sheet", name)
    book.package.touch(book.part)
    sheet.entry.set("name", escaped(name))


def delete_sheet(book: Book, sheet: XmlSheet) -> None:
    left = [other for other in book.sheets if other is not sheet and not other.is_hidden]
    if not left:
        raise ActionError("A workbook keeps at least one sheet.")
    active = book.active if book.active in left else left[0]
    for part in sheet.related("table"):
        tables.spell_out_references(book, book.table(sheet, part))
    order, position = [other.name for other in book.sheets], book.entries.index(sheet.entry)
    rewrite_formulas(book, lambda formula, *_: formulas.with_sheet_deleted(formula, sheet.name, order))

    book.package.touch(book.part)
    for name in book.defined_names:  # one that belongs to a sheet knows it by its position
        scope = int(name.get("localSheetId", -1))
        if scope == position:
            remove_child(name)
        elif scope > position:
            name.set("localSheetId", str(scope - 1))
    remove_child(sheet.entry)
    book.sheets.remove(sheet)
    for view in book.root.iterfind("{*}bookViews/{*}workbookView"):
        view.set("activeTab", str(book.entries.index(active.entry)))
        view.attrib.pop("firstSheet", None)
    book.package.detach(book.part, sheet.part)
    active.has_moved_formulas = True
