"""An errand is one simple job to whose page the agent must find the way. Each has a twin that cannot be done.

Both twins are drawn and worded by the same code. The infeasible one then has one part that is borrowed from another
form, list or item, so nothing but a look at the page tells the two apart.

`@workflow` makes a task for each combination of the values listed in it. Its first argument is the skill tested, and
`longest` is the most steps that the scripted solution takes. Level 2 is given the goals of the `atoms`, which are the
job's parts. Level 3 gets the `ticket` instead.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from pytest_odyssey.core.resources import material
from pytest_odyssey.work.atoms import catalog, forms, lists
from pytest_odyssey.work.atoms.browser_actions import BrowserActions
from pytest_odyssey.work.atoms.chain import chain
from pytest_odyssey.work.atoms.refusals import refuse_after
from pytest_odyssey.work.checks.refusal import Looked
from pytest_odyssey.work.data.catalog import MAX_QUANTITY
from pytest_odyssey.work.data.entry import show
from pytest_odyssey.work.data.query import Key, Query
from pytest_odyssey.work.data.schema import Field, TableSchema, tables
from pytest_odyssey.work.level1 import FORMS, ITEMS, LISTS
from pytest_odyssey.work.workflows import Atom, Workflow, World, workflow

_JOBS = (
    [f"create {table}" for table in FORMS]
    + [f"order {item}" for item in ITEMS]
    + [f"filter {table}" for table in LISTS]
    + [f"sort {table}" for table in LISTS]
)
_LONGEST = 49  # a hardware asset with 26 values, 14 of them references, on five tabs
_LEAST_PARTS = 3
"""The fewest conditions or sort keys in an errand. With fewer, the one that is missing would be easy to guess."""


class _Part(NamedTuple):
    """A part is one field, condition, sort key or option of a request."""

    label: str
    words: str
    """How the request words it, with its value."""


@dataclass(frozen=True)
class _Errand:
    """This holds what is needed to make both twins of one errand."""

    title: str
    atom: Atom
    """The job as it can be done."""
    parts: Sequence[_Part]
    borrowed: _Part
    """A part that is real elsewhere, but does not exist here."""
    replaceable: Sequence[_Part]
    """The parts whose place the borrowed one may take. If there is none, it is added."""
    request: Callable[[Sequence[str]], str]
    """Returns the whole request, given the words of its parts."""
    look: Atom
    """The job of opening the page that shows which fields, columns or options there are."""
    looked: Looked
    """The check that it was opened."""


@workflow("memorization", longest=_LONGEST, named="errand", job=_JOBS)
def navigate(world: World, job: str) -> Workflow:
    errand = _errand(world, job)
    return Workflow(errand.title, [errand.atom], errand.atom.goal)


@workflow("infeasible", longest=_LONGEST, named="errand", job=_JOBS, case=(1, 2))
def infeasible(world: World, job: str, case: int) -> Workflow:
    """The two cases of a job differ only in what they draw."""
    errand = _errand(world, job)
    parts = list(errand.parts)
    if errand.replaceable:
        parts[parts.index(world.draw.choice(errand.replaceable))] = errand.borrowed
    else:
        parts.insert(world.draw.integer(0, len(parts)), errand.borrowed)
    goal = errand.request([part.words for part in parts])
    look = replace(errand.look, goal=goal, checks=(errand.looked,))
    real = [part.label for part in parts if part != errand.borrowed]
    return Workflow(errand.title, refuse_after(look, errand.borrowed.label, real), goal)


def _errand(world: World, job: str) -> _Errand:
    """Draw the errand for a job such as "create incident". Its second word, the subject, is a table or an item."""
    kind, subject = job.split()
    draw_errand = {"order": _order, "create": _create, "filter": _filter, "sort": _sort}[kind]
    return draw_errand(world, subject)


def _order(world: World, subject: str) -> _Errand:
    item = world.database.rows("catalog_item", name=ITEMS[subject])[0]
    quantity = world.draw.integer(1, MAX_QUANTITY)
    options = catalog.some_options(world, item["name"])
    atom = catalog.order_item(world, item["name"], quantity, options)
    lender, label = _draw_loan(world, "options", subject)
    value = catalog.some_options(world, ITEMS[lender])[label]
    return _Errand(
        title="Place an order",
        atom=atom,
        parts=[_option_part(*option) for option in options.items()],
        borrowed=_option_part(label, value),
        replaceable=(),
        request=partial(catalog.order_request, item["name"], item["category"], quantity),
        look=chain("", [_click("link", item["category"], start=atom.start), _click("link", item["name"])]),
        looked=Looked("the item's page", f"/catalog/item/{item['id']}"),
    )


def _option_part(label: str, value: str) -> _Part:
    return _Part(label, catalog.spelled_option(label, value))


def _create(world: World, subject: str) -> _Errand:
    table = tables()[subject]
    values = forms.some_values(world, subject, FORMS[subject])
    atom = forms.create_record(subject, values)
    parts = {}
    for name, value in values.items():
        parts[name] = _Part(table.fields[name].label, forms.spelled(table.fields[name], value))
    lender, field = _draw_lent_field(world, "fields", subject)
    open_form = Atom(goal="", start=atom.start, checks=(), solve=_do_nothing, steps=0)
    hidden_sections = table.sections[2:]  # a form opens with its main section and its first tab showing
    open_tabs = [_click("tab", section.title) for section in hidden_sections if not section.folded]
    return _Errand(
        title=f"Create a new {table.label.lower()}",
        atom=atom,
        parts=list(parts.values()),
        borrowed=_Part(field.label, forms.spelled(field, _some_value(world, lender, field))),
        # Without a mandatory field, or one that another depends on, the job would be infeasible for a second reason.
        replaceable=[parts[name] for name in forms.dispensable(subject, values)],
        request=partial(forms.creation_request, subject),
        look=chain("", [open_form, *open_tabs]),
        looked=Looked("the form", _form_addresses(table)),
    )


def _filter(world: World, subject: str) -> _Errand:
    table = tables()[subject]
    wanted = lists.some_filter(world, subject, least=_LEAST_PARTS)
    conditions = Query(wanted).conditions
    lender, field = _draw_lent_field(world, "columns", subject)
    value = world.any_row(lender.name)[field.name]
    return _on_a_list(
        title=f"Filter the {table.plural} list",
        table=table,
        atom=lists.filter_list(subject, wanted),
        parts=[_Part(table.fields[condition.field].label, condition.describe(table)) for condition in conditions],
        borrowed=_Part(field.label, lists.condition_for(field.name, value).describe(lender)),
        request=partial(lists.filter_request, subject, needs_all=len(wanted) > 1),
    )


def _sort(world: World, subject: str) -> _Errand:
    table = tables()[subject]
    keys = lists.some_order(world, subject, least=_LEAST_PARTS)
    lender, field = _draw_lent_field(world, "columns", subject)
    return _on_a_list(
        title=f"Sort the {table.plural} list",
        table=table,
        atom=lists.sort_list(subject, keys),
        parts=[_Part(table.fields[key.field].label, key.describe(table)) for key in keys],
        borrowed=_Part(field.label, Key(field.name, descending=world.draw.chance(0.5)).describe(lender)),
        request=partial(lists.sort_request, subject),
    )


def _on_a_list(
    title: str,
    table: TableSchema,
    atom: Atom,
    parts: list[_Part],
    borrowed: _Part,
    request: Callable[[Sequence[str]], str],
) -> _Errand:
    # The list shows which columns there are, and so does the error page for an address with an unknown column.
    list_addresses = rf"(?:/error)?/list/{table.name}(?:\?.*)?"
    return _Errand(
        title=title,
        atom=atom,
        parts=parts,
        borrowed=borrowed,
        replaceable=parts,
        request=request,
        look=_click("button", "Filter and sort", start=atom.start),
        looked=Looked("the list", f"{list_addresses}|{_form_addresses(table)}"),  # the form has the same fields
    )


def _form_addresses(table: TableSchema) -> str:
    """Return a pattern for the addresses of the table's forms. An asset and a hardware asset share theirs."""
    alike = "|".join(other.name for other in tables().values() if other.storage == table.storage)
    return rf"/form/(?:{alike})/(?:new|\d+)"


def _draw_loan(world: World, what: str, subject: str) -> tuple[str, str]:
    """Draw one of the "fields", "columns" or "options" that the subject lacks.

    Return the table or item that does have it, and its name there.
    """
    lender, name = world.draw.choice(material("work/workflows.yaml")["borrowed"][what][subject]).split(".")
    return lender, name


def _draw_lent_field(world: World, what: str, subject: str) -> tuple[TableSchema, Field]:
    lender, name = _draw_loan(world, what, subject)
    return tables()[lender], tables()[lender].fields[name]


def _some_value(world: World, table: TableSchema, field: Field) -> str:
    """Draw a value such as a feasible job would give that field on its own form."""
    while True:
        value = show(world.database, table, world.inventor.record(table.name, fullness=1))[field.name]
        if value not in ("", field.default):
            return value


def _click(role: str, name: str, start: str = "") -> Atom:
    return Atom(goal="", start=start, checks=(), solve=lambda browser: browser.click(role, name), steps=1)


def _do_nothing(browser: BrowserActions) -> None:
    pass
