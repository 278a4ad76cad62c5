"""The company in which a job is held: its staff, those it deals with, and what is said about them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cached_property
from typing import TYPE_CHECKING

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.resources import material

if TYPE_CHECKING:
    from pytest_odyssey.tenure.job import TenureJob

_REQUESTERS, _MANAGERS, _PARTIES = 14, 4, 12

NEWS_RATES = {
    "changed": 0.5,
    "chased": 0.5,
    "circular": 0.2,
    "complaint": 0.5,
    "praise": 0.4,
    "overspent": 0.2,
    "deadline": 0.2,
    "disrupted": 0.15,
    "careless": 0.45,
    "careful": 0.3,
}
"""How often each kind of news comes, by the working day. Each then bears on about a quarter of the cases."""
MAILED_NEWS = ("changed", "chased", "circular")
"""These come from a party, by mail. The others are said in the chat."""


@dataclass(frozen=True)
class Leave:
    first: date
    last: date


@dataclass(frozen=True)
class Transfer:
    on: date
    to: str


@dataclass(frozen=True)
class Person:
    name: str
    department: str
    """Before any move."""
    site: str
    grade: str
    contract: str
    started: date
    limit: int
    manager: str
    leave: tuple[Leave, ...]
    move: Transfer | None

    def department_on(self, day: date) -> str:
        return self.move.to if self.move and self.move.on <= day else self.department

    def is_away(self, day: date) -> bool:
        return any(leave.first <= day <= leave.last for leave in self.leave)


@dataclass(frozen=True)
class Party:
    """The other side of a case: a supplier, a customer, a ward or a system."""

    name: str
    owner: str
    """The member of staff who looks after it."""
    site: str
    since: date
    traits: Mapping[str, str]
    """The job's own columns in the list of parties."""


@dataclass(frozen=True)
class News:
    on: date
    kind: str
    about: str
    """The name of a party, a department, a site or a person."""


@dataclass(frozen=True)
class Cast:
    """The people around the desk. None of them raises a case."""

    user: str
    head: str
    """Besides the user, the only one who may change the rules."""
    reviewer: str
    predecessor: str
    colleague: str
    """Works the late shift at the same desk."""
    bystanders: tuple[str, ...]
    """Those whom a duty may tell of a case."""


@dataclass(frozen=True)
class Company:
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
        return {person.name: person for person in (*self.requesters, *self.managers)}

    @cached_property
    def party_called(self) -> dict[str, Party]:
        return {party.name: party for party in self.parties}

    def news_dates(self, kind: str, about: str) -> list[date]:
        return self._news_dates.get((kind, about), [])

    @cached_property
    def _news_dates(self) -> dict[tuple[str, str], list[date]]:
        dates: dict[tuple[str, str], list[date]] = {}
        for news in self.news:
            dates.setdefault((news.kind, news.about), []).append(news.on)
        return dates


def working_days(first: date, count: int) -> list[date]:
    """That many weekdays, from `first` on. A negative count gives those before it, earliest first."""
    step = timedelta(1 if count > 0 else -1)
    day = first if count > 0 else first + step
    days: list[date] = []
    while len(days) < abs(count):
        if day.weekday() < 5:
            days.append(day)
        day += step
    return sorted(days)


def draw_company(job: "TenureJob", dates: Sequence[date], draw: Draw) -> Company:
    """`dates` are all the working days on which cases come, those of the archive included."""
    names = material("people/names.yaml")
    count = _REQUESTERS + _MANAGERS + 8
    first_names, last_names = draw.sample(names["first"], count), draw.sample(names["last"], count)
    people = [f"{first} {last}" for first, last in zip(first_names, last_names, strict=True)]
    user, head, reviewer, predecessor, colleague, *others = people[_REQUESTERS + _MANAGERS :]
    cast = Cast(user, head, reviewer, predecessor, colleague, tuple(others))
    sites = tuple(draw.sample(material("tenure/company.yaml")["sites"], 3))
    departments = tuple(draw.sample(job.phrases["departments"], 4))

    hiring = _Hiring(job, dates, sites, departments, draw)
    managers = hiring.team(people[_REQUESTERS : _REQUESTERS + _MANAGERS], [head], are_managers=True)
    requesters = hiring.team(people[:_REQUESTERS], [manager.name for manager in managers], are_managers=False)

    own_name, *stems = draw.sample(names["companies"], _PARTIES + 1)
    parties = _draw_parties(job, stems, requesters, sites, dates[0], draw)
    news = _draw_news(dates, parties, requesters, sites, departments, draw.fork("news"))
    return Company(job.company_name(own_name, draw), sites, departments, cast, requesters, managers, parties, news)


def _dealt(values: Sequence[str], count: int, draw: Draw) -> list[str]:
    """The values in even shares and in any order, so that none is too rare to learn about."""
    return draw.shuffled(values[index % len(values)] for index in range(count))


@dataclass
class _Hiring:
    job: "TenureJob"
    dates: Sequence[date]
    sites: Sequence[str]
    departments: Sequence[str]
    draw: Draw

    def team(self, names: Sequence[str], managers: Sequence[str], *, are_managers: bool) -> tuple[Person, ...]:
        draw, count = self.draw, len(names)
        departments, sites = _dealt(self.departments, count, draw), _dealt(self.sites, count, draw)
        grades = _dealt(["Manager"] if are_managers else ["Junior", "Standard", "Senior"], count, draw)
        contracts = _dealt(["Permanent", "Contractor", "Permanent", "Part-time"], count, draw)
        reports_to = _dealt(managers, count, draw)
        team = []
        for index, name in enumerate(names):
            is_new = not are_managers and index % 4 == 0
            # Nobody is near the line between new and settled, so that it does not matter where a reader draws it.
            started = self.dates[0] - timedelta(draw.integer(10, 50) if is_new else draw.integer(500, 4000))
            move = None
            if not are_managers and index in (1, 2):
                elsewhere = [department for department in self.departments if department != departments[index]]
                move = Transfer(draw.choice(self.dates[1:]), draw.choice(elsewhere))
            limit = draw.choice(self.job.limits[1:] if are_managers else self.job.limits[:-1])
            contract = "Permanent" if are_managers else contracts[index]
            leave = self._leave(5 if are_managers else 12)
            place = departments[index], sites[index]
            team.append(Person(name, *place, grades[index], contract, started, limit, reports_to[index], leave, move))
        return tuple(team)

    def _leave(self, shortest_gap: int) -> tuple[Leave, ...]:
        days = working_days(self.dates[0], -10) + working_days(self.dates[0], len(self.dates) + 10)
        spells = []
        start = self.draw.integer(0, shortest_gap + 6)
        while start + 5 < len(days):
            end = start + self.draw.integer(1, 4)
            spells.append(Leave(days[start], days[end]))
            start = end + self.draw.integer(shortest_gap, shortest_gap + 8)
        return tuple(spells)


def _draw_parties(
    job: "TenureJob", stems: Sequence[str], staff: Sequence[Person], sites: Sequence[str], start: date, draw: Draw
) -> tuple[Party, ...]:
    names = job.party_names(stems, draw)
    traits = {column: _dealt(values, len(names), draw) for column, values in job.traits.items()}
    owners, homes = draw.sample(staff, len(names)), _dealt(sites, len(names), draw)
    parties = []
    for index, name in enumerate(names):
        since = start - timedelta(draw.integer(10, 50) if index % 4 == 0 else draw.integer(500, 3000))
        own_traits = {column: values[index] for column, values in traits.items()}
        parties.append(Party(name, owners[index].name, homes[index], since, own_traits))
    return tuple(sorted(parties, key=lambda party: party.name))


def _draw_news(
    dates: Sequence[date],
    parties: Sequence[Party],
    staff: Sequence[Person],
    sites: Sequence[str],
    departments: Sequence[str],
    draw: Draw,
) -> tuple[News, ...]:
    subjects: dict[str, Sequence[str]] = dict.fromkeys(NEWS_RATES, tuple(party.name for party in parties))
    subjects |= {"overspent": departments, "deadline": departments, "disrupted": sites}
    subjects |= dict.fromkeys(("careless", "careful"), tuple(person.name for person in staff))
    news = []
    for day in (*working_days(dates[0], -3), *dates):
        for kind, rate in NEWS_RATES.items():
            if draw.chance(rate):
                news.append(News(day, kind, draw.choice(subjects[kind])))
    return tuple(news)
