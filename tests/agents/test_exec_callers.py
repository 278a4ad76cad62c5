"""With `{mcp_url}` on a command line, which every user can read, the tools serve only the user who runs the agent."""

import os
import shlex
import socket
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from pytest_odyssey.agents.exec_agent.caller_check import CallerCheck, ask
from pytest_odyssey.agents.exec_agent.socket_owner import Connection, is_held_by_our_user, user_on_linux
from pytest_odyssey.catalog import find_agent
from pytest_odyssey.core.options import Options
from tests.agents.playing import play

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="users are told apart in another way")
needs_root = pytest.mark.skipif(sys.platform != "linux" or os.geteuid() != 0, reason="only root can change its user")

OTHER_USER = 54321

# This calls `look` as the given user and prints the status. It imports all it needs while it can still read it.
CALLER = """
import encodings.idna, http.client, json, os, sys, urllib.parse

url, user, *forwarded_for = sys.argv[1:]
url = urllib.parse.urlsplit(url)
if "DETACH" in os.environ and os.fork():  # the child is then no descendant of the tests, like any other user's shell
    os._exit(0)
os.setuid(int(user))
headers = {"Content-Type": "application/json", "Accept": "application/json, text/event-stream"}
if forwarded_for:
    headers["X-Forwarded-For"] = forwarded_for[0]
body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "look", "arguments": {}}})
sys.stdin.read()
connection = http.client.HTTPConnection(url.netloc)
connection.request("POST", url.path, body, headers)
response = connection.getresponse()
print(response.status, response.read().decode())
"""


def call_from_outside(url, user, *forwarded_for):
    command = [sys.executable, "-S", "-c", CALLER, url, str(user), *forwarded_for]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env={"DETACH": ""}) as caller:
        caller.wait()
        return caller.communicate()[0].decode()


def play_while(visit, url_word):
    """Play an episode whose program only waits, and meanwhile call `visit` with its URL. Return both results."""
    with tempfile.TemporaryDirectory() as folder:
        url_file = Path(folder, "url")
        script = (
            f"echo {url_word} >{folder}/new; mv {folder}/new {url_file}; while [ -e {url_file} ]; do sleep 0.1; done"
        )
        line = f"exec:sh -c {shlex.quote(script)}"

        def visit_when_ready():
            deadline = time.monotonic() + 60
            while not url_file.exists() and time.monotonic() < deadline:
                time.sleep(0.05)
            try:
                return visit(url_file.read_text().strip())
            finally:
                url_file.unlink()

        with closing(find_agent(line, Options(agent=line))) as driver, ThreadPoolExecutor() as pool:
            visited = pool.submit(visit_when_ready)
            return play(driver), visited.result()


@needs_root
def test_a_url_from_a_command_line_is_of_no_use_to_another_user():
    def visit(url):
        port = int(url.split(":")[2].partition("/")[0])
        with socket.create_connection(("127.0.0.1", port)) as ours:
            as_if_forwarded = call_from_outside(url, OTHER_USER, f"127.0.0.1:{ours.getsockname()[1]}")
        return call_from_outside(url, OTHER_USER), as_if_forwarded, call_from_outside(url, os.geteuid())

    played, (other, as_if_forwarded, own) = play_while(visit, "{mcp_url}")
    assert [reply.split()[0] for reply in (other, as_if_forwarded, own)] == ["403", "403", "200"]
    assert "read ODYSSEY_MCP_URL" in other
    assert played.result.steps == 1


@needs_root
def test_a_url_that_is_on_no_command_line_may_be_handed_to_another_user():
    played, reply = play_while(lambda url: call_from_outside(url, OTHER_USER), "$ODYSSEY_MCP_URL")
    assert (reply.split()[0], played.result.steps) == ("200", 1)


@needs_root
def test_a_command_that_changes_its_user_keeps_its_tools():
    line = "exec:" + shlex.join([sys.executable, "-S", "-c", CALLER, "{mcp_url}", str(OTHER_USER)])
    with closing(find_agent(line, Options(agent=line))) as driver:
        played = play(driver)
    assert (played.ending.answer.split()[0], played.result.steps) == ("200", 1)


@pytest.mark.parametrize("host", ["127.0.0.1", "::ffff:127.0.0.1"])
def test_a_socket_has_an_owner_only_while_it_is_open(host):
    if ":" in host and not Path("/proc/net/tcp6").exists():
        pytest.skip("IPv6 is turned off")
    with socket.create_server(("127.0.0.1", 0)) as listener, closing(CallerCheck()) as check:
        client = socket.create_connection((host, listener.getsockname()[1]))
        accepted, client_address = listener.accept()
        connection = Connection(client_address, listener.getsockname())

        def findings():
            admitted = ask(check.port, connection.client, connection.server)
            return user_on_linux(connection), is_held_by_our_user(connection), admitted

        with accepted:
            with client:
                assert findings() == (os.geteuid(), True, True)
            assert findings() == (None, False, False)
