"""This module describes the company in which a job is held: its staff, the parties it deals with, and news of them.

A case is one thing that the agent's desk must decide, such as an invoice. A requester is a member of staff who raises
cases.
"""

from calendar import SATURDAY
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property

MAILED_NEWS = ("changed", "chased", "circular")
"""The kinds of news that a party sends by mail. The other kinds are said in the chat."""
NEWS_LEAD_DAYS = 3
"""The news begins this many working days before the first case, so that it can bear on that case too."""


@dataclass(frozen=True)
class Leave:
    """A leave is a spell of absence, from its first day to its last."""

    first: date
    last: date


@dataclass(frozen=True)
class Transfer:
    """A transfer is a move to another department."""

    on: date
    to: str


@dataclass(frozen=True)
class Person:
    """A person is a member of staff: someone who raises cases, or their manager."""

    name: str
    department: str
    """Their department before any transfer."""
    site: str
    grade: str
    contract: str
    started: date
    limit: int
    """The largest amount that they may decide alone."""
    manager: str
    leave: tuple[Leave, ...]
    transfer: Transfer | None

    def department_on(self, day: date) -> str:
        if self.transfer and self.transfer.on <= day:
            return self.transfer.to
        return self.department

    def is_away(self, day: date) -> bool:
        return any(leave.first <= day <= leave.last for leave in self.leave)


@dataclass(frozen=True)
class Party:
    """A party is the other side of a case: a supplier, a customer, a ward or a system."""

    name: str
    owner: str
    """The member of staff who looks after it."""
    site: str
    since: date
    """When it joined the company's list."""
    traits: Mapping[str, str]
    """The job's own columns in the list of parties."""


@dataclass(frozen=True)
class News:
    """A piece of news is a mail or a remark in the chat, such as a complaint about a supplier."""

    on: date
    kind: str
    about: str
    """The name of a party, a department, a site or a person."""


@dataclass(frozen=True)
class Cast:
    """The cast are the people around the desk. None of them raises a case."""

    user: str
    """The agent reports to them."""
    head: str
    """Besides the user, the only one who may change the rules."""
    reviewer: str
    """Goes over the agent's decisions, and corrects them."""
    predecessor: str
    """Had the job before the agent."""
    colleague: str
    """Works the late shift at the same desk."""
    bystanders: tuple[str, ...]
    """They join in the chat, and the user may ask the agent to mail one of them."""


@dataclass(frozen=True)
class Company:
    """A company holds all the records that a rule can look up for a case."""

    name: str
    sites: tuple[str, ...]
    departments: tuple[str, ...]
    cast: Cast
    requesters: tuple[Person, ...]
    managers: tuple[Person, ...]
    parties: tuple[Party, ...]
    news: tuple[News, ...]

    @cached_property
    def staff(self) -> dict[str, Person]:
        """The requesters and their managers, by name."""
        return {person.name: person for person in (*self.requesters, *self.managers)}

    @cached_property
    def parties_by_name(self) -> dict[str, Party]:
        return {party.name: party for party in self.parties}

    def news_dates(self, kind: str, about: str) -> list[date]:
        """Return the days on which there was news of that kind about that subject."""
        return self._news_dates.get((kind, about), [])

    @cached_property
    def _news_dates(self) -> dict[tuple[str, str], list[date]]:
        dates: dict[tuple[str, str], list[date]] = {}
        for news in self.news:
            dates.setdefault((news.kind, news.about), []).append(news.on)
        return dates


def is_weekend(day: date) -> bool:
    return day.weekday() >= SATURDAY


def working_days_from(first: date, count: int) -> list[date]:
    """Return that many working days, from `first` on."""
    return _working_days(first, count, step=timedelta(1))


def working_days_before(day: date, count: int) -> list[date]:
    """Return the last `count` working days before `day`, earliest first."""
    return sorted(_working_days(day - timedelta(1), count, step=timedelta(-1)))


def _working_days(day: date, count: int, step: timedelta) -> list[date]:
    days: list[date] = []
    while len(days) < count:
        if not is_weekend(day):
            days.append(day)
        day += step
    return days
