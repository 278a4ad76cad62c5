"""The random agent's arguments must fit any tool's schema, and its calls must be the same on every run."""

import datetime
from typing import Annotated, Literal

import jsonschema
from pydantic import BaseModel, Field

from pytest_odyssey.agents.random_calls import random_calls
from pytest_odyssey.agents.random_values import RandomValues
from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.tool import tool
from pytest_odyssey.office.apps import TOOLS
from tests.agents.playing import play


class Order(BaseModel):
    stock: Annotated[str, Field(pattern=r"^(S|T-)[^a-z\s]\d{2,3}\.x?$")]
    shares: Annotated[int, Field(gt=0, lt=3)] | None = None


@tool
def awkward(
    world,
    orders: Annotated[list[Order], Field(min_length=2, max_length=3)],
    share: Annotated[float, Field(gt=0, lt=0.001)],
    debt: Annotated[float, Field(le=-500)],
    swing: Annotated[int, Field(ge=-1000, le=1000, multiple_of=250)],
    code: Annotated[str, Field(min_length=12, max_length=14)],
    held: Annotated[set[Literal["Alt", "Shift", "Meta"]], Field(min_length=3)],
    point: tuple[int, bool],
    only: Literal[7],
    day: datetime.date,
    moment: datetime.datetime,
) -> str:
    """Every kind of constraint."""
    return "valid"


def arguments_for(some_tool, seed):
    return RandomValues(Draw(seed), ["data/a.xlsx", "0", "9999", "x" * 80]).fitting(some_tool.parameters)


def calls(**which):
    return [step.call for step in play(random_calls, **which).steps]


def test_values_fit_any_tools_schema():
    for office_tool in TOOLS:
        validator = jsonschema.Draft202012Validator(office_tool.parameters)
        for seed in range(20):
            validator.validate(arguments_for(office_tool, seed))


def test_values_meet_every_kind_of_constraint():
    validator = jsonschema.Draft202012Validator(awkward.parameters)
    for seed in range(200):
        arguments = arguments_for(awkward, seed)
        validator.validate(arguments)
        assert awkward(None, arguments).text == "valid"


def test_the_stream_is_fixed_by_the_task_and_the_trial():
    first = [calls(trial=trial) for trial in range(1, 9)]
    assert first == [calls(trial=trial) for trial in range(1, 9)]
    assert first != [calls(name="long", trial=trial) for trial in range(1, 9)]
    assert len(set(map(repr, first))) > 4
    assert {call.tool for made in first for call in made} == {"dial", "look", "echo", "leave"}


def test_it_runs_as_an_agent_and_calls_alike_under_any_hash_seed(project, monkeypatch):
    project.write("test_it.py", "def test_it(office, agent):\n    agent.solve(office, 'Tidy up data/a.txt for Bob')")
    traces = []
    for seed in "12":
        monkeypatch.setenv("PYTHONHASHSEED", seed)
        project.run("random", "--odyssey-trials=3").assert_outcomes(passed=3)
        made = []
        for result in project.results():
            assert result["detail"] == ""
            made += [(step["tool"], step["arguments"]) for step in project.trace(result)]
        traces.append(made)
    assert traces[0] == traces[1]
    assert len(traces[0]) > 10
