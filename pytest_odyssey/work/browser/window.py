"""One episode's browser context, with its tabs. Every method runs on the browser's thread."""

import contextlib
import json
import sys
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urljoin, urlsplit

from playwright.sync_api import Error, Page

from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.core.plain_data import shorten
from pytest_odyssey.work.browser.chromium import Chromium
from pytest_odyssey.work.browser.marks import marked
from pytest_odyssey.work.web.server import Server

HOST = "desk.test"
ORIGIN = f"http://{HOST}"
"""The same in every episode, so that no port shows in an observation."""
MAX_TABS = 10
MAX_ADDRESS = 8000
_PATIENCE_MS = 60_000
_MAX_REDIRECTS = 20
_CONTROL_OR_META = "Meta" if sys.platform == "darwin" else "Control"  # Playwright 1.44 does not know the name


@dataclass(frozen=True)
class Sight:
    tabs: tuple[tuple[str, str], ...]
    """The title and the address of each."""
    active: int
    focused: str
    tree: str
    html: str | None
    image: bytes | None
    error: str
    """What went wrong after the action itself had been done."""


class Window:
    def __init__(self, chromium: Chromium, server: Server, address: str) -> None:
        self.chromium = chromium
        self._context = self.chromium.browser().new_context(
            viewport={"width": 1280, "height": 720},
            proxy={"server": server.address, "bypass": "<-loopback>"},
            locale="en-US",
            timezone_id="UTC",
            accept_downloads=False,
        )
        self._context.set_default_timeout(_PATIENCE_MS)
        self._context.add_cookies([{"name": server.cookie, "value": server.key, "url": ORIGIN, "httpOnly": True}])
        self._context.add_init_script(_script())
        self.targets: list[tuple[str, str, list[float] | None]] = []
        """The id, name and box of each element that was acted on, since this was last emptied."""
        self._tabs: dict[Page, tuple[str, str]] = {}
        self.open_tab(address)

    def close(self) -> None:
        with contextlib.suppress(Error):  # the browser may have died
            self._context.close()

    @property
    def tabs(self) -> tuple[tuple[str, str], ...]:
        """The title and the address of each, as last seen."""
        return tuple(self._tabs.values())

    @property
    def active(self) -> int:
        return list(self._tabs).index(self.page)

    def look(self, extras: Collection[str]) -> Sight:
        """Once the page is at rest."""
        seen = self._observe("html" in extras, "marks" in extras)
        self._tabs[self.page] = (seen["title"], seen["url"])
        error = ""
        if seen["opened"]:
            try:
                self.open_tab(seen["opened"])
                return self.look(extras)
            except ActionError as refusal:
                error = str(refusal)
        image = self.page.screenshot() if "screenshot" in extras or "marks" in extras else None
        if image and "marks" in extras:
            image = marked(image, seen["marks"])
        return Sight(self.tabs, self.active, seen["focused"], seen["tree"], seen["html"], image, error)

    def ask(self, command: str, *values: object) -> Any:
        """Runs one of the commands in page.js."""
        reply = json.loads(self.page.evaluate("call => odyssey(JSON.parse(call))", json.dumps([command, *values])))
        self.targets += reply["targets"]
        if "refused" in reply:
            raise ActionError(reply["refused"])
        return reply["result"]

    def click(self, bid: str, button: Literal["left", "middle", "right"], modifiers: Sequence[str], count: int) -> None:
        x, y = self.ask("aim", bid)
        with self._holding(modifiers):
            self.page.mouse.click(x, y, button=button, click_count=count)

    def hover(self, bid: str) -> None:
        self.page.mouse.move(*self.ask("aim", bid))

    def drag(self, from_bid: str, to_bid: str) -> None:
        start, end = self.ask("aimAtBoth", from_bid, to_bid)
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end)
        self.page.mouse.up()

    def press(self, bid: str, combination: str) -> None:
        self.ask("focus", bid)
        *held, key = combination[:-1].split("+")
        try:
            with self._holding(held):
                self.page.keyboard.press(key + combination[-1:])
        except Error as error:
            if "Unknown key" not in error.message:
                raise
            wanted = "a key such as Enter, Tab, ArrowDown, a or Control+a"
            raise ActionError(f"{shorten(combination, 40)!r} is not {wanted}. Text is entered with fill.") from None

    def goto(self, url: str) -> None:
        self.page.goto(_ours(self.page.url, url), wait_until="commit")

    def go(self, direction: Literal["back", "forward"]) -> None:
        if not self.ask("canGo", direction):
            raise ActionError(f"This tab has no page to go {direction} to.")
        (self.page.go_back if direction == "back" else self.page.go_forward)(wait_until="commit")

    def open_tab(self, address: str = "/") -> None:
        if len(self._tabs) >= MAX_TABS:
            raise ActionError(f"At most {MAX_TABS} tabs can be open. Close one first.")
        self.page = self._context.new_page()
        self._tabs[self.page] = ("", "")
        self.page.goto(_ours(ORIGIN, address), wait_until="commit")

    def close_tab(self) -> None:
        closing = self.page
        del self._tabs[closing]
        if self._tabs:
            self.focus_tab(len(self._tabs) - 1)
        else:
            self.open_tab()
        closing.close()

    def focus_tab(self, index: int) -> None:
        if not 0 <= index < len(self._tabs):
            raise ActionError(f"There is no tab {index}. The tabs are numbered from 0 to {len(self._tabs) - 1}.")
        self.page = list(self._tabs)[index]
        self.page.bring_to_front()

    def _observe(self, *wanted: bool) -> Any:
        for _ in range(_MAX_REDIRECTS):
            try:
                return self.ask("observe", *wanted)
            except Error as error:
                if "context was destroyed" not in error.message:
                    raise
        raise RuntimeError("the page keeps leading to another")

    @contextlib.contextmanager
    def _holding(self, keys: Sequence[str]) -> Iterator[None]:
        with contextlib.ExitStack() as held:
            for key in (_CONTROL_OR_META if each == "ControlOrMeta" else each for each in keys):
                self.page.keyboard.down(key)
                held.callback(self.page.keyboard.up, key)
            yield


def _ours(base: str, url: str) -> str:
    """The address is built anew from its path and query, so the browser cannot read another host into it."""
    if len(url) > MAX_ADDRESS:
        raise ActionError(f"An address can have at most {MAX_ADDRESS} characters.")
    try:
        parts = urlsplit(urljoin(base, url.strip()))
    except ValueError:
        parts = urlsplit("")
    if (parts.scheme, parts.netloc) != ("http", HOST):
        raise ActionError(f"{shorten(url, 80)!r} is out of reach. Only pages of {ORIGIN}/ can be opened.")
    return f"{ORIGIN}/{parts.path.lstrip('/')}{'?' * bool(parts.query)}{parts.query}"


@cache
def _script() -> str:
    names = ("tree.js", "survey.js", "page.js")
    parts = (Path(__file__).with_name(name).read_text(encoding="utf-8") for name in names)
    return '(() => {"use strict";\n' + "\n".join(parts) + "\n})();"
