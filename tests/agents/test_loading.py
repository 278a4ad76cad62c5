"""These tests load each form of agent, and check the message for each mistake in naming one."""

import sys

import pytest

from pytest_odyssey.agents.loading import load_agent
from pytest_odyssey.core.errors import OdysseyError
from tests.project import ADD_TOTAL, TOTAL_ROW

FORMS = f"""
import asyncio

class Plain:
    def __init__(self):
        self.used = False

    def run(self, episode):
        assert not self.used
        self.used = True
        {ADD_TOTAL}

class Async:
    async def run(self, episode):
        writes = [dict(file_path="data/q3.xlsx", row_idx=4, column_idx=2, text=str(n)) for n in range(336, 346)]
        await asyncio.gather(*(episode.acall("excel_set_cell", **write) for write in writes))

def function(episode):
    {ADD_TOTAL}

async def coroutine(episode):
    await Async().run(episode)
"""

MISTAKES = """
class Idle:
    def go(self, episode): ...

class Needy:
    def __init__(self, model, temperature: float = 0, vision: bool = False, depth: "int | None" = None):
        self.given = model, temperature, vision, depth

    def run(self, episode):
        return self.given

class Forgetful:
    def run(self): ...

def lonely(): ...

number = 3
"""


@pytest.fixture
def mine(project, monkeypatch):
    project.write("mine.py", MISTAKES)
    project.write("broken.py", "import mine\nimport not_installed\n")
    project.write("garbled.py", "def run(episode:\n")
    monkeypatch.setattr(sys, "path", [str(project.path), *sys.path])


@pytest.mark.parametrize("agent", ["forms:Plain", "forms:Async", "forms:function", "deep/er.py:coroutine"])
def test_every_form_of_agent_runs_and_a_class_is_built_afresh(project, agent):
    project.write("test_total.py", TOTAL_ROW)
    project.write("forms.py", FORMS)
    project.write("deep/neighbour.py", FORMS)
    project.write("deep/er.py", "from neighbour import coroutine")
    project.run(agent, "--odyssey-trials=2").assert_outcomes(passed=2)


def test_arguments_are_text_unless_they_are_annotated(mine):
    agent = load_agent("mine:Needy", {"model": "007", "temperature": "0.5", "vision": "false", "depth": "3"})
    assert agent(None) == ("007", 0.5, False, 3)


@pytest.mark.parametrize(
    ("target", "arguments", "message"),
    [
        ("absent:Agent", {}, "there is no module absent"),
        ("absent.py:Agent", {}, "there is no file"),
        ("mine:", {}, "wanted module:Name"),
        ("mine:Agent", {}, r'mine has no "Agent" \(it has: Forgetful, Idle, Needy, lonely\)'),
        ("broken:Agent", {}, r"No module named 'not_installed' \(.*broken.py, line 2\)"),
        ("garbled:run", {}, r"SyntaxError.*garbled.py, line 1"),
        ("mine:Idle", {}, r"Idle has no method `run.*it has: go"),
        ("mine:Forgetful", {}, r"cannot call Forgetful.run\(self, episode\)"),
        ("mine:lonely", {}, r"cannot call lonely\(episode\)"),
        ("mine:number", {}, "wanted a class with `run`, or a function"),
        ("mine:Needy", {}, "missing a required argument: 'model'"),
        ("mine:Needy", {"model": "m", "heat": "1"}, "'heat'.*model, temperature"),
        ("mine:Needy", {"model": "m", "temperature": "hot"}, "temperature=hot: wanted a value of type float"),
    ],
)
def test_a_mistake_is_named_before_any_episode(mine, target, arguments, message):
    with pytest.raises(OdysseyError, match=message):
        load_agent(target, arguments)
