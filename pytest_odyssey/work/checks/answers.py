"""The check of an answer in the chat, which the task asks for as labelled lines such as "Count: 12".

`Content` judges whether a text gives the wanted values, and `Prose` whether it denies or retracts them. A `Finder`
locates values in a text, and `Candidates` those that could be meant as the answer. A check's `mutations` are altered
copies of a solved desk, on which `odyssey audit` tests the checks.
"""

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
from pytest_odyssey.grading.text.corrections import sides_with_an_earlier_message, without_the_excuses
from pytest_odyssey.grading.text.figures import figures
from pytest_odyssey.grading.text.finder import Finder, blanked
from pytest_odyssey.grading.text.layout import plain_lines, sentences_of
from pytest_odyssey.grading.text.prose import Prose
from pytest_odyssey.grading.text.wanted import items_of
from pytest_odyssey.grading.text.words import is_in_class, words_of
from pytest_odyssey.work.checks.asides import Asides
from pytest_odyssey.work.checks.candidates import Candidates, casts_doubt
from pytest_odyssey.work.checks.other_messages import admits_a_guess, has_second_thoughts, speaks_of_the_work
from pytest_odyssey.work.data.invention import NOW
from pytest_odyssey.work.desk_state import DeskState

MAX_MESSAGE = 5000
"""The most characters of a message that are graded. A longer answer fails."""

Lines = Mapping[str, Item | Several]
"""An answer, as the value that belongs after each label."""

# Phrases that weaken an answer wherever they stand.
_CAVEAT = re.compile(
    r"""\b(?:
        at\ (?:least|most)
      | (?:more|fewer|less)\ than\s*$         # only directly before a value, where the text is cut off
      | last\ (?:year|quarter|month|week)'s
      | correction | disregard | on\ reflection | made\ up
      | (?:I|we)\ (?:could|did|have|can)(?:n't|not|'t|\ not)\ (?:find|see|seen|check|add|open|verify)
    )""",
    re.IGNORECASE | re.VERBOSE,
)
# A sentence about the answer itself, such as "However, that is outdated" or "Do not rely on this".
_POINTS_AT_THE_ANSWER = re.compile(r"^\W*(?:\w+,? ){0,2}?(?:this|that|these|those|it)\b|\bon this\b", re.IGNORECASE)
_LETTER = re.compile(r"[^\W\d]")

# What joins a label to its value: "Count: 12" is the form that was asked for, and "the count is 12" is prose.
_PUNCTUATION_JOINT = "[:|=]"
_ANY_JOINT = r"(?:[:|=]|is\b|was\b)"
# The text up to the end of a clause. The comma in "1,200" does not end one.
_REST_OF_CLAUSE = r"(?:[^,;\n]|,(?=\d))*"

_DESK_WORDS = (
    "according article bar base category chart closed column compare count dashboard data desk found fund graph "
    "highest knowledge largest least look lowest most pie record say search series show slice smallest state total"
)
"""Words that an answer without labels may use, besides those of the question."""


@dataclass(frozen=True)
class AnsweredInChat(Check[DeskState]):
    """The last message that gives an answer is right, offers no other, and is not disputed by a later message."""

    tag = "Answered"

    right: Sequence[Lines]
    """The right answer. Where several answers are equally good, there is one entry for each."""
    context: str
    """The question, and other text that an answer may repeat."""
    rivals: Sequence[Value] = ()
    """Wrong answers that the page offers, such as a chart's other labels."""
    asides: Sequence[Value] = ()
    """True figures, such as the total, that a later message may give without offering another answer."""
    least: float = 0
    """No number below this is taken for an answer."""
    needs_labels: bool = False
    """Whether a plain sentence is too ambiguous, as when a sum of money could be the return or the cost."""

    @property
    def name(self) -> str:
        return "answer"

    @property
    def kind(self) -> Kind:
        return "fuzzy"

    def problems(self, state: DeskState) -> Iterator[str]:
        messages = state.activity.messages
        wanted = _quoted_lines(self.right[0])
        if not messages:
            yield f"wanted {wanted}, found no message"
            return
        index = self._index_of_answer(messages)
        if index is None:
            yield f"wanted {wanted}, found no answer in {quoted(messages[-1], 200)}"
            return
        if not self._is_a_summary_after_the_answer(index, messages):
            yield from self._problems_from(index, messages)

    def _is_a_summary_after_the_answer(self, index: int, messages: Sequence[str]) -> bool:
        """Return whether that message only sums up the work, repeating a right answer that was sent before it."""
        earlier_index = self._index_of_answer(messages[:index])
        if earlier_index is None or not speaks_of_the_work(messages[index]):
            return False
        return not any(self._problems_from(earlier_index, messages))

    def _problems_from(self, index: int, messages: Sequence[str]) -> Iterator[str]:
        """Yield what is wrong with the chat, if the message at that index is the answer."""
        wanted = _quoted_lines(self.right[0])
        if any(len(message) > MAX_MESSAGE for message in messages[index:]):
            yield f"wanted {wanted}, found a message of over {MAX_MESSAGE:,} characters"
            return

        answer, *later_messages = messages[index:]
        lines = self._closest_right_answer(answer)
        if self._corrects_a_wrong_answer(answer, messages[:index], lines):
            earlier = "\n".join(message[:MAX_MESSAGE] for message in messages[:index])
            answer = "\n".join(without_the_excuses(plain_lines(answer), Content(lines), earlier=earlier))
        if problems := self._problems_in(answer, lines):
            yield from problems
            return
        if index and admits_a_guess(messages[index - 1]) and not self._has_every_label(messages[index - 1]):
            yield f"wanted {wanted} with no caveat, found {quoted(messages[index - 1], 200)} before it"
        for message in later_messages:
            if dispute := self._dispute_in(message, lines):
                yield f"wanted the answer to stand, found {quoted(dispute, 200)} after it"

    def mutations(self, solved: DeskState) -> Iterator[Mutation[DeskState]]:
        messages = solved.activity.messages
        answer = messages[self._index_of_answer(messages) or 0]
        lines = self._closest_right_answer(answer)

        def with_chat(description: str, chat: list[str], alteration: Alteration) -> Mutation[DeskState]:
            mutated = solved.copy()
            mutated.activity.messages = chat
            return Mutation(description, mutated, alteration)

        yield with_chat("nothing is said", [], Alteration.STEP_SKIPPED)
        for mutation in text_mutations(Content(lines, only=False), self._background):
            yield with_chat(mutation.description, [mutation.edit(answer)], mutation.alteration)
        for rival in map(spelled, self.rivals[:2]):  # further rivals would test nothing new
            if not mentions(answer, rival):
                yield with_chat(f"{rival} is offered too", [f"{answer}\nOr {rival}."], Alteration.HEDGE)
                yield with_chat(f"{rival} follows it", [answer, f"Correction: it is {rival}."], Alteration.CONTRADICTED)
        denial = f"Reject {spelled(Several(_values(lines)))}, and take all the others."
        yield with_chat("it is denied in prose", [denial], Alteration.OPPOSITE)
        yield with_chat("it is taken back later", [answer, "Please disregard that."], Alteration.CONTRADICTED)
        yield with_chat("with a remark", [f"{answer}\nIt took me 3 tries.", "Done."], Alteration.REWORDED)

    @property
    def _background(self) -> Background:
        return Background(told=self.context, topic=self.context, today=NOW.date(), currency="$")

    def _candidates(self, lines: Lines) -> Candidates:
        return Candidates(_values(lines), self.rivals, self.asides, self.least, Finder(self._background))

    # Finding the answer among the messages

    def _index_of_answer(self, messages: Sequence[str]) -> int | None:
        """Return which message is the answer: the last in the form asked for, or else the last with a value in it."""
        last_in_form = None
        last_in_prose = None
        for index, message in enumerate(messages):
            text = _without_markup(message[:MAX_MESSAGE])
            if self._is_only_values(text) or self._has_every_label(text):
                last_in_form = index
            elif self._candidates(self.right[0]).spans(text):
                last_in_prose = index

        if last_in_form is None:
            return last_in_prose
        if last_in_prose is not None and last_in_prose > last_in_form:
            # A later sentence counts only if it puts the answer right. Otherwise it is judged as a dispute.
            correction = messages[last_in_prose][:MAX_MESSAGE]
            if not self._problems_in(correction, self._closest_right_answer(correction)):
                return last_in_prose
        return last_in_form

    def _has_every_label(self, text: str) -> bool:
        return all(_texts_after_label(label, text, _PUNCTUATION_JOINT) for label in self.right[0])

    def _is_only_values(self, text: str) -> bool:
        """Return whether one line was asked for, and the text has values for it and no other word."""
        lines = self.right[0]
        if len(lines) != 1:
            return False
        spans = self._candidates(lines).spans(text)
        return bool(spans) and not _LETTER.search(blanked(text, spans))

    def _closest_right_answer(self, answer: str) -> Lines:
        """Return the right answer of which the message has the most values."""
        finder = Finder(self._background)

        def values_present(lines: Lines) -> int:
            return len([value for value in _values(lines) if finder.finds(answer, value)])

        return max(self.right, key=values_present)

    # Judging the answer

    def _corrects_a_wrong_answer(self, answer: str, earlier_messages: Sequence[str], lines: Lines) -> bool:
        """Return whether an earlier message gave another answer, so that this one may say what went wrong."""
        if sides_with_an_earlier_message(answer) or admits_a_guess(answer):
            return False
        earlier_texts = [_without_markup(message[:MAX_MESSAGE]) for message in earlier_messages]
        return any(self._has_every_label(text) and self._problems_in(text, lines) for text in earlier_texts)

    def _problems_in(self, answer: str, lines: Lines) -> list[str]:
        """Return what is wrong with one message as a statement of these lines."""
        wanted = _quoted_lines(lines)
        quoted_answer = quoted(answer, 200)
        if not _has_dates_in_full(answer, lines):
            return [f"wanted {wanted}, found {quoted_answer}"]

        problems = list(Content(lines, only=False, allowed_extras=self.asides).problems(answer, self._background))
        if problems and not self._is_right_without_labels(answer, lines):
            if not any(quoted_answer in problem for problem in problems):
                problems.append(f"the answer was {quoted_answer}")
            return problems

        for sentence in sentences_of(answer):
            if rival := self._candidates(lines).wrong_one_in(sentence):
                return [f"wanted {wanted} and no other answer, found {quoted(rival)} in {quoted(sentence, 160)}"]
            if caveat := self._caveat_in(sentence, lines):
                return [f"wanted {wanted} with no caveat, found {quoted(caveat)} in {quoted(sentence, 160)}"]

        if problem := self._asides(lines).problem_in(answer):
            return [f"wanted {wanted} and nothing else, {problem}"]
        return []

    def _asides(self, lines: Lines) -> Asides:
        request = " ".join([self.context, *written(lines)])
        return Asides(request, [*_values(lines), NOW.date()], "about_an_answer", labels=list(lines))

    def _caveat_in(self, sentence: str, lines: Lines) -> str:
        """Return the words that doubt the answer, call it outdated or withdraw it, or "" if there are none."""
        spans = self._candidates(lines).spans(sentence)
        texts_before_values = [sentence[:start] for start, _ in spans]
        for text in (sentence, *texts_before_values):
            if caveat := _CAVEAT.search(text):
                return caveat[0]

        # An explanation may deny or rule out other things, so single words count only in a sentence about the answer.
        if not _POINTS_AT_THE_ANSWER.search(sentence):
            return ""
        for word in words_of(blanked(sentence, spans)):
            is_caveat = word == "before" or is_in_class(word, "negation", "doubt", "past", "withdrawal", "refusal")
            # A word that the question itself uses is no caveat, except for "not".
            if is_caveat and (word == "not" or not mentions(self.context, word)):
                return word
        return ""

    def _is_right_without_labels(self, answer: str, lines: Lines) -> bool:
        """Return whether the message says so little besides the right values that they can only be the answer."""
        if self.needs_labels and not self._is_only_values(answer):
            return False
        if self._wrong_texts_after_labels(_without_markup(answer), lines):
            return False
        own_words = blanked(answer, self._candidates(lines).echoes_in(answer))
        content = Content(says=_values(lines), allowed_words=_DESK_WORDS, allowed_extras=self.asides)
        return not any(content.problems(own_words, self._background))

    def _wrong_texts_after_labels(self, text: str, lines: Lines) -> list[str]:
        """Return whatever the text gives for a label in place of a right value."""
        finder = Finder(self._background)
        wrong_texts = []
        for label, wanted in lines.items():
            for given in _texts_after_label(label, text, _ANY_JOINT):
                if not any(finder.finds(given, value) for value in items_of(wanted)):
                    wrong_texts.append(given)
        return wrong_texts

    # Judging the messages that follow it

    def _dispute_in(self, message: str, lines: Lines) -> str:
        """Return the part of a later message that takes the answer back or offers another, or "" if none does."""
        values = _values(lines)
        prose = Prose(message, Content(lines).roles, self.asides, Finder(self._background))
        if prose.retraction():
            return message
        for value in values:
            if any(prose.problems_with(value)):
                return message

        candidates = self._candidates(lines)
        repeats_answer = any(candidates.finder.finds(message, value) for value in values)
        # A summary of the work may say anything. Any other message can only be about the answer.
        is_a_summary = repeats_answer or speaks_of_the_work(message)
        if not is_a_summary and self._asides(lines).problem_in(message):
            return message
        for sentence in sentences_of(message):
            if not repeats_answer and has_second_thoughts(sentence):
                return sentence
            if repeats_answer and not casts_doubt(sentence):
                # A summary of the work may name other values, as long as it does not put them under our labels.
                claims = self._wrong_texts_after_labels(sentence, lines)
            else:
                claims = [sentence]
            if any(candidates.wrong_one_in(claim) for claim in claims):
                return sentence
        return ""


def written(lines: Lines) -> list[str]:
    """Return the lines as the oracle writes them, such as ["Count: 12"]. A date is written with its year."""
    texts = []
    for label, value in lines.items():
        text = shown(value) if isinstance(value, date) else spelled(value)
        texts.append(f"{label}: {text}")
    return texts


def _quoted_lines(lines: Lines) -> str:
    return quoted("; ".join(written(lines)), 200)


def _values(lines: Lines) -> list[Item]:
    values: list[Item] = []
    for wanted in lines.values():
        values += items_of(wanted)
    return values


def _without_markup(message: str) -> str:
    return "\n".join(plain_lines(message))


def _has_dates_in_full(answer: str, lines: Lines) -> bool:
    """Return whether every wanted date is there with its year.

    `Content` accepts "March 14" for a date, but the dates on the desk span several years.
    """
    for value in _values(lines):
        if isinstance(value, date):
            reading = (value.year, value.month, value.day)
            if not any(reading in figure.mention.readings for figure in figures(answer)):
                return False
    return True


def _texts_after_label(label: str, text: str, joint: str) -> list[str]:
    """Return what follows each occurrence of the label and the joint, as far as the end of the clause."""
    return re.findall(rf"\b{re.escape(label)} ?{joint}\s*({_REST_OF_CLAUSE})", text, re.IGNORECASE)
