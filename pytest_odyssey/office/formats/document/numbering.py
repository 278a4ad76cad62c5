"""This module works out the numbers and bullets of lists, which Word shows and the text does not hold.

A paragraph names its list (`num`) and its level in that. A list points at a definition (`abstractNum`), which says
how each of its levels (`lvl`) is numbered. A level's depth (`ilvl`) counts from 0. `W` is the namespace of these tags.
"""

import re
from string import ascii_lowercase
from typing import Any

from pytest_odyssey.office.formats.document.text import W, is_set, setting

BULLET = "•"
_ROMAN = {1000: "m", 900: "cm", 500: "d", 400: "cd", 100: "c", 90: "xc", 50: "l", 40: "xl", 10: "x", 9: "ix", 5: "v"}
_ROMAN |= {4: "iv", 1: "i"}
_MAX_STYLE_DEPTH = 20  # styles may be based on each other in a circle
_PLACEHOLDER = re.compile(r"%([1-9])")
"""In a level's text, such as %1.%2, this stands for the number at that level, counted from 1."""


class Numbering:
    """A numbering counts through a document's lists, so it must be asked about each paragraph once, in order."""

    def __init__(self, root: Any, styles: dict[str, Any]) -> None:
        self._styles = styles
        self._lists = {element.get(f"{W}numId"): element for element in root.iterfind(f"{W}num")}
        self._definitions = {element.get(f"{W}abstractNumId"): element for element in root.iterfind(f"{W}abstractNum")}
        self._counts: dict[str, dict[int, int]] = {}
        """The number that each level has reached, by the definition's id. Lists of one definition count together."""
        self._restarted: set[tuple[str, int]] = set()

    def label(self, paragraph: Any) -> str:
        """Return the paragraph's number or bullet, or empty text if it is in no list."""
        list_id = self._inherited(paragraph, "numId") or ""
        depth = int(self._inherited(paragraph, "ilvl") or 0)
        definition_id = self._definition_of(list_id)
        if definition_id is None:
            return ""
        levels = _levels_in(self._definitions[definition_id]) | _levels_in(self._lists[list_id])  # a list may override
        if depth not in levels:
            return ""

        counts = self._counts.setdefault(definition_id, {})
        _count_item(counts, depth, levels)
        self._restart_once(counts, list_id, depth)
        return _label_text(counts, depth, levels)

    def _definition_of(self, list_id: str) -> str | None:
        """Return the id of a list's definition. If that only links to a list style, return the style's."""
        definition_id = setting(self._lists.get(list_id), "abstractNumId") or ""
        if definition_id not in self._definitions:
            return None
        style = self._styles.get(setting(self._definitions[definition_id], "numStyleLink") or "")
        if style is None:
            return definition_id
        list_of_style = self._lists.get(setting(style, "pPr/numPr/numId"))
        return setting(list_of_style, "abstractNumId") or definition_id

    def _restart_once(self, counts: dict[int, int], list_id: str, depth: int) -> None:
        """Set the count at a list's first item of a level, if the list says where that level starts."""
        override = self._lists[list_id].find(f"{W}lvlOverride[@{W}ilvl='{depth}']")
        start = setting(override, "startOverride")
        if start and (list_id, depth) not in self._restarted:
            self._restarted.add((list_id, depth))
            counts[depth] = int(start)

    def _inherited(self, paragraph: Any, name: str) -> str | None:
        """Return a list property from the paragraph, its style, or the styles on which that is based."""
        owner = paragraph
        for _ in range(_MAX_STYLE_DEPTH):
            value = setting(owner, f"pPr/numPr/{name}")
            if owner is None or value is not None:
                return value
            style_id = setting(owner, "pPr/pStyle" if owner is paragraph else "basedOn")
            owner = self._styles.get(style_id or "")
        return None


def _levels_in(element: Any) -> dict[int, Any]:
    return {int(level.get(f"{W}ilvl")): level for level in element.iter(f"{W}lvl")}


def _count_item(counts: dict[int, int], depth: int, levels: dict[int, Any]) -> None:
    """Count an item at one depth. The levels above it count as begun, and those below it start again."""
    for level_depth, level in levels.items():
        start = int(setting(level, "start") or 0)
        if level_depth < depth:
            counts.setdefault(level_depth, start)
        elif level_depth == depth:
            counts[depth] = counts[depth] + 1 if depth in counts else start
        else:
            counts.pop(level_depth, None)


def _label_text(counts: dict[int, int], depth: int, levels: dict[int, Any]) -> str:
    level = levels[depth]
    if setting(level, "numFmt") == "bullet":
        return BULLET

    def number_at(placeholder: re.Match[str]) -> str:
        shown_depth = int(placeholder[1]) - 1
        is_legal_style = is_set(level, "isLgl")  # which shows II.a as 2.1
        style = "decimal" if is_legal_style else setting(levels.get(shown_depth), "numFmt")
        return _spell_number(counts.get(shown_depth, 1), style or "decimal")

    return _PLACEHOLDER.sub(number_at, setting(level, "lvlText") or "").strip()


def _spell_number(number: int, style: str) -> str:
    """Write a number in one of Word's styles, such as lowerLetter or upperRoman."""
    if style == "none":
        text = ""
    elif style == "decimalZero":
        text = f"{number:02}"
    elif style.endswith("Letter") and 0 < number < 1000:
        rounds, index = divmod(number - 1, len(ascii_lowercase))
        text = ascii_lowercase[index] * (rounds + 1)  # after z come aa, bb and so on
    elif style.endswith("Roman") and 0 < number < 4000:
        text = _roman(number)
    else:
        text = str(number)
    return text.upper() if style.startswith("upper") else text


def _roman(number: int) -> str:
    text = ""
    for worth, letters in _ROMAN.items():
        times, number = divmod(number, worth)
        text += letters * times
    return text
