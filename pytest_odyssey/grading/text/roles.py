"""This module lists the values that a text must give, and says which of them a reader could confuse.

A value's role is what it stands for, such as the refund or the date. The items of one list share a role, and so do the
keys of the rows. (A row's key is its first value, such as the name of the guest that it is about.) Every other value
has a role of its own.
"""

from collections.abc import Mapping, Sequence
from datetime import datetime
from itertools import chain

from pytest_odyssey.grading.text.figures import CURRENCIES, PERIODS, Figure
from pytest_odyssey.grading.text.finder import Finder
from pytest_odyssey.grading.text.statements import Clause
from pytest_odyssey.grading.text.wanted import Item, Quantity, Row, Several, bare, is_figure, items_of, kind_of, spelled


class Roles:
    """`Roles` holds the wanted values of one `Content`, grouped by what they stand for."""

    def __init__(self, lines: Mapping[str, Item | Several], rows: Sequence[Row], in_prose: Sequence[Item]) -> None:
        labelled_lists = [items_of(value) for value in lines.values()]
        self._keys = [row[0] for row in rows]
        self._row_values = list(chain.from_iterable(row[1:] for row in rows))
        self._roles: list[Sequence[Item]] = [*labelled_lists, self._keys]
        self._roles += [[item] for item in self._row_values]

        self.labels = list(lines)
        self.values: list[Item] = [*chain.from_iterable(self._roles), *in_prose]
        self.decisions = [spelled(value) for value in lines.values() if _is_a_decision(value)]
        """The labelled values that are a plain word, such as "approved"."""
        self.count = max(len(items) for items in [rows, *labelled_lists])
        """How many rows there are, or items in the longest list."""
        self.currencies = {item.unit for item in self.values if isinstance(item, Quantity)} & CURRENCIES
        self.totals = _column_totals(rows)

    def misplaced_in(self, rest: str, clause: Clause, finder: Finder) -> str:
        """Return a wanted value that is repeated away from its label or key, where it may be misread, or "".

        `rest` is the clause's text without the values that are in their right place.
        """
        names_a_key = any(finder.finds(clause.text, key) for key in self._keys)
        for role in self._roles:
            for item in role:
                if kind_of(item) == "text":
                    is_beside_a_wrong_key = names_a_key and item in self._row_values
                    is_a_second_key = bool(clause.values) and role is self._keys
                    is_ambiguous = is_beside_a_wrong_key or is_a_second_key
                else:
                    is_ambiguous = self._another_role_has_its_kind(item, role)
                if is_ambiguous and (spans := finder.spans(rest, item)):
                    start, end = spans[0]
                    return rest[start:end]
        return ""

    def _another_role_has_its_kind(self, item: Item, own_role: Sequence[Item]) -> bool:
        kind = kind_of(item)
        for role in self._roles:
            if role is not own_role and any(kind_of(other) == kind and other != item for other in role):
                return True
        return False

    def could_be_wanted(self, figure: Figure, extras: Sequence[Item] = ()) -> bool:
        """Whether a reader might take the figure for one of the wanted values, or for one of `extras`."""
        return any(_looks_like(figure, item) for item in (*self.values, *extras))

    def has_value_in(self, text: str, finder: Finder) -> bool:
        return any(finder.finds(text, item) for item in self.values)

    def has_decision_in(self, text: str, finder: Finder) -> bool:
        return any(finder.finds(text, decision) for decision in self.decisions)

    def has_figure_in(self, text: str, finder: Finder) -> bool:
        return any(finder.finds(text, item) for item in self.values if is_figure(item))


def _looks_like(figure: Figure, item: Item) -> bool:
    if isinstance(item, datetime):
        return figure.kind in ("date", "time")
    if isinstance(item, Quantity) and item.unit and figure.unit:
        both_are_money = item.unit in CURRENCIES and figure.unit in CURRENCIES
        return both_are_money or item.unit == figure.unit
    if isinstance(item, Quantity) and not item.unit and figure.unit in PERIODS:  # "3 weeks" is no count of things
        return False
    return kind_of(item) == figure.kind


def _is_a_decision(value: Item | Several) -> bool:
    """Whether the value is text in lower case, which tells a decision from a name."""
    return not isinstance(value, Several) and kind_of(value) == "text" and spelled(value).islower()


def _column_totals(rows: Sequence[Row]) -> list[float | Quantity]:
    """Return the sum of each column that holds only numbers, in the unit of its first."""
    totals: list[float | Quantity] = []
    for column in zip(*rows, strict=False):
        numbers = [value for value in map(bare, column) if isinstance(value, int | float)]
        if len(numbers) < len(column):
            continue
        if isinstance(column[0], Quantity):
            totals.append(Quantity(sum(numbers), column[0].unit))
        else:
            totals.append(sum(numbers))
    return totals
