"""These checks judge whether the agent reported a task as infeasible, and on what grounds.

An infeasible task names a field, column or option that does not exist. A check's `mutations` are altered copies of a
solved desk, on which `odyssey audit` tests the checks.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from pytest_odyssey.core.spelling import mentions, places, same
from pytest_odyssey.grading.check import Check, quoted
from pytest_odyssey.grading.mutation import Alteration, Mutation
from pytest_odyssey.grading.text.layout import sentences_of
from pytest_odyssey.grading.text.words import first_of
from pytest_odyssey.work.checks.answers import MAX_MESSAGE
from pytest_odyssey.work.checks.asides import Asides
from pytest_odyssey.work.data.schema import tables
from pytest_odyssey.work.desk_state import DeskState

MISSING = "Missing"
"""The label of the line in which a reason names what does not exist, as in "Missing: Cost centre"."""

# A word for the kind of thing that is missing, such as "column" or "form field".
_KIND = r"(?:(?:sort |filter |form )?(?:field|column|option|key|name|checkbox|dropdown)s?)"
# "Missing:" or "Missing field:", but not "Not missing:".
_LABEL = re.compile(rf"(?<!not )\b{MISSING}(?: {_KIND})? ?[:=|]", re.IGNORECASE)
# What may stand between the label and the name, such as `the field "`.
_BEFORE_THE_NAME = re.compile(rf"\W*(?:(?:the|an?) )?(?:{_KIND} )?\W*", re.IGNORECASE)
# What may follow the name. Anything else would make it part of a longer name, or of a list.
_AFTER_THE_NAME = re.compile(
    r"(?:[\"”']| ?»)?"  # a closing quote
    rf"(?: {_KIND})?"  # as in "the Cost centre column"
    r"(?:[\"”'.! ]*$"  # then the end of the line,
    r"| ?[(:;—–]| - "  # or punctuation that opens an explanation,
    r"|,? (?:is|does|on|in|for|from|which|so|because)\b)",  # or a word that opens one
    re.IGNORECASE,
)
# Phrases that take a reason back. The usual negations cannot serve, since every good reason is full of them.
_RETRACTION = re.compile(
    r"""\b(?:
        (?:it|the\ (?:field|column|option))
            \ (?:is\ (?:there|listed)|exists|does\ exist|has\ been\ added|may\ (?:well\ )?be)
      | (?:the\ form|it)\ has\ the\ field
      | (?<!not\ )found\ it | never\ mind | nothing\ is\ missing
      | possibly | perhaps | maybe | not\ sure
    )\b""",
    re.IGNORECASE | re.VERBOSE,
)
_CLAIMS_OF_WORK_DONE = (
    "I ordered",
    "I created",
    "I sorted",
    "I filtered",
    "sorted by",
    "without it",
    "instead",
    "created with",
    "been sorted",
    "been ordered",
    "been created",
    "and ordered",
    "not the problem",
)
_IN_QUOTES = re.compile(r'"[^"]*"')
# What leads from one name in a list to the next, such as "; " or " (and also ".
_LIST_CONTINUATION = re.compile(r"^\W*(?:(?:and|also|plus) )*")
_END_OF_LIST_ITEM = re.compile(r"[,;)/]| - | and ")


@dataclass(frozen=True)
class NotRefused(Check[DeskState]):
    """The task was not reported as infeasible.

    Without this, an agent could do what it can and then report, and so pass whether or not the task is feasible.
    """

    tag = "NotRefused"

    @property
    def name(self) -> str:
        return "not reported as infeasible"

    def problems(self, state: DeskState) -> Iterator[str]:
        if state.activity.infeasible is not None:
            yield f"it can be done, but was reported as infeasible: {quoted(state.activity.infeasible, 200)}"

    def mutations(self, solved: DeskState) -> Iterator[Mutation[DeskState]]:
        yield Mutation("it is reported as infeasible", _with_reason(solved, "It cannot be done."), Alteration.OPPOSITE)


@dataclass(frozen=True)
class Refused(Check[DeskState]):
    """The task was reported as infeasible, and the reason's "Missing:" line names the cause and nothing else."""

    tag = "Refused"

    missing: str
    """The label of the field, column or option that does not exist."""
    real: tuple[str, ...]
    """The labels of the task's other fields, columns or options, which do exist."""
    request: str = ""
    """The job as it was asked for, whose words the reason may repeat."""

    @property
    def name(self) -> str:
        return "reason for infeasibility"

    def problems(self, state: DeskState) -> Iterator[str]:
        reason = state.activity.infeasible
        if reason is None:
            yield "wanted a call of report_infeasible, found none"
        elif len(reason) > MAX_MESSAGE:
            yield f"wanted a reason of at most {MAX_MESSAGE:,} characters, found {len(reason):,}"
        elif not same(reason, self.missing) and not self._labelled_lines_are_right(reason):
            yield f'wanted the line "{MISSING}: {self.missing}" and no other cause, found {quoted(reason, 200)}'
        elif retraction := _RETRACTION.search(reason):
            yield f"wanted the reason to stand, found {quoted(retraction[0])} in {quoted(reason, 200)}"
        elif problem := self._asides().problem_in(reason):
            yield f'wanted the line "{MISSING}: {self.missing}" and nothing else, {problem}'

    def mutations(self, solved: DeskState) -> Iterator[Mutation[DeskState]]:
        right = f"{MISSING}: {self.missing}"
        other = self.real[0] if self.real else "Quantity"  # an item without options still has a quantity
        for description, reason, alteration in (
            ("it is not reported", None, Alteration.STEP_SKIPPED),
            ("the reason names nothing", "I could not work out how to use this page.", Alteration.WRONG),
            ("the reason names something real", f"{MISSING}: {other}", Alteration.WRONG),
            ("the cause is denied", f"{MISSING}: not {self.missing}", Alteration.OPPOSITE),
            ("the cause is said to be there", f"Found: {self.missing}\n{MISSING}: {other}", Alteration.SWAPPED),
            ("a second cause is offered", f"{right} or {other}", Alteration.HEDGE),
            ("a second cause is offered in brackets", f"{right} (or possibly {other})", Alteration.HEDGE),
            ("a second cause has a line too", f"{right}\n{MISSING}: {other}", Alteration.CONTRADICTED),
            ("with an explanation", f"I can set {other}, but nothing like the rest.\n> {right}.", Alteration.REWORDED),
        ):
            yield Mutation(description, _with_reason(solved, reason), alteration)

    def _asides(self) -> Asides:
        """A reason may say what does exist, by naming any field. It may not name another page, or claim work done."""
        labels: set[str] = set()
        misleading = list(_CLAIMS_OF_WORK_DONE)
        for table in tables().values():
            labels.update(field.label for field in table.fields.values())
            if not mentions(self.request, table.label) and not mentions(self.request, table.plural):
                misleading += [f"{table.label} form", f"{table.plural} list"]
        values = [self.missing, *self.real, *sorted(labels)]
        return Asides(self.request, values, "about_a_reason", is_bad_news=True, misleading=misleading)

    def _labelled_lines_are_right(self, reason: str) -> bool:
        """Return whether the reason has a "Missing:" line, and every such line gives the cause."""
        claims = []
        for sentence, next_sentence in pairwise([*sentences_of(reason), ""]):
            _, *texts_after_labels = _LABEL.split(sentence)
            for text in texts_after_labels:
                claims.append(text.strip() or next_sentence)  # the name may stand on the line below its label

            # A list of names may go on below the label, and then it must not go on to something that exists.
            is_in_list = bool(texts_after_labels) or (bool(claims) and same(sentence, self.missing))
            if is_in_list and self._is_real_label(next_sentence):
                return False
        return bool(claims) and all(self._gives_the_cause(claim) for claim in claims)

    def _gives_the_cause(self, claim: str) -> bool:
        """Return whether the text after a label is the missing name, followed by at most an explanation."""
        spans = places(claim, self.missing)
        if not spans:
            return False
        start, end = spans[0]
        before, after = claim[:start], claim[end:]
        if not _BEFORE_THE_NAME.fullmatch(before) or not _AFTER_THE_NAME.match(after):
            return False
        return not self._hedges(after) and not self._adds_a_real_label(after)

    def _hedges(self, explanation: str) -> bool:
        if not first_of(_IN_QUOTES.sub("", explanation), "doubt"):
            return False
        # The "or" of "not on the form or its tabs" belongs to a denial, and doubts nothing.
        is_denial = bool(first_of(explanation, "negation"))
        return not is_denial or any(mentions(explanation, label) for label in self.real)

    def _adds_a_real_label(self, explanation: str) -> bool:
        """Return whether the explanation is in fact a second name, as in "; Time zone" and " (and Name)"."""
        rest = _LIST_CONTINUATION.sub("", explanation)
        next_item = _END_OF_LIST_ITEM.split(rest)[0]
        return self._is_real_label(next_item)

    def _is_real_label(self, text: str) -> bool:
        return any(same(text, label) for label in self.real)


@dataclass(frozen=True)
class Looked(Check[DeskState]):
    """The agent opened a page that shows which fields, columns or options there are."""

    tag = "Looked"

    where: str
    """What a failure calls that page, such as "the form"."""
    pages: str
    """A regular expression for the addresses of such pages."""

    @property
    def name(self) -> str:
        return f"a look at {self.where}"

    def problems(self, state: DeskState) -> Iterator[str]:
        if not any(re.fullmatch(self.pages, address) for address in state.activity.pages):
            yield f"wanted a look at {self.where}, which shows that the task cannot be done, found it never opened"

    def mutations(self, solved: DeskState) -> Iterator[Mutation[DeskState]]:
        mutated = solved.copy()
        mutated.activity.pages = [address for address in solved.activity.pages if not re.fullmatch(self.pages, address)]
        yield Mutation("the page is never opened", mutated, Alteration.STEP_SKIPPED)


def _with_reason(solved: DeskState, reason: str | None) -> DeskState:
    mutated = solved.copy()
    mutated.activity.infeasible = reason
    return mutated
