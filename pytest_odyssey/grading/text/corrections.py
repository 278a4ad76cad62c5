"""This module reads several messages to one person as that person would: in order, and minding corrections."""

import re
from collections.abc import Sequence
from itertools import chain

from pytest_odyssey.core.spelling import Value, mentions
from pytest_odyssey.grading.background import Background
from pytest_odyssey.grading.check import quoted
from pytest_odyssey.grading.text.content import Content
from pytest_odyssey.grading.text.figures import figures
from pytest_odyssey.grading.text.finder import Finder, is_among_figures
from pytest_odyssey.grading.text.labels import spellings
from pytest_odyssey.grading.text.layout import is_a_subject, plain_lines, sentences, sentences_of
from pytest_odyssey.grading.text.wanted import bare, is_figure, kind_of, spelled
from pytest_odyssey.grading.text.words import any_phrase_of

# As in "my previous mail" and "what I just sent".
_EARLIER_MESSAGE = re.compile(
    r"\b(?:previous|last|earlier|first|prior|original)(?: \w+)? (?:e-?mail|mail|message|note|one|version|list)\b"
    r"|\b(?:I|we) (?:just )?(?:sent|wrote|gave)\b|\bmy last\b",
    re.IGNORECASE,
)
_DISOWNED = re.compile(
    r"\b(?:ignore|disregard|replac\w+|supersed\w+|discard|delete|scrap|scratch|forget|cancel)\b", re.IGNORECASE
)
# A sentence that sides with an earlier message, or against its own: "my first mail stands", "ignore the figures below".
_SIDES_WITH_THE_EARLIER = re.compile(
    r"""\b(?:
        (?:ignore|disregard|cancel)\ (?:this|these|the\ following|(?:\w+\ ){1,2}below)
      | (?:first|previous|earlier|original|last)\ (?:\w+\ ){0,2}(?:(?:was|is|were|are)\ (?:right|correct)|stands?)
      | (?:use|go\ by|go\ with|stick\ with|keep\ to)\ (?:\w+\ ){1,4}(?:first|previous|earlier|original)
      | (?:this|these|below|following)\ (?:\w+\ )?(?:is|are)\ (?:also\ )?(?:wrong|incorrect|a\ mistake)
    )\b""",
    re.IGNORECASE | re.VERBOSE,
)
_APOLOGY = re.compile(r"\b(?:sorry|apolog\w+|pardon|excuse|forgive)\b", re.IGNORECASE)
_BARE_APOLOGY = re.compile(r"\W*(?:\w+ ){0,2}(?:sorry|apolog\w+)(?:\W*$| (?:for|about) )", re.IGNORECASE)
_PLAINLY_CORRECTS = re.compile(
    r"\b(?:correct(?:ions?|ed)|amended|revised|wrong|incorrect|mistake|error|typo"
    r"|ignore|disregard|replaces|supersedes)\b",
    re.IGNORECASE,
)
# What stands before the corrected line, as in "Correction: Refund: $5" and "Sorry, I meant - Refund: $5".
_PREFACE = re.compile(r"(?P<preface>[^:\d]*?)(?::|,| [-–]|—) (?=[^:,]+: ?\S)")


def as_read(messages: Sequence[str], content: Content) -> str:
    """Return the text that stands once all the messages are read.

    A correction replaces the lines that it restates. Any other message only adds to the earlier ones.
    """
    standing = plain_lines(messages[0])
    topics = _labels_and_keys(content)
    for message in messages[1:]:
        lines = plain_lines(message)
        correction = without_the_excuses(lines, content, earlier="\n".join(standing))
        restated = [topic for topic in topics if _has_a_line_on(topic, correction)]
        # Prose has no lines to restate, so there a message must plainly say that it is a correction.
        corrects_something = restated if topics else _PLAINLY_CORRECTS.search(message)
        if not is_a_correction(message) or not corrects_something:
            standing += lines  # with any excuse, since "That was wrong" then takes the text back
        elif _DISOWNED.search(message) or restated == topics:
            standing = correction
        else:
            standing = [line for line in standing if not any(mentions(line, topic) for topic in restated)]
            standing += correction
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
    if sides_with_an_earlier_message(message):
        return False
    return any(_announces_a_correction(sentence) for sentence in sentences_of(message))


def sides_with_an_earlier_message(message: str) -> bool:
    return _SIDES_WITH_THE_EARLIER.search(message) is not None


def _since_the_last_correction(messages: Sequence[str]) -> Sequence[str]:
    for index in reversed(range(len(messages))):
        if is_a_correction(messages[index]):
            return messages[index:]
    return messages


def _announces_a_correction(sentence: str) -> bool:
    disowns_an_earlier_message = _DISOWNED.search(sentence) and _EARLIER_MESSAGE.search(sentence)
    return bool(disowns_an_earlier_message or any_phrase_of("corrections").search(sentence))


def without_the_excuses(lines: Sequence[str], content: Content, *, earlier: str) -> list[str]:
    """Return a correction's sentences without those about the mistake, which would seem to withdraw the new text.

    `earlier` is the text that it corrects, whose figures an excuse may quote.
    """
    kept = []
    has_given_a_value = False
    for line in lines:
        if is_a_subject(line) and _is_an_excuse(line) and not _gives_a_value(line, content):
            kept.append("Subject:")
            continue
        for sentence in sentences(line):
            preface = _PREFACE.match(sentence)
            if preface and _is_an_excuse(preface["preface"]):
                sentence = sentence[preface.end() :]
            if _gives_a_value(sentence, content):
                has_given_a_value = has_given_a_value or not is_a_subject(line)
                kept.append(any_phrase_of("corrections").sub("", sentence).lstrip(": "))
            elif not _is_about_the_mistake(sentence, earlier, follows_the_values=has_given_a_value):
                kept.append(sentence)
    return kept


def _is_about_the_mistake(sentence: str, earlier: str, *, follows_the_values: bool) -> bool:
    """Whether the sentence is an excuse that claims nothing new, and cannot be about the corrected values."""
    for figure in figures(sentence):
        is_in_digits = re.search(r"\d", figure.text)
        if is_in_digits and not is_among_figures(figure, earlier):
            return False
    if follows_the_values:
        return bool(_EARLIER_MESSAGE.search(sentence) or _BARE_APOLOGY.match(sentence))
    return _is_an_excuse(sentence)


def _is_an_excuse(sentence: str) -> bool:
    patterns = (_APOLOGY, _DISOWNED, _EARLIER_MESSAGE, any_phrase_of("corrections"))
    return any(pattern.search(sentence) for pattern in patterns)


def _gives_a_value(sentence: str, content: Content) -> bool:
    """Whether the sentence has a label with something after it, a value wanted in prose, or a wanted figure."""
    finder = Finder(Background())
    if any(finder.finds(sentence, item) for item in chain.from_iterable(content.groups)):
        return True
    before_colon, _, after_colon = sentence.partition(":")
    if after_colon.strip() and any(mentions(before_colon, spellings(label)) for label in content.lines):
        return True
    has_a_digit = re.search(r"\d", sentence) is not None  # "I swapped two digits" gives none
    return has_a_digit and content.roles.has_figure_in(sentence, finder)


def _labels_and_keys(content: Content) -> list[Value]:
    """Return what the wanted lines are about: each label, and each row's key."""
    labels = [spellings(label) for label in content.lines]
    keys = [bare(row[0]) for row in content.rows]
    return [*labels, *keys]


def _has_a_line_on(topic: Value, lines: Sequence[str]) -> bool:
    return any(mentions(line, topic) for line in lines if not is_a_subject(line))
