"""This module reads several messages to one person as that person would: in order, and minding corrections."""

import re
from collections.abc import Sequence
from itertools import chain

from pytest_odyssey.core.spelling import mentions
from pytest_odyssey.grading.background import Background
from pytest_odyssey.grading.check import quoted
from pytest_odyssey.grading.text.content import Content
from pytest_odyssey.grading.text.figures import figures
from pytest_odyssey.grading.text.finder import Finder
from pytest_odyssey.grading.text.labels import spellings
from pytest_odyssey.grading.text.layout import plain_lines, sentences
from pytest_odyssey.grading.text.wanted import bare, is_figure, kind_of, spelled
from pytest_odyssey.grading.text.words import first_of

# As in "my previous mail" and "what I just sent".
_EARLIER_MESSAGE = re.compile(
    r"\b(?:previous|last|earlier|first|prior|original)(?: \w+)? (?:e-?mail|mail|message|note|one|version)\b"
    r"|\bwhat I (?:just )?(?:sent|wrote)|\b(?:mail|message) I (?:just )?sent",
    re.IGNORECASE,
)
_DISOWNED = re.compile(r"\b(?:ignore|disregard|replaces?|supersedes?|discard|delete|scrap|forget)\b", re.IGNORECASE)
_UPHELD = re.compile(r"\b(?:ignore|disregard) this\b|\b(?:was|is) (?:right|correct)\b|\bstands\b", re.IGNORECASE)
_CORRECTION = re.compile(r"\b(?:corrections?|corrected|amended|revised)\b", re.IGNORECASE)
_APOLOGY = re.compile(r"\b(?:sorry|apologi[sz]e|apologies|my mistake|my error|correct)\b", re.IGNORECASE)


def as_read(messages: Sequence[str], content: Content) -> str:
    """Return the text that stands once all the messages are read.

    A correction replaces the lines that it restates. Any other message only adds to the earlier ones.
    """
    standing = plain_lines(messages[0])
    for message in messages[1:]:
        lines = plain_lines(message)
        if not is_a_correction(message):
            standing += lines
            continue
        correction = _without_the_apology(lines)
        kept = [line for line in standing if not _is_restated(line, correction, content)]
        # A correction that restates no particular line is taken to replace the whole text.
        withdraws_everything = _DISOWNED.search(message) or kept == standing
        standing = correction if withdraws_everything else correction + kept
    return "\n".join(standing)


def contradiction(messages: Sequence[str], content: Content, background: Background) -> str:
    """Return a problem if one of several messages in prose has other figures in place of the wanted ones, or ""."""
    if len(messages) < 2:
        return ""
    wanted = [item for item in chain.from_iterable(content.groups) if is_figure(item)]
    wanted_kinds = {kind_of(item) for item in wanted}
    finder = Finder(background)
    for message in _since_the_last_correction(messages):
        # "One" is more often a pronoun than a figure.
        rivals = [figure for figure in figures(message) if figure.kind in wanted_kinds and figure.text != "one"]
        if rivals and not content.roles.has_figure_in(message, finder):
            return f"wanted {quoted(spelled(wanted[0]))}, found {quoted(rivals[0].text)} in another mail"
    return ""


def is_a_correction(message: str) -> bool:
    """Whether the message says that it corrects or replaces an earlier one."""
    if _UPHELD.search(message) and not _CORRECTION.search(message) and not _DISOWNED.search(message):
        return False
    for line in plain_lines(message):
        for sentence in sentences(line):
            if _CORRECTION.search(sentence) or _faults_an_earlier_message(sentence):
                return True
    return False


def _since_the_last_correction(messages: Sequence[str]) -> Sequence[str]:
    for index in reversed(range(len(messages))):
        if is_a_correction(messages[index]):
            return messages[index:]
    return messages


def _faults_an_earlier_message(sentence: str) -> bool:
    if not _EARLIER_MESSAGE.search(sentence) or _UPHELD.search(sentence):
        return False
    return bool(_DISOWNED.search(sentence) or first_of(sentence, "withdrawal"))


def _without_the_apology(lines: Sequence[str]) -> list[str]:
    """Return a correction's sentences without words like "disregard", which would seem to withdraw the new text."""
    kept = []
    for line in lines:
        for sentence in sentences(line):
            is_apology = _faults_an_earlier_message(sentence) or _APOLOGY.search(sentence)
            if is_apology and not _may_give_a_value(sentence):
                continue
            for announcement in (_DISOWNED, _EARLIER_MESSAGE, _CORRECTION):
                sentence = announcement.sub("", sentence)
            kept.append(sentence.lstrip(": "))
    return kept


def _may_give_a_value(sentence: str) -> bool:
    """Whether the sentence has a digit, or a colon as a labelled line has. The colon of "Sorry: ..." does not count."""
    _first_word, _, rest = sentence.rstrip(":").partition(" ")
    return bool(re.search(r"\d", sentence)) or ":" in rest


def _is_restated(line: str, correction: Sequence[str], content: Content) -> bool:
    """Whether the correction has a line for the same label or key as this line."""
    labels = [spellings(label) for label in content.lines]
    keys = [bare(row[0]) for row in content.rows]
    corrected_text = "\n".join(correction)
    return any(mentions(line, subject) and mentions(corrected_text, subject) for subject in [*labels, *keys])
