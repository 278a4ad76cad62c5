"""From text as it is laid out, in Markdown or not, to plain lines and sentences."""

import re
import unicodedata

_MARKS_AT_START = re.compile(
    r"^(?:\s*(?:>+|#+ |[-*+•·▪◦‣●■□☐✓✔→➤–—] |\[[ x]\] |\(?\d\d?[.)] (?=\S)|[a-h][.)] (?=\S)))+"
)
_ITEM_NUMBER = re.compile(r"^(?:(?:Item|No\.?) ?#?\d\d? ?[:.)–-]|#\d\d?[:.)]?) ")
_ROMAN_NUMBER = re.compile(r"^[IVX]{1,4}[.)] ", re.IGNORECASE | re.MULTILINE)
_EMPHASIS = re.compile(r"\*+|`+|(?<!\w)_+|_+(?!\w)")
_RULE = re.compile(r"[-=_:|+~.\s—–─━═]*")
_LEADER = re.compile(r" ?(?:\.{3,}|…+|_{2,}|-{2,}>?|=>|->|→) ?")
_NUMBERED_IN_LINE = re.compile(r"(?<![^\s(])\(?(\d)[.)] (?=\S)")
_ABBREVIATIONS = ("Dr", "Mr", "Ms", "Mrs", "Mx", "No", "no", "Ref", "ref", "Inc", "Ltd", "Co", "approx", "vs")
_NOT_AFTER_ABBREVIATION = "".join(rf"(?<!\b{word}\.)" for word in _ABBREVIATIONS)
_SENTENCE_END = re.compile(rf"(?<=[.!?]){_NOT_AFTER_ABBREVIATION}(?<!\b[A-Z]\.) +(?=[^\W\d_a-z]|[(\"“])")


def plain_lines(text: str) -> list[str]:
    """The lines that say something, without bullets, quote marks or emphasis. Cells are parted by " | "."""
    lines = []
    if len(_ROMAN_NUMBER.findall(text)) > 1:  # one alone is an initial
        text = _ROMAN_NUMBER.sub("", text)
    for line in unicodedata.normalize("NFC", text).replace("’", "'").splitlines():
        line = _without_numbering(line.strip().replace("\t", " | "))
        line = _EMPHASIS.sub("", _MARKS_AT_START.sub("", line))
        line = _ITEM_NUMBER.sub("", _MARKS_AT_START.sub("", line))  # a number may have been in bold
        if not _RULE.fullmatch(line):
            line = _LEADER.sub(" - ", line.strip().removeprefix("|").removesuffix("|"))
            lines.append(re.sub(r" +", " ", line.replace("|", " | ")).strip())
    return lines


def is_a_subject(line: str) -> bool:
    return line.startswith("Subject:")


def sentences(line: str) -> list[str]:
    return _SENTENCE_END.split(line)


def cells(line: str) -> list[str]:
    return [cell.strip() for cell in line.split("|")]


def _without_numbering(line: str) -> str:
    """The numbers of "1. Ana, 2. Bo" are no figures."""
    numbers = [int(number) for number in _NUMBERED_IN_LINE.findall(line)]
    is_list = len(numbers) > 1 and numbers == list(range(1, len(numbers) + 1))
    return _NUMBERED_IN_LINE.sub("", line) if is_list else line
