"""The Company Protocols: articles that hold the rules which a level 3 ticket leaves out."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pytest_odyssey.core.resources import material
from pytest_odyssey.work.world import LETTERS, World

BASE = "Company Protocols"
_FILE = "work/protocols.yaml"


@dataclass(frozen=True)
class Protocol:
    title: str
    purpose: str
    rules: Sequence[str]
    """A line each. `[text](/address)` is a link."""

    def edition(self, world: World) -> str:
        """A code that only its article tells."""
        draw = world.draw.fork("edition", self.title)
        return f"{''.join(draw.sample(LETTERS, 2))}-{draw.integer(1000, 9999)}"


@dataclass(frozen=True)
class Shipped(Protocol):
    terms: Mapping[str, Any]
    names: Sequence[str]

    def says(self, *names: str) -> str:
        """These rules as plain text."""
        return re.sub(r"\[([^\]]+)\]\([^)]*\)", r"\1", " ".join(self.rules[self.names.index(name)] for name in names))


def shipped(world: World, name: str) -> Shipped:
    """With the terms that hold in this world, however often it is asked for."""
    written, draw = material(_FILE)[name], world.draw.fork("protocol", name)
    terms = {term: draw.choice(options) for term, options in written["terms"].items()}
    rules = [rule.format_map(terms) for rule in written["rules"].values()]
    return Shipped(written["title"], written["purpose"], rules, terms, list(written["rules"]))


def publish(world: World, own: Protocol | None) -> None:
    """Put all shipped protocols into the knowledge base, and the workflow's own."""
    protocols: dict[str, Protocol] = {(each := shipped(world, name)).title: each for name in material(_FILE)}
    base = world.invent("knowledge_base", title=BASE, description="How the service desk does its recurring jobs.")
    for title, protocol in sorted((protocols | ({own.title: own} if own else {})).items()):
        code = protocol.edition(world)
        last = f"When you close the ticket, quote this edition's code, {code}, and no other, in its work notes."
        rules = "\n".join(f"{number}. {rule}" for number, rule in enumerate([*protocol.rules, last], 1))
        body = f"{protocol.purpose}\n\n## Rules\n\n{rules}"
        world.invent("article", title=title, body=body, knowledge_base=base["id"], topic="Protocols")
