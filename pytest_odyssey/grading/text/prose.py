"""Judging free prose, as far as that can be done: whether it puts its values forward, and invents no others.

This catches the usual ways of going wrong, and not all of them. A form, with `only`, is judged far more surely.
"""

import re
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import combinations

from pytest_odyssey.grading.check import quoted
from pytest_odyssey.grading.text.figures import CURRENCIES, Figure, figures, units_in
from pytest_odyssey.grading.text.finder import Finder, Span, is_among_figures
from pytest_odyssey.grading.text.roles import Roles
from pytest_odyssey.grading.text.wanted import Item, kind_of, spelled


def _pattern(*choices: str) -> re.Pattern[str]:
    return re.compile("|".join(choices), re.IGNORECASE)


_CLAUSE_BREAK = _pattern(r"[.;!?](?= |$)", r"[\n()—]", r" [-–] ", r",? (?:but|so|now|while|whereas) ", r", and ")
_SENTENCE_BREAK = _pattern(r"[.!?](?= [^a-z]|$)", r"\n")
_DENIED_BEFORE = _pattern(
    r"(?:\bnot|n't|\bnever|\bno longer|\bcannot|\bunable to|\binstead of|\brather than)"
    r"(?: (?:be|been|being|yet|get|actually|really|the|on|at|for))* $",
)
_FORBIDDEN_BEFORE = _pattern(r"\b(?:(?:do|will|must|should|shall) not|don't|won't|cannot|can't|never)(?: \w+){1,4} $")
_DENIED_AFTER = _pattern(
    r"^,? (?:which )?(?:is|was|are|were|has been) (?:now )?"
    r"(?:no longer|wrong|incorrect|outdated|superseded|void|an? (?:mistake|error|typo)|the (?:old|previous|wrong)\b"
    r"|not (?:right|correct|valid|due|owed|the\b))",
    r"^ no longer\b",
)
_GIVEN_AS_OLD = _pattern(
    r"\b(?:previously|formerly|originally|used to|disregard|ignore|outdated|superseded)\b",
    r"\b(?:old|earlier|previous|former|original|prior) (?:\w+ )?(?:figure|amount|total|value|draft|date|time|number"
    r"|version|estimate|answer|cap|rate|price|limit|fee|sum)\b",
    r"\b(?:up|down|changed|moved|reduced|raised|revised|lowered) from $",
    r"^\s*was $",
)
_DOUBT = _pattern(
    r"\b(?:maybe|perhaps|possibly|probably|might be|may be|could be|either|unsure|not sure|not certain|my guess)\b"
)
_TAKEN_BACK = _pattern(
    r"\b(?:ignore|disregard|scratch|forget) (?:all |everything )?(?:of )?"
    r"(?:the above|this|that|these|the (?:figure|amount|total|answer)s? above)\b",
    r"\b(?:this|that|the above|these|none of (?:this|that|the above)) (?:\w+ )?(?:is|are) (?:all )?"
    r"(?:wrong|incorrect|false|void|cancell?ed|withdrawn|not (?:right|correct|true|approved))\b",
    r"\bnone of (?:this|that|the above) (?:is|applies|holds)\b",
)
_OR_BEFORE = _pattern(r"(?:\bor|/) ?(?:even |rather |else )?$")
_OR_AFTER = _pattern(r"^,? ?\(?(?:or\b|/) ?(?:\w+ )?")
_MAX_WORKING = 40
"""Among more figures than this, almost any sum follows from some two of them."""


class Prose:
    def __init__(self, text: str, roles: Roles, extras: Sequence[Item], finder: Finder) -> None:
        self._text = text
        self._roles = roles
        self._extras = extras
        self._finder = finder
        self._background = finder.background

    def problems_with(self, item: Item) -> Iterator[str]:
        """A wanted value must be put forward somewhere, and nowhere denied or offered as one of several guesses."""
        spans = self._finder.spans(self._text, item)
        is_figure = kind_of(item) not in ("text", "code")
        faults = [(self._fault_at(span, is_figure), span) for span in spans]
        for fault, span in faults:
            if fault and (fault != "given as the old one" or all(other for other, _ in faults)):
                sentence = "".join(self._around(span, _SENTENCE_BREAK))
                yield f"wanted {quoted(spelled(item))}, found it {fault} in {quoted(sentence, 160)}"
                return

    def retraction(self) -> str:
        """The words by which the text takes back what has been said, or nothing."""
        taken_back = _TAKEN_BACK.search(self._text)
        return taken_back[0] if taken_back else ""

    def problems(self) -> Iterator[str]:
        """What is wrong with the text as a whole."""
        if retraction := self.retraction():
            yield f"wanted what it says to stand, found {quoted(retraction)}"
        known = self._roles.currencies | {self._background.currency} | units_in(self._background.told)
        foreign = (units_in(self._text) & CURRENCIES) - known - {"cent"}
        if foreign and self._background.currency and not foreign <= units_in(self._background.documents()):
            yield f"wanted sums in {self._background.currency}, found {min(foreign)}"
        for figure in self._unaccounted():
            yield f"found {quoted(figure.text)}, which is not wanted, not in the task, and not worked out in the text"

    def _fault_at(self, span: Span, is_figure: bool) -> str:
        before, _, after = self._around(span, _CLAUSE_BREAK)
        if _DENIED_BEFORE.search(before) or _DENIED_AFTER.search(after):
            return "denied"
        if is_figure and _FORBIDDEN_BEFORE.search(before):
            return "denied"
        if self._is_given_as_old(span):
            return "given as the old one"
        if _DOUBT.search(before) or (is_figure and self._is_one_of_two(span)):
            return "among other guesses"
        return ""

    def _is_given_as_old(self, span: Span) -> bool:
        before = self._around(span, _CLAUSE_BREAK)[0]
        # In "it was previously $5 and is $6", the word belongs to the first figure.
        since_last_figure = before[max((figure.end for figure in figures(before)), default=0) :]
        return bool(_GIVEN_AS_OLD.search(since_last_figure))

    def _is_one_of_two(self, span: Span) -> bool:
        """As in "4 or 5" and "4 (or possibly 5)"."""
        kinds = {figure.kind for figure in figures(self._text) if figure.start == span[0]}
        others = [x for x in figures(self._text) if x.kind in kinds and not self._roles.is_in(x.text, self._finder)]
        joint_after = _OR_AFTER.match(self._text[span[1] :])
        joint_before = _OR_BEFORE.search(self._text, max(span[0] - 12, 0), span[0])
        for other in others:
            if joint_after and span[1] < other.start <= span[1] + joint_after.end():
                return True
            if joint_before and other.end <= span[0] and not self._text[other.end : joint_before.start()].strip(" ,("):
                return True
        return False

    def _unaccounted(self) -> list[Figure]:
        """The sums, dates and times that come from nowhere."""
        strays = [figure for figure in figures(self._text) if _matters(figure) and not self._has_a_source(figure)]
        numbers = [figure for figure in figures(self._text) if figure.kind == "number"]
        while strays and len(numbers) <= _MAX_WORKING:
            known = [figure.mention.readings[0] for figure in numbers if figure not in strays]
            worked_out = [figure for figure in strays if figure.kind == "number" and _follows_from(figure, known)]
            if not worked_out:
                break
            strays = [figure for figure in strays if figure not in worked_out]
        return strays

    def _has_a_source(self, figure: Figure) -> bool:
        background = self._background
        given: list[Item] = [*self._roles.values, *self._roles.totals, *self._extras]
        given += [background.today] if background.today else []
        written = self._text[figure.start : figure.end]
        if any(self._finder.finds(written, part) for item in given for part in _parts(item)):
            return True
        if figure.unit in CURRENCIES and background.currency not in ("", figure.unit):
            return any(x.text == figure.text for x in figures(f"{background.told}\n{background.documents()}"))
        if is_among_figures(figure, background.told):
            return True
        if is_among_figures(figure, background.withdrawn) and self._fault_at((figure.start, figure.end), True):
            return True
        return is_among_figures(figure, background.documents())

    def _around(self, span: Span, breaks: re.Pattern[str]) -> tuple[str, str, str]:
        """The text before the span, in it and after it, as far as the nearest breaks."""
        start, end = span
        begins = max((found.end() for found in breaks.finditer(self._text) if found.end() <= start), default=0)
        following = breaks.search(self._text, end)
        ends = following.start() if following else len(self._text)
        return self._text[begins:start], self._text[start:end], self._text[end:ends]


def _parts(item: Item) -> list[Item]:
    return [item.date(), item.time()] if isinstance(item, datetime) else [item]


def _matters(figure: Figure) -> bool:
    """A count such as "3 invoices" is no sum, and neither is a year or a telephone number."""
    if figure.kind != "number" or figure.unit in CURRENCIES:
        return True
    return not figure.unit and bool(re.fullmatch(r"-?[\d,]+\.\d\d|-?\d{1,3}(,\d{3})+", figure.text))


def _follows_from(figure: Figure, known: Sequence[float]) -> bool:
    """Whether it is the result of one step of arithmetic on two known figures, or the sum of a run of them."""
    results = []
    for one, other in combinations(known, 2):
        results += [one + other, abs(one - other), one * other, one * other / 100]
        results += [one / other, other / one] if one and other else []
    for first, last in combinations(range(len(known) + 1), 2):
        results.append(sum(known[first:last]))
    return any(abs(result - abs(figure.mention.readings[0])) < 0.0101 for result in results)
