"""`odyssey audit --only shortcuts`."""

import json

from pytest_odyssey.office.tasks import scenarios

EASY = """
format: 1
user: Ana Silva
now: 2025-03-17 09:00
request: Tell me the code of the Lisbon safe.
facts:
  - The code of the Lisbon safe is *4711*.
checks:
  - {type: answer, says: ["4711"]}
"""
SHORTCUTS = ("capitalised words", "stop list", "classifier")


def test_each_shortcut_is_a_flaw_in_a_suite_whose_facts_stand_out(odyssey, tmp_path):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine" / "suite.yaml").write_text("source: files")
    for name in "abc":
        (tmp_path / "mine" / f"{name}.yaml").write_text(EASY)
    status, printed, _ = odyssey("audit", tmp_path / "mine", "--only", "shortcuts")
    assert status == 1
    for name in SHORTCUTS:
        assert f'the shortcut "{name}" keeps every fact in 3 of 3 tasks' in printed
    assert "shortcut" not in odyssey("audit", tmp_path / "mine")[1]


def test_no_shortcut_keeps_the_facts_of_shipped_tasks_though_there_is_room_for_them(odyssey):
    status, printed, _ = odyssey("audit", "plus", "--one-per-family", "--only", "shortcuts", "--seed", "77", "--json")
    tallies = json.loads(printed)["shortcuts"]
    assert status == 0
    assert all(tallies[name]["kept"] > 0 and tallies[name]["complete"] <= 6 for name in SHORTCUTS)
    assert tallies["the needed turns"]["complete"] == tallies["the needed turns"]["tasks"] == len(scenarios("plus"))


def test_a_suite_without_histories_is_refused(odyssey):
    status, _, error = odyssey("audit", "arena_lite", "-k", "lights-00", "--only", "shortcuts")
    assert (status, "which turns of its history" in error) == (2, True)
