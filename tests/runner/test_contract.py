"""`odyssey.check_environment`, on every environment of ours and on some that break the contract."""

import pytest

import pytest_odyssey as odyssey
from pytest_odyssey.office.environment import Office
from pytest_odyssey.work.stage import Work

WRITE = ("files_write", {"file_path": "data/a.txt", "contents": "a"})
ARENA_CALLS = {
    "lights": ("toggle", {"bulb": 0}),
    "trade": ("trade", {"sell": [], "buy": [{"stock": "S0", "shares": 1}]}),
    "energy": ("dispatch", {"thermal": 280, "wind": 90, "solar": 90, "battery": 0}),
    "repo": ("run", {"command": "pip install pkg1"}),
}


def test_the_office_keeps_it():
    odyssey.check_environment(odyssey.tasks("neo")[0], [("files_list", {}), WRITE])


def test_the_service_desk_keeps_it_joined_to_an_office():
    said = ("send_msg_to_user", {"text": "Hello."})
    odyssey.check_environment(lambda: odyssey.Joined({"office": Office(), "work": Work()}), [WRITE, said])


@pytest.mark.parametrize("family", ARENA_CALLS)
def test_each_world_of_the_arena_keeps_it(family):
    task = next(task for task in odyssey.tasks("arena_lite") if task.tags["family"] == family)
    odyssey.check_environment(task, [ARENA_CALLS[family]] * 2)


@odyssey.tool
def count(counter, name: str) -> str:
    """Count one more of something."""
    counter.counts[name] = counter.look_up(name) + 1
    return str(counter.counts[name])


class Counter:
    tools = (count,)

    def __init__(self):
        self.counts = {}

    def opening(self):
        return odyssey.Observation("Nothing is counted yet.")

    def look_up(self, name):
        return self.counts.get(name, 0)


SHARED = {}


@pytest.mark.parametrize(
    ("members", "problem"),
    [
        ({"__init__": lambda self: setattr(self, "counts", SHARED)}, "call 1, count, differs between two fresh"),
        ({"look_up": lambda self, name: {"pen": 0}[name]}, "raised KeyError: 'no such thing'; raise ActionError"),
        ({"opening": lambda self: "Hello."}, "`opening` returned a str"),
        ({"tools": (count, count)}, "two tools are called count"),
        ({"snapshot": lambda self: {"n": str(self.counts).encode()}}, "it has `snapshot` and no `restore`"),
        ({"snapshot": lambda self: {"n": str(self.counts).encode()}, "restore": print}, "its snapshot differs"),
        ({"metrics": lambda self: {"n": object()}}, "the metrics failed"),
    ],
)
def test_a_breach_is_named(members, problem):
    odyssey.check_environment(Counter, [("count", {"name": "pen"})])
    with pytest.raises(AssertionError, match=problem):
        odyssey.check_environment(type("Faulty", (Counter,), members), [("count", {"name": "pen"})])
