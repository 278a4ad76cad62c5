"""Explains why an office episode failed, with labels such as "wrong value" or "needed file never read".

The labels come from fixed rules, and a failure that fits no rule gets none. They never affect the outcome or the
reward.

A place is anything that an agent reads or writes: a file's path, or one of MAIL, CALENDAR and ANSWER.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from pytest_odyssey.core.check import CheckResult
from pytest_odyssey.core.plain_data import shorten
from pytest_odyssey.core.result import Diagnosis
from pytest_odyssey.core.step import Step
from pytest_odyssey.grading.diagnoses import ACTION_MISSING, DAMAGE, GAVE_UP, WRONG_VALUE, out_of_steps, unfinished
from pytest_odyssey.office.accesses import ANSWER, CALENDAR, MAIL, Access, accesses, places_of, ran_command
from pytest_odyssey.office.checks import Answered, Booked, NoOfficeDamage, OfficeCheck, Sent, Unbooked
from pytest_odyssey.office.checks.changes import EndState, WorkspaceChange
from pytest_odyssey.office.contents import changed_paths
from pytest_odyssey.office.faulty_steps import damaging_step, earliest, only_writing_step, wrong_step
from pytest_odyssey.office.timeline import Timeline

_APP_BY_SUFFIX = {".xlsx": "excel", ".docx": "word", ".pdf": "pdf"}
_MAX_DETAIL_CHARACTERS = 300


@dataclass(frozen=True)
class Expectation:
    """An expectation says what a right solution involves. With an empty one, only the steps themselves are judged."""

    sources: Sequence[str] = ()
    """The places that must be read: paths, MAIL and CALENDAR."""
    checks: Sequence[OfficeCheck] = ()
    stale: Sequence[OfficeCheck] = ()
    """The checks as they would be had the user not revised a fact. Work that passes one used the superseded fact."""


@dataclass
class _FailedCheck:
    check: OfficeCheck
    step: int | None = None
    """The number of the step at fault, if one can be named."""


def diagnose(
    office: EndState,
    people: Sequence[str],
    expectation: Expectation,
    steps: Sequence[Step],
    results: Sequence[CheckResult],
    max_steps: int,
) -> list[Diagnosis]:
    """Return the causes of an episode's failure, or nothing if all its check `results` passed."""
    if results and all(result.passed for result in results):
        return []
    failures = [_FailedCheck(check) for check in expectation.checks if not check.evaluate(office).passed]
    all_accesses: list[Access] = []
    for step in steps:
        all_accesses += accesses(step)
    written = _written_places(office, all_accesses)

    # What the agent did wrong.
    wrong_tools = _wrong_tool(steps, all_accesses)
    mistakes: list[Diagnosis] = []
    if expectation.checks and written:
        timeline = Timeline(office, people, steps)
        for failure in failures:
            failure.step = wrong_step(failure.check, timeline, expectation.checks)
        damage = list(_damage(office, expectation, timeline))
        mistakes += _superseded_fact(timeline, expectation, failures, written, damage)
        if not mistakes:
            mistakes += _wrong_values(timeline, failures, written, damage)
        mistakes += damage
    diagnoses = wrong_tools + mistakes

    # If it stopped early, that explains whatever it left undone.
    last_tool = steps[-1].call.tool if steps and steps[-1].call else ""
    if last_tool == "system_got_stuck":
        return [*diagnoses, Diagnosis(GAVE_UP, steps[-1].number, "it said that it was stuck")]
    # An agent whose last step was a `system_` tool, such as `system_finish_task`, is taken to have stopped by choice.
    if len(steps) >= max_steps and not last_tool.startswith("system_"):
        return [*diagnoses, out_of_steps(max_steps)]
    if failures and not written:
        return [*diagnoses, unfinished(steps, max_steps)]

    # What it left undone. A shell command may have read anything, so after one no file counts as unread.
    if failures and not any(ran_command(step) for step in steps):
        first_mistake = earliest(mistake.step for mistake in mistakes)
        diagnoses += _unread_sources(expectation, all_accesses, first_mistake)
    for failure in failures:
        place = _place_checked_by(failure.check)
        if place not in written and not failure.step:
            diagnoses.append(Diagnosis(ACTION_MISSING, None, failure.check.name, _kind_of(place)))
    return diagnoses


def _written_places(office: EndState, all_accesses: Sequence[Access]) -> set[str]:
    """Return the places that the agent wrote to, as its steps or the end state show."""
    written = {access.place for access in all_accesses if access.writes}
    for path in changed_paths(office.start, office.contents):
        written.update(places_of(path))
    if office.answer:
        written.add(ANSWER)
    return written


def _place_checked_by(check: OfficeCheck) -> str:
    if isinstance(check, Booked | Unbooked):
        return CALENDAR
    if isinstance(check, Sent):
        return MAIL
    return getattr(check, "path", ANSWER)


def _kind_of(place: str) -> str:
    """Return the word under which reports group a place: a file's extension, or "mail", "calendar" or "answer"."""
    extension = PurePosixPath(place).suffix.removeprefix(".").lower()
    return extension or place


def _superseded_fact(
    timeline: Timeline,
    expectation: Expectation,
    failures: Sequence[_FailedCheck],
    written: set[str],
    damage: Sequence[Diagnosis],
) -> list[Diagnosis]:
    """Return one diagnosis if the agent's work would have been right before the user revised a fact, or else none."""
    if not failures:
        return []
    for stale_check in expectation.stale:
        place = _place_checked_by(stale_check)
        if place in written and stale_check.evaluate(timeline.end).passed:
            suspects = [failure.step for failure in failures]
            suspects += [diagnosis.step for diagnosis in damage]
            # The work was finished, so whatever a text lacks is the fault of the step that wrote it.
            suspects += [only_writing_step(failure.check, timeline) for failure in failures]
            detail = f"{stale_check.name}, but as it stood before the user's change"
            return [Diagnosis("superseded fact used", earliest(suspects), detail, _kind_of(place))]
    return []


def _wrong_values(
    timeline: Timeline, failures: Sequence[_FailedCheck], written: set[str], damage: Sequence[Diagnosis]
) -> Iterator[Diagnosis]:
    """Yield one diagnosis for each step at fault, unless it is blamed for damage. A wrong answer needs no step."""
    reported_steps = {diagnosis.step for diagnosis in damage}
    for failure in failures:
        if failure.step:
            should_report = failure.step not in reported_steps
        else:
            should_report = isinstance(failure.check, Answered) and ANSWER in written
        if should_report:
            reported_steps.add(failure.step)
            first_problem, _, _ = failure.check.evaluate(timeline.end).detail.partition("\n")
            detail = shorten(first_problem, _MAX_DETAIL_CHARACTERS)
            yield Diagnosis(WRONG_VALUE, failure.step, detail, _kind_of(_place_checked_by(failure.check)))


def _unread_sources(
    expectation: Expectation, all_accesses: Sequence[Access], first_mistake: int | None
) -> Iterator[Diagnosis]:
    """Yield a diagnosis for each needed source that was never read, or was read only after the first mistake."""
    for source in expectation.sources:
        first_read = earliest(access.step for access in all_accesses if access.place == source and not access.writes)
        if first_read is None:
            yield Diagnosis("needed file never read", first_mistake, source, _kind_of(source))
        elif first_mistake and first_mistake < first_read:
            detail = f"{source} was read at step {first_read}"
            yield Diagnosis("wrote before reading", first_mistake, detail, _kind_of(source))


def _damage(office: EndState, expectation: Expectation, timeline: Timeline) -> Iterator[Diagnosis]:
    """Yield a diagnosis for each place that has changes which the task did not ask for."""
    changes_by_place: dict[str, list[WorkspaceChange]] = defaultdict(list)
    for change in NoOfficeDamage(checks=expectation.checks).damage(office):
        if change.kind == "mail sent":
            place = MAIL
        elif change.event:
            place = CALENDAR
        else:
            place = change.where
        changes_by_place[place].append(change)
    for place, changes in changes_by_place.items():
        yield Diagnosis(DAMAGE, damaging_step(changes, timeline), changes[0].detail, _kind_of(place))


def _wrong_tool(steps: Sequence[Step], all_accesses: Sequence[Access]) -> list[Diagnosis]:
    """Return a diagnosis for the first refused use of one app's tool on another app's file, or else none.

    It does not count if a later step reached the file after all, or ran a shell command that may have.
    """
    for step in steps:
        if step.observation.ok or step.call is None:
            continue
        attempts = accesses(step, refused=True)
        if not attempts or not _is_wrong_tool_for(attempts[0].place, step.call.tool):
            continue
        attempt = attempts[0]
        later_accesses = [access for access in all_accesses if access.step > step.number]
        was_reached = any(
            access.place == attempt.place and access.writes == attempt.writes for access in later_accesses
        )
        later_steps = steps[step.number :]  # step numbers count from 1
        if not was_reached and not any(ran_command(later) for later in later_steps):
            detail = f"{step.call.tool} on {attempt.place}"
            return [Diagnosis("wrong tool", step.number, detail, _kind_of(attempt.place))]
    return []


def _is_wrong_tool_for(path: str, tool: str) -> bool:
    """Return whether the file is a workbook, document or PDF, and the tool is for another format."""
    right_app = _APP_BY_SUFFIX.get(PurePosixPath(path).suffix.lower())
    if right_app is None:
        return False
    app, _, _ = tool.partition("_")
    is_for_another_format = app in _APP_BY_SUFFIX.values() and app != right_app
    return is_for_another_format or tool in ("files_write", "files_read")
