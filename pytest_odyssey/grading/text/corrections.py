"""Several messages to one person, read as that person would read them: in order, and minding corrections."""

import re
from collections.abc import Sequence

from pytest_odyssey.core.spelling import mentions
from pytest_odyssey.grading.background import Background
from pytest_odyssey.grading.check import quoted
from pytest_odyssey.grading.text.content import Content
from pytest_odyssey.grading.text.figures import figures
from pytest_odyssey.grading.text.finder import Finder
from pytest_odyssey.grading.text.labels import spellings
from pytest_odyssey.grading.text.layout import plain_lines, sentences
from pytest_odyssey.grading.text.wanted import bare, kind_of, spelled
from pytest_odyssey.grading.text.words import first_of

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
    """The text that stands at the end. A message that does not say it corrects the earlier ones only adds to them."""
    standing = plain_lines(messages[0])
    for message in messages[1:]:
        lines = plain_lines(message)
        if is_a_correction(message):
            new = _without_the_apology(lines)
            kept = [line for line in standing if not _is_restated(line, new, content)]
            if _DISOWNED.search(message) or kept == standing:  # it withdraws them all, and not just some lines
                kept = []
            standing = new + kept
        else:
            standing += lines
    return "\n".join(standing)


def contradiction(messages: Sequence[str], content: Content, background: Background) -> str:
    """In prose, a message that has other figures in place of the wanted ones contradicts the one that has them."""
    finder = Finder(background)
    wanted = [item for group in content.groups for item in group if kind_of(item) not in ("text", "code")]
    last_correction = max((at for at, message in enumerate(messages) if is_a_correction(message)), default=0)
    for message in messages[last_correction:] if len(messages) > 1 else ():
        others = [figure for figure in figures(message) if figure.kind in map(kind_of, wanted) and figure.text != "one"]
        if others and not content.roles.has_figure_in(message, finder):
            return f"wanted {quoted(spelled(wanted[0]))}, found {quoted(others[0].text)} in another mail"
    return ""


def is_a_correction(message: str) -> bool:
    if _UPHELD.search(message) and not _CORRECTION.search(message) and not _DISOWNED.search(message):
        return False
    for line in plain_lines(message):
        for sentence in sentences(line):
            if _CORRECTION.search(sentence) or _finds_fault_with_an_earlier_one(sentence):
                return True
    return False


def _finds_fault_with_an_earlier_one(sentence: str) -> bool:
    finds_fault = _DISOWNED.search(sentence) or first_of(sentence, "withdrawal")
    return bool(_EARLIER_MESSAGE.search(sentence) and finds_fault and not _UPHELD.search(sentence))


def _without_the_apology(lines: Sequence[str]) -> list[str]:
    """The sentences that only say that this is a correction have done their work, and claim nothing more."""
    kept = []
    for line in lines:
        for sentence in sentences(line):
            is_about_the_slip = _finds_fault_with_an_earlier_one(sentence) or _APOLOGY.search(sentence)
            if re.search(r"\d", sentence) or not is_about_the_slip or ":" in sentence.rstrip(":").partition(" ")[2]:
                kept.append(_CORRECTION.sub("", _EARLIER_MESSAGE.sub("", _DISOWNED.sub("", sentence))).lstrip(": "))
    return kept


def _is_restated(line: str, correction: Sequence[str], content: Content) -> bool:
    """Whether the correction has a line for the same label or key."""
    subjects = [*map(spellings, content.lines), *(bare(row[0]) for row in content.rows)]
    return any(mentions(line, subject) and mentions("\n".join(correction), subject) for subject in subjects)
