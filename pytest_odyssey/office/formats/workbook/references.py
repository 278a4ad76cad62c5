"""This module finds every formula of a workbook: in cells, names, rules, links, tables, controls and charts.

A part is one file in the workbook's zip archive, and `touch` marks it as changed so that it is saved.
"""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from pytest_odyssey.office.calculation.model import Place
from pytest_odyssey.office.formats.package import OfficePackage
from pytest_odyssey.office.formats.workbook.book import Book
from pytest_odyssey.office.formats.workbook.sheet import XmlSheet

Rewrite = Callable[[str, str, Place], str]
"""A rewrite takes a formula, its sheet (or "") and its cell (or `_NOWHERE`), and returns the new formula."""

RULE_FORMULAS = ("{*}formula", "{*}formula1", "{*}formula2", "{*}f")
"""The tags under which validations, conditional formats and sparklines keep their formulas."""
_NOWHERE = (0, 0)


class _StoredFormula(NamedTuple):
    """This says where a formula that is not in a cell is stored."""

    part: str
    sheet: str
    element: Any
    attribute: str | None = None
    """The attribute that holds the formula, or None if the element's text does."""


def rewrite_formulas(book: Book, rewrite: Rewrite) -> None:
    """Apply a rewrite to every formula. A part of the file is touched only if something in it changes."""
    for sheet in book.sheets:
        name = sheet.name
        for place, formula in sheet.formulas.items():
            sheet.rewrite_formula(place, rewrite(formula.text, name, place))

    for part, sheet_name, element, attribute in _formulas_outside_cells(book):
        old = element.get(attribute) if attribute else element.text
        if not old:
            continue
        new = rewrite(old, sheet_name, _NOWHERE)
        if new == old:
            continue
        book.package.touch(part)
        if attribute:
            element.set(attribute, new)
        else:
            element.text = new


def pivot_sources(book: Book) -> Iterator[tuple[str, Any]]:
    """Yield, for each pivot table's source, the name of its part and the element that says which cells it reads."""
    for part in book.related("pivotCacheDefinition"):
        for source in book.package.xml(part).iter("{*}worksheetSource"):
            yield part, source


def _formulas_outside_cells(book: Book) -> Iterator[_StoredFormula]:
    for name in book.defined_names:
        yield _StoredFormula(book.part, "", name)
    for sheet in book.sheets:
        yield from _formulas_of_sheet(sheet)
    tabs = [sheet.part for sheet in book.sheets] + book.related("chartsheet")
    for tab in tabs:
        for drawing in book.package.related(tab, "drawing"):
            for chart in charts_in(book.package, drawing):
                for element in book.package.xml(chart).iter("{*}f"):
                    yield _StoredFormula(chart, "", element)


def _formulas_of_sheet(sheet: XmlSheet) -> Iterator[_StoredFormula]:
    package = sheet.package
    for element in sheet.elements_outside_cells(*RULE_FORMULAS):
        yield _StoredFormula(sheet.part, sheet.name, element)
    for threshold in sheet.elements_outside_cells("{*}cfvo"):  # of a colour scale, a data bar or an icon set
        yield _StoredFormula(sheet.part, sheet.name, threshold, "val")
    for link in sheet.elements_outside_cells("{*}hyperlink"):
        if not package.target(sheet.part, link):  # it leads to a place in this workbook
            yield _StoredFormula(sheet.part, sheet.name, link, "location")
    for table in sheet.related("table"):
        for element in package.xml(table).iter("{*}calculatedColumnFormula", "{*}totalsRowFormula"):
            yield _StoredFormula(table, sheet.name, element)
    for control in sheet.related("ctrlProp"):  # a form control is linked to a cell, and may list a range
        yield _StoredFormula(control, sheet.name, package.xml(control), "fmlaLink")
        yield _StoredFormula(control, sheet.name, package.xml(control), "fmlaRange")


def charts_in(package: OfficePackage, drawing: str) -> list[str]:
    """Return the parts of a drawing's charts. Those of the kinds that Excel 2016 added are linked as chartEx."""
    return package.related(drawing, "chart") + package.related(drawing, "chartEx")
