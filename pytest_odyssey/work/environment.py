"""A service desk with a browser in front of it. The server and the browser start only when a page is first wanted."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from typing import TYPE_CHECKING

from pytest_odyssey.core import view
from pytest_odyssey.core.check import CheckResult
from pytest_odyssey.core.environment import Environment
from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.core.observation import Observation
from pytest_odyssey.core.plain_data import Json, shorten
from pytest_odyssey.core.result import Diagnosis
from pytest_odyssey.core.step import Call, Step
from pytest_odyssey.core.tool import Tool
from pytest_odyssey.grading.check import Check
from pytest_odyssey.work.actions import parse_action
from pytest_odyssey.work.browser.chromium import BrowserLost, Chromium, chromium, vacate
from pytest_odyssey.work.browser.notation import observation
from pytest_odyssey.work.data.database import Database, RecordChange, Stored
from pytest_odyssey.work.data.entry import show
from pytest_odyssey.work.data.schema import tables
from pytest_odyssey.work.desk import DeskState
from pytest_odyssey.work.diagnosis import diagnose
from pytest_odyssey.work.tools import TOOLS

if TYPE_CHECKING:
    from pytest_odyssey.work.browser.window import Window
    from pytest_odyssey.work.web.server import Server

_STATE = "desk.json"


class Workstation(DeskState, Environment):
    def __init__(
        self, start: DeskState, address: str = "/", observe: str | None = None, checks: Sequence[Check[DeskState]] = ()
    ) -> None:
        """It works on a copy of `start`. `observe` is the option of that name. `checks` serve only the diagnoses."""
        super().__init__(Database(start.database), start.user, start.company)
        self.address = address
        self._extras = (observe or "").split(",")
        self._checks = checks
        self._server: Server | None = None
        self._window: Window | None = None
        self._pictured: dict[tuple[str, int], Stored | None] = {}

    @property
    def tools(self) -> Sequence[Tool]:
        return TOOLS

    @property
    def kinds(self) -> Sequence[str]:
        return ("browser",)

    def opening(self) -> Observation:
        return self.perform()

    def parse(self, text: str) -> Call:
        return parse_action(text, TOOLS)

    def perform(self, action: "Callable[[Window], object] | None" = None) -> Observation:
        """Do something in the browser, and see the page. A refused action still shows it."""
        browser = chromium(self)
        if self._window and self._window.chromium is not browser:
            self._window = None
        try:
            return browser.run(lambda: self._perform(browser, action))
        except BrowserLost:
            return self.perform(action)

    def probe(self, question: str) -> Json:
        """`page` is the page as BrowserGym extracts it. `ids` is how many ids this document had when that was asked."""
        from pytest_odyssey.work.browser.survey import survey

        if self._window is None or self._window.chromium.lost:
            self.perform()
        window = self._window
        assert window is not None
        return window.chromium.run(lambda: {"ids": window.ask("surveyed")} if question == "ids" else survey(window))

    def finish(self, answer: str | None) -> None:
        if answer and answer.strip() and self.activity.messages[-1:] != [answer]:
            self.activity.messages.append(answer)

    def reopen(self) -> None:
        self.activity.infeasible = None

    def set_clock(self, now: datetime) -> None:
        self.now = str(now)

    def settle(self) -> None:
        self.database.settle()
        self.activity.messages = []
        self._pictured = {}

    @property
    def people(self) -> list[str]:
        return [name.strip() for name in self.database.names("user").values()]

    def meet(self, people: Sequence[str]) -> None:
        known = set(self.people)
        for name in people:
            if name not in known:
                first, _, last = name.partition(" ")
                user = {"user_id": name.lower().replace(" ", "."), "first_name": first, "last_name": last}
                self.database.insert("user", user | {"active": "true"})

    def view(self) -> Sequence[Json]:
        changes = {(change.table, change.id): change for change in self.database.changes()}
        blocks = []
        if self._window:
            blocks += [view.target(*target) for target in self._window.targets]
            self._window.targets.clear()
        for key in {**self._pictured, **changes}:
            after = self.database.stored(*key)
            before = self._pictured[key] if key in self._pictured else changes[key].before
            self._pictured[key] = after
            if before != after:
                blocks.append(self._picture(RecordChange(*key, before, after)))
        return blocks

    def diagnose(self, steps: Sequence[Step], checks: Sequence[CheckResult], max_steps: int) -> Sequence[Diagnosis]:
        return diagnose(self, self._checks, steps, max_steps)

    def snapshot(self) -> dict[str, bytes]:
        return {_STATE: self.save()}

    def restore(self, snapshot: Mapping[str, bytes]) -> None:
        self.load(snapshot[_STATE])

    def close(self) -> None:
        window, self._window = self._window, None
        try:
            if window and not window.chromium.lost:
                with suppress(BrowserLost):
                    window.chromium.run(window.close)
        finally:
            vacate(self)
            if self._server:
                self._server.close()

    def _perform(self, browser: Chromium, action: "Callable[[Window], object] | None") -> Observation:
        from playwright.sync_api import Error

        from pytest_odyssey.work.browser.window import Window
        from pytest_odyssey.work.web.server import Server

        self._server = self._server or Server(self)
        reopened = self._window is None and action is not None and bool(self.activity.pages)
        error = "The browser had to be restarted, so nothing was done. Here is the page again." if reopened else ""
        try:
            self._window = self._window or Window(browser, self._server, self.address)
            self._window.targets.clear()
            try:
                if action and not reopened:
                    action(self._window)
            except ActionError as refusal:
                error = str(refusal)
            sight = self._window.look(self._extras)
        except Error:  # the browser or the tab has died; the next call gets a new one, at the last address
            if self._window:
                self._window.close()
            self._window = None
            raise
        self.address = sight.tabs[sight.active][1]
        return observation(sight, error or sight.error)

    def _picture(self, change: RecordChange) -> Json:
        table = tables()[change.table]
        before, after = (show(self.database, table, each) if each else {} for each in (change.before, change.after))
        rows = [(table.fields[name].label, before.get(name) or None, after.get(name) or None) for name in change.fields]
        return view.changes(shorten(change.describe(self.database), 120), rows)


class OwnBrowser(Workstation):
    """For a person, who brings a browser and so makes no steps."""

    validations = 0

    def opening(self) -> Observation:
        return Observation(f"URL: {self.address}")

    def metrics(self) -> Json:
        return {"validations": self.validations, "pages": len(self.activity.pages)}
