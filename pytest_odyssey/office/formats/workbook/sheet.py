"""One worksheet's cells, read from its XML and written back into it."""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime
from typing import Any

from pytest_odyssey.office.calculation.model import Formula, Place, SheetModel
from pytest_odyssey.office.calculation.syntax import bounds, column_letters, column_number
from pytest_odyssey.office.calculation.values import Error, Value
from pytest_odyssey.office.formats.package import OfficePackage, add_child, is_on
from pytest_odyssey.office.formats.reading import Unreadable
from pytest_odyssey.office.formats.workbook import formulas
from pytest_odyssey.office.limits import MAX_CELLS

_ERRORS = {error.value: error for error in Error}
_ESCAPE = re.compile(r"_x(?![Dd][89A-Fa-f])([0-9A-Fa-f]{4})_")
_NEEDS_ESCAPE = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_KEEP_SPACES = "{http://www.w3.org/XML/1998/namespace}space"


def cell_name(row: int, column: int) -> str:
    return f"{column_letters(column)}{row}"


def range_name(top: int, left: int, bottom: int, right: int) -> str:
    return cell_name(top, left) + ("" if (top, left) == (bottom, right) else f":{cell_name(bottom, right)}")


def unescaped(text: str) -> str:
    """A workbook spells some characters as _x000D_."""
    return _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text) if "_x" in text else text


def escaped(text: str) -> str:
    return _NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)


def string_in(element: Any) -> str:
    """Its text, without the phonetic guide that Japanese text may carry."""
    pieces = [piece for piece in element.iter("{*}t") if not piece.getparent().tag.endswith("rPh")]
    return unescaped("".join(piece.text or "" for piece in pieces))


def limit_cells(count: int) -> None:
    if count > MAX_CELLS:
        raise Unreadable(f"the sheets would span {count:,} cells, and the limit is {MAX_CELLS:,}")


class XmlSheet:
    """`values` and `formulas` are kept in step with the XML by the methods that change it."""

    def __init__(self, package: OfficePackage, part: str, entry: Any, strings: Sequence[str]) -> None:
        self.package = package
        self.part = part
        self.entry = entry
        self.root = package.xml(part)
        self.data = self.root.find("{*}sheetData")
        self.has_moved_formulas = False
        self._strings = strings
        if self.data is None:
            raise Unreadable(f"its sheet {self.name} has no cells")
        self.read()

    @property
    def name(self) -> str:
        return unescaped(self.entry.get("name"))

    @property
    def is_hidden(self) -> bool:
        return bool(self.entry.get("state", "visible") != "visible")

    @property
    def extent(self) -> tuple[int, int]:
        """From A1 to the last row and column that hold something."""
        places = [*self.values, *self.formulas, *((bottom, right) for _, _, bottom, right in self.arrays)]
        return max((row for row, _ in places), default=0), max((column for _, column in places), default=0)

    @property
    def hidden_rows(self) -> set[int]:
        return {number for number, row in self.rows.items() if is_on(row.get("hidden"))}

    def related(self, kind: str) -> list[str]:
        return self.package.related(self.part, kind)

    def model(self) -> SheetModel:
        hidden, filtered = self.hidden_rows, set()
        for owner in (self.root, *map(self.package.xml, self.related("table"))) if hidden else ():
            for condition in owner.findall("{*}autoFilter/{*}filterColumn")[:1]:
                top, _, bottom, _ = bounds(condition.getparent().get("ref"))
                filtered |= {row for row in hidden if top < row <= bottom}
        return SheetModel(self.name, self.values, self.formulas, hidden, filtered)

    def style(self, place: Place) -> int:
        """That of the cell, or where there is none yet, of its row or its column."""
        if place in self.cells:
            return int(self.cells[place].get("s", 0))
        row = self.rows.get(place[0])
        if row is not None and is_on(row.get("customFormat")):
            return int(row.get("s", 0))
        return next((style for columns, style in self._column_styles if place[1] in columns), 0)

    # Reading.

    def read(self) -> None:
        """Take everything from the XML afresh."""
        self.rows: dict[int, Any] = {}
        self.cells: dict[Place, Any] = {}
        self.values: dict[Place, Value] = {}
        self.formulas: dict[Place, Formula] = {}
        self._sharing: dict[str, list[Place]] = defaultdict(list)
        namespace, number = self.data.tag.removesuffix("sheetData"), 0
        value_tag, formula_tag, string_tag = f"{namespace}v", f"{namespace}f", f"{namespace}is"
        for row in self.data.iterchildren(f"{namespace}row"):
            number, column = int(row.get("r", number + 1)), 0
            self.rows[number], digits = row, str(number)
            for cell in row.iterchildren(f"{namespace}c"):
                letters = cell.get("r", "").removesuffix(digits)
                if number < 1 or (letters and not (letters.isalpha() and len(letters) <= 3)):
                    raise Unreadable(f"its sheet {self.name} has a cell that is out of place in row {number}")
                column = column_number(letters) if letters else column + 1
                place = number, column
                self.cells[place] = cell
                for child in cell:
                    tag = child.tag
                    if tag == value_tag:
                        self._read_value(place, child.text, cell.get("t"))
                    elif tag == string_tag:
                        self.values[place] = string_in(child)
                    elif tag == formula_tag:
                        self._read_formula(place, child)
        self._spread_shared_formulas()
        for place in [place for place, value in self.values.items() if value == "" and place not in self.formulas]:
            del self.values[place]  # empty text that was pasted in shows as an empty cell, and counts as one
        self._has_places = not self.data.xpath("boolean(*[not(@r)]) or boolean(*/*[not(@r)])")
        self.merged = [bounds(merge.get("ref")) for merge in self.root.iterfind("{*}mergeCells/{*}mergeCell")]
        self.arrays = [
            (row, column, row + formula.height - 1, column + formula.width - 1)
            for (row, column), formula in self.formulas.items()
            if formula.height * formula.width > 1
        ]
        spans = [*self.merged, *self.arrays]
        limit_cells(sum((bottom - top + 1) * (right - left + 1) for top, left, bottom, right in spans))
        self._column_styles = [
            (range(int(columns.get("min")), int(columns.get("max")) + 1), int(columns.get("style")))
            for columns in self.root.iterfind("{*}cols/{*}col[@style]")
        ]

    def _read_value(self, place: Place, text: str | None, kind: str | None) -> None:
        if kind == "str":
            self.values[place] = unescaped(text or "")
        elif not text:
            return
        elif kind == "s":
            self.values[place] = self._strings[int(text)]
        elif kind == "b":
            self.values[place] = is_on(text)
        elif kind == "e":
            self.values[place] = _ERRORS.get(text, text)
        elif kind == "d":
            self.values[place] = _serial_of(text, self.entry)
        else:
            self.values[place] = float(text) if math.isfinite(float(text)) else Error.NUMBER

    def _read_formula(self, place: Place, element: Any) -> None:
        kind = element.get("t")
        if kind == "shared":
            self._sharing[element.get("si")].append(place)
        if element.text:
            self.formulas[place] = formula = Formula(f"={element.text}", kind == "array")
            if formula.is_array:
                top, left, bottom, right = bounds(element.get("ref") or cell_name(*place))
                formula.height, formula.width = bottom - top + 1, right - left + 1
                formula.spills = "cm" in element.getparent().attrib

    def _spread_shared_formulas(self) -> None:
        """A file spells out just the first of the formulas that were filled down or across."""
        for places in self._sharing.values():
            first = next((place for place in places if place in self.formulas), None)
            for row, column in places:
                if first and (row, column) not in self.formulas:
                    copy = formulas.copied(self.formulas[first].text, row - first[0], column - first[1])
                    self.formulas[row, column] = Formula(copy)
        if self._sharing:
            self.formulas = dict(sorted(self.formulas.items()))

    # Writing.

    def touch(self) -> None:
        """Whoever changes its XML says so."""
        self.package.touch(self.part)
        if not self._has_places:
            self._spell_out_places()

    def write(self, place: Place, value: Value | Formula, style: int) -> None:
        if value is None and place not in self.cells:
            return
        cell = self._cell(place)
        if place in self.formulas:
            self._unshare(cell.find("{*}f"))
            self.has_moved_formulas = True
            del self.formulas[place]
        self.values.pop(place, None)
        cell.clear(keep_tail=True)
        cell.set("r", cell_name(*place))
        if style:
            cell.set("s", str(style))
        if isinstance(value, Formula):
            marks = {"t": "array", "ref": cell_name(*place)} if value.is_array else {}
            add_child(cell, "f", **marks).text = value.text[1:]
            self.formulas[place] = value
        elif isinstance(value, str):
            cell.set("t", "inlineStr")
            text = add_child(add_child(cell, "is"), "t")
            text.text, self.values[place] = escaped(value), value
            text.set(_KEEP_SPACES, "preserve")
        elif value is not None:
            self._store(place, value)
        elif not style and not self._column_styles and not is_on(cell.getparent().get("customFormat")):
            cell.getparent().remove(self.cells.pop(place))

    def set_style(self, place: Place, style: int) -> None:
        self._cell(place).set("s", str(style))

    def rewrite_formula(self, place: Place, text: str) -> None:
        if text != self.formulas[place].text:
            element = self._cell(place).find("{*}f")
            self._unshare(element)
            element.text, self.formulas[place].text = text[1:], text

    def unshare_formulas(self) -> None:
        for places in list(self._sharing.values()):
            self._unshare(self.cells[places[0]].find("{*}f"))

    def store_results(self, results: Mapping[Place, Value]) -> None:
        for place, value in results.items():
            if _spelt(value) != _spelt(self.values.get(place)):
                self._store(place, value)

    def note_extent(self) -> None:
        """Readers that stream a sheet, as pandas does, stop where this says that it ends."""
        for dimension in (
            self.root.iterfind("{*}dimension") if self.cells and self.package.is_touched(self.part) else ()
        ):
            rows, columns = zip(*self.cells, strict=True)
            dimension.set("ref", range_name(min(rows), min(columns), max(rows), max(columns)))

    def _store(self, place: Place, value: Value) -> None:
        """As a number, or as the result of a formula."""
        cell, (kind, text) = self._cell(place), _spelt(value)
        if isinstance(value, float) and place not in self.formulas and float(text) != value:
            text = repr(value)
        for old in list(cell.iterchildren("{*}v", "{*}is")):
            cell.remove(old)
        cell.attrib.pop("t", None)
        if kind:
            cell.set("t", kind)
        add_child(cell, "v").text = text
        self.values[place] = float(text) if isinstance(value, float) else value

    def _unshare(self, element: Any) -> None:
        """Spell out each formula that shares its text with this one."""
        for place in self._sharing.pop(element.get("si"), ()) if element.get("t") == "shared" else ():
            if place in self.formulas:
                other = self._cell(place).find("{*}f")
                other.attrib.clear()
                other.text = self.formulas[place].text[1:]

    def _cell(self, place: Place) -> Any:
        """For changing. It is made if need be, in its place among the others."""
        self.touch()
        number, column = place
        if number not in self.rows:
            above = next((self.rows[other] for other in range(number - 1, 0, -1) if other in self.rows), None)
            self.rows[number] = row = add_child(self.data, "row", r=str(number))
            self.data.insert(0, row) if above is None else above.addnext(row)
        if place not in self.cells:
            row, style = self.rows[number], self.style(place)
            row.attrib.pop("spans", None)
            left = next((self.cells[number, at] for at in range(column - 1, 0, -1) if (number, at) in self.cells), None)
            self.cells[place] = cell = add_child(row, "c", r=cell_name(*place), **({"s": str(style)} if style else {}))
            row.insert(0, cell) if left is None else left.addnext(cell)
        return self.cells[place]

    def _spell_out_places(self) -> None:
        """A file may leave a place to follow from the one before, which would be wrong once something comes between."""
        for number, row in self.rows.items():
            row.set("r", str(number))
        for place, cell in self.cells.items():
            cell.set("r", cell_name(*place))
        self._has_places = True


def _spelt(value: Value) -> tuple[str, str]:
    """Its type and its text in a file. A number has Excel's 15 digits."""
    if isinstance(value, bool):
        return "b", str(int(value))
    if isinstance(value, float):
        return "", f"{value + 0.0:.15g}"
    if isinstance(value, Error):  # older programs know no #CALC!, and Excel itself stores it as #VALUE!
        return "e", (Error.VALUE if value is Error.EMPTY_ARRAY else value).value
    return ("", "") if value is None else ("str", escaped(value))


def _serial_of(written: str, entry: Any) -> float:
    """Of a date or a time that the file spells as ISO text."""
    from openpyxl.utils.datetime import MAC_EPOCH, WINDOWS_EPOCH, from_ISO8601, to_excel

    settings = entry.getroottree().find("{*}workbookPr")
    epoch: datetime = MAC_EPOCH if settings is not None and is_on(settings.get("date1904")) else WINDOWS_EPOCH
    return float(to_excel(from_ISO8601(written), epoch))  # type: ignore[no-untyped-call]
