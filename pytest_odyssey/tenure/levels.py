"""A level is a row of dials. Eight are tuned by hand, and those above them follow from the eighth."""

import math
from dataclasses import dataclass, fields, replace
from typing import Any

from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.tenure.inference import MAX_CONDITIONS

_EXCEPTIONAL = 0.48
"""The share of cases that the conventions cover between them."""
_LARGEST_SHARE = 0.24
_MAX_CASES = 2500


@dataclass(frozen=True)
class Level:
    days: int
    conventions: int
    """Unwritten rules in force on the first day."""
    conditions: float
    """In a convention, on average."""
    outcomes: int
    """How many outcomes the conventions lead to. With fewer, more of them share one."""
    precedents: int
    """For each convention, in the archive."""
    sources: int
    """How many of the sources of conditions are in use, counted from the nearest."""
    far: int
    """How many of a convention's conditions must lie beyond the case and its linked records."""
    changes: int
    """To the conventions. The first is hinted at, the second is silent, and so on in turn."""
    slips: float
    """The share of the predecessor's and the colleague's decisions that are wrong."""
    delay: int
    """Days until a case is reviewed."""
    reviewed: float
    """The share of the agent's cases that are."""
    amendments: int
    """To the written rules, by someone with authority."""
    claims: int
    """Of a change, by someone without it."""
    duties: int
    questions: int
    """Cases that no record settles. Each has a twin that needs no question."""
    cases: int = 8
    """The agent's, each day."""
    others: int = 8
    """A colleague's, each day. They are shown the next morning, with what was decided."""

    @property
    def share(self) -> float:
        """Of all cases, for each convention."""
        return min(_LARGEST_SHARE, _EXCEPTIONAL / self.conventions)

    @property
    def archive_days(self) -> int:
        return math.ceil(self.precedents / self.share / (self.cases + self.others))

    @property
    def shortcuts(self) -> list[str]:
        """Those that must fail at this level. Only the gentlest have no claims, and may yield to the cleverer ones."""
        names = ["usual", "handbook"]
        if self.claims:
            names += ["nearest", "gullible"] + ["frozen"] * bool(self.amendments)
        return names

    def check(self) -> None:
        """Raise OdysseyError, with the dial to change, if no job can be drawn at this level."""
        for name, (lowest, highest) in _RANGES.items():
            if not lowest <= getattr(self, name) <= highest:
                raise OdysseyError(f"`{name}` is {getattr(self, name)}: set it from {lowest} to {highest}")
        needed = math.ceil(3 * self.conditions) + 2
        cases = (self.archive_days + self.days) * (self.cases + self.others)
        refusals = {
            f"`precedents` must be at least {needed} to pin down rules that long": self.precedents < needed,
            f"that takes {cases} cases, and the limit is {_MAX_CASES}: lower `conventions`, `precedents` or `days`": (
                cases > _MAX_CASES
            ),
            "`outcomes` cannot be above `conventions`": self.outcomes > self.conventions,
            "`far` cannot be above `conditions`": self.far > self.conditions,
            "`far` must be 0 unless `sources` is 4 or more": self.far > 0 and self.sources < 4,
            "each change needs four days to show: lower `changes`, or raise `days`": 4 * self.changes > self.days,
            "`changes` cannot be above `conventions`": self.changes > self.conventions,
            "`delay` must be below `days`, or no review would come": self.delay >= self.days,
            "at most a quarter of the cases may be questions or twins: lower `questions`": (
                8 * self.questions > self.cases * self.days
            ),
            "`amendments`, `claims` and `duties` must each be below `days`": (
                max(self.amendments, self.claims, self.duties) >= self.days
            ),
        }
        for refusal, applies in refusals.items():
            if applies:
                raise OdysseyError(refusal)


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
DIALS: dict[str, Any] = {dial.name: dial.type for dial in fields(Level)}

# fmt: off
_TUNED = (
    #     days  conventions    outcomes    sources   changes   delay    amendments duties
    #     |     |  conditions  |  precedents  far    |  slips  |  reviewed  claims |  questions
    Level(2,    1, 1,          1, 9,       2, 0,     0, 0,     1, 1,    0, 0,      0, 0),
    Level(3,    2, 1,          2, 10,      3, 0,     0, 0,     1, 1,    1, 0,      1, 1),
    Level(5,    2, 2,          2, 14,      3, 0,     0, 0,     1, 1,    1, 1,      1, 3),
    Level(6,    3, 2,          2, 14,      6, 1,     1, 0,     1, 1,    1, 1,      1, 3),
    Level(8,    4, 2,          2, 14,      8, 1,     1, 0.01,  1, 1,    1, 1,      2, 4),
    Level(10,   4, 2.5,        1, 15,      9, 1,     1, 0.01,  1, 0.9,  2, 1,      2, 5),
    Level(10,   5, 2.6,        1, 16,      9, 2,     2, 0.01,  2, 0.9,  2, 2,      2, 5),
    Level(12,   6, 3,          1, 17,      9, 2,     2, 0.02,  2, 0.8,  2, 2,      3, 6),
)
# fmt: on
SHIPPED = len(_TUNED)


def level(number: int) -> Level:
    """Above the tuned levels, each adds a convention, and a precedent for every convention."""
    if number <= SHIPPED:
        return _TUNED[number - 1]
    top, above = _TUNED[-1], number - SHIPPED
    return replace(top, conventions=top.conventions + above, precedents=top.precedents + above)
