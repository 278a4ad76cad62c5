"""This module reads the accessibility tree that `tree.js` writes into each observation."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass

HTML_HEADING = "HTML:\n"
"""With `--odyssey-observe html`, a blank line and this heading separate the tree from the page's markup."""

_QUOTED = r"'(?:\\.|[^'\\])*'"
# An element, such as: [41] combobox 'Caller'. Plain text has no id.
_ELEMENT = re.compile(rf"(?:\[(?P<bid>\d+)\] )?(?P<role>\w+) (?P<name>{_QUOTED})")
# A line of the tree, indented by tabs, such as: [41] combobox 'Caller' value='an', clickable, visible
_LINE = re.compile(rf"(?P<indent>\t+){_ELEMENT.pattern}(?: value=(?P<value>{_QUOTED}))?(?:, (?P<states>.*))?")


@dataclass(frozen=True)
class Node:
    """A node is one line of the tree: an element, or a piece of text."""

    bid: str
    """The id by which the tools refer to the element. It is empty for text."""
    role: str
    name: str
    value: str
    states: tuple[str, ...]
    """Such as ("clickable", "expanded=False")."""
    within: tuple[str, ...]
    """The names of the nodes above it, from the top. Those with no name are left out."""

    def is_directly_within(self, names: tuple[str, ...]) -> bool:
        """Return whether these are the names of the nearest nodes above this one. With no names, it is true."""
        return not names or self.within[-len(names) :] == names


def read_tree(observation_text: str) -> Iterator[Node]:
    """Yield the nodes of the page, from top to bottom."""
    without_html, _, _ = observation_text.partition(f"\n\n{HTML_HEADING}")
    ancestors: list[str] = []
    for line in without_html.split("\n"):
        match = _LINE.fullmatch(line)
        if match is None:  # the lines above the tree, and its root
            continue
        depth = len(match["indent"]) - 1
        del ancestors[depth:]
        node = Node(
            bid=match["bid"] or "",
            role=match["role"],
            name=_unquoted(match["name"]),
            value=_unquoted(match["value"] or "''"),
            states=tuple((match["states"] or "").split(", ")),
            within=tuple(name for name in ancestors if name),
        )
        yield node
        ancestors.append(node.name)


def name_of_element(element: str) -> str | None:
    """Return "Caller" for `[41] combobox 'Caller'`, or None for a text that is not in that notation."""
    match = _ELEMENT.fullmatch(element)
    return _unquoted(match["name"]) if match else None


def _unquoted(literal: str) -> str:
    if "\\" not in literal:  # as is true of most, and `literal_eval` is slow
        return literal[1:-1]
    return str(ast.literal_eval(literal))
