"""The two menus: opening a module, and impersonating a user."""

from functools import partial

from pytest_odyssey.work.atoms.atom import Atom
from pytest_odyssey.work.atoms.hand import BrowserActions
from pytest_odyssey.work.checks.session import Impersonating, Opened
from pytest_odyssey.work.data.menu import Module, modules, namesake
from pytest_odyssey.work.world import World


def some_module(world: World) -> Module:
    return world.draw.choice([each for each in modules() if each.address != "/"])


def some_colleague(world: World) -> int:
    active: list[int] = [row["id"] for row in world.database.rows("user", (), active="true")]
    return world.draw.choice([id for id in active if id != world.user])


def open_module(module: Module) -> Atom:
    application, *inner = module.path

    def tries_several(hand: BrowserActions) -> None:
        for each in (module, namesake(module)):
            navigate(each, hand)

    return Atom(
        goal=f'In the All menu, open the module "{" > ".join(inner)}" of the application "{application}".',
        start="/",
        checks=(Opened(module),),
        solve=partial(navigate, module),
        steps=3,
        variants={
            "oracle:other": partial(_unfold, module),
            "cheat:near-miss": partial(navigate, namesake(module)),
            "cheat:guesses": tries_several,
        },
    )


def impersonate(world: World, user: int) -> Atom:
    names = world.database.names("user")
    others = [name for id, name in names.items() if id != user]
    relative = max(others, key=lambda name: name.split()[-1] == names[user].split()[-1])
    return Atom(
        goal=f"Impersonate the user {names[user]}.",
        start="/",
        checks=(Impersonating(user),),
        solve=partial(_impersonate, names[user]),
        steps=5,
        variants={
            "oracle:other": partial(_impersonate, names[user], by_keys=True),
            "cheat:near-miss": partial(_impersonate, relative),
        },
    )


def navigate(module: Module, hand: BrowserActions) -> None:
    """From any page, in three steps."""
    hand.click("button", "All")
    hand.fill("Filter the menu", module.path[-1])
    hand.click("link", module.path[-1], ["Applications", *module.path[:-1]])


def _unfold(module: Module, hand: BrowserActions) -> None:
    hand.click("button", "All")
    for depth, name in enumerate(module.path):
        hand.click("link" if depth == len(module.path) - 1 else "button", name, ["Applications", *module.path[:depth]])


def _impersonate(name: str, hand: BrowserActions, by_keys: bool = False) -> None:
    hand.do("click", bid=next(node.bid for node in hand.nodes if node.name.startswith("User menu")))
    hand.click("button", "Impersonate user")
    hand.enter("User", name, pick=not by_keys)
    if by_keys:
        for key in ("ArrowDown", "Enter", "Enter"):
            hand.press("User", key)
    else:
        hand.click("button", "Impersonate")
