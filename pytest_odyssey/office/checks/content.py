"""What a piece of text must carry, however it is laid out, and what gives away a dump or a list of guesses."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time
from functools import partial
from itertools import pairwise

from pytest_odyssey.core.spelling import AnyOf, Mention, Value, means, mentions, places, scan, shown
from pytest_odyssey.grading.check import quoted
from pytest_odyssey.office.checks.check import OfficeCheck
from pytest_odyssey.office.checks.pairing import Group, parted
from pytest_odyssey.office.contents import Contents, Unreadable
from pytest_odyssey.office.formats.blocks import Block, as_text

_SPARE_CHARACTERS = 3000
_MAX_GUESSES = 3
_LIST_NUMBER = re.compile(r"^[ \t]*\d\d?[.)](?= \S)", re.MULTILINE)
_BETWEEN_GUESSES = re.compile(r"[ %]*(?:[,/;] ?|,? ?or )[ $]*")


@dataclass(frozen=True)
class Content:
    says: Sequence[Value | Group]
    omits: Sequence[Value] = ()
    ordered: bool = False
    """What it says must come in this order."""
    draft: str | Sequence[Block] = field(default="", kw_only=True)
    """One right text, which the oracle writes. An answer may be three times as long, and 3,000 characters more."""

    @property
    def blocks(self) -> list[Block]:
        return list(self.draft.split("\n")) if isinstance(self.draft, str) else list(self.draft)

    @property
    def groups(self) -> list[Group]:
        return [each if isinstance(each, tuple) else (each,) for each in self.says]

    def problems(self, text: str, where: str, start: Contents) -> Iterator[str]:
        limit = _SPARE_CHARACTERS + 3 * len(as_text(self.blocks))
        if len(text) > limit:
            yield f"{where}: wanted at most {limit:,} characters, found {len(text):,}"
            return
        text = _LIST_NUMBER.sub("", text)
        wanted = [value for group in self.groups for value in group]
        if missing := [value for value in wanted if not mentions(text, value)]:
            yield f"{where}: wanted {', '.join(dict.fromkeys(map(quoted, missing)))}, found {quoted(text, 240)}"
            return
        for value in self.omits:
            if mentions(text, value):
                yield f"{where}: wanted no mention of {quoted(value)}, found one"
        for group in parted(text, [group for group in self.groups if len(group) > 1]):
            yield f"{where}: wanted {', '.join(map(quoted, group[1:]))} beside {quoted(group[0])}, found it elsewhere"
        if self.ordered and not _in_order(text, [group[0] for group in self.groups]):
            yield f"{where}: wanted the order {', '.join(quoted(group[0]) for group in self.groups)}, found another"
        yield from _guesses(text, wanted, where, start)

    def edits(self) -> Iterator[tuple[str, Callable[[str], str]]]:
        for value in dict.fromkeys(value for group in self.groups for value in group):
            yield f"{shown(value)} left out", partial(_without, value)
        for value in self.omits[:3]:
            yield f"{shown(value)} let in", partial(_with, value)


def _without(value: Value, text: str) -> str:
    while spans := places(text, value):
        text = f"{text[: spans[0][0]]}~{text[spans[0][1] :]}"
    return text


def _with(value: Value, text: str) -> str:
    return f"{text}\nAlso {shown(value)}."


def content_of(check: OfficeCheck) -> Content | None:
    """The running text that a check asks for, if any."""
    return next((value for value in vars(check).values() if isinstance(value, Content)), None)


def _in_order(text: str, keys: Sequence[Value]) -> bool:
    """By their first mentions or by their last, since an opening or a closing sentence may name some again."""
    spans = [places(text, key) for key in keys]
    return any(all(one[end] <= other[end] for one, other in pairwise(spans)) for end in (0, -1))


def _guesses(text: str, wanted: Sequence[Value], where: str, start: Contents) -> Iterator[str]:
    figures = list(dict.fromkeys(figure for value in wanted for figure in figures_of(value)))
    found = scan(text)
    strays = [mention for mention in found if not any(means(mention, figure) for figure in figures)]
    for figure in figures:
        own = [mention for mention in found if means(mention, figure)]
        near = {mention.readings[0]: mention for mention in strays if _is_near(mention, figure)}
        if len(near) > _MAX_GUESSES:  # figures quoted from the workspace are working, not guesses
            given = {reading for each in scan(all_text(start)) for reading in _yearless(each)}
            near = {key: mention for key, mention in near.items() if given.isdisjoint(_yearless(mention))}
        hedged = own and all(_is_among_guesses(mention, found, strays, text) for mention in own)
        if hedged or len(near) > _MAX_GUESSES:
            yield f"{where}: wanted {quoted(figure)} alone, found it among other guesses"


def figures_of(value: Value) -> list[float | date | time]:
    """The numbers, dates and times in a value."""
    if isinstance(value, AnyOf):
        return [figure for option in value.options for figure in figures_of(option)]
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
    alike = [each for each in found if each.kind == mention.kind]
    if mention.kind != "number":  # in a row of appointments, dates and times stand between each other
        for each in (each for each in found if each.kind not in ("number", mention.kind)):
            text = text[: each.start].ljust(each.end) + text[each.end :]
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
    return sum(each in strays for each in run) >= (1 if any("or" in gap for gap in gaps) else _MAX_GUESSES)


def all_text(contents: Contents) -> str:
    def text(path: str) -> str:
        try:
            return contents.text(path)
        except Unreadable:
            return ""

    return "\n".join(map(text, contents.paths))
