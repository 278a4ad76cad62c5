"""This module draws a company for a job, with records that vary enough for every condition to be learnt.

A case is one thing for the agent to decide, and a condition is a test that a rule makes of it. Requesters are the staff
who raise cases, and parties are the suppliers, customers or the like that cases are about.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.resources import material
from pytest_odyssey.tenure.company import (
    NEWS_LEAD_DAYS,
    Cast,
    Company,
    Leave,
    News,
    Party,
    Person,
    Transfer,
    working_days_before,
    working_days_from,
)
from pytest_odyssey.tenure.job import TenureJob

_REQUESTERS = 14
_MANAGERS = 4
_CAST = 8  # the people around the agent's desk: five with a role, and three bystanders
_PARTIES = 12
_SITES = 3
_DEPARTMENTS = 4

_NEW_EVERY = 4
"""Every fourth requester and party is new to the company."""
_TRANSFERRED = (1, 2)
"""The positions of the requesters who move to another department."""
_LEAVE_MARGIN = 10
"""Leave is planned this many working days beyond the cases at either end, since conditions look back and ahead."""
_LONGEST_LEAVE = 5

_NEWS_RATES = {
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
"""The chance of each kind of news on a working day. Each then bears on about a quarter of the cases."""


def draw_company(job: TenureJob, dates: Sequence[date], draw: Draw) -> Company:
    """Draw a company. `dates` are all the working days on which cases come, from before the agent's time too."""
    names = material("people/names.yaml")
    staff_count = _REQUESTERS + _MANAGERS
    first_names = draw.sample(names["first"], staff_count + _CAST)
    last_names = draw.sample(names["last"], staff_count + _CAST)
    people = [f"{first} {last}" for first, last in zip(first_names, last_names, strict=True)]
    requester_names = people[:_REQUESTERS]
    manager_names = people[_REQUESTERS:staff_count]
    user, head, reviewer, predecessor, colleague, *bystanders = people[staff_count:]
    cast = Cast(user, head, reviewer, predecessor, colleague, tuple(bystanders))

    sites = tuple(draw.sample(material("tenure/company.yaml")["sites"], _SITES))
    departments = tuple(draw.sample(job.phrases["departments"], _DEPARTMENTS))
    records = _RecordGenerator(job, dates, sites, departments, draw)
    managers = records.team(manager_names, [head], are_managers=True)
    requesters = records.team(requester_names, manager_names, are_managers=False)

    own_stem, *party_stems = draw.sample(names["companies"], _PARTIES + 1)
    parties = records.parties(party_stems, requesters)
    news = records.news(parties, requesters)
    return Company(job.company_name(own_stem, draw), sites, departments, cast, requesters, managers, parties, news)


@dataclass
class _RecordGenerator:
    """This draws the staff, the parties and the news, once the sites and departments are known."""

    job: TenureJob
    dates: Sequence[date]
    sites: Sequence[str]
    departments: Sequence[str]
    draw: Draw

    def team(self, names: Sequence[str], bosses: Sequence[str], *, are_managers: bool) -> tuple[Person, ...]:
        """Draw the record of each person named. Each reports to one of the `bosses`."""
        count = len(names)
        departments = self._in_even_shares(self.departments, count)
        sites = self._in_even_shares(self.sites, count)
        grades = self._in_even_shares(["Manager"] if are_managers else ["Junior", "Standard", "Senior"], count)
        contracts = self._in_even_shares(["Permanent", "Contractor", "Permanent", "Part-time"], count)
        reports_to = self._in_even_shares(bosses, count)
        # No manager has the lowest limit, and nobody else has the highest.
        limits = self.job.limits[1:] if are_managers else self.job.limits[:-1]

        team = []
        for index, name in enumerate(names):
            started = self._joining_date(is_new=not are_managers and index % _NEW_EVERY == 0, most_days=4000)
            transfer = None
            if not are_managers and index in _TRANSFERRED:
                transfer = self._transfer_from(departments[index])
            person = Person(
                name=name,
                department=departments[index],
                site=sites[index],
                grade=grades[index],
                contract="Permanent" if are_managers else contracts[index],
                started=started,
                limit=self.draw.choice(limits),
                manager=reports_to[index],
                leave=self._leave(shortest_gap=5 if are_managers else 12),
                transfer=transfer,
            )
            team.append(person)
        return tuple(team)

    def parties(self, stems: Sequence[str], staff: Sequence[Person]) -> tuple[Party, ...]:
        """Draw a party for each stem of a name, in alphabetical order. No two have the same owner on the staff."""
        names = self.job.party_names(stems, self.draw)
        traits = {column: self._in_even_shares(values, len(names)) for column, values in self.job.traits.items()}
        owners = self.draw.sample(staff, len(names))
        home_sites = self._in_even_shares(self.sites, len(names))
        parties = []
        for index, name in enumerate(names):
            since = self._joining_date(is_new=index % _NEW_EVERY == 0, most_days=3000)
            own_traits = {column: values[index] for column, values in traits.items()}
            parties.append(Party(name, owners[index].name, home_sites[index], since, own_traits))
        return tuple(sorted(parties, key=lambda party: party.name))

    def news(self, parties: Sequence[Party], staff: Sequence[Person]) -> tuple[News, ...]:
        """Draw the news of every day. A kind of news is about a party unless it is listed here."""
        draw = self.draw.fork("news")
        party_names = [party.name for party in parties]
        staff_names = [person.name for person in staff]
        other_subjects = {
            "overspent": self.departments,
            "deadline": self.departments,
            "disrupted": self.sites,
            "careless": staff_names,
            "careful": staff_names,
        }
        news = []
        for day in (*working_days_before(self.dates[0], NEWS_LEAD_DAYS), *self.dates):
            for kind, rate in _NEWS_RATES.items():
                if draw.chance(rate):
                    news.append(News(day, kind, draw.choice(other_subjects.get(kind, party_names))))
        return tuple(news)

    def _in_even_shares(self, values: Sequence[str], count: int) -> list[str]:
        """Return `count` values in random order, each about equally often, so that none is too rare to learn about."""
        return self.draw.shuffled(values[index % len(values)] for index in range(count))

    def _joining_date(self, *, is_new: bool, most_days: int) -> date:
        # Nobody joined about a year ago, so it does not matter where an agent draws the line between new and settled.
        days_ago = self.draw.integer(10, 50) if is_new else self.draw.integer(500, most_days)
        return self.dates[0] - timedelta(days_ago)

    def _transfer_from(self, department: str) -> Transfer:
        elsewhere = [other for other in self.departments if other != department]
        return Transfer(on=self.draw.choice(self.dates[1:]), to=self.draw.choice(elsewhere))

    def _leave(self, shortest_gap: int) -> tuple[Leave, ...]:
        """Draw spells of two to five working days, each at least `shortest_gap` working days after the last."""
        days = working_days_before(self.dates[0], _LEAVE_MARGIN)
        days += working_days_from(self.dates[0], len(self.dates) + _LEAVE_MARGIN)
        spells = []
        start = self.draw.integer(0, shortest_gap + 6)
        while start + _LONGEST_LEAVE < len(days):
            end = start + self.draw.integer(1, _LONGEST_LEAVE - 1)
            spells.append(Leave(days[start], days[end]))
            start = end + self.draw.integer(shortest_gap, shortest_gap + 8)
        return tuple(spells)
