"""This module reads the service desk's navigation menu, which is labelled All, from `fixtures/work/menu.yaml`."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from pytest_odyssey.core.resources import material
from pytest_odyssey.work.data.query import Condition, Query, all_of
from pytest_odyssey.work.data.schema import tables


@dataclass(frozen=True)
class Module:
    """A module is one link in the menu, such as Incident > All."""

    path: tuple[str, ...]
    """The application, the section if there is one, and the module's own name."""
    address: str

    def __str__(self) -> str:
        return " > ".join(self.path)


def list_address(table: str, query: Query | None = None) -> str:
    """Return the address of a table's list, filtered and sorted by the query if there is one."""
    return f"/list/{table}?{query or Query()}"


@cache
def modules() -> tuple[Module, ...]:
    return tuple(_modules((), material("work/menu.yaml")))


def module_at(address: str) -> Module | None:
    """Return the module that links to this address. Of several that do, return the first in the menu."""
    return _by_address().get(address)


def most_similar_module(module: Module) -> Module:
    """Return the module that is most easily taken for this one: one of the same name, or else one beside it."""

    def similarity(other: Module) -> tuple[bool, bool]:
        has_same_name = other.path[-1] == module.path[-1]
        has_same_parent = other.path[:-1] == module.path[:-1]
        return has_same_name, has_same_parent

    others = [other for other in modules() if other.address not in (module.address, "/")]
    return max(others, key=similarity)


@cache
def _by_address() -> dict[str, Module]:
    return {module.address: module for module in reversed(modules())}


def _modules(path: tuple[str, ...], entry: str | Mapping[str, Any]) -> Iterator[Module]:
    """Yield the modules that an entry of the file stands for."""
    if not isinstance(entry, str):  # an application or a section
        for name, child in entry.items():
            yield from _modules((*path, name), child)
    elif entry.startswith("/"):  # an address
        yield Module(path, entry)
    elif entry.startswith("each "):  # "each TABLE FIELD" makes a module for each of the field's choices
        _, table, field = entry.split()
        for choice in tables()[table].fields[field].choices:
            query = Query(all_of([Condition(field, "is", choice)]))
            yield Module((*path, choice), list_address(table, query))
    else:  # "TABLE" or "TABLE QUERY"
        table, _, query_text = entry.partition(" ")
        yield Module(path, list_address(table, Query.parse(tables()[table], query_text)))
