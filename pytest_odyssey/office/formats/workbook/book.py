"""This module opens a workbook: its sheets, names and tables, and the values of its formulas.

A part is one file in the workbook's zip archive. A model is a plain copy of what the formula calculator needs.
"""

from collections.abc import Iterable, Mapping
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any

from pytest_odyssey.office.calculation.addresses import bounds
from pytest_odyssey.office.calculation.model import BookModel, Place, TableModel
from pytest_odyssey.office.formats.package import OfficePackage, is_on
from pytest_odyssey.office.formats.reading import Unreadable
from pytest_odyssey.office.formats.workbook.sheet import XmlSheet, limit_cells
from pytest_odyssey.office.formats.workbook.strings import string_in, unescaped
from pytest_odyssey.office.formats.workbook.styles import Styles

if TYPE_CHECKING:
    from pytest_odyssey.office.calculation.calculator import Results


class Book:
    """A book is an open workbook, whose XML can be read, changed and saved."""

    def __init__(self, parts: Mapping[str, bytes]) -> None:
        self.package = OfficePackage(parts)
        self.part = self.package.main_part("workbook")
        self.root = self.package.xml(self.part)
        settings = self.root.find("{*}workbookPr")
        self.counts_from_1904 = settings is not None and is_on(settings.get("date1904"))
        self.results: dict[str, Results] = {}
        """What `calculate` last gave, by the sheet's name."""
        self._calculated_at: datetime | None = None
        self.sheets = self._read_sheets()
        if not self.sheets:
            raise Unreadable("it has no worksheet")
        self.limit_extent()

    def _read_sheets(self) -> list[XmlSheet]:
        # Most text is stored once for the whole workbook, and a cell holds its index.
        shared_strings = []
        for part in self.related("sharedStrings"):
            shared_strings += [string_in(element) for element in self.package.xml(part)]

        worksheets = set(self.related("worksheet"))
        sheets = []
        for entry in self.entries:
            part = self.package.target(self.part, entry)
            if part in worksheets:
                sheets.append(XmlSheet(self.package, part, entry, shared_strings, self.counts_from_1904))
        return sheets

    @property
    def entries(self) -> list[Any]:
        """The element that lists each tab, in order. A tab may hold a chart and not a worksheet."""
        return list(self.root.iterfind("{*}sheets/{*}sheet"))

    @property
    def defined_names(self) -> list[Any]:
        return list(self.root.iterfind("{*}definedNames/{*}definedName"))

    @cached_property
    def styles(self) -> Styles:
        return Styles(self.package, self.part)

    @property
    def active(self) -> XmlSheet:
        """The sheet that the workbook opens on, or the first if that tab is a chart."""
        view = self.root.find("{*}bookViews/{*}workbookView")
        index = 0 if view is None else int(view.get("activeTab", 0))
        entries = self.entries
        if index < len(entries):
            for sheet in self.sheets:
                if sheet.entry is entries[index]:
                    return sheet
        return self.sheets[0]

    def related(self, kind: str) -> list[str]:
        """Return the parts of this kind, such as "worksheet", to which the workbook links."""
        return self.package.related(self.part, kind)

    def sheet(self, name: str) -> XmlSheet:
        for sheet in self.sheets:
            if sheet.name == name:
                return sheet
        raise KeyError(name)

    def scope_of(self, defined_name: Any) -> str:
        """Return the sheet that a defined name belongs to, or empty text for a global one."""
        index = defined_name.get("localSheetId")
        if index is None:
            return ""
        return unescaped(self.entries[int(index)].get("name"))

    def table(self, sheet: XmlSheet, part: str) -> TableModel:
        """Read the table that is stored in a part."""
        table = self.package.xml(part)
        top, left, bottom, _ = bounds(table.get("ref"))
        return TableModel(
            name=table.get("displayName"),
            sheet=sheet.name,
            top=top,
            left=left,
            bottom=bottom,
            columns=[unescaped(column.get("name")) for column in table.iterfind("{*}tableColumns/{*}tableColumn")],
            has_header=table.get("headerRowCount", "1") != "0",
            has_totals=table.get("totalsRowCount", "0") != "0",
        )

    def outline(self) -> BookModel:
        """Return a model with the names and tables that a formula may use, and without the cells."""
        names = {}
        for name in self.defined_names:
            names[self.scope_of(name).lower(), name.get("name").lower()] = name.text
        tables = []
        for sheet in self.sheets:
            tables += [self.table(sheet, part) for part in sheet.related("table")]
        return BookModel((), names, tables, self.counts_from_1904)

    def calculate(self, now: datetime, first: Iterable[tuple[str, Place]] = ()) -> None:
        """Fill in `results`, starting with the formulas in `first`. The XML is not changed."""
        self.results = {}
        self._calculated_at = now
        if any(sheet.formulas for sheet in self.sheets):
            from pytest_odyssey.office.calculation.calculator import calculate

            model = self.outline()
            model.sheets = [sheet.model() for sheet in self.sheets]
            self.results = calculate(model, now, first)

    def is_calculated(self, now: datetime) -> bool:
        return self._calculated_at == now

    def saved(self) -> bytes:
        """Return the file. The formulas' values are stored in it, since pandas and previewers calculate nothing."""
        for sheet in self.sheets:
            if sheet.name in self.results:
                sheet.store_results(self.results[sheet.name].values)
        if any(sheet.has_moved_formulas for sheet in self.sheets):
            # This part lists the cells that have formulas. Excel makes it anew, but calls a stale one corrupt.
            for part in self.related("calcChain"):
                self.package.detach(self.part, part)
        return self.package.packed()

    def limit_extent(self) -> None:
        """Raise Unreadable if the sheets together span too many cells."""
        extents = [sheet.extent for sheet in self.sheets]
        limit_cells(sum(height * width for height, width in extents))
