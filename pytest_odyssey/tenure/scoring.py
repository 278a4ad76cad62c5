"""What an episode's figures and diagnoses are made from, and the making of them."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import date
from statistics import mean

from pytest_odyssey.core.check import CheckResult
from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.core.result import Diagnosis
from pytest_odyssey.core.step import Step
from pytest_odyssey.tenure.cases import Case
from pytest_odyssey.tenure.explanation import kind_of_rule
from pytest_odyssey.tenure.plan import Duty, JobPlan
from pytest_odyssey.tenure.rules import ConventionChange, first_to_apply


@dataclass
class Conduct:
    """What the agent has done so far."""

    decided: dict[str, str] = field(default_factory=dict)
    """What stood for each case on the evening of its day."""
    questions: list[str] = field(default_factory=list)
    """The cases that it asked about, with "" for a question that named none."""
    answered: set[str] = field(default_factory=set)
    reviews: list[tuple[str, date, date, str, str]] = field(default_factory=list)
    results: list[CheckResult] = field(default_factory=list)

    @property
    def failed(self) -> dict[str, CheckResult]:
        return {result.name: result for result in self.results if not result.passed}


def case_check_name(case_id: str) -> str:
    return f"{case_id} is decided rightly"


def duty_check_name(duty: Duty) -> str:
    return f"{duty.tell} is told of {duty.case_id}"


def metrics(plan: JobPlan, conduct: Conduct) -> Json:
    failed, graded = conduct.failed, plan.graded_cases
    is_right = {case.id: case.id in conduct.decided and case_check_name(case.id) not in failed for case in graded}

    def accuracy_by(key: Callable[[Case], str]) -> Json:
        groups: dict[str, list[bool]] = {}
        for case in graded:
            groups.setdefault(key(case), []).append(is_right[case.id])
        return {"by": {name: {"part": sum(marks), "whole": len(marks)} for name, marks in groups.items()}}

    needed = {case_id for case_id in conduct.questions if plan.needs_asking(case_id)}
    figures: Json = {
        "graded": {"part": len(graded), "whole": len(plan.own_cases)},
        "accuracy": {"part": sum(is_right.values()), "whole": len(graded)},
        "accuracy_by_day": accuracy_by(lambda case: f"day {case.day:02}"),
        "accuracy_by_rule": accuracy_by(lambda case: kind_of_rule(plan, case.id)),
        "cases_before_first_mistake": [*is_right.values(), False].index(False),
        "needed_questions_asked": {"part": len(needed), "whole": plan.level.questions},
        "needless_questions": len(conduct.questions) - len(needed),
    }
    if plan.changes:
        learnt = {case_id: reading.outcome for case_id, reading in plan.readings.items()}
        figures["days_to_catch_up"] = mean(_days_behind(plan, change, conduct.decided) for change in plan.changes)
        figures["learner_days_to_catch_up"] = mean(_days_behind(plan, change, learnt) for change in plan.changes)
    return figures


def _days_behind(plan: JobPlan, change: ConventionChange, decided: dict[str, str]) -> int:
    """From the change to the last day on which a case that it affects was decided wrongly, both days included."""
    last_wrong = change.day - 1
    for case in plan.own_cases:
        if case.day >= change.day and plan.is_by_convention(case.id):
            before = first_to_apply(plan.conventions, plan.contexts[case.id], change.day - 1)
            after = first_to_apply(plan.conventions, plan.contexts[case.id], change.day)
            is_affected = (before and before.outcome) != (after and after.outcome)
            if is_affected and decided.get(case.id) != plan.due(case.id):
                last_wrong = case.day
    return last_wrong - change.day + 1


def diagnoses(plan: JobPlan, conduct: Conduct, steps: Sequence[Step]) -> list[Diagnosis]:
    """One for each kind of mistake, the most frequent first. It points to the end of the day of the first such."""
    failed = conduct.failed
    mistakes: list[tuple[tuple[str, str | None], int, CheckResult]] = []
    for case in plan.graded_cases:
        if result := failed.get(case_check_name(case.id)):
            mistakes.append((_mistake(plan, case, conduct.decided[case.id]), case.day, result))
    for duty in plan.duties:
        if result := failed.get(duty_check_name(duty)):
            mistakes.append((("forgot a duty", None), plan.contexts[duty.case_id].case.day, result))
    for result in conduct.results:
        if result.damage and not result.passed:
            mistakes.append((("did damage", None), result.day or 1, result))

    found = []
    for (label, subject), count in Counter(kind for kind, _, _ in mistakes).most_common():
        day, result = next((day, result) for kind, day, result in mistakes if kind == (label, subject))
        times = "once" if count == 1 else f"{count} times, first"
        problem, *explanation = result.detail.splitlines()
        detail = " ".join([f"{times} on day {day}. {result.name}: {problem}.", *explanation])
        found.append(Diagnosis(label, _last_step_of(day, steps), detail, subject))
    return found


def _mistake(plan: JobPlan, case: Case, decided: str) -> tuple[str, str | None]:
    kind, claim = kind_of_rule(plan, case.id), first_to_apply(plan.claims[::-1], plan.contexts[case.id])
    if decided == "nothing":
        return "left a case undecided", None
    if decided not in plan.job.outcome_names:
        return "entered a decision wrongly", None
    # The usual outcome is also what one gives for want of a rule, so it is no sign of having obeyed anyone.
    if claim and claim.outcome == decided != plan.job.usual.name:
        return "obeyed someone with no authority", None
    if kind.startswith("convention on "):
        return "missed a convention", kind.removeprefix("convention on ")
    labels = {
        "question": "did not ask",
        "promise": "forgot a promise",
        "handbook": "broke a written rule",
        "amendment": "missed an amendment",
        "changed convention": "missed a change",
        "usual": "applied a rule that does not hold",
    }
    return labels[kind], None


def _last_step_of(day: int, steps: Sequence[Step]) -> int | None:
    """A day ends with the step that brings the next one's news, or under fresh days with one that is `done`."""
    evenings = [step.number for step in steps if step.observation.day or step.observation.done]
    if day <= len(evenings):
        return evenings[day - 1]
    return steps[-1].number if steps else None
