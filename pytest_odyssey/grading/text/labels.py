"""Reading labelled lines, such as "Refund: $120". The label gives the value its role."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from pytest_odyssey.core.spelling import AnyOf, mentions, places
from pytest_odyssey.grading.check import quoted
from pytest_odyssey.grading.text.figures import figures
from pytest_odyssey.grading.text.finder import Finder, Span, blanked
from pytest_odyssey.grading.text.layout import cells, sentences
from pytest_odyssey.grading.text.statements import Clause, ParsedText
from pytest_odyssey.grading.text.wanted import Item, Several, items_of, kind_of, spelled
from pytest_odyssey.grading.text.words import is_among, listed, words_of

_CLAUSE_BREAK = re.compile(r"[:;,|()/—]| [-–] ")
_SEPARATOR = re.compile(r"[:=|—]|(?<= )[-–] ")
_GREETING = re.compile(r"(?:dear|hi|hello|hey)\b[^,:!]*[,:!] ", re.IGNORECASE)
_BRACKETS = re.compile(r"\([^)]*\)")


@dataclass(frozen=True)
class _Part:
    """A stretch of a sentence that a label governs. A sentence with no label is one part, without one."""

    text: str
    label: str = ""
    value: str = ""
    """What follows the label."""


class LabelReader:
    def __init__(self, page: ParsedText, wanted: Mapping[str, Item | Several], finder: Finder) -> None:
        self._page = page
        self._wanted = wanted
        self._finder = finder
        self._everything = [item for value in wanted.values() for item in items_of(value)]

    def problems(self) -> Iterator[str]:
        """Take the labelled lines off the page, and yield what is wrong with them."""
        self._turn_tables()
        for number in list(self._page.lines):
            self._join_values_from_below(number)
        parts = self._take_lines()
        for label, wanted in self._wanted.items():
            own = [(number, part) for number, part in parts if part.label == label]
            given = " ".join(part.value for _, part in own)
            amiss = [part for number, part in own if self._gives_another_value(part, number)]
            line = quoted(f"{label}: {spelled(wanted)}", 200)
            if amiss:
                yield f"wanted the line {line}, found {quoted(amiss[0].text, 200)}"
            elif len(self._found_in(given, label)) < len(items_of(wanted)):
                yield f"wanted the line {line}, found {self._nearest_to(label)}"
            elif isinstance(wanted, Several) and wanted.ordered and not self._is_in_order(given, wanted.items):
                yield f"wanted the line {line} in that order, found {self._nearest_to(label)}"

    def _take_lines(self) -> list[tuple[int, _Part]]:
        """Gives every part that has a label, with the number of its line."""
        labelled = []
        for number, line in list(self._page.lines.items()):
            parts = [part for sentence in sentences(line) for part in self._parts(sentence)]
            labelled += [(number, part) for part in parts if part.label]
            statements = [Clause(x.text, number, self._found_in(x.value, x.label), x.label) for x in parts]
            if any(statement.about for statement in statements):
                del self._page.lines[number]
                self._page.taken += statements
        return labelled

    def _turn_tables(self) -> None:
        """Labels may head the columns of a table. Each row below then reads as if it had them itself."""
        header: list[str] = []
        for number, line in list(self._page.lines.items()):
            has_value = any(self._finder.finds(line, item) for item in self._everything)
            if len(cells(line)) == len(header):
                if has_value:
                    self._page.lines[number] = " | ".join(map(": ".join, zip(header, cells(line), strict=True)))
            elif "|" in line and not has_value and not figures(line) and self._has_label(line):
                header = cells(line)
                self._page.lines[number] = " ".join(header)
            else:
                header = []

    def _join_values_from_below(self, number: int) -> None:
        """A label may stand alone above its value, and a list may go on below its label."""
        lines = self._page.lines
        last = self._parts(sentences(lines[number])[-1])[-1] if number in lines else _Part("")
        found = self._found_in(last.value, last.label)
        if not last.label or not (found or self._is_filler(_BRACKETS.sub("", last.value))):
            return
        following = number + 1
        while following in lines and len(found) < len(items_of(self._wanted[last.label])):
            more = [item for item in self._found_in(lines[following], last.label) if item not in found]
            if not more or any(self._found_in(x.value, x.label) for x in self._parts(lines[following])):
                return
            joint = ", " if found else " " if _SEPARATOR.search(last.value) else ": "
            lines[number] = lines[number].removesuffix(".") + joint + lines.pop(following)
            found += more
            following += 1

    def _parts(self, sentence: str) -> list[_Part]:
        if not self._has_label(sentence):
            return [_Part(sentence)]
        values = [span for item in self._everything for span in self._finder.spans(sentence, item)]
        unread = blanked(sentence, values)
        marks: list[tuple[int, int, str]] = []
        for (start, end), label in self._labels_in(sentence):
            # The part begins after whatever ends the one before: a comma, say, or its value.
            breaks = [found.end() for found in _CLAUSE_BREAK.finditer(unread, 0, start)]
            begins = max([0, *breaks, *(stop for _, stop in values if stop <= start), *(mark[1] for mark in marks)])
            if self._is_filler(unread[begins:start]) and self._leads_to_a_value(sentence, unread, end, label):
                marks.append((begins if marks else 0, end, label))
        parts = []
        if marks and (greeting := _GREETING.match(sentence, 0, marks[0][1])):
            parts.append(_Part(greeting[0]))
            marks[0] = (greeting.end(), *marks[0][1:])
        for (begins, end, label), (stop, _, _) in pairwise([*marks, (len(sentence), 0, "")]):
            parts.append(_Part(sentence[begins:stop], label, sentence[end:stop]))
        return parts or [_Part(sentence)]

    def _labels_in(self, sentence: str) -> list[tuple[Span, str]]:
        """In order. A label inside a longer one, or inside a wanted name, is none."""
        names = [item for item in self._everything if kind_of(item) in ("text", "code")]
        unread = blanked(sentence, [span for name in names for span in self._finder.spans(sentence, name)])
        found = []
        for label in sorted(self._wanted, key=len, reverse=True):
            spans = places(unread, spellings(label))
            found += [(span, label) for span in spans]
            unread = blanked(unread, spans)
        return sorted(found)

    def _leads_to_a_value(self, sentence: str, unread: str, end: int, label: str) -> bool:
        """Whether no word stands between the label and its colon, or its value, that would make it another label."""
        stops = [len(sentence)]
        stops += [found.start() for found in _SEPARATOR.finditer(unread, end)]
        for item in items_of(self._wanted[label]):
            stops += [start for start, _ in self._finder.spans(sentence, item) if start >= end]
        return self._is_filler(_BRACKETS.sub("", unread[end : min(stops)]))

    def _gives_another_value(self, part: _Part, number: int) -> bool:
        separator = _SEPARATOR.search(part.value)
        if not separator or self._found_in(part.value, part.label):
            return False
        if number in self._page.titles:  # "Refund: Lisbon" is a title, and "Refund: $5" is not
            kinds = {kind_of(item) for item in items_of(self._wanted[part.label])}
            return any(figure.kind in kinds and figure.unit for figure in figures(part.value))
        return bool(re.search(r"\w", part.value[separator.end() :]))

    def _nearest_to(self, label: str) -> str:
        near = [statement for statement in self._page.statements() if mentions(statement.text, spellings(label))]
        for statement in near:
            if statement.about and statement.label == label:
                return quoted(statement.text, 200)
        return quoted(near[-1].text, 200) if near else "no such line"

    def _found_in(self, text: str, label: str) -> list[Item]:
        wanted = items_of(self._wanted[label]) if label else ()
        return [item for item in wanted if self._finder.finds(text, item)]

    def _has_label(self, text: str) -> bool:
        return any(mentions(text, spellings(label)) for label in self._wanted)

    def _is_in_order(self, text: str, items: Sequence[Item]) -> bool:
        starts = [self._finder.spans(text, item)[0] for item in items]
        return starts == sorted(starts)

    def _is_filler(self, text: str) -> bool:
        return not re.search(r"\d", text) and all(
            is_among(x, listed("filler", "weekdays", "around_labels")) for x in words_of(text)
        )


def spellings(label: str) -> AnyOf:
    """A label may be in the singular or the plural, and "Traveller" may have one l."""
    other_number = label.removesuffix("s") if label.endswith("s") else f"{label}s"
    return AnyOf((label, other_number, label.replace("ll", "l")))
