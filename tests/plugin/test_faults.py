"""Nothing that goes wrong in one episode costs another, or the run."""

import json
import re

import pytest

from pytest_odyssey.runs.run import Run
from tests.reporting.made import results as made_results
from tests.reporting.made import save

TASK = """
request: Write the note.
history: [{date: 2025-03-07, turns: [{speaker: Alice, text: Hello.}]}]
workspace: {files: {data/note.txt: {text: A note.}}}
checks: [{type: answer, says: right}]
"""

# The fault is planted for the episodes of tasks whose name starts with "bad".
CONFTEST = """
import sys, time
import numpy, pytest
from pytest_odyssey.runner import attempt
from pytest_odyssey.core.check import CheckResult
from pytest_odyssey.core.result import Diagnosis
from pytest_odyssey.office.environment import Office

@pytest.fixture(autouse=True)
def fault(request, monkeypatch):
    if "[bad" in request.node.name:
        monkeypatch.setattr({owner}, {name!r}, lambda *arguments: {body})
"""

AGENT = """
def run(episode):
    seen = episode.call("files_write", file_path="data/new.txt", contents="x")
    return "right" if seen.ok and not episode.task_id.endswith("wrong") else "wrong"
"""

HOSTILE = "a\n::error::one\n  ::add-mask::two\r::stop-commands::x ##[error]three ##vso[task.complete]"


@pytest.fixture
def three_tasks(project):
    for name in ("bad-right", "bad-wrong", "good"):
        project.write(f"task_suites/mine/{name}.yaml", TASK)
    project.write("mine.py", AGENT)
    return project


def play(project, *arguments):
    run = project.run("mine:run", *arguments)
    assert run.ret == 1
    assert (project.folder / "index.html").is_file()
    return run, Run.read(project.folder).results


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("view", "1 / 0"),
        ("view", "[{'type': object()}]"),
        ("metrics", "sys.exit(1)"),
        ("metrics", "{'huge': 10**5000}"),
        ("diagnose", "1 / 0"),
        ("diagnose", "['lost']"),
        ("diagnose", "[Diagnosis('lost', 'at the start')]"),
        ("snapshot", "{'state': 5}"),
    ],
)
def test_a_fault_in_what_describes_an_episode_changes_no_verdict(three_tasks, name, body):
    three_tasks.write("conftest.py", CONFTEST.format(owner="Office", name=name, body=body))
    run, results = play(three_tasks)
    assert [result.outcome for result in results] == ["passed", "failed", "passed"]
    assert (len(results[1].faults), results[2].faults) == (1, ())
    run.stdout.fnmatch_lines(["  Faults that changed no verdict, in *"])


@pytest.mark.parametrize("body", ["1 / 0", "time.sleep(60)", "(CheckResult('odd', 'no such kind', False),)"])
def test_a_check_that_breaks_makes_an_error_of_its_own_episode(three_tasks, body):
    plant = CONFTEST.format(owner="attempt", name="evaluate", body=body)
    if "sleep" in body:
        plant += '        monkeypatch.setattr(attempt, "JUDGING_SECONDS", 0.2)\n'
    three_tasks.write("conftest.py", plant)
    _, results = play(three_tasks)
    assert [result.reason for result in results] == ["environment", "environment", None]


def test_odd_metrics_cross_from_a_worker_and_are_added_up(three_tasks):
    odd = "{'n': numpy.float64(2), 'nan': float('nan'), 'ratio': {'part': 1e299, 'whole': 1e-299}, 'big': 10**400}"
    three_tasks.write("conftest.py", CONFTEST.format(owner="Office", name="metrics", body=odd))
    _, results = play(three_tasks, "-n1")
    assert [(result.passed, result.metrics.get("n")) for result in results] == [(True, 2), (False, 2), (True, None)]


@pytest.mark.parametrize("place", ["calendar/Bo.ics", "emails/Bo/note.eml"])
def test_a_text_file_in_place_of_a_calendar_or_a_mail_fails_that_episode_alone(three_tasks, place):
    agent = f"""
        def run(episode):
            if "bad" in episode.task_id:
                if not episode.call("files_move", source_path="data/note.txt", target_path="{place}").ok:
                    return "refused"
            return "right"
    """
    three_tasks.write("mine.py", agent)
    _, results = play(three_tasks)
    assert [(result.outcome, result.faults) for result in results] == [("failed", ()), ("failed", ()), ("passed", ())]


@pytest.mark.parametrize("usage", ["10**400, 0", "0, 0, 1.7e308"])
def test_absurd_usage_fails_that_episode_alone(three_tasks, usage):
    report = f"if 'bad' in episode.task_id: episode.add_usage({usage})"
    three_tasks.write("mine.py", f"def run(episode):\n    {report}\n    return 'right'")
    _, results = play(three_tasks, "--odyssey-price=1,1")
    assert [result.reason for result in results] == ["exception", "exception", None]


@pytest.mark.parametrize("more", [[], ["-s", "--tb=line"]])
def test_an_agents_text_is_never_a_command_to_the_ci_system(three_tasks, monkeypatch, more):
    monkeypatch.setenv("CI", "true")
    agent = f"""
        def run(episode):
            text = {HOSTILE!r}
            print(text)
            episode.act(text)
            if episode.task_id.endswith("wrong"):
                raise ValueError(text)
            return text
    """
    three_tasks.write("mine.py", agent)
    three_tasks.write("test_own.py", "def test_own(office, agent):\n    assert False, agent.solve(office, 'Go.')")
    run, _ = play(three_tasks, "-rA", "--odyssey-fail-under=1", *more)
    shown = run.stdout.str() + run.stderr.str()
    assert "error::one" in shown
    assert not re.search(r"^\s*::|##\w*\[", shown, re.MULTILINE)


def test_json_output_keeps_its_meaning_and_holds_no_such_command(project, odyssey):
    save(project.path / "before.jsonl", made_results("P" * 5))
    save(project.path / "after.jsonl", made_results("PPPPX", detail="##[error]no"))
    printed = odyssey("compare", "before.jsonl", "after.jsonl", "--json")[1]
    assert (json.loads(printed)["comparison"]["worse"][0]["why"], "##[" in printed) == ("exception: ##[error]no", False)
