"""Finding the values in a message that could be meant as the answer, right or wrong."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from pytest_odyssey.core.spelling import Value, mentions, places
from pytest_odyssey.grading.text import Item
from pytest_odyssey.grading.text.figures import CURRENCIES, Figure, figures, units_in
from pytest_odyssey.grading.text.finder import Finder, Span, blanked
from pytest_odyssey.grading.text.wanted import bare, kind_of
from pytest_odyssey.grading.text.words import first_of, is_among, vocabulary_of

_NOUN = re.compile(r"[ -](?!(?:or|and|is|was|as|in|at|on|for|to|not|instead|too|then|if|but)\b)([a-z]+)")


@dataclass(frozen=True)
class Candidates:
    """`rivals`, `asides` and `least` are those of the check."""

    wanted: Sequence[Item]
    rivals: Sequence[Value]
    asides: Sequence[Value]
    least: float
    finder: Finder

    def spans(self, text: str) -> list[Span]:
        spans = []
        for name in (*self.wanted, *self.rivals):
            for start, end in places(text, bare(name)) if kind_of(name) in ("text", "code") else ():
                # A rival such as New or Review needs its capital, or it would be found in any prose.
                if name in self.wanted or kind_of(name) == "code" or not text[start].islower():
                    spans.append((start, end))
        rest = blanked(text, [*spans, *self.echoes_in(text)])
        kinds = {kind_of(value) for value in self.wanted}
        for figure in figures(rest):
            if figure.kind in kinds and self._could_be_the_answer(figure, rest):
                spans.append((figure.start, figure.end))
        return spans

    def wrong_one_in(self, sentence: str) -> str:
        """Return the first that is no part of the right answer or of the question, or nothing."""
        harmless = self.echoes_in(sentence)
        for value in self.wanted:
            harmless += self.finder.spans(sentence, value)
        for start, end in self.spans(sentence):
            if not any(begins <= start and end <= ends for begins, ends in harmless):
                return sentence[start:end]
        return ""

    def _could_be_the_answer(self, figure: Figure, text: str) -> bool:
        question = self.finder.background.told
        if any(self.finder.finds(figure.text, value) for value in self.wanted):
            return True
        if figure.kind == "number" and (max(figure.mention.readings) < self.least or figure.text.lower() == "one"):
            return False
        if mentions(question, figure.text):
            return False
        if casts_doubt(text):
            return True
        if any(mentions(figure.text, aside) for aside in self.asides):
            return False
        if figure.kind != "number":
            return True
        # What is left may count something else, as in "all 6 labels" and "3 pages".
        if figure.unit:
            return figure.unit in {"%", *CURRENCIES, *units_in(question)}
        noun = _NOUN.match(text, figure.end)
        return noun is None or is_among(noun[1], vocabulary_of(question))

    def echoes_in(self, text: str) -> list[Span]:
        """Return where the text repeats what the question has in quotes, such as a chart's title."""
        spans = []
        for phrase in re.findall(r'"([^"]+)"', self.finder.background.told):
            spans += places(text, phrase)
        return spans


def casts_doubt(sentence: str) -> bool:
    return bool(first_of(sentence, "doubt", "withdrawal"))
