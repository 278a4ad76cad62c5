"""This module detects a wanted figure that is only one of several guesses, as in "4 or 5" or "3, 4, 5, 6"."""

import re
from collections.abc import Iterator, Sequence
from datetime import date, datetime, time
from itertools import pairwise

from pytest_odyssey.core.spelling import AnyOf, Mention, Value, means, scan
from pytest_odyssey.grading.background import Background
from pytest_odyssey.grading.check import quoted
from pytest_odyssey.grading.text.finder import blanked

_MAX_NEAR_MISSES = 3
"""A text may have this many unwanted figures that are close to a wanted one."""
_GUESSES_IN_A_LIST = 3
"""A bare list with this many unwanted figures is a list of guesses. With an "or" in it, one is enough."""

# How close an unwanted figure must be to count as a near miss.
_NEAR_DAYS = 10
_NEAR_DIFFERENCE = 5  # a number is near if it is within this much,
_NEAR_DIVISOR = 5  # or within a fifth of the wanted number

# What stands between two figures of a list, with their signs: the middle of "5%, 6%" or of "$5 or $6".
_LIST_SEPARATOR = re.compile(r"[ %]*(?:[,/;] ?|,? ?or )[ $]*")
_SPACES_AND_AT = re.compile(r"(?: |\bat\b)+")


def guesses(text: str, wanted: Sequence[Value], background: Background) -> Iterator[str]:
    """Yield a problem for each wanted figure that stands among others like it."""
    wanted_figures = list(dict.fromkeys(_figures_among(wanted)))
    scanned = scan(text)
    unwanted = []
    for mention in scanned:
        if not any(means(mention, figure) for figure in wanted_figures):
            unwanted.append(mention)

    for figure in wanted_figures:
        occurrences = [mention for mention in scanned if means(mention, figure)]
        always_in_a_list = all(_is_in_a_list_of_guesses(mention, unwanted, text) for mention in occurrences)
        if (occurrences and always_in_a_list) or _has_many_near_misses(figure, unwanted, background):
            yield f"wanted {quoted(figure)} alone, found it among other guesses"


def _figures_among(values: Sequence[Value]) -> Iterator[float | date | time]:
    """Yield the numbers, dates and times that the values consist of."""
    for value in values:
        if isinstance(value, AnyOf):
            yield from _figures_among(value.options)
        elif isinstance(value, datetime):
            yield value.date()
            yield value.time()
        elif not isinstance(value, str):
            yield value


def _has_many_near_misses(figure: float | date | time, unwanted: Sequence[Mention], background: Background) -> bool:
    # A value that is mentioned twice counts once. A reading is one thing that a mention may mean.
    by_reading = {mention.readings[0]: mention for mention in unwanted if _is_near(mention, figure)}
    near_misses = list(by_reading.values())
    if len(near_misses) <= _MAX_NEAR_MISSES:
        return False
    # A figure that is quoted from the workspace shows the writer's working, and is no guess.
    in_workspace: set[object] = set()
    for mention in scan(background.documents()):
        in_workspace.update(_yearless_readings(mention))
    invented = [mention for mention in near_misses if in_workspace.isdisjoint(_yearless_readings(mention))]
    return len(invented) > _MAX_NEAR_MISSES


def _is_near(mention: Mention, figure: float | date | time) -> bool:
    if isinstance(figure, time):
        return mention.kind == "time"
    if isinstance(figure, date):
        if mention.kind != "date":
            return False
        _year, month, day = mention.readings[0]
        days_apart: int = (month - figure.month) * 30 + day - figure.day
        return abs(days_apart) <= _NEAR_DAYS
    tolerance = max(_NEAR_DIFFERENCE, abs(figure) / _NEAR_DIVISOR)
    return mention.kind == "number" and abs(mention.readings[0] - figure) <= tolerance


def _yearless_readings(mention: Mention) -> list[object]:
    if mention.kind == "date":
        return [("date", month, day) for _year, month, day in mention.readings]
    return [(mention.kind, reading) for reading in mention.readings]


def _is_in_a_list_of_guesses(mention: Mention, unwanted: Sequence[Mention], text: str) -> bool:
    """Whether the mention is in a run of figures of its kind, joined only by commas or "or", with unwanted ones."""
    scanned = scan(text)
    same_kind = [other for other in scanned if other.kind == mention.kind]
    if mention.kind != "number":  # in a list of appointments, dates and times alternate
        other_kind = "time" if mention.kind == "date" else "date"
        text = blanked(text, [(other.start, other.end) for other in scanned if other.kind == other_kind])

    # gaps[i] is the text between same_kind[i] and same_kind[i + 1].
    gaps = [text[left.end : right.start] for left, right in pairwise(same_kind)]
    first = last = same_kind.index(mention)
    while first > 0 and _is_a_list_separator(gaps[first - 1]):
        first -= 1
    while last < len(gaps) and _is_a_list_separator(gaps[last]):
        last += 1

    wrong_guesses = [member for member in same_kind[first : last + 1] if member in unwanted]
    if any("or" in gap for gap in gaps[first:last]):
        return bool(wrong_guesses)
    return len(wrong_guesses) >= _GUESSES_IN_A_LIST


def _is_a_list_separator(gap: str) -> bool:
    return _LIST_SEPARATOR.fullmatch(_SPACES_AND_AT.sub(" ", gap)) is not None
