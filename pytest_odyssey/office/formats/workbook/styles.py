"""This module reads a workbook's cell styles, and adds copies of them that have another number format.

A style is an `xf` element. It points by number at a font, a fill, a border and a number format, each in its own list.
"""

import copy
from functools import cached_property
from typing import Any

from pytest_odyssey.office.formats.package import SPREADSHEET, OfficePackage, add_child, is_on, local_name

_FIRST_CUSTOM_FORMAT = 164
"""The ids below this are reserved for built-in number formats, which a file does not spell out."""
_ASIAN_DATE_IDS = (*range(27, 32), 34, 35, 36, *range(50, 59))
_ASIAN_FORMATS = dict.fromkeys(_ASIAN_DATE_IDS, "yyyy-mm-dd") | {32: "h:mm", 33: "h:mm:ss"}
"""Stand-ins for the built-in date and time formats of East Asian locales, which openpyxl does not list."""
_FONT_SWITCHES = {"b": "bold", "i": "italics", "u": "underlining", "strike": "striking out"}
_MINIMAL_STYLESHEET = (
    f'<styleSheet xmlns="{SPREADSHEET}"><fonts><font/></fonts><fills><fill><patternFill patternType="none"/></fill>'
    '</fills><borders><border/></borders><cellXfs><xf numFmtId="0"/></cellXfs></styleSheet>'
)


class Styles:
    """These are a workbook's cell styles. A cell names its style by its index."""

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
        return self._formats_by_id.get(int(self._styles[index].get("numFmtId", 0)), "General")

    def look(self, index: int) -> dict[str, Any]:
        """Describe what sets a style apart from plain text, in terms that are the same whichever program wrote it."""
        if index not in self._looks:
            aspects = _describe(self._styles[index]) if 0 <= index < len(self._styles) else {}
            if self.number_format(index) != "General":
                aspects["number format"] = self.number_format(index)
            self._looks[index] = {name: value for name, value in aspects.items() if value}
        return self._looks[index]

    def with_number_format(self, index: int, number_format: str) -> int:
        """Return the index of a style that has this number format, and is otherwise the same as that one."""
        if self.number_format(index) == number_format:
            return index
        if (index, number_format) not in self._variants:
            stylesheet = self._editable_stylesheet()
            original = self._styles[index] if index < len(self._styles) else self._styles[0]
            variant = copy.deepcopy(original)
            variant.set("numFmtId", str(self._format_id(stylesheet, number_format)))
            variant.set("applyNumberFormat", "1")
            self._variants[index, number_format] = self._find_or_add(variant)
        return self._variants[index, number_format]

    def _find_or_add(self, style: Any) -> int:
        content = _content_of(style)
        for index, existing in enumerate(self._styles):
            if _content_of(existing) == content:
                return index
        self._styles[-1].addnext(style)
        self._styles.append(style)
        style.getparent().set("count", str(len(self._styles)))
        return len(self._styles) - 1

    @cached_property
    def _formats_by_id(self) -> dict[int, str]:
        from openpyxl.styles.numbers import BUILTIN_FORMATS

        formats = _ASIAN_FORMATS | BUILTIN_FORMATS
        for custom in self._styles[0].getroottree().iterfind("{*}numFmts/{*}numFmt"):
            formats[int(custom.get("numFmtId"))] = custom.get("formatCode", "")
        return formats

    def _editable_stylesheet(self) -> Any:
        """Touch the stylesheet and return its root. A workbook with no styles is first given a stylesheet."""
        if not self._styles:
            for part in self._package.related(self._book_part, "styles"):
                self._package.detach(self._book_part, part)
            part, _ = self._package.attach(self._book_part, "styles", "styles", _MINIMAL_STYLESHEET.encode())
            self._styles = self._package.xml(part).findall("{*}cellXfs/{*}xf")
        part = self._package.related(self._book_part, "styles")[0]
        self._package.touch(part)
        return self._package.xml(part)

    def _format_id(self, stylesheet: Any, number_format: str) -> int:
        """Return the id of a number format, which is added to the stylesheet if it is new."""
        for format_id, known in self._formats_by_id.items():
            if known == number_format and format_id not in _ASIAN_FORMATS:
                return format_id
        formats = stylesheet.find("{*}numFmts")
        if formats is None:
            formats = add_child(stylesheet, "numFmts")
            stylesheet.insert(0, formats)  # the schema wants this list first
        format_id = max(_FIRST_CUSTOM_FORMAT, max(self._formats_by_id) + 1)
        add_child(formats, "numFmt", numFmtId=str(format_id), formatCode=number_format)
        formats.set("count", str(len(formats)))
        self._formats_by_id[format_id] = number_format
        return format_id


def _describe(style: Any) -> dict[str, Any]:
    """Return a style's font, fill, border and alignment. An aspect that is not set has a false value."""
    aspects: dict[str, Any] = {}
    font = {local_name(setting): setting for setting in _settings_of(style, "font")}
    for tag, aspect in _FONT_SWITCHES.items():
        aspects[aspect] = tag in font and _is_switched_on(font[tag])
    # One program writes a size as 11, and another as 11.0.
    aspects["font"] = [font[tag].get("val", "").removesuffix(".0") for tag in ("name", "sz") if tag in font]
    aspects["text colour"] = _colour(font.get("color"))

    fills = [fill for fill in _settings_of(style, "fill") if fill.get("patternType", "none") != "none"]
    aspects["fill"] = [_colour(fill.find("{*}fgColor")) for fill in fills]
    sides = [side for side in _settings_of(style, "border") if side.get("style", "none") != "none"]
    aspects["border"] = {local_name(side): side.get("style") for side in sides}

    alignment = style.find("{*}alignment")
    if alignment is not None and alignment.get("horizontal") != "general":
        aspects["alignment"] = alignment.get("horizontal")
    return aspects


def _settings_of(style: Any, kind: str) -> list[Any]:
    """Return the children of the font, the fill or the border that a style points at."""
    listed = style.getroottree().findall("{*}" + kind + "s/{*}" + kind)
    index = int(style.get(f"{kind}Id", 0))
    return list(listed[index]) if 0 <= index < len(listed) else []


def _is_switched_on(setting: Any) -> bool:
    if local_name(setting) == "u":  # its value is a kind of line
        return bool(setting.get("val") != "none")
    return is_on(setting.get("val", "1"))


def _colour(element: Any) -> str:
    if element is None:
        return ""
    rgb = element.get("rgb", "")[-6:]  # without the alpha channel, on which programs disagree
    return str(rgb or element.get("theme") or element.get("indexed"))


def _content_of(style: Any) -> list[Any]:
    """Return a value that is equal for styles with the same XML."""
    return [(element.tag, dict(element.attrib)) for element in style.iter()]
