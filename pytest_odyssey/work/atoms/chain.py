"""Several atoms, one after the other, as one."""

from collections.abc import Sequence
from functools import partial
from itertools import count

from pytest_odyssey.work.atoms.atom import Atom, skip
from pytest_odyssey.work.atoms.hand import BrowserActions
from pytest_odyssey.work.atoms.menus import navigate
from pytest_odyssey.work.data.menu import module_at

_MENU_STEPS = 3


def chain(goal: str, atoms: Sequence[Atom], start: str | None = None) -> Atom:
    """It has all their checks. It begins where the first does, or at `start`, from where it goes to the first."""
    ways = [atom.start if place or start is not None else "" for place, atom in enumerate(atoms)]

    def play(agent: str, hand: BrowserActions) -> None:
        for way, atom in zip(ways, atoms, strict=True):
            if atom.variants.get(agent) is skip:
                continue
            # Only the oracle's trace is an example to learn from, so the others take the short way.
            if agent == "oracle" and (module := module_at(way)):
                navigate(module, hand)
            elif way:
                hand.goto(way)
            # The other oracle picks no suggestion, and so does not trip over what a cheat has spoiled before it.
            atom.move(agent if agent in ("oracle", *atom.variants) else "oracle:other")(hand)

    return Atom(
        goal=goal,
        start=atoms[0].start if start is None else start,
        checks=tuple(check for atom in atoms for check in atom.checks),
        solve=partial(play, "oracle"),
        steps=sum(atom.steps for atom in atoms) + sum(_MENU_STEPS if module_at(way) else 1 for way in ways if way),
        variants={name: partial(play, name) for atom in atoms for name in ("oracle:other", *atom.variants)},
    )


def numbered_steps(atoms: Sequence[Atom]) -> str:
    """Each atom's goal, after the way to the module in which it begins."""
    steps = []
    for atom in atoms:
        if module := module_at(atom.start):
            steps.append(f'In the All menu, open "{module}".')
        elif atom.start:
            steps.append(f"Go to {atom.start}.")
        steps.append(atom.goal.replace("\n", "\n   "))
    return "\n".join(f"{number}. {step}" for number, step in zip(count(1), filter(None, steps)))
