"""Both generators on real OfficeBench folders, through to pytest and the audit."""

import json
import shutil

import pytest

from pytest_odyssey.homer.sources import task_sources
from pytest_odyssey.homer.task_draft import DraftRejected
from tests.homer.scripted_roles import ScriptedRoles, Story, material_of, snapshot
from tests.scripted import call

SCORES = "data/score.xlsx"
MEETING = Story(
    "Add a meeting to Bob's calendar",
    "Put that meeting in my calendar.",
    ["The meeting is on *17 May 2024*.", "The meeting starts at *10:30 am*.", "The meeting ends at *11:00 am*."],
    [
        call(
            "calendar_create_event",
            user="Bob",
            summary="Meeting",
            time_start="2024-05-17 10:30:00",
            time_end="2024-05-17 11:00:00",
        )
    ],
)
REGRADE = Story(
    "change Bob's midterm1 score 100",
    "Enter the regraded exam.",
    ["The regraded exam is *Bob*'s *midterm1*.", "The new mark is *100*.", "Marks are kept in *score.xlsx*."],
    [
        call("excel_read_file", file_path=SCORES),
        call("excel_set_cell", file_path="data/nowhere.xlsx", row_idx=1, column_idx=1, text="a slip"),
        call("excel_set_cell", file_path=SCORES, row_idx=12, column_idx=2, text=100, sheet=None),
    ],
)
SPREAD = Story(
    "lowest score and highest score of midterm 1",
    "Tell me the figure for the staff meeting.",
    ["The staff meeting is about *midterm 1*.", "They want the *highest* score less the *lowest*."],
    [call("excel_read_file", file_path=SCORES)],
    answer="The difference is 40.",
)
BONUS = Story(
    "Give Liam",
    "See to the bonus.",
    ["The bonus goes to *Liam*.", "A bonus is *5* points on *midterm1*.", "Mail *Tom* the mark after a bonus."],
    [
        call("excel_set_cell", file_path=SCORES, row_idx=2, column_idx=2, text="79"),
        call("email_send_email", sender="Alice", recipient="Tom", subject="Bonus", content="Liam now has 79."),
    ],
    task="Give Liam 5 more points on midterm1, and mail Tom the new mark.",
    checks=[
        {"type": "cells", "path": SCORES, "values": [{"cell": "B2", "value": "79"}], "rows": None},
        {"type": "sent", "to": ["Tom"], "says": [["79"]]},
    ],
)


@pytest.fixture
def originals(shared):
    return shared / "data/officebench/tasks"


def assert_certified(project, odyssey, run, names):
    assert (run.status, run.files) == (0, names), run.summary
    status, text, _ = odyssey("audit", run.out, "--json")
    audit = json.loads(text)
    assert (status, audit["tasks"], audit["agents"]["noop"]["passed"]) == (0, len(names), 0)
    project.run("oracle", run.out).assert_outcomes(passed=len(names))


def test_plus_makes_a_suite_that_runs_and_passes_the_audit(originals, generate, model, project, odyssey, tmp_path):
    for name in ("1-1", "1-4", "1-10", "1-3"):
        shutil.copytree(originals / name, tmp_path / "tasks" / name)
    before = snapshot(tmp_path / "tasks")
    ScriptedRoles(model, MEETING, REGRADE, SPREAD)
    run = generate("plus", tmp_path / "tasks", "-k", ".0", out=project.path / "task_suites/made")
    assert_certified(project, odyssey, run, ["1-1.0", "1-10.0", "1-4.0"])
    [lenient] = run.summary["rejected"]
    assert (lenient["task"], lenient["stage"]) == ("1-3.0", "checks")
    assert "asks only that data/test_file1.docx exists" in lenient["reason"]
    task = run.task("1-4.0")
    assert task["solution"]["calls"] == [
        {"tool": "excel_read_file", "arguments": {"file_path": SCORES}},
        {"tool": "excel_set_cell", "arguments": {"file_path": SCORES, "row_idx": 12, "column_idx": 2, "text": 100}},
    ]
    assert [each["date"] for each in task["history"]] == [f"2020-04-{day}" for day in (24, 27, 28, 29, 30)]
    assert sum(len(each["turns"]) for each in task["history"]) >= 100
    assert snapshot(tmp_path / "tasks") == before


def test_neo_makes_a_suite_that_runs_and_passes_the_audit(originals, generate, model, project, odyssey):
    before = snapshot(originals / "1-4")
    roles = ScriptedRoles(model, BONUS)
    roles.looks = [call("excel_read_file", file_path=SCORES)]
    run = generate("neo", originals / "1-4", out=project.path / "task_suites/made")
    assert_certified(project, odyssey, run, ["1-4-see-to-the-bonus"])
    assert "Liam" in material_of(roles.asked("task_writer")[0])["seen"][f"excel_read_file({SCORES})"]
    assert run.task("1-4-see-to-the-bonus")["now"] == "2020-05-01 10:00"
    assert snapshot(originals / "1-4") == before


def checks_of(originals, name):
    folder, number = name.split(".")
    [source] = task_sources(originals / folder / f"subtasks/{number}.json", lambda *_: None)
    return source.read().fields["checks"]


def test_lenient_checks_become_ours(originals):
    assert checks_of(originals, "1-1.0") == [
        {"type": "booked", "people": ["Bob"], "event": "Meeting", "start": "2024-05-17 10:30", "minutes": 30}
    ]
    assert checks_of(originals, "2-40.0") == [
        {"type": "sent", "to": ["Bob"], "says": ["class", "nap", "lunch", "dinner", "sleeping"]}
    ]
    [without_alice] = checks_of(originals, "1-7.0")
    assert [row[0] for row in without_alice["rows"][:2]] == ["Liam", "Ivy"]
    assert "Alice" not in str(without_alice)
    [emptied] = checks_of(originals, "1-8.0")
    assert emptied["type"] == "cells"
    assert set(emptied["values"].values()) == {None}


@pytest.mark.parametrize(
    ("name", "reason"),
    [
        ("1-2.0", "its title, start and end"),
        ("1-6.0", "evaluate_excel_cell_comparator: none of our kinds"),
        ("1-14.2", "There is no file"),
        ("2-48.0", "its args are faulty"),
    ],
)
def test_a_check_that_says_too_little_rejects_its_task(originals, name, reason):
    with pytest.raises(DraftRejected, match=reason) as rejection:
        checks_of(originals, name)
    assert rejection.value.stage == "checks"
