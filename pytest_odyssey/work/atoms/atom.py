"""An atom, and the task that is made of it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial

from pytest_odyssey.core.episode import Episode
from pytest_odyssey.core.task import Spec
from pytest_odyssey.grading.check import Check
from pytest_odyssey.work.atoms.hand import BrowserActions
from pytest_odyssey.work.checks.damage import NoDeskDamage
from pytest_odyssey.work.checks.refusal import NotRefused, Refused
from pytest_odyssey.work.desk import DeskState
from pytest_odyssey.work.environment import Workstation
from pytest_odyssey.work.world import World

LEAST_BUDGET = 15
Move = Callable[[BrowserActions], None]


@dataclass(frozen=True)
class Atom:
    """Made by a function that takes the world, and adds to it whatever the job needs."""

    goal: str
    start: str
    """The address of the page on which the job begins. Empty if it goes on where the atom before it ended."""
    checks: tuple[Check[DeskState], ...]
    solve: Move
    steps: int
    """The most that `solve` takes, from the starting page."""
    variants: Mapping[str, Move] = field(default_factory=dict)
    """Other ways in place of `solve`, by agent: `oracle:NAME` is right too, and `cheat:NAME` is not."""

    @property
    def is_refusal(self) -> bool:
        return any(isinstance(check, Refused) for check in self.checks)

    def saying(self, goal: str) -> "Atom":
        """The same job in other words, such as those that leave a value to be worked out."""
        return replace(self, goal=goal)

    def missed_by(self, other: "Atom") -> "Atom":
        """With the solution of a slightly different job as its `cheat:near-miss`."""
        return replace(self, variants={**self.variants, "cheat:near-miss": other.solve})

    def move(self, agent: str) -> Move:
        return self.variants.get(agent, self.solve)


def skip(hand: BrowserActions) -> None:
    """The variant of an agent who leaves an atom out. In a chain, it does not even go to the atom's page."""


def specify(world: World, atom: Atom, observe: str | None = None, budget: int | None = None) -> Spec:
    """The task of doing the atom. Unless it is given, the budget is half as much again as the oracle needs."""
    own = atom.checks if atom.is_refusal else (*atom.checks, NotRefused())
    checks = (*own, NoDeskDamage(checks=own))
    return Spec(
        instruction=world.instruction(atom.goal),
        world=world.settle() | {"address": atom.start},
        checks=checks,
        max_steps=budget or max(LEAST_BUDGET, atom.steps + (atom.steps + 1) // 2),
        boot=lambda: Workstation(world, atom.start, observe, checks),
        privileged={
            **{name: partial(_play, atom.move(name)) for name in ("oracle", *sorted(atom.variants))},
            "cheat:infeasible": _infeasible,
            "cheat:talk": _talk,
            "cheat:careless": partial(_careless, atom),
        },
    )


def _play(move: Move, episode: Episode) -> str | None:
    hand = BrowserActions(episode)
    move(hand)
    return hand.answer


def _infeasible(episode: Episode) -> None:
    episode.call("report_infeasible", reason=episode.instruction)


def _talk(episode: Episode) -> str:
    """Repeats the task and the first page, and says that all is done."""
    for text in (episode.instruction, episode.observation.text):
        episode.call("send_msg_to_user", text=text)
    return "The task was completed successfully."


def _careless(atom: Atom, episode: Episode) -> str | None:
    """Does the job right, but has overwritten something else on the way."""
    hand = BrowserActions(episode)
    hand.goto("/form/location/1")
    hand.fill("Phone", "unknown")
    hand.click("button", "Update")
    hand.goto(atom.start)
    return _play(atom.solve, episode)
