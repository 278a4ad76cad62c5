"""Tests actions that are written as text in OfficeBench's form, and given to `episode.act`."""

import json

import pytest

BOOK, MEMO, PDF = "/testbed/data/a.xlsx", "/testbed/data/a.docx", "/testbed/data/a.pdf"
CELL = {"file_path": BOOK, "row_idx": "1", "column_idx": 2}
TIMES = {"time_start": "2024-05-01 10:00:00", "time_end": "2024-05-01 11:00:00"}
SCRIPT = [
    ("system", "switch_app", {"target_app": "excel"}, "open"),
    ("excel", "create_new_file", {"file_path": BOOK}, "Created"),
    ("excel", "set_cell", CELL | {"text": ["2,100,000"]}, "B1"),
    ("excel", "append_rows", {"file_path": BOOK, "rows": [["it's"]]}, "row 2"),
    ("excel", "read_file", {"file_path": [BOOK]}, "1 |  | 2100000\n2 | it's"),
    ("excel", "delete_cell", CELL, "Emptied"),
    ("excel", "convert_to_pdf", {"excel_file_path": BOOK, "pdf_file_path": PDF}, "Wrote"),
    ("word", "create_new_file", {"file_path": MEMO}, "Created"),
    ("word", "write_to_file", {"file_path": MEMO, "contents": "finish_task {soon}"}, "Added"),
    ("word", "read_file", {"file_path": MEMO}, "finish_task {soon}"),
    ("word", "convert_to_pdf", {"word_file_path": MEMO, "pdf_file_path": PDF}, "Wrote"),
    ("pdf", "read_file", {"pdf_file_path": PDF}, "finish_task {soon}"),
    ("pdf", "convert_to_image", {"pdf_file_path": PDF, "image_file_path": "/testbed/data/a.jpg"}, "Wrote"),
    ("pdf", "convert_to_word", {"pdf_file_path": PDF, "word_file_path": "/testbed/data/b.docx"}, "Wrote"),
    ("email", "send_email", {"sender": "Alice", "recipient": "Bob@a.example", "subject": "Hi", "content": 7}, "Bob"),
    ("email", "list_emails", {"username": "Bob"}, "id: Hi"),
    ("email", "read_email", {"username": "Bob", "email_id": "Hi.eml"}, "Subject: Hi\n\n7"),
    ("calendar", "create_event", {"user": "Bob", "summary": "Nap"} | TIMES, "Added"),
    ("calendar", "list_events", {"username": "Bob"}, "10:00 to 11:00 | Nap"),
    ("calendar", "delete_event", {"user": "Bob", "summary": "Nap"}, "Removed"),
]


@pytest.mark.parametrize("write", [json.dumps, repr, lambda action: f"Next:\n```json\n{json.dumps(action)}\n```"])
def test_the_originals_actions_work_as_they_are_written(clerk, write):
    for app, action, arguments, wanted in SCRIPT:
        observation = clerk.acts(write({"app": app, "action": action} | arguments))
        assert (observation.ok, observation.done) == (True, False), observation.text
        assert wanted in observation.text


@pytest.mark.parametrize(("given", "kept"), [('"Bob\'s"', "Bob's"), ("12", "12"), ('["a", "b"]', "a, b"), ("null", "")])
def test_finishing_ends_the_episode_with_its_answer(office, clerk, given, kept):
    assert clerk.acts(f'{{"app": "system", "action": "finish_task", "answer": {given}}}').done
    assert office.answer == kept


def test_giving_up_ends_the_episode(office, clerk):
    assert clerk.acts('{"app": "system", "action": "got_stuck"}').done
    assert office.gave_up


@pytest.mark.parametrize(
    "text",
    [
        "",
        "read the file",
        "{1, 2}",
        '{"app": "excel"}',
        '{"app": 1, "action": 2}',
        '{"app": "shell", "action": "command", "command": "ls"}',
        "{'app': 'files', 'action': 'write', 'file_path': 'a.txt', 'contents': str(1)}",
        '{"app": "files", "action": "list", "page": NaN}',
        '{"app": "files", "action": "read", "file_path": "\\ud800"}',
        *(f'{{"app": "files", "action": "list", "page": {"[" * n}{"]" * n}}}' for n in (600, 100_000)),
    ],
    ids=lambda text: text[:60],
)
def test_what_is_no_action_costs_a_step_and_runs_nothing(clerk, text):
    assert not clerk.acts(text).ok
    assert clerk.episode.steps == 1
