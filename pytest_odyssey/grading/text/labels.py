"""This module reads labelled lines, such as "Refund: $120". A value counts only under its own label."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import chain, permutations

from pytest_odyssey.core.spelling import AnyOf, mentions, places
from pytest_odyssey.grading.check import quoted
from pytest_odyssey.grading.text.days import with_ranges_spelled_out
from pytest_odyssey.grading.text.figures import figures
from pytest_odyssey.grading.text.finder import Finder, Span, blanked
from pytest_odyssey.grading.text.layout import cells, is_a_subject, sentences
from pytest_odyssey.grading.text.statements import Clause, ParsedText
from pytest_odyssey.grading.text.wanted import Item, Several, is_figure, items_of, kind_of, spelled
from pytest_odyssey.grading.text.words import is_among, listed, words_of

_CLAUSE_BREAK = re.compile(r"[:;,|()/—]| [-–] ")
_SEPARATOR = re.compile(r"[:=|—]|(?<= )[-–] ")  # what stands between a label and its value
_GREETING = re.compile(r"(?:dear|hi|hello|hey|good|morning)\b[^,:!]*?(?:[,:!]| [-–—]) ", re.IGNORECASE)  # "Dear Ana, "
_BRACKETS = re.compile(r"\([^)]*\)")


@dataclass(frozen=True)
class _Part:
    """A part is the stretch of a sentence that one label governs. A sentence with no label is a single part."""

    text: str
    label: str = ""
    value: str = ""
    """The text that follows the label."""


@dataclass
class _LabelPosition:
    label: str
    part_start: int
    """Where the part that the label governs begins in the sentence."""
    label_end: int


class LabelReader:
    """A label reader finds the wanted labelled lines in a text, however they are laid out."""

    def __init__(self, parsed: ParsedText, wanted: Mapping[str, Item | Several], finder: Finder) -> None:
        self._parsed = parsed
        self._wanted = wanted
        self._finder = finder
        self._all_values = list(chain.from_iterable(map(items_of, wanted.values())))

    def problems(self) -> Iterator[str]:
        """Take the labelled lines out of the parsed text, and yield what is wrong with them."""
        self._move_headings_into_rows()
        self._spell_out_ranges()
        for number in list(self._parsed.lines):
            self._join_values_from_below(number)
        labelled_parts = self._take_labelled_lines()

        for label, wanted in self._wanted.items():
            parts = [(number, part) for number, part in labelled_parts if part.label == label]
            value_text = " ".join(part.value for _, part in parts)
            wrong_parts = [part for number, part in parts if self._gives_another_value(part, number)]
            line = quoted(f"{label}: {spelled(wanted)}", 200)
            if wrong_parts:
                yield f"wanted the line {line}, found {quoted(wrong_parts[0].text, 200)}"
            elif len(self._values_in(value_text, label)) < len(items_of(wanted)):
                yield f"wanted the line {line}, found {self._closest_line(label)}"
            elif other_list := self._list_that_disagrees(parts, label):
                yield f"wanted the line {line}, found {quoted(other_list, 200)} as well"
            elif isinstance(wanted, Several) and wanted.ordered and not self._is_in_order(value_text, wanted.items):
                yield f"wanted the line {line} in that order, found {self._closest_line(label)}"

    def _move_headings_into_rows(self) -> None:
        """Where labels head the columns of a table, rewrite each row below as "Label: value | Label: value"."""
        lines = self._parsed.lines
        header: list[str] = []
        for number, line in list(lines.items()):
            has_value = any(self._finder.finds(line, item) for item in self._all_values)
            row = cells(line)
            if len(row) == len(header):
                if has_value:
                    labelled_cells = [f"{heading}: {cell}" for heading, cell in zip(header, row, strict=True)]
                    lines[number] = " | ".join(labelled_cells)
            elif "|" in line and not has_value and not figures(line) and self._has_label(line):
                header = row
                lines[number] = " ".join(header)
            else:
                header = []

    def _spell_out_ranges(self) -> None:
        """Where a list of days is wanted, rewrite a range such as "10-12 May" as the list of its days."""
        lists = [wanted.items for wanted in self._wanted.values() if isinstance(wanted, Several)]
        if not any(isinstance(item, date) for item in chain.from_iterable(lists)):
            return
        lines = self._parsed.lines
        for number, line in lines.items():
            if not is_a_subject(line):
                lines[number] = with_ranges_spelled_out(line, self._finder.background.today)

    def _join_values_from_below(self, number: int) -> None:
        """If the line ends in a label whose value, or the rest of whose list, is on the next lines, join them to it."""
        lines = self._parsed.lines
        if number not in lines:  # it has been joined to an earlier line
            return
        last_sentence = sentences(lines[number])[-1]
        part = self._parts(last_sentence)[-1]
        if not part.label:
            return
        values = self._values_in(part.value, part.label)
        if not values and not _is_filler(_BRACKETS.sub("", part.value)):
            return

        below = number + 1
        while below in lines and len(values) < len(items_of(self._wanted[part.label])):
            new_values = [item for item in self._values_in(lines[below], part.label) if item not in values]
            if not new_values or self._is_a_labelled_line(lines[below]):
                return
            if values:
                joint = ", "
            elif _SEPARATOR.search(part.value):
                joint = " "
            else:
                joint = ": "
            lines[number] = lines[number].removesuffix(".") + joint + lines.pop(below)
            values += new_values
            below += 1

    def _take_labelled_lines(self) -> list[tuple[int, _Part]]:
        """Take each line that has a right value under a label. Return every labelled part, with its line's number."""
        labelled_parts = []
        for number, line in list(self._parsed.lines.items()):
            clauses = []
            for sentence in sentences(line):
                for part in self._parts(sentence):
                    clauses.append(Clause(part.text, number, self._values_in(part.value, part.label), part.label))
                    if part.label:
                        labelled_parts.append((number, part))
            if any(clause.values for clause in clauses):
                self._parsed.take(number, clauses)
        return labelled_parts

    def _parts(self, sentence: str) -> list[_Part]:
        """Cut the sentence into one part for each label."""
        positions = self._label_positions(sentence)
        if not positions:
            return [_Part(sentence)]

        parts = []
        first = positions[0]
        if greeting := _GREETING.match(sentence, 0, first.label_end):
            parts.append(_Part(greeting[0]))
            first.part_start = greeting.end()
        part_ends = [position.part_start for position in positions[1:]] + [len(sentence)]
        for position, end in zip(positions, part_ends, strict=True):
            text = sentence[position.part_start : end]
            parts.append(_Part(text, position.label, value=sentence[position.label_end : end]))
        return parts

    def _label_positions(self, sentence: str) -> list[_LabelPosition]:
        """Find the labels that are used as labels. In "Old refund: $5", "refund" is part of another label."""
        if not self._has_label(sentence):
            return []
        value_spans = self._finder.spans_of_all(sentence, self._all_values)
        without_values = blanked(sentence, value_spans)

        positions: list[_LabelPosition] = []
        for (start, end), label in self._mentions_of_labels(sentence):
            # A part begins after whatever ends the one before: punctuation, a value or a label.
            boundaries = [match.end() for match in _CLAUSE_BREAK.finditer(without_values, 0, start)]
            boundaries += [value_end for _, value_end in value_spans if value_end <= start]
            boundaries += [position.label_end for position in positions]
            part_start = max(boundaries, default=0)
            before_label = without_values[part_start:start]
            if _is_filler(before_label) and self._leads_to_a_value(sentence, without_values, label, end):
                if not positions:
                    part_start = 0  # the first part takes in the start of the sentence
                positions.append(_LabelPosition(label, part_start, end))
        return positions

    def _mentions_of_labels(self, sentence: str) -> list[tuple[Span, str]]:
        """Return where each label is mentioned, in order, but not inside a longer label or a wanted name."""
        names = [item for item in self._all_values if not is_figure(item)]
        unread = self._finder.without(sentence, names)
        label_spans = []
        for label in sorted(self._wanted, key=len, reverse=True):
            spans = places(unread, spellings(label))
            label_spans += [(span, label) for span in spans]
            unread = blanked(unread, spans)
        return sorted(label_spans)

    def _leads_to_a_value(self, sentence: str, without_values: str, label: str, label_end: int) -> bool:
        """Whether only filler words, such as "is", stand between the label and its colon or its value."""
        value_spans = self._finder.spans_of_all(sentence, items_of(self._wanted[label]))
        stops = [start for start, _ in value_spans if start >= label_end]
        stops += [match.start() for match in _SEPARATOR.finditer(without_values, label_end)]
        between = without_values[label_end : min(stops, default=len(sentence))]
        return _is_filler(_BRACKETS.sub("", between))

    def _gives_another_value(self, part: _Part, line_number: int) -> bool:
        """Whether the part has "Label: something", where that is not the wanted value."""
        separator = _SEPARATOR.search(part.value)
        if not separator or self._values_in(part.value, part.label):
            return False
        if line_number in self._parsed.titles:  # "Refund: Lisbon" is a title, and "Refund: $5" is not
            kinds = {kind_of(item) for item in items_of(self._wanted[part.label])}
            return any(figure.kind in kinds and figure.unit for figure in figures(part.value))
        after_separator = part.value[separator.end() :]
        return bool(re.search(r"\w", after_separator))

    def _list_that_disagrees(self, parts: Sequence[tuple[int, _Part]], label: str) -> str:
        """Return a line that repeats only some of another line's list, or "". Lines with nothing in common add up."""
        in_body = [part for number, part in parts if number not in self._parsed.titles]
        for part, other in permutations(in_body, 2):
            values = set(self._values_in(part.value, label))
            if values and values < set(self._values_in(other.value, label)):
                return part.text
        return ""

    def _closest_line(self, label: str) -> str:
        """Quote what the text has for the label, for a failure's message."""
        with_label = [clause for clause in self._parsed.clauses() if mentions(clause.text, spellings(label))]
        for clause in with_label:
            if clause.values and clause.label == label:
                return quoted(clause.text, 200)
        return quoted(with_label[-1].text, 200) if with_label else "no such line"

    def _values_in(self, text: str, label: str) -> list[Item]:
        """Return those of the label's wanted values that the text gives."""
        if not label:
            return []
        return [item for item in items_of(self._wanted[label]) if self._finder.finds(text, item)]

    def _is_a_labelled_line(self, line: str) -> bool:
        return any(self._values_in(part.value, part.label) for part in self._parts(line))

    def _has_label(self, text: str) -> bool:
        return any(mentions(text, spellings(label)) for label in self._wanted)

    def _is_in_order(self, text: str, items: Sequence[Item]) -> bool:
        first_mentions = [self._finder.spans(text, item)[0] for item in items]
        return first_mentions == sorted(first_mentions)


def _is_filler(text: str) -> bool:
    """Whether the text has only words that leave a label's meaning as it is, such as "the" and "is"."""
    if re.search(r"\d", text):
        return False
    harmless = listed("filler", "weekdays", "around_labels")
    return all(is_among(word, harmless) for word in words_of(text))


def spellings(label: str) -> AnyOf:
    """Return the ways to write a label: in the singular or the plural, and with one l for two, as in "Traveler"."""
    singular_or_plural = label.removesuffix("s") if label.endswith("s") else f"{label}s"
    return AnyOf((label, singular_or_plural, label.replace("ll", "l")))
