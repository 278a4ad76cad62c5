"""An open workbook: its sheets, names and tables, and the values of its formulas."""

from collections.abc import Iterable, Mapping
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any

from pytest_odyssey.office.calculation.model import BookModel, Place, TableModel
from pytest_odyssey.office.calculation.syntax import bounds
from pytest_odyssey.office.formats.package import OfficePackage, is_on
from pytest_odyssey.office.formats.reading import Unreadable
from pytest_odyssey.office.formats.workbook.sheet import XmlSheet, limit_cells, string_in, unescaped
from pytest_odyssey.office.formats.workbook.styles import Styles

if TYPE_CHECKING:
    from pytest_odyssey.office.calculation.calculator import Results


class Book:
    def __init__(self, parts: Mapping[str, bytes]) -> None:
        self.package = OfficePackage(parts)
        self.part = self.package.main_part("workbook")
        self.root = self.package.xml(self.part)
        self.counts_from_1904 = any(is_on(one.get("date1904")) for one in self.root.iterfind("{*}workbookPr"))
        self.results: dict[str, Results] = {}
        self._calculated_at: datetime | None = None
        strings = [string for part in self.related("sharedStrings") for string in self.package.xml(part)]
        texts = list(map(string_in, strings))
        worksheets = set(self.related("worksheet"))
        self.sheets = [
            XmlSheet(self.package, part, entry, texts)
            for entry in self.entries
            if (part := self.package.target(self.part, entry)) in worksheets
        ]
        if not self.sheets:
            raise Unreadable("it has no worksheet")
        self.limit_extent()

    @property
    def entries(self) -> list[Any]:
        """An element for each tab, which may be a chart's."""
        return list(self.root.iterfind("{*}sheets/{*}sheet"))

    @property
    def defined_names(self) -> list[Any]:
        return list(self.root.iterfind("{*}definedNames/{*}definedName"))

    @cached_property
    def styles(self) -> Styles:
        return Styles(self.package, self.part)

    @property
    def active(self) -> XmlSheet:
        """The sheet that it opens on, or the first if that is a chart."""
        view = self.root.find("{*}bookViews/{*}workbookView")
        entry = self.entries[int(view.get("activeTab", 0)) if view is not None else 0 :][:1]
        return next((sheet for sheet in self.sheets if [sheet.entry] == entry), self.sheets[0])

    def related(self, kind: str) -> list[str]:
        return self.package.related(self.part, kind)

    def sheet(self, name: str) -> XmlSheet:
        return next(sheet for sheet in self.sheets if sheet.name == name)

    def scope_of(self, defined_name: Any) -> str:
        """The sheet that it belongs to, or nothing."""
        index = defined_name.get("localSheetId")
        return "" if index is None else unescaped(self.entries[int(index)].get("name"))

    def table(self, sheet: XmlSheet, part: str) -> TableModel:
        table = self.package.xml(part)
        top, left, bottom, _ = bounds(table.get("ref"))
        columns = [unescaped(column.get("name")) for column in table.iterfind("{*}tableColumns/{*}tableColumn")]
        has_header, has_totals = table.get("headerRowCount") != "0", table.get("totalsRowCount", "0") != "0"
        return TableModel(table.get("displayName"), sheet.name, top, left, bottom, columns, has_header, has_totals)

    def outline(self) -> BookModel:
        """All that gives a formula's words their meaning, without the cells."""
        names = {(self.scope_of(name).lower(), name.get("name").lower()): name.text for name in self.defined_names}
        tables = [self.table(sheet, part) for sheet in self.sheets for part in sheet.related("table")]
        return BookModel((), names, tables, self.counts_from_1904)

    def calculate(self, now: datetime, first: Iterable[tuple[str, Place]] = ()) -> None:
        """Fill in `results`. The file is not changed."""
        self.results, self._calculated_at = {}, now
        if any(sheet.formulas for sheet in self.sheets):
            from pytest_odyssey.office.calculation.calculator import calculate

            model = self.outline()
            model.sheets = [sheet.model() for sheet in self.sheets]
            self.results = calculate(model, now, first)

    def is_calculated(self, now: datetime) -> bool:
        return self._calculated_at == now

    def saved(self) -> bytes:
        """With the formulas' values stored, since pandas and previewers calculate nothing."""
        for sheet in self.sheets:
            if sheet.name in self.results:
                sheet.store_results(self.results[sheet.name].values)
        if any(sheet.has_moved_formulas for sheet in self.sheets):
            for part in self.related("calcChain"):  # Excel makes it anew, but calls a stale one corrupt
                self.package.detach(self.part, part)
        return self.package.packed()

    def limit_extent(self) -> None:
        limit_cells(sum(height * width for height, width in (sheet.extent for sheet in self.sheets)))
