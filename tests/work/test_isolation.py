"""An episode reaches its own application and nothing else, and the browser is there only when it is needed."""

import asyncio
import http.client
import socket
import time
from contextlib import closing

import pytest
from playwright.sync_api import Error

import pytest_odyssey as odyssey
from pytest_odyssey.work.browser.chromium import chromium
from pytest_odyssey.work.web.server import Server


@pytest.fixture
def bystander():
    """A port of the test's own, which nothing may connect to."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield listener.getsockname()[1]
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


def test_goto_opens_only_the_service_desk(browse, bystander, tmp_path):
    secret = tmp_path / "secret.txt"
    secret.write_text("the answer")
    browser = browse("/catalog")
    here = f"127.0.0.1:{bystander}"
    for address in (
        *(f"http://{here}/", f"//{here}/", f"http://desk.test@{here}/", f"http://desk.test:{bystander}/", "http://["),
        *(secret.as_uri(), f"view-source:{secret.as_uri()}", "javascript:document.write(1)", "data:,x", "about:blank"),
    ):
        observation = browser.episode.call("goto", url=address)
        assert (observation.ok, observation.data["url"]) == (False, "http://desk.test/catalog"), address
    for address in (
        f"/\\{here}/",
        f"\\\\{here}",
        f"http://desk.test//{here}",
        "/static/desk.css",
        "/suggest/user",
        "/menu",
    ):
        assert browser.episode.call("goto", url=address).data["url"].startswith("http://desk.test/")
    browser.goto("/knowledge#top")
    assert browser.server.fault is None


def test_a_page_that_got_past_goto_would_still_reach_nothing(browse, bystander):
    browser = browse("/")

    def escape():
        page = browser.desk._window.page
        with pytest.raises(Error):
            page.evaluate(f"fetch('http://127.0.0.1:{bystander}/', {{mode: 'no-cors'}})")
        return page.goto(f"http://127.0.0.1:{bystander}/").status

    assert chromium().run(escape) == 403


def test_episodes_do_not_see_each_other(browse):
    first, second = browse("/form/incident/1"), browse("/")
    first.click("button", "Delete")
    first.click("button", "Delete")
    second.goto("/form/incident/1")
    assert second.find("textbox", "Number").value == "INC0010001"
    assert not second.episode.call("goto", url=first.desk._server.address).ok
    assert (len(first.desk.database.changes()), second.desk.database.changes()) == (1, [])


def test_the_server_wants_its_key_and_frees_its_port(desk):
    with closing(Server(desk)) as server:

        def status(path, key):
            with closing(http.client.HTTPConnection("127.0.0.1", server.port)) as connection:
                connection.request("GET", path, headers={"Cookie": f"{server.cookie}={key}"})
                return connection.getresponse().status

        assert [status("/", "guess"), status("/?key=%C3%A9", ""), status("/", server.key)] == [403, 403, 200]
    Server(desk, port=server.port).close()


def test_a_browser_that_dies_is_replaced_within_the_episode(browse):
    browser = browse("/form/incident/1")
    browser.fill("Description", "Saved before the crash")
    browser.click("button", "Update")
    ours = chromium().process
    ours.kill()
    assert not browser.episode.act("noop()").ok
    assert "the environment broke" in browser.server.fault
    observation = browser.episode.act("click('11')")
    assert ("restarted" in observation.data["error"], observation.data["url"]) == (
        True,
        "http://desk.test/list/incident?view=all",
    )
    browser.click("link", "INC0010001")
    assert browser.find("textbox", "Description").value == "Saved before the crash"
    assert chromium().process != ours


def test_playwrights_own_process_is_replaced_too(browse):
    browser = browse("/catalog")
    doomed = chromium()
    doomed.driver.kill()
    while not doomed.lost:  # until its death shows
        time.sleep(0.01)
    assert "restarted" in browser.episode.act("click('11')").data["error"]
    browser.click("link", "Mobiles")


def test_a_browser_serves_one_episode_after_another_and_leaves_async_code_alone(browse):
    first = browse("/")
    process = chromium().process
    first.desk.close()
    browse("/")
    assert chromium().process == process
    assert asyncio.run(asyncio.sleep(0, "fine")) == "fine"


def test_a_missing_browser_is_one_message_and_no_other_suite_minds(project, monkeypatch, tmp_path):
    monkeypatch.delenv("ODYSSEY_BROWSER", raising=False)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path))
    for suite in ("work_l1", "arena_lite"):
        project.add_suite(suite)
    run = project.run("noop", "task_suites/work_l1")
    output = run.stdout.str() + run.stderr.str()
    assert (run.ret != 0, output.count("playwright install --with-deps chromium"), "Traceback" in output) == (
        True,
        1,
        False,
    )
    project.run("oracle", "task_suites/arena_lite", "-k", "lights-00").assert_outcomes(passed=1, deselected=119)


@pytest.mark.parametrize(
    ("complaint", "message"),
    [(None, "no such program"), ("libnss3.so is missing", "libnss3.so"), ("No usable sandbox!", "denies it a sandbox")],
)
def test_a_browser_that_cannot_start_says_why(odyssey, monkeypatch, tmp_path, complaint, message):
    program = tmp_path / "browser"
    if complaint:
        program.write_text(f"#!/bin/sh\necho '{complaint}' >&2\nsleep 0.3\nexit 1\n")
        program.chmod(0o755)
    monkeypatch.setenv("ODYSSEY_BROWSER", str(program))
    status, _, output = odyssey("play", "work_l1/impersonate")
    assert (status, message in output, "ODYSSEY_BROWSER" in output, "Traceback" in output) == (2, True, True, False)


def test_a_browser_that_hangs_leaves_another_episodes_alone(monkeypatch):
    first, second = odyssey.tasks("work_l1")[:2]
    with odyssey.start(first) as stuck, odyssey.start(second) as other:
        browser = stuck._attempt.environment._window.chromium
        monkeypatch.setattr(browser._thread, "seconds", 1)
        browser.process.suspend()
        assert stuck.call("noop", wait_ms=0).text.startswith("The tool broke")
        assert other.call("noop", wait_ms=0).ok
        assert (stuck.finish().outcome, other.finish().outcome) == ("error", "failed")
