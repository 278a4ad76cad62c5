"""The service desk as an environment: its state, with a web server and a browser in front of it."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from typing import TYPE_CHECKING

from pytest_odyssey.core import view
from pytest_odyssey.core.check import CheckResult
from pytest_odyssey.core.environment import Environment
from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.core.observation import Observation
from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.core.result import Diagnosis
from pytest_odyssey.core.step import Call, Step
from pytest_odyssey.core.tool import Tool
from pytest_odyssey.grading.check import Check
from pytest_odyssey.work.actions import parse_action
from pytest_odyssey.work.browser.chromium import BrowserLost, Chromium, chromium, release
from pytest_odyssey.work.browser.observations import observation_of
from pytest_odyssey.work.data.database import Database
from pytest_odyssey.work.desk_state import DeskState
from pytest_odyssey.work.diagnosis import diagnose
from pytest_odyssey.work.step_views import ChangeTracker
from pytest_odyssey.work.tools import TOOLS

if TYPE_CHECKING:
    from pytest_odyssey.work.browser.window import Window
    from pytest_odyssey.work.web.server import Server

_STATE_FILE = "desk.json"
_RESTARTED = "The browser had to be restarted, so nothing was done. Here is the page again."


class Workstation(DeskState, Environment):
    """A workstation is the environment of one episode.

    Its server and browser start only when a page is first wanted, so building and regrading a task need neither.
    """

    def __init__(
        self, start: DeskState, address: str = "/", observe: str | None = None, checks: Sequence[Check[DeskState]] = ()
    ) -> None:
        """Set up a copy of the desk `start`, whose first page is at `address`.

        `observe` is the value of `--odyssey-observe`. The task's `checks` are used only to diagnose a failure.
        """
        super().__init__(Database(start.database), start.user, start.company)
        self.address = address
        self._extras = (observe or "").split(",")
        self._checks = checks
        self._server: Server | None = None
        self._window: Window | None = None
        self._change_tracker = ChangeTracker()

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
        """Do something in the browser, and return the page as it then is. A refused action returns the page too."""
        browser = chromium(self)
        if self._window and self._window.chromium is not browser:  # ours was lost, and this is its replacement
            self._window = None
        try:
            return browser.run(lambda: self._perform(browser, action))
        except BrowserLost:  # it hung on another episode's call, and ours was not begun
            return self.perform(action)

    def probe(self, question: str) -> Json:
        """Answer a question from the BrowserGym adapter, without using up a step.

        "page" gives the page as BrowserGym extracts it. "ids" gives how many ids it had when it was last extracted.
        """
        from pytest_odyssey.work.browser.survey import survey

        if self._window is None or self._window.chromium.lost:
            self.perform()
        window = self._window
        assert window is not None
        if question == "ids":
            return {"ids": window.chromium.run(lambda: window.ask("surveyed"))}
        return window.chromium.run(lambda: survey(window))

    def finish(self, answer: str | None) -> None:
        """Count the answer that the agent returned as its last chat message, unless it has just sent the same."""
        if not answer or not answer.strip():
            return
        messages = self.activity.messages
        if not messages or messages[-1] != answer:
            messages.append(answer)

    def reopen(self) -> None:
        """Forget any report of infeasibility, since a further turn or day begins."""
        self.activity.infeasible = None

    def set_clock(self, now: datetime) -> None:
        self.now = str(now)

    def settle(self) -> None:
        """Take the present state as the start, from which changes and messages are counted."""
        self.database.settle()
        self.activity.messages = []
        self._change_tracker = ChangeTracker()

    @property
    def people(self) -> list[str]:
        return [name.strip() for name in self.database.names("user").values()]

    def meet(self, people: Sequence[str]) -> None:
        """Create a user for each of these people who has none."""
        known = set(self.people)
        for name in people:
            if name not in known:
                first_name, _, last_name = name.partition(" ")
                login = name.lower().replace(" ", ".")
                user = {"user_id": login, "first_name": first_name, "last_name": last_name, "active": "true"}
                self.database.insert("user", user)

    def view(self) -> Sequence[Json]:
        """Describe the last step by the elements that it acted on and the records that it changed."""
        targets = []
        if self._window:
            targets = [view.target(bid, title, box) for bid, title, box in self._window.targets]
            self._window.targets.clear()
        return targets + self._change_tracker.new_blocks(self.database)

    def diagnose(self, steps: Sequence[Step], checks: Sequence[CheckResult], max_steps: int) -> Sequence[Diagnosis]:
        return diagnose(self, self._checks, steps, max_steps)

    def snapshot(self) -> dict[str, bytes]:
        return {_STATE_FILE: self.save()}

    def restore(self, snapshot: Mapping[str, bytes]) -> None:
        self.load(snapshot[_STATE_FILE])

    def close(self) -> None:
        window, self._window = self._window, None
        try:
            if window and not window.chromium.lost:
                with suppress(BrowserLost):
                    window.chromium.run(window.close)
        finally:
            release(self)
            if self._server:
                self._server.close()

    def _perform(self, browser: Chromium, action: "Callable[[Window], object] | None") -> Observation:
        """Do the work of `perform`, on the browser's thread."""
        from playwright.sync_api import Error

        from pytest_odyssey.work.browser.window import Window
        from pytest_odyssey.work.web.server import Server

        refusal = None
        window_was_lost = self._window is None and bool(self.activity.pages)
        if action and window_was_lost:  # the ids that the action names belonged to the old page
            refusal = ActionError(_RESTARTED)

        if self._server is None:
            self._server = Server(self)
        try:
            if self._window is None:
                self._window = Window(browser, self._server, self.address)
            self._window.targets.clear()
            if action and not window_was_lost:
                try:
                    action(self._window)
                except ActionError as error:
                    refusal = error
            state = self._window.observe(self._extras)
        except Error:  # the browser or the tab has died; the next call gets a new one, at the last address
            if self._window:
                self._window.close()
            self._window = None
            raise
        self.address = state.active_tab.url
        return observation_of(state, refusal or state.refusal)


class OwnBrowser(Workstation):
    """This is the workstation of a person under `odyssey serve`, who uses their own browser and so makes no steps."""

    validations = 0
    """How often they have pressed Validate."""

    def opening(self) -> Observation:
        return Observation(f"URL: {self.address}")

    def metrics(self) -> Json:
        return {"validations": self.validations, "pages": len(self.activity.pages)}
