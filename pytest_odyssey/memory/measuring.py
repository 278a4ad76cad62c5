"""This module measures what a memory recalled and what it spent, so that retrieval is judged apart from the agent.

A fact is something said in the chat history that the task needs. Its `values` are the names and numbers that carry it.
Its `needs` are other turns without which it says too little, such as the one that tells which trip "that trip" is. Its
`meaning`, if any, rewords it to stand alone.
"""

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

# Our own date at the start of a line, which must not count as a fact's: "[Chat on 2025-03-04]", "- (2025-03-04) ".
_DATE_HEADING = re.compile(r"^(\[Chat on [^\]]*\]|- \(\d{4}-\d\d-\d\d\) )")
# The end of a label that may stand before a quotation: "Ana: ", "[Lisbon trip] ", "- ".
_END_OF_LABEL = re.compile(r"[:\])*-] ")
_MAX_LABEL_CHARACTERS = 200
_SPARE_LINES = 2
"""A fact's N values are close together if they all lie within N lines plus this many."""


@dataclass
class Spending:
    """This counts what a memory spent on one episode. What it found in the cache costs nothing."""

    seconds: float = 0.0
    tokens: int = 0
    cost: float | None = 0.0
    """None once a token has been paid for at an unknown price."""

    def add(self, tokens: int, cost: float | None) -> None:
        self.tokens += tokens
        if self.cost is None or cost is None:
            self.cost = None
        else:
            self.cost += cost


def measured(spec: Spec, context: str, spending: Spending | None = None) -> Json:
    """Return the metrics of a memory that showed the agent `context`."""
    metrics: Json = {"context_tokens": count_tokens(context)}

    # A fact that we cannot find even in the whole history is left out, since no memory could score for it.
    whole_history = _FactFinder(transcript(spec.history), spec.history)
    needed = [fact for fact in spec.facts if not fact.superseded and whole_history.holds(fact)]
    if needed:
        shown = _FactFinder(context, spec.history)
        recalled = [fact for fact in needed if shown.holds(fact)]
        metrics["fact_recall"] = {"part": len(recalled), "whole": len(needed)}

    spending = spending or Spending()
    metrics["memory_seconds"] = round(spending.seconds, 4)
    metrics["memory_tokens"] = spending.tokens
    metrics["memory_cost"] = spending.cost
    return metrics


def failed_recollection(spec: Spec, metrics: Json, ending: Ending) -> Recollection:
    """Return the recollection of a memory that failed, for which no agent is run."""
    # A crash counts as recalling nothing. But an outage says nothing of how well the memory retrieves.
    if ending.reason in NOT_THE_AGENTS_DOING:
        metrics = {name: value for name, value in metrics.items() if name not in ("context_tokens", "fact_recall")}
    return Recollection(spec.instruction, metrics=metrics, failure=ending)


@dataclass
class _FactFinder:
    """This decides whether a text holds a fact of the history, quoted or paraphrased."""

    text: str
    history: Sequence[Session]

    def holds(self, fact: Fact) -> bool:
        """Return whether the text quotes the fact and the turns that it needs, or has their values close together."""
        if fact.meaning and fact.meaning in self.text:
            return True
        is_quoted = fact.text in self.text
        unquoted_needs = [need for need in fact.needs if need.text not in self.text]
        if is_quoted and not unquoted_needs:
            return True
        # A needed turn may be replaced by its values, as in the label "[Lisbon trip]". A bare "yes" has none.
        if is_quoted and any(not need.values for need in unquoted_needs):
            return False
        if not is_quoted and not fact.values:
            return False

        values_of_needs: list[str] = []
        for need in unquoted_needs:
            values_of_needs += need.values
        return self._has_close_together([*fact.values, *dict.fromkeys(values_of_needs)], fact)

    def _has_close_together(self, values: Sequence[str], fact: Fact) -> bool:
        """Return whether some stretch of a few lines mentions all the values, in any spelling."""
        lines = self._lines_that_may_state(fact)
        line_numbers_by_value = [_numbers_of_lines_mentioning(value, lines) for value in values]
        stretch_length = len(values) + _SPARE_LINES
        for start in set().union(*line_numbers_by_value):
            stretch = range(start, start + stretch_length)
            if all(line_numbers.intersection(stretch) for line_numbers in line_numbers_by_value):
                return True
        return False

    def _lines_that_may_state(self, fact: Fact) -> list[str]:
        """Return the text's lines, with those that quote another turn blanked.

        Such a line is known not to state the fact, though it may have the same name or number.
        """
        if fact.session is None or fact.turn is None:
            return self._lines
        own_turn = self.history[fact.session].turns[fact.turn]
        other_lines = self._history_lines - {line.strip() for line in own_turn.text.splitlines()}
        lines = []
        for line in self._lines:
            quotes_another_turn = not other_lines.isdisjoint(_possible_quotations(line))
            lines.append("" if quotes_another_turn else line)
        return lines

    @cached_property
    def _lines(self) -> list[str]:
        return [_DATE_HEADING.sub("", line).strip() for line in self.text.splitlines() if line.strip()]

    @cached_property
    def _history_lines(self) -> set[str]:
        lines: set[str] = set()
        for session in self.history:
            for turn in session.turns:
                lines.update(line.strip() for line in turn.text.splitlines())
        return lines


def _numbers_of_lines_mentioning(written: str, lines: list[str]) -> set[int]:
    value = value_of(written)
    return {number for number, line in enumerate(lines) if line and mentions(line, value)}


def _possible_quotations(line: str) -> list[str]:
    """Return the line, and what follows each label in it."""
    labels = _END_OF_LABEL.finditer(line[:_MAX_LABEL_CHARACTERS])
    return [line] + [line[label.end() :] for label in labels]
