"""Turns the scenarios into the tasks of the `neo` and `plus` suites.

A scenario supplies a world (files, mail, calendars and what the user has said) and a job (a request and its checks).
This module adds the following, and puts everything into the task's `Spec`:

- clutter, which is files, mail and events that have nothing to do with the job;
- the chat history, in which the job's facts lie among distractors, or talk of other jobs;
- the damage check, which fails an agent that changes what it should not;
- scripted agents that test the checks: oracles, which must pass, and cheats, which must fail.
"""

import pkgutil
from collections.abc import Callable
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
from pytest_odyssey.office.distractors import Distractors, DrawnJob
from pytest_odyssey.office.environment import MAX_STEPS, Office, instruction
from pytest_odyssey.office.materials import Layout
from pytest_odyssey.office.solving.agents import privileged_agents
from pytest_odyssey.office.solving.answer_key import AnswerKey
from pytest_odyssey.people.dialogue import History, choose, write_history
from pytest_odyssey.people.dialogue.wording import spoken

_DAYS_OF_HISTORY = 5


class _Settings(pydantic.BaseModel, extra="forbid"):
    """These are the keys that a `suite.yaml` with `source: office` must have."""

    scenarios: Literal["neo", "plus"]
    history_tokens: int = pydantic.Field(ge=1, le=10**6)


@cache
def scenarios(group: str) -> tuple[Scenario, ...]:
    """Return the scenarios of `office/scenarios/<group>/`. Each module there holds the one of its own name."""
    package = import_module(f"pytest_odyssey.office.scenarios.{group}")
    names = sorted(module.name for module in pkgutil.iter_modules(package.__path__))
    result = []
    for name in names:
        module = import_module(f"{package.__name__}.{name}")
        result.append(getattr(module, name))
    return tuple(result)


def suite_tasks(suite: Suite, options: Options) -> list[Task]:
    """List every task of a suite. Nothing is drawn until a task is built."""
    settings = suite.settings_as(_Settings)
    tokens = max(settings.history_tokens, options.history_tokens or 0)
    tasks = []
    for scenario in scenarios(settings.scenarios):
        for number in range(1, scenario.tasks + 1):
            tasks.append(task_of(suite.name, scenario, number, options.seed, tokens, settings.scenarios))
    return tasks


def task_of(suite: str, scenario: Scenario, number: int, seed: Seed, tokens: int, group: str = "neo") -> Task:
    """Return one task of a scenario. Its history has at least `tokens` tokens, with distractors from `group`."""
    tags: Tags = {"apps": len(scenario.apps), "family": scenario.name}
    build = partial(_build_spec, scenario, number, seed, tokens, group)
    return Task(suite, f"{scenario.name}-{number}", seed, tags, build)


def _build_spec(scenario: Scenario, number: int, seed: Seed, tokens: int, group: str) -> Spec:
    instance = scenario.instance(number, seed)
    world = instance.world
    job = instance.job
    add_clutter(world, events="calendar" not in scenario.apps)
    layout = Layout(world.files, world.mails, world.events, world.cast)

    draw = Draw(scenario.name, number, seed, "chat")
    request = choose(job.request, draw)
    history = _write_history(DrawnJob(scenario, world, job), tokens, group, draw)
    # The atomic request spells out the whole job, for a run in which the agent is shown no history.
    atomic_request = choose(job.atomic, draw) or _request_with_all_facts(request, world, draw)

    # Rendering and reading the files is slow, so each is done once, and only when it is needed.
    @cache
    def starting_contents() -> Contents:
        return Contents(layout.render(world.now), world.now)

    @cache
    def text_of_all_files() -> str:
        return all_text(starting_contents())

    def boot() -> Office:
        return Office(
            starting_contents().files,
            user=world.user,
            now=world.now,
            people=world.cast,
            expectation=_expectation(instance, history),
            background=_background(scenario, world, request, job, text_of_all_files),
        )

    nothing_else = asks_for_nothing_else(job.checks)
    return Spec(
        instruction=instruction(world.user, world.now, request, nothing_else=nothing_else),
        world=layout,
        checks=(*job.checks, NoOfficeDamage(checks=job.checks)),
        max_steps=MAX_STEPS,
        boot=boot,
        history=history.sessions,
        facts=history.facts,
        atomic=instruction(world.user, world.now, atomic_request, nothing_else=nothing_else),
        privileged=privileged_agents(_answer_key(instance), starting_contents),
    )


def _write_history(own: DrawnJob, tokens: int, group: str, draw: Draw) -> History:
    distractors = Distractors(own, scenarios(group), draw.fork("rivals"))
    return write_history(
        own.matter,
        distractors.matters(),
        user=own.world.user.first,
        days=[own.world.workday(offset) for offset in range(-_DAYS_OF_HISTORY, 0)],
        tokens=tokens,
        draw=draw,
        role=distractors.role,
    )


def _request_with_all_facts(request: str, world: World, draw: Draw) -> str:
    """Return the request followed by all the user's statements about the job, so that no history is needed."""
    lines = [f"{request} This is what I told you, in order, with any dates as seen from today:"]
    for statement in world.statements:
        if statement.role != "aside":  # an aside is about something else
            words, _ = spoken(statement.text, world.today, draw)
            lines.append(f"- {words}")
    return "\n".join(lines)


def _background(
    scenario: Scenario, world: World, request: str, job: Job, text_of_all_files: Callable[[], str]
) -> Background:
    """Collect what the checks on text need to know about what the agent was told."""

    def statements_with_role(role: str) -> str:
        texts = [statement.text for statement in world.statements if statement.role == role]
        return "".join(text.replace("*", "") + "\n" for text in texts)

    first_and_last_names: set[str] = set()
    for person in world.cast:
        first_and_last_names.update(person.split())
    other_names = [name for name in world.names if name not in first_and_last_names]
    opening = scenario.opening[0].format(topic=job.topic) if scenario.opening else ""  # the second is the reply
    return Background(
        told=f"{opening}\n{statements_with_role('needed')}{request}",
        topic=f"{request} {job.topic}",
        withdrawn=statements_with_role("superseded"),
        documents=text_of_all_files,
        names=[*world.cast, *other_names],
        today=world.today,
        currency="$",
        events=titles_and_places(job.checks),
    )


def _answer_key(instance: DrawnScenario) -> AnswerKey:
    """Collect what the oracles and the cheats know about the task."""
    world = instance.world
    return AnswerKey(
        user=world.user,
        checks=instance.job.checks,
        stale=[job.checks for job in instance.stale],
        files=world.needed_files,
        mails=world.needed_mails,
        calendars=world.needed_calendars,
        cast=world.cast,
        names=world.names,
    )


def _expectation(instance: DrawnScenario, history: History) -> Expectation:
    """Collect what the diagnosis of a failure needs to know about the task."""
    world = instance.world
    sources = list(dict.fromkeys(path for path, _ in world.needed_files))
    if world.needed_mails:
        sources.append(MAIL)
    if world.needed_calendars:
        sources.append(CALENDAR)

    checks = instance.job.checks
    stale_checks = []  # those that would apply instead, if a fact that the user revised still had its old value
    # If the history never gave the old value, an agent that hits on it has not used a superseded fact.
    if history.is_revised:
        for stale_job in instance.stale:
            stale_checks += [check for check in stale_job.checks if check not in checks]
    return Expectation(sources, checks, stale_checks)
