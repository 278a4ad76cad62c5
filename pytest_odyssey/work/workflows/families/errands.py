"""Finding the way to a level 1 job, and its twin, which asks for a field, column or option that does not exist.

Both twins are drawn and worded by the same code. The infeasible one then has one part that is borrowed from another
form, list or item, so nothing but a look at the page tells the two apart.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

from pytest_odyssey.core.resources import material
from pytest_odyssey.work.atoms import catalog, forms, lists
from pytest_odyssey.work.atoms.chain import chain
from pytest_odyssey.work.atoms.hand import BrowserActions
from pytest_odyssey.work.atoms.refusals import refuse_after
from pytest_odyssey.work.checks.refusal import Looked
from pytest_odyssey.work.data.entry import show
from pytest_odyssey.work.data.query import Condition, Key, Query
from pytest_odyssey.work.data.schema import Field, TableSchema, tables
from pytest_odyssey.work.data.store import MAX_QUANTITY
from pytest_odyssey.work.level1 import FORMS, ITEMS, LISTS
from pytest_odyssey.work.workflows import Atom, Workflow, World, workflow

_JOBS = [("create", table) for table in FORMS] + [("order", item) for item in ITEMS]
_JOBS += [(kind, table) for kind in ("filter", "sort") for table in LISTS]
_LONGEST = 49  # a hardware asset with 26 values, 14 of them references, on five tabs
_LEAST_PARTS = 3
"""Of a filter or a sort order. With fewer, the one that is missing would be easy to guess."""


class _Part(NamedTuple):
    """A field, condition, sort key or option of a request."""

    label: str
    words: str


@dataclass(frozen=True)
class _Errand:
    title: str
    atom: Atom
    """The job as it can be done."""
    parts: Sequence[_Part]
    borrowed: _Part
    replaceable: Sequence[_Part]
    """The parts whose place the borrowed one may take. If there is none, it is added."""
    request: Callable[[Sequence[str]], str]
    """Words the job, given the words of its parts."""
    look: Atom
    """Goes to where one can see which fields, columns or options there are."""
    looked: Looked


@workflow("memorization", longest=_LONGEST, named="errand", job=[f"{kind} {subject}" for kind, subject in _JOBS])
def navigate(world: World, job: str) -> Workflow:
    errand = _errand(world, *job.split())
    return Workflow(errand.title, [errand.atom], errand.atom.goal)


@workflow("infeasible", longest=_LONGEST, named="errand", job=navigate.axes["job"], case=(1, 2))
def infeasible(world: World, job: str, case: int) -> Workflow:
    """The two cases of a job differ only in what they draw."""
    errand = _errand(world, *job.split())
    parts = list(errand.parts)
    if errand.replaceable:
        parts[parts.index(world.draw.choice(errand.replaceable))] = errand.borrowed
    else:
        parts.insert(world.draw.integer(0, len(parts)), errand.borrowed)
    goal = errand.request([part.words for part in parts])
    look = replace(errand.look, goal=goal, checks=(errand.looked,))
    real = [part.label for part in parts if part != errand.borrowed]
    return Workflow(errand.title, refuse_after(look, errand.borrowed.label, real), goal)


def _errand(world: World, kind: str, subject: str) -> _Errand:
    return {"order": _order, "create": _create, "filter": _filter, "sort": _sort}[kind](world, subject)


def _order(world: World, subject: str) -> _Errand:
    item = world.database.rows("catalog_item", name=ITEMS[subject])[0]
    quantity = world.draw.integer(1, MAX_QUANTITY)
    options = catalog.some_options(world, item["name"])
    atom = catalog.order_item(world, item["name"], quantity, options)
    lender, label = _lent(world, "options", subject)
    value = catalog.some_options(world, ITEMS[lender])[label]
    return _Errand(
        title="Place an order",
        atom=atom,
        parts=list(map(_Part, options, catalog.spelled_options(options))),
        borrowed=_Part(label, *catalog.spelled_options({label: value})),
        replaceable=(),
        request=partial(catalog.order_request, item["name"], item["category"], quantity),
        look=chain("", [_click(atom.start, "link", item["category"]), _click("", "link", item["name"])]),
        looked=Looked("the item's page", f"/catalog/item/{item['id']}"),
    )


def _create(world: World, subject: str) -> _Errand:
    table = tables()[subject]
    values = forms.some_values(world, subject, FORMS[subject])
    atom = forms.create_record(subject, values)
    parts = {}
    for name, value in values.items():
        parts[name] = _Part(table.fields[name].label, forms.spelled(table.fields[name], value))
    lender, field = _lent_field(world, "fields", subject)
    tabs = [_click("", "tab", section.title) for section in table.sections[2:] if not section.folded]
    return _Errand(
        title=f"Create a new {table.label.lower()}",
        atom=atom,
        parts=list(parts.values()),
        borrowed=_Part(field.label, forms.spelled(field, _some_value(world, lender, field))),
        # Without a mandatory field, or one that another depends on, the job would be infeasible for a second reason.
        replaceable=[parts[name] for name in forms.dispensable(subject, values)],
        request=partial(forms.creation_request, subject),
        look=chain("", [Atom("", atom.start, (), _stay, 0), *tabs]),
        looked=Looked("the form", _form_addresses(table)),
    )


def _filter(world: World, subject: str) -> _Errand:
    table = tables()[subject]
    wanted = lists.some_filter(world, subject, least=_LEAST_PARTS)
    conditions = Query(wanted).conditions
    lender, field = _lent_field(world, "columns", subject)
    value = world.any_row(lender.name)[field.name]
    return _on_a_list(
        f"Filter the {table.plural} list",
        table,
        lists.filter_list(subject, wanted),
        [_Part(table.fields[condition.field].label, condition.describe(table)) for condition in conditions],
        _Part(field.label, Condition(field.name, "is" if value else "empty", value).describe(lender)),
        partial(lists.filter_request, subject, len(wanted) > 1),
    )


def _sort(world: World, subject: str) -> _Errand:
    table = tables()[subject]
    keys = lists.some_order(world, subject, least=_LEAST_PARTS)
    lender, field = _lent_field(world, "columns", subject)
    return _on_a_list(
        f"Sort the {table.plural} list",
        table,
        lists.sort_list(subject, keys),
        [_Part(table.fields[key.field].label, key.describe(table)) for key in keys],
        _Part(field.label, Key(field.name, world.draw.chance(0.5)).describe(lender)),
        partial(lists.sort_request, subject),
    )


def _on_a_list(
    title: str,
    table: TableSchema,
    atom: Atom,
    parts: list[_Part],
    borrowed: _Part,
    request: Callable[[Sequence[str]], str],
) -> _Errand:
    """A list's columns are the fields of its form, and an address with an unknown column gets a page that says so."""
    looked = Looked("the list", rf"(?:/error)?/list/{table.name}(?:\?.*)?|{_form_addresses(table)}")
    look = _click(atom.start, "button", "Filter and sort")
    return _Errand(title, atom, parts, borrowed, parts, request, look, looked)


def _form_addresses(table: TableSchema) -> str:
    """Return a pattern. The form of an asset may be served as that of a hardware asset, and has the same fields."""
    alike = "|".join(other.name for other in tables().values() if other.storage == table.storage)
    return rf"/form/(?:{alike})/(?:new|\d+)"


def _lent(world: World, what: str, subject: str) -> tuple[str, str]:
    """Draw something that the subject lacks. Return the table or item that has it, and its name there."""
    lender, name = world.draw.choice(material("work/workflows.yaml")["borrowed"][what][subject]).split(".")
    return lender, name


def _lent_field(world: World, what: str, subject: str) -> tuple[TableSchema, Field]:
    lender, name = _lent(world, what, subject)
    return tables()[lender], tables()[lender].fields[name]


def _some_value(world: World, table: TableSchema, field: Field) -> str:
    """Draw a value such as a feasible job would give that field on its own form."""
    while True:
        value = show(world.database, table, world.inventor.record(table.name, 1))[field.name]
        if value not in ("", field.default):
            return value


def _click(start: str, role: str, name: str) -> Atom:
    return Atom("", start, (), lambda hand: hand.click(role, name), 1)


def _stay(hand: BrowserActions) -> None:
    pass
