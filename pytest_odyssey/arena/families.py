"""Lists the arena's four worlds by name, and makes their instances, by generating one or by reading one.

A draft is a candidate instance. It is accepted if it is proved solvable and no cheat (a policy that takes a shortcut)
passes it. A puzzle is an instance that is ready to play, and a trial is one of an agent's attempts at a task.
"""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from pydantic import ValidationError

from pytest_odyssey.arena.energy import generator as energy
from pytest_odyssey.arena.energy.environment import Energy
from pytest_odyssey.arena.energy.instance import EnergyInstance
from pytest_odyssey.arena.environment import ArenaWorld
from pytest_odyssey.arena.generator_contract import BadInstance, Draws, ProvedInstance
from pytest_odyssey.arena.lights import generator as lights
from pytest_odyssey.arena.lights.environment import Lights
from pytest_odyssey.arena.lights.instance import LightsInstance
from pytest_odyssey.arena.puzzle import Puzzle
from pytest_odyssey.arena.repo import generator as repo
from pytest_odyssey.arena.repo.environment import Repo
from pytest_odyssey.arena.repo.instance import RepoInstance
from pytest_odyssey.arena.schemas import ArenaInstance, ArenaLevel
from pytest_odyssey.arena.trading import generator as trading
from pytest_odyssey.arena.trading.environment import Trading
from pytest_odyssey.arena.trading.instance import TradingInstance
from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.plain_data import Json, storable
from pytest_odyssey.core.validation import describe

_LATER_TRIAL_DRAFT_FACTOR = 50
"""A later trial may take this many times as many drafts as the first, because it cannot move on to other rules."""


@dataclass(frozen=True)
class ArenaFamily:
    """A family holds the parts of one world, and makes that world's puzzles."""

    name: str
    instance: type[ArenaInstance]
    """The schema of its instance files."""
    world: Callable[[Any], ArenaWorld]
    """Makes a fresh environment from a parsed instance."""
    level: type[ArenaLevel]
    """The schema of its difficulty settings."""
    draft: Callable[[Any, Draws], ProvedInstance]
    """Its generator."""
    max_drafts: int
    """How many drafts may be rejected before a level is declared impossible."""
    has_news: bool = False
    """Whether its days bring news or noise, which each trial draws afresh."""

    def puzzle(self, written: Json) -> Puzzle:
        """Make a puzzle of an instance as it is written in a file. Raises ValidationError."""
        instance = self.instance.model_validate(written)
        return Puzzle(self.name, written, partial(self.world, instance))

    def generate(self, level: ArenaLevel, draw: Draw) -> Puzzle:
        """Draw drafts until one is proved solvable and no cheat passes it, and return that one."""
        candidates = (
            Draws(rules=draw.fork(number), news=draw.fork(number, "news"), trial=1) for number in range(self.max_drafts)
        )
        draft_number, puzzle = self._first_accepted(level, candidates)
        if not self.has_news:
            return puzzle
        return replace(puzzle, redraw=partial(self._later_trial, level, draw, draft_number))

    def _later_trial(self, level: ArenaLevel, draw: Draw, draft_number: int, trial: int) -> Puzzle:
        """Keep the rules of the first trial's draft, and draw fresh news until the generator accepts the result."""
        candidates = (
            Draws(rules=draw.fork(draft_number), news=draw.fork(draft_number, "news", trial, attempt), trial=trial)
            for attempt in range(_LATER_TRIAL_DRAFT_FACTOR * self.max_drafts)
        )
        _, puzzle = self._first_accepted(level, candidates)
        return puzzle

    def _first_accepted(self, level: ArenaLevel, candidates: Iterable[Draws]) -> tuple[int, Puzzle]:
        """Return the index of the first candidate that the generator accepts, and its puzzle."""
        rejections: Counter[str] = Counter()
        for number, draws in enumerate(candidates):
            try:
                draft = self.draft(level, draws)
            except BadInstance as rejection:
                rejections[str(rejection)] += 1
            else:
                return number, Puzzle(self.name, draft.written, partial(self.world, draft.instance))
        [(commonest_reason, count)] = rejections.most_common(1)
        raise OdysseyError(
            f"{self.name}, difficulty {level.difficulty}: none of {rejections.total()} drafts would do; "
            f"{count} were rejected because {commonest_reason}"
        )


FAMILIES = {
    "lights": ArenaFamily("lights", LightsInstance, Lights, lights.LightsLevel, lights.draft, max_drafts=10_000),
    "trade": ArenaFamily(
        "trade", TradingInstance, Trading, trading.TradingLevel, trading.draft, max_drafts=100, has_news=True
    ),
    "energy": ArenaFamily(
        "energy", EnergyInstance, Energy, energy.EnergyLevel, energy.draft, max_drafts=40, has_news=True
    ),
    "repo": ArenaFamily("repo", RepoInstance, Repo, repo.RepoLevel, repo.draft, max_drafts=100),
}


def read_instance(written: object, where: str) -> Puzzle:
    """Make a puzzle of an instance of any world. A mistake in it is reported with `where` and the field's name."""
    if not isinstance(written, dict):
        raise OdysseyError(f"{where}: an instance is a JSON object, and this is a {type(written).__name__}")

    # A file does not name its world, so it belongs to the one whose schema has most of its fields.
    family = max(FAMILIES.values(), key=partial(_count_known_fields, written))
    if not _count_known_fields(written, family):
        examples = "custom_logic (lights), dependency_matrix (trade), horizon (energy) or packages (repo)"
        raise OdysseyError(f"{where}: this is no arena instance, which has a field such as {examples}")

    try:
        puzzle = family.puzzle(written)
        return replace(puzzle, written=storable(written))  # a field without effect may hold a NaN, which has no digest
    except ValidationError as error:
        raise OdysseyError(f"{where}: {describe(error)}") from None
    except RecursionError:
        raise OdysseyError(f"{where}: its brackets are nested too deeply") from None


def _count_known_fields(written: Json, family: ArenaFamily) -> int:
    """Count the instance's fields that are this world's own, leaving out those that every world has."""
    own_fields = family.instance.model_fields.keys() - ArenaInstance.model_fields.keys()
    return len(written.keys() & own_fields)
