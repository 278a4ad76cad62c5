"""These are the agent's tools. They have the names and arguments of BrowserGym's `workarena++` actions.

A tool's docstring is shown to the agent as its description.
"""

from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Literal, Protocol

from pydantic import BeforeValidator, Field

from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.core.observation import Observation
from pytest_odyssey.core.tool import tool
from pytest_odyssey.work.desk_state import Activity

if TYPE_CHECKING:
    from collections.abc import Callable

    from pytest_odyssey.work.browser.window import Window


def _number_as_text(value: object) -> object:
    """Accept 12 for "12", which models often send."""
    return str(value) if type(value) in (int, float) else value


Text = Annotated[str, BeforeValidator(_number_as_text)]
Bid = Annotated[Text, Field(description="The element's id, from the square brackets in the tree.")]
Button = Literal["left", "middle", "right"]
Modifiers = Annotated[tuple[Literal["Alt", "Control", "ControlOrMeta", "Meta", "Shift"], ...], Field(max_length=5)]


class BrowserEnvironment(Protocol):
    """This is what the tools need of `Workstation`, which imports them and so cannot be imported here."""

    activity: Activity

    def perform(self, action: "Callable[[Window], object] | None" = None) -> Observation: ...

    def report_infeasible(self, reason: str) -> None: ...


@tool
def click(desk: BrowserEnvironment, bid: Bid, button: Button = "left", modifiers: Modifiers = ()) -> Observation:
    """Click an element. It is scrolled into view first."""
    return desk.perform(lambda window: window.click(bid, button, modifiers, count=1))


@tool
def dblclick(desk: BrowserEnvironment, bid: Bid, button: Button = "left", modifiers: Modifiers = ()) -> Observation:
    """Double-click an element."""
    return desk.perform(lambda window: window.click(bid, button, modifiers, count=2))


@tool
def hover(desk: BrowserEnvironment, bid: Bid) -> Observation:
    """Move the mouse over an element."""
    return desk.perform(lambda window: window.hover(bid))


@tool
def focus(desk: BrowserEnvironment, bid: Bid) -> Observation:
    """Give an element the keyboard's focus."""
    return desk.perform(lambda window: window.ask("focus", bid))


@tool
def clear(desk: BrowserEnvironment, bid: Bid) -> Observation:
    """Empty a text field."""
    return desk.perform(lambda window: window.ask("fill", bid, ""))


@tool
def fill(desk: BrowserEnvironment, bid: Bid, value: Text, enable_autocomplete_menu: bool = False) -> Observation:
    """Replace the text of a field. A field with autocompletion then offers suggestions, whatever the last argument."""
    return desk.perform(lambda window: window.ask("fill", bid, value))


@tool
def select_option(desk: BrowserEnvironment, bid: Bid, options: Text | list[Text]) -> Observation:
    """Choose an option, by its text, in a combobox that lists its options. The id is that of the combobox."""
    wanted = [options] if isinstance(options, str) else options
    if len(wanted) != 1:
        raise ActionError(f"select_option: every list here takes one option, and {len(wanted)} were given.")
    return desk.perform(lambda window: window.ask("select", bid, wanted[0]))


@tool
def press(
    desk: BrowserEnvironment, bid: Bid, key_comb: Annotated[Text, Field(min_length=1, max_length=60)]
) -> Observation:
    """Focus an element and press a key or a combination, such as Enter, ArrowDown or Control+a."""
    return desk.perform(lambda window: window.press(bid, key_comb))


@tool
def drag_and_drop(desk: BrowserEnvironment, from_bid: Bid, to_bid: Bid) -> Observation:
    """Drag one element onto another."""
    return desk.perform(lambda window: window.drag(from_bid, to_bid))


@tool
def scroll(desk: BrowserEnvironment, delta_x: float, delta_y: float) -> Observation:
    """Scroll by this many pixels, rightwards and downwards. The tree holds the whole page even without it."""
    return desk.perform(lambda window: window.ask("scroll", delta_x, delta_y))


@tool
def goto(desk: BrowserEnvironment, url: str) -> Observation:
    """Open an address of the service desk in this tab."""
    return desk.perform(lambda window: window.goto(url))


@tool
def go_back(desk: BrowserEnvironment) -> Observation:
    """Go to the page before this one in the tab's history."""
    return desk.perform(lambda window: window.go("back"))


@tool
def go_forward(desk: BrowserEnvironment) -> Observation:
    """Go to the page after this one in the tab's history."""
    return desk.perform(lambda window: window.go("forward"))


@tool
def new_tab(desk: BrowserEnvironment) -> Observation:
    """Open the home page in a new tab, which becomes the active one."""
    return desk.perform(lambda window: window.open_tab())


@tool
def tab_close(desk: BrowserEnvironment) -> Observation:
    """Close the active tab."""
    return desk.perform(lambda window: window.close_tab())


@tool
def tab_focus(desk: BrowserEnvironment, index: int) -> Observation:
    """Make a tab the active one. They are numbered from 0."""
    return desk.perform(lambda window: window.focus_tab(index))


@tool
def noop(desk: BrowserEnvironment, wait_ms: float = 1000) -> Observation:
    """Look at the page again. There is never a need to wait, since every action returns with the page at rest."""
    return desk.perform()


@tool
def send_msg_to_user(desk: BrowserEnvironment, text: Text) -> Observation:
    """Say something to the user, such as the answer to their question. The episode goes on, and they do not reply."""
    desk.activity.messages.append(text)
    return desk.perform()


@tool
def report_infeasible(desk: BrowserEnvironment, reason: str) -> Observation:
    """Tell the user why what they ask cannot be done. This ends the episode."""
    desk.report_infeasible(reason)
    return replace(desk.perform(), done=True)


TOOLS = (
    click, dblclick, hover, focus, clear, fill, select_option, press, drag_and_drop, scroll, goto, go_back, go_forward,
    new_tab, tab_close, tab_focus, noop, send_msg_to_user, report_infeasible,
)  # fmt: skip
