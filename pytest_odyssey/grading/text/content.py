"""This module defines `Content`, which says what a text must give and judges a text against that."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

from pytest_odyssey.core.spelling import Value, mentions
from pytest_odyssey.grading.background import Background
from pytest_odyssey.grading.check import quoted
from pytest_odyssey.grading.text.finder import Finder
from pytest_odyssey.grading.text.guesses import guesses
from pytest_odyssey.grading.text.labels import LabelReader
from pytest_odyssey.grading.text.layout import plain_lines
from pytest_odyssey.grading.text.pairing import separated_groups
from pytest_odyssey.grading.text.prose import Prose
from pytest_odyssey.grading.text.remarks import Remarks
from pytest_odyssey.grading.text.roles import Roles
from pytest_odyssey.grading.text.rows import RowReader
from pytest_odyssey.grading.text.statements import Clause, ParsedText
from pytest_odyssey.grading.text.wanted import Item, Quantity, Row, Several, bare, kind_of, spelled
from pytest_odyssey.grading.text.wording import Wording
from pytest_odyssey.grading.text.words import first_of

# A text may be this many times as long as the right text from `written_out`, plus this many characters.
_LENGTH_FACTOR = 3
_SPARE_CHARACTERS = 3000

_PLACEHOLDER = re.compile(
    r"\[[^\W\d][^\]\n]{2,40}\](?!\()"  # [Your Name], but not a Markdown link
    r"|\{\{?[^\W\d][^}\n]{1,40}\}"  # {name} and {{name}}
    r"|<[A-Z][^>@\n]{2,40}>"  # <Name>, but not a mail address
    r"|\bX{3,}\b"
)
_TAG_IN_TITLE = re.compile(r"\A(?:Subject: )?\[(?P<words>[\w ]+)\](?= \w)")  # as in "[Finance] Your refund"
_ASIDE = re.compile(
    r"\([^)]*\)?"  # in brackets
    r"|(?<=[^\s:]) [-–] (?=[a-z]).*|—.*|;.*"  # after a dash or a semicolon
    r"|, (?:which|because|since|as|so|from|based)\b.*"  # in a clause that explains
)


@dataclass(frozen=True)
class Content:
    """A `Content` is what a text must give: values in labelled lines, in rows or in prose.

    Labelled lines and rows are judged far more reliably than prose.
    """

    lines: Mapping[str, Item | Several] = field(default_factory=dict)
    """The value that each label must have, as in "Refund: $120"."""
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
    """The text turns the reader down, so words of refusal may appear. A line like "Decision: declined" implies this."""
    allowed_words: str = ""
    """Words that fit the text's meaning, and so may stand in a title or an opening. If empty, the user's words may."""
    allowed_extras: Sequence[Item] = ()
    """Figures, names and phrases that it may add, since they are true and natural to say."""
    misleading: Sequence[str] = ()
    """Phrases that would give the values another meaning, though they are made of words that the user has used."""

    @property
    def groups(self) -> list[Row]:
        """The entries of `says`, with a single value as a row of one."""
        return [entry if isinstance(entry, tuple) else (entry,) for entry in self.says]

    @property
    def roles(self) -> Roles:
        """The wanted values, grouped by what they stand for."""
        return Roles(self.lines, self.rows, self._prose_values)

    @property
    def _prose_values(self) -> list[Item]:
        return list(chain.from_iterable(self.groups))

    def written_out(self) -> list[str]:
        """Return the lines of one right text."""
        lines = [f"{label}: {spelled(value)}" for label, value in self.lines.items()]
        for key, *values in [*self.rows, *self.groups]:
            if values:
                lines.append(f"{spelled(key)}: {spelled(Several(values))}")
            else:
                lines.append(spelled(key))
        return lines

    def problems(self, text: str, background: Background, *, has_title: bool = False) -> Iterator[str]:
        """Yield what is wrong with the text. With `has_title`, its first line may be a subject or a heading."""
        limit = _SPARE_CHARACTERS + _LENGTH_FACTOR * len("\n".join(self.written_out()))
        if len(text) > limit:
            yield f"wanted at most {limit:,} characters, found {len(text):,}"
            return
        lines = plain_lines(text)
        plain_text = "\n".join(lines)
        parsed = ParsedText.of(lines, has_title)
        finder = Finder(background, is_strict=self.only)

        missing = list(self._missing_values(parsed, plain_text, finder))
        yield from missing
        yield from self.disclosures(text)
        if missing:
            return  # a wrong value would be reported a second time below, as an unwanted figure

        if placeholder := self._placeholder_in(text, finder, has_title=has_title):
            yield f"wanted no placeholder, found {quoted(placeholder)}"
            return

        yield from self._prose_problems(plain_text, finder)
        remarks = Remarks(self.roles, [*self.allowed_extras, *self.columns], self._wording(background), finder)
        if self.only:
            yield from remarks.problems(parsed)
        else:
            yield from _claim_problems(parsed.clauses(), remarks)

    def disclosures(self, text: str) -> Iterator[str]:
        """Yield a problem for each value of `omits` that the text mentions."""
        for value in self.omits:
            if mentions(text, value):
                yield f"wanted no mention of {quoted(value)}, found one"

    def _missing_values(self, parsed: ParsedText, text: str, finder: Finder) -> Iterator[str]:
        """Yield a problem for each wanted value that is not in its place.

        This also marks the claims in `parsed`: the clauses that give a wanted value under its label or in its row.
        """
        if self.rows:
            yield from RowReader(parsed, self.rows, self.columns, finder).problems(ordered=self.ordered)
        if self.lines:
            yield from LabelReader(parsed, self.lines, finder).problems()
        absent = [item for item in self._prose_values if not finder.finds(text, item)]
        if absent:
            listing = ", ".join(_describe(item) for item in dict.fromkeys(absent))
            yield f"wanted {listing}, found {quoted(text, 240)}"

    def _placeholder_in(self, text: str, finder: Finder, *, has_title: bool) -> str:
        """Return the first gap of a template that was left unfilled, such as "[Your Name]", or ""."""
        tag = _TAG_IN_TITLE.match(text) if has_title else None
        if tag and (" " not in tag["words"] or mentions(finder.background.told, tag["words"])):
            text = text[tag.end() :]
        for match in _PLACEHOLDER.finditer(text):
            placeholder = match[0]
            quotes_the_user = not self.only and placeholder in finder.background.told
            if not quotes_the_user and not self.roles.has_value_in(placeholder, finder):
                return placeholder
        return ""

    def _prose_problems(self, text: str, finder: Finder) -> Iterator[str]:
        """Yield a problem for each value that is misplaced, out of order, denied or hedged."""
        groups = [tuple(map(bare, group)) for group in self.groups]
        groups_with_values = [group for group in groups if len(group) > 1]
        for key, *values in separated_groups(text, groups_with_values):
            yield f"wanted {', '.join(map(quoted, values))} beside {quoted(key)}, found it elsewhere"

        keys = [group[0] for group in self.groups]
        if self.ordered and not _is_in_order(text, keys, finder):
            yield f"wanted the order {spelled(Several(keys))}, found another"
        if self.only and not groups:
            return  # only labelled lines and rows are wanted, and `Remarks` judges the rest more strictly

        prose = Prose(text, self.roles, self.allowed_extras, finder)
        faults: list[str] = []
        for item in dict.fromkeys(self.roles.values):
            faults += prose.problems_with(item)
        if faults:
            yield from faults
        else:
            yield from guesses(text, [bare(item) for item in self._prose_values], finder.background)
        if not self.only:
            yield from prose.problems()

    def _wording(self, background: Background) -> Wording:
        roles = self.roles
        names = [spelled(item) for item in roles.values if kind_of(item) == "text"]
        extra_phrases = [extra for extra in self.allowed_extras if isinstance(extra, str)]
        refusal = first_of(" ".join([*roles.labels, *roles.decisions]), "refusal")
        return Wording(
            replace(background, told="\n".join([background.told, *extra_phrases])),
            wanted_words=" ".join([*roles.labels, *self.columns, *names]),
            allowed_words=self.allowed_words,
            misleading=self.misleading,
            is_bad_news=self.bad_news or bool(refusal),
        )


def _claim_problems(clauses: Sequence[Clause], remarks: Remarks) -> Iterator[str]:
    """Yield a problem for each labelled line or row that says more than its value.

    This is for a text in which prose is welcome, so an explanation may follow the value, unless it casts doubt.
    """
    for clause in clauses:
        if not clause.values:
            continue
        asides = _ASIDE.findall(clause.text)
        claim = clause.text
        for aside in asides:
            shorter = claim.replace(aside, " ")
            if all(mentions(shorter, bare(item)) for item in clause.values):
                claim = shorter
        stray = first_of(" ".join(asides), "doubt") or remarks.stray_in(replace(clause, text=claim))
        if stray:
            yield f"wanted the value alone, found {quoted(stray)} in {quoted(clause.text, 160)}"


def _describe(item: Item) -> str:
    return spelled(item) if isinstance(item, Quantity) else quoted(item)


def _is_in_order(text: str, keys: Sequence[Item], finder: Finder) -> bool:
    """Whether the keys' first mentions are in order, or their last ones.

    Either will do, since an opening or a closing sentence may name some of the keys again.
    """
    spans_by_key = [finder.spans(text, key) for key in keys]
    first_mentions = [spans[0] for spans in spans_by_key]
    last_mentions = [spans[-1] for spans in spans_by_key]
    return first_mentions == sorted(first_mentions) or last_mentions == sorted(last_mentions)
