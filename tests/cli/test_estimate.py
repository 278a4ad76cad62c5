"""Tests `odyssey estimate`."""

import json

import pytest

from pytest_odyssey import catalog
from pytest_odyssey.core.options import Options
from tests.agents.playing import play
from tests.agents.test_reference import agent
from tests.billing import Bill
from tests.project import OTHER_PLUGINS, TOTAL_ROW
from tests.scripted import by_turn, call

OFF = [f"-pno:{name}" for name in OTHER_PLUGINS]


@pytest.fixture
def estimate(project, odyssey, capsys):
    def run(*arguments, status=0):
        capsys.readouterr()
        found, printed, errors = odyssey("estimate", *arguments, *OFF, "--import-mode=importlib", "--json")
        assert found == status, errors
        return json.loads(printed) if printed else errors

    return run


def test_the_range_from_the_oracle_holds_the_bill_of_a_model_that_takes_its_steps(project, model, estimate):
    project.add_suite("plus")
    selected = ["task_suites/plus", "-k", "sort-roster-1", "--agent", "openai:gpt-6-sol"]
    total = estimate(*selected, "--odyssey-trials=4", "-n2")["total"]
    assert (model.requests, list(project.path.glob("reports/*"))) == ([], [])

    tasks = catalog.tasks(catalog.find_suite("plus"), Options())
    spec = next(task for task in tasks if task.name == "sort-roster-1").build()
    model.bill = Bill()
    steps = play(spec.privileged["oracle"], spec).steps
    model.script(*(call(step.call.tool, **step.call.arguments) for step in steps), "Done.")
    usage = play(agent(model="gpt-6-sol"), spec).result.usage
    assert total["episodes"] == 4
    for name in ("input_tokens", "output_tokens", "cost"):
        assert total[name]["low"] < 4 * getattr(usage, name) < total[name]["high"]
    assert total["wall_seconds"]["high"] == total["seconds"]["high"] / 2
    assert estimate(*selected[:-1], "openai:my-own")["total"]["cost"] is None


def test_an_earlier_run_of_the_agent_is_found_and_another_models_is_priced_afresh(project, model, estimate, odyssey):
    project.write("test_total.py", TOTAL_ROW)
    [unknown] = estimate("test_total.py", "--agent=openai:gpt-6-sol", status=1)["suites"]
    assert "no oracle" in unknown["basis"]
    model.script(by_turn(call("files_list"), "Done."))
    project.pytest("--agent=openai:gpt-6-sol", "--odyssey-trials=3", "test_total.py")
    [folder] = project.path.glob("reports/2*")
    total = estimate("test_total.py", "--agent=openai:gpt-6-sol", "--odyssey-trials=100")["total"]
    assert total["input_tokens"] == {"low": 18_000, "high": 22_000}
    assert total["cost"] == pytest.approx({"low": 0.054, "high": 0.066})
    other = ["test_total.py", "--agent=anthropic:claude-haiku-4-5", "--odyssey-trials=100", "--from", folder]
    assert estimate(*other)["total"]["cost"] == pytest.approx({"low": 0.027, "high": 0.033})
    assert "18,000 to 22,000" in odyssey("estimate", *other, *OFF, "--import-mode=importlib")[1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["--odyssey-trials=none"], "wanted a whole number"), ([], "select no episode"), (["--from=gone"], "no such run")],
)
def test_a_mistake_is_named(estimate, arguments, message):
    assert message in estimate(*arguments, status=2)
