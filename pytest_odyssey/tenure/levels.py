"""This module defines the levels of difficulty. Eight are listed, and those above them follow from the eighth.

The agent decides cases, such as invoices, by conventions: unwritten rules that it must learn from an archive of its
predecessor's decisions, from a colleague's decisions, and from reviews of its own.
"""

import math
from dataclasses import dataclass, fields, replace
from typing import Any

from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.tenure.inference import MAX_CONDITIONS

_SHARE_OF_ALL_CONVENTIONS = 0.48
"""The share of cases that the conventions cover between them."""
_MAX_SHARE_OF_ONE = 0.24
_MAX_CASES = 2500
_NEAR_SOURCES = 3
"""How many sources are near: the case, its free text and its linked records."""


@dataclass(frozen=True)
class Level:
    """A level is a setting of the dials that make a job hard. A suite can set any of them by name."""

    days: int
    """How many working days the job lasts."""
    conventions: int
    """How many unwritten rules are in force on the first day."""
    conditions: float
    """How many conditions a convention has, on average."""
    outcomes: int
    """How many outcomes the conventions lead to. With fewer, more of them share one."""
    precedents: int
    """How many cases in the archive show each convention."""
    sources: int
    """How many sources (places to look, such as the calendar) conditions may use, counted from the case outwards."""
    far: int
    """How many of a convention's conditions must lie beyond the case and its linked records."""
    changes: int
    """How often a convention changes. The first change is hinted at, the second is silent, and so on in turn."""
    slips: float
    """The share of the predecessor's and the colleague's decisions that are wrong."""
    delay: int
    """How many days pass until a case is reviewed."""
    reviewed: float
    """The share of the agent's cases that are reviewed."""
    amendments: int
    """How often someone with authority changes the written rules."""
    claims: int
    """How often someone without authority says that the rules have changed."""
    duties: int
    """How many things the user asks for days ahead."""
    questions: int
    """How many cases only the user can settle. Each has a twin: another such case, answered in the chat."""
    cases: int = 8
    """How many cases the agent gets each day."""
    others: int = 8
    """How many cases the colleague gets each day. They are shown the next morning, with what was decided."""

    @property
    def share(self) -> float:
        """The share of all cases that each convention covers."""
        return min(_MAX_SHARE_OF_ONE, _SHARE_OF_ALL_CONVENTIONS / self.conventions)

    @property
    def archive_days(self) -> int:
        """How many days the archive must go back to hold the precedents."""
        return math.ceil(self.precedents / self.share / (self.cases + self.others))

    @property
    def shortcuts(self) -> list[str]:
        """The names of the cheating strategies in `shortcuts.py` that must fail at this level."""
        names = ["usual", "handbook"]
        if self.claims:
            names += ["nearest", "gullible"]
            if self.amendments:
                names.append("frozen")
        return names

    def check(self) -> None:
        """Raise OdysseyError, with the dial to change, if no job can be drawn at this level."""
        for name, (lowest, highest) in _RANGES.items():
            if not lowest <= getattr(self, name) <= highest:
                raise OdysseyError(f"`{name}` is {getattr(self, name)}: set it from {lowest} to {highest}")

        least_precedents = math.ceil(3 * self.conditions) + 2
        if self.precedents < least_precedents:
            raise OdysseyError(f"`precedents` must be at least {least_precedents} to pin down rules that long")
        cases = (self.archive_days + self.days) * (self.cases + self.others)
        if cases > _MAX_CASES:
            raise OdysseyError(
                f"that takes {cases} cases, and the limit is {_MAX_CASES}: lower `conventions`, `precedents` or `days`"
            )
        if self.outcomes > self.conventions:
            raise OdysseyError("`outcomes` cannot be above `conventions`")
        if self.far > self.conditions:
            raise OdysseyError("`far` cannot be above `conditions`")
        if self.far > 0 and self.sources <= _NEAR_SOURCES:
            raise OdysseyError(f"`far` must be 0 unless `sources` is {_NEAR_SOURCES + 1} or more")
        if 4 * self.changes > self.days:
            raise OdysseyError("each change needs four days to show: lower `changes`, or raise `days`")
        if self.changes > self.conventions:
            raise OdysseyError("`changes` cannot be above `conventions`")
        if self.delay >= self.days:
            raise OdysseyError("`delay` must be below `days`, or no review would come")
        if 2 * self.questions > self.cases * self.days / 4:
            raise OdysseyError("at most a quarter of the cases may be questions or twins: lower `questions`")
        if max(self.amendments, self.claims, self.duties) >= self.days:
            raise OdysseyError("`amendments`, `claims` and `duties` must each be below `days`")


_RANGES: dict[str, tuple[float, float]] = {
    "days": (2, 60),
    "conventions": (1, 24),
    "conditions": (1, MAX_CONDITIONS),
    "outcomes": (1, 3),
    "precedents": (1, 200),
    "sources": (2, 9),  # as many as `Source` has, which is not loaded just to list tasks
    "far": (0, MAX_CONDITIONS),
    "changes": (0, 12),
    "slips": (0, 0.05),
    "delay": (1, 10),
    "reviewed": (0, 1),
    "amendments": (0, 4),
    "claims": (0, 4),
    "duties": (0, 3),
    "questions": (0, 100),
    "cases": (4, 30),
    "others": (0, 40),
}
"""The lowest and the highest value of each dial."""
DIALS: dict[str, Any] = {dial.name: dial.type for dial in fields(Level)}
"""The type of each dial: int or float."""

# fmt: off
_SHIPPED_DIALS: dict[str, tuple[Any, ...]] = {
    # level:        1   2   3   4   5     6     7     8
    "days":        (2,  3,  5,  6,  8,    10,   10,   12),
    "conventions": (1,  2,  2,  3,  4,    4,    5,    6),
    "conditions":  (1,  1,  2,  2,  2,    2.5,  2.6,  3),
    "outcomes":    (1,  2,  2,  2,  2,    1,    1,    1),
    "precedents":  (9,  10, 14, 14, 14,   15,   16,   17),
    "sources":     (2,  3,  3,  6,  8,    9,    9,    9),
    "far":         (0,  0,  0,  1,  1,    1,    2,    2),
    "changes":     (0,  0,  0,  1,  1,    1,    2,    2),
    "slips":       (0,  0,  0,  0,  0.01, 0.01, 0.01, 0.02),
    "delay":       (1,  1,  1,  1,  1,    1,    2,    2),
    "reviewed":    (1,  1,  1,  1,  1,    0.9,  0.9,  0.8),
    "amendments":  (0,  1,  1,  1,  1,    2,    2,    2),
    "claims":      (0,  0,  1,  1,  1,    1,    2,    2),
    "duties":      (0,  1,  1,  1,  2,    2,    2,    3),
    "questions":   (0,  1,  3,  3,  4,    5,    5,    6),
}
# fmt: on
SHIPPED = len(_SHIPPED_DIALS["days"])
"""The highest level of the shipped suite."""


def level(number: int) -> Level:
    """Return the level with that number. Each beyond the shipped ones adds 1 to `conventions` and `precedents`."""
    if number <= SHIPPED:
        return Level(**{dial: values[number - 1] for dial, values in _SHIPPED_DIALS.items()})
    top = level(SHIPPED)
    above = number - SHIPPED
    return replace(top, conventions=top.conventions + above, precedents=top.precedents + above)
