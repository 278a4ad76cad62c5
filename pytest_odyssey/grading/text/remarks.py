"""Judging what a text says besides its wanted values, where the user has asked for nothing else.

Free prose cannot be judged without a model. So it is turned round: a word passes only if it is known to be harmless,
as a courtesy or as one of the task's own, and a figure only if it cannot be taken for a wanted one.
"""

import re
from collections.abc import Iterator, Sequence
from datetime import date

from pytest_odyssey.core.spelling import Name, mentions, places, value_of
from pytest_odyssey.grading.check import quoted
from pytest_odyssey.grading.text.figures import CURRENCIES, Figure, figures, units_in
from pytest_odyssey.grading.text.finder import Finder, blanked, dates_in, is_among_figures
from pytest_odyssey.grading.text.labels import spellings
from pytest_odyssey.grading.text.layout import cells
from pytest_odyssey.grading.text.roles import Roles
from pytest_odyssey.grading.text.statements import Statement
from pytest_odyssey.grading.text.wanted import Item, kind_of, spelled
from pytest_odyssey.grading.text.words import (
    first_of,
    is_among,
    is_in_class,
    listed,
    month_named,
    vocabulary_of,
    weekday_named,
    words_of,
)

_CHANGES_THE_CLAIM = ("negation", "doubt", "past", "withdrawal", "addition", "refusal", "consent")
_CODE = re.compile(r"[^\W_]*(?:[^\W\d_]-?\d|\d[^\W\d_])[^\W_]*")
_DOUBTING_SIGN = re.compile(r"[~≈±<>≤≥×✗✘❌🚫\u0336]")
_OFFER_OF_HELP = re.compile(
    r"\blet \w+(?: \w+)? know|\b(?:contact|in touch|reach out|hesitate|reply|call|ring|ask|questions?|queries)\b",
    re.IGNORECASE,
)
_WORD_BEFORE = re.compile(r"(\w+) (?:the )?$")
_CONDITION = re.compile(r"\b(?:if|should|in case)\b[^,;:—]*|\b(?:do not|don't) hesitate|\bor\b", re.IGNORECASE)
_TOTAL = re.compile(r"\b(?:total|sum|altogether|in all)\b", re.IGNORECASE)
_SHORT = 6
"""A greeting or a line of a signature has at most this many words."""


class Remarks:
    def __init__(self, roles: Roles, extras: Sequence[Item], bad_news: bool, finder: Finder) -> None:
        self._roles = roles
        self._extras = extras
        self._finder = finder
        self._background = finder.background
        own_words = " ".join(spelled(item) for item in [*roles.labels, *roles.values] if kind_of(item) == "text")
        self._is_bad_news = bad_news or bool(first_of(" ".join([*roles.labels, *roles.decisions]), "refusal"))
        self._vocabulary = vocabulary_of(self._background.told) | vocabulary_of(own_words)

    def problems(self, statements: Sequence[Statement]) -> Iterator[str]:
        is_signature = False
        for statement in statements:
            if stray := self.stray_in(statement, is_signature):
                yield f"wanted only what was asked for, found {quoted(stray)} in {quoted(statement.text, 160)}"
            words = words_of(statement.text)
            is_closing = len(words) <= _SHORT and not listed("closings").isdisjoint(words)
            is_signature = (is_signature or is_closing) and not statement.about

    def stray_in(self, statement: Statement, is_signature: bool = False) -> str:
        """The first word or figure of the statement that may change what the text claims, or nothing."""
        rest = self._without_what_is_wanted(statement)
        if misplaced := self._roles.misplaced_in(rest, statement, self._finder):
            return misplaced
        if qualifier := self._qualifier_of_a_value(rest):
            return qualifier
        rest = self._without(rest, self._roles.values)
        stray = self._stray(rest, statement, is_signature)
        if stray and (details := self._details_of(statement)):
            stray = self._stray(self._without(rest, details), statement, is_signature)
        return stray

    def _without_what_is_wanted(self, statement: Statement) -> str:
        text = statement.text
        spans = [span for item in statement.about for span in self._finder.spans(text, item)]
        first_value = min(spans)[0] if spans else 0
        claimed = {kind_of(item) for item in statement.about} - {"text"}
        for extra in self._extras:  # one that looks like the value may only follow it, as an end follows a start
            found = self._finder.spans(text, extra)
            spans += [span for span in found if kind_of(extra) not in claimed or span[0] > first_value]
        if statement.about and statement.label:
            spans += places(text, spellings(statement.label))
        if not statement.about and _TOTAL.search(text):
            spans += [span for total in self._roles.totals for span in self._finder.spans(text, total)]
        return blanked(text, spans)

    def _qualifier_of_a_value(self, rest: str) -> str:
        """The word before a repeated value, if it gives the value another role, as in "from the Oak Room"."""
        for item in self._roles.values:
            for start, _ in self._finder.spans(rest, item) if not isinstance(item, Name) else ():
                before = _WORD_BEFORE.search(rest, 0, start)
                if before and before[1].lower() in listed("qualifiers"):
                    return before[1]
        return ""

    def _stray(self, rest: str, statement: Statement, is_signature: bool) -> str:
        people = [Name(person) for person in (self._background.writer, *self._background.readers) if person]
        rest = self._without(rest, [*people, *(person.last for person in people if person.last)])
        for figure in figures(rest):
            if not self._is_accounted_for(figure, statement):
                return figure.text
        rest = blanked(rest, [(figure.start, figure.end) for figure in figures(rest)])
        for code in _CODE.findall(rest):
            if statement.about or not mentions(self._background.told, code):
                return str(code)
        rest = _CODE.sub(" ", rest)
        if sign := _DOUBTING_SIGN.search(re.sub(r"<\S+@\S+>", "", rest)):
            return sign[0]
        if "?" in rest and (statement.about or self._roles.is_in(statement.text, self._finder)):
            return "?"
        if currencies := (units_in(rest) & CURRENCIES) - self._roles.currencies - {self._background.currency}:
            return min(currencies)
        return self._stray_name(rest, statement) or self._stray_word(rest, statement, is_signature)

    def _is_accounted_for(self, figure: Figure, statement: Statement) -> bool:
        background, roles = self._background, self._roles
        if figure.kind == "number" and not figure.unit and self._is_no_quantity(figure, statement):
            return True
        if not statement.about and background.today and self._finder.gives(figure, background.today):
            return True
        return not roles.could_be_wanted(figure, self._extras) and is_among_figures(figure, background.told)

    def _is_no_quantity(self, figure: Figure, statement: Statement) -> bool:
        """A year, a row's number, the count of the rows, or the "one" of "this one"."""
        number: float = figure.mention.readings[0]
        years = {str(day.year) for day in self._known_dates()} | set(re.findall(r"\b20\d\d\b", self._background.told))
        if figure.text.lower() == "one" or figure.text in years:
            return True
        if statement.about:
            return figure.start <= 1 and not statement.label and 0 < number <= self._roles.count
        return number == self._roles.count

    def _stray_name(self, rest: str, statement: Statement) -> str:
        words = words_of(rest)
        is_greeting = bool(words) and words[0] in listed("greetings")
        for name in self._background.names:
            for word in set(words_of(name)).intersection(words):
                is_capitalised = word.title() in rest or word.upper() in rest
                if is_capitalised and (statement.about or is_greeting or not mentions(self._background.told, name)):
                    return word.title()
        return ""

    def _stray_word(self, rest: str, statement: Statement, is_signature: bool) -> str:
        is_claim = bool(statement.about) or self._roles.has_figure_in(statement.text, self._finder)
        if not is_claim and _OFFER_OF_HELP.search(rest):
            rest = _CONDITION.sub("", rest)  # "If anything is wrong, let me know" claims nothing
        words = words_of(re.sub(r"(?<=\S) May\b", "", rest))  # the month, which is no doubt
        unknown = []
        for word in words:
            if self._is_another_day(word, statement):
                return word
            if is_in_class(word, *_CHANGES_THE_CLAIM) and not self._fits_the_decision(word, words, statement):
                return word
            if statement.about and word in listed("qualifiers"):
                return word
            if not self._is_known(word):
                unknown.append(word)
        if is_signature and len(words) <= _SHORT:  # a title or a firm that the task does not name
            unknown = [word for word in unknown if word.title() not in rest and word.upper() not in rest]
        # No list has every harmless word, and it takes more than one strange word to say something new.
        is_greeting = bool(words) and words[0] in listed("greetings") and len(words) <= 3
        tolerated = 0 if is_claim or is_greeting else 1
        return unknown[0] if len(unknown) > tolerated else ""

    def _fits_the_decision(self, word: str, words: Sequence[str], statement: Statement) -> bool:
        """Bad news may be put as a refusal or as a denied consent, and good news only as a consent."""
        is_denied = any(is_in_class(other, "negation") for other in words)
        if not self._is_bad_news:
            return is_in_class(word, "consent")
        if statement.about:
            return is_in_class(word, "refusal")
        if is_in_class(word, "consent"):
            return is_denied or "other" in words or "another" in words
        if is_in_class(word, "negation"):
            return not self._roles.is_in(statement.text, self._finder, decisions_only=True)
        return is_in_class(word, "refusal") or word == "another"

    def _is_known(self, word: str) -> bool:
        everyday = listed("filler", "courtesy", "weekdays", "months", *_CHANGES_THE_CLAIM)
        if len(word) == 1 or is_among(word, everyday) or is_among(word, self._vocabulary):
            return True
        return is_among(word, vocabulary_of(self._background.documents()))

    def _is_another_day(self, word: str, statement: Statement) -> bool:
        """Whether it is a weekday or a month that fits none of the task's dates."""
        weekday, month = weekday_named(word), month_named(word)
        if weekday is None and month is None:
            return False
        dates = dates_in(statement.text, self._background.today) or self._known_dates()
        if weekday is not None:
            return all(day.weekday() != weekday for day in dates)
        return all(day.month != month for day in dates)

    def _known_dates(self) -> list[date]:
        today = self._background.today
        given = [item for item in (*self._roles.values, *self._extras, today) if isinstance(item, date)]
        return [*given, *dates_in(self._background.told, today)]

    def _details_of(self, statement: Statement) -> list[Item]:
        """What the documents say in the same row as a key of the statement, such as the merchant beside a charge."""
        keys = [item for item in statement.about if kind_of(item) in ("text", "code")]
        details: list[Item] = []
        for line in self._background.documents().splitlines() if keys else ():
            if "|" not in line or not any(self._finder.finds(line, key) for key in keys):
                continue
            for cell in cells(line):
                given = figures(cell)
                if not given and not first_of(cell, "withdrawal"):
                    details.append(cell)
                elif len(given) == 1 and not self._roles.could_be_wanted(given[0]):
                    details.append(value_of(cell))
        return details

    def _without(self, text: str, items: Sequence[Item]) -> str:
        return blanked(text, [span for item in items for span in self._finder.spans(text, item)])
