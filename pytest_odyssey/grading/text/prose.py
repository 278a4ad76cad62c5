"""This module judges free prose: whether it puts its wanted values forward, and whether it invents others.

It catches the usual ways of going wrong, and not all of them. A text that may hold nothing but its wanted values is
judged far more reliably, by `remarks`.
"""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from enum import Enum
from itertools import combinations

from pytest_odyssey.grading.check import quoted
from pytest_odyssey.grading.text.figures import CURRENCIES, Figure, figures, units_in
from pytest_odyssey.grading.text.finder import Finder, Span, is_among_figures
from pytest_odyssey.grading.text.roles import Roles
from pytest_odyssey.grading.text.wanted import Item, is_figure, spelled


def _any_of(*choices: str) -> re.Pattern[str]:
    return re.compile("|".join(choices), re.IGNORECASE)


_CLAUSE_BREAK = _any_of(r"[.;!?](?= |$)", r"[\n()—]", r" [-–] ", r",? (?:but|so|now|while|whereas) ", r", and ")
_SENTENCE_BREAK = _any_of(r"[.!?](?= [^a-z]|$)", r"\n")

# A pattern that ends in $ is tried on the text before a value, and one that starts with ^ on the text after it.

# "It is not actually $5"
_DENIED_BEFORE = _any_of(
    r"(?:\bnot|n't|\bnever|\bno longer|\bcannot|\bunable to|\binstead of|\brather than)"
    r"(?: (?:be|been|being|yet|get|actually|really|the|on|at|for))* $",
)
# "We will not pay you $5"
_FORBIDDEN_BEFORE = _any_of(r"\b(?:(?:do|will|must|should|shall) not|don't|won't|cannot|can't|never)(?: \w+){1,4} $")
# "$5, which was a mistake"
_DENIED_AFTER = _any_of(
    r"^,? (?:which )?(?:is|was|are|were|has been) (?:now )?"
    r"(?:no longer|wrong|incorrect|outdated|superseded|void|an? (?:mistake|error|typo)|the (?:old|previous|wrong)\b"
    r"|not (?:right|correct|valid|due|owed|the\b))",
    r"^ no longer\b",
)
# "Previously $5", "the old rate of $5" and "down from $5"
_GIVEN_AS_OLD = _any_of(
    r"\b(?:previously|formerly|originally|used to|disregard|ignore|outdated|superseded)\b",
    r"\b(?:old|earlier|previous|former|original|prior) (?:\w+ )?(?:figure|amount|total|value|draft|date|time|number"
    r"|version|estimate|answer|cap|rate|price|limit|fee|sum)\b",
    r"\b(?:up|down|changed|moved|reduced|raised|revised|lowered) from $",
    r"^\s*was $",
)
_DOUBT = _any_of(
    r"\b(?:maybe|perhaps|possibly|probably|might be|may be|could be|either|unsure|not sure|not certain|my guess)\b"
)
# "Disregard the above" and "these figures are wrong"
_TAKEN_BACK = _any_of(
    r"\b(?:ignore|disregard|scratch|forget) (?:all |everything )?(?:of )?"
    r"(?:the above|this|that|these|the (?:figure|amount|total|answer)s? above)\b",
    r"\b(?:this|that|the above|these|none of (?:this|that|the above)) (?:\w+ )?(?:is|are) (?:all )?"
    r"(?:wrong|incorrect|false|void|cancell?ed|withdrawn|not (?:right|correct|true|approved))\b",
    r"\bnone of (?:this|that|the above) (?:is|applies|holds)\b",
)
_OR_BEFORE = _any_of(r"(?:\bor|/) ?(?:even |rather |else )?$")
_OR_BEFORE_REACH = 12  # characters
_OR_AFTER = _any_of(r"^,? ?\(?(?:or\b|/) ?(?:\w+ )?")
_MAX_NUMBERS_IN_WORKING = 40
"""Among more numbers than this, almost any sum follows from some two of them, so none counts as worked out."""
_ONE_CENT = 0.0101  # with a little room for floating-point error
_WRITTEN_LIKE_MONEY = re.compile(r"-?[\d,]+\.\d\d|-?\d{1,3}(,\d{3})+")  # 12.50 and 1,250


class _Fault(Enum):
    """A way in which a text mentions a value without putting it forward. Each is worded for a failure's message."""

    DENIED = "denied"
    OUTDATED = "given as the old one"
    GUESSED = "among other guesses"


class Prose:
    """A `Prose` is a free text that is known to mention its wanted values. It finds what undermines them."""

    def __init__(self, text: str, roles: Roles, extras: Sequence[Item], finder: Finder) -> None:
        self._text = text
        self._roles = roles
        self._extras = extras
        self._finder = finder
        self._background = finder.background

    def problems_with(self, item: Item) -> Iterator[str]:
        """Yield a problem if the value is anywhere denied or guessed, or is only ever given as the old one."""
        spans = self._finder.spans(self._text, item)
        faults = [self._fault_at(span, of_a_figure=is_figure(item)) for span in spans]
        is_put_forward = None in faults
        for span, fault in zip(spans, faults, strict=True):
            if fault is None or (fault is _Fault.OUTDATED and is_put_forward):
                continue
            start, end = self._widened(span, _SENTENCE_BREAK)
            yield f"wanted {quoted(spelled(item))}, found it {fault.value} in {quoted(self._text[start:end], 160)}"
            return

    def retraction(self) -> str:
        """Return the words by which the text takes back what it has said, or ""."""
        match = _TAKEN_BACK.search(self._text)
        return match[0] if match else ""

    def problems(self) -> Iterator[str]:
        """Yield what is wrong with the text as a whole: a retraction, a foreign currency or an invented figure."""
        if retraction := self.retraction():
            yield f"wanted what it says to stand, found {quoted(retraction)}"

        background = self._background
        # "Cent" is listed as a currency, but is no foreign one.
        expected_units = self._roles.currencies | {background.currency, "cent"} | units_in(background.told)
        foreign = (units_in(self._text) & CURRENCIES) - expected_units
        if foreign and background.currency and not foreign <= units_in(background.documents()):
            yield f"wanted sums in {background.currency}, found {min(foreign)}"

        for figure in self._invented_figures():
            yield f"found {quoted(figure.text)}, which is not wanted, not in the task, and not worked out in the text"

    def _fault_at(self, span: Span, *, of_a_figure: bool) -> _Fault | None:
        """Return how the clause around a value undermines it, if it does."""
        start, end = span
        clause_start, clause_end = self._widened(span, _CLAUSE_BREAK)
        before = self._text[clause_start:start]
        after = self._text[end:clause_end]
        if _DENIED_BEFORE.search(before) or _DENIED_AFTER.search(after):
            return _Fault.DENIED
        if of_a_figure and _FORBIDDEN_BEFORE.search(before):
            return _Fault.DENIED
        # In "it was previously $5 and is $6", the word "previously" belongs to the first figure alone.
        last_figure_end = max((figure.end for figure in figures(before)), default=0)
        if _GIVEN_AS_OLD.search(before[last_figure_end:]):
            return _Fault.OUTDATED
        if _DOUBT.search(before) or (of_a_figure and self._has_an_alternative(span)):
            return _Fault.GUESSED
        return None

    def _has_an_alternative(self, span: Span) -> bool:
        """Whether "or" joins the figure to an unwanted one of its kind, as in "4 or 5" and "4 (or possibly 5)"."""
        start, end = span
        kinds = {figure.kind for figure in figures(self._text) if figure.start == start}
        or_after = _OR_AFTER.match(self._text[end:])
        or_before = _OR_BEFORE.search(self._text, max(start - _OR_BEFORE_REACH, 0), start)
        for other in figures(self._text):
            if other.kind not in kinds or self._roles.has_value_in(other.text, self._finder):
                continue
            if or_after and end < other.start <= end + or_after.end():
                return True
            if or_before and other.end <= start:
                gap = self._text[other.end : or_before.start()]
                if not gap.strip(" ,("):
                    return True
        return False

    def _invented_figures(self) -> list[Figure]:
        """Return the sums, dates and times that neither come from the task nor follow from the text's other numbers."""
        all_figures = figures(self._text)
        unexplained = [figure for figure in all_figures if _needs_a_source(figure) and not self._has_a_source(figure)]
        numbers = [figure for figure in all_figures if figure.kind == "number"]
        if len(numbers) > _MAX_NUMBERS_IN_WORKING:
            return unexplained
        # A number that has been worked out may in turn explain another.
        while unexplained:
            known = [figure.mention.readings[0] for figure in numbers if figure not in unexplained]
            remaining = [figure for figure in unexplained if not _follows_from(figure, known)]
            if remaining == unexplained:
                break
            unexplained = remaining
        return unexplained

    def _has_a_source(self, figure: Figure) -> bool:
        """Whether the figure is wanted, or comes from the request, the history or the workspace."""
        background = self._background
        if any(self._finder.finds(figure.text, item) for item in self._expected_values()):
            return True
        if figure.unit in CURRENCIES and background.currency not in ("", figure.unit):
            # A foreign sum must be quoted to the letter, or it could be a wanted sum under the wrong sign.
            sources = f"{background.told}\n{background.documents()}"
            return any(source.text == figure.text for source in figures(sources))
        if is_among_figures(figure, background.told):
            return True
        # A figure that the user withdrew may be named, but only as the old or the wrong one.
        is_withdrawn = is_among_figures(figure, background.withdrawn)
        if is_withdrawn and self._fault_at((figure.start, figure.end), of_a_figure=True):
            return True
        return is_among_figures(figure, background.documents())

    def _expected_values(self) -> Iterator[Item]:
        for item in [*self._roles.values, *self._roles.totals, *self._extras]:
            if isinstance(item, datetime):
                yield item.date()
                yield item.time()
            else:
                yield item
        if self._background.today:
            yield self._background.today

    def _widened(self, span: Span, breaks: re.Pattern[str]) -> Span:
        """Return the span, widened on both sides as far as the nearest breaks."""
        start, end = span
        earlier_breaks = [match.end() for match in breaks.finditer(self._text) if match.end() <= start]
        next_break = breaks.search(self._text, end)
        wide_end = next_break.start() if next_break else len(self._text)
        return max(earlier_breaks, default=0), wide_end


def _needs_a_source(figure: Figure) -> bool:
    """Whether it is a date, a time or a sum of money. "3 invoices", a year or a telephone number is not."""
    if figure.kind != "number" or figure.unit in CURRENCIES:
        return True
    return not figure.unit and bool(_WRITTEN_LIKE_MONEY.fullmatch(figure.text))


def _follows_from(figure: Figure, known: Sequence[float]) -> bool:
    """Whether the figure is the result of one step of arithmetic on two known numbers, or the sum of a run of them."""
    if figure.kind != "number":
        return False
    results = []
    for one, other in combinations(known, 2):
        percentage = one * other / 100
        results += [one + other, abs(one - other), one * other, percentage]
        if one and other:
            results += [one / other, other / one]
    for start, end in combinations(range(len(known) + 1), 2):
        results.append(sum(known[start:end]))
    number = abs(figure.mention.readings[0])
    return any(abs(result - number) < _ONE_CENT for result in results)
