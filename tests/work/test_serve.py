"""`odyssey serve`, sat in a real browser."""

import json
import os
import pty
import re
import signal
import socket
import subprocess
import sys
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

import pytest

from pytest_odyssey.work.browser.chromium import chromium
from pytest_odyssey.work.checks.answers import written
from pytest_odyssey.work.data.menu import list_address
from pytest_odyssey.work.data.query import Query
from tests.work.driving import level, level1, named


@pytest.fixture
def serve(tmp_path):
    started = []

    def start(task):
        command = [sys.executable, "-m", "pytest_odyssey.cli", "serve", task, "--report", str(tmp_path / "run")]
        process = subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        started.append(process)
        return process, process.stderr.readline().split()[1]

    yield start
    for process in started:
        process.kill()
        process.communicate()


def in_a_browser(address, sit):
    def run():
        with chromium().browser().new_context() as context:
            page = context.new_page()
            page.set_default_timeout(90_000)
            page.on("dialog", lambda dialog: dialog.accept())
            page.goto(address)
            return sit(page)

    return chromium().run(run)


def press(page, button):
    with page.expect_response(lambda response: re.search("/console/(?!type)", response.url)) as reply:
        page.get_by_role("button", name=button).click()
    page.get_by_text("Checking").wait_for(state="hidden")
    return page.locator("#verdict").inner_text(), reply.value.json()


def result_in(tmp_path):
    return json.loads((tmp_path / "run" / "results.jsonl").read_text())


def test_a_task_is_solved_in_the_frame_and_recorded(serve, tmp_path, chromium_is_installed):
    spec = level1()["order-apple-watch"].build()
    process, address = serve("work_l1/order-apple-watch")

    def sit(page):
        goal, too_early = page.locator("aside .lines").inner_text(), press(page, "Validate")
        desk = page.frame_locator("iframe")
        for name in ("Hardware", "Apple Watch"):
            desk.get_by_role("link", name=name, exact=True).click()
        desk.get_by_label("Quantity").select_option(str(spec.checks[0].quantity))
        desk.get_by_role("button", name="Order now").click()
        desk.get_by_text("has been submitted").wait_for()
        return goal, too_early, press(page, "Validate")[0]

    goal, too_early, verdict = in_a_browser(address, sit)
    assert (goal, too_early) == (spec.instruction, ("Not solved.", {"solved": False, "over": False}))
    assert (verdict.startswith("Solved."), process.wait(60)) == (True, 0)
    result = result_in(tmp_path)
    assert (result["outcome"], result["digest"], result["metrics"]["validations"]) == ("passed", spec.digest, 2)
    assert result["seconds"] > 0
    assert json.loads((tmp_path / "run" / "run.json").read_text())["agent"] == "human"


def test_an_answer_is_taken_and_giving_up_is_a_failure(serve, tmp_path, chromium_is_installed):
    process, address = serve("work_l1/report-value")

    def sit(page):
        page.get_by_label("Your answer").fill("98765")
        return press(page, "Validate")[0], press(page, "Give up")[0]

    assert in_a_browser(address, sit) == ("Not solved.", "Given up. You can close this tab.")
    assert (process.wait(60), "not solved" in process.stdout.read()) == (1, True)
    result = result_in(tmp_path)
    assert (result["outcome"], result["detail"]) == ("failed", "given up")
    assert "98765" in result["checks"][0]["detail"]


@pytest.mark.parametrize(("family", "verdict"), [("infeasible", "Solved."), ("navigate", "Not solved.")])
def test_reporting_a_task_as_infeasible_ends_it(serve, chromium_is_installed, family, verdict):
    name = named(family, "sort user")
    missing = level(2)[name].build().checks[1].missing if family == "infeasible" else "Title"
    process, address = serve(f"work_l2/{name}")

    def sit(page):
        page.request.get(f"{address.partition('/?')[0]}/list/user")
        page.get_by_label("Your answer").fill(f"There is no such column.\nMissing: {missing}")
        return press(page, "Infeasible")[0]

    assert in_a_browser(address, sit) == f"{verdict} You can close this tab."
    assert process.wait(60) == (family == "navigate")


def frame_of(page):
    page.frame_locator("iframe").get_by_role("main").wait_for()
    return page.frames[1]


@pytest.mark.parametrize("scripts_run", [True, False], ids=["slowly", "before the list's script runs"])
def test_going_back_to_the_ticket_keeps_the_filter(serve, chromium_is_installed, scripts_run):
    name = named("navigate", "filter incident")
    wanted = Query(level(3)[name].build().checks[0].filter)
    _, address = serve(f"work_l3/{name}")

    def sit(page):
        desk = frame_of(page)
        ticket = desk.url
        origin = address.partition("/?")[0]
        for path in (list_address("incident"), list_address("incident", wanted)):
            with desk.expect_navigation():
                desk.evaluate("url => location.assign(url)", origin + path)
        if not scripts_run:
            page.route("**/static/desk.js", lambda route: route.abort(), times=1)
        with desk.expect_navigation():
            desk.evaluate("history.back()")
        with desk.expect_navigation(url=ticket):
            desk.evaluate("history.back()")
        desk.get_by_label("State").select_option("Closed Complete")
        desk.get_by_role("button", name="Update").click()
        desk.get_by_text("was updated").wait_for()
        return press(page, "Validate")[0]

    assert in_a_browser(address, sit) == "Solved. You can close this tab."


def test_the_console_outlasts_mishaps_and_grades_what_is_in_the_box(serve, tmp_path, chromium_is_installed):
    answer = "\n".join(written(level1()["report-value"].build().checks[0].right[0]))
    process, address = serve("work_l1/report-value")

    def sit(page):
        box, verdict = page.get_by_label("Your answer"), page.locator("#verdict")
        box.fill("  ")
        assert press(page, "Infeasible")[0].startswith("Say why it cannot be done.")
        for failure in (lambda route: route.abort(), lambda route: route.fulfill(status=500)):
            page.route("**/console/validate", failure, times=1)
            page.get_by_role("button", name="Validate").click()
            verdict.get_by_text("did not answer").wait_for()
        with page.expect_response("**/console/type"):
            box.fill(answer)
        page.goto(address)
        assert box.input_value() == answer
        return press(page, "Give up")[0]

    assert in_a_browser(address, sit) == "Solved: the work was already right. You can close this tab."
    assert (process.wait(60), result_in(tmp_path)["outcome"]) == (0, "passed")


def test_an_answer_that_was_taken_out_of_the_box_does_not_count(serve, tmp_path, chromium_is_installed):
    spec = level(3)["warranty"].build()
    [answer], ticket = written(spec.checks[0].right[0]), spec.checks[1]
    process, address = serve("work_l3/warranty")

    def sit(page):
        page.get_by_label("Your answer").fill(answer)
        verdicts = [press(page, "Validate")[0]]
        desk = frame_of(page)
        desk.get_by_label("State").select_option("Closed Complete")
        desk.get_by_label("Work notes").fill(ticket.edition)
        desk.get_by_role("button", name="Update").click()
        desk.get_by_text("was updated").wait_for()
        for text in ("", answer):
            page.get_by_label("Your answer").fill(text)
            verdicts.append(press(page, "Validate")[0])
        return verdicts

    assert in_a_browser(address, sit) == ["Not solved.", "Not solved.", "Solved. You can close this tab."]
    assert (process.wait(60), result_in(tmp_path)["metrics"]["validations"]) == (0, 3)


def test_closing_the_terminal_records_the_attempt(tmp_path):
    terminal, seat = pty.openpty()
    command = [sys.executable, "-m", "pytest_odyssey.cli", "serve", "work_l1/report-value"]
    take_terminal = "import os, sys; os.login_tty(int(sys.argv[1])); os.execv(sys.argv[2], sys.argv[2:])"
    process = subprocess.Popen(
        [sys.executable, "-c", take_terminal, str(seat), *command, "--report", tmp_path / "run"], pass_fds=[seat]
    )
    os.close(seat)
    try:
        with os.fdopen(terminal) as screen:
            address = screen.readline().split()[1]
            browser = build_opener(ProxyHandler({}), HTTPCookieProcessor())
            browser.open(address).close()
            browser.open(f"{address.partition('/?')[0]}/console/type", b"answer=98765").close()
        assert process.wait(60) == 1
    finally:
        process.kill()
    result = result_in(tmp_path)
    assert (result["outcome"], "98765" in result["checks"][0]["detail"]) == ("failed", True)


def test_a_task_that_was_never_opened_counts_as_not_run(serve, tmp_path):
    process, _ = serve("work_l1/impersonate")
    process.send_signal(signal.SIGTERM)
    assert (process.wait(60), result_in(tmp_path)["reason"]) == (1, "not_run")


def test_a_wrong_task_or_port_is_one_message_and_leaves_no_run(odyssey, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        for arguments, message in [
            (["arena_lite/lights-00"], "no service desk task"),
            (["work_l1/impersonat"], "did you mean impersonate"),
            (["work_l1/impersonate", "--port", taken.getsockname()[1]], "in use"),
            (["work_l1/impersonate", "--port", 70000], "--port 70000"),
        ]:
            status, _, errors = odyssey("serve", *arguments, "--report", tmp_path / "run")
            assert (status, message in errors) == (2, True), errors
    assert list(tmp_path.iterdir()) == []
