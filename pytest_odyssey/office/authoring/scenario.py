"""Defines the `@scenario` decorator, which turns a function from a `World` to a `Job` into a family of tasks.

Each task of the family runs the function with its own random draws, and with one of the scenario's cases.

A fact is something that the job needs and that the user says only in the earlier chat. A revision is a fact that the
user later changes, through `world.revised`.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.seed import Seed
from pytest_odyssey.office.authoring.world import Redraw, World
from pytest_odyssey.office.checks import OfficeCheck

_MAX_ATTEMPTS = 500


@dataclass(frozen=True)
class Job:
    """A job is what a scenario returns: the user's request, and the checks that say whether it was done."""

    request: str
    """What the user asks today. It is short and gives away no fact. Of each `[a|b]` in it, one wording is drawn."""
    topic: str
    """What the job is called in the chat, such as "the Lisbon trip"."""
    checks: Sequence[OfficeCheck]
    """The checks. The oracle, a scripted agent that solves the task, meets them in this order."""
    atomic: str = ""
    """The whole job in a few sentences, for `--odyssey-memory atomic`. The default is the request and all the facts."""


@dataclass(frozen=True)
class DrawnScenario:
    """This record is the outcome of running a scenario for one task."""

    world: World
    job: Job
    stale: tuple[Job, ...]
    """For each call of `world.revised`, the job as it would look to an agent that missed that revision."""


@dataclass(frozen=True)
class Scenario:
    """A scenario is a function that invents a job, with its settings. See `scenario` for what each field means."""

    name: str
    function: Callable[[World], Job]
    apps: tuple[str, ...]
    cases: tuple[str, ...]
    tasks: int
    lines_of_work: tuple[str, ...]
    opening: tuple[str, ...]
    shares_people: bool

    def case(self, number: int) -> str:
        """Return the case of the task with this number. Tasks count from 1, and take the cases in turn."""
        return self.cases[(number - 1) % len(self.cases)]

    def instance(self, number: int, seed: Seed) -> DrawnScenario:
        """Draw the task with this number.

        The function is run with new draws until two things hold: its `world.require` calls are met, and every revision
        matters, in that ignoring it would change the checks.
        """
        for attempt in range(_MAX_ATTEMPTS):
            try:
                drawn = self._attempt(number, seed, attempt)
            except Redraw:
                continue
            if all(list(stale_job.checks) != list(drawn.job.checks) for stale_job in drawn.stale):
                return drawn
        raise RuntimeError(f"{self.name}-{number}, seed {seed}: none of {_MAX_ATTEMPTS} draws met its requirements")

    def _attempt(self, number: int, seed: Seed, attempt: int) -> DrawnScenario:
        """Run the function, and then run it on the same draws once for each revision, with that revision ignored."""

        def new_world(ignored_revision: int | None = None) -> World:
            return World(Draw(self.name, number, seed, attempt), self.case(number), ignored_revision)

        world = new_world()
        job = self.function(world)
        stale_jobs = [self.function(new_world(revision)) for revision in range(world.revisions)]
        return DrawnScenario(world, job, tuple(stale_jobs))


def scenario(
    *,
    apps: Sequence[str],
    cases: Sequence[str],
    tasks: int | None = None,
    lines_of_work: Sequence[str] = (),
    opening: Sequence[str] = (),
    shares_people: bool = False,
) -> Callable[[Callable[[World], Job]], Scenario]:
    """Declare a function to be a scenario, named after the function.

    Args:
        apps: The apps whose files the job reads or writes: excel, word, pdf, email and calendar.
        cases: The variants of the job. Its tasks take them in turn, as `world.case`.
        tasks: The number of tasks. By default there is one for each case.
        lines_of_work: The fields of work that the job touches, from the `fields` in `fixtures/people/roles.yaml`. The
            first decides whose job it could be. A chat history also holds other jobs, as distractions. Two jobs may be
            about the same city, company or project only if they share no field, so list every field that a rule of
            this job could reach. The default is all.
        opening: How the user first brings up `{topic}` in the chat, and the assistant's reply. Neither may hold a
            fact, a rule or a date. The default is stock phrases.
        shares_people: Whether a person in this job may also appear in another job of the same history. Set it only if
            the job's people are plain colleagues, of whom it says nothing that could bear on another job.
    """

    def declare(function: Callable[[World], Job]) -> Scenario:
        return Scenario(
            name=function.__name__.replace("_", "-"),
            function=function,
            apps=tuple(apps),
            cases=tuple(cases),
            tasks=tasks or len(cases),
            lines_of_work=tuple(lines_of_work),
            opening=tuple(opening),
            shares_people=shares_people,
        )

    return declare
