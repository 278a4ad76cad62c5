"""What gives away a list of guesses in prose, such as "4 or 5" or a row of figures around the wanted one."""

import re
from collections.abc import Iterator, Sequence
from datetime import date, datetime, time

from pytest_odyssey.core.spelling import AnyOf, Mention, Value, means, scan
from pytest_odyssey.grading.background import Background
from pytest_odyssey.grading.check import quoted
from pytest_odyssey.grading.text.finder import blanked

_MAX_GUESSES = 3
_BETWEEN_GUESSES = re.compile(r"[ %]*(?:[,/;] ?|,? ?or )[ $]*")


def guesses(text: str, wanted: Sequence[Value], background: Background) -> Iterator[str]:
    """Yield a problem for each wanted figure that stands among others like it."""
    figures = list(dict.fromkeys(figure for value in wanted for figure in _figures_of(value)))
    found = scan(text)
    strays = [mention for mention in found if not any(means(mention, figure) for figure in figures)]
    for figure in figures:
        own = [mention for mention in found if means(mention, figure)]
        near = {mention.readings[0]: mention for mention in strays if _is_near(mention, figure)}
        if len(near) > _MAX_GUESSES:  # figures quoted from the workspace are working, not guesses
            given = {reading for mention in scan(background.documents()) for reading in _yearless(mention)}
            near = {key: mention for key, mention in near.items() if given.isdisjoint(_yearless(mention))}
        hedged = own and all(_is_among_guesses(mention, found, strays, text) for mention in own)
        if hedged or len(near) > _MAX_GUESSES:
            yield f"wanted {quoted(figure)} alone, found it among other guesses"


def _figures_of(value: Value) -> list[float | date | time]:
    """The numbers, dates and times in a value."""
    if isinstance(value, AnyOf):
        return [figure for option in value.options for figure in _figures_of(option)]
    if isinstance(value, datetime):
        return [value.date(), value.time()]
    return [] if isinstance(value, str) else [value]


def _is_near(mention: Mention, figure: float | date | time) -> bool:
    reading = mention.readings[0]
    if isinstance(figure, date):
        return mention.kind == "date" and abs((reading[1] - figure.month) * 30 + reading[2] - figure.day) <= 10
    if isinstance(figure, time):
        return mention.kind == "time"
    return mention.kind == "number" and abs(reading - figure) <= max(5, abs(figure) / 5)


def _yearless(mention: Mention) -> list[object]:
    return [(mention.kind, reading[1:] if mention.kind == "date" else reading) for reading in mention.readings]


def _is_among_guesses(mention: Mention, found: Sequence[Mention], strays: Sequence[Mention], text: str) -> bool:
    """As in "4 or 5", or in a bare row of values of which three or more are not wanted."""
    run, gaps = [mention], []
    alike = [other for other in found if other.kind == mention.kind]
    if mention.kind != "number":  # in a row of appointments, dates and times stand between each other
        text = blanked(text, [(x.start, x.end) for x in found if x.kind not in ("number", mention.kind)])
    for direction in (-1, 1):
        index = alike.index(mention)
        while 0 <= index + direction < len(alike):
            one, other = sorted((index, index + direction))
            gap = text[alike[one].end : alike[other].start]
            if not _BETWEEN_GUESSES.fullmatch(re.sub(r"(?: |\bat\b)+", " ", gap)):
                break
            index += direction
            run.append(alike[index])
            gaps.append(gap)
    return sum(member in strays for member in run) >= (1 if any("or" in gap for gap in gaps) else _MAX_GUESSES)
