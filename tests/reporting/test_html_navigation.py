"""Links, Back, reloading and the keys, in both Chromium and Firefox."""

import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import wraps

import pytest
from playwright.sync_api import Error

from pytest_odyssey.core import view
from pytest_odyssey.core.check import CheckResult
from pytest_odyssey.core.result import Usage
from tests.reporting import firefox, pages
from tests.reporting.pages import reported, result, seen, step, stored

chromium = pages.chromium
MARKUP = "</script><img src=x onerror=window.hit=1>"


class Visitor:
    def __init__(self, thread, page):
        self.thread, self.page = thread, page

    def open(self, path, address="", width=1280, height=800):
        self.page.set_viewport_size({"width": width, "height": height})
        self.page.goto("about:blank")
        self.page.goto((path / "index.html" if path.is_dir() else path).as_uri() + address)
        return self.page

    def each(self, selector, expression="element.innerText"):
        """For the elements that are shown."""
        found = f"[...document.querySelectorAll({json.dumps(selector)})].filter(element => element.checkVisibility())"
        return self.page.evaluate(f"{found}.map(element => {expression})")

    def sees(self, selector, text):
        def is_there():
            with suppress(Error, TypeError):  # how each browser fails while one page gives way to the next
                return text in " ".join(self.each(selector, "element.textContent"))

        firefox.eventually(is_there, repr(text))


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def visitor(request, require, tmp_path_factory):
    if request.param == "chromium":
        thread, browser = request.getfixturevalue("chromium")
        yield Visitor(thread, thread.submit(lambda: browser.new_page(offline=True)).result())
    else:
        program = require("firefox-esr", "firefox")
        with firefox.launched(program, tmp_path_factory.mktemp("profile")) as page, ThreadPoolExecutor(1) as thread:
            yield Visitor(thread, page)


def visiting(test):
    @wraps(test)
    def run(visitor, **fixtures):
        visitor.thread.submit(test, visitor=visitor, **fixtures).result()

    return run


@pytest.mark.parametrize("size", [(390, 720), (1366, 650)])
@visiting
def test_a_link_to_a_step_opens_with_that_step_on_screen(visitor, tmp_path, size):
    checks = tuple(CheckResult(f"check {number}", "exact", False, "wanted more\n" * 5) for number in range(9))
    trace = [step(number, logs=["Thinking.\n" * 40]) for number in range(1, 9)]
    failed = result("a", "failed", steps=8, checks=checks)
    run = reported(tmp_path, [failed], [trace], details={"instruction": "Do it.\n" * 40})
    visitor.open(run, "#task=neo/a&step=6", *size)
    visitor.sees(".place", "Step 6 of 8")
    [share] = visitor.each(".call h4", "element.getBoundingClientRect().bottom / innerHeight")
    assert 0 < share < 1


@visiting
def test_the_suite_and_the_filters_outlast_a_reload_and_back(visitor, tmp_path):
    results = [result("a", suite="arena"), result("bad", "failed"), result("bat"), result("cod", "failed")]
    page = visitor.open(reported(tmp_path / "run", results))
    visitor.sees(".row.overall", "66.7%")
    page.click(".rows button.row:nth-child(2)")
    page.fill("[type=search]", "neo/b")
    page.select_option("[aria-label=Outcome]", index=1)
    page.reload()
    assert visitor.each("td.task") == ["bad"]
    page.goto((reported(tmp_path / "elsewhere", []) / "index.html").as_uri())
    page.go_back()
    visitor.sees(".pager", "of 1")
    assert visitor.each(".filters :is(input, select)", "element.value") == ["neo/b", "failed", ""]
    page.click("td.task a")
    visitor.sees(".player h1", "neo/bad")
    page.keyboard.press("Escape")
    visitor.sees(".pager", "of 1")


@visiting
def test_a_link_to_what_the_run_lacks_says_so(visitor, tmp_path):
    run = reported(tmp_path, [result("a")])
    for address, message in [
        ("#task=neo/b", "has no task neo/b"),
        ("#task=neo/a&trial=3", "no trial 3 of neo/a. It has: trial 1"),
        ("#suite=plus", "has no suite plus"),
    ]:
        visitor.open(run, address)
        visitor.sees(".notice", message)


@visiting
def test_the_leaderboard_keeps_its_measure_after_back_and_shows_an_agent_over_time(visitor, tmp_path, odyssey):
    def run(name, day, outcome):
        results = [result("a", outcome, usage=Usage(9, 1, 0.5)), result("b", suite="arena", usage=Usage(9, 1, 0.5))]
        return stored(tmp_path / name, results, started=f"2026-03-{day}T12:00:00+00:00")

    output = odyssey("report", run("new", 12, "passed"), run("old", 10, "failed"), "-o", tmp_path / "board.html")[1]
    assert "in all, with suites weighing alike\n  1. 100.0%" in output
    page = visitor.open(tmp_path / "board.html")
    assert visitor.each(".overall .timeline .legend b") == ["50.0%", "100.0%"]
    visitor.sees(".overall .timeline svg", "10 Mar12 Mar")
    page.select_option("#suite-0 [aria-label=Measure]", index=2)
    page.click("#suite-0 .standings a")
    visitor.sees(".overview h1", "mine:Agent")
    page.go_back()
    visitor.sees("#suite-0 svg", "steps an episode")
    assert visitor.each("#suite-0 select", "element.value") == ["steps"]


@visiting
def test_a_failed_gate_leads_through_the_worse_tasks_beside_the_baseline(visitor, tmp_path, odyssey):
    def run(name, outcome, text):
        results = [result(f"t{number}", outcome, suite=("neo", "plus")[number // 6]) for number in range(12)]
        results += [result("stuck", "failed"), result("fine")]
        trace = [step(1), step(2, tool="write", arguments={"text": text})]
        return stored(tmp_path / name, results, [trace] * 12, details={"tools": [{"name": "write"}]})

    before, after = run("before", "passed", "right"), run("after", "failed", MARKUP)
    odyssey("accept", before, "-o", tmp_path / "accepted.jsonl")
    assert odyssey("compare", tmp_path / "accepted.jsonl", after, "--report", tmp_path / "page")[0] == 1
    page = visitor.open(tmp_path / "page")
    visitor.sees(".against h3", "accepted.jsonl (mine:Agent, run before)")
    assert visitor.each(".against .pill") == ["worse"] * 3
    visitor.sees(".against li", "The calls part at step 2, in the arguments of write.")
    assert visitor.each(".episodes td.task") == [f"t{number}" for number in range(6)]
    for number in range(7):
        page.keyboard.press("n")
        visitor.sees(".among", f"{number + 1} of 12")
    visitor.sees(".player h1", "plus/")
    visitor.sees(".beside", "Beside the baseline")
    assert visitor.each(".sides pre") == ['text="right"', f'text="{MARKUP}"']
    assert page.evaluate("document.images.length") == 0
    page.click(".parting .link")
    visitor.sees(".place", "Step 2 of 2")


@visiting
def test_a_failed_trial_stands_beside_one_that_passed(visitor, tmp_path):
    results, traces = [result("a"), result("a", "failed", trial=2)], [[step(1), step(2)], [step(1)]]
    visitor.open(reported(tmp_path, results, traces, details={"tools": [{"name": "look"}]}), "#task=neo/a&trial=2")
    visitor.sees(".beside", "The calls part at step 2: this episode ended, where trial 1 called look.")


@visiting
def test_steps_are_told_apart_and_what_was_clicked_is_named_and_marked(visitor, tmp_path):
    from PIL import Image

    file = {"file_path": "data/finance/quarterly/expenses-of-the-year.xlsx"}
    trace = [step(row, tool="set_cell", arguments=file | {"row": row, "text": "x"}) for row in (1, 2, 3)]
    clicked = view.target("241", "[241] button 'Submit'", [0.25, 0.5, 0.75, 0.6])
    trace.append(step(4, tool="click", arguments={"bid": "241"}, view=[clicked]))
    run = reported(tmp_path, [result("a", steps=4)], [trace], details={"opening": seen(image="step-0.png")})
    Image.new("RGB", (400, 200)).save(run / "episodes/neo/task-0/1/step-0.png")
    visitor.open(run, "#task=neo/a&step=4")
    visitor.sees(".call", "[241] button 'Submit'")
    assert [text[:7] for text in visitor.each(".step small")] == ["1, data", "2, data", "3, data", "[241] b"]
    firefox.eventually(lambda: visitor.each(".picture img", "element.naturalWidth") == [400], "the picture")
    [(left, width)] = visitor.each(".target", "[element.offsetLeft, element.offsetWidth]")
    assert (left, width) == pytest.approx((100, 200), abs=2)
