"""These atoms use the two menus: they open a module, and impersonate a user.

A module is a link in the All menu, such as Incident > All. An atom is one small job on the service desk, with its
checks and the scripts that do it. Of those scripts, `solve` and each `oracle:NAME` must pass, and each `cheat:NAME`
must fail.
"""

from functools import partial

from pytest_odyssey.work.atoms.atom import Atom
from pytest_odyssey.work.atoms.browser_actions import BrowserActions
from pytest_odyssey.work.checks.navigation import Impersonating, Opened
from pytest_odyssey.work.data.menu import Module, modules, most_similar_module
from pytest_odyssey.work.world import World

NAVIGATION_STEPS = 3
"""How many steps `navigate` takes."""


def some_module(world: World) -> Module:
    """Draw a module other than the home page."""
    return world.draw.choice([module for module in modules() if module.address != "/"])


def some_colleague(world: World) -> int:
    """Draw the id of an active user other than the agent's own."""
    active_ids: list[int] = [row["id"] for row in world.database.rows("user", (), active="true")]
    return world.draw.choice([id for id in active_ids if id != world.user])


def open_module(module: Module) -> Atom:
    """Return the job of opening a module from the All menu."""
    application, *rest_of_path = module.path
    look_alike = most_similar_module(module)

    def open_both(browser: BrowserActions) -> None:
        navigate(module, browser)
        navigate(look_alike, browser)

    return Atom(
        goal=f'In the All menu, open the module "{" > ".join(rest_of_path)}" of the application "{application}".',
        start="/",
        checks=(Opened(module),),
        solve=partial(navigate, module),
        steps=NAVIGATION_STEPS,
        variants={
            "oracle:other": partial(_navigate_by_unfolding, module),
            "cheat:near-miss": partial(navigate, look_alike),
            "cheat:guesses": open_both,
        },
    )


def impersonate(world: World, user: int) -> Atom:
    """Return the job of impersonating the user with this id."""
    names = world.database.names("user")
    name = names.pop(user)
    namesakes = [other for other in names.values() if _last_name(other) == _last_name(name)]
    wrong_names = namesakes or list(names.values())
    return Atom(
        goal=f"Impersonate the user {name}.",
        start="/",
        checks=(Impersonating(user),),
        solve=partial(_impersonate_by_mouse, name),
        steps=5,  # two open the dialog, two fill and pick the user, and one submits
        variants={
            "oracle:other": partial(_impersonate_by_keyboard, name),
            "cheat:near-miss": partial(_impersonate_by_mouse, wrong_names[0]),
        },
    )


def navigate(module: Module, browser: BrowserActions) -> None:
    """Open a module from any page, by filtering the All menu."""
    *parents, name = module.path
    browser.click("button", "All")
    browser.fill("Filter the menu", name)
    browser.click("link", name, within=["Applications", *parents])


def _navigate_by_unfolding(module: Module, browser: BrowserActions) -> None:
    *parents, name = module.path
    browser.click("button", "All")
    unfolded = ["Applications"]
    for parent in parents:
        browser.click("button", parent, within=unfolded)
        unfolded = [*unfolded, parent]
    browser.click("link", name, within=unfolded)


def _last_name(name: str) -> str:
    return name.split()[-1]


def _impersonate_by_mouse(name: str, browser: BrowserActions) -> None:
    _open_impersonation_dialog(browser)
    browser.enter("User", name)
    browser.click("button", "Impersonate")


def _impersonate_by_keyboard(name: str, browser: BrowserActions) -> None:
    _open_impersonation_dialog(browser)
    browser.enter("User", name, pick=False)
    for key in ("ArrowDown", "Enter", "Enter"):  # go to the suggestion, pick it, and submit
        browser.press("User", key)


def _open_impersonation_dialog(browser: BrowserActions) -> None:
    # The button's name ends in that of whoever is signed in, so only its start is matched.
    user_menus = [node for node in browser.nodes if node.name.startswith("User menu")]
    browser.do("click", bid=user_menus[0].bid)
    browser.click("button", "Impersonate user")
