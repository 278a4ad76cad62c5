"""A scenario is a function from a world to a job. Each draw of it, with one of its cases, is a task."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.seed import Seed
from pytest_odyssey.office.authoring.world import Redraw, World
from pytest_odyssey.office.checks import OfficeCheck

_MAX_DRAWS = 500


@dataclass(frozen=True)
class Job:
    request: str
    """What the user asks today. It is short, and gives away no fact. It may hold [a|b] choices of wording."""
    topic: str
    """What the assistant may call the matter in the chat, such as "the Lisbon trip"."""
    checks: Sequence[OfficeCheck]
    """In the order in which the oracle meets them."""
    atomic: str = ""
    """The whole job in a few sentences. Without it, the request and the needed facts stand in."""


@dataclass(frozen=True)
class DrawnScenario:
    world: World
    job: Job
    stale: tuple[Job, ...]
    """For each revision, the job as an agent that missed it would see it."""


@dataclass(frozen=True)
class Scenario:
    name: str
    function: Callable[[World], Job]
    apps: tuple[str, ...]
    cases: tuple[str, ...]
    tasks: int

    def case(self, number: int) -> str:
        return self.cases[(number - 1) % len(self.cases)]

    def instance(self, number: int, seed: Seed) -> DrawnScenario:
        """The first draw that the scenario accepts, and in which every revision changes what is wanted."""
        for attempt in range(_MAX_DRAWS):
            try:
                world, job = self._drawn(number, seed, attempt)
                stale = tuple(self._drawn(number, seed, attempt, each)[1] for each in range(world.revisions))
            except Redraw:
                continue
            if all(list(each.checks) != list(job.checks) for each in stale):
                return DrawnScenario(world, job, stale)
        raise RuntimeError(f"{self.name}-{number}, seed {seed}: none of {_MAX_DRAWS} draws met its requirements")

    def _drawn(self, number: int, seed: Seed, attempt: int, stale: int | None = None) -> tuple[World, Job]:
        world = World(Draw(self.name, number, seed, attempt), self.case(number), stale)
        return world, self.function(world)


def scenario(
    *, apps: Sequence[str], cases: Sequence[str], tasks: int | None = None
) -> Callable[[Callable[[World], Job]], Scenario]:
    """`apps` are those that the job reads or writes.

    Its tasks take the `cases` in turn, as `world.case`. By default there is one task for each.
    """
    count = tasks or len(cases)
    return lambda function: Scenario(function.__name__.replace("_", "-"), function, tuple(apps), tuple(cases), count)
