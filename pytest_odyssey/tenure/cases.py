"""This module defines a case, which is one thing to decide, and the context in which conditions look at it.

A condition is one test that a rule makes of a case, such as "the total is over £500".
"""

import datetime
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from pytest_odyssey.tenure.company import Company, Party, Person

TONES = ("urgent", "customer", "routine", "apology", "unsure")
"""What the note on a case can mean."""

Handler = Literal["predecessor", "agent", "colleague"]
"""Who decides a case. The predecessor had the job before the agent, and left an archive. The colleague works late."""


@dataclass(frozen=True)
class CaseLine:
    """A line is one item of a case, such as one product on an invoice."""

    kind: str
    """The category of the item. The agent is shown only the words."""
    words: str
    amount: int


@dataclass(frozen=True)
class Case:
    """A case is one thing that the desk must decide, such as an invoice, a claim or an incident."""

    id: str
    day: int
    """The working day on which it came in. The agent's first day is 1, and the archive's last is 0."""
    date: datetime.date
    handler: Handler
    requester: str
    """The member of staff who raised it."""
    party: str
    """The supplier, customer, ward or system that it is about."""
    site: str
    channel: str
    """The way it came in, such as by post."""
    lines: tuple[CaseLine, ...]
    dated: datetime.date
    """When the thing itself happened, such as the purchase or the fault."""
    reference: str
    """Such as the number of a purchase order. Empty if it has none."""
    tone: str
    """What the note means: one of TONES, "agreed" if it cites a promise by the user, or empty. It is never shown."""
    note: str
    facts: Mapping[str, Any] = field(default_factory=dict)
    """The values that only this job's cases have."""

    @cached_property
    def amount(self) -> int:
        return sum(line.amount for line in self.lines)

    @cached_property
    def kinds(self) -> set[str]:
        return {line.kind for line in self.lines}

    @property
    def largest_line(self) -> CaseLine:
        return max(self.lines, key=lambda line: line.amount)


class CaseContext:
    """A context is all that a condition may look at: a case, the records as they stood that day, and earlier cases."""

    def __init__(self, case: Case, company: Company, earlier: Sequence["CaseContext"]) -> None:
        self.case = case
        self.company = company
        self.date = case.date
        self.amount = case.amount
        self.facts = case.facts
        self.week = case.date - datetime.timedelta(case.date.weekday())
        """The Monday of the case's week."""

        # The records that the case links to.
        self.requester: Person = company.staff[case.requester]
        self.department = self.requester.department_on(case.date)
        self.manager: Person = company.staff[self.requester.manager]
        self.party: Party = company.parties_by_name[case.party]
        self.owner: Person = company.staff[self.party.owner]

        # The earlier cases that have something in common with this one, oldest first.
        self.of_party = [other for other in earlier if other.party is self.party]
        self.of_requester = [other for other in earlier if other.requester is self.requester]
        self.this_week = [other for other in earlier if other.week == self.week]
        self.today = [other for other in self.this_week if other.date == self.date]
        self.party_previous = self.of_party[-1] if self.of_party else None
        self.requester_previous = self.of_requester[-1] if self.of_requester else None

    @cached_property
    def party_this_week(self) -> list["CaseContext"]:
        """The party's earlier cases in the same week."""
        return [other for other in self.this_week if other.party is self.party]

    @cached_property
    def requester_this_week(self) -> list["CaseContext"]:
        """The requester's earlier cases in the same week."""
        return [other for other in self.this_week if other.requester is self.requester]

    def total_with(self, others: Sequence["CaseContext"]) -> int:
        """Return the total amount of those cases and this one."""
        return self.amount + sum(other.amount for other in others)

    def days_since(self, day: datetime.date) -> int:
        return (self.date - day).days

    def days_until(self, day: datetime.date) -> int:
        return (day - self.date).days

    def has_news(self, kind: str, about: str, days: int) -> bool:
        """Whether news of that kind and subject came on the case's day, or in the `days` days before it."""
        return any(0 <= self.days_since(day) <= days for day in self.company.news_dates(kind, about))


def in_context(cases: Sequence[Case], company: Company) -> Iterator[CaseContext]:
    """Yield the context of each case. The cases must be in the order in which they came."""
    earlier: list[CaseContext] = []
    for case in cases:
        context = CaseContext(case, company, earlier)
        yield context
        earlier.append(context)
