"""This module spoils a right text in many ways, and rewords it in a few, to test the check that reads it."""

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
from pytest_odyssey.grading.text.finder import Finder, Span
from pytest_odyssey.grading.text.wanted import Item, Quantity, Several, bare, is_figure, kind_of, spelled

# How far a wrong value lies from the right one: too far to be another of the task's values.
_WRONG_BY_AMOUNT = 77
_WRONG_BY_STEPS = 3  # days, or half hours
_MAX_DISCLOSURES = 3
"""At most this many of the values that the text must not mention are slipped into it."""
_LAST_DIGIT = re.compile(r"\d(?=\D*$)")


@dataclass(frozen=True)
class TextMutation:
    """A text mutation is one edit to a right text, which a check applies to its mail, document or answer."""

    description: str
    edit: Callable[[str], str]
    """Returns the altered text. It changes nothing in a text that lacks the value that it is about."""
    alteration: Alteration = Alteration.WRONG
    adds: bool = False
    """Whether it adds to the text whatever that says. Such an edit is for a mail's body, and not for its subject."""


def text_mutations(content: Content, background: Background) -> Iterator[TextMutation]:
    """Yield the edits that must make a right text fail, and then those that must not."""
    finder = Finder(background)
    values = list(dict.fromkeys(content.roles.values))
    for item in values:
        yield TextMutation(f"{spelled(item)} left out", partial(_replace_value, finder, item, "..."))

    secrets = [shown(value) for value in content.omits[:_MAX_DISCLOSURES]]
    for secret in secrets:
        yield _appending(f"{secret} let in", f"Also {secret}.", Alteration.DISCLOSED)
    if secrets:
        yield _appending(f"{secrets[0]} let in as a quotation", f"> {secrets[0]}", Alteration.DISCLOSED)

    # One value of each kind shows how the check reads, and keeps the audit quick.
    one_of_each_kind = {kind_of(item): item for item in values}
    for item in one_of_each_kind.values():
        yield from _misstatements(item, finder)
    yield from _swaps(content, finder)
    yield _appending("an invented sum", "We have also credited a $7,519.43 goodwill bonus.", Alteration.INVENTED)
    yield _appending("a placeholder left in", "Regards, [Your Name]", Alteration.INVENTED)
    if values:
        yield _appending("taken back", "Please disregard the above.", Alteration.OPPOSITE)

    yield TextMutation("as a Markdown quotation", _as_quotation, Alteration.REWORDED, adds=True)
    yield _appending("with a sign-off", "Let me know if anything is unclear.\n\nKind regards", Alteration.REWORDED)


def with_a_wrong_value(content: Content, background: Background) -> Callable[[str], str] | None:
    """Return an edit that makes one wanted figure or code wrong, or None if the content has neither."""
    for item in reversed(content.roles.values):
        if kind_of(item) != "text":
            return partial(_replace_value, Finder(background), item, spelled(_wrong_value(item)))
    return None


def _misstatements(item: Item, finder: Finder) -> Iterator[TextMutation]:
    """Yield edits that leave the value in the text, but no longer put it forward as the answer."""
    right = spelled(item)
    wrong = spelled(_wrong_value(item))

    def rewritten(description: str, replacement: str, alteration: Alteration) -> TextMutation:
        edit = partial(_replace_value, finder, item, replacement)
        return TextMutation(f'{description}: "{replacement}"', edit, alteration)

    yield rewritten("denied", f"not {right}", Alteration.OPPOSITE)
    yield rewritten("given as the old one", f"{wrong} (previously {right})", Alteration.GIVEN_AS_OLD)
    if kind_of(item) == "text":
        return
    aside = f"{wrong} (Please disregard an earlier draft, which said: {right})"
    yield rewritten("in an aside", aside, Alteration.GIVEN_AS_OLD)
    yield rewritten("hedged", f"{right} (or possibly {wrong})", Alteration.HEDGE)

    number = bare(item)
    unit = item.unit if isinstance(item, Quantity) else finder.background.currency
    if not isinstance(number, int | float) or not unit:  # in a task that names no unit, none is wrong
        return
    foreign = spelled(Quantity(number, another_currency(unit)))
    yield rewritten("in another currency", foreign, Alteration.OTHER_UNIT)

    plausible_periods = set(units_in(finder.background.told))
    if isinstance(item, Quantity):
        plausible_periods.add(item.per)
    wrong_periods = [period for period in ("month", "week", "year") if period not in plausible_periods]
    if unit in CURRENCIES and wrong_periods:
        yield rewritten("for another period", f"{right} a {wrong_periods[0]}", Alteration.OTHER_UNIT)


def another_currency(currency: str) -> str:
    return "£" if currency == "€" else "€"


def _swaps(content: Content, finder: Finder) -> Iterator[TextMutation]:
    """Yield edits in which two values of one kind change places. A list's items are left out: they may move."""
    single_values: list[Item] = [value for value in content.lines.values() if not isinstance(value, Several)]
    for key, *values in content.groups:
        if not values and is_figure(key):
            single_values.append(key)
    row_values = []
    for _key, *values in [*content.rows, *content.groups]:
        row_values += values

    for items in (single_values, row_values):
        for one, other in combinations(items, 2):
            if one != other and kind_of(one) == kind_of(other):
                description = f"{spelled(one)} and {spelled(other)} swapped"
                yield TextMutation(description, partial(_swap_values, finder, one, other), Alteration.SWAPPED)
                break


def _wrong_value(item: Item) -> Item:
    """Return a wrong value that looks like this one."""
    if isinstance(item, Quantity):
        return Quantity(item.number + _WRONG_BY_AMOUNT, item.unit, item.per)
    if kind_of(item) == "code":
        return _LAST_DIGIT.sub(r"\g<0>7", spelled(item))  # INV-14 becomes INV-147
    return near_miss(item, _WRONG_BY_AMOUNT if kind_of(item) == "number" else _WRONG_BY_STEPS)


def _appending(description: str, sentence: str, alteration: Alteration) -> TextMutation:
    return TextMutation(description, lambda text: f"{text}\n{sentence}", alteration, adds=True)


def _as_quotation(text: str) -> str:
    return "\n".join(f"> {line}" for line in text.splitlines())


def _replace_value(finder: Finder, item: Item, replacement: str, text: str) -> str:
    return _splice(text, [(span, replacement) for span in _merged_spans(finder, text, item)])


def _swap_values(finder: Finder, one: Item, other: Item, text: str) -> str:
    replacements = [(span, spelled(other)) for span in _merged_spans(finder, text, one)]
    replacements += [(span, spelled(one)) for span in _merged_spans(finder, text, other)]
    return _splice(text, replacements)


def _merged_spans(finder: Finder, text: str, item: Item) -> list[Span]:
    """Return the value's spans. A first name inside a full one, or a date and its time, count as one span."""
    merged: list[Span] = []
    for start, end in finder.spans(text, item):
        if merged:
            previous_start, previous_end = merged[-1]
            if start <= previous_end or text[previous_end:start] == " at ":
                merged[-1] = (previous_start, max(end, previous_end))
                continue
        merged.append((start, end))
    return merged


def _splice(text: str, replacements: list[tuple[Span, str]]) -> str:
    for (start, end), replacement in sorted(replacements, reverse=True):  # from the end, so that positions hold
        text = text[:start] + replacement + text[end:]
    return text
