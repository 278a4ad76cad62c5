"""These tests run a user's own memory class, which may be wrong, fail or hang."""

from pathlib import Path
from textwrap import dedent, indent

import pytest

from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.history import count_tokens, transcript
from pytest_odyssey.core.options import Options
from pytest_odyssey.memory.custom import UsersMemory
from tests.memory.week import HISTORY, NEW_CAP, PAYROLL, REQUEST, SPEC, held, recall

EXAMPLE = f"{Path(__file__).parents[2] / 'examples/custom_memory.py'}:RareWords"


@pytest.fixture
def mine(tmp_path):
    """Give a function that writes a memory whose `recall` has the given body, and returns its name."""

    def write(body, kind="def"):
        source = f"""
        import os, time

        class Mine:
            def __init__(self):
                self.sessions = []

            {kind} add(self, session):
                self.sessions.append(session)

            {kind} recall(self, query, max_tokens):
        """
        (tmp_path / "mine.py").write_text(dedent(source) + indent(dedent(body), " " * 8))
        return f"{tmp_path / 'mine.py'}:Mine"

    return write


def test_the_example_recalls_the_facts_within_its_budget():
    shown = recall(EXAMPLE, context_tokens=70)
    assert shown.context.index(PAYROLL) < shown.context.index(NEW_CAP)
    assert shown.metrics["context_tokens"] <= 70
    assert (shown.history, held(shown)) == ((), (2, 2))
    assert "memory_cost" not in shown.metrics


def test_the_example_runs_from_the_command_line(chat):
    options = ["--odyssey-memory", EXAMPLE, "--odyssey-context-tokens=70", "--odyssey-trials=2"]
    chat.run("agent:run", *options).assert_outcomes(passed=2)
    assert NEW_CAP in chat.details(chat.results()[0])["context"]


@pytest.mark.parametrize("kind", ["def", "async def"])
def test_it_is_built_afresh_and_given_each_session_in_order(mine, kind):
    name = mine("return [query, str(max_tokens), *(f'{s.date} {s.turns[0].speaker}' for s in self.sessions)]", kind)
    memory = UsersMemory(name, Options(agent_arg=(("model", "for the agent"),)))
    wanted = [REQUEST, str(count_tokens(transcript(HISTORY))), *(f"{session.date} Ana" for session in HISTORY)]
    assert [memory.recall(SPEC).context.splitlines() for _ in range(2)] == [wanted, wanted]


def test_what_passes_the_budget_is_cut_and_usage_is_its_own(mine):
    name = mine("self.usage = {'input_tokens': 30, 'output_tokens': 5, 'cost': 0.5}\nreturn 'word ' * 99 + '$40'")
    shown = recall(name, context_tokens=5)
    assert (shown.context, held(shown)) == ("word word word word", (0, 2))
    assert (shown.metrics["memory_tokens"], shown.metrics["memory_cost"]) == (35, 0.5)


@pytest.mark.parametrize(
    ("body", "reason", "message"),
    [
        ("return {}['index']", "exception", "KeyError: 'index'"),
        ("raise ValueError('ask the agent')", "exception", "no agent was run: ValueError: ask the agent"),
        ("os._exit(3)", "crash", "the memory's process"),
        ("time.sleep(600)", "timeout", "the memory ran past"),
        ("raise ConnectionRefusedError('no vector store')", "provider", "no vector store"),
    ],
)
def test_its_failure_is_told_apart_from_an_outage(mine, body, reason, message):
    shown = recall(mine(body), agent_timeout=1.0 if reason == "timeout" else 60.0)
    assert shown.failure.reason == reason
    assert message in shown.failure.detail
    assert shown.metrics.get("fact_recall") == (None if reason == "provider" else {"part": 0, "whole": 2})


def test_its_failure_fails_the_episode_and_no_agent_is_paid(chat, mine):
    run = chat.run("agent:run", "--odyssey-memory", mine("return 1 / 0"))
    [result] = chat.results()
    assert (result["outcome"], result["reason"]) == ("failed", "exception")
    run.stdout.fnmatch_lines(["*--odyssey-memory *Mine failed, so no agent was run:", "ZeroDivisionError*"])
    assert not (chat.path / "ran").exists()


def test_recalling_something_else_than_text_stops_the_run(mine):
    with pytest.raises(OdysseyError, match="returned a dict: wanted a string"):
        recall(mine("return {'results': []}"))


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("class Other: pass", r'has no "Mine" \(it has: Other\)'),
        ("def Mine(): pass", "wanted a class"),
        ("class Mine:\n def add(self, session): pass", r"no method `recall\(self, query, max_tokens\)`"),
        ("class Mine:\n def add(self, s): pass\n def recall(self, q): pass", r"cannot call Mine\.recall"),
        ("class Mine:\n def __init__(self, url): pass", r"cannot call Mine\(\).*url"),
    ],
)
def test_a_wrong_class_is_refused_before_any_episode(tmp_path, source, message):
    (tmp_path / "mine.py").write_text(source)
    with pytest.raises(OdysseyError, match=rf"^--odyssey-memory .*mine\.py:Mine: .*{message}"):
        UsersMemory(f"{tmp_path / 'mine.py'}:Mine", Options())
