"""Tests the leaderboard, in a real browser."""

import json
import shutil

import pytest

from pytest_odyssey.core.result import Usage
from tests.reporting import pages
from tests.reporting.pages import FEW, in_browser, reported, result, stored

chromium, tab = pages.chromium, pages.tab


@pytest.fixture
def rivals(tmp_path):
    """Three runs of four tasks: dear and best, cheap and middling, and one with no cost."""

    def run(name, agent, passes, cost, **head):
        def metrics(n):
            return {"gain_by_step": {"by_step": [[3, float(n < passes)]]}, "gain_by_step_random": FEW, "gain": passes}

        outcomes = ["passed" if n < passes else "failed" for n in range(4)]
        results = [
            result(f"t{n}", each, usage=Usage(9, 1, cost), metrics=metrics(n)) for n, each in enumerate(outcomes)
        ]
        return stored(tmp_path / "reports" / name, results, agent=agent, **head)

    return [
        run("one", "random", 0, None),
        run("two", "mine:Agent", 2, 0.01, options={"agent_arg": {"size": "small", "tone": "dry"}}),
        run("three", "mine:Agent", 3, 2.0, options={"agent_arg": {"size": "large", "tone": "dry"}}),
    ]


@in_browser
def test_the_leaderboard_sorts_plots_and_links(tab, rivals, tmp_path, odyssey):
    large, small = "mine:Agent size=large", "mine:Agent size=small"
    assert odyssey("report", *rivals, "--output", tmp_path / "site/board.html")[0] == 0
    page = tab.open(tmp_path / "site/board.html")
    assert (tab.texts(".standings a"), tab.texts(".caution")) == ([large, small, "random"], [])
    for order in ([large, small, "random"], [small, large, "random"]):
        page.get_by_role("button", name="Cost").click()
        assert tab.texts(".standings a") == order
    tab.shows(".card", "cost an episode (logarithmic)", "Not drawn, for want of a figure: random.")
    dear, cheap = (page.locator(".dot", has_text=label).bounding_box() for label in (large, small))
    assert (dear["x"] > cheap["x"], dear["y"] < cheap["y"]) == (True, True)
    page.get_by_label("Measure").select_option("steps")
    tab.shows(".dot", "random")
    tab.shows(".legend", f"Step 10{large} 0.75{small} 0.5random 0random (yardstick) 0.25")
    page.get_by_role("link", name=small).click()
    tab.shows(".lead", "50.0%")


def standings(odyssey, *runs):
    status, output, _ = odyssey("report", *runs, "--json")
    assert status == 0
    return json.loads(output)["suites"]


def test_the_command_takes_all_that_a_glob_names(rivals, odyssey, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path / "reports")
    (tmp_path / "reports/README.md").write_text("Runs go here.")
    shutil.copy("two/results.jsonl", "baseline.jsonl")
    for _ in range(2):
        [suite] = standings(odyssey, *sorted((tmp_path / "reports").iterdir()), "one/results.jsonl")
    places = [(run["rank"], run["label"], run["cost_per_episode"]) for run in suite["runs"]]
    assert places == [
        (1, "mine:Agent size=large", 2.0),
        (2, "baseline.jsonl", 0.01),
        (2, "mine:Agent size=small", 0.01),
        (4, "random", None),
    ]
    assert "  1.  75.0% (19.4% to 99.4%)  mine:Agent: 3 of 4, 2 an episode" in odyssey("report", "three")[1]


def test_unlike_runs_are_ranked_with_cautions(odyssey, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    first = stored(tmp_path / "first", [result("a"), result("b")])
    other = result("a", digest="other", conditions={"memory": "none"})
    second = stored(tmp_path / "second", [other, result("c", "error", reason="not_run", max_steps=None)])
    assert standings(odyssey, first, second)[0]["cautions"] == [
        "These runs did not have the same tasks: 1 of 3 are in all of them.",
        "1 of the tasks differ between runs, as with another seed, history length or version.",
        "These runs were made under different conditions: memory.",
        "mine:Agent memory=none was cut short: 1 of its episodes never ran, and count as not passed.",
    ]


@pytest.mark.parametrize(
    ("second", "cost"),
    [
        ({"usage": Usage(1, 1, 3.0), "metrics": {"memory_cost": 2.0}}, 3.0),
        ({"usage": Usage(1, 1, 3.0), "metrics": {"memory_cost": None}}, None),
        ({"usage": Usage(1, 1, None)}, None),
    ],
)
def test_a_cost_is_whole_or_unknown(odyssey, tmp_path, monkeypatch, second, cost):
    monkeypatch.chdir(tmp_path)
    run = stored(tmp_path / "run", [result("a", usage=Usage(1, 1, 1.0)), result("b", **second)])
    assert standings(odyssey, run)[0]["runs"][0]["cost_per_episode"] == cost


def test_bad_input_gets_one_message_and_nothing_is_overwritten(odyssey, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    reported(tmp_path / "run", [result("a")])
    stored(tmp_path / "newer", [result("a")], format=2)
    stored(tmp_path / "empty", [])
    before = {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()}
    for arguments, message in [
        (["nowhere"], "nowhere: there is no such run folder"),
        (["run", "newer"], "has format 2"),
        (["empty"], "holds no episode"),
        (["run", "-o", "run/results.jsonl"], "exists and is no leaderboard"),
        (["run", "-o", "run/index.html"], "exists and is no leaderboard"),
        (["run", "-o", "run/run.json/board.html"], "cannot be written"),
    ]:
        status, output, errors = odyssey("report", *arguments)
        assert (status, output, errors.count("\n")) == (2, "", 1)
        assert message in errors
    assert {path: path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()} == before
