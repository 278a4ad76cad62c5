"""These tests run a real program as `--agent exec:COMMAND`, which calls its tools over MCP."""

import json
import re
import shlex
import sys
import tempfile
from contextlib import closing, suppress
from pathlib import Path

import psutil
import pytest

from pytest_odyssey.catalog import find_agent
from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.result import Usage
from tests import safe
from tests.agents.playing import play

# No SDK: what any language can do with HTTP and JSON.
PROGRAM = """
import json, os, subprocess, sys, time, urllib.error, urllib.request
from pathlib import Path

def post(url, method, **params):
    headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode()
    try:
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        return json.load(direct.open(urllib.request.Request(url, body, headers)))["result"]
    except urllib.error.HTTPError as error:
        return error.code

url, config, notes = sys.argv[1:]
given = sys.stdin.buffer.read().decode()
way = given.partition("WAY ")[2].split()[0]
call = lambda name, **arguments: post(url, "tools/call", name=name, arguments=arguments)
usage = Path(os.environ["ODYSSEY_USAGE_FILE"])
usage.write_text('{"input_tokens": 5}\\n{"input_tokens": 2, "output_tokens": 3, "cost": 0.5}\\n')
child = subprocess.Popen([sys.executable, "-S", "-c", "import time; time.sleep(600)"])
earlier = json.loads(Path(notes).read_text() or "{}")
seen = {"url": url, "child": child.pid, "folder": os.getcwd(), "files": os.listdir(), "given": given}
Path("litter").touch()
if way == "survey":
    seen |= {
        "config": json.loads(Path(config).read_text()),
        "variables": [os.environ[name] for name in ("ODYSSEY_MCP_URL", "ODYSSEY_MCP_CONFIG", "COLOUR")],
        "strangers": [post(address, "tools/list") for address in (earlier["url"], url.split("/sk-")[0] + "/mcp")],
        "tools": post(url, "tools/list")["tools"],
        "results": [call("look"), call("dial", code=[]), call("dial", code="4711"), call("leave"), call("look")],
    }
Path(notes).write_text(json.dumps(seen))
print("on the way to", way, file=sys.stderr)
if way == "hang":
    time.sleep(600)
if way == "miscount":
    usage.write_text('{"tokens": 5}')
if way.isdigit():
    sys.exit(int(way))
print("An emerald, says", url)
"""


@pytest.fixture(scope="module")
def command(tmp_path_factory):
    """Give a function that plays an episode and returns it with the program's notes. All share one process."""
    folder = tmp_path_factory.mktemp("my project")
    (folder / "program.py").write_text(PROGRAM)
    (folder / "notes.json").touch()
    line = f"exec:{shlex.quote(sys.executable)} -S program.py {{mcp_url}} {{mcp_config}} notes.json"
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        driver = find_agent(line, Options(agent=line, agent_arg=(("COLOUR", "red"),)))

    def run(way, spec=None):
        played = play(driver, spec, instruction=f"Öffne. WAY {way}")
        return played, json.loads((folder / "notes.json").read_text())

    with closing(driver):
        yield run


def gone(pid):
    """Return whether a `sleep` ends soon. `pid` is its id as the program saw it, which is not ours if confined."""
    sleepers = []
    for process in psutil.process_iter(["cmdline"]):
        with suppress(OSError):
            own_id = re.search(r"NSpid:.*\b(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]
            if int(own_id) == pid and "sleep" in " ".join(process.info["cmdline"] or ()):
                sleepers.append(process)
    return not psutil.wait_procs(sleepers, 30)[1]


def test_a_program_gets_the_task_and_the_tools_and_its_output_is_the_answer(command):
    command("0")
    played, notes = command("survey", safe.spec(turns=4000))
    assert played.verdict == ("passed", None)
    assert played.ending.answer == f"An emerald, says {notes['url'].split('/sk-')[0]}/[hidden]/mcp"
    assert all(text in notes["given"] for text in (played.briefing.context, "Öffne.", "You stand before a safe."))
    assert notes["config"] == {"mcpServers": {"odyssey": {"type": "http", "url": notes["url"]}}}
    assert notes["url"].startswith("http://127.0.0.1:")
    assert (notes["variables"][0], notes["variables"][2], notes["files"]) == (notes["url"], "red", [])
    assert notes["strangers"] == [404, 404]
    assert {tool["name"]: tool["inputSchema"]["required"] for tool in notes["tools"]} == {
        "dial": ["code"],
        "look": [],
        "echo": [],
        "leave": [],
    }
    picture, wrong, _, last, late = notes["results"]
    assert [part["type"] for part in picture["content"]] == ["text", "image"]
    assert "structuredContent" not in picture
    assert [result["isError"] for result in (picture, wrong, last, late)] == [False, True, False, True]
    assert all("episode is over" in result["content"][0]["text"] for result in (last, late))
    assert played.result.steps == 4
    assert played.result.usage == Usage(7, 3, 0.5)
    assert gone(notes["child"])
    assert not Path(notes["folder"]).exists()


@pytest.mark.parametrize(("status", "verdict"), [("75", ("error", "provider")), ("3", ("failed", "exception"))])
def test_the_exit_status_tells_an_outage_from_a_failure(command, status, verdict):
    played, _ = command(status)
    assert played.verdict == verdict
    assert f"exited with status {status}\non the way to {status}" in played.result.detail


def test_a_usage_file_of_the_wrong_form_stops_the_run(command):
    ending = command("miscount")[0].ending
    assert ending.stops_run
    assert "wanted a provider's usage object" in ending.detail


def test_a_timeout_ends_the_program_keeps_its_usage_and_leaves_no_files(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    line = """exec:sh -c 'echo "{\\"cost\\": 2}" > $ODYSSEY_USAGE_FILE; echo pid $$ >&2; exec sleep 600'"""
    with closing(find_agent(line, Options(agent=line, agent_timeout=4))) as driver:
        played = play(driver)
    assert (played.verdict, played.result.usage.cost) == (("failed", "timeout"), 2)
    assert gone(int(played.output.partition("pid ")[2].split()[0]))
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("", "wanted a command"),
        ("sh 'open", "No closing quotation"),
        ("no-such-program -p", "there is no program no-such-program"),
        ("MODEL=x sh", "--agent-arg NAME=VALUE"),
        ("sh | cat", "use sh -c"),
        ("agent.py", "is not executable"),
    ],
)
def test_a_wrong_command_is_named_before_any_episode(tmp_path, monkeypatch, line, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "agent.py").touch()
    with pytest.raises(OdysseyError, match=message):
        find_agent(f"exec:{line}", Options())
