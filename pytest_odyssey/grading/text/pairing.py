"""Whether values stand with what they are about, in prose."""

import re
from collections.abc import Callable, Iterable, Sequence

from pytest_odyssey.core.spelling import Value, mentions, places, scan
from pytest_odyssey.grading.text.finder import blanked

Group = tuple[Value, ...]
"""Values that belong together. The first, its key, is what the others are about, such as a name."""

_Span = tuple[int, int]
_UNIT_ENDS = (re.compile(r"\n"), re.compile(r"\n|(?<=[.;!?]) (?=[A-Z])|;"))
_SHARING = re.compile(
    r"\b(?:both|each|all|apiece|too|also|same|likewise|ditto|tied?|as well|(?:so|as) (?:is|are|has|have|do|does))\b",
    re.IGNORECASE,
)


def parted(text: str, groups: Sequence[Group]) -> list[Group]:
    """The groups whose values do not stand with their key, read in the way that leaves the fewest.

    Values stand with a key if they share a unit (a line or a sentence) with no other key, or if throughout the text
    they follow their key (or throughout precede it) with no other key between. A value in one key's unit serves no
    second key, unless the text says so, as in "So does Bo."
    """
    keys = list(dict.fromkeys(group[0] for group in groups))
    if len(keys) < 2:
        return []
    marks = [(key, places(text, key)) for key in keys]
    units = sorted({unit for end in _UNIT_ENDS for unit in _split(text, end)})
    owned = [(group, [unit for unit in units if _owns(group, text[slice(*unit)], groups)]) for group in groups]

    def unspent(group: Group) -> str:
        naming = (unit for low, high in units if mentions(unit := text[low:high], group[0]))
        if any(map(_SHARING.search, naming)):
            return text
        taken = [(other, unit) for other, own in owned if other[0] != group[0] for unit in own]
        return blanked(text, (span for other, unit in taken for span in _places_in(text, unit, other[1:])))

    def forward(start: int, end: int, others: list[_Span]) -> _Span:
        return end, min((other for other, _ in others if other >= end), default=len(text))

    def backward(start: int, end: int, others: list[_Span]) -> _Span:
        return max((other for _, other in others if other <= start), default=0), start

    def lies_within(group: Group, left: str, reach: Callable[[int, int, list[_Span]], _Span]) -> bool:
        others = [span for key, spans in marks if key not in group for span in spans]
        reached = (left[slice(*reach(*span, others))] for key, spans in marks if key == group[0] for span in spans)
        return any(all(mentions(part, value) for value in group[1:]) for part in reached)

    loose = [(group, unspent(group)) for group, own in owned if not own]
    readings = ([group for group, left in loose if not lies_within(group, left, way)] for way in (forward, backward))
    return min(readings, key=len)


def _owns(group: Group, unit: str, groups: Sequence[Group]) -> bool:
    if not all(mentions(unit, value) for value in group):
        return False
    others = {other[0] for other in groups if other[0] not in group and mentions(unit, other[0])}
    twins = {other[0] for other in groups if other[1:] == group[1:]}
    return not others or (others <= twins and _is_shared(unit, [group[0], *others], group[1:]))


def _is_shared(unit: str, keys: Sequence[Value], values: Sequence[Value]) -> bool:
    """As in "A and B are due on 5 May", and not in "A: 5 May, B: 6 May"."""
    if all(len({end for _, end in places(unit, value)}) >= len(keys) for value in values):
        return True
    starts = [places(unit, key)[0][0] for key in keys]
    if _SHARING.search(unit, max(min(starts) - len("both "), 0)):
        return True
    whole = 0, len(unit)
    between = blanked(unit, _places_in(unit, whole, keys))[min(starts) : max(starts)]
    kinds = {each.kind for span in _places_in(unit, whole, values) for each in scan(unit[slice(*span)])}
    has_value = any(mentions(between, value) for value in values) or any(each.kind in kinds for each in scan(between))
    return not (has_value or ": " in between)


def _split(text: str, end: re.Pattern[str]) -> Iterable[_Span]:
    edges = [0, *(edge for found in end.finditer(text) for edge in found.span()), len(text)]
    return zip(edges[::2], edges[1::2], strict=True)


def _places_in(text: str, part: _Span, values: Sequence[Value]) -> list[_Span]:
    low, high = part
    return [(low + start, low + end) for value in values for start, end in places(text[low:high], value)]
