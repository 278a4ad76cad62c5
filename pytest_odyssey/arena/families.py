"""The four worlds by name, and the two ways to an instance of one: reading it, and generating it."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from pydantic import ValidationError

from pytest_odyssey.arena.energy import generator as energy
from pytest_odyssey.arena.energy.environment import Energy
from pytest_odyssey.arena.energy.instance import EnergyInstance
from pytest_odyssey.arena.environment import ArenaWorld, Puzzle
from pytest_odyssey.arena.generator_contract import BadInstance, Draws, ProvedInstance
from pytest_odyssey.arena.lights import generator as lights
from pytest_odyssey.arena.lights.environment import Lights
from pytest_odyssey.arena.lights.instance import LightsInstance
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

_PATIENCE = 50
"""How many times more drafts a later trial may take than the first. It cannot move on to other rules."""


@dataclass(frozen=True)
class ArenaFamily:
    name: str
    instance: type[ArenaInstance]
    world: Callable[[Any], ArenaWorld]
    level: type[ArenaLevel]
    draft: Callable[[Any, Draws], ProvedInstance]
    most_drafts: int
    has_news: bool = False
    """Its days bring news or noise, which each trial draws afresh."""

    def puzzle(self, written: Json) -> Puzzle:
        """Raises ValidationError."""
        return Puzzle(self.name, written, partial(self.world, self.instance.model_validate(written)))

    def generate(self, level: ArenaLevel, draw: Draw) -> Puzzle:
        """The first draft that is proved solvable, and that no cheat passes."""
        candidates = (Draws(draw.fork(number), draw.fork(number, "news"), 1) for number in range(self.most_drafts))
        number, puzzle = self._first_good(level, candidates)
        if not self.has_news:
            return puzzle
        return replace(puzzle, redraw=partial(self._later_trial, level, draw, number))

    def _later_trial(self, level: ArenaLevel, draw: Draw, number: int, trial: int) -> Puzzle:
        """Keep the rules of the first trial's draft, and draw news until the same screening is passed."""
        candidates = (
            Draws(draw.fork(number), draw.fork(number, "news", trial, attempt), trial)
            for attempt in range(_PATIENCE * self.most_drafts)
        )
        return self._first_good(level, candidates)[1]

    def _first_good(self, level: ArenaLevel, candidates: Iterable[Draws]) -> tuple[int, Puzzle]:
        """The first candidate that is not rejected, after its place among them."""
        rejections: Counter[str] = Counter()
        for number, draws in enumerate(candidates):
            try:
                draft = self.draft(level, draws)
            except BadInstance as rejection:
                rejections[str(rejection)] += 1
            else:
                return number, Puzzle(self.name, draft.written, partial(self.world, draft.instance))
        reason, count = rejections.most_common(1)[0]
        raise OdysseyError(
            f"{self.name}, difficulty {level.difficulty}: none of {rejections.total()} drafts would do; "
            f"{count} were rejected because {reason}"
        )


FAMILIES = {
    family.name: family
    for family in (
        ArenaFamily("lights", LightsInstance, Lights, lights.LightsLevel, lights.draft, 10_000),
        ArenaFamily("trade", TradingInstance, Trading, trading.TradingLevel, trading.draft, 100, has_news=True),
        ArenaFamily("energy", EnergyInstance, Energy, energy.EnergyLevel, energy.draft, 40, has_news=True),
        ArenaFamily("repo", RepoInstance, Repo, repo.RepoLevel, repo.draft, 100),
    )
}


def read_instance(written: object, where: str) -> Puzzle:
    """Of whichever world has most fields in common with it. A mistake is reported with `where` and its field."""
    if not isinstance(written, dict):
        raise OdysseyError(f"{where}: an instance is a JSON object, and this is a {type(written).__name__}")
    shared = {
        name: len(written.keys() & each.instance.model_fields.keys() - {"max_steps"}) for name, each in FAMILIES.items()
    }
    name = max(shared, key=shared.__getitem__)
    if not shared[name]:
        marks = "custom_logic (lights), dependency_matrix (trade), horizon (energy) or packages (repo)"
        raise OdysseyError(f"{where}: this is no arena instance, which has a field such as {marks}")
    try:
        puzzle = FAMILIES[name].puzzle(written)
        return replace(puzzle, written=storable(written))  # a field without effect may hold a NaN, which has no digest
    except ValidationError as error:
        raise OdysseyError(f"{where}: {describe(error)}") from None
    except RecursionError:
        raise OdysseyError(f"{where}: its brackets are nested too deeply") from None
