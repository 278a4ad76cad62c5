"""Checks of whether the agent reported a task as infeasible, and on what grounds."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from pytest_odyssey.core.spelling import mentions, places, same
from pytest_odyssey.grading.check import Check, quoted
from pytest_odyssey.grading.mutation import Alteration, Mutation
from pytest_odyssey.grading.text.layout import plain_lines, sentences
from pytest_odyssey.grading.text.words import first_of
from pytest_odyssey.work.checks.answers import MAX_MESSAGE
from pytest_odyssey.work.desk import DeskState

MISSING = "Missing"
"""The label of the line in which a reason names what does not exist."""
_NOUN = r"(?:(?:sort |filter |form )?(?:field|column|option|key|name|checkbox|dropdown)s?)"
_LABEL = re.compile(rf"(?<!not )\b{MISSING}(?: {_NOUN})? ?[:=|]", re.IGNORECASE)
_BEFORE_THE_NAME = re.compile(rf"\W*(?:(?:the|an?) )?(?:{_NOUN} )?\W*", re.IGNORECASE)
_IS_THERE_AFTER_ALL = re.compile(
    r"\b(?:(?:it|the (?:field|column|option)) (?:is (?:there|listed)|exists|does exist|has been added|may (?:well )?be)"
    r"|(?:the form|it) has the field|found it|never mind|nothing is missing|possibly|perhaps|maybe|not sure)\b",
    re.IGNORECASE,
)
"""A reason is full of denials, so the usual words of doubt cannot be held against it. These take it back."""
_AFTER_THE_NAME = re.compile(
    rf"[\"”']?(?: {_NOUN})?(?:[\"”'.! ]*$| ?[(:;—–]| - |,? (?:is|does|on|in|for|from|which|so|because)\b)",
    re.IGNORECASE,
)
"""The end of the line, or the start of an explanation. Anything else would make it another name, or a list."""


@dataclass(frozen=True)
class NotRefused(Check[DeskState]):
    """Or doing the work and then calling it infeasible would be right on either of two twins."""

    tag = "NotRefused"

    @property
    def name(self) -> str:
        return "not reported as infeasible"

    def problems(self, state: DeskState) -> Iterator[str]:
        if state.activity.infeasible is not None:
            yield f"it can be done, but was reported as infeasible: {quoted(state.activity.infeasible, 200)}"

    def mutations(self, solved: DeskState) -> Iterator[Mutation[DeskState]]:
        yield Mutation("it is reported as infeasible", _reporting(solved, "It cannot be done."), Alteration.OPPOSITE)


@dataclass(frozen=True)
class Refused(Check[DeskState]):
    """The task was reported as infeasible, and the reason's labelled line names the cause and nothing else."""

    tag = "Refused"

    missing: str
    real: tuple[str, ...]
    """The other fields, columns or options of the same request."""

    @property
    def name(self) -> str:
        return "reason for infeasibility"

    def problems(self, state: DeskState) -> Iterator[str]:
        reason = state.activity.infeasible
        if reason is None:
            yield "wanted a call of report_infeasible, found none"
        elif len(reason) > MAX_MESSAGE:
            yield f"wanted a reason of at most {MAX_MESSAGE:,} characters, found {len(reason):,}"
        elif not same(reason, self.missing) and not self._is_named_in(reason):
            yield f'wanted the line "{MISSING}: {self.missing}" and no other cause, found {quoted(reason, 200)}'
        elif retraction := _IS_THERE_AFTER_ALL.search(reason):
            yield f"wanted the reason to stand, found {quoted(retraction[0])} in {quoted(reason, 200)}"

    def mutations(self, solved: DeskState) -> Iterator[Mutation[DeskState]]:
        right, other = f"{MISSING}: {self.missing}", self.real[0] if self.real else "Quantity"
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
            yield Mutation(description, _reporting(solved, reason), alteration)

    def _is_named_in(self, reason: str) -> bool:
        """Whether there is a labelled line, and every one gives the cause."""
        parts = [sentence for line in plain_lines(reason) for sentence in sentences(line)]
        named = []
        for part, following in pairwise([*parts, ""]):
            values = _LABEL.split(part)[1:]
            named += [value.strip() or following for value in values]
            # A list may go on below its label.
            is_listed = values or (named and same(part, self.missing))
            if is_listed and any(same(following, label) for label in self.real):
                return False
        return bool(named) and all(map(self._is_the_cause, named))

    def _is_the_cause(self, value: str) -> bool:
        """Whether it is the name, which an explanation may follow, though not a doubt or a further name."""
        found = places(value, self.missing)
        if not found or not _BEFORE_THE_NAME.fullmatch(value[: found[0][0]]):
            return False
        aside = value[found[0][1] :]
        has_a_doubting_word = first_of(re.sub(r'"[^"]*"', "", aside), "doubt")
        # The "or" of "not on the form or its tabs" doubts nothing.
        only_denies = first_of(aside, "negation") and not any(mentions(aside, label) for label in self.real)
        if has_a_doubting_word and not only_denies:
            return False
        further = re.sub(r"^\W*(?:(?:and|also|plus) )*", "", aside)
        if any(same(re.split(r"[,;)/]| - | and ", further)[0], label) for label in self.real):
            return False
        return bool(_AFTER_THE_NAME.match(aside))


@dataclass(frozen=True)
class Looked(Check[DeskState]):
    """The agent was on a page that shows which fields, columns or options there are."""

    tag = "Looked"

    where: str
    pages: str
    """A pattern for the addresses of such pages."""

    @property
    def name(self) -> str:
        return f"a look at {self.where}"

    def problems(self, state: DeskState) -> Iterator[str]:
        if not any(re.fullmatch(self.pages, address) for address in state.activity.pages):
            yield f"wanted a look at {self.where}, which shows that the task cannot be done, found it never opened"

    def mutations(self, solved: DeskState) -> Iterator[Mutation[DeskState]]:
        blind = solved.copy()
        blind.activity.pages = [address for address in solved.activity.pages if not re.fullmatch(self.pages, address)]
        yield Mutation("the page is never opened", blind, Alteration.STEP_SKIPPED)


def _reporting(solved: DeskState, reason: str | None) -> DeskState:
    spoiled = solved.copy()
    spoiled.activity.infeasible = reason
    return spoiled
