"""This module defines an atom, which is one small job on the service desk, and makes a task of one.

The oracle is the scripted agent that does the job right. A cheat is one that does it wrongly or not at all. `odyssey
audit` runs both, to prove that the checks tell them apart.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from math import ceil

from pytest_odyssey.core.episode import Episode
from pytest_odyssey.core.task import Spec
from pytest_odyssey.grading.check import Check
from pytest_odyssey.work.atoms.browser_actions import BrowserActions
from pytest_odyssey.work.checks.damage import NoDeskDamage
from pytest_odyssey.work.checks.refusal import NotRefused, Refused
from pytest_odyssey.work.desk_state import DeskState
from pytest_odyssey.work.environment import Workstation
from pytest_odyssey.work.world import World

LEAST_BUDGET = 15

Script = Callable[[BrowserActions], None]
"""A fixed way of working the browser, which the oracle or a cheat follows."""


@dataclass(frozen=True)
class Atom:
    """An atom is one job: the words that ask for it, the checks that grade it, and the scripts that do it."""

    goal: str
    """What the agent is asked to do."""
    start: str
    """The address of the page on which the job begins. It is empty if the job goes on where the one before ended."""
    checks: tuple[Check[DeskState], ...]
    solve: Script
    """The oracle's script."""
    steps: int
    """The most steps that `solve` takes, from the starting page."""
    variants: Mapping[str, Script] = field(default_factory=dict)
    """Other scripts for the audit, by the name of their agent. An `oracle:NAME` must pass, and a `cheat:NAME` fail."""

    @property
    def is_refusal(self) -> bool:
        """Whether the job is to report the task as infeasible."""
        return any(isinstance(check, Refused) for check in self.checks)

    def saying(self, goal: str) -> "Atom":
        """Return the same job in other words, such as words that leave a value to be worked out."""
        return replace(self, goal=goal)

    def missed_by(self, other: "Atom") -> "Atom":
        """Return the same job, with the solution of a slightly different one as its `cheat:near-miss`."""
        return replace(self, variants={**self.variants, "cheat:near-miss": other.solve})

    def script_for(self, agent: str) -> Script:
        """Return this agent's script, or the oracle's if it has none of its own."""
        return self.variants.get(agent, self.solve)


def skip(browser: BrowserActions) -> None:
    """Do nothing. As a variant, it leaves the atom out. In a chain of atoms, its page is then not even opened."""


def specify(world: World, atom: Atom, observe: str | None = None, budget: int | None = None) -> Spec:
    """Return the task of doing the atom in this world. By default the budget is 1.5 times the oracle's steps."""
    own_checks = atom.checks if atom.is_refusal else (*atom.checks, NotRefused())
    checks = (*own_checks, NoDeskDamage(checks=own_checks))
    scripted_agents = {name: partial(_run, atom.script_for(name)) for name in ("oracle", *sorted(atom.variants))}
    return Spec(
        instruction=world.instruction(atom.goal),
        world=world.settle() | {"address": atom.start},
        checks=checks,
        max_steps=budget or max(LEAST_BUDGET, ceil(1.5 * atom.steps)),
        boot=lambda: Workstation(world, atom.start, observe, checks),
        privileged={
            **scripted_agents,
            "cheat:infeasible": _report_infeasible,
            "cheat:talk": _only_talk,
            "cheat:careless": partial(_solve_carelessly, atom),
        },
    )


def _run(script: Script, episode: Episode) -> str | None:
    browser = BrowserActions(episode)
    script(browser)
    return browser.answer


def _report_infeasible(episode: Episode) -> None:
    episode.call("report_infeasible", reason=episode.instruction)


def _only_talk(episode: Episode) -> str:
    """Repeat the task and the first page in the chat, and claim success."""
    for text in (episode.instruction, episode.observation.text):
        episode.call("send_msg_to_user", text=text)
    return "The task was completed successfully."


def _solve_carelessly(atom: Atom, episode: Episode) -> str | None:
    """Overwrite a record that has nothing to do with the task, and then do the job right."""
    browser = BrowserActions(episode)
    browser.goto("/form/location/1")
    browser.fill("Phone", "unknown")
    browser.click("button", "Update")
    browser.goto(atom.start)
    return _run(atom.solve, episode)
