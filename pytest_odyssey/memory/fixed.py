"""The modes that retrieve nothing. They are the floor and the ceilings between which a memory is judged."""

from dataclasses import replace

from pytest_odyssey.core.errors import NotApplicable
from pytest_odyssey.core.history import transcript
from pytest_odyssey.core.recollection import Recollection
from pytest_odyssey.core.task import Spec
from pytest_odyssey.memory.measuring import measured
from pytest_odyssey.memory.pieces import clipped, fitted, turns


def full(spec: Spec, budget: int | None) -> Recollection:
    """Under a budget, the end of the history: what a model's sliding window would keep."""
    history = spec.history if budget is None else fitted(turns(spec.history)[::-1], budget)
    context = transcript(history)
    return Recollection(spec.instruction, history, context, metrics=measured(spec, context))


def none(spec: Spec, budget: int | None) -> Recollection:
    return Recollection(spec.instruction, metrics=measured(spec, ""))


def facts(spec: Spec, budget: int | None) -> Recollection:
    if not spec.facts:
        raise NotApplicable("--odyssey-memory facts: this task does not say which facts its history holds")
    needed = [fact for fact in spec.facts if not fact.superseded]
    needed.sort(key=lambda fact: (fact.session or 0, fact.turn or 0))
    # With its date, since a fact may speak of "tomorrow".
    dates = ["" if fact.session is None else f"({spec.history[fact.session].date}) " for fact in needed]
    lines = [f"- {date}{fact.meaning or fact.text}" for date, fact in zip(dates, needed, strict=True)]
    context = clipped("\n".join(lines), budget)
    return Recollection(spec.instruction, context=context, metrics=measured(spec, context))


def atomic(spec: Spec, budget: int | None) -> Recollection:
    if spec.atomic is None:
        raise NotApplicable("--odyssey-memory atomic: this task has no form in which all of it is spelled out")
    metrics = measured(replace(spec, facts=()), "")  # the task is restated, so there is nothing to recall
    return Recollection(spec.atomic, metrics=metrics)
