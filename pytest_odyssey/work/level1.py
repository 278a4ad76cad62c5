"""This module lists the 33 tasks of `work_l1`. Each is one atom: a single job, such as sorting a list."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from pytest_odyssey.core.options import Options
from pytest_odyssey.core.task import Spec, Task
from pytest_odyssey.work.atoms import catalog, charts, forms, lists, menus, questions
from pytest_odyssey.work.atoms.atom import Atom, specify
from pytest_odyssey.work.curriculum import LEVEL_1_INSTANCES, instance_name
from pytest_odyssey.work.data.catalog import MAX_QUANTITY
from pytest_odyssey.work.world import World

LISTS = ("asset", "change_request", "hardware", "incident", "catalog_item", "user")
"""The tables whose lists are filtered and sorted."""
FORMS = {"change_request": 17, "hardware": 26, "incident": 20, "problem": 9, "user": 17}
"""The tables in which records are created, each with the most fields that a task fills in."""
ITEMS = {
    "developer-laptop": "Developer Laptop (Mac)",
    "standard-laptop": "Standard Laptop",
    "sales-laptop": "Sales Laptop",
    "development-laptop-pc": "Development Laptop (PC)",
    "loaner-laptop": "Loaner Laptop",
    "ipad-mini": "iPad mini",
    "ipad-pro": "iPad pro",
    "apple-watch": "Apple Watch",
    "macbook-pro-15": "Apple MacBook Pro 15",
}
"""The catalog items that are ordered, by their name in a task's id."""


class _Recipe(NamedTuple):
    family: str
    name: str
    draw_atom: Callable[[World], Atom]


def tasks(suite: str, options: Options) -> list[Task]:
    # A curriculum, which is WorkArena++'s way of sampling tasks, has several instances of each.
    instances = LEVEL_1_INSTANCES if options.curriculum else 1
    all_tasks = []
    for recipe in _recipes():
        for instance in range(1, instances + 1):
            name = instance_name(recipe.name, instance)
            build = partial(_build, name, recipe, options)
            all_tasks.append(Task(suite, name, options.seed, {"family": recipe.family, "level": 1}, build))
    return all_tasks


def _recipes() -> Iterator[_Recipe]:
    for table in LISTS:
        yield _Recipe("list-filter", f"filter-{table.replace('_', '-')}-list", partial(_filter, table))
    for table in LISTS:
        yield _Recipe("list-sort", f"sort-{table.replace('_', '-')}-list", partial(_sort, table))
    for table in FORMS:
        yield _Recipe("form", f"create-{table.replace('_', '-')}", partial(_create, table))
    for name, item in ITEMS.items():
        yield _Recipe("catalog", f"order-{name}", partial(_order, item))
    yield _Recipe("dashboard", "report-value", partial(charts.chart_value, on_dashboard=False))
    yield _Recipe("dashboard", "report-extreme", partial(charts.chart_extreme, on_dashboard=False))
    yield _Recipe("dashboard", "dashboard-value", partial(charts.chart_value, on_dashboard=True))
    yield _Recipe("dashboard", "dashboard-extreme", partial(charts.chart_extreme, on_dashboard=True))
    yield _Recipe("knowledge", "search-knowledge", _search_knowledge)
    yield _Recipe("menu", "open-module", _open_module)
    yield _Recipe("menu", "impersonate", _impersonate)


def _build(name: str, recipe: _Recipe, options: Options) -> Spec:
    world = World(options.seed, "l1", name)
    return specify(world, recipe.draw_atom(world), options.observe)


def _filter(table: str, world: World) -> Atom:
    return lists.filter_list(table, lists.some_filter(world, table))


def _sort(table: str, world: World) -> Atom:
    return lists.sort_list(table, lists.some_order(world, table))


def _create(table: str, world: World) -> Atom:
    return forms.create_record(table, forms.some_values(world, table, FORMS[table]))


def _order(item: str, world: World) -> Atom:
    quantity = world.draw.integer(1, MAX_QUANTITY)
    return catalog.order_item(world, item, quantity, catalog.some_options(world, item))


def _search_knowledge(world: World) -> Atom:
    article = world.draw.choice(world.population.articles)
    return questions.look_up(article, world.draw.choice(article.questions))


def _open_module(world: World) -> Atom:
    return menus.open_module(menus.some_module(world))


def _impersonate(world: World) -> Atom:
    return menus.impersonate(world, menus.some_colleague(world))
