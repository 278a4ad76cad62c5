import os
import random
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import get_args

import pytest

from pytest_odyssey.homer import workspace_reader
from pytest_odyssey.homer.certification import Certification
from pytest_odyssey.homer.exploration import READING_TOOLS
from pytest_odyssey.homer.suite_folder import scratch
from pytest_odyssey.homer.task_draft import DraftRejected, TaskDraft
from pytest_odyssey.homer.task_writer import CHECK_KINDS, WrittenCheck
from pytest_odyssey.office import materials
from pytest_odyssey.taskfiles.checks import Check
from tests.homer.scripted_roles import CLAIMS, REFUND, material_of, snapshot
from tests.scripted import call

NAME = "settle-the-lisbon-claim"


def test_the_orchestrator_keeps_track_and_each_app_has_its_surfer(generate, roles, folder):
    (folder / "memo.docx").write_bytes(materials.Document(["Refunds are due."]).render(None))
    roles.errands += [{"app": "word", "question": "And the memo?"}, {"app": "pdf", "question": "There is none."}]
    run = generate("neo", folder, "--user", "Ann Lee", "--now", "2026-02-03 14:00", "--count", "1")
    assert run.files == [NAME], run.summary
    first, second = map(material_of, roles.asked("orchestrator"))
    assert first["apps"] == {
        "files": {"count": 1, "paths": ["data/claims.csv"]},
        "word": {"count": 1, "paths": ["data/memo.docx"]},
    }
    assert (second["known"], second["rounds_left"]) == ("0 reports", 3)
    assert [report["app"] for report in second["reports"]] == ["files", "word"]
    offered = {tuple(tool["function"]["name"] for tool in request["tools"]) for request in roles.asked("surfer")}
    assert offered == {("files_list", "files_read"), ("files_list", "word_read_file")}
    task = run.task(NAME)
    assert (task["user"], task["now"], task["history"][0]["turns"][0]["speaker"]) == (
        "Ann Lee",
        "2026-02-03 14:00",
        "Ann",
    )


def test_a_surfer_can_change_nothing(generate, roles, folder):
    before = snapshot(folder)
    roles.looks.insert(0, call("files_write", file_path="data/claims.csv", contents="gone"))
    run = generate("neo", folder)
    assert "There is no tool 'files_write'" in roles.asked("surfer")[1]["messages"][-1]["content"]
    assert (run.out / run.task(NAME)["workspace"]["folder"] / "data/claims.csv").read_text() == CLAIMS
    assert snapshot(folder) == before
    assert all(
        name.split("_")[1] in ("read", "list", "search", "recognize") for x in READING_TOOLS.values() for name in x
    )


def test_an_orchestrator_that_stalls_is_told_so_and_then_given_up(generate, roles, folder):
    roles.orchestrator = lambda _: {"known": "", "remaining": "", "errands": roles.errands, "ideas": []}
    assert generate("neo", folder).rejection() == ("plan", "after 5 rounds, the orchestrator had proposed no task")
    assert [material_of(x).get("stalled") for x in roles.asked("orchestrator")] == [None, False, True, True, True]
    assert len(roles.asked("surfer")) == 2


def test_ideas_count_only_once_something_has_been_read(generate, roles, folder):
    roles.looks = []
    assert generate("neo", folder).rejection() == ("plan", "after 5 rounds, no surfer had read anything")


@pytest.mark.parametrize(
    ("changes", "stage", "reason"),
    [
        ({"checks": [{"type": "python", "path": "data/claims.csv"}]}, "checks", "'python'"),
        ({"checks": []}, "checks", "checks"),
        ({"checks": [{"type": "absent", "path": "../work/claims.csv"}]}, "checks", "outside the workspace"),
        ({"checks": [{"type": "copied", "path": "data/a", "source": "/work/x"}]}, "checks", "outside the workspace"),
        ({"checks": [{"type": "sent", "to": ["Dana Roy"]}]}, "audit", "cheat:junk passes"),
        ({"request": "Settle the claim of Dana Roy."}, "rules", 'gives away "Dana Roy"'),
        ({"facts": ["Dana Roy gets $100 in claims."]}, "rules", "needs a value between *stars*"),
        (
            {"facts": [*REFUND.facts, "That leaves *30*."], "checks": [{"type": "answer", "says": [["30"]]}]},
            "rules",
            '"30" is the answer',
        ),
    ],
    ids=["unknown kind", "no check", "path up", "path from the root", "junk passes", "leak", "no stars", "result"],
)
def test_a_faulty_task_goes_back_to_its_writer_and_is_then_rejected(generate, roles, folder, changes, stage, reason):
    roles.stories = [replace(REFUND, **changes)]
    found, why = generate("neo", folder).rejection()
    assert found == stage
    assert reason in why
    assert len(roles.asked("task_writer")) == 5
    assert not roles.asked("solver")


def test_a_task_writer_may_mend_its_task(generate, roles, folder):
    sound = roles.task_writer
    roles.task_writer = lambda x: sound(x) | ({} if "problems" in x else {"checks": [{"type": "cells"}]})
    assert generate("neo", folder).files == [NAME]
    assert "checks[0].path: this field is missing" in material_of(roles.asked("task_writer")[1])["problems"]


def kinds_of(check):
    return get_args(check.model_fields["type"].annotation)


def test_the_writer_is_offered_every_kind_of_check():
    assert {kind for each in get_args(get_args(Check)[0]) for kind in kinds_of(each)} == set(CHECK_KINDS)


def test_a_models_name_for_a_task_stays_inside_the_suite(generate, roles, folder, tmp_path):
    sound, names = roles.orchestrator, ["../../Évil", "evil", "suite", "one too many"]
    ideas = [{"name": name, "sketch": REFUND.mark, "files": []} for name in names]
    roles.orchestrator = lambda material: sound(material) | {"ideas": ideas}
    run = generate("neo", folder, "--count", "3")
    assert run.files == ["evil", "evil-2", "task"]
    assert sorted(each.name for each in tmp_path.iterdir()) == ["task_suites", "work"]
    assert len(list((run.out / "workspaces").iterdir())) == 1


def test_unreadable_files_are_named_and_passed_over(generate, roles, folder, tmp_path, monkeypatch):
    (tmp_path / "outside.txt").write_text("not for the suite")
    (folder / "link.txt").symlink_to(tmp_path / "outside.txt")
    (folder / "loop").symlink_to(folder)
    os.mkfifo(folder / "pipe")
    old_word = bytes.fromhex("d0cf11e0a1b11ae1") + bytes(504)
    contents = {"torn.xlsx": b"PK\3\4", "torn.pdf": b"%PDF", "torn.PNG": b"x", "old.doc": old_word, "a\\b.txt": b"x"}
    for name, content in (contents | {"locked.txt": b"x", ".env": b"KEY=1", "~$open.xlsx": b"x"}).items():
        (folder / name).write_bytes(content)
    with (folder / "huge.txt").open("wb") as file:
        file.truncate(20_000_001)
    read_bytes = Path.read_bytes

    def guarded(path):  # file modes do not bind root, which CI may be
        if path.name == "locked.txt":
            raise PermissionError(13, "Permission denied")
        return read_bytes(path)

    monkeypatch.setattr(Path, "read_bytes", guarded)
    run = generate("neo", folder)
    passed_over = {Path(each["path"]).name: each["reason"] for each in run.summary["passed_over"]}
    assert set(passed_over) == {*contents, "link.txt", "loop", "pipe", "huge.txt", "locked.txt"}
    assert (passed_over["locked.txt"], passed_over["link.txt"]) == ("Permission denied", "it is a link")
    assert all(name in run.errors and name in (run.out / "review.html").read_text() for name in passed_over)
    assert [path.name for path in (run.out / "workspaces").rglob("*.*")] == ["claims.csv"]


def test_a_folder_past_the_limit_is_refused_before_it_is_read(generate, roles, folder, monkeypatch):
    monkeypatch.setattr(workspace_reader, "MAX_FILES", 1)
    (folder / "torn.xlsx").write_text("x")
    run = generate("neo", folder)
    assert (run.status, run.out.exists()) == (2, False)
    assert "over a workspace's limit" in run.errors
    assert "torn.xlsx" not in run.errors


def test_code_among_the_users_files_never_runs(generate, roles, folder, project):
    (folder / "conftest.py").write_text("raise SystemExit('it ran')")
    (folder / "test_notes.txt").write_text(">>> 1\n2\n")
    run = generate("neo", folder, out=project.path / "elsewhere")
    project.run("oracle", run.out).assert_outcomes(passed=1)


def test_whatever_check_a_model_writes_is_tried_or_rejected_and_never_ends_the_run():
    draw, now = random.Random(0), datetime(2025, 3, 10)
    paths = ["data/claims.csv", "data/new.txt", "data", "data/claims.csv/x", "data/n.xlsx", "calendar/Al.ics", "x.png"]
    words = ["Dana Roy", "130", "'", "=1/0", "2025-02-30 10:00", "2025-03-11 25:00", "\0", "31 February", "1e999", "-"]
    pools = {
        "path": paths,
        "source": paths,
        "values": [[{"cell": cell, "value": word}] for cell in ("A1", "zz9", "A0") for word in words],
        "header": [["Name"], ["Name", "Name"]],
        "rows": [[[word]] for word in words],
        "says": [[[word]] for word in words] + [[[]]],
        "replace": [[{"old": word, "new": "x"}] for word in words],
        "to": [[word] for word in words],
        "people": [[word] for word in words],
        "event": words,
        "start": [*words, "2025-03-11 10:00", "2999-12-31 23:59"],
        "minutes": [-1, 30, 10**12],
    }
    taken = {x: each.model_fields for each in get_args(get_args(Check)[0]) for x in kinds_of(each)}
    stages = set()
    with scratch() as scratch_folder:
        for kind in CHECK_KINDS * 6:
            fields = {name: draw.choice(pool) for name, pool in pools.items() if name in taken[kind]}
            task = {"request": "Do it.", "checks": [WrittenCheck(type=kind, **fields).for_task_file()]}
            try:
                Certification(None, scratch_folder).certify(
                    TaskDraft("t", {"data/claims.csv": CLAIMS.encode()}, "Al", now, task)
                )
                stages.add("written")
            except DraftRejected as rejection:
                stages.add(rejection.stage)
    assert stages == {"written", "checks", "audit"}
