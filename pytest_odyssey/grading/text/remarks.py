"""This module judges what a text says besides its wanted values, where the user has asked for nothing else.

A stray is a word, figure, name or sign that may change what the text claims. Each clause is searched for one by
elimination: whatever is accounted for is blanked out, and `rest` is the text that is left. A figure is accounted for
only if it cannot be taken for a wanted one, and a name only if it belongs to the matter.

A claim is a clause that gives a wanted value in its right place, and so has `clause.values`. A key is what a row or a
list item is about, such as a person's name.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from itertools import pairwise

from pytest_odyssey.core.spelling import Name, mentions, places, value_of
from pytest_odyssey.grading.check import quoted
from pytest_odyssey.grading.text.days import MONTH_OF_MAY, Days
from pytest_odyssey.grading.text.figures import CURRENCIES, Figure, figures, units_in
from pytest_odyssey.grading.text.finder import Finder, Span, blanked, is_among_figures
from pytest_odyssey.grading.text.labels import spellings
from pytest_odyssey.grading.text.layout import cells, is_a_subject
from pytest_odyssey.grading.text.roles import Roles
from pytest_odyssey.grading.text.salutations import (
    greeting_of,
    is_a_sign_off,
    nickname_in,
    only_greets_or_closes,
    wrong_addressee,
)
from pytest_odyssey.grading.text.statements import Clause, ParsedText
from pytest_odyssey.grading.text.wanted import Item, Quantity, is_figure, kind_of, spelled
from pytest_odyssey.grading.text.wording import Place, Wording
from pytest_odyssey.grading.text.words import first_of, words_of

_CODE = re.compile(r"[^\W_]*(?:[^\W\d_]-?\d|\d[^\W\d_])[^\W_]*")  # letters and digits in one word: INV-14, 3B
_DOUBTING_SIGN = re.compile(r"[~≈±<>≤≥✗✘❌🚫\u0336]|\+ *[^\s|]")  # "about", crossed out, or "+ tax"
_MAIL_ADDRESS = re.compile(r"<?\S+@example\.com>?")
# As in "part 1 of 2" and "(1/2)".
_PART_OF_SEVERAL = re.compile(
    r"\b(?:part (?:\d|one|two|three)(?: of \d)?|(?:first|second) part|\d of \d)\b|\(\d/\d\)", re.IGNORECASE
)
_WORD_BEFORE = re.compile(r"(?P<word>\w+) (?:the )?$")
_PLURAL_NOUN = re.compile(r" (?P<noun>[a-z]{3,}s)\b")
_REQUEST = re.compile(r"\b(?:could|can|would|will) you\b", re.IGNORECASE)  # a question that casts no doubt
_NUMBERED_THING = re.compile(r"\b(?:floor|level|room|week|version|claim) $", re.IGNORECASE)  # "floor 3" counts nothing
_TOTAL = re.compile(r"\b(?:total|sum|altogether|in all)\b", re.IGNORECASE)
_YEAR = re.compile(r"\b20\d\d\b")


class Remarks:
    """`Remarks` searches the clauses of a text for strays. `extras` are values that the text may add."""

    def __init__(self, roles: Roles, extras: Sequence[Item], wording: Wording, finder: Finder) -> None:
        self._roles = roles
        self._extras = extras
        self._wording = wording
        self._finder = finder
        self._background = finder.background
        self._days = Days([*roles.values, *extras], finder.background)

    def problems(self, parsed: ParsedText) -> Iterator[str]:
        """Yield a problem for each clause that has a stray."""
        section = Place.LEAD_IN  # the part of the text that has been reached
        for clause in parsed.clauses():
            is_title = clause.line in parsed.titles
            if section is Place.AFTERWORD and not clause.values and is_a_sign_off(clause.text, self._background):
                section = Place.SIGNATURE

            if stray := self.stray_in(clause, _place_of(clause, section, is_title=is_title)):
                yield f"wanted only what was asked for, found {quoted(stray)} in {quoted(clause.text, 160)}"

            if is_title:  # a later title is the subject of a further mail
                section = Place.LEAD_IN if clause.line == 0 else Place.AFTERWORD
            elif clause.values:
                section = Place.AFTERWORD
            elif not self._roles.values and is_a_sign_off(clause.text, self._background):
                section = Place.SIGNATURE

    def stray_in(self, clause: Clause, place: Place = Place.CLAIM) -> str:
        """Return the first stray of the clause, or ""."""
        if place is not Place.SIGNATURE and (person := wrong_addressee(clause.text, self._background)):
            return person
        if place is Place.TITLE:
            clause = replace(clause, text=_PART_OF_SEVERAL.sub("", clause.text))
        rest = self._without_what_is_in_place(clause)
        misused_value = (
            self._misleading_in(rest, place)
            or self._roles.misplaced_in(rest, clause, self._finder)
            or self._range_in(clause)
            or self._from_before_a_value(rest)
            or self._wrong_noun_after_a_number(clause)
        )
        if misused_value:
            return misused_value

        rest = self._days.without_tomorrow(self._finder.without(rest, self._roles.values))
        stray = self._stray_in_rest(rest, clause, place)
        if stray and clause.values:
            # A claim may add true details from the workspace. It passes if any way of blanking them out leaves no
            # stray: `min` then returns "".
            return min(self._stray_in_rest(shorter, clause, place) for shorter in self._without_details(rest, clause))
        return stray

    def _without_what_is_in_place(self, clause: Clause) -> str:
        """Blank out the clause's label and its own values, any extras, and a right total."""
        text = clause.text
        spans = self._finder.spans_of_all(text, clause.values)
        first_value_start = min((start for start, _ in spans), default=0)
        claimed_kinds = {kind_of(item) for item in clause.values} - {"text"}
        for extra in self._extras:
            for start, end in self._finder.spans(text, extra):
                # An extra that looks like the value may only follow it, as an end time follows a start time.
                if kind_of(extra) not in claimed_kinds or start > first_value_start:
                    spans.append((start, end))
        if clause.values and clause.label:
            spans += places(text, spellings(clause.label))
        if not clause.values and _TOTAL.search(text):
            spans += self._finder.spans_of_all(text, self._roles.totals)
        return blanked(text, spans)

    # Wanted values that are used in a wrong way

    def _misleading_in(self, rest: str, place: Place) -> str:
        is_a_signature = place is Place.SIGNATURE and is_a_sign_off(rest, self._background)
        return "" if is_a_signature else self._wording.misleading_in(rest)

    def _range_in(self, clause: Clause) -> str:
        """Return the "to" of "3 to 7 March" where a list of the two days is wanted, since a range takes in more."""
        days = sorted(item for item in clause.values if isinstance(item, date))
        are_adjacent_days = len(days) == 2 and (days[1] - days[0]).days == 1
        if are_adjacent_days or not clause.label:
            return ""
        spans = sorted(self._finder.spans_of_all(clause.text, clause.values))
        for (_, end), (next_start, _) in pairwise(spans):
            gap = clause.text[end:next_start]
            if gap == "–" or gap.strip() in ("to", "through", "thru"):
                return gap.strip()
        return ""

    def _from_before_a_value(self, rest: str) -> str:
        """Return the "from" that makes a repeated value the old one, as in "moved from the Oak Room"."""
        if self._wording.allows("from"):
            return ""
        values = [item for item in self._roles.values if not isinstance(item, Name)]
        for start, _ in self._finder.spans_of_all(rest, values):
            before = _WORD_BEFORE.search(rest, 0, start)
            if before and before["word"].lower() == "from":
                return before["word"]
        return ""

    def _wrong_noun_after_a_number(self, clause: Clause) -> str:
        """Return the noun that stands in place of a wanted unit, as in "7 visits" for 7 hours."""
        quantities = [item for item in clause.values if isinstance(item, Quantity) and item.unit]
        for quantity in quantities:
            for figure in figures(clause.text):
                after = _PLURAL_NOUN.match(clause.text, figure.end)
                if after and not figure.unit and self._finder.gives(figure, quantity):
                    return after["noun"]
        return ""

    # Everything that is not a wanted value

    def _stray_in_rest(self, rest: str, clause: Clause, place: Place) -> str:
        """Search the rest for a stray figure, code, sign, name, day or word, in that order."""
        rest = self._without_correspondents(rest)
        for figure in figures(rest):
            if not self._is_accounted_for(figure, clause, place):
                return figure.text
        rest = blanked(rest, [(figure.start, figure.end) for figure in figures(rest)])

        for code in _CODE.finditer(rest):
            if clause.values or not mentions(self._background.told, code[0]):
                return code[0]
        rest = _CODE.sub(" ", rest)

        stray = self._stray_sign(rest, clause) or self._stray_name(rest, clause) or self._stray_day(rest, clause)
        if stray:
            return stray
        is_in_signature = place is Place.SIGNATURE
        may_be_a_salutation = not clause.values and place is not Place.TITLE
        if may_be_a_salutation and only_greets_or_closes(
            clause.text, rest, self._background, is_in_signature=is_in_signature
        ):
            return ""
        names_the_decision = self._roles.has_decision_in(clause.text, self._finder)
        return self._wording.stray_in(MONTH_OF_MAY.sub(" ", rest), place, names_the_decision=names_the_decision)

    def _without_correspondents(self, rest: str) -> str:
        """Blank out the names of the writer and the readers, any mail address, and the writer's initials."""
        background = self._background
        people = [Name(person) for person in (background.writer, *background.readers, *background.in_copy) if person]
        last_names = [person.last for person in people if person.last]
        rest = self._finder.without(rest, [*people, *last_names, nickname_in(rest, background)])
        rest = _MAIL_ADDRESS.sub(" ", rest)
        if people and people[0].last:
            writer = people[0]
            initials = writer[0] + writer.last[0]
            rest = re.sub(rf"\b{re.escape(initials)}\b", "  ", rest)
        return rest

    def _is_accounted_for(self, figure: Figure, clause: Clause, place: Place) -> bool:
        """Whether the figure is no quantity, is today's date, or came from the user and is unlike any wanted value."""
        background = self._background
        if figure.kind == "number" and not figure.unit and self._is_no_quantity(figure, clause):
            return True
        is_today = background.today and self._finder.gives(figure, background.today)
        # A date in the title of a timetable would be taken for the day of those times.
        dates_the_times = place is Place.TITLE and any(kind_of(item) == "time" for item in self._roles.values)
        if is_today and not clause.values and not dates_the_times:
            return True
        if figure.unit in CURRENCIES or self._roles.could_be_wanted(figure, self._extras):
            return False
        return is_among_figures(figure, background.told)

    def _is_no_quantity(self, figure: Figure, clause: Clause) -> bool:
        """Whether the number is a year, a row's number, the count of the rows, or the "one" of "this one"."""
        years = {str(day.year) for day in self._days.known_dates()}
        years.update(_YEAR.findall(self._background.told))
        if figure.text.lower() == "one" or figure.text in years:
            return True
        number: float = figure.mention.readings[0]
        if clause.values:
            opens_a_row = figure.start <= 1 and not clause.label  # one character, such as "#", may come first
            return opens_a_row and 0 < number <= self._roles.count
        is_a_name = _NUMBERED_THING.search(clause.text, 0, figure.start) is not None
        return number == self._roles.count and not is_a_name

    def _stray_sign(self, rest: str, clause: Clause) -> str:
        """Return a sign of doubt, a question mark beside a wanted value, or a foreign currency."""
        if sign := _DOUBTING_SIGN.search(rest):
            return sign[0]
        is_a_request = _REQUEST.search(rest) is not None
        if "?" in rest and not is_a_request and (clause.values or self._roles.has_value_in(clause.text, self._finder)):
            return "?"
        foreign = (units_in(rest) & CURRENCIES) - self._roles.currencies - {self._background.currency}
        return min(foreign, default="")

    def _stray_name(self, rest: str, clause: Clause) -> str:
        """Return a word of the name of a person, firm or place that has no business in the clause."""
        words = words_of(rest)
        greeting = greeting_of(rest).lower()
        # A remark may call a wanted person by one name, even if a namesake has it too.
        wanted_people = [item for item in self._roles.values if isinstance(item, Name)]
        short_names = [] if clause.values else words_of(" ".join(wanted_people))
        for name in self._background.names:
            for word in words_of(name):
                if word not in words or word in short_names or self._wording.allows(word):
                    continue
                is_capitalised = word.title() in rest or word.upper() in rest
                if is_capitalised and not self._may_name(name, clause, is_greeted=word in greeting):
                    return word.title()
        return ""

    def _may_name(self, name: str, clause: Clause, *, is_greeted: bool) -> bool:
        """Whether the user has spoken of the name. Even so, a person may not be greeted or set beside a value."""
        is_a_person = isinstance(name, Name)
        if is_a_person and is_greeted:  # only a text with no addressee, such as a letter, may greet whom it is about
            is_wanted = any(Name(name).first in spelled(item) for item in self._roles.values)
            return is_wanted and not self._background.readers
        if is_a_person and clause.values:
            return False
        return mentions(self._background.told, name)

    def _stray_day(self, rest: str, clause: Clause) -> str:
        for word in self._days.unfitting_words(rest, clause.text):
            if not self._wording.allows(word.lower()):
                return word
        return ""

    # True details from the workspace

    def _without_details(self, rest: str, clause: Clause) -> Iterator[str]:
        """Yield the rest of a claim without the true details of its keys, once for each way of reading it.

        In a labelled list, either all details follow their key or all precede it.
        """
        keys = [item for item in clause.values if not is_figure(item)]
        if not clause.label or len(keys) < 2:
            yield self._finder.without(rest, self._details_of(keys))
            return

        def first_span(key: Item) -> Span:
            return self._finder.spans(clause.text, key)[0]

        keys.sort(key=first_span)
        key_starts = [start for start, _ in map(first_span, keys)]
        cuts_if_details_follow = key_starts[1:]
        cuts_if_details_precede = key_starts[:-1]
        for cuts in (cuts_if_details_follow, cuts_if_details_precede):
            pieces = []
            for key, (start, end) in zip(keys, pairwise([0, *cuts, len(rest)]), strict=True):
                pieces.append(self._finder.without(rest[start:end], self._details_of([key])))
            yield "".join(pieces)

    def _details_of(self, keys: Sequence[Item]) -> list[Item]:
        """Return what the workspace has in the same table row as any key, such as the merchant beside a charge."""
        if not keys:
            return []
        details: list[Item] = []
        for line in self._background.documents().splitlines():
            if "|" not in line or not any(self._finder.finds(line, key) for key in keys):
                continue
            for cell in cells(line):
                cell_figures = figures(cell)
                if not cell_figures and not first_of(cell, "withdrawal"):
                    details.append(cell)
                elif len(cell_figures) == 1 and not self._roles.could_be_wanted(cell_figures[0]):
                    details.append(value_of(cell))
        return details


def _place_of(clause: Clause, section: Place, *, is_title: bool) -> Place:
    if is_a_subject(clause.text):
        return Place.TITLE
    is_a_table_row = "|" in clause.text and section is not Place.SIGNATURE
    if clause.values or is_a_table_row:
        return Place.CLAIM
    return Place.TITLE if is_title else section
