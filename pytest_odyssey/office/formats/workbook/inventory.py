"""This module lists what a workbook holds besides its cells' values, to tell the agent and to check for damage.

Damage is a change that the task did not ask for. A part is one file in the workbook's zip archive.
"""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pytest_odyssey.office.calculation.addresses import column_letters, first_cell, range_name
from pytest_odyssey.office.calculation.model import Place
from pytest_odyssey.office.formats.package import OfficePackage, drawn_text, is_on
from pytest_odyssey.office.formats.workbook.book import Book
from pytest_odyssey.office.formats.workbook.references import RULE_FORMULAS, charts_in
from pytest_odyssey.office.formats.workbook.sheet import XmlSheet
from pytest_odyssey.office.formats.workbook.strings import string_in, unescaped

_HEADER_FORMATTING = re.compile(r'&(?:"[^"]*"|K[0-9A-Fa-f+-]{6}|\d+|[BIUESXYOHG])')
"""A code in a page header or footer that sets a font (&"Arial"), a colour (&KFF0000), a size (&12) or a style (&B)."""
_HEADER_SECTION = re.compile("&[LCR]")
"""The code that starts the left, centre or right part of a page header or footer."""
_RULES_WITHOUT_OPERATOR = ("list", "custom", "expression", "none", "colorScale", "dataBar", "iconSet")
# What the agent is told of a linked part, by the kind of its link.
_WORKBOOK_ATTACHMENTS = {"vbaProject": "macros, which are not run", "externalLink": "link to another workbook"}
_SHEET_ATTACHMENTS = {"oleObject": "embedded object", "package": "embedded object", "ctrlProp": "form control"}


@dataclass(frozen=True)
class Feature:
    """A feature is anything in a workbook that is not a cell: a chart, a rule, a defined name, a hidden row."""

    sheet: str
    """Empty for a feature of the whole workbook."""
    kind: str
    text: str = ""
    """What it says or does. This is the same whichever program saved the file."""
    cells: str = ""
    """Where it is, or what it reads. This changes when rows move."""
    fingerprint: str = ""
    """What else must stay the same for it to be undamaged. This is not shown."""

    def __str__(self) -> str:
        title = f"{self.kind} {self.cells}".strip()
        return f"{title}: {_one_line(self.text)}" if self.text else title


def features(book: Book) -> Iterator[Feature]:
    """Yield the features of the whole workbook, and then those of each sheet."""
    for name in book.defined_names:
        if not name.get("name").startswith("_xl"):  # Excel's own names, such as that of the print area
            yield Feature(book.scope_of(name), f"name {name.get('name')}", cells=f"= {name.text}")
    for entry in book.entries:
        if entry.get("state", "visible") != "visible":
            yield Feature("", "hidden sheet", unescaped(entry.get("name")))
        part = book.package.target(book.part, entry)
        if part in book.related("chartsheet"):
            yield from _drawings(book.package, part, sheet="")
    for link_kind, kind in _WORKBOOK_ATTACHMENTS.items():
        for _ in book.related(link_kind):
            yield Feature("", kind)
    for sheet in book.sheets:
        yield from _layout(sheet)
        yield from _rules(sheet)
        yield from _tables_and_objects(sheet)
        yield from _drawings(book.package, sheet.part, sheet.name)


def cell_notes(sheet: XmlSheet) -> dict[Place, dict[str, str]]:
    """Return the "comment" and the "link" of each cell that has either."""
    notes: dict[Place, dict[str, str]] = {}
    for cell, text in _comments(sheet).items():
        notes.setdefault(first_cell(cell), {})["comment"] = _one_line(text)
    for link in sheet.root.iterfind("{*}hyperlinks/{*}hyperlink"):
        address = sheet.package.target(sheet.part, link)
        target = "#".join(piece for piece in (address, link.get("location")) if piece)
        notes.setdefault(first_cell(link.get("ref")), {})["link"] = target
    return notes


def _comments(sheet: XmlSheet) -> dict[str, str]:
    """Return the comments by their cell's address. A thread replaces the plain comment that Excel stores beside it."""
    comments = {}
    for part in sheet.related("comments"):
        for comment in sheet.package.xml(part).iter("{*}comment"):
            comments[comment.get("ref")] = string_in(comment)
    threads: dict[str, list[str]] = {}
    for part in sheet.related("threadedComment"):
        for reply in sheet.package.xml(part).iter("{*}threadedComment"):
            threads.setdefault(reply.get("ref"), []).append(reply.findtext("{*}text", ""))
    for cell, replies in threads.items():
        comments[cell] = " / ".join(replies)
    return comments


def _layout(sheet: XmlSheet) -> Iterator[Feature]:
    root = sheet.root
    if sheet.merged:
        yield Feature(sheet.name, "merged cells", cells=", ".join(range_name(*span) for span in sorted(sheet.merged)))
    if hidden := sheet.hidden_rows:
        yield Feature(sheet.name, "hidden rows", cells=", ".join(map(str, sorted(hidden))))
    for columns in root.iterfind("{*}cols/{*}col[@hidden]"):
        if is_on(columns.get("hidden")):
            first = column_letters(int(columns.get("min")))
            last = column_letters(int(columns.get("max")))
            yield Feature(sheet.name, "hidden columns", first if first == last else f"{first}:{last}")
    for pane in root.iterfind("{*}sheetViews/{*}sheetView/{*}pane[@state='frozen']"):
        frozen_columns_and_rows = [float(pane.get("xSplit", 0)), float(pane.get("ySplit", 0))]
        yield Feature(sheet.name, "frozen panes", fingerprint=str(frozen_columns_and_rows))
    if any(is_on(protection.get("sheet")) for protection in root.iterfind("{*}sheetProtection")):
        yield Feature(sheet.name, "protection")
    for margin in root.iterfind("{*}headerFooter/*"):
        unformatted = _HEADER_FORMATTING.sub("", unescaped(margin.text or ""))
        if text := _one_line(_HEADER_SECTION.sub(" ", unformatted)):
            yield Feature(sheet.name, "page header" if "Header" in margin.tag else "page footer", text)


def _rules(sheet: XmlSheet) -> Iterator[Feature]:
    for section in sheet.root:
        if section is sheet.data:
            continue
        for rule in section.iter("{*}dataValidation"):
            yield Feature(sheet.name, "validation", _rule_in_words(rule), _ranges(rule))
        for rule in section.iter("{*}cfRule"):
            yield Feature(sheet.name, "conditional format", _rule_in_words(rule), _ranges(rule.getparent()))
        for line in section.iter("{*}sparkline"):
            yield Feature(sheet.name, "sparkline", cells=f"{_ranges(line)} of {line.findtext('{*}f')}")
    for auto_filter in sheet.root.iterfind("{*}autoFilter"):
        yield Feature(sheet.name, "filter", cells=auto_filter.get("ref", ""))


def _ranges(rule: Any) -> str:
    """Return the ranges that a rule covers, in an order that does not depend on the program that saved it."""
    ranges = rule.get("sqref") or rule.findtext("{*}sqref", "")
    return " ".join(sorted(ranges.split()))


def _rule_in_words(rule: Any) -> str:
    """Describe a validation or a conditional format, as in "whole between 1 and 5"."""
    kind = rule.get("type", "none")
    if kind in _RULES_WITHOUT_OPERATOR:
        operator = ""
    elif "dataValidation" in rule.tag:
        operator = rule.get("operator", "between")
    else:
        operator = rule.get("operator", "")
    # Some programs store a second operand even where the operator takes only one.
    operand_count = 2 if operator in ("between", "notBetween") else 1
    operands = [formula.text for formula in rule.iter(*RULE_FORMULAS) if (formula.text or "").strip()]
    words = [kind, operator, " and ".join(operands[:operand_count]), rule.get("prompt")]
    return " ".join(word for word in words if word)


def _tables_and_objects(sheet: XmlSheet) -> Iterator[Feature]:
    for part in sheet.related("table"):
        table = sheet.package.xml(part)
        yield Feature(sheet.name, f"table {table.get('displayName')}", cells=table.get("ref"))
    for part in sheet.related("pivotTable"):
        cells = sheet.package.xml(part).find("{*}location").get("ref")
        yield Feature(sheet.name, "pivot table", "shown as it was last refreshed", cells)
    for link_kind, kind in _SHEET_ATTACHMENTS.items():
        for _ in sheet.related(link_kind):
            yield Feature(sheet.name, kind, "not shown")


def _drawings(package: OfficePackage, tab_part: str, sheet: str) -> Iterator[Feature]:
    """Yield the charts, pictures, shapes and diagrams on a worksheet or a chart sheet."""
    drawings = {package.target(tab_part, element) for element in package.xml(tab_part).iterfind("{*}drawing")}
    for drawing in sorted(drawings.intersection(package.parts)):
        for part in charts_in(package, drawing):
            chart = package.xml(part)
            sources = ", ".join(str(formula.text) for formula in chart.iter("{*}f"))
            sources = sources.replace("$", "").replace("'", "")
            yield Feature(sheet, "chart", drawn_text(chart), f"of {sources}" if sources else "")
        for part in package.related(drawing, "image"):
            yield Feature(sheet, "picture", "not shown", fingerprint=hashlib.sha256(package.parts[part]).hexdigest())
        for shape in package.xml(drawing).iter("{*}sp", "{*}cxnSp"):  # shapes, and the lines that connect them
            yield Feature(sheet, "shape", drawn_text(shape))
        for part in package.related(drawing, "diagramData"):
            yield Feature(sheet, "diagram", drawn_text(package.xml(part)))


def _one_line(text: str) -> str:
    return " ".join(text.split())
