"""The browsers of this process. Episodes that are open at once each have their own, up to a limit.

Playwright's blocking API leaves an event loop running on its thread, which would break a user's later async tests.
So a browser has a thread of its own, and everything that touches it goes through `run`.
"""

import atexit
import contextlib
import os
import re
import shutil
import threading
import weakref
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

import psutil

from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.runner.deadline import Deadline, Overran

if TYPE_CHECKING:
    from playwright.sync_api import Browser, Playwright

T = TypeVar("T")
SETTING = "ODYSSEY_BROWSER"
INSTALL = "playwright install --with-deps chromium"
_ON_PATH = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
_SECONDS = 100.0
_MOST_BROWSERS = 8
"""Each takes a few hundred megabytes, so further episodes share them."""
_UNWANTED_FEATURES = (
    # Chromium heeds only the last such list, so this one repeats what matters of Playwright's.
    "HttpsUpgrades", "MediaRouter", "OptimizationHints", "PaintHolding", "Translate",
    # A new frame host for every page, and processes started for a browser window that nobody looks at.
    "BackForwardCache", "RenderDocument", "ProactivelySwapBrowsingInstance", "SpareRendererForSitePerProcess",
    "PreloadTopChromeWebUI", "WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "WebUIReloadButton", "InitialWebUI",
    "AutofillServerCommunication",
)  # fmt: skip
_FLAGS = (
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
    "--disable-gpu",
    "--disable-smooth-scrolling",
    "--force-prefers-reduced-motion",
    "--animation-duration-scale=0",
    "--no-first-run",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    f"--disable-features={','.join(_UNWANTED_FEATURES)}",
)


class BrowserLost(Exception):
    pass


class Chromium:
    def __init__(self) -> None:
        self._thread = Deadline(_SECONDS)
        self._playwright: Playwright | None = None
        self._browser: Browser | None = None
        self.process: psutil.Process | None = None
        self.driver: psutil.Process | None = None
        """Playwright's own process, which stands between us and the browser."""
        self.tenants: weakref.WeakSet[object] = weakref.WeakSet()
        """The environments that have a window in it."""
        self._hung = False
        self._turn = threading.RLock()
        atexit.register(self._stop)

    @property
    def lost(self) -> bool:
        """Its thread is stuck, or would be at the next call: Playwright waits for ever on a driver that has died."""
        try:
            return self._hung or (self.driver is not None and self.driver.status() == psutil.STATUS_ZOMBIE)
        except psutil.NoSuchProcess:
            return True

    def run(self, function: Callable[[], T]) -> T:
        """Raises BrowserLost, with nothing done, if it hung on another's call while this one waited."""
        with self._turn:  # so that the wait for a turn does not count against the deadline
            if self._hung:
                raise BrowserLost
            try:
                return self._thread.call(function)
            except Overran:
                self._hung = True
                self._stop()
                raise

    def browser(self) -> "Browser":
        """Started if it is not running. Call it through `run`."""
        from playwright.sync_api import Error

        if self._browser:
            with contextlib.suppress(Error):
                self._identify(self._browser)  # a round trip, since news of a death arrives only during a call
                return self._browser
        program = self.program()
        is_root = hasattr(os, "geteuid") and os.geteuid() == 0
        try:
            self._browser = self._driver().chromium.launch(
                executable_path=program, args=_FLAGS, chromium_sandbox=not is_root
            )
        except Error as error:
            said = error.message.partition("\n")[0]
            if re.search("No usable sandbox|sandboxing failed", error.message):
                said = "This system denies it a sandbox. An installed browser, such as google-chrome, usually has one."
            elif log := re.findall(r"\[err\] (.+)", error.message):
                said = log[0]
            raise OdysseyError(
                f"the browser {program or 'of Playwright'} does not start; {SETTING} can name another\n{said}"
            ) from None
        self._identify(self._browser)
        return self._browser

    def program(self) -> str | None:
        """None for Playwright's own, which then picks its fast headless shell. Call it through `run`."""
        if named := os.environ.get(SETTING, "").strip():
            if found := shutil.which(str(Path(named).expanduser())):
                return found
            raise OdysseyError(f"{SETTING}={named}: there is no such program; unset it, or run: {INSTALL}")
        if Path(self._driver().chromium.executable_path).exists():
            return None
        if found := next(filter(None, map(shutil.which, _ON_PATH)), None):
            return found
        raise OdysseyError(f"the service desk needs Chromium, and there is none; run: {INSTALL}")

    def _driver(self) -> "Playwright":
        from playwright.sync_api import sync_playwright

        self._playwright = self._playwright or sync_playwright().start()
        return self._playwright

    def _identify(self, browser: "Browser") -> None:
        session = browser.new_browser_cdp_session()
        processes = session.send("SystemInfo.getProcessInfo")["processInfo"]
        session.detach()
        pid = next(each["id"] for each in processes if each["type"] == "browser")
        if self.process is None or self.process.pid != pid:
            # Only among our own descendants: a browser in a container or a sandbox may count its ids differently.
            ours = psutil.Process().children(recursive=True)
            self.process = next((each for each in ours if each.pid == pid), None)
            above = self.process.parents() if self.process else []
            self.driver = next((each for each in above if each.ppid() == os.getpid()), None)

    def _stop(self) -> None:
        if self.lost:
            for process in filter(None, (self.process, self.driver)):
                with contextlib.suppress(psutil.Error):
                    process.kill()
        elif self._playwright:
            with contextlib.suppress(Exception):
                self.run(self._playwright.stop)


_in_use: list[Chromium] = []
"""The one that was last given a tenant comes first."""
_choosing = threading.Lock()


def chromium(tenant: object = None) -> Chromium:
    """The tenant's browser, which is its own if one is free or another may be started."""
    with _choosing:
        _in_use[:] = [browser for browser in _in_use if not browser.lost] or [Chromium()]
        for browser in _in_use:
            if tenant is None or tenant in browser.tenants:
                return browser
        chosen = min(_in_use, key=lambda browser: len(browser.tenants))
        if chosen.tenants and len(_in_use) < _MOST_BROWSERS:
            chosen = Chromium()
        chosen.tenants.add(tenant)
        _in_use[:] = [chosen, *(browser for browser in _in_use if browser is not chosen)]
        return chosen


def vacate(tenant: object) -> None:
    with _choosing:
        for browser in _in_use:
            browser.tenants.discard(tenant)
