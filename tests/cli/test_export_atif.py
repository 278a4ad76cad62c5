"""`odyssey export --format atif`, read back by the real `atif` package."""

from pathlib import Path

import pytest
from atif import Trajectory

import pytest_odyssey

SEED = "a seed that nobody could guess"
TEXT = 'Zanzibar </script> \x1b[2J "\u2028'


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def play(seed):
    with pytest_odyssey.start("neo/travel-refund-1", seed=seed, report="run") as episode:
        reply = {"choices": [], "model": "mine", "usage": {"prompt_tokens": 100, "completion_tokens": 5}}
        episode.add_model_call(reply, {"messages": [TEXT]})
        episode.call("files_write", file_path="data/note.txt", contents=TEXT)
        episode.call(TEXT)
        episode.act(TEXT)
        episode.add_model_call(reply)
        episode.finish(TEXT)
        return episode.instruction


def exported(folder):
    return Trajectory.model_validate_json(Path(folder, "neo/travel-refund-1/1/trajectory.json").read_bytes())


def test_a_trajectory_has_the_request_each_step_what_it_cost_and_the_verdict(odyssey):
    instruction = play(0)
    assert odyssey("export", "run", "--format", "atif", "-o", "out") == (0, "Wrote 1 episode to out\n", "")
    trajectory = exported("out")
    asked, wrote, invented, unreadable, answered = trajectory.steps
    assert (asked.source, instruction in asked.message) == ("user", True)
    assert (wrote.tool_calls[0].arguments["contents"], wrote.metrics.prompt_tokens) == (TEXT, 100)
    assert (invented.observation.results[0].extra, invented.metrics) == ({"ok": False}, None)
    assert (unreadable.message, unreadable.tool_calls, answered.message) == (TEXT, None, TEXT)
    assert (trajectory.agent.model_name, trajectory.final_metrics.total_prompt_tokens) == ("mine", 200)
    assert (trajectory.extra["outcome"], trajectory.extra["reward"]) == ("failed", 0)
    assert "File exists" in odyssey("export", "run", "--format", "atif", "-o", "out")[2]
    assert "name a new one with -o" in odyssey("export", "run", "--format", "atif")[2]


def test_under_a_secret_seed_it_has_no_text_unless_asked_and_never_the_seed(odyssey):
    instruction = play(SEED)
    assert "all text is withheld" in odyssey("export", "run", "--format", "atif", "-o", "bare")[2]
    odyssey("export", "run", "--format", "atif", "-o", "whole", "--reveal-answers")
    bare, whole = (exported(folder).model_dump_json() for folder in ("bare", "whole"))
    private = ("Zanzibar", instruction.splitlines()[-1][:30], "wanted ")
    assert [(text in bare, text in whole) for text in private] == [(False, True)] * 3
    assert (SEED in bare + whole, exported("bare").steps[1].tool_calls[0].function_name) == (False, "files_write")
