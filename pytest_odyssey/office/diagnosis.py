"""Why an office episode failed, by rule. A failure that fits no rule gets no label."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from pytest_odyssey.core.check import CheckResult
from pytest_odyssey.core.result import Diagnosis
from pytest_odyssey.core.step import Step
from pytest_odyssey.office.checks import Answered, Booked, NoDamage, OfficeCheck, Sent, Unbooked
from pytest_odyssey.office.checks.changes import EndState
from pytest_odyssey.office.differences import changed_paths
from pytest_odyssey.office.touches import ANSWER, CALENDAR, MAIL, Touch, places, ran_command, touches

_REPEATS = 3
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
    office: EndState, expectation: Expectation, steps: Sequence[Step], results: Sequence[CheckResult], max_steps: int
) -> list[Diagnosis]:
    if results and all(result.passed for result in results):
        return []
    failed = [check for check in expectation.checks if not check.evaluate(office).passed]
    touched = [touch for step in steps for touch in touches(step)]
    commands = [step for step in steps if ran_command(step)]
    writes = [touch for touch in touched if touch.writes]
    writes += _unnamed_writes(office, commands, writes)
    last = steps[-1].number if steps else None
    untouched = [check for check in failed if not _attempted(check, writes, office)]
    found = [*_invented(steps), *_wrong_tools(steps, touched), *_loops(steps)]
    found += _superseded(office, expectation, failed, writes, last)
    found += _damage(office, expectation, writes, last)
    ending = steps[-1].call.tool if steps and steps[-1].call else ""
    if len(steps) >= max_steps and not ending.startswith("system_"):
        return [*found, Diagnosis("out of steps", last, f"all {max_steps} steps were used")]
    if ending == "system_got_stuck" or (untouched and not writes and not office.answer):
        return [*found, Diagnosis("stopped early", last, "it ended with the work not done and steps to spare")]
    found += _unread(expectation, failed, touched, last) if failed and not commands else ()  # one may have read it
    for check in untouched:
        found.append(Diagnosis("required action missing", last, check.name, _kind(_target(check))))
    return found


def _unnamed_writes(office: EndState, commands: Sequence[Step], writes: Sequence[Touch]) -> list[Touch]:
    """A command's result names only the first few files that it changed."""
    if not commands:
        return []
    busiest = max(reversed(commands), key=lambda step: len(step.observation.data["changed"]))
    changed = {place for path in changed_paths(office.start, office.contents) for place in places(path)}
    return [Touch(busiest.number, place, True) for place in sorted(changed - {touch.place for touch in writes})]


def _target(check: OfficeCheck) -> str:
    if isinstance(check, Booked | Unbooked):
        return CALENDAR
    return MAIL if isinstance(check, Sent) else getattr(check, "path", ANSWER)


def _kind(place: str) -> str:
    return PurePosixPath(place).suffix.removeprefix(".").lower() or place


def _attempted(check: OfficeCheck, writes: Sequence[Touch], office: EndState) -> bool:
    if isinstance(check, Answered):
        return bool(office.answer)
    return any(touch.place == _target(check) for touch in writes)


def _last_write(place: str, writes: Sequence[Touch], otherwise: int | None) -> int | None:
    return max((touch.step for touch in writes if touch.place == place), default=otherwise)


def _unread(
    expectation: Expectation, failed: Sequence[OfficeCheck], touched: Sequence[Touch], last: int | None
) -> Iterator[Diagnosis]:
    targets = {_target(check) for check in failed}
    attempts = [touch.step for touch in touched if touch.writes and touch.place in targets]
    for source in expectation.sources:
        read = next((touch.step for touch in touched if touch.place == source and not touch.writes), None)
        if read is None:
            yield Diagnosis("needed file never read", min(attempts, default=last), source, _kind(source))
        elif attempts and max(attempts) < read:
            yield Diagnosis("wrote before reading", max(attempts), f"{source} was read at step {read}", _kind(source))


def _superseded(
    office: EndState, expectation: Expectation, failed: Sequence[OfficeCheck], writes: Sequence[Touch], last: int | None
) -> Iterator[Diagnosis]:
    if not failed:
        return
    for check in expectation.stale:
        if _attempted(check, writes, office) and check.evaluate(office).passed:
            place = _target(check)
            detail = f"{check.name}, but as it stood before the user's change"
            yield Diagnosis("superseded fact used", _last_write(place, writes, last), detail, _kind(place))
            return


def _damage(
    office: EndState, expectation: Expectation, writes: Sequence[Touch], last: int | None
) -> Iterator[Diagnosis]:
    if not expectation.checks:
        return
    damaged: dict[str, str] = {}
    for change in NoDamage(checks=expectation.checks).damage(office):
        place = MAIL if change.kind == "mail sent" else CALENDAR if change.event else change.where
        damaged.setdefault(place, change.detail)
    for place, detail in damaged.items():
        yield Diagnosis("damage outside the task", _last_write(place, writes, last), detail, _kind(place))


def _invented(steps: Sequence[Step]) -> Iterator[Diagnosis]:
    """By the referee's refusal, since the tools on offer depend on the run's sandbox and memory."""
    for step in steps:
        if step.call and step.observation.code == "unknown_tool":
            yield Diagnosis("invented action", step.number, f"there is no {step.call.tool[:80]}")
            return


def _wrong_tools(steps: Sequence[Step], touched: Sequence[Touch]) -> Iterator[Diagnosis]:
    """One app's tool on another app's file, which no later step then reached with the right one."""
    for step in steps:
        if step.observation.ok or step.call is None:
            continue
        app = step.call.tool.partition("_")[0]
        for touch in touches(step, refused=True)[:1]:
            suffix = PurePosixPath(touch.place).suffix.lower()
            is_foreign = suffix in _SUFFIXES.values() and suffix != _SUFFIXES.get(app, suffix)
            is_foreign |= suffix in _SUFFIXES.values() and step.call.tool in ("files_write", "files_read")
            mended = (each for each in touched if each.step > step.number and each.writes == touch.writes)
            is_foreign &= not any(map(ran_command, steps[step.number :]))  # which may have reached it
            if is_foreign and all(each.place != touch.place for each in mended):
                yield Diagnosis("wrong tool", step.number, f"{step.call.tool} on {touch.place}", _kind(touch.place))
                return


def _loops(steps: Sequence[Step]) -> Iterator[Diagnosis]:
    seen: Counter[tuple[str, str]] = Counter()
    for step in steps:
        key = (repr(step.call or step.text), step.observation.text)
        seen[key] += 1
        if seen[key] == _REPEATS:
            yield Diagnosis("loop", step.number, f"the same call had the same result {_REPEATS} times")
            return
