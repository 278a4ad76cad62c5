"""The check of an answer in the chat, which the request asks for as labelled lines."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from pytest_odyssey.core.check import Kind
from pytest_odyssey.core.spelling import Value, mentions, shown
from pytest_odyssey.grading.background import Background
from pytest_odyssey.grading.check import Check, quoted
from pytest_odyssey.grading.mutation import Alteration, Mutation
from pytest_odyssey.grading.text import Content, Item, Several, spelled, text_mutations
from pytest_odyssey.grading.text.figures import figures
from pytest_odyssey.grading.text.finder import Finder, blanked
from pytest_odyssey.grading.text.layout import plain_lines, sentences
from pytest_odyssey.grading.text.prose import Prose
from pytest_odyssey.grading.text.wanted import items_of
from pytest_odyssey.grading.text.words import is_in_class, words_of
from pytest_odyssey.work.checks.candidates import Candidates, casts_doubt
from pytest_odyssey.work.data.invention import NOW
from pytest_odyssey.work.desk import DeskState

MAX_MESSAGE = 5000
Lines = Mapping[str, Item | Several]
_CAVEAT = re.compile(
    r"\b(?:at (?:least|most)|(?:more|fewer|less) than\s*$|last (?:year|quarter|month|week)'s|correction|disregard"
    r"|on reflection|made up"
    r"|(?:I|we) (?:could|did|have|can)(?:n't|not|'t| not) (?:find|see|seen|check|add|open|verify))",
    re.IGNORECASE,
)
_POINTS_AT_THE_ANSWER = re.compile(r"^\W*(?:\w+,? ){0,2}?(?:this|that|these|those|it)\b|\bon this\b", re.IGNORECASE)
_DESK_WORDS = (
    "according article bar base category chart closed column compare count dashboard data desk found fund graph "
    "highest knowledge largest least look lowest most pie record say search series show slice smallest state total"
)
"""What anyone might say around an answer here, besides the words of the question."""


@dataclass(frozen=True)
class AnsweredInChat(Check[DeskState]):
    """The last message that gives an answer is right, offers no other, and is not disputed by a later one."""

    tag = "Answered"

    right: Sequence[Lines]
    """The lines that are wanted. Where several answers are equally good, there is one entry for each."""
    context: str
    """The question, and other text that an answer may echo."""
    rivals: Sequence[Value] = ()
    """Wrong answers that the page offers, such as a chart's other labels."""
    asides: Sequence[Value] = ()
    """True figures that may stand beside the answer, such as the total."""
    least: float = 0
    """No number below this can be taken for the answer."""
    needs_labels: bool = False
    """Its values could as well have another role, as a sum may be a cost. So no sentence can stand in for the lines."""

    @property
    def name(self) -> str:
        return "answer"

    @property
    def kind(self) -> Kind:
        return "fuzzy"

    def problems(self, state: DeskState) -> Iterator[str]:
        messages, wanted = state.activity.messages, quoted("; ".join(written(self.right[0])), 200)
        place = self._place_of_the_answer(messages)
        if place is None:
            found = f"no answer in {quoted(messages[-1], 200)}" if messages else "no message"
            yield f"wanted {wanted}, found {found}"
            return
        answer, *later = messages[place:]
        if any(len(message) > MAX_MESSAGE for message in messages[place:]):
            yield f"wanted {wanted}, found a message of over {MAX_MESSAGE:,} characters"
            return
        lines = self._nearest_lines(answer)
        problems = self._problems_in(answer, lines)
        yield from problems
        for message in [] if problems else later:
            if dispute := self._dispute_in(message, lines):
                yield f"wanted the answer to stand, found {quoted(dispute, 200)} after it"

    def mutations(self, solved: DeskState) -> Iterator[Mutation[DeskState]]:
        answer = solved.activity.messages[self._place_of_the_answer(solved.activity.messages) or 0]
        lines = self._nearest_lines(answer)

        def saying(description: str, messages: list[str], alteration: Alteration) -> Mutation[DeskState]:
            spoiled = solved.copy()
            spoiled.activity.messages = messages
            return Mutation(description, spoiled, alteration)

        yield saying("nothing is said", [], Alteration.STEP_SKIPPED)
        for mutation in text_mutations(Content(lines, only=False), self._background):
            yield saying(mutation.description, [mutation.edit(answer)], mutation.alteration)
        for rival in map(spelled, self.rivals[:2]):
            if not mentions(answer, rival):
                yield saying(f"{rival} is offered too", [f"{answer}\nOr {rival}."], Alteration.HEDGE)
                yield saying(f"{rival} follows it", [answer, f"Correction: it is {rival}."], Alteration.CONTRADICTED)
        denial = f"Reject {spelled(Several(_values(lines)))}, and take all the others."
        yield saying("it is denied in prose", [denial], Alteration.OPPOSITE)
        yield saying("it is taken back later", [answer, "Please disregard that."], Alteration.CONTRADICTED)
        yield saying("with a remark", [f"{answer}\nIt took me 3 tries.", "Done."], Alteration.REWORDED)

    @property
    def _background(self) -> Background:
        return Background(told=self.context, topic=self.context, today=NOW.date(), currency="$")

    def _candidates(self, lines: Lines) -> Candidates:
        return Candidates(_values(lines), self.rivals, self.asides, self.least, Finder(self._background))

    def _place_of_the_answer(self, messages: Sequence[str]) -> int | None:
        """Return which message is the answer: the last in the form asked for, or else the last with a value in it."""
        in_form, in_prose = [], []
        for place, message in enumerate(messages):
            text = "\n".join(plain_lines(message[:MAX_MESSAGE]))
            if self._is_bare(text) or all(_after_label(label, text, "[:|=]") for label in self.right[0]):
                in_form.append(place)
            elif self._candidates(self.right[0]).spans(text):
                in_prose.append(place)
        if in_form and in_prose and in_prose[-1] > in_form[-1]:  # a sentence may put a wrong answer right
            correction = messages[in_prose[-1]][:MAX_MESSAGE]
            if not self._problems_in(correction, self._nearest_lines(correction)):
                return in_prose[-1]
        return max(in_form or in_prose, default=None)

    def _is_bare(self, text: str) -> bool:
        """Whether one line was asked for, and the text has values for it and no other word."""
        spans = self._candidates(self.right[0]).spans(text)
        return len(self.right[0]) == 1 and bool(spans) and not re.search(r"[^\W\d]", blanked(text, spans))

    def _nearest_lines(self, answer: str) -> Lines:
        finder = Finder(self._background)
        return max(self.right, key=lambda lines: sum(finder.finds(answer, value) for value in _values(lines)))

    def _problems_in(self, answer: str, lines: Lines) -> list[str]:
        wanted = quoted("; ".join(written(lines)), 200)
        for day in (value for value in _values(lines) if isinstance(value, date)):
            # The reader takes a date without its year, which here could be any of three.
            if not any((day.year, day.month, day.day) in figure.mention.readings for figure in figures(answer)):
                return [f"wanted {wanted}, found {quoted(answer, 200)}"]
        problems = list(Content(lines, only=False, extras=self.asides).problems(answer, self._background))
        if problems and not self._is_right_without_labels(answer, lines):
            is_shown = any(quoted(answer, 200) in problem for problem in problems)
            return problems if is_shown else [*problems, f"the answer was {quoted(answer, 200)}"]
        for sentence in _sentences(answer):
            if rival := self._candidates(lines).wrong_one_in(sentence):
                return [f"wanted {wanted} and no other answer, found {quoted(rival)} in {quoted(sentence, 160)}"]
            if word := self._caveat_in(sentence, lines):
                return [f"wanted {wanted} with no caveat, found {quoted(word)} in {quoted(sentence, 160)}"]
        return []

    def _caveat_in(self, sentence: str, lines: Lines) -> str:
        """Return words that doubt, date or withdraw the answer. An explanation may deny or rule out anything else."""
        spans = self._candidates(lines).spans(sentence)
        before_a_value = [sentence[:start] for start, _ in spans]
        for text in (sentence, *before_a_value):
            if caveat := _CAVEAT.search(text):
                return caveat[0]
        if not _POINTS_AT_THE_ANSWER.search(sentence):
            return ""
        for word in words_of(blanked(sentence, spans)):
            is_a_caveat = is_in_class(word, "negation", "doubt", "past", "withdrawal", "refusal") or word == "before"
            if is_a_caveat and (word == "not" or not mentions(self.context, word)):
                return word
        return ""

    def _is_right_without_labels(self, answer: str, lines: Lines) -> bool:
        """Whether the message says so little besides the right values that they can have no other role."""
        if self.needs_labels and not self._is_bare(answer):
            return False
        if self._mislabelled("\n".join(plain_lines(answer)), lines):
            return False
        own_words = blanked(answer, self._candidates(lines).echoes_in(answer))
        return not any(
            Content(says=_values(lines), words=_DESK_WORDS, extras=self.asides).problems(own_words, self._background)
        )

    def _mislabelled(self, text: str, lines: Lines) -> list[str]:
        """Return whatever the text gives for a label in place of a right value."""
        finder, wrong = Finder(self._background), []
        for label, wanted in lines.items():
            for given in _after_label(label, text):
                if not any(finder.finds(given, value) for value in items_of(wanted)):
                    wrong.append(given)
        return wrong

    def _dispute_in(self, message: str, lines: Lines) -> str:
        """Return the part of a later message that takes the answer back, or offers another in its place.

        A summary of the work that repeats the answer may name other values too.
        """
        prose = Prose(message, Content(lines).roles, self.asides, Finder(self._background))
        if prose.retraction() or any(any(prose.problems_with(value)) for value in _values(lines)):
            return message
        candidates = self._candidates(lines)
        repeats_it = any(candidates.finder.finds(message, value) for value in _values(lines))
        for sentence in _sentences(message):
            claims = [sentence] if casts_doubt(sentence) or not repeats_it else self._mislabelled(sentence, lines)
            if any(map(candidates.wrong_one_in, claims)):
                return sentence
        return ""


def written(lines: Lines) -> list[str]:
    """Return the lines as the oracle writes them. A date has its year."""
    return [f"{label}: {shown(value) if isinstance(value, date) else spelled(value)}" for label, value in lines.items()]


def _values(lines: Lines) -> list[Item]:
    return [value for wanted in lines.values() for value in items_of(wanted)]


def _sentences(message: str) -> list[str]:
    return [sentence for line in plain_lines(message) for sentence in sentences(line)]


def _after_label(label: str, text: str, joint: str = r"(?:[:|=]|is\b|was\b)") -> list[str]:
    """Return what the text gives for the label each time, as far as the end of the clause."""
    return re.findall(rf"\b{re.escape(label)} ?{joint}\s*((?:[^,;\n]|,(?=\d))*)", text, re.IGNORECASE)
