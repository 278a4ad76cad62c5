"""A real browser in which to open pages from files, and made-up runs to report."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from functools import wraps

import pytest

from pytest_odyssey.core.result import Result
from pytest_odyssey.reporting.html import write_index

QUIET = ["--disable-background-networking", "--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND"]
FEW = {"by_step": [[0, 0], [4, 0.25]]}


@pytest.fixture(scope="module")
def chromium(require):
    """On a thread of its own, since Playwright leaves an event loop running on the one that starts it."""
    from playwright.sync_api import expect, sync_playwright

    def launch():
        playwright = sync_playwright().start()
        return playwright, playwright.chromium.launch(
            executable_path=program, args=QUIET, chromium_sandbox=os.geteuid() != 0
        )

    program = require("chromium", "chromium-browser", "google-chrome")
    expect.set_options(timeout=30_000)
    with ThreadPoolExecutor(1) as thread:
        playwright, browser = thread.submit(launch).result()
        yield thread, browser
        thread.submit(browser.close).result()
        thread.submit(playwright.stop).result()


@pytest.fixture
def tab(chromium):
    return Tab(*chromium)


class Tab:
    def __init__(self, thread, browser):
        self.thread, self._browser = thread, browser
        self.faults, self.requests, self._contexts = [], [], []

    def open(self, path, address="", width=1280, **settings):
        context = self._browser.new_context(viewport={"width": width, "height": 800}, offline=True, **settings)
        self._contexts.append(context)
        self.page = context.new_page()
        self.page.on("pageerror", lambda error: self.faults.append(str(error)))
        self.page.on("request", lambda request: self.requests.append(request.url))
        self.page.goto((path / "index.html" if path.is_dir() else path).as_uri() + address)
        return self.page

    def shows(self, selector, *texts):
        from playwright.sync_api import expect

        for text in texts:
            expect(self.page.locator(selector).filter(has_text=text).first).to_be_visible()

    def texts(self, selector):
        return self.page.locator(selector).all_inner_texts()

    def close(self):
        for context in self._contexts:
            context.close()


def in_browser(test):
    """No page may raise, or ask for anything but a file."""

    @wraps(test)
    def run(tab, **fixtures):
        try:
            tab.thread.submit(test, tab=tab, **fixtures).result()
        finally:
            tab.thread.submit(tab.close).result()
        assert tab.faults == []
        assert all(url.startswith(("file:", "data:", "blob:")) for url in tab.requests)

    return run


def result(name, outcome="passed", suite="neo", trial=1, **more):
    reason = {"passed": None, "failed": "checks", "error": "provider"}[outcome]
    fields = {"digest": name, "reason": reason, "steps": 1, "max_steps": 10} | more
    return Result(suite=suite, task=f"{suite}/{name}", seed=0, trial=trial, outcome=outcome, **fields)


def seen(text="Done.", image=None):
    return {"text": text, "ok": True, "done": False, "image": image, "data": {}}


def step(number, **more):
    line = {"step": number, "tool": "look", "arguments": {}, "text": None, "seconds": 0.1, "logs": [], "view": []}
    return line | {"observation": seen()} | more


def stored(folder, results, traces=(), agent="mine:Agent", details=None, **head):
    """A run folder. The first results get the traces."""
    folder.mkdir(parents=True, exist_ok=True)
    lines = [result.to_json() for result in results]
    for number, (line, trace) in enumerate(zip(lines, traces, strict=False)):
        line["folder"] = f"episodes/neo/task-{number}/1"
        defaults = {
            "instruction": "Do it.",
            "history": [],
            "facts": [],
            "context": "",
            "opening": seen(),
            "answer": None,
        }
        (folder / line["folder"]).mkdir(parents=True)
        (folder / line["folder"] / "episode.json").write_text(
            json.dumps(defaults | {"closing_logs": []} | (details or {}))
        )
        (folder / line["folder"] / "trace.jsonl").write_text("".join(json.dumps(entry) + "\n" for entry in trace))
    (folder / "results.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    (folder / "run.json").write_text(json.dumps({"format": 1, "agent": agent, "options": {}} | head))
    return folder


def reported(folder, *arguments, **keywords):
    write_index(stored(folder, *arguments, **keywords))
    return folder
