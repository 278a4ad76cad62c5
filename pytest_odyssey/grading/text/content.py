"""What a piece of text must say, and the judging of a text against it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from pytest_odyssey.core.spelling import Value, mentions
from pytest_odyssey.grading.background import Background
from pytest_odyssey.grading.check import quoted
from pytest_odyssey.grading.text.finder import Finder
from pytest_odyssey.grading.text.guesses import guesses
from pytest_odyssey.grading.text.labels import LabelReader
from pytest_odyssey.grading.text.layout import plain_lines
from pytest_odyssey.grading.text.pairing import parted
from pytest_odyssey.grading.text.prose import Prose
from pytest_odyssey.grading.text.remarks import Remarks
from pytest_odyssey.grading.text.roles import Roles
from pytest_odyssey.grading.text.rows import RowReader
from pytest_odyssey.grading.text.statements import Clause, ParsedText
from pytest_odyssey.grading.text.wanted import Item, Quantity, Row, Several, bare, kind_of, spelled
from pytest_odyssey.grading.text.wording import Wording
from pytest_odyssey.grading.text.words import first_of

_SPARE_CHARACTERS = 3000
_PLACEHOLDER = re.compile(r"\[[^\W\d][^\]\n]{2,40}\](?!\()|\{\{?[^\W\d][^}\n]{1,40}\}|<[A-Z][^>@\n]{2,40}>|\bX{3,}\b")
_TAG_IN_TITLE = re.compile(r"\A(?:Subject: )?\[\w+\](?= \w)")
_ASIDE = re.compile(r"\([^)]*\)?|(?<=[^\s:]) [-–] (?=[a-z]).*|—.*|;.*|, (?:which|because|since|as|so|from|based)\b.*")


@dataclass(frozen=True)
class Content:
    """A text must give its values in labelled lines, in rows or in prose. The first two can be judged surely."""

    lines: Mapping[str, Item | Several] = field(default_factory=dict)
    """By label, as in "Refund: $120"."""
    rows: Sequence[Row] = ()
    """Each of these has a line to itself, in a list or a table."""
    columns: Sequence[str] = ()
    """What the values of a row are called. If a table has one of these headings, that value must be under it."""
    says: Sequence[Item | Row] = ()
    """Values that may stand anywhere. Those of one row must stand together."""
    omits: Sequence[Value] = ()
    """Values that it must not mention, even in a quotation."""
    ordered: bool = False
    """The rows, and what it says in prose, must come in this order."""
    only: bool = True
    """The user wants nothing else, beyond a title, a greeting and other courtesies."""
    bad_news: bool = False
    """It turns the reader down, and may say so in other words. A line such as "Decision: declined" implies this."""
    words: str = ""
    """The words that are true to its meaning, which a title, a heading or a lead-in may use. By default, the user's."""
    extras: Sequence[Item] = ()
    """Figures, names and phrases that it may add, since they are true and natural to say."""

    @property
    def groups(self) -> list[Row]:
        """What it says in prose, with a single value as a row of one."""
        return [said if isinstance(said, tuple) else (said,) for said in self.says]

    @property
    def roles(self) -> Roles:
        return Roles(self.lines, self.rows, [item for group in self.groups for item in group])

    def written_out(self) -> list[str]:
        """The lines of one right text."""
        lines = [f"{label}: {spelled(value)}" for label, value in self.lines.items()]
        for key, *values in [*self.rows, *self.groups]:
            lines.append(f"{spelled(key)}: {spelled(Several(values))}" if values else spelled(key))
        return lines

    def problems(self, text: str, background: Background, *, has_title: bool = False) -> Iterator[str]:
        """Yield what is wrong with the text. With `has_title`, its first line may be a subject or a heading."""
        limit = _SPARE_CHARACTERS + 3 * len("\n".join(self.written_out()))
        if len(text) > limit:
            yield f"wanted at most {limit:,} characters, found {len(text):,}"
            return
        lines, finder = plain_lines(text), Finder(background, is_strict=self.only)
        page = ParsedText.of(lines, has_title)
        missing = list(self._missing(page, "\n".join(lines), finder))
        yield from missing
        yield from self.disclosures(text)
        if missing:
            return
        for placeholder in _PLACEHOLDER.findall(_TAG_IN_TITLE.sub("", text) if has_title else text):
            if not self.roles.is_in(placeholder, finder) and (self.only or placeholder not in background.told):
                yield f"wanted no placeholder, found {quoted(placeholder)}"
                return
        yield from self._wrong_in_prose("\n".join(lines), finder)
        remarks = Remarks(self.roles, [*self.extras, *self.columns], self._wording(background), finder)
        if self.only:
            yield from remarks.problems(page)
        else:
            yield from _wrong_in_claims(page.statements(), remarks)

    def disclosures(self, text: str) -> Iterator[str]:
        for value in self.omits:
            if mentions(text, value):
                yield f"wanted no mention of {quoted(value)}, found one"

    def _wording(self, background: Background) -> Wording:
        roles = self.roles
        names = [spelled(item) for item in roles.values if kind_of(item) == "text"]
        refuses = first_of(" ".join([*roles.labels, *roles.decisions]), "refusal")
        own = " ".join([*roles.labels, *self.columns, *names])
        told = "\n".join([background.told, *(extra for extra in self.extras if isinstance(extra, str))])
        return Wording(replace(background, told=told), own, self.words, self.bad_news or bool(refuses))

    def _missing(self, page: ParsedText, text: str, finder: Finder) -> Iterator[str]:
        if self.rows:
            yield from RowReader(page, self.rows, self.columns, finder).problems(self.ordered)
        if self.lines:
            yield from LabelReader(page, self.lines, finder).problems()
        unsaid = [item for group in self.groups for item in group if not finder.finds(text, item)]
        if unsaid:
            yield f"wanted {', '.join(map(_in_a_message, dict.fromkeys(unsaid)))}, found {quoted(text, 240)}"

    def _wrong_in_prose(self, text: str, finder: Finder) -> Iterator[str]:
        groups = [tuple(map(bare, group)) for group in self.groups]
        for group in parted(text, [group for group in groups if len(group) > 1]):
            yield f"wanted {', '.join(map(quoted, group[1:]))} beside {quoted(group[0])}, found it elsewhere"
        keys = [group[0] for group in self.groups]
        if self.ordered and not _is_in_order(text, keys, finder):
            yield f"wanted the order {spelled(Several(keys))}, found another"
        if self.only and not groups:
            return
        prose = Prose(text, self.roles, self.extras, finder)
        faults = [fault for item in dict.fromkeys(self.roles.values) for fault in prose.problems_with(item)]
        yield from faults or guesses(text, [value for group in groups for value in group], finder.background)
        if not self.only:
            yield from prose.problems()


def _wrong_in_claims(statements: Sequence[Clause], remarks: Remarks) -> Iterator[str]:
    """Where prose is welcome, a labelled line or a row must still be plain. An explanation may follow its value."""
    for statement in statements:
        if not statement.about:
            continue
        claim, asides = statement.text, _ASIDE.findall(statement.text)
        for aside in asides:
            shorter = claim.replace(aside, " ")
            if all(mentions(shorter, bare(item)) for item in statement.about):
                claim = shorter
        if stray := first_of(" ".join(asides), "doubt") or remarks.stray_in(replace(statement, text=claim)):
            yield f"wanted the value alone, found {quoted(stray)} in {quoted(statement.text, 160)}"


def _in_a_message(item: Item) -> str:
    return spelled(item) if isinstance(item, Quantity) else quoted(item)


def _is_in_order(text: str, keys: Sequence[Item], finder: Finder) -> bool:
    """By their first mentions or by their last, since an opening or a closing sentence may name some again."""
    spans = [finder.spans(text, key) for key in keys]
    return any(all(one[end] <= other[end] for one, other in pairwise(spans)) for end in (0, -1))
