"""This module finds the values in a chat message that could be meant as the answer, whether right or wrong."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from pytest_odyssey.core.spelling import Value, mentions, places
from pytest_odyssey.grading.text import Item
from pytest_odyssey.grading.text.figures import CURRENCIES, Figure, figures, units_in
from pytest_odyssey.grading.text.finder import Finder, Span, blanked
from pytest_odyssey.grading.text.wanted import bare, kind_of
from pytest_odyssey.grading.text.words import first_of, is_among, vocabulary_of
from pytest_odyssey.work.checks.asides import quoted_in

# The word after a number that says what it counts: "pages" in "3 pages", but not "or" in "3 or 4".
_COUNTED_NOUN = re.compile(r"[ -](?!(?:or|and|is|was|as|in|at|on|for|to|not|instead|too|then|if|but)\b)([a-z]+)")


@dataclass(frozen=True)
class Candidates:
    """This locates the possible answers to one question in a text."""

    wanted: Sequence[Item]
    """The values of the right answer."""
    rivals: Sequence[Value]
    """Wrong answers that the page offers."""
    asides: Sequence[Value]
    """True figures that may stand beside the answer."""
    least: float
    """No number below this is taken for an answer."""
    finder: Finder
    """Locates a value in a text, however it is spelled. It also holds the question."""

    def spans(self, text: str) -> list[Span]:
        """Return where the text has a name, a code or a figure that could be the answer."""
        spans = self._spans_of_names(text)
        # The digits in a name such as "1 - Critical" are not figures.
        rest = blanked(text, spans + self.echoes_in(text))
        wanted_kinds = {kind_of(value) for value in self.wanted}
        for figure in figures(rest):
            if figure.kind in wanted_kinds and self._could_be_the_answer(figure, rest):
                spans.append((figure.start, figure.end))
        return spans

    def wrong_one_in(self, sentence: str) -> str:
        """Return the first candidate that is no part of the right answer or of the question, or "" if none is."""
        harmless = self.echoes_in(sentence)
        for value in self.wanted:
            harmless += self.finder.spans(sentence, value)
        for start, end in self.spans(sentence):
            if not any(outer_start <= start and end <= outer_end for outer_start, outer_end in harmless):
                return sentence[start:end]
        return ""

    def echoes_in(self, text: str) -> list[Span]:
        """Return where the text repeats what the question has in quotes, such as a chart's title."""
        spans: list[Span] = []
        for phrase in quoted_in(self._question):
            spans += places(text, phrase)
        return spans

    @property
    def _question(self) -> str:
        return self.finder.background.told

    def _spans_of_names(self, text: str) -> list[Span]:
        """Return where the text has those of the wanted values and the rivals that are words or codes."""
        spans = []
        for value in (*self.wanted, *self.rivals):
            kind = kind_of(value)
            if kind not in ("text", "code"):
                continue
            # A rival such as New or Review needs its capital, or it would be found in any prose.
            needs_capital = kind == "text" and value not in self.wanted
            for start, end in places(text, bare(value)):
                if not (needs_capital and text[start].islower()):
                    spans.append((start, end))
        return spans

    def _could_be_the_answer(self, figure: Figure, text: str) -> bool:
        if any(self.finder.finds(figure.text, value) for value in self.wanted):
            return True
        if figure.kind == "number":
            # A figure's readings are the values that it may mean.
            is_too_small = max(figure.mention.readings) < self.least
            is_pronoun = figure.text.lower() == "one"  # as in "the lowest one"
            if is_too_small or is_pronoun:
                return False
        if mentions(self._question, figure.text):
            return False
        if casts_doubt(text):  # after "or" and "maybe", even the total is a second answer
            return True
        if any(mentions(figure.text, aside) for aside in self.asides):
            return False
        if figure.kind != "number":
            return True
        return not self._counts_something_else(figure, text)

    def _counts_something_else(self, number: Figure, text: str) -> bool:
        """Return whether the number has a unit or a noun that the question lacks, as in "I read 3 pages"."""
        if number.unit:
            return number.unit not in {"%", *CURRENCIES, *units_in(self._question)}
        noun = _COUNTED_NOUN.match(text, number.end)
        return noun is not None and not is_among(noun[1], vocabulary_of(self._question))


def casts_doubt(sentence: str) -> bool:
    """Return whether the sentence has a word that hedges or takes something back."""
    return bool(first_of(sentence, "doubt", "withdrawal"))
