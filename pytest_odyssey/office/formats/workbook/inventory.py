"""All that a workbook holds besides its cells' values: for the agent to be told, and for the damage check."""

import hashlib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from pytest_odyssey.office.calculation.model import Place
from pytest_odyssey.office.calculation.syntax import bounds, column_letters
from pytest_odyssey.office.formats.package import OfficePackage, drawn_text, is_on
from pytest_odyssey.office.formats.workbook.book import Book
from pytest_odyssey.office.formats.workbook.references import RULE_FORMULAS
from pytest_odyssey.office.formats.workbook.sheet import XmlSheet, range_name, string_in, unescaped

_HEADER_CODES = re.compile(r'&(?:"[^"]*"|K[0-9A-Fa-f+-]{6}|\d+|[BIUESXYOHG])')


@dataclass(frozen=True)
class Feature:
    sheet: str
    """Empty for one of the whole workbook."""
    kind: str
    text: str = ""
    """What it says or does. It is alike whichever program saved the file."""
    cells: str = ""
    """Where it is, or what it reads. That changes when rows move."""
    fingerprint: str = ""

    def __str__(self) -> str:
        return f"{self.kind} {self.cells}".strip() + (f": {' '.join(self.text.split())}" if self.text else "")


def features(book: Book) -> Iterator[Feature]:
    for name in book.defined_names:
        if not name.get("name").startswith("_xl"):
            yield Feature(book.scope_of(name), f"name {name.get('name')}", cells=f"= {name.text}")
    for entry in book.entries:
        name, part = unescaped(entry.get("name")), book.package.target(book.part, entry)
        if entry.get("state", "visible") != "visible":
            yield Feature("", "hidden sheet", name)
        if part in book.related("chartsheet"):
            yield from _drawn(book.package, part, "")
    for kind, what in (("vbaProject", "macros, which are not run"), ("externalLink", "link to another workbook")):
        yield from (Feature("", what) for _ in book.related(kind))
    for sheet in book.sheets:
        yield from _laid_out(sheet)
        yield from _ruled(book, sheet)
        yield from _drawn(book.package, sheet.part, sheet.name)


def cell_notes(book: Book, sheet: XmlSheet) -> dict[Place, dict[str, str]]:
    """The comment and the link of each cell that has one."""
    package = book.package
    notes: dict[Place, dict[str, str]] = {}
    threads: dict[str, list[str]] = {}
    for part in sheet.related("threadedComment"):
        for reply in package.xml(part).iter("{*}threadedComment"):
            threads.setdefault(reply.get("ref"), []).append(reply.findtext("{*}text", ""))
    comments = [comment for part in sheet.related("comments") for comment in package.xml(part).iter("{*}comment")]
    texts = {comment.get("ref"): string_in(comment) for comment in comments}
    for cell, text in (texts | {cell: " / ".join(replies) for cell, replies in threads.items()}).items():
        notes.setdefault(bounds(cell)[:2], {})["comment"] = " ".join(text.split())
    for link in sheet.root.iterfind("{*}hyperlinks/{*}hyperlink"):
        target = "#".join(filter(None, [package.target(sheet.part, link), link.get("location")]))
        notes.setdefault(bounds(link.get("ref"))[:2], {})["link"] = target
    return notes


def _laid_out(sheet: XmlSheet) -> Iterator[Feature]:
    root, name = sheet.root, sheet.name
    if sheet.merged:
        yield Feature(name, "merged cells", cells=", ".join(range_name(*span) for span in sorted(sheet.merged)))
    if hidden := sheet.hidden_rows:
        yield Feature(name, "hidden rows", cells=", ".join(map(str, sorted(hidden))))
    for columns in root.iterfind("{*}cols/{*}col[@hidden]"):
        if is_on(columns.get("hidden")):
            ends = dict.fromkeys(column_letters(int(columns.get(end))) for end in ("min", "max"))
            yield Feature(name, "hidden columns", ":".join(ends))
    for pane in root.iterfind("{*}sheetViews/{*}sheetView/{*}pane[@state='frozen']"):
        yield Feature(name, "frozen panes", fingerprint=str([float(pane.get(end, 0)) for end in ("xSplit", "ySplit")]))
    if any(is_on(protection.get("sheet")) for protection in root.iterfind("{*}sheetProtection")):
        yield Feature(name, "protection")
    for margin in root.iterfind("{*}headerFooter/*"):
        if text := re.sub("&[LCR]", " ", _HEADER_CODES.sub("", unescaped(margin.text or ""))).strip():
            yield Feature(name, "page header" if "Header" in margin.tag else "page footer", " ".join(text.split()))


def _ruled(book: Book, sheet: XmlSheet) -> Iterator[Feature]:
    name = sheet.name
    for section in sheet.root:
        if section is sheet.data:
            continue
        for rule in section.iter("{*}dataValidation"):
            yield Feature(name, "validation", _rule_in_words(rule), _ranges(rule))
        for rule in section.iter("{*}cfRule"):
            yield Feature(name, "conditional format", _rule_in_words(rule), _ranges(rule.getparent()))
        for line in section.iter("{*}sparkline"):
            yield Feature(name, "sparkline", cells=f"{_ranges(line)} of {line.findtext('{*}f')}")
    for found in sheet.root.iterfind("{*}autoFilter"):
        yield Feature(name, "filter", cells=found.get("ref", ""))
    for part in sheet.related("table"):
        table = book.package.xml(part)
        yield Feature(name, f"table {table.get('displayName')}", cells=table.get("ref"))
    for part in sheet.related("pivotTable"):
        cells = book.package.xml(part).find("{*}location").get("ref")
        yield Feature(name, "pivot table", "shown as it was last refreshed", cells)
    for kind, what in (("oleObject", "embedded object"), ("package", "embedded object"), ("ctrlProp", "form control")):
        yield from (Feature(name, what, "not shown") for _ in sheet.related(kind))


def _ranges(rule: Any) -> str:
    return " ".join(sorted((rule.get("sqref") or rule.findtext("{*}sqref", "")).split()))


def _rule_in_words(rule: Any) -> str:
    kind = rule.get("type", "none")
    compares = kind not in ("list", "custom", "expression", "none", "colorScale", "dataBar", "iconSet")
    operands = [formula.text for formula in rule.iter(*RULE_FORMULAS) if (formula.text or "").strip()]
    operator = rule.get("operator", "between" if "dataValidation" in rule.tag else "") if compares else ""
    words = [kind, operator, " and ".join(operands[: 2 if "etween" in operator else 1]), rule.get("prompt")]
    return " ".join(filter(None, words))


def _drawn(package: OfficePackage, tab: str, sheet: str) -> Iterator[Feature]:
    shown = {package.target(tab, element) for element in package.xml(tab).iterfind("{*}drawing")}
    for drawing in sorted(shown.intersection(package.parts)):
        for part in package.related(drawing, "chart") + package.related(drawing, "chartEx"):
            chart = package.xml(part)
            read = ", ".join(str(formula.text).replace("$", "").replace("'", "") for formula in chart.iter("{*}f"))
            yield Feature(sheet, "chart", drawn_text(chart), read and f"of {read}")
        for part in package.related(drawing, "image"):
            yield Feature(sheet, "picture", "not shown", fingerprint=hashlib.sha256(package.parts[part]).hexdigest())
        for shape in package.xml(drawing).iter("{*}sp", "{*}cxnSp"):
            yield Feature(sheet, "shape", drawn_text(shape))
        for part in package.related(drawing, "diagramData"):
            yield Feature(sheet, "diagram", drawn_text(package.xml(part)))
