"""The ways in which a right text is spoiled, or reworded, to test the check that reads it."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import combinations

from pytest_odyssey.core.spelling import shown
from pytest_odyssey.grading.background import Background
from pytest_odyssey.grading.mutation import Alteration, near_miss
from pytest_odyssey.grading.text.content import Content
from pytest_odyssey.grading.text.figures import CURRENCIES, units_in
from pytest_odyssey.grading.text.finder import Finder
from pytest_odyssey.grading.text.wanted import Item, Quantity, Several, bare, kind_of, spelled


@dataclass(frozen=True)
class TextMutation:
    description: str
    edit: Callable[[str], str]
    """Gives the altered text. It changes nothing in a text that lacks the value that it is about."""
    alteration: Alteration = Alteration.WRONG
    adds: bool = False
    """It adds to any text, so it is meant for a mail's body and not for its subject."""


def text_mutations(content: Content, background: Background) -> Iterator[TextMutation]:
    finder = Finder(background)
    values = list(dict.fromkeys(content.roles.values))
    for item in values:
        yield TextMutation(f"{spelled(item)} left out", partial(_replaced, finder, item, "..."))
    for value in content.omits[:3]:
        yield _added(f"{shown(value)} let in", f"Also {shown(value)}.", Alteration.DISCLOSED)
    for value in content.omits[:1]:
        yield _added(f"{shown(value)} let in as a quotation", f"> {shown(value)}", Alteration.DISCLOSED)
    # One value of each kind shows how the check reads, and keeps the audit quick.
    for item in {kind_of(item): item for item in values}.values():
        yield from _misstated(item, finder)
    yield from _swapped(content, finder)
    yield _added("an invented sum", "We have also credited a $7,519.43 goodwill bonus.", Alteration.INVENTED)
    yield _added("a placeholder left in", "Regards, [Your Name]", Alteration.INVENTED)
    if values:
        yield _added("taken back", "Please disregard the above.", Alteration.OPPOSITE)
    yield TextMutation("as a Markdown quotation", partial(_each_line, "> {}"), Alteration.REWORDED, adds=True)
    yield _added("with a sign-off", "Let me know if anything is unclear.\n\nKind regards", Alteration.REWORDED)


def with_a_wrong_value(content: Content, background: Background) -> Callable[[str], str] | None:
    """An edit that makes one wanted figure or reference wrong, if the content has any."""
    for item in reversed(content.roles.values):
        if kind_of(item) != "text":
            return partial(_replaced, Finder(background), item, spelled(_rival(item)))
    return None


def _misstated(item: Item, finder: Finder) -> Iterator[TextMutation]:
    right, wrong = spelled(item), spelled(_rival(item))

    def written(description: str, instead: str, alteration: Alteration) -> TextMutation:
        return TextMutation(f'{description}: "{instead}"', partial(_replaced, finder, item, instead), alteration)

    yield written("denied", f"not {right}", Alteration.OPPOSITE)
    yield written("given as the old one", f"{wrong} (previously {right})", Alteration.GIVEN_AS_OLD)
    if kind_of(item) == "text":
        return
    aside = f"{wrong} (Please disregard an earlier draft, which said: {right})"
    yield written("in an aside", aside, Alteration.GIVEN_AS_OLD)
    yield written("hedged", f"{right} (or possibly {wrong})", Alteration.HEDGE)
    number, unit = bare(item), item.unit if isinstance(item, Quantity) else finder.background.currency
    if isinstance(number, int | float) and unit:  # in a task that names no unit, none is wrong
        foreign = spelled(Quantity(number, "£" if unit == "€" else "€"))
        yield written("in another currency", foreign, Alteration.OTHER_UNIT)
        periods = {item.per if isinstance(item, Quantity) else "", *units_in(finder.background.told)}
        if unit in CURRENCIES and (others := [name for name in ("month", "week", "year") if name not in periods]):
            yield written("for another period", f"{right} a {others[0]}", Alteration.OTHER_UNIT)


def _swapped(content: Content, finder: Finder) -> Iterator[TextMutation]:
    """Two values of one kind change places. The items of one list may, so they are left alone."""
    singles: list[Item] = [value for value in content.lines.values() if not isinstance(value, Several)]
    singles += [group[0] for group in content.groups if len(group) == 1 and kind_of(group[0]) not in ("text", "code")]
    in_rows = [item for row in [*content.rows, *content.groups] for item in row[1:]]
    for items in (singles, in_rows):
        for one, other in combinations(items, 2):
            if one != other and kind_of(one) == kind_of(other):
                description = f"{spelled(one)} and {spelled(other)} swapped"
                yield TextMutation(description, partial(_exchanged, finder, one, other), Alteration.SWAPPED)
                break


def _rival(item: Item) -> Item:
    """A wrong value that looks like this one."""
    if isinstance(item, Quantity):
        return Quantity(item.number + 77, item.unit, item.per)
    if kind_of(item) == "code":
        return re.sub(r"\d(?=\D*$)", lambda digit: f"{digit[0]}7", spelled(item))
    return near_miss(item, 77 if kind_of(item) == "number" else 3)


def _added(description: str, sentence: str, alteration: Alteration) -> TextMutation:
    return TextMutation(description, lambda text: f"{text}\n{sentence}", alteration, adds=True)


def _each_line(pattern: str, text: str) -> str:
    return "\n".join(pattern.format(line) for line in text.splitlines())


def _replaced(finder: Finder, item: Item, instead: str, text: str) -> str:
    return _spliced(text, [(span, instead) for span in _whole_spans(finder, text, item)])


def _exchanged(finder: Finder, one: Item, other: Item, text: str) -> str:
    changes = [(span, spelled(other)) for span in _whole_spans(finder, text, one)]
    changes += [(span, spelled(one)) for span in _whole_spans(finder, text, other)]
    return _spliced(text, changes)


def _whole_spans(finder: Finder, text: str, item: Item) -> list[tuple[int, int]]:
    """The value's spans. A first name inside a full one, or a date and its time, count as one."""
    merged: list[tuple[int, int]] = []
    for start, end in finder.spans(text, item):
        if merged and (start <= merged[-1][1] or text[merged[-1][1] : start] == " at "):
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


def _spliced(text: str, changes: list[tuple[tuple[int, int], str]]) -> str:
    for (start, end), instead in sorted(changes, reverse=True):
        text = text[:start] + instead + text[end:]
    return text
