"""Every place in a workbook where a formula stands: in cells, names, rules, links, tables and charts."""

from collections.abc import Callable, Iterator
from typing import Any

from pytest_odyssey.office.calculation.model import Place
from pytest_odyssey.office.formats.workbook.book import Book

Rewrite = Callable[[str, str, Place], str]
"""It takes a formula, the sheet that this is on if any, and its cell, or (0, 0) if it is in none."""

RULE_FORMULAS = ("{*}formula", "{*}formula1", "{*}formula2", "{*}f")
_NOWHERE = (0, 0)


def rewrite_formulas(book: Book, rewrite: Rewrite) -> None:
    """A part is touched only if something in it changes."""
    for sheet in book.sheets:
        name = sheet.name
        for place, formula in sheet.formulas.items():
            sheet.rewrite_formula(place, rewrite(formula.text, name, place))
    for part, home, element, attribute in _formulas_outside_cells(book):
        old = element.get(attribute) if attribute else element.text
        if old and (new := rewrite(old, home, _NOWHERE)) != old:
            book.package.touch(part)
            if attribute:
                element.set(attribute, new)
            else:
                element.text = new


def pivot_sources(book: Book) -> Iterator[tuple[str, Any]]:
    """The element that says what each pivot table reads, with its part."""
    for part in book.related("pivotCacheDefinition"):
        for source in book.package.xml(part).iter("{*}worksheetSource"):
            yield part, source


def _formulas_outside_cells(book: Book) -> Iterator[tuple[str, str, Any, str | None]]:
    """Each as its part, its sheet, its element, and the attribute that holds it unless the text does."""
    package = book.package
    for name in book.defined_names:
        yield book.part, "", name, None
    for sheet in book.sheets:
        for section in sheet.root:
            if section is not sheet.data:
                yield from ((sheet.part, sheet.name, one, None) for one in section.iter(*RULE_FORMULAS))
                yield from ((sheet.part, sheet.name, one, "val") for one in section.iter("{*}cfvo"))
                inward = (link for link in section.iter("{*}hyperlink") if not package.target(sheet.part, link))
                yield from ((sheet.part, sheet.name, link, "location") for link in inward)
        for part in sheet.related("table"):
            for element in package.xml(part).iter("{*}calculatedColumnFormula", "{*}totalsRowFormula"):
                yield part, sheet.name, element, None
        for part in sheet.related("ctrlProp"):
            yield from ((part, sheet.name, package.xml(part), name) for name in ("fmlaLink", "fmlaRange"))
    for tab in (*(sheet.part for sheet in book.sheets), *book.related("chartsheet")):
        for drawing in package.related(tab, "drawing"):
            for part in package.related(drawing, "chart") + package.related(drawing, "chartEx"):
                yield from ((part, "", element, None) for element in package.xml(part).iter("{*}f"))
