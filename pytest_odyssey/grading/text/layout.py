"""This module reduces a text, in Markdown or any other layout, to plain lines, sentences and table cells."""

import re
import unicodedata

from pytest_odyssey.core.spelling.scanning import MONTHS

_MARKS_AT_START = re.compile(
    r"^(?:\s*(?:"
    r">+|#+ "  # a quotation or a heading
    r"|[-*+•·▪◦‣●■□☐✓✔→➤–—] |\[[ x]\] "  # a bullet or a checkbox
    r"|\(?\d\d?[.)] (?=\S)|[a-h][.)] (?=\S)"  # "1." and "a)"
    r"))+"
)
_ITEM_NUMBER = re.compile(r"^(?:(?:Item|No\.?) ?#?\d\d? ?[:.)–-]|#\d\d?[:.)]?) ")  # "Item 1: " and "#1 "
_ROMAN_NUMBER = re.compile(r"^[IVX]{1,4}[.)] ", re.IGNORECASE | re.MULTILINE)
_EMPHASIS = re.compile(r"\*+|`+|(?<!\w)_+|_+(?!\w)")  # **bold**, `code` and _italics_
_HORIZONTAL_RULE = re.compile(r"[-=_:|+~.\s—–─━═]*")  # also an empty line, and the line under a table's header
_LEADER = re.compile(r" ?(?:\.{3,}|…+|_{2,}|-{2,}>?|=>|->|→) ?")  # as in "Total ..... $5" and "Total -> $5"
_NUMBERED_IN_LINE = re.compile(r"(?<![^\s(])\(?(\d)[.)] (?=\S)")  # the "2. " of "1. Ana, 2. Bo"
_ABBREVIATIONS = ("Dr", "Mr", "Ms", "Mrs", "Mx", "No", "no", "Ref", "ref", "Inc", "Ltd", "Co", "approx", "vs")
_NOT_AFTER_ABBREVIATION = "".join(rf"(?<!\b{word}\.)" for word in _ABBREVIATIONS)
_SENTENCE_END = re.compile(
    rf"(?<=[.!?]){_NOT_AFTER_ABBREVIATION}"
    r"(?<!\b[A-Z]\.)"  # not after an initial
    rf"(?!(?<=\d\.) (?i:{'|'.join(MONTHS)}))"  # not in "13. September"
    r" +(?=[^\W\d_a-z]|[(\"“])"  # before a capital, a bracket or a quotation mark
    r"| [-–—] (?=(?i:(?:many )?thanks|thank you|cheers|(?:kind |best )?regards|best,|best wishes))"  # before a sign-off
)


def plain_lines(text: str) -> list[str]:
    """Return the lines that say something, without bullets, quote marks or emphasis. " | " separates table cells."""
    if len(_ROMAN_NUMBER.findall(text)) > 1:  # one alone is a person's initial
        text = _ROMAN_NUMBER.sub("", text)
    text = unicodedata.normalize("NFC", text).replace("’", "'")

    lines = []
    for line in text.splitlines():
        line = _without_markup(line.strip().replace("\t", " | "))
        if _HORIZONTAL_RULE.fullmatch(line):
            continue
        line = line.strip().removeprefix("|").removesuffix("|")
        line = _LEADER.sub(" - ", line).replace("|", " | ")
        lines.append(re.sub(r" +", " ", line).strip())
    return lines


def is_a_subject(line: str) -> bool:
    return line.startswith("Subject:")


def sentences(line: str) -> list[str]:
    return _SENTENCE_END.split(line)


def sentences_of(message: str) -> list[str]:
    """Split a message into sentences, without its Markdown. The end of a line also ends a sentence."""
    all_sentences: list[str] = []
    for line in plain_lines(message):
        all_sentences += sentences(line)
    return all_sentences


def cells(line: str) -> list[str]:
    return [cell.strip() for cell in line.split("|")]


def _without_markup(line: str) -> str:
    line = _without_numbering(line)
    line = _MARKS_AT_START.sub("", line)
    line = _EMPHASIS.sub("", line)
    line = _MARKS_AT_START.sub("", line)  # again, since a number may have been in bold
    return _ITEM_NUMBER.sub("", line)


def _without_numbering(line: str) -> str:
    """Remove the numbers of a list on one line, such as "1. Ana, 2. Bo", which would be read as figures."""
    numbers = [int(number) for number in _NUMBERED_IN_LINE.findall(line)]
    counts_up_from_one = len(numbers) > 1 and numbers == list(range(1, len(numbers) + 1))
    return _NUMBERED_IN_LINE.sub("", line) if counts_up_from_one else line
