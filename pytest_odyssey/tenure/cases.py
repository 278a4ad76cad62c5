"""A case, and all that was known around it on the day it came."""

import datetime
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from pytest_odyssey.tenure.company import Company, Party, Person

TONES = ("urgent", "customer", "routine", "apology", "unsure")
"""What the note on a case can mean."""

Handler = Literal["predecessor", "agent", "colleague"]


@dataclass(frozen=True)
class CaseLine:
    kind: str
    """What the words mean. It is never shown."""
    words: str
    amount: int


@dataclass(frozen=True)
class Case:
    id: str
    day: int
    """The agent's first day is 1, and the archive's last is 0."""
    date: datetime.date
    handler: Handler
    requester: str
    party: str
    site: str
    channel: str
    lines: tuple[CaseLine, ...]
    dated: datetime.date
    """When the thing itself happened, such as the purchase or the fault."""
    reference: str
    """Empty if it has none."""
    tone: str
    """What the note means. It is never shown."""
    note: str
    facts: Mapping[str, Any] = field(default_factory=dict)
    """What only this job's cases have."""

    @cached_property
    def amount(self) -> int:
        return sum(line.amount for line in self.lines)

    @cached_property
    def kinds(self) -> set[str]:
        return {line.kind for line in self.lines}

    @property
    def main_line(self) -> CaseLine:
        return max(self.lines, key=lambda line: line.amount)


class Context:
    """What a condition looks at: a case, the records as they stood that day, and the cases that came before it."""

    def __init__(self, case: Case, company: Company, earlier: Sequence["Context"]) -> None:
        self.case = case
        self.company = company
        self.date = case.date
        self.amount = case.amount
        self.facts = case.facts
        self.requester: Person = company.staff[case.requester]
        self.department = self.requester.department_on(case.date)
        self.manager: Person = company.staff[self.requester.manager]
        self.party: Party = company.party_called[case.party]
        self.owner: Person = company.staff[self.party.owner]
        self.week = case.date.isocalendar()[:2]

        self.of_party = [other for other in earlier if other.party is self.party]
        self.of_requester = [other for other in earlier if other.requester is self.requester]
        self.this_week = [other for other in earlier if other.week == self.week]
        self.today = [other for other in self.this_week if other.date == self.date]
        self.party_previous = self.of_party[-1] if self.of_party else None
        self.requester_previous = self.of_requester[-1] if self.of_requester else None

    @cached_property
    def party_this_week(self) -> list["Context"]:
        return [other for other in self.this_week if other.party is self.party]

    @cached_property
    def requester_this_week(self) -> list["Context"]:
        return [other for other in self.this_week if other.requester is self.requester]

    def total_with(self, others: Sequence["Context"]) -> int:
        """The running total of those cases and this one."""
        return self.amount + sum(other.amount for other in others)

    def days_since(self, day: datetime.date) -> int:
        return (self.date - day).days

    def heard(self, kind: str, about: str, days: int) -> int:
        """How often such news came on this day, or in that many days before it."""
        return sum(0 <= self.days_since(day) <= days for day in self.company.news_dates(kind, about))


def in_context(cases: Sequence[Case], company: Company) -> Iterator[Context]:
    earlier: list[Context] = []
    for case in cases:
        context = Context(case, company, earlier)
        yield context
        earlier.append(context)
