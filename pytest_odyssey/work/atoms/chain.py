"""This module joins several atoms into one, in which they are done one after the other.

An atom is one small job on the service desk, with its checks and the scripts that do it. The oracle's script is the
model solution. The variants are other scripts, by the name of their agent: `oracle:other` solves the job in another
way, and a `cheat:NAME` must fail.
"""

from collections.abc import Sequence
from functools import partial

from pytest_odyssey.grading.check import Check
from pytest_odyssey.work.atoms.atom import Atom, Script, skip
from pytest_odyssey.work.atoms.browser_actions import BrowserActions
from pytest_odyssey.work.atoms.menus import NAVIGATION_STEPS, navigate
from pytest_odyssey.work.data.menu import module_at
from pytest_odyssey.work.desk_state import DeskState


def chain(goal: str, atoms: Sequence[Atom], start: str | None = None) -> Atom:
    """Return the job of doing all these atoms in order. It has all their checks and all their variants.

    It begins on the first atom's page. Given a `start`, it begins there, and has to find its way to that page.
    """
    # The page to go to before each atom, or "" where the browser is already there.
    addresses = [atom.start for atom in atoms]
    if start is None:
        start = addresses[0]
        addresses[0] = ""

    def play(agent: str, browser: BrowserActions) -> None:
        for address, atom in zip(addresses, atoms, strict=True):
            if atom.variants.get(agent) is not skip:
                _go_to(address, agent, browser)
                _script_in_chain(atom, agent)(browser)

    checks: list[Check[DeskState]] = []
    steps = 0
    agents = ["oracle:other"]
    for address, atom in zip(addresses, atoms, strict=True):
        checks += atom.checks
        steps += _steps_to_reach(address) + atom.steps
        agents += atom.variants
    variants = {agent: partial(play, agent) for agent in agents}
    return Atom(goal, start, tuple(checks), partial(play, "oracle"), steps, variants)


def numbered_steps(atoms: Sequence[Atom]) -> str:
    """Return a numbered list of instructions: for each atom, how to get to its page, and then its goal."""
    instructions = []
    for atom in atoms:
        if module := module_at(atom.start):
            instructions.append(f'In the All menu, open "{module}".')
        elif atom.start:
            instructions.append(f"Go to {atom.start}.")
        if atom.goal:
            instructions.append(atom.goal.replace("\n", "\n   "))
    return "\n".join(f"{number}. {instruction}" for number, instruction in enumerate(instructions, 1))


def _go_to(address: str, agent: str, browser: BrowserActions) -> None:
    """Open a page. The oracle uses the menu, since its trace is an example to learn from. The rest type the address."""
    module = module_at(address)
    if module and agent == "oracle":
        navigate(module, browser)
    elif address:
        browser.goto(address)


def _steps_to_reach(address: str) -> int:
    """Return how many steps the oracle takes in `_go_to`."""
    if not address:
        return 0
    return NAVIGATION_STEPS if module_at(address) else 1


def _script_in_chain(atom: Atom, agent: str) -> Script:
    if agent == "oracle" or agent in atom.variants:
        return atom.script_for(agent)
    # This is a cheat whose mistake lies in another atom. Here it follows `oracle:other`, which types a record's name
    # without picking it from the suggestions. After the mistake, that record might not be among them.
    return atom.script_for("oracle:other")
