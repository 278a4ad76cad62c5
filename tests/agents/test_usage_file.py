"""These tests check each form in which an `exec:` program may report its usage."""

import json
from types import SimpleNamespace

import pytest

from pytest_odyssey.agents.exec_agent.usage_file import count_usage
from pytest_odyssey.core.agent import Ending
from pytest_odyssey.core.secrets import Secrets
from pytest_odyssey.runner.step_server import StepServer

ANTHROPICS = {"input_tokens": 100, "cache_read_input_tokens": 900, "output_tokens": 10}


def counted(tmp_path, text, reason="checks"):
    (tmp_path / "usage.json").write_text(text, encoding="utf-8")
    server = StepServer(SimpleNamespace(tools=(), opening=None), [], 1, Secrets())
    ending = count_usage(tmp_path / "usage.json", server, Ending(reason=reason))
    server.close()
    return ending, server.ledger.usage


@pytest.mark.parametrize(
    ("record", "cost"),
    [
        (ANTHROPICS, None),
        (ANTHROPICS | {"model": "claude-haiku-4-5"}, 0.00024),
        ({"model": "claude-haiku-4-5", "usage": ANTHROPICS}, 0.00024),
        ({"request": {"model": "claude-haiku-4-5"}, "response": {"usage": ANTHROPICS}}, 0.00024),
        ({"type": "result", "total_cost_usd": 0.5, "usage": ANTHROPICS}, 0.5),
    ],
)
def test_a_providers_own_objects_are_taken_one_after_another_or_as_a_list(tmp_path, record, cost):
    for text in ("\ufeff" + f"{json.dumps(record, indent=1)}\r\n" * 2, json.dumps([record] * 2)):
        ending, usage = counted(tmp_path, text)
        assert (ending, usage.input_tokens, usage.cached_tokens) == (Ending(), 2000, 1800)
        assert usage.cost == (None if cost is None else pytest.approx(2 * cost))


@pytest.mark.parametrize(
    "text", ["5", "tokens: 5", "{}", '{"model": "m", "in": 5}', '{"usage": 5}', '{"usage": {"in": 5}}', '{"cost": "1"}']
)
def test_what_cannot_be_read_stops_the_run(tmp_path, text):
    ending, _ = counted(tmp_path, text)
    assert ending.stops_run
    assert ending.detail.startswith("ODYSSEY_USAGE_FILE cannot be read")


def test_half_a_line_from_a_program_that_was_killed_stops_nothing(tmp_path):
    ending, usage = counted(tmp_path, '{"input_tokens": 5}\n{"input_t', "timeout")
    assert (ending, usage.input_tokens) == (Ending(reason="timeout"), 5)
