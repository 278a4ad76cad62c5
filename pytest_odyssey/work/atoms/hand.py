"""How an oracle works the browser: by the names in the tree, through the same tools as any agent."""

import ast
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pytest_odyssey.core.episode import Episode

_QUOTED = r"'(?:\\.|[^'\\])*'"
_LINE = re.compile(rf"(\t+)(?:\[(\d+)\] )?(\w+) ({_QUOTED})(?: value=({_QUOTED}))?(?:, (.*))?")


@dataclass(frozen=True)
class Node:
    bid: str
    role: str
    name: str
    value: str
    states: tuple[str, ...]
    within: tuple[str, ...]
    """The names of the nodes above it, from the top. Those with no name are left out."""


def read_tree(observed: str) -> Iterator[Node]:
    above: list[str] = []
    for line in filter(None, map(_LINE.fullmatch, observed.partition("\n\nHTML:\n")[0].split("\n"))):
        name, value = (_unquoted(each or "''") for each in line.group(4, 5))
        above[len(line[1]) - 1 :] = []
        yield Node(line[2] or "", line[3], name, value, tuple((line[6] or "").split(", ")), tuple(filter(None, above)))
        above.append(name)


def _unquoted(text: str) -> str:
    return str(ast.literal_eval(text)) if "\\" in text else text[1:-1]


class BrowserActions:
    """Raises if an element is missing or an action is refused, since an oracle never tries again."""

    def __init__(self, episode: Episode) -> None:
        self.episode = episode
        self.answer: str | None = None
        """What the agent will return."""

    @property
    def nodes(self) -> list[Node]:
        return list(read_tree(self.episode.observation.text))

    def find(self, roles: str, name: str, within: Sequence[str] = ()) -> Node:
        """The one node of that name that has one of the roles, and directly above it, those of `within`."""
        named = [node for node in self.nodes if node.name == name and node.role in roles.split()]
        found = [node for node in named if not within or node.within[-len(within) :] == tuple(within)]
        if len(found) != 1:
            raise LookupError(
                f"wanted one {roles} {name!r} on {self.episode.observation.data['url']}, found {len(found)}"
            )
        return found[0]

    def do(self, tool: str, **arguments: object) -> None:
        seen = self.episode.call(tool, **arguments)
        if not seen.ok:
            raise RuntimeError(f"{tool} was refused: {seen.text.partition(chr(10))[0]}")

    def click(self, role: str, name: str, within: Sequence[str] = ()) -> None:
        self.do("click", bid=self.find(role, name, within).bid)

    def fill(self, name: str, text: str) -> None:
        self.do("fill", bid=self.find("textbox searchbox combobox", name).bid, value=text)

    def press(self, name: str, key: str) -> None:
        self.do("press", bid=self.find("textbox searchbox combobox", name).bid, key_comb=key)

    def enter(self, name: str, value: str, pick: bool = True) -> None:
        """Give any kind of field a value. It takes at most one step, or two if a suggestion is picked."""
        node = self.find("textbox combobox checkbox", name)
        if node.role == "checkbox":
            if f"checked='{value}'" not in node.states:
                self.do("click", bid=node.bid)
        elif node.value != value and "hasPopup='menu'" in node.states:
            self.do("select_option", bid=node.bid, options=value)
        elif node.value != value:
            self.do("fill", bid=node.bid, value=value)
            if pick and value and node.role == "combobox":
                self.click("option", value, ["Suggestions"])

    def goto(self, address: str) -> None:
        self.do("goto", url=address)

    def say(self, text: str) -> None:
        self.do("send_msg_to_user", text=text)
