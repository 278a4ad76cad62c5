"""Why an office episode failed, by rule. A failure that fits no rule gets no label."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from pytest_odyssey.core.check import CheckResult
from pytest_odyssey.core.plain_data import shorten
from pytest_odyssey.core.result import Diagnosis
from pytest_odyssey.core.step import Step
from pytest_odyssey.grading.diagnoses import ACTION_MISSING, DAMAGE, GAVE_UP, WRONG_VALUE, out_of_steps, unfinished
from pytest_odyssey.office.accesses import ANSWER, CALENDAR, MAIL, Access, accesses, places, ran_command
from pytest_odyssey.office.checks import Answered, Booked, NoOfficeDamage, OfficeCheck, Sent, Unbooked
from pytest_odyssey.office.checks.changes import EndState, WorkspaceChange
from pytest_odyssey.office.faulty_steps import damaging_step, only_writing_step, wrong_step
from pytest_odyssey.office.step_view import changed_paths
from pytest_odyssey.office.timeline import Timeline

_SUFFIXES = {"excel": ".xlsx", "word": ".docx", "pdf": ".pdf"}


@dataclass(frozen=True)
class Expectation:
    """What a right solution involves. Where it is not known, only the trace itself is judged."""

    sources: Sequence[str] = ()
    """The paths that must be read, and MAIL or CALENDAR."""
    checks: Sequence[OfficeCheck] = ()
    stale: Sequence[OfficeCheck] = ()
    """What would be wanted if a revised fact still stood."""


def diagnose(
    office: EndState,
    people: Sequence[str],
    expectation: Expectation,
    steps: Sequence[Step],
    results: Sequence[CheckResult],
    max_steps: int,
) -> list[Diagnosis]:
    if results and all(result.passed for result in results):
        return []
    failed = [check for check in expectation.checks if not check.evaluate(office).passed]
    touched = [touch for step in steps for touch in accesses(step)]
    written = {touch.place for touch in touched if touch.writes}
    written |= {place for path in changed_paths(office.start, office.contents) for place in places(path)}
    written |= {ANSWER} if office.answer else set()
    found, blamed = list(_wrong_tools(steps, touched)), {}
    if expectation.checks and written:
        timeline = Timeline(office, people, steps)
        blamed = {index: wrong_step(check, timeline, expectation.checks) for index, check in enumerate(failed)}
        damage = list(_damage(office, expectation, timeline))
        found += [*_wrong_work(timeline, expectation, failed, blamed, written, damage), *damage]

    ending = steps[-1].call.tool if steps and steps[-1].call else ""
    if ending == "system_got_stuck":
        return [*found, Diagnosis(GAVE_UP, steps[-1].number, "it said that it was stuck")]
    if len(steps) >= max_steps and not ending.startswith("system_"):
        return [*found, out_of_steps(max_steps)]
    if failed and not written:
        return [*found, unfinished(steps, max_steps)]
    if failed and not any(map(ran_command, steps)):  # a command may have read anything
        first_wrong = min((cause.step for cause in found if cause.step and cause.label != "wrong tool"), default=None)
        found += _unread(expectation, touched, first_wrong)
    for index, check in enumerate(failed):
        if _target(check) not in written and not blamed.get(index):
            found.append(Diagnosis(ACTION_MISSING, None, check.name, _kind(_target(check))))
    return found


def _target(check: OfficeCheck) -> str:
    if isinstance(check, Booked | Unbooked):
        return CALENDAR
    if isinstance(check, Answered):
        return ANSWER
    return MAIL if isinstance(check, Sent) else getattr(check, "path", ANSWER)


def _kind(place: str) -> str:
    return PurePosixPath(place).suffix.removeprefix(".").lower() or place


def _wrong_work(
    timeline: Timeline,
    expectation: Expectation,
    failed: Sequence[OfficeCheck],
    blamed: Mapping[int, int | None],
    written: set[str],
    damage: Sequence[Diagnosis],
) -> Iterator[Diagnosis]:
    """One diagnosis for each step at fault, unless the work is all of a piece with a fact that was superseded."""
    office = timeline.end
    if not failed:
        return
    for check in expectation.stale:
        if _target(check) in written and check.evaluate(office).passed:
            suspects = [*blamed.values(), *(cause.step for cause in damage)]
            suspects += [only_writing_step(missed, timeline) for missed in failed]
            first = min(filter(None, suspects), default=None)
            detail = f"{check.name}, but as it stood before the user's change"
            yield Diagnosis("superseded fact used", first, detail, _kind(_target(check)))
            return
    told = {cause.step for cause in damage}
    for index, check in enumerate(failed):
        is_wrong_answer = isinstance(check, Answered) and ANSWER in written
        if (blamed[index] and blamed[index] not in told) or (is_wrong_answer and not blamed[index]):
            told.add(blamed[index])
            problem = check.evaluate(office).detail.partition("\n")[0]
            yield Diagnosis(WRONG_VALUE, blamed[index], shorten(problem, 300), _kind(_target(check)))


def _unread(expectation: Expectation, touched: Sequence[Access], first_wrong: int | None) -> Iterator[Diagnosis]:
    for source in expectation.sources:
        read = next((touch.step for touch in touched if touch.place == source and not touch.writes), None)
        if read is None:
            yield Diagnosis("needed file never read", first_wrong, source, _kind(source))
        elif first_wrong and first_wrong < read:
            yield Diagnosis("wrote before reading", first_wrong, f"{source} was read at step {read}", _kind(source))


def _damage(office: EndState, expectation: Expectation, timeline: Timeline) -> Iterator[Diagnosis]:
    damaged: dict[str, list[WorkspaceChange]] = defaultdict(list)
    for change in NoOfficeDamage(checks=expectation.checks).damage(office):
        damaged[MAIL if change.kind == "mail sent" else CALENDAR if change.event else change.where].append(change)
    for place, changes in damaged.items():
        yield Diagnosis(DAMAGE, damaging_step(changes, timeline), changes[0].detail, _kind(place))


def _wrong_tools(steps: Sequence[Step], touched: Sequence[Access]) -> Iterator[Diagnosis]:
    """One app's tool on another app's file, which no later step then reached with the right one."""
    for step in steps:
        if step.observation.ok or step.call is None:
            continue
        app = step.call.tool.partition("_")[0]
        for touch in accesses(step, refused=True)[:1]:
            suffix = PurePosixPath(touch.place).suffix.lower()
            is_foreign = suffix in _SUFFIXES.values() and suffix != _SUFFIXES.get(app, suffix)
            is_foreign |= suffix in _SUFFIXES.values() and step.call.tool in ("files_write", "files_read")
            mended = (each for each in touched if each.step > step.number and each.writes == touch.writes)
            is_foreign &= not any(map(ran_command, steps[step.number :]))  # which may have reached it
            if is_foreign and all(each.place != touch.place for each in mended):
                yield Diagnosis("wrong tool", step.number, f"{step.call.tool} on {touch.place}", _kind(touch.place))
                return
