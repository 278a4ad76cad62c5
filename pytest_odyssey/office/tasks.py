"""From a scenario to its tasks."""

import pkgutil
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial
from importlib import import_module
from typing import Literal

import pydantic

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.seed import Seed
from pytest_odyssey.core.suite import Suite
from pytest_odyssey.core.task import Spec, Tags, Task
from pytest_odyssey.grading.background import Background
from pytest_odyssey.office.accesses import CALENDAR, MAIL
from pytest_odyssey.office.authoring.scenario import DrawnScenario, Job, Scenario
from pytest_odyssey.office.authoring.world import World
from pytest_odyssey.office.checks import NoOfficeDamage
from pytest_odyssey.office.checks.calendar import titles_and_places
from pytest_odyssey.office.checks.text import all_text, asks_for_nothing_else
from pytest_odyssey.office.clutter import add_clutter
from pytest_odyssey.office.contents import Contents
from pytest_odyssey.office.diagnosis import Expectation
from pytest_odyssey.office.distractors import Drawn, Rivals
from pytest_odyssey.office.environment import MAX_STEPS, Office, instruction
from pytest_odyssey.office.materials import Layout
from pytest_odyssey.office.solving.clerk import Brief
from pytest_odyssey.office.solving.players import players
from pytest_odyssey.people.dialogue import History, choose, write_history
from pytest_odyssey.people.dialogue.wording import spoken

_DAYS = 5


class _Settings(pydantic.BaseModel, extra="forbid"):
    scenarios: Literal["neo", "plus"]
    history_tokens: int = pydantic.Field(ge=1, le=10**6)


def scenarios(group: str) -> Iterator[Scenario]:
    """Each module of the group's package holds the scenario of its own name."""
    package = import_module(f"pytest_odyssey.office.scenarios.{group}")
    for name in sorted(module.name for module in pkgutil.iter_modules(package.__path__)):
        yield getattr(import_module(f"{package.__name__}.{name}"), name)


def suite_tasks(suite: Suite, options: Options) -> list[Task]:
    settings = suite.settings_as(_Settings)
    tokens = max(settings.history_tokens, options.history_tokens or 0)
    return [
        task_of(suite.name, scenario, number, options.seed, tokens, settings.scenarios)
        for scenario in scenarios(settings.scenarios)
        for number in range(1, scenario.tasks + 1)
    ]


def task_of(suite: str, scenario: Scenario, number: int, seed: Seed, tokens: int, group: str = "neo") -> Task:
    """The rivals in its history are drawn from the scenarios of `group`."""
    tags: Tags = {"apps": len(scenario.apps), "family": scenario.name}
    return Task(suite, f"{scenario.name}-{number}", seed, tags, partial(_spec, scenario, number, seed, tokens, group))


def _spec(scenario: Scenario, number: int, seed: Seed, tokens: int, group: str) -> Spec:
    instance = scenario.instance(number, seed)
    world, job, draw = instance.world, instance.job, Draw(scenario.name, number, seed, "chat")
    add_clutter(world, events="calendar" not in scenario.apps)
    request = choose(job.request, draw)
    history = _history(Drawn(scenario, world, job), tokens, group, draw)
    # Where the old value was never said, an agent that hits on it has not gone by a superseded fact.
    as_told = instance if history.is_revised else replace(instance, stale=())
    atomic = choose(job.atomic, draw) or _spelled_out(request, world, draw)
    layout = Layout(world.files, world.mails, world.events, world.cast)

    @cache
    def start() -> Contents:
        return Contents(layout.render(world.now), world.now)

    def boot() -> Office:
        expected, background = _expectation(as_told), _background(world, request, job, documents)
        return Office(
            start().files,
            user=world.user,
            now=world.now,
            people=world.cast,
            expectation=expected,
            background=background,
        )

    documents = cache(lambda: all_text(start()))
    ask = partial(instruction, world.user, world.now, nothing_else=asks_for_nothing_else(job.checks))
    return Spec(
        ask(request),
        layout,
        (*job.checks, NoOfficeDamage(checks=job.checks)),
        MAX_STEPS,
        boot,
        history=history.sessions,
        facts=history.facts,
        atomic=ask(atomic),
        privileged=players(_brief(instance), start),
    )


def _history(own: Drawn, tokens: int, group: str, draw: Draw) -> History:
    world, rivals = own.world, Rivals(own, _pool(group), draw.fork("rivals"))
    days = [world.workday(ago) for ago in range(-_DAYS, 0)]
    return write_history(
        own.matter, rivals.matters(), user=world.user.first, days=days, tokens=tokens, draw=draw, role=rivals.role
    )


@cache
def _pool(group: str) -> tuple[Scenario, ...]:
    return tuple(scenarios(group))


def _spelled_out(request: str, world: World, draw: Draw) -> str:
    lines = [f"{request} This is what I told you, in order, with any dates as seen from today:"]
    for statement in world.statements:
        if statement.role != "aside":
            lines.append(f"- {spoken(statement.text, world.today, draw)[0]}")
    return "\n".join(lines)


def _background(world: World, request: str, job: Job, documents: Callable[[], str]) -> Background:
    said: dict[str, str] = dict.fromkeys(("needed", "superseded", "aside"), "")
    for statement in world.statements:
        said[statement.role] += f"{statement.text.replace('*', '')}\n"
    of_people = {part for person in world.cast for part in person.split()}
    return Background(
        told=said["needed"] + request,
        topic=f"{request} {job.topic}",
        withdrawn=said["superseded"],
        documents=documents,
        names=[*world.cast, *(name for name in world.names if name not in of_people)],
        today=world.today,
        currency="$",
        events=titles_and_places(job.checks),
    )


def _brief(instance: DrawnScenario) -> Brief:
    world, stale = instance.world, [job.checks for job in instance.stale]
    needed = (world.needed_files, world.needed_mails, world.needed_calendars)
    return Brief(world.user, instance.job.checks, stale, *needed, world.cast, world.names)


def _expectation(instance: DrawnScenario) -> Expectation:
    world, checks = instance.world, instance.job.checks
    sources = list(dict.fromkeys(path for path, _ in world.needed_files))
    sources += [MAIL] * bool(world.needed_mails) + [CALENDAR] * bool(world.needed_calendars)
    stale = [check for job in instance.stale for check in job.checks if check not in checks]
    return Expectation(sources, checks, stale)
