"""Judging what a text says besides its wanted values, where the user has asked for nothing else."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import pairwise

from pytest_odyssey.core.spelling import Name, mentions, places, value_of
from pytest_odyssey.grading.check import quoted
from pytest_odyssey.grading.text.figures import CURRENCIES, Figure, figures, units_in
from pytest_odyssey.grading.text.finder import Finder, blanked, dates_in, is_among_figures
from pytest_odyssey.grading.text.labels import spellings
from pytest_odyssey.grading.text.layout import cells, is_a_subject
from pytest_odyssey.grading.text.roles import Roles
from pytest_odyssey.grading.text.statements import Clause, ParsedText
from pytest_odyssey.grading.text.wanted import Item, Quantity, kind_of, spelled
from pytest_odyssey.grading.text.wording import Place, Wording
from pytest_odyssey.grading.text.words import first_of, listed, month_named, weekday_named, words_of

_CODE = re.compile(r"[^\W_]*(?:[^\W\d_]-?\d|\d[^\W\d_])[^\W_]*")
_DOUBTING_SIGN = re.compile(r"[~≈±<>≤≥✗✘❌🚫\u0336]|\+ *[^\s|]")
_GREETING = re.compile(
    r"\W*(?:dear|hi|hello|hey|hiya|(?:good )?(?:morning|afternoon|evening))\b[^,!:—]*", re.IGNORECASE
)
_PART_OF_SEVERAL = re.compile(r"\b(?:part (?:\d|one|two|three)(?: of \d)?|\d of \d)\b|\(\d/\d\)", re.IGNORECASE)
_RANGE = re.compile(r"\b(?:to|through|thru)\b")
_WORD_BEFORE = re.compile(r"(\w+) (?:the )?$")
_MONTH_OF_MAY = re.compile(r"(?<=\S) +May\b|^May\b(?! (?:I|we)\b)")
_TOTAL = re.compile(r"\b(?:total|sum|altogether|in all)\b", re.IGNORECASE)
_SHORT = 6
"""A sign-off has at most this many words."""


class Remarks:
    """A figure passes only if it cannot be taken for a wanted one, and a name only if it belongs to the matter."""

    def __init__(self, roles: Roles, extras: Sequence[Item], wording: Wording, finder: Finder) -> None:
        self._roles = roles
        self._extras = extras
        self._wording = wording
        self._finder = finder
        self._background = finder.background

    def problems(self, page: ParsedText) -> Iterator[str]:
        place = Place.LEAD_IN
        for statement in page.statements():
            is_title = statement.line in page.titles
            if place is Place.AFTERWORD and not statement.about and self._signs_off(statement.text):
                place = Place.SIGNATURE
            if statement.about or (
                "|" in statement.text and place is not Place.SIGNATURE and not is_a_subject(statement.text)
            ):
                stray = self.stray_in(statement, Place.CLAIM)
            else:
                stray = self.stray_in(statement, Place.TITLE if is_title else place)
            if stray:
                yield f"wanted only what was asked for, found {quoted(stray)} in {quoted(statement.text, 160)}"
            if is_title:
                place = Place.LEAD_IN if statement.line == 0 else Place.AFTERWORD
            elif statement.about:
                place = Place.AFTERWORD
            elif not self._roles.values and self._signs_off(statement.text):
                place = Place.SIGNATURE

    def stray_in(self, statement: Clause, place: Place = Place.CLAIM) -> str:
        """The first word or figure of the statement that may change what the text claims, or nothing."""
        rest = self._without_what_is_wanted(statement)
        if stray := self._roles.misplaced_in(rest, statement, self._finder) or self._range_in(statement):
            return stray
        if stray := self._qualifier_of_a_value(rest) or self._counted_as_another_thing(statement):
            return stray
        rest = self._without(rest, self._roles.values)
        if place is Place.TITLE:
            rest = _PART_OF_SEVERAL.sub("", rest)
        stray = self._stray(rest, statement, place)
        if stray and statement.about:
            return min(self._stray(shorter, statement, place) for shorter in self._without_details(rest, statement))
        return stray

    def _signs_off(self, text: str) -> bool:
        words = words_of(text)
        is_signed = bool(self._background.writer) and mentions(text, Name(self._background.writer))
        is_a_closing = len(words) <= 3 and text.endswith(",")
        return len(words) <= _SHORT and (is_signed or is_a_closing or not listed("closings").isdisjoint(words))

    def _range_in(self, statement: Clause) -> str:
        """A list may not be given as a range, which would take in whatever lies between."""
        days = sorted(item for item in statement.about if isinstance(item, date))
        if len(days) == 2 and (days[1] - days[0]).days == 1:  # nothing lies between
            return ""
        spans = sorted(span for item in statement.about for span in self._finder.spans(statement.text, item))
        for (_, end), (start, _) in pairwise(spans) if statement.label else ():
            if _RANGE.fullmatch(statement.text[end:start].strip()) or statement.text[end:start] == "–":
                return statement.text[end:start].strip()
        return ""

    def _counted_as_another_thing(self, statement: Clause) -> str:
        """The noun after a number that is wanted in a unit and has none, as in "7 visits" for 7 hours."""
        in_units = [item for item in statement.about if isinstance(item, Quantity) and item.unit]
        for item in in_units:
            for figure in figures(statement.text):
                noun = re.match(r" ([a-z]{3,}s)\b", statement.text[figure.end :])
                if noun and not figure.unit and self._finder.gives(figure, item):
                    return noun[1]
        return ""

    def _without_what_is_wanted(self, statement: Clause) -> str:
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
                if before and before[1].lower() == "from" and not self._wording.lists("from"):
                    return before[1]
        return ""

    def _stray(self, rest: str, statement: Clause, place: Place) -> str:
        people = [Name(person) for person in (self._background.writer, *self._background.readers) if person]
        rest = self._without(rest, [*people, *(person.last for person in people if person.last)])
        rest = re.sub(r"<?\S+@example\.com>?", " ", rest)
        if people and people[0].last:  # the writer's initials
            rest = re.sub(rf"\b{re.escape(people[0][0] + people[0].last[0])}\b", "  ", rest)
        for figure in figures(rest):
            if not self._is_accounted_for(figure, statement):
                return figure.text
        rest = blanked(rest, [(figure.start, figure.end) for figure in figures(rest)])
        for code in _CODE.findall(rest):
            if statement.about or not mentions(self._background.told, code):
                return str(code)
        rest = _CODE.sub(" ", rest)
        if sign := _DOUBTING_SIGN.search(rest):
            return sign[0]
        if "?" in rest and (statement.about or self._roles.is_in(statement.text, self._finder)):
            return "?"
        if currencies := (units_in(rest) & CURRENCIES) - self._roles.currencies - {self._background.currency}:
            return min(currencies)
        if stray := self._stray_name(rest, statement) or self._other_day(rest, statement):
            return stray
        if self._only_greets_or_closes(rest, statement, place):
            return ""
        names_the_decision = self._roles.is_in(statement.text, self._finder, decisions_only=True)
        return self._wording.stray_in(_MONTH_OF_MAY.sub(" ", rest), place, names_the_decision=names_the_decision)

    def _only_greets_or_closes(self, rest: str, statement: Clause, place: Place) -> bool:
        """People have endless ways to do both, and a few words before a comma claim nothing."""
        is_short = statement.text.endswith(",") and len(words_of(rest)) <= 3 and not statement.about
        names_a_reader = any(mentions(statement.text, Name(reader)) for reader in self._background.readers)
        is_plain = not first_of(rest, "negation", "doubt", "withdrawal", "qualifiers", "refusal", "consent")
        greets_all = not {"all", "everyone", "team"}.isdisjoint(words_of(rest))
        return is_short and is_plain and (names_a_reader or greets_all or place is Place.SIGNATURE)

    def _is_accounted_for(self, figure: Figure, statement: Clause) -> bool:
        background, roles = self._background, self._roles
        if figure.kind == "number" and not figure.unit and self._is_no_quantity(figure, statement):
            return True
        if not statement.about and background.today and self._finder.gives(figure, background.today):
            return True
        if figure.unit in CURRENCIES or roles.could_be_wanted(figure, self._extras):
            return False
        return is_among_figures(figure, background.told)

    def _is_no_quantity(self, figure: Figure, statement: Clause) -> bool:
        """A year, a row's number, the count of the rows, or the "one" of "this one"."""
        number: float = figure.mention.readings[0]
        years = {str(day.year) for day in self._known_dates()} | set(re.findall(r"\b20\d\d\b", self._background.told))
        if figure.text.lower() == "one" or figure.text in years:
            return True
        if statement.about:
            return figure.start <= 1 and not statement.label and 0 < number <= self._roles.count
        return number == self._roles.count

    def _stray_name(self, rest: str, statement: Clause) -> str:
        words, greeted = words_of(rest), _GREETING.match(rest)
        for name in self._background.names:
            for word in set(words_of(name)).intersection(words):
                is_capitalised = word.title() in rest or word.upper() in rest
                is_greeted = bool(greeted and word in greeted[0].lower())
                if is_capitalised and not self._wording.lists(word) and not self._may_name(name, statement, is_greeted):
                    return word.title()
        return ""

    def _may_name(self, name: str, statement: Clause, is_greeted: bool) -> bool:
        """A person whom the user has spoken of may be named in passing, but not greeted or set beside a value."""
        if not isinstance(name, Name):
            return mentions(self._background.told, name)
        if is_greeted:
            return not self._background.readers and any(name.first in spelled(item) for item in self._roles.values)
        return mentions(self._background.told, name) and not statement.about

    def _other_day(self, rest: str, statement: Clause) -> str:
        """A weekday or a month that fits none of the dates beside it, or else none of the task's."""
        for word in [*words_of(rest), *(["May"] if _MONTH_OF_MAY.search(rest) else [])]:
            weekday, month = weekday_named(word), 5 if word == "May" else month_named(word)
            if (weekday is None and month is None) or self._wording.lists(word.lower()):
                continue
            dates = dates_in(statement.text, self._background.today) or self._known_dates()
            fitting = [day for day in dates if day.weekday() == weekday or day.month == month]
            relative, today = re.search(rf"\b(this|coming|next) +{word}", rest, re.IGNORECASE), self._background.today
            if relative and today:
                within = 14 if relative[1].lower() == "next" else 7
                fitting = [day for day in fitting if 0 < (day - today).days <= within]
            if not fitting:
                return word.title()
        return ""

    def _known_dates(self) -> list[date]:
        today = self._background.today
        given = [item for item in (*self._roles.values, *self._extras, today) if isinstance(item, date)]
        return [*given, *dates_in(self._background.told, today)]

    def _without_details(self, rest: str, statement: Clause) -> Iterator[str]:
        """The rest of a claim without the true details of its keys: those that follow each key, or that precede it."""
        keys = [item for item in statement.about if kind_of(item) in ("text", "code")]
        if not statement.label or len(keys) < 2:
            yield self._without(rest, self._details_of(keys))
            return
        keys.sort(key=lambda key: self._finder.spans(statement.text, key)[0])
        starts = [self._finder.spans(statement.text, key)[0][0] for key in keys]
        for cuts in ([0, *starts[1:], len(rest)], [0, *starts[:-1], len(rest)]):
            pieces = zip(keys, pairwise(cuts), strict=True)
            yield "".join(self._without(rest[start:end], self._details_of([key])) for key, (start, end) in pieces)

    def _details_of(self, keys: Sequence[Item]) -> list[Item]:
        """What the documents say in the same row as one of these keys, such as the merchant beside a charge."""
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
