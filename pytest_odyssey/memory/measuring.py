"""What a result records of its memory, so that retrieval is judged apart from the agent."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from pytest_odyssey.core.agent import Ending
from pytest_odyssey.core.history import Fact, Session, count_tokens, transcript
from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.core.recollection import Recollection
from pytest_odyssey.core.result import NOT_THE_AGENTS_DOING
from pytest_odyssey.core.spelling import mentions, value_of
from pytest_odyssey.core.task import Spec

_OUR_DATES = re.compile(r"^(\[Chat on [^\]]*\]|- \(\d{4}-\d\d-\d\d\) )")
_SPARE_LINES = 2


@dataclass
class Spending:
    """What a memory took for one episode. What it found in the cache took nothing."""

    seconds: float = 0.0
    tokens: int = 0
    cost: float | None = 0.0
    """None once a token has been paid for at an unknown price."""

    def add(self, tokens: int, cost: float | None) -> None:
        self.tokens += tokens
        self.cost = None if self.cost is None or cost is None else self.cost + cost


def measured(spec: Spec, context: str, spending: Spending | None = None) -> Json:
    """`fact_recall` leaves out a fact that not even the whole history would be seen to hold."""
    spending = spending or Spending()
    shown, whole = _Reading(context, spec.history), _Reading(transcript(spec.history), spec.history)
    needed = [fact for fact in spec.facts if not fact.superseded and whole.holds(fact)]
    recall = {"fact_recall": {"part": sum(map(shown.holds, needed)), "whole": len(needed)}} if needed else {}
    spent = {"memory_seconds": round(spending.seconds, 4), "memory_tokens": spending.tokens}
    return {"context_tokens": count_tokens(context)} | recall | spent | {"memory_cost": spending.cost}


def failed(spec: Spec, metrics: Json, ending: Ending) -> Recollection:
    """An outage says nothing of how well a memory retrieves, so only what it spent is kept. A crash recalls nothing."""
    if ending.reason in NOT_THE_AGENTS_DOING:
        metrics = {name: value for name, value in metrics.items() if name not in ("context_tokens", "fact_recall")}
    return Recollection(spec.instruction, metrics=metrics, failure=ending)


@dataclass
class _Reading:
    text: str
    history: Sequence[Session]

    def holds(self, fact: Fact) -> bool:
        """Whether the text quotes the fact and the turns that it needs, or has their values close together."""
        if fact.meaning and fact.meaning in self.text:
            return True
        missing = [need for need in fact.needs if need.text not in self.text]
        if fact.text in self.text:
            if not missing:
                return True
            # A label can say which matter a quotation is about, but cannot stand in for a turn such as the user's yes.
            if not all(need.values for need in missing):
                return False
        elif not fact.values:
            return False
        names = dict.fromkeys(value for need in missing for value in need.values)
        return self._has_together(fact, [*fact.values, *names])

    def _has_together(self, fact: Fact, wanted: Sequence[str]) -> bool:
        """In any spelling."""
        lines = self._lines
        if fact.session is not None and fact.turn is not None:
            # Another turn, quoted word for word, is known not to state it, though it may have the same name or number.
            own = self.history[fact.session].turns[fact.turn].text.splitlines()
            others = self._said - {line.strip() for line in own}
            lines = ["" if not others.isdisjoint(_unattributed(line)) else line for line in lines]
        values = [value_of(value) for value in wanted]
        found = [[at for at, line in enumerate(lines) if line and mentions(line, value)] for value in values]
        span = len(values) + _SPARE_LINES
        starts = {at for places in found for at in places}
        return any(all(any(0 <= at - start < span for at in places) for places in found) for start in starts)

    @cached_property
    def _lines(self) -> list[str]:
        return [_OUR_DATES.sub("", line).strip() for line in self.text.splitlines() if line.strip()]

    @cached_property
    def _said(self) -> set[str]:
        return {line.strip() for each in self.history for turn in each.turns for line in turn.text.splitlines()}


def _unattributed(line: str) -> list[str]:
    """The line, and what is left of it without each label that may stand before a quotation."""
    return [line, *(line[label.end() :] for label in re.finditer(r"[:\])*-] ", line[:200]))]
