"""Tests `odyssey play`."""

import io
import json
import re
import tempfile
import time
from pathlib import Path

import psutil
import pytest
from PIL import Image

from pytest_odyssey.core.history import transcript
from tests import safe


@pytest.fixture
def scratch(project, monkeypatch):
    """The temporary folder of every process."""
    safe.install(project, monkeypatch)
    folder = project.path / "scratch"
    folder.mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    yield folder
    for server in servers(folder):
        server.terminate()


@pytest.fixture
def start(odyssey, scratch):
    def begin(task, *options):
        status, opening, errors = odyssey("play", task, *options)
        assert (status, errors) == (0, "")
        name = re.match(r"Episode (\w+):", opening)[1]
        return opening, lambda *words: odyssey("play", name, *words)

    return begin


def servers(folder):
    commands = {process: process.as_dict(["cmdline"])["cmdline"] or [] for process in psutil.Process().children()}
    return [process for process, words in commands.items() if str(folder) in " ".join(words)]


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_two_episodes_are_played_side_by_side_to_their_verdicts(start, scratch):
    (opening, first), (_, second) = start("safe/short"), start("safe/short", "--seed", "7")
    assert all(text in opening for text in ("Open the safe", "code of the safe to 4711", "You stand before a safe."))
    assert first("dial", "code=4711")[:2] == (0, "It opens. Inside is an emerald.\n[step 1 of 12]\n")
    assert second("act", "4711")[:2] == (1, "The safe stays shut.\n[step 1 of 12, refused]\n")
    assert first("finish", "an", "emerald")[:2] == (0, "safe/short passed at step 1\n  ok    the jewel is named\n")
    status, verdict, _ = second("finish", "a ruby")
    assert status == 1
    assert "FAIL  the jewel is named (exact): found 'a ruby'" in verdict
    assert list(scratch.iterdir()) == []
    assert "there is no episode" in first("status")[2]


def test_nothing_before_the_finish_shows_checks_facts_or_the_seed(start, scratch):
    opening, play = start("safe/short", "--seed", "987654321", "--memory", "full")
    commands = (["status"], ["tools"], ["history"], ["look"], ["show"])
    shown = [opening, *(str(play(*words, *form)) for words in commands for form in ([], ["--json"]))]
    shown += [path.read_bytes().decode("latin-1") for path in scratch.rglob("*") if path.is_file()]
    shown += servers(scratch)[0].cmdline()
    assert not re.search("987654321|jewel|Servicing|superseded", "".join(shown))


def test_arguments_are_read_as_the_schema_means_them(start, monkeypatch):
    _, play = start("safe/short", "--max-steps", "50")

    def echoed(*words, piped=""):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(piped.encode())))
        return json.loads(play("echo", *words)[1].splitlines()[0])

    assert echoed("text=12", "count=2", 'rows=[[1,"a b"]]', "cell=2.5") == ["1212", [[1, "a b"]], 2.5]
    assert echoed("text=[1]", "cell=007") == ["[1]", None, "007"]
    assert echoed("text=a=b", "cell=1.10") == ["a=b", None, "1.10"]
    assert echoed('{"text": "é", "count": 2}', "cell==SUM(A1:A2)") == ["éé", None, "=SUM(A1:A2)"]
    assert echoed("-", piped='\ufeff{"text": "it\'s"}\r\n')[0] == "it's"
    assert echoed("text=@-", piped="two\nlines\n")[0] == "two\nlines"
    for typo, cause in ("hello", "quote a value"), ("{text", "not JSON"), ("rows=[[1,", "rows takes JSON"):
        status, _, message = play("echo", typo)
        assert status == 2
        assert cause in message
    assert "[step 6 of 50]" in play()[1]
    assert play("tools", "ech")[1].startswith(
        "echo [text] [count=int] [rows=[[int|text,...],...]] [cell=text|number]\n"
    )
    assert "--seed is given when the episode is started" in play("look", "--seed", "3")[2]


def test_a_word_with_a_dash_is_the_players_own_and_json_may_stand_anywhere(start, odyssey):
    _, play = start("safe/short")
    assert json.loads(play("--json", "dial", "code=4711")[1])["step"] == 1
    assert play("act", "install", "-U", "--help")[1].startswith("An action is a code.")
    assert play("finish", "-emerald")[0] == 0
    assert "a call goes to the id" in odyssey("play", "safe/short", "--seed", "1", "look")[2]


def test_a_memory_that_breaks_is_named_and_no_episode_starts(scratch, project, odyssey):
    project.write(
        "mine.py", "class Memory:\n    def add(self, session): 1 / 0\n    def recall(self, query, max_tokens): ..."
    )
    status, _, message = odyssey("play", "safe/short", "--memory", "mine:Memory")
    assert (status, "ZeroDivisionError" in message, list(scratch.iterdir())) == (2, True, [])


def test_long_text_comes_in_pages_and_images_as_files(start):
    opening, play = start("safe/long")
    count = int(re.search(r"page 1 of (\d+)", opening)[1])
    pages = [json.loads(play("history", number, "--json")[1])["text"] for number in range(1, count + 1)]
    whole = transcript(safe.spec(turns=400).history)
    assert count > 2
    assert "\n".join(pages).split() == whole.split()
    assert Path(re.search(r"all of it is in (\S+)\)", opening)[1]).read_text() == whole
    flood = play("echo", "text=x", "count=90000")[1]
    assert Path(re.search(r"all of it is in (\S+)]", flood)[1]).read_text().count("x") == 90000
    assert max(map(len, [opening, play("history", 2)[1], flood])) < 30_000
    assert play("history", count + 1)[0] == 2
    with Image.open(re.search(r"\[image: (\S+)]", play("look")[1])[1]) as image:
        assert image.size == (3, 2)


def test_an_answer_counts_after_the_last_step_and_the_run_is_kept(start, project):
    _, play = start("safe/short", "--max-steps", "1", "--report", project.folder)
    assert "no more calls" in play("dial", "code=4711")[1]
    assert play("look")[0] == 2
    assert play("finish", "emerald")[0] == 0
    [result] = project.results()
    assert (result["outcome"], result["conditions"]) == ("passed", {"max_steps": 1})
    assert [step["tool"] for step in project.trace(result)] == ["dial"]


def test_an_abandoned_episode_ends_itself_and_counts_as_failed(start, scratch, project):
    start("safe/short", "--idle", "0.2", "--report", project.folder)
    wait_until(lambda: not servers(scratch))
    assert list(scratch.iterdir()) == []
    assert [(line["outcome"], line["reason"]) for line in project.results()] == [("failed", "timeout")]


def test_the_next_start_clears_up_after_a_killed_episode_and_a_wrong_task_leaves_nothing(start, scratch, odyssey):
    start("safe/short")
    servers(scratch)[0].kill()
    wait_until(lambda: not servers(scratch))
    assert list(scratch.iterdir()) != []
    assert odyssey("play", "safe/shrot") == (2, "", "odyssey play: safe has no task 'shrot'; did you mean short?\n")
    assert list(scratch.iterdir()) == []
