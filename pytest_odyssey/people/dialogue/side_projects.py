"""Makes small distractor matters from the templates in `fixtures/people/matters.yaml`.

A matter is a piece of work that the user talks about in the chat. A distractor is one that they never ask to have done.
A template gives its `topic`, what the user `says` about it, and what they may `then` say to revise the first of those
statements.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import date
from itertools import cycle
from typing import Any

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.resources import material
from pytest_odyssey.people.blanks import Blanks
from pytest_odyssey.people.dialogue.matter import Matter, stems
from pytest_odyssey.people.dialogue.referring import capitalised
from pytest_odyssey.people.dialogue.wording import Statement
from pytest_odyssey.people.names import NameSupply

_CHANCE_OF_A_REVISION = 0.5
_MAX_CHANGE = 0.3
"""A revised figure differs from the first one by at most this share of it."""
_MIN_REVISED_FIGURE = 2
"""A figure is never revised to 1, because the templates put plural nouns after their figures."""


def side_projects(
    job: str, today: date, names: NameSupply, draw: Draw, fields: Collection[str] = ()
) -> Iterator[Matter]:
    """Yield side projects without end. If `fields` are given, use only the templates for those fields of work.

    `job` is the topic and request of the real job. Templates whose topic shares a word with it are left out, because
    the request could be taken to mean them.
    """
    templates = material("people/matters.yaml")
    if fields:
        templates = [template for template in templates if template["field"] in fields]
    job_stems = stems(job)
    unrelated = [template for template in templates if job_stems.isdisjoint(stems(template["topic"]))]
    for template in cycle(draw.shuffled(unrelated or templates)):
        blanks = _ProjectBlanks(draw, names, today, template.get("ranges", {}))
        yield _fill_template(template, blanks, draw)


def _fill_template(template: Mapping[str, Any], blanks: Blanks, draw: Draw) -> Matter:
    topic = template["topic"].format_map(blanks)
    # A topic has exactly one blank, which is its proper name.
    [name] = blanks.values()
    blanks.update(topic=topic, Topic=capitalised(topic))

    is_revised = draw.chance(_CHANCE_OF_A_REVISION)
    statements = [Statement(text.format_map(blanks)) for text in template["says"]]
    if is_revised:
        statements[0] = Statement(statements[0].text, "superseded")
        statements.append(Statement(template["then"].format_map(blanks), follows=0))
    return Matter(topic, statements, name)


class _ProjectBlanks(Blanks):
    """These blanks keep figures plausible: the first of a kind is in the template's range, and later ones near it."""

    def __init__(self, draw: Draw, names: NameSupply, today: date, ranges: Mapping[str, Sequence[str]]) -> None:
        super().__init__(draw, names, today)
        self._ranges = ranges
        self._first_figures: dict[str, int] = {}

    def _draw_number(self, kind: str, low: int, high: int, step: int) -> int:
        if kind in self._first_figures:
            first = self._first_figures[kind]
            max_steps = max(1, round(first * _MAX_CHANGE / step))
            low = max(_MIN_REVISED_FIGURE, first - max_steps * step)
            high = first + max_steps * step
            return self._draw.integer(low, high, step)
        if kind in self._ranges:
            low, high = map(int, self._ranges[kind])
        self._first_figures[kind] = self._draw.integer(low, high, step)
        return self._first_figures[kind]
