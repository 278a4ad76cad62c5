"""Supplies invented names for people, companies, cities and projects."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import cycle

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.resources import material


def name_banks() -> Mapping[str, Sequence[str]]:
    """Return the lists of names, by kind: `first`, `last`, `companies`, `cities` and `projects`."""
    banks: Mapping[str, Sequence[str]] = material("people/names.yaml")
    return banks


class NameSupply:
    """A name supply hands out names in a random order, leaving out those in `taken`.

    A name is repeated only after all the others of its kind have been used.
    """

    def __init__(self, draw: Draw, taken: Collection[str]) -> None:
        self._unused: dict[str, Iterator[str]] = {}
        for kind, names in name_banks().items():
            free_names = [name for name in names if name not in taken]
            self._unused[kind] = cycle(draw.shuffled(free_names))

    def name(self, kind: str) -> str:
        """Return the next name of a kind that `name_banks` lists."""
        return next(self._unused[kind])
