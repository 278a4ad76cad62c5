"""The invented names of people, companies, cities and projects."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import cycle

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.resources import material


def name_banks() -> Mapping[str, Sequence[str]]:
    """The names of each kind: `first`, `last`, `companies`, `cities` and `projects`."""
    banks: Mapping[str, Sequence[str]] = material("people/names.yaml")
    return banks


class NameSupply:
    """A supply of names. None is in `taken`, and none comes again until its bank is used up."""

    def __init__(self, draw: Draw, taken: Collection[str]) -> None:
        self._banks: dict[str, Iterator[str]] = {
            kind: cycle(draw.shuffled(name for name in names if name not in taken))
            for kind, names in name_banks().items()
        }

    def name(self, kind: str) -> str:
        return next(self._banks[kind])
