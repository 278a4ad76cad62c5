"""Which values a text is wanted to give, and which of them a reader could mistake for each other."""

from collections.abc import Mapping, Sequence
from datetime import datetime

from pytest_odyssey.grading.text.figures import CURRENCIES, Figure
from pytest_odyssey.grading.text.finder import Finder
from pytest_odyssey.grading.text.statements import Clause
from pytest_odyssey.grading.text.wanted import Item, Quantity, Row, Several, bare, items_of, kind_of, spelled


class Roles:
    def __init__(self, lines: Mapping[str, Item | Several], rows: Sequence[Row], in_prose: Sequence[Item]) -> None:
        self.labels = list(lines)
        self._keys = [row[0] for row in rows]
        self._in_rows = [item for row in rows for item in row[1:]]
        # The items of one list share a role, and so do the keys of the rows.
        self._by_role: list[Sequence[Item]] = [*map(items_of, lines.values()), self._keys]
        self._by_role += [[item] for item in self._in_rows]
        self.values: list[Item] = [*(item for role in self._by_role for item in role), *in_prose]
        self.decisions = [spelled(value) for value in lines.values() if _is_a_word(value)]
        self.count = max([len(rows), *(len(items_of(value)) for value in lines.values())])
        """How many rows there are, or items in the longest list."""
        self.currencies = {item.unit for item in self.values if isinstance(item, Quantity)} & CURRENCIES
        self.totals = [total for column in zip(*rows, strict=False) for total in _total_of(column)]

    def misplaced_in(self, rest: str, statement: Clause, finder: Finder) -> str:
        """A wanted value that the rest of a statement repeats away from its label or key, where it may mean another."""
        names_a_key = any(finder.finds(statement.text, key) for key in self._keys)
        for role in self._by_role:
            for item in role:
                kind = kind_of(item)
                if kind == "text":
                    is_ambiguous = (names_a_key and item in self._in_rows) or bool(
                        statement.about and role is self._keys
                    )
                else:
                    others = [other for some in self._by_role if some is not role for other in some]
                    is_ambiguous = any(kind_of(other) == kind and other != item for other in others)
                if is_ambiguous and (spans := finder.spans(rest, item)):
                    return rest[slice(*spans[0])]
        return ""

    def could_be_wanted(self, figure: Figure, extras: Sequence[Item] = ()) -> bool:
        """Whether a reader might take the figure for one of the wanted values, or of those that may be added."""
        for item in (*self.values, *extras):
            if isinstance(item, datetime):
                is_alike = figure.kind in ("date", "time")
            elif isinstance(item, Quantity) and item.unit and figure.unit:
                is_alike = item.unit == figure.unit or {item.unit, figure.unit} <= CURRENCIES
            else:
                is_alike = kind_of(item) == figure.kind
            if is_alike:
                return True
        return False

    def is_in(self, text: str, finder: Finder, *, decisions_only: bool = False) -> bool:
        items: Sequence[Item] = self.decisions if decisions_only else self.values
        return any(finder.finds(text, item) for item in items)

    def has_figure_in(self, text: str, finder: Finder) -> bool:
        return any(finder.finds(text, item) for item in self.values if kind_of(item) not in ("text", "code"))


def _is_a_word(value: Item | Several) -> bool:
    """A decision is a word in lower case, as a name is not."""
    return not isinstance(value, Several) and kind_of(value) == "text" and spelled(value).islower()


def _total_of(column: Sequence[Item]) -> list[float | Quantity]:
    numbers = [number for item in column if isinstance(number := bare(item), int | float)]
    if len(numbers) < len(column):
        return []
    first = column[0]
    return [Quantity(sum(numbers), first.unit) if isinstance(first, Quantity) else sum(numbers)]
