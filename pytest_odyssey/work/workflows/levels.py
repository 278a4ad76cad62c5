"""This module makes a task of a workflow: numbered steps in the chat at level 2, and a ticket at level 3.

A workflow is a sequence of atoms, which are small jobs with checks of their own. The oracle is its scripted solution. A
ticket leaves the rules to a protocol, which is an article in the knowledge base. Its edition code must be quoted when
the ticket is closed.
"""

from dataclasses import replace
from functools import partial

from pytest_odyssey.core.task import Spec
from pytest_odyssey.work.atoms.atom import Atom, specify
from pytest_odyssey.work.atoms.browser_actions import BrowserActions
from pytest_odyssey.work.atoms.chain import chain, numbered_steps
from pytest_odyssey.work.atoms.records import update
from pytest_odyssey.work.checks.refusal import MISSING
from pytest_odyssey.work.checks.ticket import TABLE, Closed
from pytest_odyssey.work.data.database import Row
from pytest_odyssey.work.data.menu import modules
from pytest_odyssey.work.data.schema import tables
from pytest_odyssey.work.workflows.protocols import KNOWLEDGE_BASE, Protocol, publish
from pytest_odyssey.work.workflows.workflow import Workflow
from pytest_odyssey.work.world import World

LEAST_BUDGET = 50
DONE = "Closed Complete"
GIVEN_UP = "Closed Skipped"

_NO_DAMAGE = "Change no record beyond what is asked."
_IF_INFEASIBLE = (
    "If the task names a field, column or option that does not exist, it cannot be done. "
    "In that case, make sure of it on the form, list or catalog item concerned, and change no record."
)
_FORM_OF_REASON = (
    f'As the reason, give the line "{MISSING}: NAME" with the name of what does not exist, and add no other remarks.'
)
_LEVEL_2_RULES = f"{_NO_DAMAGE} {_IF_INFEASIBLE} Report the task as infeasible. {_FORM_OF_REASON}"
_LEVEL_3_GOAL = (
    "Do the task that is assigned to you. It is open now, and you will find it again under Service Desk > My Work. "
    f"{_NO_DAMAGE} When it is done, set its state to {DONE}. {_IF_INFEASIBLE} "
    f"Only set the task's state to {GIVEN_UP}, and after that report it as infeasible. {_FORM_OF_REASON}"
)


def compose(world: World, workflow: Workflow, level: int, longest: int = 0, observe: str | None = None) -> Spec:
    """Return the task of doing the workflow at this level.

    The budget is twice the oracle's steps. The workflow itself counts as at least `longest` of them, so that all the
    tasks that one `@workflow` function makes get the same budget.
    """
    goal = f"{workflow.title}.\n{numbered_steps(workflow.atoms)}\n\n{_LEVEL_2_RULES}"
    as_steps = chain(goal, workflow.atoms, start="/")
    job = as_steps if level == 2 else _as_ticket(world, workflow)
    padding = max(longest - as_steps.steps, 0)
    return specify(world, job, observe, budget=max(LEAST_BUDGET, 2 * (job.steps + padding)))


def _as_ticket(world: World, workflow: Workflow) -> Atom:
    """Add the protocols and a ticket to the world. Return the job of reading them, doing the work and closing it."""
    protocol = workflow.protocol
    publish(world, protocol)
    description = workflow.ticket
    edition = ""
    reading = []
    if protocol:
        description += f'\n\nFollow the protocol "{protocol.title}" in the knowledge base {KNOWLEDGE_BASE}.'
        edition = protocol.edition(world)
        reading.append(_read_protocol(protocol, edition))
    colleague = world.user - 1  # the last of the users who were there before the agent's own
    ticket = world.add(TABLE, short_description=workflow.title, description=description, opened_by=colleague)
    address = f"{tables()[TABLE].page}{ticket['id']}"

    *work, last = workflow.atoms
    if last.is_refusal:  # that ends the episode, so the ticket has to be closed before it
        closing = _close_ticket(ticket, GIVEN_UP, edition)
        atoms = [*reading, *work, closing, last]
    else:
        closing = _close_ticket(ticket, DONE, edition)
        atoms = [*reading, *work, last, closing]
    job = chain(_LEVEL_3_GOAL, atoms, address)

    closing_first = chain("", [closing, *workflow.atoms], address)
    closing_only = chain("", [closing], address)
    variants = {"oracle:other": closing_first.script_for("oracle:other"), "cheat:close-only": closing_only.solve}
    return replace(job, variants={**job.variants, **variants})


def _read_protocol(protocol: Protocol, edition: str) -> Atom:
    """Return the job of opening a protocol. It has no check, but the oracle raises unless the page has the code."""

    def read(browser: BrowserActions) -> None:
        browser.fill("Search the knowledge base", protocol.title)
        browser.click("button", "Search")
        browser.click("link", protocol.title)
        if edition not in browser.episode.observation.text:
            raise LookupError(f"the page does not say {edition}")

    return Atom(goal="", start="/knowledge", checks=(), solve=read, steps=3)


def _close_ticket(ticket: Row, state: str, edition: str) -> Atom:
    [my_work] = [module for module in modules() if module.path == ("Service Desk", "My Work")]
    values = {"state": state}
    if edition:
        values["work_notes"] = edition
    wordier_values = {"state": state, "work_notes": f"Edition: {edition.lower()}"}
    return Atom(
        goal="",
        start=my_work.address,
        checks=(Closed(ticket["id"], state, edition),),
        solve=partial(update, tables()[TABLE], ticket, values),
        steps=len(values) + 2,  # two open the ticket and save it
        variants={"oracle:other": partial(update, tables()[TABLE], ticket, wordier_values)},
    )
