"""This module has openpyxl make new workbooks, and open one as the checks of the OfficeBench benchmark do.

openpyxl never changes an existing workbook for us, since it drops whatever it does not know.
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

from pytest_odyssey.office.calculation.addresses import bounds
from pytest_odyssey.office.calculation.model import BookModel, Formula
from pytest_odyssey.office.calculation.values import Unsupported
from pytest_odyssey.office.formats.package import open_zip, packed
from pytest_odyssey.office.formats.reading import Unreadable, reading
from pytest_odyssey.office.formats.workbook import cells
from pytest_odyssey.office.formats.workbook.book import Book
from pytest_odyssey.office.formats.workbook.sheet import limit_cells, limit_spans

_SPAN = re.compile(rb"""<(?:\w+:)?(?:mergeCell|hyperlink)\s[^>]*?ref\s*=\s*["']([A-Z$]+\d+:[A-Z$]+\d+)["']""")
"""The range of a merged cell or of a link, as in <mergeCell ref="A1:C3"/>."""


def load(path: str, content: bytes) -> Workbook:
    """Open a workbook, within our limits on its size."""
    with reading(path, "an Excel workbook"):
        _limit_merged_and_linked_ranges(content)
        book = load_workbook(io.BytesIO(content), rich_text=False)
        _limit_extent(book)
        if not book.worksheets:
            raise Unreadable("it has no worksheet")
        return book


def _limit_merged_and_linked_ranges(content: bytes) -> None:
    """Refuse huge ranges before openpyxl sees them, since it makes an object for every cell in one."""
    spans = []
    with open_zip(content) as archive:
        for name in archive.namelist():
            if name.startswith("xl/worksheets/"):
                spans += [bounds(cells.decode()) for cells in _SPAN.findall(archive.read(name))]
    limit_spans(spans)


def _limit_extent(book: Workbook) -> None:
    limit_cells(sum(sheet.max_row * sheet.max_column for sheet in book.worksheets))


def store(cell: Any, value: Any) -> None:
    """Put a value in a cell as it is. Only text that starts with = is taken for a formula."""
    if isinstance(value, str) and cells.is_formula(value):
        formula = Formula(value)
        with suppress(Unsupported):  # whoever reads the sheet is told why it has no value
            formula = cells.formula_for(value, BookModel(()), "", (cell.row, cell.column))
        cell.value = ArrayFormula(cell.coordinate, formula.text) if formula.is_array else formula.text
    elif isinstance(value, str):
        cell.value = cells.checked_text(str(value))
        cell.data_type = "s"  # or openpyxl would take text such as #N/A for an error
    else:
        cell.value = value
        if type(value) in cells.DATE_FORMATS:
            cell.number_format = cells.DATE_FORMATS[type(value)]


def save(book: Workbook, now: datetime) -> bytes:
    """Return the workbook's file, with the values of its formulas.

    openpyxl's own `save` notes the machine's time, takes each sheet through a file on disk, and calculates nothing.
    """
    _limit_extent(book)
    parts: Any = _MemoryArchive()
    _MemoryWriter(book, parts).write_data()
    has_formulas = any(b"</f>" in part for part in parts.values())
    if not has_formulas:
        return packed(parts)
    opened = Book(parts)
    opened.calculate(now)
    return opened.saved()


class _MemoryArchive(dict[str, bytes]):
    """This collects a file's parts, and has as much of `zipfile.ZipFile`'s interface as openpyxl's writer uses."""

    def writestr(self, name: str, content: str | bytes) -> None:
        self[name] = content.encode() if isinstance(content, str) else content

    def namelist(self) -> list[str]:
        return list(self)


class _MemoryWriter(ExcelWriter):
    """This is openpyxl's writer, except that it writes each sheet to memory and not to a temporary file.

    openpyxl has no public way to ask for that, so this class is the one place that uses its private names.
    """

    _archive: _MemoryArchive

    def write_worksheet(self, ws: Any) -> None:
        ws._drawing = SpreadsheetDrawing()
        ws._drawing.charts = ws._charts
        ws._drawing.images = ws._images
        xml = io.BytesIO()
        writer: Any = WorksheetWriter(ws, xml)
        writer.write()
        ws._rels = writer._rels
        self._archive.writestr(ws.path.lstrip("/"), xml.getvalue())
        self.manifest.append(ws)
