"""A protocol is an article in the knowledge base. It holds the rules that a level 3 ticket leaves out.

At level 3 the agent is given its job as a ticket on the service desk. At level 2 it gets numbered steps, which quote
the rules instead.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pytest_odyssey.core.resources import material
from pytest_odyssey.work.world import LETTERS, World

KNOWLEDGE_BASE = "Company Protocols"
_FILE = "work/protocols.yaml"
# A link such as [problem list](/list/problem).
_LINK = re.compile(r"\[(?P<text>[^\]]+)\]\([^)]*\)")


@dataclass(frozen=True)
class Protocol:
    """A protocol tells an agent at level 3 how one kind of job is done."""

    title: str
    purpose: str
    """The article's opening paragraph."""
    rules: Sequence[str]
    """Each is one line of a numbered list. `[text](/address)` makes a link."""

    def edition(self, world: World) -> str:
        """Return a code such as BK-7311. Only the article has it, so quoting it proves that the article was opened."""
        draw = world.draw.fork("edition", self.title)
        letters = "".join(draw.sample(LETTERS, 2))
        return f"{letters}-{draw.integer(1000, 9999)}"


@dataclass(frozen=True)
class ShippedProtocol(Protocol):
    """This is a protocol from `fixtures/work/protocols.yaml`, as it was drawn for one task."""

    terms: Mapping[str, Any]
    """What was drawn for each part of the rules that varies, such as {"rounding": "up"}."""
    rules_by_name: Mapping[str, str]

    def says(self, *names: str) -> str:
        """Return the rules with these names as plain text, for the steps of level 2."""
        text = " ".join(self.rules_by_name[name] for name in names)
        return _LINK.sub(r"\g<text>", text)


def shipped(world: World, name: str) -> ShippedProtocol:
    """Return a shipped protocol with the terms that hold in this world. Every call gives the same terms."""
    declared = material(_FILE)[name]
    draw = world.draw.fork("protocol", name)
    terms = {term: draw.choice(options) for term, options in declared["terms"].items()}
    rules = {rule_name: rule.format_map(terms) for rule_name, rule in declared["rules"].items()}
    return ShippedProtocol(declared["title"], declared["purpose"], list(rules.values()), terms, rules)


def publish(world: World, own: Protocol | None) -> None:
    """Put all the shipped protocols into the knowledge base, and the workflow's `own` if it has one."""
    protocols: list[Protocol] = [shipped(world, name) for name in material(_FILE)]
    if own:
        protocols.append(own)
    by_title = {protocol.title: protocol for protocol in protocols}

    purpose = "How the service desk does its recurring jobs."
    knowledge_base = world.invent("knowledge_base", title=KNOWLEDGE_BASE, description=purpose)
    for title in sorted(by_title):
        body = _article_body(world, by_title[title])
        world.invent("article", title=title, body=body, knowledge_base=knowledge_base["id"], topic="Protocols")


def _article_body(world: World, protocol: Protocol) -> str:
    code = protocol.edition(world)
    last_rule = f"When you close the ticket, put this edition's code, {code}, in its work notes, and nothing else."
    rules = "\n".join(f"{number}. {rule}" for number, rule in enumerate([*protocol.rules, last_rule], 1))
    return f"{protocol.purpose}\n\n## Rules\n\n{rules}"
