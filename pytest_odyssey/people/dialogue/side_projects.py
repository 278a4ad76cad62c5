"""Small matters from a phrase bank, which fill a history beside the job and its rivals."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import date
from itertools import cycle

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.resources import material
from pytest_odyssey.people.blanks import Blanks
from pytest_odyssey.people.dialogue.matter import Matter, stems
from pytest_odyssey.people.dialogue.wording import Statement
from pytest_odyssey.people.names import NameSupply

_MAX_CHANGE = 0.3
"""A figure that is revised stays within this share of what it was."""


def side_projects(
    job: str, today: date, strangers: NameSupply, draw: Draw, fields: Collection[str] = ()
) -> Iterator[Matter]:
    """Without end, and from these fields of work if any are given.

    None shares a word with `job`, its topic and request, since the request could then be taken to mean it.
    """
    templates = [template for template in material("people/matters.yaml") if not fields or template["field"] in fields]
    job_stems = stems(job)
    unlike = [template for template in templates if job_stems.isdisjoint(stems(template["topic"]))]
    for template in cycle(draw.shuffled(unlike or templates)):
        blanks = _SensibleBlanks(draw, strangers, today, template.get("ranges", {}))
        topic = template["topic"].format_map(blanks)
        [name] = blanks.values()
        blanks.update(topic=topic, Topic=topic[0].upper() + topic[1:])
        first, *rest = template["says"]
        is_changed = draw.chance(0.5)
        statements = [Statement(first.format_map(blanks), "superseded" if is_changed else "needed")]
        statements += [Statement(text.format_map(blanks)) for text in rest]
        if is_changed:
            statements.append(Statement(template["then"].format_map(blanks), follows=0))
        yield Matter(topic, statements, name)


class _SensibleBlanks(Blanks):
    def __init__(self, draw: Draw, strangers: NameSupply, today: date, ranges: Mapping[str, Sequence[str]]) -> None:
        super().__init__(draw, strangers, today)
        self._ranges = ranges
        self._first: dict[str, int] = {}

    def _number(self, kind: str, low: int, high: int, step: int) -> int:
        if kind in self._first:
            first = self._first[kind]
            reach = max(1, round(first * _MAX_CHANGE / step)) * step
            return self._draw.integer(max(2, first - reach), first + reach, step)
        low, high = map(int, self._ranges.get(kind, (low, high)))
        self._first[kind] = self._draw.integer(low, high, step)
        return self._first[kind]
