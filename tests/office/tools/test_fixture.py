"""Tests the `office` fixture as a user's own tests use it."""

import time
from contextlib import closing

import pytest

from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.office.environment import Office

TESTS = """
from datetime import datetime

def fill(office):
    office.add_sheet("data/q3.xlsx", [["Item", "Cost"], ["Desk", 300], ["Lamp", 45]])
    office.add_document("data/memo.docx", "Total: TBD")
    office.add_email("Bob", "Alice", "Total?", "What is it?", attachments=["data/memo.docx"])
    office.add_event("Bob", "Review", "2025-03-11 10:00", "2025-03-11 11:00")

def test_everything(office, agent):
    fill(office)
    agent.solve(office, "Work out the total, and tell Bob.")
    assert office.sheet("data/q3.xlsx")["B4"] == 345
    assert office.text("data/memo.docx") == "Total: 345"
    assert office.emails("Bob")[-1].body == "345"
    assert office.events("Bob")[0].start == datetime(2025, 3, 12, 10)
    assert office.answer == "It is 345."

def test_only_the_sheet(office, agent):
    fill(office)
    agent.solve(office, "Work out the total.")
    assert office.changed() == ["data/q3.xlsx"]

def test_a_file_that_was_never_made(office, agent):
    fill(office)
    agent.solve(office, "Make a summary.")
    assert office.sheet("data/summary.xlsx")["A1"] == 345
"""
AGENT = """
def run(episode):
    assert "data/q3.xlsx" in episode.observation.text and "Monday 10 March 2025" in episode.instruction
    episode.call("excel_append_rows", file_path="data/q3.xlsx", rows=[["Total", "=SUM(B2:B3)"]])
    episode.call("word_replace_text", file_path="data/memo.docx", old_text="TBD", new_text=345)
    episode.call("email_reply_email", username="Alice", email_id="Total", content="345")
    episode.call("calendar_update_event", user="Bob", summary="Review", new_time_start="2025-03-12 10:00:00")
    return "It is 345."
"""


def fill(office, cost=300):
    office.add_sheet("data/a.xlsx", [[cost, "=A1*2"]])
    office.add_document("data/a.docx", "a")
    office.add_pdf("data/a.pdf", "a")
    office.add_email("Bob", "Alice", "Hi", "a", attachments=["data/a.xlsx"])
    office.add_event("Bob", "Nap", "2025-03-11 10:00", "2025-03-11 11:00")
    return office.pose("Do it.")


def test_hand_written_tests_pass_and_fail_by_their_assertions(project):
    project.write("test_mine.py", TESTS)
    project.write("mine.py", AGENT)
    run = project.run("mine:run", "-W", "error")
    run.assert_outcomes(passed=1, failed=2)
    run.stdout.fnmatch_lines(["*There is no file data/summary.xlsx*"])
    outcomes = {result["task"].rpartition("::")[2]: result["outcome"] for result in project.results()}
    assert outcomes == {
        "test_everything": "passed",
        "test_only_the_sheet": "failed",
        "test_a_file_that_was_never_made": "failed",
    }


def test_the_same_filling_gives_the_same_digest_and_bytes_at_any_time(office):
    digest = fill(office).digest
    time.sleep(2.1)  # a zip archive's clock ticks every two seconds
    with closing(Office()) as same, closing(Office()) as other:
        assert fill(same).digest == digest != fill(other, cost=301).digest
        assert same.start.files == office.start.files


def test_a_snapshot_brings_a_fresh_office_to_the_same_end(office, clerk):
    fill(office)
    clerk.does("files_move", source_path="data/a.pdf", target_path="old")
    clerk.does("excel_set_cell", file_path="data/a.xlsx", row_idx=1, column_idx=1, text=5)
    office.finish("done")
    with closing(Office()) as fresh:
        fill(fresh)
        fresh.restore(office.snapshot())
        assert (fresh.contents.files, fresh.answer) == (office.contents.files, "done")
    assert not fresh.root.exists()


def test_a_step_is_pictured_by_the_cells_that_it_changed(office, clerk):
    fill(office)
    clerk.does("excel_set_cell", file_path="data/a.xlsx", row_idx=1, column_idx=1, text=5)
    clerk.does("files_list")
    written, listed = (str(step.view) for step in clerk.server.steps)
    assert all(part in written for part in ("Sheet1!A1", "300", "Sheet1!B1", "10 (=A1*2)"))
    assert listed == "()"


def test_filling_stays_inside_the_workspace(office):
    with pytest.raises(ActionError, match="outside the workspace"):
        office.add_text("../a.txt", "a")
    with pytest.raises(ActionError, match="not a plain path"):
        office.add_event("../data/Bob", "Nap", "2025-03-11 10:00", "2025-03-11 11:00")
    assert office.contents.paths == []


def test_mail_and_events_are_added_beside_files_of_ones_own(office):
    with closing(Office()) as other:
        fill(other)
        for path in ("calendar/Bob.ics", "emails/Alice/Hi.eml"):
            office.add_file(path, other.root / path)
    office.add_event("Bob", "Lunch", "2025-03-11 12:00", "2025-03-11 13:00")
    office.add_email("Tom", "Alice", "Hi", "b")
    assert [event.summary for event in office.events("Bob")] == ["Nap", "Lunch"]
    assert [mail.sender for mail in office.emails("Alice")] == ["Bob", "Tom"]
