"""A workbook's cell styles."""

import copy
from functools import cached_property
from typing import Any

from pytest_odyssey.office.formats.package import SPREADSHEET, OfficePackage, add_child, is_on

_FIRST_CUSTOM_FORMAT = 164
_ASIAN_FORMATS = dict.fromkeys((*range(27, 32), 34, 35, 36, *range(50, 59)), "yyyy-mm-dd") | {32: "h:mm", 33: "h:mm:ss"}
_BARE = (
    f'<styleSheet xmlns="{SPREADSHEET}"><fonts><font/></fonts><fills><fill><patternFill patternType="none"/></fill>'
    '</fills><borders><border/></borders><cellXfs><xf numFmtId="0"/></cellXfs></styleSheet>'
)


class Styles:
    """A style is known by its index, as a cell gives it."""

    def __init__(self, package: OfficePackage, book_part: str) -> None:
        self._package = package
        self._book_part = book_part
        parts = package.related(book_part, "styles")
        self._styles = package.xml(parts[0]).findall("{*}cellXfs/{*}xf") if parts else []
        self._looks: dict[int, dict[str, Any]] = {}
        self._variants: dict[tuple[int, str], int] = {}

    def number_format(self, index: int) -> str:
        if not 0 <= index < len(self._styles):
            return "General"
        return self._codes.get(int(self._styles[index].get("numFmtId", 0)), "General")

    def look(self, index: int) -> dict[str, Any]:
        """What sets it apart from plain text, alike whichever program wrote it."""
        if index not in self._looks:
            found = self._described(self._styles[index]) if 0 <= index < len(self._styles) else {}
            found["number format"] = self.number_format(index) != "General" and self.number_format(index)
            self._looks[index] = {name: value for name, value in found.items() if value}
        return self._looks[index]

    def with_number_format(self, index: int, code: str) -> int:
        """A style that differs from that one in nothing else."""
        if self.number_format(index) == code:
            return index
        if (index, code) not in self._variants:
            root = self._editable()
            variant = copy.deepcopy(self._styles[index if index < len(self._styles) else 0])
            variant.set("numFmtId", str(self._format_id(root, code)))
            variant.set("applyNumberFormat", "1")
            same = [at for at, style in enumerate(self._styles) if _spelt(style) == _spelt(variant)]
            self._variants[index, code] = same[0] if same else len(self._styles)
            if not same:
                self._styles[-1].addnext(variant)
                self._styles.append(variant)
                variant.getparent().set("count", str(len(self._styles)))
        return self._variants[index, code]

    @cached_property
    def _codes(self) -> dict[int, str]:
        from openpyxl.styles.numbers import BUILTIN_FORMATS

        own = self._styles[0].getroottree().iterfind("{*}numFmts/{*}numFmt")
        return _ASIAN_FORMATS | BUILTIN_FORMATS | {int(one.get("numFmtId")): one.get("formatCode", "") for one in own}

    def _editable(self) -> Any:
        if not self._styles:
            for part in self._package.related(self._book_part, "styles"):
                self._package.detach(self._book_part, part)
            part, _ = self._package.attach(self._book_part, "styles", "styles", _BARE.encode())
            self._styles = self._package.xml(part).findall("{*}cellXfs/{*}xf")
        self._package.touch(self._package.related(self._book_part, "styles")[0])
        return self._styles[0].getroottree().getroot()

    def _format_id(self, root: Any, code: str) -> int:
        for number, known in self._codes.items():
            if known == code and number not in _ASIAN_FORMATS:
                return number
        if (formats := root.find("{*}numFmts")) is None:
            root.insert(0, formats := add_child(root, "numFmts"))
        number = max(_FIRST_CUSTOM_FORMAT, max(self._codes) + 1)
        add_child(formats, "numFmt", numFmtId=str(number), formatCode=code)
        formats.set("count", str(len(formats)))
        self._codes[number] = code
        return number

    def _described(self, style: Any) -> dict[str, Any]:
        def used(kind: str) -> list[Any]:
            index = int(style.get(f"{kind}Id", 0))
            return [
                child for one in style.getroottree().findall(f"{{*}}{kind}s/{{*}}{kind}")[index:][:1] for child in one
            ]

        font = {_name(child): child for child in used("font")}
        switches = {"b": "bold", "i": "italics", "u": "underlining", "strike": "striking out"}
        found: dict[str, Any] = {
            name: tag in font and (tag == "u" or is_on(font[tag].get("val", "1"))) and font[tag].get("val") != "none"
            for tag, name in switches.items()
        }
        found["font"] = [font[tag].get("val", "").removesuffix(".0") for tag in ("name", "sz") if tag in font]
        found["text colour"] = _colour(font.get("color"))
        fills = [fill for fill in used("fill") if fill.get("patternType", "none") != "none"]
        found["fill"] = [_colour(fill.find("{*}fgColor")) for fill in fills]
        found["border"] = {
            _name(side): side.get("style") for side in used("border") if side.get("style", "none") != "none"
        }
        alignment = style.find("{*}alignment")
        found["alignment"] = alignment is not None and alignment.get("horizontal", "").replace("general", "")
        return found


def _name(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def _colour(element: Any) -> str:
    return "" if element is None else str(element.get("rgb", "")[-6:] or element.get("theme") or element.get("indexed"))


def _spelt(style: Any) -> list[Any]:
    return [(element.tag, dict(element.attrib)) for element in style.iter()]
