"""Finds a figure in a statement that the user could get wrong, and a likely wrong one to go with it."""

import re
from dataclasses import dataclass

from pytest_odyssey.core.draw import Draw

_UNIT = r"(?:working |calendar )?(?:minute|hour|day|week|year|point|unit|seat|cent)s?\b"
_FIGURE = re.compile(
    rf"(?<![\w.,:$-])(?:(?P<hour>\d\d?)(?P<minutes>:\d\d)? (?P<half>[ap]m)\b"
    rf"|\$(?P<dollars>\d+(?:,\d{{3}})*)(?![.,]?\d)|(?P<count>\d+)(?P<unit>%| {_UNIT}))"
)
_RANGE = re.compile(r"\d (?:to|and|or) \d")


@dataclass(frozen=True)
class MisheardFigure:
    right: str
    wrong: str


def figure_in(text: str, everything: str, draw: Draw) -> MisheardFigure | None:
    """One from the text's starred values. `everything` is all that is said of the matter, this text included.

    There the right figure comes once and the wrong one's number never, so "the 30 minutes" can mean only one thing.
    """
    for value in text.split("*")[1::2]:
        found = _FIGURE.search(value)
        if not found or _RANGE.search(value) or everything.count(found[0]) != 1:
            continue
        numbers = set(re.findall(r"\d+(?:,\d{3})*", everything))
        unused = [wrong for number, wrong in _near(found) if number not in numbers]
        if unused:
            return MisheardFigure(found[0], draw.choice(unused))
    return None


def _near(found: re.Match[str]) -> list[tuple[str, str]]:
    """Figures of the same form and about the same size, each after its bare number."""
    if found["hour"]:
        hour = int(found["hour"]) % 12 + (12 if found["half"] == "pm" else 0)
        times = [(str(near % 12 or 12), "am" if near < 12 else "pm") for near in (hour - 1, hour + 1) if 8 <= near < 23]
        return [(number, f"{number}{found['minutes'] or ''} {half}") for number, half in times]
    amount = int((found["dollars"] or found["count"]).replace(",", ""))
    if amount < 2:  # "1 hour" would need another ending
        return []
    step = _step(amount)
    amounts = [near for near in (amount - step, amount + step, amount + 2 * step) if near >= 2]
    if found["dollars"]:
        return [(f"{near:,}", f"${near:,}") for near in amounts]
    return [(str(near), f"{near}{found['unit']}") for near in amounts if found["unit"] != "%" or near < 100]


def _step(amount: int) -> int:
    """The roundest step that the amount is a multiple of, and that changes it by no more than a third."""
    for step in (25_000, 1000, 100, 25, 15, 10, 5):
        if amount % step == 0 and amount >= 3 * step:
            return step
    return max(1, amount // 10)
