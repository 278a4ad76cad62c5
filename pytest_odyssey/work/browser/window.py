"""A window is one episode's browser context, with its tabs."""

import contextlib
import json
import sys
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Any, Literal
from urllib.parse import urljoin, urlsplit

from playwright.sync_api import Error, Page

from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.core.plain_data import shorten
from pytest_odyssey.work.browser.chromium import Chromium
from pytest_odyssey.work.browser.marks import with_marks
from pytest_odyssey.work.browser.observations import BrowserState, BrowserTab
from pytest_odyssey.work.web.server import Server

HOST = "desk.test"
ORIGIN = f"http://{HOST}"
"""Where the browser believes the desk to be. It is the same in every episode, so no port shows in an observation."""
MAX_TABS = 10
MAX_ADDRESS = 8000
_TIMEOUT_MS = 60_000
_MAX_REDIRECTS = 20
_CONTROL_OR_META = "Meta" if sys.platform == "darwin" else "Control"  # Playwright 1.44 lacks the key ControlOrMeta


class Window:
    """This carries out the tools' actions in the browser. Call its methods only through `Chromium.run`."""

    def __init__(self, chromium: Chromium, server: Server, address: str) -> None:
        self.chromium = chromium
        self._context = self.chromium.browser().new_context(
            viewport={"width": 1280, "height": 720},
            # Every request goes to the desk's server. Chromium would otherwise send those for localhost directly.
            proxy={"server": server.address, "bypass": "<-loopback>"},
            locale="en-US",
            timezone_id="UTC",
            accept_downloads=False,
        )
        self._context.set_default_timeout(_TIMEOUT_MS)
        self._context.add_cookies([{"name": server.cookie, "value": server.key, "url": ORIGIN, "httpOnly": True}])
        self._context.add_init_script(_page_script())
        self.targets: list[tuple[str, str, list[float] | None]] = []
        """The id, name and box of each element that was acted on, since this was last emptied."""
        self._tabs: dict[Page, BrowserTab] = {}
        self.open_tab(address)

    def close(self) -> None:
        with contextlib.suppress(Error):  # the browser may have died
            self._context.close()

    @property
    def tabs(self) -> tuple[BrowserTab, ...]:
        return tuple(self._tabs.values())

    @property
    def active(self) -> int:
        """The index of the active tab, whose page is `page`."""
        return list(self._tabs).index(self.page)

    def observe(self, extras: Collection[str]) -> BrowserState:
        """Wait until the page is at rest, and describe it. `extras` may have "html", "screenshot" and "marks"."""
        page = self._read_page(with_html="html" in extras, with_boxes="marks" in extras)
        self._tabs[self.page] = BrowserTab(page["title"], page["url"])

        refusal = None
        if page["opened"]:  # a link was clicked so as to open it in a new tab, which page.js leaves to us
            try:
                self.open_tab(page["opened"])
                return self.observe(extras)
            except ActionError as error:
                refusal = error

        image = None
        if "marks" in extras:
            image = with_marks(self.page.screenshot(), page["marks"])
        elif "screenshot" in extras:
            image = self.page.screenshot()
        return BrowserState(self.tabs, self.active, page["focused"], page["tree"], page["html"], image, refusal)

    def ask(self, command: str, *values: object) -> Any:
        """Run one of the `commands` in page.js, and return its result. Raises ActionError if the page refuses it."""
        reply = json.loads(self.page.evaluate("call => odyssey(JSON.parse(call))", json.dumps([command, *values])))
        self.targets += reply["targets"]
        if "refused" in reply:
            raise ActionError(reply["refused"], code=reply["code"])
        return reply["result"]

    def click(self, bid: str, button: Literal["left", "middle", "right"], modifiers: Sequence[str], count: int) -> None:
        x, y = self.ask("aim", bid)  # the point at which the mouse hits the element with this id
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
        held, key = _split_combination(combination)
        try:
            with self._holding(held):
                self.page.keyboard.press(key)
        except Error as error:
            if "Unknown key" not in error.message:  # Playwright's errors have no codes
                raise
            wanted = "a key such as Enter, Tab, ArrowDown, a or Control+a"
            raise ActionError(f"{shorten(combination, 40)!r} is not {wanted}. Text is entered with fill.") from None

    def goto(self, url: str) -> None:
        self.page.goto(_address_on_the_desk(self.page.url, url), wait_until="commit")

    def go(self, direction: Literal["back", "forward"]) -> None:
        if not self.ask("canGo", direction):
            raise ActionError(f"This tab has no page to go {direction} to.")
        if direction == "back":
            self.page.go_back(wait_until="commit")
        else:
            self.page.go_forward(wait_until="commit")

    def open_tab(self, address: str = "/") -> None:
        if len(self._tabs) >= MAX_TABS:
            raise ActionError(f"At most {MAX_TABS} tabs can be open. Close one first.")
        self.page = self._context.new_page()
        self._tabs[self.page] = BrowserTab(title="", url="")
        self.page.goto(_address_on_the_desk(ORIGIN, address), wait_until="commit")

    def close_tab(self) -> None:
        """Close the active tab, and go to the last one. If it was the only one, open the home page."""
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

    def _read_page(self, *, with_html: bool, with_boxes: bool) -> Any:
        """Run `observe` in page.js. If the page navigates away meanwhile, the call is lost, so ask the new page."""
        for _ in range(_MAX_REDIRECTS):
            try:
                return self.ask("observe", with_html, with_boxes)
            except Error as error:
                if "context was destroyed" not in error.message:  # Playwright's errors have no codes
                    raise
        raise RuntimeError("the page keeps leading to another")

    @contextlib.contextmanager
    def _holding(self, keys: Sequence[str]) -> Iterator[None]:
        """Hold these keys down for the duration of the block."""
        with contextlib.ExitStack() as held:
            for name in keys:
                key = _CONTROL_OR_META if name == "ControlOrMeta" else name
                self.page.keyboard.down(key)
                held.callback(self.page.keyboard.up, key)
            yield


def _split_combination(combination: str) -> tuple[list[str], str]:
    """Split "Control+Shift+a" into the keys to hold and the key to press, which may itself be "+"."""
    head, last_character = combination[:-1], combination[-1:]
    *held, start_of_key = head.split("+")
    return held, start_of_key + last_character


def _address_on_the_desk(base: str, url: str) -> str:
    """Resolve `url` against `base`, and raise ActionError if it leads away from the service desk.

    The address is built anew from its path and query, so the browser cannot read another host into it.
    """
    if len(url) > MAX_ADDRESS:
        raise ActionError(f"An address can have at most {MAX_ADDRESS} characters.")
    try:
        parts = urlsplit(urljoin(base, url.strip()))
    except ValueError:
        parts = urlsplit("")
    if (parts.scheme, parts.netloc) != ("http", HOST):
        raise ActionError(f"{shorten(url, 80)!r} is out of reach. Only pages of {ORIGIN}/ can be opened.")
    address = f"{ORIGIN}/{parts.path.lstrip('/')}"
    return f"{address}?{parts.query}" if parts.query else address


@cache
def _page_script() -> str:
    """Return the script that runs in every page before the page's own. Its three files share one private scope."""
    names = ("tree.js", "survey.js", "page.js")
    parts = (Path(__file__).with_name(name).read_text(encoding="utf-8") for name in names)
    return '(() => {"use strict";\n' + "\n".join(parts) + "\n})();"
