"""Tests `odyssey grade`."""

import json
from contextlib import closing

import pytest

from pytest_odyssey import catalog
from pytest_odyssey.agents.in_worker import Privileged
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.recollection import Recollection
from pytest_odyssey.office import file_screening
from pytest_odyssey.office.limits import MAX_FILE_BYTES, MAX_FILES
from pytest_odyssey.runner.attempt import Attempt
from tests.sandbox import nasty
from tests.upstream.benchmark_copy import add_task, answer_holds, check, write


@pytest.fixture
def grade(tmp_path, odyssey):
    add_task(tmp_path / "tasks", evaluation=[check("file_exist", file="data/plan.txt"), answer_holds("attic")])
    write(tmp_path / "end/data/plan.txt", b"")
    return lambda *more, task="officebench/2-7.0", folder="end": odyssey(
        "grade", task, tmp_path / folder, "--data", tmp_path / "tasks", *more
    )


def test_a_right_end_state_passes(grade, tmp_path):
    write(tmp_path / "end/data/answer.txt", b"The Attic")
    status, output, _ = grade("--json")
    graded = json.loads(output)
    assert (status, graded["passed"]) == (0, True)
    wanted = {"name": "file_exist data/plan.txt", "kind": "exact", "passed": True, "detail": ""}
    assert graded["checks"][0].items() >= wanted.items()


def test_a_wrong_one_fails_with_what_was_wanted_and_found(grade, tmp_path):
    write(tmp_path / "end/data/answer.txt", b"cellar")
    status, output, _ = grade()
    assert status == 1
    assert all(part in output for part in ("2-7.0 failed", "ok    file_exist", "lacks 'attic'", "Found: 'cellar'"))
    assert sorted(path.name for path in (tmp_path / "end").rglob("*")) == ["answer.txt", "data", "plan.txt"]


def test_a_link_is_not_followed(grade, tmp_path):
    (tmp_path / "end/data/answer.txt").symlink_to(write(tmp_path / "elsewhere.txt", b"attic"))
    status, output, _ = grade()
    assert status == 1
    assert "There is no file data/answer.txt" in output


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"folder": "gone"}, "gone is not a folder"),
        ({"folder": "end/data/plan.txt"}, "plan.txt is not a folder"),
        ({"folder": "end/data"}, "is not a workspace"),
        ({"task": "officebench/2-7.1"}, "did you mean 2-7.0?"),
        ({"task": "2-7.0"}, "a task is named SUITE/NAME"),
    ],
)
def test_a_wrong_task_or_folder_gets_one_message(grade, given, message):
    status, output, errors = grade(**given)
    assert (status, output, errors.count("\n")) == (2, "", 1)
    assert message in errors


def test_a_file_in_place_of_one_of_the_offices_folders_is_named(grade, tmp_path):
    write(tmp_path / "end/emails", b"")
    status, _, errors = grade()
    assert status == 2
    assert "emails" in errors


def test_a_folder_past_the_limit_is_refused(grade, tmp_path):
    for number in range(MAX_FILES):
        (tmp_path / f"end/data/{number}").touch()
    status, _, errors = grade()
    assert status == 2
    assert "at most 5,000 files" in errors


def test_one_of_our_own_tasks_is_graded_from_the_folder_that_its_oracle_leaves(odyssey, tmp_path):
    task = catalog.tasks(catalog.find_suite("neo"), Options())[0]
    spec = task.build()
    with closing(spec.boot()) as office:
        assert odyssey("grade", task.id, office.root)[0] == 1
        Attempt(task, spec, 1, office, Options(), Recollection.whole(spec)).play(Privileged("oracle"))
        if office.answer:
            write(office.root / "data/answer.txt", office.answer.encode())
        assert odyssey("grade", task.id, office.root)[0] == 0


def test_a_file_that_takes_too_much_to_open_is_refused_before_any_check_opens_it(grade, tmp_path, monkeypatch):
    monkeypatch.setattr(file_screening, "MEMORY_BYTES", 250_000_000)
    write(tmp_path / "end/data/forms.pdf", nasty.files(tmp_path)["forms.pdf"])
    status, _, errors = grade()
    assert status == 2
    assert "data/forms.pdf went past the limit" in errors


@pytest.mark.parametrize(
    ("name", "size", "message"),
    [("..\\answer.txt", 1, "no tool could name"), ("big.txt", MAX_FILE_BYTES + 1, "big.txt is larger than the limit")],
)
def test_a_file_that_no_workspace_could_hold_is_refused(grade, tmp_path, name, size, message):
    write(tmp_path / "end/data" / name, bytes(size))
    status, _, errors = grade()
    assert status == 2
    assert message in errors
