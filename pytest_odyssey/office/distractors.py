"""Supplies the distractors in a shipped task's history: jobs that the user talks about but never asks for.

The history is the chat between the user and the assistant before the request. The dialogue writer makes it from
`Matter`s, each of which is a topic and what the user says about it.

Most distractors are drawn from the real scenarios of the same suite, so that nothing in its style marks out the
task's own job. The rest are side projects, which are made from templates. Jobs come in groups. A group has one job at
its head, and may have these as well:

- a twin, which is another draw of the same scenario;
- neighbours, which are unrelated jobs about the same city, company, project or colleague.

The task's own job heads the first group, so having a twin or a neighbour does not mark it out either.
"""

import re
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, replace
from datetime import date
from functools import cache, cached_property
from itertools import count

from pytest_odyssey.core.draw import Draw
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
"""In a long history, the task's own job gets further neighbours after every so many groups."""
_MAX_ATTEMPTS = 12

_WORD = re.compile(r"\w+")
_LETTERS = re.compile(r"[A-Za-z]+")


@dataclass(frozen=True)
class DrawnJob:
    """A drawn job is one run of a scenario: either the task's own job or a distractor."""

    scenario: Scenario
    world: World
    job: Job

    @cached_property
    def name(self) -> str:
        """The proper name in the job's topic, or "" if it has none. For a person, this is the last name."""
        words: list[str] = _WORD.findall(self.job.topic)
        for word in reversed(words):
            if word in self.world.names:
                return word
        return ""

    @property
    def matter(self) -> Matter:
        """The job as the dialogue writer takes it."""
        return Matter(self.job.topic, self.world.statements, self.name, self.scenario.opening)


class Distractors:
    """This class draws the distractors for one task's job from the scenarios of its suite."""

    def __init__(self, own: DrawnJob, scenarios: tuple[Scenario, ...], draw: Draw) -> None:
        self._own = own
        self._scenarios = scenarios
        self._draw = draw
        self._names = NameSupply(draw, taken=set(own.world.names))
        self.role: Role = draw.choice([role for role in roles() if _suits_role(own.scenario, role)])
        """The user's role, chosen to suit the job. Distractors that suit it too are used first."""

        # A scenario is a distractor as often as it is a task. Otherwise the rare ones would give the job away.
        self._pool: list[Scenario] = []
        for scenario in scenarios:
            self._pool += [scenario] * scenario.tasks
        self._pool_for_role = [scenario for scenario in self._pool if _suits_role(scenario, self.role)]
        self._used_scenarios = {own.scenario.name}
        self._used_topics = {own.job.topic}
        self._reserved_days = _days_that_depend_on_the_user(own)

    def matters(self) -> Iterator[Matter]:
        """Yield distractors without end."""
        own = self._own
        description = f"{own.job.topic} {own.job.request}"
        projects = side_projects(description, own.world.workday(-1), self._names, self._draw, self.role.fields)
        all_scenarios = {scenario.name for scenario in self._scenarios}

        yield from self._rest_of_group(own)
        for group in count(1):
            if self._draw.chance(_CHANCE_OF_A_SIDE_PROJECT):
                yield next(projects)
            head = self._draw_one_of(all_scenarios)
            if head:
                yield head.matter
                yield from self._rest_of_group(head)
            if group % _GROUPS_PER_NEIGHBOUR == 0:
                yield from self._neighbours(own)

    def _rest_of_group(self, head: DrawnJob) -> Iterator[Matter]:
        members = [head]
        if self._draw.chance(_CHANCE_OF_A_TWIN):
            twin = self._draw_job(head.scenario)
            if twin:
                members.append(twin)
                yield twin.matter
        for member in members:
            if self._draw.chance(_CHANCE_OF_A_NEIGHBOUR):
                yield from self._neighbours(member)

    def _neighbours(self, drawn: DrawnJob) -> Iterator[Matter]:
        by_name = self._neighbour_by_name(drawn)
        if by_name:
            yield by_name
        by_colleague = self._neighbour_by_colleague(drawn)
        if by_colleague:
            yield by_colleague

    def _neighbour_by_name(self, drawn: DrawnJob) -> Matter | None:
        """Return an unrelated job about the same city, company or project, if one can be found."""
        other = self._draw_one_of(_scenarios_that_may_share_a_name(drawn.scenario, self._scenarios))
        if other is None:
            return None
        # If the two shared any other word as well, the request could be taken to mean either.
        own_stems = stems(f"{drawn.job.topic} {drawn.job.request}") - stems(drawn.name)
        if not own_stems.isdisjoint(stems(other.job.topic)):
            return None
        matter = _renamed(other.matter, {other.name: drawn.name})
        if matter.topic in self._used_topics:
            return None
        self._used_topics.add(matter.topic)
        return matter

    def _neighbour_by_colleague(self, drawn: DrawnJob) -> Matter | None:
        """Return, now and then, a job of another kind that involves one of the same people."""
        colleague = _shareable_person(drawn)
        if not colleague or not self._draw.chance(_CHANCE_OF_A_SHARED_COLLEAGUE):
            return None
        candidates = {scenario.name for scenario in self._scenarios if scenario.shares_people}
        other = self._draw_one_of(candidates - {drawn.scenario.name})
        # A booking for that colleague could be read as making them busy.
        if other is None or _bookings(other.job):
            return None
        stranger = _shareable_person(other)
        if not stranger:
            return None
        first_and_last_names = dict(zip(stranger.split(), colleague.split(), strict=True))
        return _renamed(other.matter, first_and_last_names)

    def _draw_one_of(self, scenario_names: Set[str]) -> DrawnJob | None:
        """Draw a job from one of these scenarios, preferring one that is still unused and suits the user's role."""
        unused = scenario_names - self._used_scenarios
        choices = [scenario for scenario in self._pool_for_role if scenario.name in unused]
        if not choices:
            choices = [scenario for scenario in self._pool if scenario.name in unused]
        if not choices:
            choices = [scenario for scenario in self._pool if scenario.name in scenario_names]
        if not choices:
            return None
        scenario = self._draw.choice(choices)
        self._used_scenarios.add(scenario.name)
        return self._draw_job(scenario)

    def _draw_job(self, scenario: Scenario) -> DrawnJob | None:
        """Draw a job that has a new topic and keeps the reserved days free. Return None if no attempt does."""
        for attempt in range(1, _MAX_ATTEMPTS + 1):
            drawn = _draw_distractor(scenario, self._own.world.today, self._names, self._draw)
            # The longest histories run out of names, so the last attempt may repeat a topic. It cannot be the topic of
            # the task's own job, whose names are not in the supply.
            topic_will_do = drawn.job.topic not in self._used_topics or attempt == _MAX_ATTEMPTS
            if topic_will_do and self._reserved_days.isdisjoint(_days_booked_for_user(drawn)):
                self._used_topics.add(drawn.job.topic)
                return drawn
        return None


class _DistractorWorld(World):
    """This world is filled only for its statements. Nobody does its job, so any draw will do."""

    def __init__(self, draw: Draw, case: str, today: date, names: NameSupply) -> None:
        self._name_supply = names  # set first, because `World` names the user at once
        super().__init__(draw, case, today=today)

    def require(self, condition: object) -> None:
        """Accept any draw."""

    def _draw_name(self, kind: str) -> str:
        return self._name_supply.name(kind)


def _draw_distractor(scenario: Scenario, today: date, names: NameSupply, draw: Draw) -> DrawnJob:
    world = _DistractorWorld(draw, draw.choice(scenario.cases), today, names)
    return DrawnJob(scenario, world, scenario.function(world))


def _fields(scenario: Scenario) -> Sequence[str]:
    """Return the scenario's fields of work. One that declares none might touch any."""
    if scenario.lines_of_work:
        return scenario.lines_of_work
    all_fields: list[str] = []
    for role in roles():
        all_fields += role.fields
    return all_fields


def _suits_role(scenario: Scenario, role: Role) -> bool:
    main_field = _fields(scenario)[0]
    return main_field in role.fields


@cache
def _scenarios_that_may_share_a_name(scenario: Scenario, scenarios: tuple[Scenario, ...]) -> set[str]:
    """Return the scenarios whose topics have the same kind of name as this one's, and that share none of its fields."""
    kind = _kind_of_name(scenario)
    if kind is None:
        return set()
    fields = set(_fields(scenario))
    unrelated = [other for other in scenarios if fields.isdisjoint(_fields(other))]
    return {other.name for other in unrelated if _kind_of_name(other) == kind}


@cache
def _kind_of_name(scenario: Scenario) -> str | None:
    """Return what the scenario's topics are named after, going by a sample: "cities", "companies" or "projects".

    Return None if they are named after people: two jobs cannot share just a last name.
    """
    draw = Draw(scenario.name)
    sample = _draw_distractor(scenario, today=date(2025, 3, 3), names=NameSupply(draw, taken=()), draw=draw)
    for kind in ("cities", "companies", "projects"):
        if sample.name in name_banks()[kind]:
            return kind
    return None


def _shareable_person(drawn: DrawnJob) -> str | None:
    """Return a person from this job who may appear in another too: the first whom its statements name in full."""
    if not drawn.scenario.shares_people:
        return None
    text = " ".join(statement.text for statement in drawn.world.statements if statement.role != "aside")
    for person in drawn.world.cast:
        if person in text and not person.shares_first_name:
            return person
    return None


def _renamed(matter: Matter, new_names: dict[str, str]) -> Matter:
    """Replace one-word names throughout a matter. That includes file paths, which have them in lower case."""
    replacements = new_names | {old.lower(): new.lower() for old, new in new_names.items()}

    def rename(text: str) -> str:
        return _LETTERS.sub(lambda word: replacements.get(word[0], word[0]), text)

    statements = [replace(statement, text=rename(statement.text)) for statement in matter.statements]
    return replace(matter, topic=rename(matter.topic), statements=statements, name=rename(matter.name))


def _bookings(job: Job) -> list[Booked]:
    return [check for check in job.checks if isinstance(check, Booked)]


def _days_booked_for_user(drawn: DrawnJob) -> set[date]:
    return {booking.start.date() for booking in _bookings(drawn.job) if drawn.world.user in booking.people}


def _days_that_depend_on_the_user(own: DrawnJob) -> set[date]:
    """Return the days on which it matters to the job whether the user is free. No distractor may book the user then."""
    world = own.world
    if world.user not in world.needed_calendars:
        return set()
    days_with_events = {event.start.date() for event in world.events[world.user]}
    return days_with_events | _days_booked_for_user(own)
