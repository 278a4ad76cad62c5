"""Tests `odyssey mcp`."""

import asyncio
import json
import os
import signal
import socket
import subprocess
import sys

import pytest

from pytest_odyssey.core.history import transcript
from tests import safe

COMMAND = [sys.executable, "-m", "pytest_odyssey.cli", "mcp"]


@pytest.fixture(autouse=True)
def _installed(project, monkeypatch):
    safe.install(project, monkeypatch)
    monkeypatch.setenv("no_proxy", "127.0.0.1")


def converse(streams, *calls):
    """With the official client: the tools' names, and the result of each call as JSON."""
    from mcp import ClientSession

    async def talk():
        async with streams as (incoming, outgoing, *_), ClientSession(incoming, outgoing) as session:
            assert "odyssey_task" in (await session.initialize()).instructions
            names = [tool.name for tool in (await session.list_tools()).tools]
            return names, [(await session.call_tool(*call)).model_dump(by_alias=True) for call in calls]

    return asyncio.run(talk())


def over_stdio(*arguments):
    from mcp import StdioServerParameters, stdio_client

    server = StdioServerParameters(command=COMMAND[0], args=[*COMMAND[1:], *map(str, arguments)], env=dict(os.environ))
    return stdio_client(server, sys.__stderr__)


def over_http(url):
    from mcp.client import streamable_http

    return (getattr(streamable_http, "streamable_http_client", None) or streamable_http.streamablehttp_client)(url)


def text(result):
    return result["content"][0]["text"]


def test_a_client_reads_the_task_does_it_and_sees_the_verdict(project):
    names, results = converse(
        over_stdio("safe/long", "--report", project.folder),
        ("odyssey_task", {}),
        ("odyssey_task", {"page": 2}),
        ("odyssey_task", {"page": 3}),
        ("look", {}),
        ("dial", {"code": "4711"}),
        ("odyssey_finish", {"answer": "an emerald"}),
        ("look", {}),
    )
    first, second, third, picture, _, verdict, late = results
    assert names == ["dial", "look", "echo", "leave", "odyssey_task", "odyssey_finish"]
    pages = text(first).partition("\n\n[Page 1 of 2")[0] + "\n" + text(second)
    assert transcript(safe.spec(turns=400).history) in pages
    assert "Open the safe" in text(second)
    assert "jewel" not in pages
    assert [reply["isError"] for reply in (third, picture, late)] == [True, False, True]
    assert picture["content"][1]["mimeType"] == "image/png"
    assert text(verdict).startswith("safe/long passed at step 2")
    assert [(line["outcome"], line["steps"]) for line in project.results()] == [("passed", 2)]


def test_over_http_the_first_verdict_stands_and_is_the_exit_status():
    with subprocess.Popen([*COMMAND, "safe/short", "--http"], stdout=subprocess.PIPE, text=True) as server:
        try:
            url = server.stdout.readline().strip()
            finishes = [("odyssey_finish", {"answer": answer}) for answer in ("a ruby", "an emerald")]
            _, (_, verdict, again) = converse(over_http(url), ("dial", {"code": "4711"}), *finishes)
            assert "found 'a ruby'" in text(verdict) == text(again)
            assert server.wait(60) == 1
            assert server.stdout.read().strip() == text(verdict).strip()
        finally:
            server.kill()


@pytest.mark.parametrize("way", ["closed", "terminated"])
def test_an_episode_that_the_client_leaves_is_graded_as_it_stands(project, way):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([*COMMAND, "safe/short", "--report", project.folder], text=True, **pipes) as server:
        print(json.dumps({"jsonrpc": "2.0", "id": 1, "method": "ping"}), file=server.stdin, flush=True)
        assert json.loads(server.stdout.readline())["id"] == 1
        server.stdin.close() if way == "closed" else server.send_signal(signal.SIGTERM)
        assert (server.wait(60), server.stdout.read()) == (1, "")
        assert "safe/short failed" in server.stderr.read()
    assert [(line["outcome"], line["reason"]) for line in project.results()] == [("failed", "checks")]


def test_a_wrong_task_or_a_taken_port_is_one_message(odyssey):
    assert odyssey("mcp", "short")[::2] == (
        2,
        "odyssey mcp: short: a task is named SUITE/NAME; `odyssey list SUITE` shows them\n",
    )
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "already in use" in odyssey("mcp", "safe/short", "--port", taken.getsockname()[1])[2]
