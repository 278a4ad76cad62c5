"""These memory modes retrieve nothing. They set the lower and upper bounds against which a real memory is judged.

Each takes the task and a budget of tokens, which may be None.
"""

from dataclasses import replace

from pytest_odyssey.core.errors import NotApplicable
from pytest_odyssey.core.history import transcript
from pytest_odyssey.core.recollection import Recollection
from pytest_odyssey.core.task import Spec
from pytest_odyssey.memory.measuring import measured
from pytest_odyssey.memory.pieces import clipped, fitted, turns


def full(spec: Spec, budget: int | None) -> Recollection:
    """Show the whole history. Under a budget, show its end, which is what a model's sliding window would keep."""
    history = spec.history
    if budget is not None:
        latest_first = reversed(turns(spec.history))
        history = fitted(latest_first, budget)
    context = transcript(history)
    return Recollection(spec.instruction, history, context, metrics=measured(spec, context))


def none(spec: Spec, budget: int | None) -> Recollection:
    """Show nothing of the history."""
    return Recollection(spec.instruction, metrics=measured(spec, ""))


def facts(spec: Spec, budget: int | None) -> Recollection:
    """Show only the facts that the task needs, in the order in which they were said."""
    if not spec.facts:
        raise NotApplicable("--odyssey-memory facts: this task does not say which facts its history holds")
    in_force = [fact for fact in spec.facts if not fact.superseded]
    in_force.sort(key=lambda fact: (fact.session or 0, fact.turn or 0))
    lines = []
    for fact in in_force:
        text = fact.meaning or fact.text  # `meaning` rewords a fact that makes no sense alone
        if fact.session is None:
            lines.append(f"- {text}")
        else:  # with its date, since a fact may speak of "tomorrow"
            lines.append(f"- ({spec.history[fact.session].date}) {text}")
    context = clipped("\n".join(lines), budget)
    return Recollection(spec.instruction, context=context, metrics=measured(spec, context))


def atomic(spec: Spec, budget: int | None) -> Recollection:
    """Show no history, and replace the instruction by one that spells out all that the task needs."""
    if spec.atomic is None:
        raise NotApplicable("--odyssey-memory atomic: this task has no form in which all of it is spelled out")
    with_nothing_to_recall = replace(spec, facts=())
    return Recollection(spec.atomic, metrics=measured(with_nothing_to_recall, ""))
