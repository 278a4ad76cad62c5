"""This module writes the state of the browser as the observation that an agent gets."""

from dataclasses import dataclass
from typing import NamedTuple

from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.core.observation import Observation
from pytest_odyssey.work.browser.tree import HTML_HEADING


class BrowserTab(NamedTuple):
    """This is one tab, as it was when it was last observed."""

    title: str
    url: str


@dataclass(frozen=True)
class BrowserState:
    """This is what the browser shows once a page has come to rest."""

    tabs: tuple[BrowserTab, ...]
    active: int
    """The index of the active tab, which the remaining fields describe."""
    focused: str
    """The id of the element that has the focus, or "" if none has."""
    tree: str
    """The page's accessibility tree, as text."""
    html: str | None
    image: bytes | None
    refusal: ActionError | None
    """What went wrong after the action itself was done, as when a link would open one tab too many."""

    @property
    def active_tab(self) -> BrowserTab:
        return self.tabs[self.active]


def observation_of(state: BrowserState, refusal: ActionError | None) -> Observation:
    """Return the observation: a few header lines, the tree and perhaps the HTML, with blank lines between them."""
    error = str(refusal) if refusal else ""
    sections = [_header(state, error), state.tree]
    if state.html:
        sections.append(HTML_HEADING + state.html)
    data = {
        "url": state.active_tab.url,
        "title": state.active_tab.title,
        "tabs": [tab.title for tab in state.tabs],
        "active_tab": state.active,
        "focused": state.focused,
        "error": error,
    }
    code = refusal.code if refusal else None
    return Observation("\n\n".join(sections), ok=not error, image=state.image, data=data, code=code)


def _header(state: BrowserState, error: str) -> str:
    tabs = [f"{index} {tab.title!r}" for index, tab in enumerate(state.tabs)]
    tabs[state.active] += " (active)"
    focused = f"[{state.focused}]" if state.focused else "none"
    lines = [f"URL: {state.active_tab.url}", f"Tabs: {', '.join(tabs)}", f"Focused: {focused}"]
    if error:
        lines.insert(0, f"Error: {error}")
    return "\n".join(lines)
