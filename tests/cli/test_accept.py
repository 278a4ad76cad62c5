"""`odyssey accept`, and the episodes that `odyssey compare` sets side by side."""

import json
import shlex
import shutil
from pathlib import Path

import pytest

from pytest_odyssey.runs.run import Run
from tests.plugin.lab import InProcess
from tests.project import TOTAL_ROW
from tests.reporting.made import results, save

BASELINE = "odyssey-baseline.jsonl"
SEED = "a seed that nobody could guess"

TASKS = """
import pytest

@pytest.mark.parametrize("number", range(6))
def test_note(office, agent, number):
    agent.solve(office, f"Note {number}")
    assert office.text("data/note.txt") == f"Zanzibar {number}"
"""

AGENT = """
import uuid

def run(episode, word="Zanzibar", rule="Be brief.", api_key=None):
    system = {"role": "system", "content": "You are an assistant.\\n" * 100 + rule}
    messages = [system, {"role": "user", "content": episode.instruction}]
    note = {"file_path": "data/note.txt", "contents": f"{word} {episode.instruction[-1]}"}
    for tool, arguments in [("files_list", {}), ("files_write", note), ("files_list", {})]:
        reply = {"choices": [], "usage": {"prompt_tokens": 100, "completion_tokens": 5}}
        episode.add_model_call(reply, {"model": "mine", "messages": messages})
        seen = episode.call(tool, **arguments)
        messages.append({"role": "tool", "tool_call_id": uuid.uuid4().hex, "content": seen.text})
"""

CHANGED = ("--agent-arg=word=Timbuktu\x1b[2J", "--agent-arg=rule=Be quick.")


@pytest.fixture
def team(pytester):
    project = InProcess(pytester)
    project.write("notes/test_notes.py", TASKS)
    project.write("noter.py", AGENT)
    return project


def refusal(outcome):
    status, output, message = outcome
    assert (status, output, message.count("\n")) == (2, "", 1)
    return message


def test_a_red_gate_says_where_each_task_parts_from_the_accepted_baseline(team, odyssey):
    team.run("noter:run").assert_outcomes(passed=6)
    assert f"Accepted 6 tasks into {BASELINE}" in odyssey("accept", "run1")[1]
    assert Path(BASELINE).read_text().count("Be brief.") == 1
    assert min(map(len, Path(BASELINE).read_text().splitlines())) < 2500
    shutil.rmtree("run1")
    run = team.run("noter:run", f"--odyssey-baseline={BASELINE}", *CHANGED)
    assert run.ret == 1
    run.stdout.fnmatch_lines(
        ["*The calls part at step 2, in the arguments of files_write.", f"Against {BASELINE} (noter:run, run run1):"]
    )
    status, output, _ = odyssey("compare", BASELINE, "run2", "--task", "test_notes.py::test_note[3]")
    lines = [" ".join(line.split()) for line in output.splitlines()]
    assert (status, "\x1b" in output) == (0, False)
    assert "1. files_list() = 1. files_list()" in lines
    assert '- contents="Zanzibar 3", file_path="data/note.txt"' in lines
    before, after = lines[lines.index("What the model was sent parts in request 1, at message 1.") + 1 :]
    assert (before.endswith("assistant.\\nBe brief."), after.endswith("assistant.\\nBe quick.")) == (True, True)
    same = odyssey("compare", "run2", "run2", "--task", "notes/test_notes.py::test_note[3]")[1]
    assert "The calls and the answer are the same." in same
    assert "did you mean" in refusal(odyssey("compare", BASELINE, "run2", "--task", "notes/test_notes.py::test_note"))
    assert "has no calls of" in refusal(
        odyssey("compare", shutil.copy("run2/results.jsonl", "bare"), "run2", "--task", "test_notes.py::test_note[3]")
    )


def test_a_sample_is_accepted_into_a_full_baseline(team, odyssey):
    team.run("noter:run")
    team.run("noter:run", "--odyssey-sample=2", *CHANGED)
    odyssey("accept", "run1")
    assert "Accepted 2 tasks" in odyssey("accept", "run2")[1]
    assert sorted(result.passed for result in Run.read(BASELINE).results) == [False] * 2 + [True] * 4
    for result in Run.read(BASELINE).results:  # the prompt that they share is stored with one of them alone
        shown = odyssey("compare", BASELINE, "run2" if result.outcome == "failed" else "run1", "--task", result.task)[1]
        assert "The model was sent the same in every request." in shown
    assert [Path(BASELINE).read_text().count(rule) for rule in ("Be brief.", "Be quick.")] == [1, 1]


def test_under_a_secret_seed_what_is_committed_or_posted_holds_no_value(team, odyssey, monkeypatch):
    monkeypatch.setenv("CI", "1")
    team.run("noter:run", f"--odyssey-seed={SEED}")
    odyssey("accept", "run1")
    run = team.run("noter:run", f"--odyssey-seed={SEED}", f"--odyssey-baseline={BASELINE}", "--agent-arg=word=Z")
    run.stdout.fnmatch_lines(["*--odyssey-alone  # with the same ODYSSEY_SEED", "*The calls part at step 2*"])
    task = ("--task", "test_notes.py::test_note[3]")
    posted = [run.stdout.str(), *(Path(name).read_text() for name in (BASELINE, "run2/run.json", "run2/summary.md"))]
    posted += [odyssey("compare", "run1", "run2", *more)[1] for more in ([], ["--json"], task, [*task, "--json"])]
    assert [text for text in posted if not text or "Zanzibar" in text or "Note 3" in text or SEED in text] == []
    monkeypatch.delenv("CI")
    assert "Zanzibar 3" in odyssey("compare", "run1", "run2", *task)[1]

    def digest_of_first_call(seed):
        team.run("noter:run", f"--odyssey-seed={seed}", "--odyssey-sample=1")
        odyssey("accept", team.folder, "--replace")
        return json.loads(Path(BASELINE).read_text())["outline"]["moves"][1][1][0]

    assert digest_of_first_call(SEED) != digest_of_first_call(f"{SEED}, or so")


def test_a_failures_command_runs_that_task_again_whatever_the_ini_file_says(team, odyssey):
    team.run("noter:run", "--odyssey-trials=2")
    odyssey("accept", "run1")
    settings = f"odyssey_baseline = {BASELINE}\nodyssey_shard = 1/1\naddopts = --odyssey-fail-under=0"
    team.write("pytest.ini", f"[pytest]\n{settings}")
    run = team.run("noter:run", "--odyssey-trials=2", "--agent-arg=word=It's $HOME", "--agent-arg=api_key=hunter2")
    lines = [line.removeprefix("python -m ") for line in run.outlines]
    commands = [line for line in lines if line.startswith("pytest '")]
    assert (len(commands), "hunter2" in run.stdout.str()) == (12, False)
    again = team.pytest(*shlex.split(commands[-1])[1:])
    again.assert_outcomes(failed=1)
    again.stdout.fnmatch_lines(["*It's $HOME 5*"])
    assert (again.ret, "The gate" in again.stdout.str()) == (1, False)


def test_a_failures_command_keeps_the_current_folder_importable_if_the_run_did(project):
    project.write("notes/test_note.py", TOTAL_ROW)
    run = project.run("noop", "notes")  # pytester starts it with `python -m pytest`
    run.stdout.fnmatch_lines(["python -m pytest notes/test_note.py::test_total_row *"])


def test_a_baseline_notices_an_edited_assertion_but_not_a_comment_or_another_test(team, odyssey):
    team.write("notes/wanted.py", "WORD = 'Zanzibar'")
    tasks = TASKS.replace("Zanzibar", "{WORD}").replace("import pytest", "import pytest\nfrom wanted import WORD")
    team.write("notes/test_notes.py", tasks)
    team.run("noter:run")
    odyssey("accept", "run1")
    gate = f"--odyssey-baseline={BASELINE}"
    team.write(
        "notes/test_notes.py", f"# Notes.\nimport os\n{tasks.replace('(6)', '(7)')}\ndef test_more():\n    assert os"
    )
    team.run("noter:run", gate).stdout.fnmatch_lines(["*on 6 shared tasks*", "The gate holds."])
    for name, text in [("wanted.py", "WORD = 'Z'"), ("test_notes.py", TASKS.replace("==", "!="))]:
        team.write(f"notes/{name}", text)
        run = team.run("noter:run", gate)
        assert (run.ret, team.folder.exists()) == (3, False)
        run.stdout.fnmatch_lines(["*the tasks have changed since*"])


def test_accept_loses_nothing_and_mixes_nothing(odyssey, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert "no trace of 3 episodes" in odyssey("accept", save(Path("first"), results("PPP")))[1]
    assert "Left out 1 episode" in odyssey("accept", save(Path("second"), results("FE")))[1]
    assert [result.passed for result in Run.read(BASELINE).results] == [False, True, True]
    Path("notes.txt").write_text("Mine.\n")
    files = {path: path.read_bytes() for path in map(Path, (BASELINE, "notes.txt"))}
    for episodes, more, message in [
        (results("P", seed=1), [], "have seed 0, and this run has 1. To drop the old baseline, add --replace"),
        (results("P", conditions={"memory": "none"}), [], "memory is full there and none here"),
        (results("EN"), [], "has no episode that passed or failed"),
        (results("XX"), [], "is no baseline. No episode ended normally"),
        (results("P"), ["-o", "notes.txt", "--replace"], "exists and is no baseline"),
    ]:
        assert message in refusal(odyssey("accept", save(Path("other"), episodes), *more))
    assert files == {path: path.read_bytes() for path in files}
    assert odyssey("accept", save(Path("other"), results("P", seed=1)), "--replace")[0] == 0
    assert len(Run.read(BASELINE).results) == 1


def test_runs_under_other_conditions_are_compared_only_on_request(odyssey, tmp_path):
    before = save(tmp_path / "before", results("FFFFFF", conditions={"memory": "none"}))
    after = save(tmp_path / "after", results("PPPPPP"))
    assert "add --across-conditions" in refusal(odyssey("compare", before, after))
    output = odyssey("compare", before, after, "--across-conditions", "--report", tmp_path / "page")[1]
    assert all(part in output for part in ("better", "memory is none there and full here"))
    assert Run.read(tmp_path / "page").head["gate"]["comparison"]["overall"]["verdict"] == "better"
