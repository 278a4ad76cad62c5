"""These tests run an `exec:` agent in a container, as `--odyssey-exec-image` does."""

import json
import socket
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

import pytest_odyssey
from pytest_odyssey.agents.exec_agent.container import named_files
from pytest_odyssey.catalog import find_agent
from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.options import Options
from pytest_odyssey.isolation.sandbox.containers import Containers
from tests import safe
from tests.agents.playing import play
from tests.sandbox.waiting import ours, running, until

PROGRAM = """
import json, os, socket, sys, urllib.request

given = sys.stdin.read()
with open(os.environ["ODYSSEY_USAGE_FILE"], "a") as usage:
    usage.write('{"input_tokens": 5, "cost": 0.5}')
if "WAY hang" in given:
    os.execv("/bin/sleep", [os.environ["MARK"], "600"])
if "WAY outage" in given:
    print("the model is down", file=sys.stderr)
    sys.exit(75)
socket.create_connection(("127.0.0.1", int(os.environ["MODEL_PORT"]))).sendall(b"hello")
url = json.load(open(sys.argv[1]))["mcpServers"]["odyssey"]["url"]
call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "dial", "arguments": {"code": "4711"}}}
headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
reply = json.load(urllib.request.urlopen(urllib.request.Request(url, json.dumps(call).encode(), headers)))
print(json.dumps({
    "said": reply["result"]["content"][0]["text"],
    "user": os.getuid(),
    "files": sorted(os.listdir()),
    "sees": [path for path in json.loads(os.environ["PRIVATE"]) if os.path.exists(path)],
    "inherited": "CANARY_KEY" in os.environ,
}))
"""


@pytest.fixture
def image(engine, tmp_path, monkeypatch):
    (tmp_path / "mine").mkdir()
    (tmp_path / "mine/agent.py").write_text(PROGRAM)
    (tmp_path / "mine/notes.txt").write_text("not named in the command")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("CANARY_KEY", "canary")
    return Containers(None).image


def contained(image, command="python3 mine/agent.py {mcp_config}", **variables):
    options = Options(exec_image=image, agent_arg=tuple(variables.items()))
    return closing(find_agent(f"exec:{command}", options))


def test_it_has_its_tools_its_model_and_the_files_it_names_and_nothing_else(image, tmp_path):
    private = json.dumps([str(Path(pytest_odyssey.__file__).parent), safe.__file__, str(tmp_path), "mine/notes.txt"])
    with socket.create_server(("127.0.0.1", 0)) as model:
        with contained(image, MODEL_PORT=str(model.getsockname()[1]), PRIVATE=private) as agent:
            agent.start()
            played, failed = play(agent), play(agent, instruction="WAY outage")
        assert played.verdict == ("passed", None), played.ending.detail
        with model.accept()[0] as caller:
            assert caller.recv(5) == b"hello"
    assert json.loads(played.ending.answer) == {
        "said": "It opens. Inside is an emerald.",
        "user": 65534,
        "files": [".mcp-odyssey.json", "mine"],
        "sees": [],
        "inherited": False,
    }
    assert [attempt.result.usage.cost for attempt in (played, failed)] == [0.5, 0.5]
    assert failed.verdict[0] == "error"
    assert "exited with status 75\nthe model is down" in failed.ending.detail


def test_its_container_ends_with_its_process_and_its_usage_still_counts(image, engine):
    """As at a timeout, but at a moment when the container is known to run."""
    mark = uuid.uuid4().hex
    with contained(image, f"python3 mine/agent.py {mark}", MARK=mark) as agent, ThreadPoolExecutor() as pool:
        playing = pool.submit(play, agent, instruction="WAY hang")
        try:
            until(lambda: running(mark) or playing.done())
            assert len(ours(engine, mark)) == 1
        finally:
            for process in list(agent._hosted._busy):
                process.kill()
        played = playing.result()
    assert (played.verdict, played.result.usage.input_tokens) == (("failed", "crash"), 5)
    until(lambda: not running(mark) and not ours(engine, mark))


def test_a_program_that_the_image_lacks_stops_the_run(image):
    with contained(image, "node mine/agent.py") as agent, pytest.raises(OdysseyError, match="has no program node"):
        agent.start()


def test_a_python_agent_is_not_quietly_run_outside_the_image():
    with pytest.raises(OdysseyError, match="would not run in mine: only an exec: agent can"):
        find_agent("agent:run", Options(exec_image="mine"))


def test_only_the_named_files_below_this_folder_are_copied(tmp_path, monkeypatch):
    for name in ("outside.txt", "here/run.sh", "here/set.json", "here/test", "here/src/other.py"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(name)
    (tmp_path / "here/run.sh").chmod(0o755)
    monkeypatch.chdir(tmp_path / "here")
    words = ["./run.sh", "--config=set.json", "test", "src/", ".", "../outside.txt", str(tmp_path / "outside.txt")]
    tree = named_files([*words, "a." * 5000])
    assert (sorted(tree.files), tree.executable) == (["run.sh", "set.json"], {"run.sh"})


def test_the_containers_user_may_use_a_url_from_its_command_line(image):
    from_the_command_line = PROGRAM.replace(
        'json.load(open(sys.argv[1]))["mcpServers"]["odyssey"]["url"]', "sys.argv[1]"
    )
    Path("mine/agent.py").write_text(from_the_command_line)
    with socket.create_server(("127.0.0.1", 0)) as model:
        variables = {"MODEL_PORT": str(model.getsockname()[1]), "PRIVATE": "[]"}
        with contained(image, "python3 mine/agent.py {mcp_url}", **variables) as agent:
            agent.start()
            played = play(agent)
    assert played.verdict == ("passed", None), played.ending.detail
