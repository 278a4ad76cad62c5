"""Reading a user's copy: what an agent is given, what becomes of its answer, and bad input."""

import json
import shutil
from contextlib import closing

import pytest

from pytest_odyssey import catalog
from pytest_odyssey.agents.in_worker import Privileged
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.recollection import Recollection
from pytest_odyssey.office.limits import MAX_FILE_BYTES
from pytest_odyssey.runner.attempt import Attempt
from tests.upstream.benchmark_copy import add_task, answer_holds, check, write


def only_task(root):
    (task,) = catalog.tasks(catalog.find_suite("officebench"), Options(data=str(root)))
    return task


def play(root, agent):
    """The result, and the files as a stored episode brings them back."""
    task = only_task(root)
    spec = task.build()
    spec.privileged["agent"] = agent
    with closing(spec.boot()) as testbed, closing(spec.boot()) as restored:
        attempt = Attempt(task, spec, 1, testbed, Options(), Recollection.whole(spec))
        attempt.play(Privileged("agent"))
        result = attempt.grade()
        restored.restore(testbed.snapshot())
        assert [check.evaluate(restored).detail for check in spec.checks] == [check.detail for check in result.checks]
        return result, restored.contents.files


def finishing(then=None, **arguments):
    return lambda episode: episode.call("system_finish_task", **arguments) and then


@pytest.mark.parametrize(
    ("agent", "written"),
    [
        (lambda episode: None, None),
        (lambda episode: 'It\'s the "attic"', b"Its the attic\n"),
        (finishing(answer=12), b"12\n"),
        (finishing(), b"None\n"),
        (finishing(answer=""), b"\n"),
        (finishing(then="attic"), b"attic\n"),
        (finishing(answer="attic", then="All done."), b"attic\n"),
        (lambda episode: episode.call("files_write", file_path="data/answer.txt", contents="own") and None, b"own"),
        (lambda episode: episode.call("files_write", file_path="data/answer.txt", contents="a") and "Done.", b"a"),
        (
            lambda episode: (
                episode.call("files_write", file_path="data/answer.txt", contents="own")
                and finishing(answer="attic")(episode)
            ),
            b"attic\n",
        ),
        (lambda episode: episode.call("files_write", file_path="data/answer.txt/a", contents="") and "attic", None),
    ],
)
def test_the_answer_goes_to_the_answer_file_as_in_the_original(tmp_path, agent, written):
    add_task(tmp_path)
    result, files = play(tmp_path, agent)
    assert files.get("data/answer.txt") == written
    assert result.passed == (b"attic" in (written or b""))


def test_looking_in_a_mailbox_creates_it(tmp_path):
    add_task(tmp_path, evaluation=[check("not_contain", doc_type="email", username="Omar", keywords=["prize"])])
    assert not play(tmp_path, lambda episode: None)[0].passed
    assert play(tmp_path, lambda episode: episode.call("email_list_emails", username="Omar") and None)[0].passed


def test_an_agent_sees_the_testbed_alone_and_the_copy_is_not_changed(tmp_path):
    add_task(tmp_path, time="12:30 am")
    write(tmp_path / "2-7/testbed/data/rooms.txt", b"attic")
    write(tmp_path / "2-7/reference/key.txt", b"attic")
    before = {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")}

    def agent(episode):
        told = "\n".join([episode.instruction, episode.call("files_list").text])
        episode.call("files_delete", file_path="data/rooms.txt")
        return told

    told = play(tmp_path, agent)[1]["data/answer.txt"].decode()
    assert all(part in told for part in ("Ines", "Friday 1 May 2020, 00:30", "Which room is free?", "data/rooms.txt"))
    assert "key.txt" not in told
    assert {path: path.is_file() and path.read_bytes() for path in tmp_path.rglob("*")} == before


def test_the_digest_follows_the_task_and_not_how_it_was_saved(tmp_path):
    path = add_task(tmp_path / "a")
    write(tmp_path / "a/2-7/testbed/data/rooms.txt", b"attic")
    clean = only_task(tmp_path / "a").build().digest
    path.write_bytes(json.dumps(json.loads(path.read_bytes()), indent=1).replace("\n", "\r\n").encode("utf-8-sig"))
    for stray in ("2-7/testbed/.DS_Store", "2-7/subtasks/._0.json", "2-7/subtasks/0 copy.json", "2-7/outputs/0/x"):
        write(tmp_path / "a" / stray, b"\0")
    moved = shutil.move(tmp_path / "a", tmp_path / "b [1]/tasks")
    assert only_task(moved).build().digest == only_task(moved.parent).build().digest == clean
    digests = {clean}
    for changed in ("testbed/data/rooms.txt", "reference/key.txt"):
        write(moved / "2-7" / changed, b"cellar")
        digests.add(only_task(moved).build().digest)
    assert len(digests) == 3


def huge(path):
    with write(path, b"").open("wb") as file:
        file.truncate(MAX_FILE_BYTES + 1)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda root: write(root / "2-7/subtasks/0.json", b'{"task": '), "0.json cannot be read as JSON: Expecting"),
        (lambda root: write(root / "2-7/subtasks/0.json", b"\xff\xff"), "0.json cannot be read as JSON"),
        (lambda root: write(root / "2-7/subtasks/0.json", b"[" * 100_000), "0.json cannot be read as JSON"),
        (lambda root: write(root / "2-7/subtasks/0.json", []), "0.json: Input should be"),
        (lambda root: huge(root / "2-7/subtasks/0.json"), "0.json is larger than the limit"),
        (lambda root: add_task(root, task=None), "0.json: task: this field is missing"),
        (lambda root: add_task(root, time="noon"), "0.json: time: wanted a time such as 10:00 AM"),
        (lambda root: add_task(root, date="5/1/2020"), "0.json: date: "),
        (lambda root: add_task(root, evaluation=[]), "0.json: evaluation: "),
        (lambda root: add_task(root, evaluation=[answer_holds(float("nan"))]), "NaN is not JSON"),
        (lambda root: (root / "2-7/testbed").rmdir(), "2-7 has no testbed/. Testbeds come from OfficeBench"),
        (lambda root: huge(root / "2-7/testbed/data/big.txt"), "data/big.txt is larger than the limit"),
        (lambda root: write(root / "2-7/testbed/data", b""), "data must be a folder"),
        (lambda root: (root / "2-7/testbed/a.txt").symlink_to(root / "2-7/subtasks/0.json"), "a.txt is a link"),
    ],
)
def test_a_spoiled_copy_gets_one_message_that_names_the_cause(tmp_path, odyssey, spoil, message):
    add_task(tmp_path)
    spoil(tmp_path)
    status, output, errors = odyssey("list", "officebench", "--data", tmp_path, "--json")
    assert (status, output, errors.count("\n")) == (2, "", 1)
    assert message in errors


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("gone", "gone does not exist"),
        ("notes.txt", "notes.txt is a file"),
        ("task_suites", "is not OfficeBench's data"),
    ],
)
def test_a_wrong_data_folder_stops_the_run(project, data, message):
    project.add_suite("officebench")
    project.write("notes.txt", "")
    run = project.run("noop", f"--odyssey-data={data}", "task_suites/officebench")
    assert run.ret == pytest.ExitCode.USAGE_ERROR
    said = run.stdout.str() + run.stderr.str()
    assert said.count(message) == 1
    assert "Traceback" not in said


def test_without_data_the_suite_is_skipped_with_the_way_to_get_it(project):
    project.add_suite("officebench")
    run = project.run("noop", "task_suites/officebench", "-rs")
    run.assert_outcomes(skipped=1)
    run.stdout.fnmatch_lines(["*git clone*OfficeBench*--odyssey-data*"])
