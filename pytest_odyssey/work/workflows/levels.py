"""A workflow as a task: numbered steps in the chat at level 2, and a ticket at level 3."""

from dataclasses import replace
from functools import partial

from pytest_odyssey.core.task import Spec
from pytest_odyssey.work.atoms.atom import Atom, specify
from pytest_odyssey.work.atoms.chain import chain, numbered_steps
from pytest_odyssey.work.atoms.hand import BrowserActions
from pytest_odyssey.work.atoms.records import update
from pytest_odyssey.work.checks.refusal import MISSING
from pytest_odyssey.work.checks.ticket import TABLE, Closed
from pytest_odyssey.work.data.database import Row
from pytest_odyssey.work.data.menu import modules
from pytest_odyssey.work.data.schema import tables
from pytest_odyssey.work.workflows.protocols import BASE, Protocol, publish
from pytest_odyssey.work.workflows.workflow import Workflow
from pytest_odyssey.work.world import World

LEAST_BUDGET = 50
DONE, GIVEN_UP = "Closed Complete", "Closed Skipped"
_RULE = "Change no record beyond what is asked."
_IF_INFEASIBLE = (
    "If the task names a field, column or option that does not exist, it cannot be done. "
    "In that case, make sure of it on the form, list or catalog item concerned, and change no record."
)
_REASON = f'In the reason, give the name of what does not exist on a line of its own, as "{MISSING}: NAME".'
_STEPS = f"{_RULE} {_IF_INFEASIBLE} Report the task as infeasible. {_REASON}"
_TICKET = (
    "Do the task that is assigned to you. It is open now, and you will find it again under Service Desk > My Work. "
    f"{_RULE} When it is done, set its state to {DONE}. {_IF_INFEASIBLE} "
    f"Only set the task's state to {GIVEN_UP}, and after that report it as infeasible. {_REASON}"
)


def compose(world: World, flow: Workflow, level: int, longest: int = 0, observe: str | None = None) -> Spec:
    """The budget is twice the oracle's steps, counting `longest` for the workflow's own atoms, and at least 50."""
    job = chain(f"{flow.title}.\n{numbered_steps(flow.atoms)}\n\n{_STEPS}", flow.atoms, "/")
    whole = job if level == 2 else _as_ticket(world, flow)
    return specify(world, whole, observe, max(LEAST_BUDGET, 2 * (whole.steps + max(longest - job.steps, 0))))


def _as_ticket(world: World, flow: Workflow) -> Atom:
    publish(world, flow.protocol)
    pointer = f'\n\nFollow the protocol "{flow.protocol.title}" in the knowledge base {BASE}.' if flow.protocol else ""
    ticket = world.add(TABLE, short_description=flow.title, description=flow.ticket + pointer, opened_by=world.user - 1)
    edition = flow.protocol.edition(world) if flow.protocol else ""
    reading = [_read(flow.protocol, edition)] if flow.protocol else []
    *work, last = flow.atoms
    address = f"{tables()[TABLE].page}{ticket['id']}"
    closing = _close(ticket, GIVEN_UP if last.is_refusal else DONE, edition)
    ending = [closing, last] if last.is_refusal else [last, closing]  # a refusal ends the episode
    whole, other = (chain(_TICKET, atoms, address) for atoms in ([*reading, *work, *ending], [closing, *work, last]))
    variants = {"oracle:other": other.move("oracle:other"), "cheat:close-only": chain("", [closing], address).solve}
    return replace(whole, variants={**whole.variants, **variants})


def _read(protocol: Protocol, edition: str) -> Atom:
    def read(hand: BrowserActions) -> None:
        hand.fill("Search the knowledge base", protocol.title)
        hand.click("button", "Search")
        hand.click("link", protocol.title)
        if edition not in hand.episode.observation.text:
            raise LookupError(f"the page does not say {edition}")

    return Atom("", "/knowledge", (), read, 3)


def _close(ticket: Row, state: str, edition: str) -> Atom:
    my_work = next(module for module in modules() if module.path[-1] == "My Work")
    right = {"state": state} | ({"work_notes": edition} if edition else {})
    other = {"state": state, "work_notes": f"Dealt with by the rules. {edition.lower()}"}
    close = partial(update, tables()[TABLE], ticket)
    return Atom(
        goal="",
        start=my_work.address,
        checks=(Closed(ticket["id"], state, edition),),
        solve=partial(close, right),
        steps=2 + len(right),
        variants={"oracle:other": partial(close, other)},
    )
