"""This module reads one worksheet's cells from its XML, and writes them back into it.

A cell is a `c` element in a `row`. Its attributes are `r` for its address, `s` for its style and `t` for its type. Its
children are `f` for a formula, `v` for a value, and `is` for text that is stored in the cell itself. A `Place`
is a cell's row and column, counted from 1.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from pytest_odyssey.office.calculation.addresses import bounds, cell_name, column_number, range_name
from pytest_odyssey.office.calculation.model import Formula, Place, SheetModel
from pytest_odyssey.office.calculation.values import ERRORS_BY_TEXT, Error, Value
from pytest_odyssey.office.formats.package import OfficePackage, add_child, is_on
from pytest_odyssey.office.formats.reading import Unreadable
from pytest_odyssey.office.formats.workbook import formulas
from pytest_odyssey.office.formats.workbook.dates import serial_of_iso
from pytest_odyssey.office.formats.workbook.strings import escaped, string_in, unescaped
from pytest_odyssey.office.limits import MAX_CELLS

Span = tuple[int, int, int, int]
"""The top, left, bottom and right of a range."""

_MAX_COLUMN_LETTERS = 3
_KEEP_SPACES = "{http://www.w3.org/XML/1998/namespace}space"


def limit_cells(count: int) -> None:
    if count > MAX_CELLS:
        raise Unreadable(f"the sheets would span {count:,} cells, and the limit is {MAX_CELLS:,}")


def limit_spans(spans: Iterable[Span]) -> None:
    limit_cells(sum((bottom - top + 1) * (right - left + 1) for top, left, bottom, right in spans))


class XmlSheet:
    """A sheet is one open worksheet. The methods that change its XML keep `values` and `formulas` in step."""

    rows: dict[int, Any]
    """The `row` elements, by their number."""
    cells: dict[Place, Any]
    """The `c` elements."""
    values: dict[Place, Value]
    formulas: dict[Place, Formula]
    merged: list[Span]
    arrays: list[Span]
    """The ranges of several cells that array formulas fill."""

    def __init__(
        self, package: OfficePackage, part: str, entry: Any, shared_strings: Sequence[str], counts_from_1904: bool
    ) -> None:
        self.package = package
        self.part = part
        self.entry = entry
        """The element that lists this sheet in the workbook."""
        self.root = package.xml(part)
        self.data = self.root.find("{*}sheetData")
        self.has_moved_formulas = False
        """Whether formulas may have moved or gone, so that Excel's list of the cells with formulas is out of date."""
        self._shared_strings = shared_strings
        self._counts_from_1904 = counts_from_1904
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
        """The last row and the last column that hold something."""
        array_corners = [(bottom, right) for _, _, bottom, right in self.arrays]
        places = [*self.values, *self.formulas, *array_corners]
        last_row = max((row for row, _ in places), default=0)
        last_column = max((column for _, column in places), default=0)
        return last_row, last_column

    @property
    def hidden_rows(self) -> set[int]:
        return {number for number, row in self.rows.items() if is_on(row.get("hidden"))}

    def related(self, kind: str) -> list[str]:
        return self.package.related(self.part, kind)

    def elements_outside_cells(self, *tags: str) -> list[Any]:
        """Return the sheet's elements with those tags, without searching through its cells."""
        elements = []
        for section in self.root:
            if section is not self.data:
                elements += section.iter(*tags)
        return elements

    def model(self) -> SheetModel:
        hidden = self.hidden_rows
        filtered = self._filtered_rows(hidden) if hidden else set()
        return SheetModel(self.name, self.values, self.formulas, hidden, filtered)

    def _filtered_rows(self, hidden: set[int]) -> set[int]:
        """Return the hidden rows that lie under a filter with a condition. A file does not say why a row is hidden."""
        tables = [self.package.xml(part) for part in self.related("table")]
        filtered = set()
        for owner in [self.root, *tables]:
            condition = owner.find("{*}autoFilter/{*}filterColumn")
            if condition is not None:
                header, _, bottom, _ = bounds(condition.getparent().get("ref"))
                filtered |= {row for row in hidden if header < row <= bottom}
        return filtered

    def style(self, place: Place) -> int:
        """Return the index of a cell's style. Where there is no cell yet, it is that of the row or the column."""
        if place in self.cells:
            return int(self.cells[place].get("s", 0))
        row_number, column = place
        row = self.rows.get(row_number)
        if row is not None and is_on(row.get("customFormat")):
            return int(row.get("s", 0))
        for columns, style in self._column_styles:
            if column in columns:
                return style
        return 0

    # Reading.

    def read(self) -> None:
        """Take everything from the XML afresh."""
        self.rows = {}
        self.cells = {}
        self.values = {}
        self.formulas = {}
        self._shared_formulas: dict[str, list[Place]] = defaultdict(list)
        self._read_cells()
        self._expand_shared_formulas()

        # Empty text that was pasted in shows as an empty cell, and counts as one.
        empty = [place for place, value in self.values.items() if value == "" and place not in self.formulas]
        for place in empty:
            del self.values[place]

        self._has_addresses = not self.data.xpath("boolean(*[not(@r)]) or boolean(*/*[not(@r)])")
        self.merged = [bounds(merge.get("ref")) for merge in self.root.iterfind("{*}mergeCells/{*}mergeCell")]
        self.arrays = []
        for (row, column), formula in self.formulas.items():
            if formula.height * formula.width > 1:
                self.arrays.append((row, column, row + formula.height - 1, column + formula.width - 1))
        limit_spans(self.merged + self.arrays)

        self._column_styles: list[tuple[range, int]] = []
        for element in self.root.iterfind("{*}cols/{*}col[@style]"):
            columns = range(int(element.get("min")), int(element.get("max")) + 1)
            self._column_styles.append((columns, int(element.get("style"))))

    def _read_cells(self) -> None:
        """Read every row and cell. One that has no address follows the one before it."""
        namespace = self.data.tag.removesuffix("sheetData")
        value_tag, formula_tag, string_tag = f"{namespace}v", f"{namespace}f", f"{namespace}is"
        row_number = 0
        for row in self.data.iterchildren(f"{namespace}row"):
            row_number = int(row.get("r", row_number + 1))
            self.rows[row_number] = row
            digits = str(row_number)
            column = 0
            for cell in row.iterchildren(f"{namespace}c"):
                letters = cell.get("r", "").removesuffix(digits)
                is_in_its_row = not letters or (letters.isalpha() and len(letters) <= _MAX_COLUMN_LETTERS)
                if row_number < 1 or not is_in_its_row:
                    raise Unreadable(f"its sheet {self.name} has a cell that is out of place in row {row_number}")
                column = column_number(letters) if letters else column + 1
                place = row_number, column
                self.cells[place] = cell
                for child in cell:
                    tag = child.tag
                    if tag == value_tag:
                        self._read_value(place, child.text, cell.get("t"))
                    elif tag == string_tag:
                        self.values[place] = string_in(child)
                    elif tag == formula_tag:
                        self._read_formula(place, child)

    def _read_value(self, place: Place, text: str | None, cell_type: str | None) -> None:
        if cell_type == "str":  # text that a formula gave
            self.values[place] = unescaped(text or "")
        elif not text:
            return
        elif cell_type == "s":
            self.values[place] = self._shared_strings[int(text)]
        elif cell_type == "b":
            self.values[place] = is_on(text)
        elif cell_type == "e":
            self.values[place] = ERRORS_BY_TEXT.get(text, text)
        elif cell_type == "d":
            self.values[place] = serial_of_iso(text, from_1904=self._counts_from_1904)
        else:
            number = float(text)
            self.values[place] = number if math.isfinite(number) else Error.NUMBER

    def _read_formula(self, place: Place, element: Any) -> None:
        formula_type = element.get("t")
        if formula_type == "shared":
            self._shared_formulas[element.get("si")].append(place)  # `si` numbers the groups that share a formula
        if not element.text:
            return
        formula = Formula(f"={element.text}", is_array=formula_type == "array")
        if formula.is_array:
            top, left, bottom, right = bounds(element.get("ref") or cell_name(*place))
            formula.height = bottom - top + 1
            formula.width = right - left + 1
            formula.spills = "cm" in element.getparent().attrib  # cell metadata, which marks a dynamic array
        self.formulas[place] = formula

    def _expand_shared_formulas(self) -> None:
        """Work out the text of formulas that were filled down or across. A file spells out only the first of them."""
        for places in self._shared_formulas.values():
            spelled_out = [place for place in places if place in self.formulas]
            if not spelled_out:
                continue
            first_row, first_column = spelled_out[0]
            text = self.formulas[first_row, first_column].text
            for row, column in places:
                if (row, column) not in self.formulas:
                    self.formulas[row, column] = Formula(formulas.copied(text, row - first_row, column - first_column))
        if self._shared_formulas:
            self.formulas = dict(sorted(self.formulas.items()))

    # Writing.

    def touch(self) -> None:
        """Mark the sheet as changed, so that it is saved. Call this before changing its XML."""
        self.package.touch(self.part)
        if not self._has_addresses:
            self._spell_out_addresses()

    def write(self, place: Place, value: Value | Formula, style: int) -> None:
        """Replace a cell's content and style. None empties it."""
        if value is None and place not in self.cells:
            return
        cell = self._editable_cell(place)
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
            attributes = {"t": "array", "ref": cell_name(*place)} if value.is_array else {}
            add_child(cell, "f", **attributes).text = value.text.removeprefix("=")
            self.formulas[place] = value
        elif isinstance(value, str):
            cell.set("t", "inlineStr")
            text = add_child(add_child(cell, "is"), "t")
            text.text = escaped(value)
            text.set(_KEEP_SPACES, "preserve")
            self.values[place] = value
        elif value is not None:
            self._store_value(place, value)
        elif not style:
            # An empty, plain cell can go, unless its place would then take on the style of its row or its column.
            row = cell.getparent()
            if not self._column_styles and not is_on(row.get("customFormat")):
                row.remove(self.cells.pop(place))

    def set_style(self, place: Place, style: int) -> None:
        self._editable_cell(place).set("s", str(style))

    def rewrite_formula(self, place: Place, text: str) -> None:
        """Change a formula's text, and keep its stored value and whether it is an array formula."""
        if text != self.formulas[place].text:
            element = self._editable_cell(place).find("{*}f")
            self._unshare(element)
            element.text = text.removeprefix("=")
            self.formulas[place].text = text

    def unshare_formulas(self) -> None:
        """Spell out every shared formula, which must be done before rows move."""
        for places in list(self._shared_formulas.values()):
            self._unshare(self.cells[places[0]].find("{*}f"))

    def store_results(self, results: Mapping[Place, Value]) -> None:
        """Store the formulas' results. The sheet is touched only if one differs from what the file has."""
        for place, value in results.items():
            if _type_and_text(value) != _type_and_text(self.values.get(place)):
                self._store_value(place, value)

    def note_extent(self) -> None:
        """Update the `dimension` of a changed sheet. Readers that stream it, as pandas does, stop where that says."""
        if not self.cells or not self.package.is_touched(self.part):
            return
        for dimension in self.root.iterfind("{*}dimension"):
            rows, columns = zip(*self.cells, strict=True)
            dimension.set("ref", range_name(min(rows), min(columns), max(rows), max(columns)))

    def _store_value(self, place: Place, value: Value) -> None:
        """Put a number, a boolean or the result of a formula in the cell's `v` element."""
        cell = self._editable_cell(place)
        cell_type, text = _type_and_text(value)
        if isinstance(value, float) and place not in self.formulas and float(text) != value:
            text = repr(value)  # a number that was typed keeps all its digits
        for old in list(cell.iterchildren("{*}v", "{*}is")):
            cell.remove(old)
        cell.attrib.pop("t", None)
        if cell_type:
            cell.set("t", cell_type)
        add_child(cell, "v").text = text
        self.values[place] = float(text) if isinstance(value, float) else value

    def _unshare(self, element: Any) -> None:
        """Spell out each formula that shares its text with this `f` element."""
        if element.get("t") != "shared":
            return
        for place in self._shared_formulas.pop(element.get("si"), ()):
            if place in self.formulas:
                sharer = self._editable_cell(place).find("{*}f")
                sharer.attrib.clear()
                sharer.text = self.formulas[place].text.removeprefix("=")

    def _editable_cell(self, place: Place) -> Any:
        """Touch the sheet and return a cell's element, which is made if need be."""
        self.touch()
        if place not in self.cells:
            row_number, column = place
            if row_number not in self.rows:
                self._add_row(row_number)
            self._add_cell(row_number, column)
        return self.cells[place]

    # Excel needs rows, and the cells in each, to be in order. So a new one goes after the nearest before it.

    def _add_row(self, number: int) -> None:
        row = add_child(self.data, "row", r=str(number))
        self.rows[number] = row
        for above in range(number - 1, 0, -1):
            if above in self.rows:
                self.rows[above].addnext(row)
                return
        self.data.insert(0, row)

    def _add_cell(self, row_number: int, column: int) -> None:
        row = self.rows[row_number]
        row.attrib.pop("spans", None)  # an optional note of which columns the row uses
        cell = add_child(row, "c", r=cell_name(row_number, column))
        if style := self.style((row_number, column)):
            cell.set("s", str(style))
        self.cells[row_number, column] = cell
        for left in range(column - 1, 0, -1):
            if (row_number, left) in self.cells:
                self.cells[row_number, left].addnext(cell)
                return
        row.insert(0, cell)

    def _spell_out_addresses(self) -> None:
        """Give every row and cell its address. One without would seem to move when another is put before it."""
        for number, row in self.rows.items():
            row.set("r", str(number))
        for place, cell in self.cells.items():
            cell.set("r", cell_name(*place))
        self._has_addresses = True


def _type_and_text(value: Value) -> tuple[str, str]:
    """Return the `t` attribute and the `v` text that a file has for a value. A number has Excel's 15 digits."""
    if isinstance(value, bool):
        return "b", "1" if value else "0"
    if isinstance(value, float):
        return "", f"{value + 0.0:.15g}"  # adding 0.0 turns -0.0 into 0.0
    if value is Error.EMPTY_ARRAY:  # older programs know no #CALC!, and Excel itself stores it as #VALUE!
        return "e", Error.VALUE.value
    if isinstance(value, Error):
        return "e", value.value
    if value is None:
        return "", ""
    return "str", escaped(value)
