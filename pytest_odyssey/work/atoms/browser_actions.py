"""A scripted agent, such as the oracle, finds elements by name in the tree, and calls the same tools as any agent.

The tree is the page's accessibility tree, in which `bid` is an element's id. A reference is a field that names another
record, and offers suggestions as it is filled.
"""

from collections.abc import Sequence

from pytest_odyssey.core.episode import Episode
from pytest_odyssey.work.browser.tree import Node, read_tree

_TEXT_ROLES = "textbox searchbox combobox"


class BrowserActions:
    """These actions raise if an element is missing or a call is refused, since an oracle never tries again."""

    def __init__(self, episode: Episode) -> None:
        self.episode = episode
        self.answer: str | None = None
        """What the agent will return when its script ends."""

    @property
    def nodes(self) -> list[Node]:
        """The tree of the latest observation."""
        return list(read_tree(self.episode.observation.text))

    def find(self, roles: str, name: str, within: Sequence[str] = ()) -> Node:
        """Return the one node that has this name and one of these roles, which are separated by spaces.

        Where several have the name, `within` picks one by the names of the nodes directly above it.
        """
        named = [node for node in self.nodes if node.name == name and node.role in roles.split()]
        matches = [node for node in named if node.is_directly_within(tuple(within))]
        if len(matches) != 1:
            url = self.episode.observation.data["url"]
            raise LookupError(f"wanted one {roles} {name!r} on {url}, found {len(matches)}")
        return matches[0]

    def do(self, tool: str, **arguments: object) -> None:
        """Call a tool."""
        observation = self.episode.call(tool, **arguments)
        if not observation.ok:
            first_line, _, _ = observation.text.partition("\n")
            raise RuntimeError(f"{tool} was refused: {first_line}")

    def click(self, role: str, name: str, within: Sequence[str] = ()) -> None:
        self.do("click", bid=self.find(role, name, within).bid)

    def fill(self, name: str, text: str) -> None:
        self.do("fill", bid=self.find(_TEXT_ROLES, name).bid, value=text)

    def press(self, name: str, key: str) -> None:
        """Press a key in a text field."""
        self.do("press", bid=self.find(_TEXT_ROLES, name).bid, key_comb=key)

    def enter(self, name: str, value: str, *, pick: bool = True) -> None:
        """Give any kind of field a value, unless it has that already. That takes one step.

        With `pick`, a reference takes a second step, which clicks the value among the suggestions.
        """
        node = self.find("textbox combobox checkbox", name)
        if node.role == "checkbox":
            if f"checked='{value}'" not in node.states:
                self.do("click", bid=node.bid)
            return
        if node.value == value:
            return
        if "hasPopup='menu'" in node.states:
            self.do("select_option", bid=node.bid, options=value)
            return
        self.do("fill", bid=node.bid, value=value)
        is_reference = node.role == "combobox"
        if pick and is_reference and value:
            self.click("option", value, within=["Suggestions"])

    def goto(self, address: str) -> None:
        self.do("goto", url=address)

    def say(self, text: str) -> None:
        self.do("send_msg_to_user", text=text)
