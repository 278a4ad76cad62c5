"""What openpyxl does for us: it makes new workbooks, and opens one as OfficeBench's checks do.

It changes none, since it drops whatever it does not know.
"""

import io
import re
from contextlib import suppress
from datetime import datetime
from typing import Any

from openpyxl import Workbook, load_workbook
from openpyxl.drawing.spreadsheet_drawing import SpreadsheetDrawing
from openpyxl.worksheet._writer import WorksheetWriter
from openpyxl.worksheet.formula import ArrayFormula
from openpyxl.writer.excel import ExcelWriter

from pytest_odyssey.office.calculation.model import BookModel, Formula
from pytest_odyssey.office.calculation.syntax import bounds
from pytest_odyssey.office.calculation.values import Unsupported
from pytest_odyssey.office.formats.package import open_zip, packed
from pytest_odyssey.office.formats.reading import Unreadable, reading
from pytest_odyssey.office.formats.workbook import cells
from pytest_odyssey.office.formats.workbook.book import Book
from pytest_odyssey.office.formats.workbook.sheet import limit_cells

_SPAN = re.compile(rb"""<(?:\w+:)?(?:mergeCell|hyperlink)\s[^>]*?ref\s*=\s*["']([A-Z$]+\d+:[A-Z$]+\d+)["']""")


def load(path: str, content: bytes) -> Workbook:
    with reading(path, "an Excel workbook"):
        with open_zip(content) as archive:  # openpyxl makes an object for every cell of a merged or linked range
            sheets = (archive.read(name) for name in archive.namelist() if name.startswith("xl/worksheets/"))
            spans = [bounds(span.decode()) for xml in sheets for span in _SPAN.findall(xml)]
        limit_cells(sum((bottom - top + 1) * (right - left + 1) for top, left, bottom, right in spans))
        book = load_workbook(io.BytesIO(content), rich_text=False)
        limit_cells(sum(sheet.max_row * sheet.max_column for sheet in book.worksheets))
        if not book.worksheets:
            raise Unreadable("it has no worksheet")
        return book


def store(cell: Any, value: Any) -> None:
    """The value as it is. Only text that starts with = is taken for a formula."""
    if isinstance(value, str) and cells.is_formula(value):
        formula = Formula(value)
        with suppress(Unsupported):  # whoever reads the sheet is told why it has no value
            formula = cells.formula_for(value, BookModel(()), "", (cell.row, cell.column))
        cell.value = ArrayFormula(cell.coordinate, formula.text) if formula.is_array else formula.text
    elif isinstance(value, str):
        cell.value, cell.data_type = cells.checked_text(str(value)), "s"
    else:
        cell.value = value
        if type(value) in cells.DATE_FORMATS:
            cell.number_format = cells.DATE_FORMATS[type(value)]


def save(book: Workbook, now: datetime) -> bytes:
    """openpyxl's own `save` notes the machine's time, takes each sheet through a file, and calculates nothing."""
    limit_cells(sum(sheet.max_row * sheet.max_column for sheet in book.worksheets))
    parts: Any = _Parts()
    _Writer(book, parts).write_data()
    if not any(b"</f>" in part for part in parts.values()):
        return packed(parts)
    opened = Book(parts)
    opened.calculate(now)
    return opened.saved()


class _Parts(dict[str, bytes]):
    """As much of a zip archive as the writer uses."""

    def writestr(self, name: str, content: str | bytes) -> None:
        self[name] = content.encode() if isinstance(content, str) else content

    def namelist(self) -> list[str]:
        return list(self)


class _Writer(ExcelWriter):
    _archive: _Parts

    def write_worksheet(self, ws: Any) -> None:
        ws._drawing = SpreadsheetDrawing()
        ws._drawing.charts, ws._drawing.images = ws._charts, ws._images
        xml = io.BytesIO()
        sheet: Any = WorksheetWriter(ws, xml)
        sheet.write()
        ws._rels = sheet._rels
        self._archive.writestr(ws.path.lstrip("/"), xml.getvalue())
        self.manifest.append(ws)
