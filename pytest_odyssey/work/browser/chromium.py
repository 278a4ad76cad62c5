"""This module starts this process's browsers. Episodes that are open at once get one each, up to a limit.

Playwright's blocking API leaves an event loop running on its thread, which would break a user's later async tests.
So a browser has a thread of its own, and everything that touches it goes through `Chromium.run`.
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
"""The environment variable that names the browser to use."""
INSTALL = "playwright install --with-deps chromium"
_PROGRAM_NAMES = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome", "google-chrome-stable")
_SECONDS_PER_CALL = 100.0
_MOST_BROWSERS = 8
"""Each takes a few hundred megabytes, so further episodes share them."""
_UNWANTED_FEATURES = (
    # Chromium heeds only the last --disable-features, so this repeats what matters from the one that Playwright passes.
    "HttpsUpgrades", "MediaRouter", "OptimizationHints", "PaintHolding", "Translate",
    # These waste work: a new frame host for every page, and processes for a browser window that nobody looks at.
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
    """The browser hung on an earlier call, so this call was not made. Another browser can be asked instead."""


class Chromium:
    """This is one browser process, with the thread through which it is driven. It starts when it is first used."""

    def __init__(self) -> None:
        # A `Deadline` runs calls on a separate thread, and stops waiting for one after this long.
        self._thread = Deadline(_SECONDS_PER_CALL)
        self._playwright: Playwright | None = None
        self._browser: Browser | None = None
        self.process: psutil.Process | None = None
        self.driver: psutil.Process | None = None
        """Playwright's own process, which stands between us and the browser."""
        self.environments: weakref.WeakSet[object] = weakref.WeakSet()
        """The environments that have a window in it."""
        self._hung = False
        self._lock = threading.RLock()
        atexit.register(self._stop)

    @property
    def lost(self) -> bool:
        """Whether the thread is stuck, or would be at the next call: Playwright waits for ever on a dead driver."""
        try:
            return self._hung or (self.driver is not None and self.driver.status() == psutil.STATUS_ZOMBIE)
        except psutil.NoSuchProcess:
            return True

    def run(self, function: Callable[[], T]) -> T:
        """Call the function on the browser's thread, and return its result.

        Raises Overran if this call hangs, and BrowserLost if an earlier one did.
        """
        with self._lock:  # so that the wait for a turn does not count against the deadline
            if self._hung:
                raise BrowserLost
            try:
                return self._thread.call(function)
            except Overran:
                self._hung = True
                self._stop()
                raise

    def browser(self) -> "Browser":
        """Return Playwright's browser, which is started if it is not running. Call this through `run`."""
        from playwright.sync_api import Error

        if self._browser:
            with contextlib.suppress(Error):
                self._find_processes(self._browser)  # a round trip, since news of a death arrives only during a call
                return self._browser
        program = self.program()
        is_root = hasattr(os, "geteuid") and os.geteuid() == 0  # Chromium has no sandbox for root
        try:
            self._browser = self._started_playwright().chromium.launch(
                executable_path=program, args=_FLAGS, chromium_sandbox=not is_root
            )
        except Error as error:
            problem = f"the browser {program or 'of Playwright'} does not start; {SETTING} can name another"
            raise OdysseyError(f"{problem}\n{_cause_of_failed_launch(error.message)}") from None
        self._find_processes(self._browser)
        return self._browser

    def program(self) -> str | None:
        """Return the path of the browser to start, or None for Playwright's own. Call this through `run`.

        Given no path, Playwright picks its headless shell, which is faster than its full browser.
        """
        if setting := os.environ.get(SETTING, "").strip():
            if path := shutil.which(str(Path(setting).expanduser())):
                return path
            raise OdysseyError(f"{SETTING}={setting}: there is no such program; unset it, or run: {INSTALL}")
        if Path(self._started_playwright().chromium.executable_path).exists():
            return None
        for name in _PROGRAM_NAMES:
            if path := shutil.which(name):
                return path
        raise OdysseyError(f"the service desk needs Chromium, and there is none; run: {INSTALL}")

    def _started_playwright(self) -> "Playwright":
        from playwright.sync_api import sync_playwright

        if self._playwright is None:
            self._playwright = sync_playwright().start()
        return self._playwright

    def _find_processes(self, browser: "Browser") -> None:
        """Set `process` and `driver`, so that both can be watched, and killed if they hang."""
        session = browser.new_browser_cdp_session()
        processes = session.send("SystemInfo.getProcessInfo")["processInfo"]
        session.detach()
        pids = {process["type"]: process["id"] for process in processes}
        if self.process is not None and self.process.pid == pids["browser"]:
            return

        # Look only among our own descendants: a browser in a container or a sandbox may count its ids differently.
        descendants = {process.pid: process for process in psutil.Process().children(recursive=True)}
        self.process = descendants.get(pids["browser"])
        ancestors = self.process.parents() if self.process else []
        started_by_us = [ancestor for ancestor in ancestors if ancestor.ppid() == os.getpid()]
        self.driver = started_by_us[0] if started_by_us else None

    def _stop(self) -> None:
        if self.lost:
            for process in (self.process, self.driver):
                if process is not None:
                    with contextlib.suppress(psutil.Error):
                        process.kill()
        elif self._playwright:
            with contextlib.suppress(Exception):
                self.run(self._playwright.stop)


def _cause_of_failed_launch(log: str) -> str:
    """Pick the line to show from Playwright's long report, which passes on Chromium's output as text."""
    if "No usable sandbox" in log or "sandboxing failed" in log:
        return "This system denies it a sandbox. An installed browser, such as google-chrome, usually has one."
    if first_error := re.search(r"\[err\] (.+)", log):
        return first_error[1]
    first_line, _, _ = log.partition("\n")
    return first_line


_browsers: list[Chromium] = []
"""The browsers of this process. The one that was last given to an environment comes first."""
_browsers_lock = threading.Lock()


def chromium(environment: object = None) -> Chromium:
    """Return the environment's browser. With no environment, return the one that was last given out.

    An environment that has none gets an idle browser, or else a new one, or at the limit the least busy one.
    """
    with _browsers_lock:
        _browsers[:] = [browser for browser in _browsers if not browser.lost]
        if not _browsers:
            _browsers.append(Chromium())
        if environment is None:
            return _browsers[0]
        for browser in _browsers:
            if environment in browser.environments:
                return browser

        chosen = min(_browsers, key=lambda browser: len(browser.environments))
        if chosen.environments and len(_browsers) < _MOST_BROWSERS:
            chosen = Chromium()
        else:
            _browsers.remove(chosen)
        _browsers.insert(0, chosen)
        chosen.environments.add(environment)
        return chosen


def release(environment: object) -> None:
    """Note that the environment no longer needs its browser, which can then serve another."""
    with _browsers_lock:
        for browser in _browsers:
            browser.environments.discard(environment)
