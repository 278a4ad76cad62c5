"""The numbers and bullets of lists, which Word works out and the text does not hold."""

import re
from typing import Any

from pytest_odyssey.office.formats.document.text import W, is_set, setting

BULLET = "•"
_ROMAN = {1000: "m", 900: "cm", 500: "d", 400: "cd", 100: "c", 90: "xc", 50: "l", 40: "xl", 10: "x", 9: "ix", 5: "v"}
_ROMAN |= {4: "iv", 1: "i"}
_MAX_STYLE_DEPTH = 20


class Numbering:
    """It counts, so it is asked about each paragraph once, in order."""

    def __init__(self, root: Any, styles: dict[str, Any]) -> None:
        self._styles = styles
        self._lists = {one.get(f"{W}numId"): one for one in root.iterfind(f"{W}num")}
        self._designs = {one.get(f"{W}abstractNumId"): one for one in root.iterfind(f"{W}abstractNum")}
        self._counts: dict[str, dict[int, int]] = {}
        self._restarted: set[tuple[str, int]] = set()

    def label(self, paragraph: Any) -> str:
        list_id, depth = self._inherited(paragraph, "numId") or "", int(self._inherited(paragraph, "ilvl") or 0)
        design_id = setting(self._lists.get(list_id), "abstractNumId") or ""
        if design_id not in self._designs:
            return ""
        design = self._designs[design_id]
        if (linked := self._styles.get(setting(design, "numStyleLink") or "")) is not None:
            design_id = setting(self._lists.get(setting(linked, "pPr/numPr/numId")), "abstractNumId") or design_id
        levels = {int(one.get(f"{W}ilvl")): one for one in self._designs[design_id].iter(f"{W}lvl")}
        levels |= {int(one.get(f"{W}ilvl")): one for one in self._lists[list_id].iter(f"{W}lvl")}
        if depth not in levels:
            return ""
        counts = self._counted(self._counts.setdefault(design_id, {}), list_id, depth, levels)
        if setting(levels[depth], "numFmt") == "bullet":
            return BULLET

        def number(found: re.Match[str]) -> str:
            level = int(found[1]) - 1
            style = "decimal" if is_set(levels[depth], "isLgl") else setting(levels.get(level), "numFmt")
            return _written(counts.get(level, 1), style or "decimal")

        return re.sub(r"%([1-9])", number, setting(levels[depth], "lvlText") or "").strip()

    def _counted(self, counts: dict[int, int], list_id: str, depth: int, levels: dict[int, Any]) -> dict[int, int]:
        """Lists of one design share their count, unless one says where it starts."""
        for level in levels:
            start = int(setting(levels[level], "start") or 0)
            if level < depth:
                counts.setdefault(level, start)
            elif level == depth:
                counts[level] = counts.get(level, start - 1) + 1
            else:
                counts.pop(level, None)
        restart = setting(self._lists[list_id].find(f"{W}lvlOverride[@{W}ilvl='{depth}']"), "startOverride")
        if restart and (list_id, depth) not in self._restarted:
            self._restarted.add((list_id, depth))
            counts[depth] = int(restart)
        return counts

    def _inherited(self, paragraph: Any, name: str) -> str | None:
        """From the paragraph, its style, or the styles on which that is based."""
        owner, parent = paragraph, "pPr/pStyle"
        for _ in range(_MAX_STYLE_DEPTH):
            value = setting(owner, f"pPr/numPr/{name}")
            if owner is None or value is not None:
                return value
            owner, parent = self._styles.get(setting(owner, parent) or ""), "basedOn"
        return None


def _written(number: int, style: str) -> str:
    text = "" if style == "none" else f"{number:02}" if style == "decimalZero" else str(number)
    if style.endswith("Letter") and 0 < number < 1000:
        text = chr(ord("a") + (number - 1) % 26) * ((number - 1) // 26 + 1)
    elif style.endswith("Roman") and 0 < number < 4000:
        text = ""
        for worth, letters in _ROMAN.items():
            times, number = divmod(number, worth)
            text += letters * times
    return text.upper() if style.startswith("upper") else text
