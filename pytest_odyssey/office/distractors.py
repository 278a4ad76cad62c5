"""The other matters in a shipped task's history. Most are real jobs of the same suite, which are never asked for."""

import re
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, replace
from datetime import date
from functools import cache, cached_property
from itertools import count

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.resources import material
from pytest_odyssey.office.authoring.scenario import Job, Scenario
from pytest_odyssey.office.authoring.world import World
from pytest_odyssey.office.checks import Booked
from pytest_odyssey.people.dialogue import Matter, Role, roles, side_projects
from pytest_odyssey.people.dialogue.matter import stems
from pytest_odyssey.people.names import NameSupply, name_banks

_CHANCE_OF_A_TWIN = 0.4
_CHANCE_OF_A_NEIGHBOUR = 0.75
_CHANCE_OF_A_SIDE_PROJECT = 0.35
_CHANCE_OF_A_SHARED_COLLEAGUE = 0.6
_GROUPS_PER_NEIGHBOUR = 12
"""A stretched history gets one more neighbour of the job's after each run of this many groups."""
_ATTEMPTS = 12


@dataclass(frozen=True)
class Drawn:
    """One draw of a scenario: the task's own job, or a rival."""

    scenario: Scenario
    world: World
    job: Job

    @cached_property
    def name(self) -> str:
        """The proper name in its topic. Of a person's two, it is the last."""
        words = re.findall(r"\w+", self.job.topic)
        return next((word for word in reversed(words) if word in self.world.names), "")

    @property
    def matter(self) -> Matter:
        return Matter(self.job.topic, self.world.statements, self.name, _notes(self.scenario).opening)


@dataclass(frozen=True)
class _Notes:
    """An entry of `fixtures/office/jobs.yaml`, which says what each field means."""

    fields: Sequence[str]
    opening: Sequence[str]
    colleagues: str = ""


class Rivals:
    """Rivals come in groups: a job, perhaps a twin of the same kind, and perhaps neighbours that share their names.

    The task's own job heads the first group, so that having a twin or a neighbour does not mark it out.
    """

    def __init__(self, own: Drawn, scenarios: tuple[Scenario, ...], draw: Draw) -> None:
        self._own = own
        self._scenarios = scenarios
        self._draw = draw
        self._strangers = NameSupply(draw, set(own.world.names))
        self.role: Role = draw.choice([role for role in roles() if _notes(own.scenario).fields[0] in role.fields])
        # A scenario is a rival as often as it is a task, or being a rare one would give the job away.
        self._everything = [scenario for scenario in scenarios for _ in range(scenario.tasks)]
        self._fitting = [scenario for scenario in self._everything if _notes(scenario).fields[0] in self.role.fields]
        self._met = {own.scenario.name}
        self._topics = {own.job.topic}
        self._busy = _days_in_question(own)

    def matters(self) -> Iterator[Matter]:
        """Without end."""
        own, draw = self._own, self._draw
        about = f"{own.job.topic} {own.job.request}"
        projects = side_projects(about, own.world.workday(-1), self._strangers, draw, self.role.fields)
        names = {scenario.name for scenario in self._scenarios}
        yield from self._relatives(own)
        for group in count(1):
            if draw.chance(_CHANCE_OF_A_SIDE_PROJECT):
                yield next(projects)
            if head := self._next_among(names):
                yield head.matter
                yield from self._relatives(head)
            if group % _GROUPS_PER_NEIGHBOUR == 0:
                yield from self._neighbours(own)

    def _relatives(self, head: Drawn) -> Iterator[Matter]:
        members = [head]
        if self._draw.chance(_CHANCE_OF_A_TWIN) and (twin := self._rival(head.scenario)):
            members.append(twin)
            yield twin.matter
        for member in members:
            if self._draw.chance(_CHANCE_OF_A_NEIGHBOUR):
                yield from self._neighbours(member)

    def _neighbours(self, of: Drawn) -> Iterator[Matter]:
        """A job of quite another kind about the same city, company or project, and perhaps one with the same person."""
        words = stems(f"{of.job.topic} {of.job.request}") - stems(of.name)
        rival = self._next_among(_may_share_a_name(of.scenario, self._scenarios))
        if rival and words.isdisjoint(stems(rival.job.topic)):
            matter = _renamed(rival.matter, {rival.name: of.name})
            if matter.topic not in self._topics:
                self._topics.add(matter.topic)
                yield matter
        if (colleague := _colleague(of)) and self._draw.chance(_CHANCE_OF_A_SHARED_COLLEAGUE):
            names = {scenario.name for scenario in self._scenarios if _notes(scenario).colleagues}
            rival = self._next_among(names - {of.scenario.name})
            # A booking for that colleague could be read as making them busy.
            if rival and not _bookings(rival.job) and (stranger := _colleague(rival)):
                yield _renamed(rival.matter, dict(zip(stranger.split(), colleague.split(), strict=True)))

    def _next_among(self, names: Set[str]) -> Drawn | None:
        """Of one of these scenarios. While it can be, it is one that has not come up yet and fits the user's role."""
        unmet = names - self._met
        for wanted, pool in ((unmet, self._fitting), (unmet, self._everything), (names, self._everything)):
            if choices := [scenario for scenario in pool if scenario.name in wanted]:
                scenario = self._draw.choice(choices)
                self._met.add(scenario.name)
                return self._rival(scenario)
        return None

    def _rival(self, scenario: Scenario) -> Drawn | None:
        for attempt in range(1, _ATTEMPTS + 1):
            rival = _sketch(scenario, self._own.world.today, self._strangers, self._draw)
            # The longest histories run out of names. A topic may then come again, though never the job's.
            is_new = rival.job.topic not in self._topics or attempt == _ATTEMPTS
            if is_new and self._busy.isdisjoint(_days_booked_for_user(rival)):
                self._topics.add(rival.job.topic)
                return rival
        return None


class _Sketch(World):
    """A world that is drawn only for what is said in it. Nobody does its job, so that need not be a good task."""

    def __init__(self, draw: Draw, case: str, today: date, strangers: NameSupply) -> None:
        self._strangers = strangers
        super().__init__(draw, case, today=today)

    def require(self, condition: object) -> None:
        pass

    def _fresh(self, kind: str) -> str:
        self.names.append(self._strangers.name(kind))
        return self.names[-1]


def _sketch(scenario: Scenario, today: date, strangers: NameSupply, draw: Draw) -> Drawn:
    world = _Sketch(draw, draw.choice(scenario.cases), today, strangers)
    return Drawn(scenario, world, scenario.function(world))


def _notes(scenario: Scenario) -> _Notes:
    if scenario.name in _all_notes():
        return _all_notes()[scenario.name]
    # One that has no entry yet might touch any field, and so shares its names with nothing.
    return _Notes([field for role in roles() for field in role.fields], opening=())


@cache
def _all_notes() -> dict[str, _Notes]:
    return {name: _Notes(**entry) for name, entry in material("office/jobs.yaml").items()}


@cache
def _may_share_a_name(one: Scenario, scenarios: tuple[Scenario, ...]) -> set[str]:
    """The scenarios whose topics have the same kind of name as this one's, and which touch none of its fields."""
    kind, fields = _named_for(one), set(_notes(one).fields)
    apart = [scenario for scenario in scenarios if fields.isdisjoint(_notes(scenario).fields)]
    return {scenario.name for scenario in apart if kind and _named_for(scenario) == kind}


@cache
def _named_for(scenario: Scenario) -> str:
    """The kind of name that the scenario's topics have."""
    draw = Draw(scenario.name)
    return _kind_of(_sketch(scenario, date(2025, 3, 3), NameSupply(draw, ()), draw).name)


def _kind_of(name: str) -> str:
    """Empty for a person's name, which cannot be shared by halves."""
    return next((kind for kind in ("cities", "companies", "projects") if name in name_banks()[kind]), "")


def _colleague(drawn: Drawn) -> str:
    """The first person who is named in full, if the job is one whose people may be in another too."""
    if not _notes(drawn.scenario).colleagues:
        return ""
    said = " ".join(statement.text for statement in drawn.world.statements if statement.role != "aside")
    return next((person for person in drawn.world.cast if person in said and not person.shares_first_name), "")


def _renamed(matter: Matter, names: dict[str, str]) -> Matter:
    """In paths too, where a name is in lower case."""
    names = names | {old.lower(): new.lower() for old, new in names.items()}

    def renamed(text: str) -> str:
        return "".join([names.get(part, part) for part in re.split(r"([A-Za-z]+)", text)])

    statements = [replace(statement, text=renamed(statement.text)) for statement in matter.statements]
    return replace(matter, topic=renamed(matter.topic), statements=statements, name=renamed(matter.name))


def _bookings(job: Job) -> list[Booked]:
    return [check for check in job.checks if isinstance(check, Booked)]


def _days_booked_for_user(drawn: Drawn) -> set[date]:
    return {booking.start.date() for booking in _bookings(drawn.job) if drawn.world.user in booking.people}


def _days_in_question(own: Drawn) -> set[date]:
    """The days on which the job turns on whether the user is free. No rival may have plans for the user then."""
    world = own.world
    if world.user not in world.needed_calendars:
        return set()
    return _days_booked_for_user(own) | {event.start.date() for event in world.events[world.user]}
