"""This module judges what a text on the service desk says besides the value that was asked for.

The request asks for the value and nothing else. Even so, a courtesy or a word on how the value was found does no harm.
As in the office, such a remark passes only if all of its words are known to be harmless.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from pytest_odyssey.core.spelling import mentions
from pytest_odyssey.grading.background import Background
from pytest_odyssey.grading.check import quoted
from pytest_odyssey.grading.text import Item
from pytest_odyssey.grading.text.figures import figures
from pytest_odyssey.grading.text.finder import Finder, blanked, is_among_figures
from pytest_odyssey.grading.text.layout import sentences_of
from pytest_odyssey.grading.text.salutations import greeting_of
from pytest_odyssey.grading.text.wording import Place, Wording
from pytest_odyssey.grading.text.words import first_of, is_among, listed, vocabulary_of, words_of

_RECORD_NUMBER = re.compile(r"\b[A-Z]{2,5}\d{7}\b", re.IGNORECASE)  # as in KB0010003
# A name of up to two words where one is addressed: "Ana, here it is" and "Here it is, Ms Ruiz."
_ADDRESSEE = re.compile(r"^(?:[A-Z][\w'-]+\.? ?){1,2}(?=[,:]| [-–—] )|(?<=, )(?:[A-Z][\w'-]+\.? ?){1,2}(?=[.!:]?$)")
_DOUBTFUL_SIGN = re.compile(r"(?<=\d)\+|[~≈±≤≥‰]|[<>] ?\d|\[[A-Z ]+\]")  # as in "15+", "~15" and "[NAME]"
_STEPS_OF_THE_WORK = re.compile(r"\b\w+ (?:labels|bars|slices|tries|steps|pages)\b")  # "I compared 6 labels"
_IN_QUOTES = re.compile(r'"([^"]+)"')
_WEAKENING_WORDS = ("negation", "doubt", "past", "withdrawal", "qualifiers")  # classes of `words.yaml`
_MAX_WORDS_IN_A_GREETING = 4  # "Good morning Ms Ruiz"
_TAG = re.compile(r"#\w+")


@dataclass(frozen=True)
class Asides:
    """`Asides` knows which remarks may stand beside one wanted text."""

    request: str
    """The words that asked for the text. A remark may repeat them."""
    values: Sequence[Item]
    """What the text may name, such as the answer itself."""
    word_class: str
    """The class in `words.yaml` with the further words that suit this kind of text."""
    is_bad_news: bool = False
    labels: Sequence[str] = ()
    """What follows one of these labels is the value itself, so only the request's own words may stand beside it."""
    misleading: Sequence[str] = ()
    """Phrases that would make the text false, though their words are harmless."""

    def problem_in(self, text: str) -> str:
        """Return a problem for the first sentence that says more than is harmless, or ""."""
        background = Background(told=self.request, topic=self.request)
        wording = Wording(
            background,
            wanted_words="",
            allowed_words=" ".join(sorted(listed(self.word_class))),
            misleading=(),
            is_bad_news=self.is_bad_news,
        )
        for sentence in sentences_of(text):
            if stray := self._stray_in(sentence, wording, Finder(background)):
                return f"found {quoted(stray)} in {quoted(sentence, 160)}"
        return ""

    def _stray_in(self, sentence: str, wording: Wording, finder: Finder) -> str:
        """Return the first sign, figure or word that may change what the text claims, or ""."""
        if sign := _DOUBTFUL_SIGN.search(sentence):
            return sign[0]
        if word := self._stray_beside_a_value(sentence, finder):
            return word
        for phrase in self.misleading:
            if mentions(sentence, phrase):
                return phrase
        rest = finder.without(sentence, [*self.values, *quoted_in(self.request)])
        for harmless in (_RECORD_NUMBER, _TAG, _STEPS_OF_THE_WORK):
            rest = harmless.sub(" ", rest)

        for figure in figures(rest):
            if figure.text.lower() != "one" and not is_among_figures(figure, self.request):
                return figure.text
        rest = blanked(rest, [(figure.start, figure.end) for figure in figures(rest)])

        greeting = greeting_of(rest)
        if len(greeting.split()) <= _MAX_WORDS_IN_A_GREETING and not first_of(greeting, *_WEAKENING_WORDS):
            rest = rest.removeprefix(greeting)
        rest = _ADDRESSEE.sub(_without_the_name, rest)
        return wording.misleading_in(rest) or wording.stray_in(rest, Place.LEAD_IN)

    def _stray_beside_a_value(self, sentence: str, finder: Finder) -> str:
        """Return a word after a label that is neither a value nor from the request, as "about" in "Count: about 5"."""
        for label in self.labels:
            if labelled := re.search(rf"\b{re.escape(label)} ?[:=|](?P<rest>.*)", sentence, re.IGNORECASE):
                rest = finder.without(labelled["rest"], self.values)
                harmless = vocabulary_of(self.request) | listed("beside_an_answer", "weekdays")
                for word in words_of(_RECORD_NUMBER.sub(" ", rest)):
                    if len(word) > 1 and not is_among(word, harmless):
                        return word
        return ""


def _without_the_name(name: re.Match[str]) -> str:
    """Return "" for a name, but keep a word that is capitalised only since it opens the sentence, like "Maybe"."""
    return name[0] if first_of(name[0], *_WEAKENING_WORDS) else ""


def quoted_in(request: str) -> list[str]:
    """Return what the request has in quotation marks, such as a chart's title."""
    return _IN_QUOTES.findall(request)
