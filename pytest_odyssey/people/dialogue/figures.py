"""Finds a figure in a statement that someone could get wrong, and invents a plausible wrong figure for it.

A statement is one thing that the user says in a chat. In its text, *stars* mark the values that carry the fact.
"""

import re
from dataclasses import dataclass

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.people.clock import twelve_hour

_TIME = r"(?P<hour>\d\d?)(?P<minutes>(?::\d\d)?) (?P<half>[ap]m)\b"  # 2 pm, 9:30 am
_WHOLE_DOLLARS = r"\$(?P<dollars>\d+(?:,\d{3})*)(?![.,]?\d)"  # $1,200, but not $12.50
_UNIT = r"(?:working |calendar )?(?:minute|hour|day|week|year|point|unit|seat|cent)s?\b"
_COUNT = rf"(?P<count>\d+)(?P<unit>%| {_UNIT})"  # 15%, 3 working days
_NOT_INSIDE_A_TOKEN = r"(?<![\w.,:$-])"
_FIGURE = re.compile(rf"{_NOT_INSIDE_A_TOKEN}(?:{_TIME}|{_WHOLE_DOLLARS}|{_COUNT})")
_RANGE = re.compile(r"\d (?:to|and|or) \d")  # 2 to 4 pm
_NUMBER = re.compile(r"\d+(?:,\d{3})*")

_PLAUSIBLE_HOURS = range(8, 23)
_ROUND_STEPS = (25_000, 1000, 100, 25, 15, 10, 5)
_MIN_AMOUNT = 2
"""An amount of 1 is neither changed nor offered, because "1 hour" and "2 hours" end differently."""


@dataclass(frozen=True)
class FigurePair:
    """This pair holds a figure from a statement, and a wrong one in the same form: "30 minutes", "45 minutes"."""

    right: str
    wrong: str


def figure_in(text: str, everything: str, draw: Draw) -> FigurePair | None:
    """Pick a figure from the text's starred values and pair it with a wrong one. Return None if none is suitable.

    `everything` is all that is said on the subject, this text included. The right figure must occur there only once,
    and the wrong one's number never, so that a correction such as "not 30 minutes" can refer to only one thing.
    """
    starred_values = text.split("*")[1::2]
    for value in starred_values:
        match = _FIGURE.search(value)
        if not match or _RANGE.search(value) or everything.count(match[0]) != 1:
            continue
        nearby = _nearby_times(match) if match["hour"] else _nearby_amounts(match)
        numbers_in_use = set(_NUMBER.findall(everything))
        candidates = [figure for number, figure in nearby.items() if number not in numbers_in_use]
        if candidates:
            return FigurePair(right=match[0], wrong=draw.choice(candidates))
    return None


def _nearby_times(match: re.Match[str]) -> dict[str, str]:
    """Return the times an hour before and after, each under its bare number: {"1": "1:30 pm", "3": "3:30 pm"}."""
    hour = int(match["hour"]) % 12
    if match["half"] == "pm":
        hour += 12
    times = {}
    for nearby_hour in (hour - 1, hour + 1):
        if nearby_hour in _PLAUSIBLE_HOURS:
            number, half = twelve_hour(nearby_hour)
            times[str(number)] = f"{number}{match['minutes']} {half}"
    return times


def _nearby_amounts(match: re.Match[str]) -> dict[str, str]:
    """Return amounts of about the same size, each under its bare number: {"30": "$30", "60": "$60", "75": "$75"}."""
    written = match["dollars"] or match["count"]
    amount = int(written.replace(",", ""))
    if amount < _MIN_AMOUNT:
        return {}
    step = _round_step(amount)
    amounts = {}
    for nearby in (amount - step, amount + step, amount + 2 * step):
        if nearby < _MIN_AMOUNT or (match["unit"] == "%" and nearby >= 100):
            continue
        if match["dollars"]:
            amounts[f"{nearby:,}"] = f"${nearby:,}"
        else:
            amounts[str(nearby)] = f"{nearby}{match['unit']}"
    return amounts


def _round_step(amount: int) -> int:
    """Return the roundest step that divides the amount and is at most a third of it, or else about a tenth of it."""
    for step in _ROUND_STEPS:
        if amount % step == 0 and amount >= 3 * step:
            return step
    return max(1, amount // 10)
