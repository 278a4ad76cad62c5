"""These tests run the reference agent against a real server. Its model is tiny, so they show plumbing and no skill."""

import os
import socket
import subprocess
import time
from pathlib import Path

import pytest

from pytest_odyssey.agents.loading import load_agent
from pytest_odyssey.agents.wire.client import Client
from pytest_odyssey.agents.wire.settings import ModelSettings
from tests.agents.playing import play

FOLDER = Path(os.environ.get("ODYSSEY_TEST_LLAMA") or Path.home() / ".cache/pytest-odyssey/llama")
KEY = "llama-key-31c7e0"
CONTEXT = 1024
"""The context, in tokens. No neo task fits, so the server's own overflow is met, and little has to be computed."""


@pytest.fixture(scope="module")
def llama(require, tmp_path_factory):
    program = require(str(FOLDER / "env/bin/llama-server"))  # scripts/fetch_llama.py installs it
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    log = tmp_path_factory.mktemp("llama") / "log"
    settings = f"--host 127.0.0.1 --port {port} --api-key {KEY} --jinja -c {CONTEXT} -np 1 -t 1 --no-warmup".split()
    with log.open("wb") as output:
        server = subprocess.Popen([program, "-m", FOLDER / "model.gguf", *settings], stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + 120
        while "listening" not in log.read_text(errors="replace"):
            assert server.poll() is None, log.read_text(errors="replace")
            assert time.monotonic() < deadline
            time.sleep(0.1)
        yield f"http://127.0.0.1:{port}/v1"
    finally:
        server.kill()
        server.wait()


@pytest.mark.parametrize("agent", ["openai:smollm2", "openai:smollm2 --agent-arg=api=responses", "anthropic:smollm2"])
def test_a_neo_task_is_run_to_its_verdict_on_each_api(llama, project, monkeypatch, agent):
    for prefix in ("OPENAI", "ANTHROPIC"):
        monkeypatch.setenv(f"{prefix}_BASE_URL", llama)
        monkeypatch.setenv(f"{prefix}_API_KEY", KEY)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    project.add_suite("neo")
    arguments = [f"--agent-arg={setting}" for setting in ("temperature=0", "max_tokens=8", "retries=0")]
    project.run(*agent.split(), "task_suites/neo", "-k", "travel-refund-2", "--odyssey-max-steps=1", *arguments)
    [result] = project.results()
    assert (result["outcome"], result["reason"]) == ("failed", "checks")
    assert CONTEXT / 4 < result["usage"]["input_tokens"] < CONTEXT
    assert 0 < result["usage"]["output_tokens"] <= 8
    assert "leaves out the oldest part of the history" in str([project.trace(result), project.details(result)])


@pytest.mark.parametrize(
    ("arguments", "message"), [({"api_key": "wrong"}, "refused the key"), ({"vision": "true"}, "vision=false")]
)
def test_the_servers_own_refusals_stop_the_run(llama, monkeypatch, arguments, message):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    given = {"model": "smollm2", "base_url": llama, "api_key": KEY} | arguments
    agent = load_agent("pytest_odyssey.agents.reference:ReferenceAgent", given)

    def with_an_image(episode):
        episode.call("look")
        return agent(episode)

    ending = play(with_an_image).ending
    assert ending.stops_run
    assert message in ending.detail


@pytest.mark.parametrize("api", ["chat", "responses", "messages"])
def test_the_server_takes_a_turn_with_calls_back_in_each_format(llama, monkeypatch, api):
    """The tiny model makes no call itself, so the turn is written for it."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    function = {"name": "look", "description": "Look around.", "parameters": {"type": "object", "properties": {}}}
    call = {"id": "c1", "type": "function", "function": {"name": "look", "arguments": "{}"}}
    messages = [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": "What is here?"},
        {"role": "assistant", "content": "I will look.", "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "c1", "content": "A grey safe."},
    ]
    calls = []
    client = Client(ModelSettings(model="smollm2", api=api, base_url=llama, api_key=KEY, max_tokens=4), calls.append)
    for _ in range(2):
        client.ask({"messages": messages, "tools": [{"type": "function", "function": function}]})
    first, second = (call.usage for call in calls)
    assert 0 < second.cached_tokens <= second.input_tokens == first.input_tokens
