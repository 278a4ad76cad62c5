"""These fixtures give a desk, its application without a browser, and episodes in one."""

from contextlib import ExitStack, closing

import pytest

from pytest_odyssey.work.environment import Workstation
from pytest_odyssey.work.web.application import application
from pytest_odyssey.work.web.responses import DESK
from pytest_odyssey.work.world import World
from tests.work.driving import actions_in


@pytest.fixture
def desk():
    """A world with the records of seed 0, and two users whose names the tests know."""
    world = World(0, "test")
    for first, last in (("Nell", "Tarrow"), ("Owen", "Pike")):
        world.add("user", user_id=first.lower(), first_name=first, last_name=last)
    world.settle()
    return world


@pytest.fixture
def client(desk):
    """The application, without a browser."""
    test_client = application().test_client()
    test_client.environ_base[DESK] = desk
    return test_client


@pytest.fixture
def chromium_is_installed(require):
    require("chromium", "chromium-headless-shell", "chromium-browser", "google-chrome")


@pytest.fixture
def browse(desk, chromium_is_installed):
    """A function that opens a page in a new episode, and returns what `actions_in` does."""
    with ExitStack() as cleanup:

        def open_page(address, observe=None):
            workstation = cleanup.enter_context(closing(Workstation(desk, address, observe)))
            return actions_in(workstation)

        yield open_page
