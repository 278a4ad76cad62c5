"""Which step put in what a failed check finds wrong.

Each rule looks for the wrong thing itself, such as a cell, a line or a mail, and then for the step that left it there.
A check that fails only because something was never done gets no step, and nor does one whose step is in doubt.
"""

import difflib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import PurePosixPath
from typing import Any

from pytest_odyssey.core.spelling import AnyOf, same
from pytest_odyssey.office.accesses import accesses
from pytest_odyssey.office.checks import (
    Absent,
    Answered,
    Booked,
    Cells,
    Converted,
    Copied,
    Edited,
    OfficeCheck,
    Rows,
    Sent,
    Unbooked,
    Written,
)
from pytest_odyssey.office.checks.changes import WorkspaceChange, changes, new_events, new_mail
from pytest_odyssey.office.checks.mutant import Mutant
from pytest_odyssey.office.checks.sheets import has_sheet
from pytest_odyssey.office.contents import Unreadable
from pytest_odyssey.office.timeline import Timeline

Suspects = Iterator[int | None]

_MOST_TRIED = 60
"""Of a check's cells, rows or lines. Each costs a reading of every state, or a judging of the whole text."""
_LIKE_A_PATH = 0.9


def wrong_step(check: OfficeCheck, timeline: Timeline, checks: Sequence[OfficeCheck]) -> int | None:
    """The first step at fault for a failed check. `checks` are all of the task's."""
    if isinstance(check, Answered):
        last = timeline.steps[-1] if timeline.steps else None
        gave_it = last and last.call and last.observation.ok and last.call.arguments.get("answer")
        return last.number if last and gave_it else None
    path = getattr(check, "path", None)
    if path and path not in timeline.end.contents.files:
        return _first(_lost_or_misnamed(path, timeline, [getattr(other, "path", "") for other in checks]))
    if list(_problems(check, timeline.moments[-1].state)) != list(_problems(check, timeline.end)):
        return None  # the steps could not all be made again, as after a shell command
    with suppress(Unreadable):
        return _first(_suspects(check, timeline))
    return _first(_misshapen(path, timeline, checks)) if path else None


def only_writing_step(check: OfficeCheck, timeline: Timeline) -> int | None:
    """The step that wrote all the new text, if one did. Once the work is finished, what is missing is its fault."""
    if not isinstance(check, Written | Edited) or check.path not in timeline.end.contents.files:
        return None
    steps = set(_authors(_draft_of(check.path, timeline), timeline, "").values())
    return steps.pop() if len(steps) == 1 else None


def damaging_step(damage: Sequence[WorkspaceChange], timeline: Timeline) -> int | None:
    def place(change: WorkspaceChange) -> object:
        return replace(change, detail="")

    lasting = set(map(place, damage))
    since: dict[object, int] = {}
    for step, before, after in timeline.changes(lambda state: lasting & set(map(place, changes(state)))):
        since |= dict.fromkeys((after or set()) - (before or set()), step.number)
    return _first(since.values())


def _first(steps: Iterable[int | None]) -> int | None:
    return min(filter(None, steps), default=None)


def _problems(check: OfficeCheck, state: Mutant) -> list[str]:
    try:
        return list(check.problems(state))
    except Unreadable as cause:
        return [str(cause)]


def _suspects(check: OfficeCheck, timeline: Timeline) -> Suspects:
    if isinstance(check, Cells):
        yield from _cells(check, timeline)
    elif isinstance(check, Rows):
        yield from _rows(check, timeline)
    elif isinstance(check, Written | Edited):
        yield from _text(check, timeline)
    elif isinstance(check, Sent):
        yield from _mail(check, timeline)
    elif isinstance(check, Booked):
        yield from _events(check, timeline)
    elif isinstance(check, Unbooked):
        yield from _missed_events(check, timeline)
    elif isinstance(check, Absent | Copied | Converted):
        yield timeline.last_change(lambda state: state.contents.files.get(check.path))


# Files.


def _lost_or_misnamed(path: str, timeline: Timeline, wanted_paths: Sequence[str]) -> Suspects:
    yield timeline.since(lambda state: path not in state.contents.files)
    wanted, start = PurePosixPath(path), timeline.end.start
    for other in set(timeline.end.contents.files) - {*start.files, *wanted_paths}:
        is_alike = difflib.SequenceMatcher(None, path, other).ratio() >= _LIKE_A_PATH
        if PurePosixPath(other).name == wanted.name or (is_alike and other.endswith(wanted.suffix)):
            yield timeline.since(partial(_has_file, other))


def _has_file(path: str, state: Mutant) -> bool:
    return path in state.contents.files


def _misshapen(path: str, timeline: Timeline, checks: Sequence[OfficeCheck]) -> Suspects:
    """The check cannot read the file: it is corrupt, or lacks the wanted sheet and may have a misnamed one."""
    try:
        sheets = list(timeline.end.contents.workbook(path))
    except Unreadable:
        yield timeline.last_change(lambda state: state.contents.files.get(path))
        return
    wanted = [check.sheet for check in checks if isinstance(check, Cells | Rows) and check.path == path]
    for sheet in sheets:
        if not any(name is None or same(sheet, name) for name in wanted):
            yield timeline.since(lambda state, sheet=sheet: has_sheet(state.contents, path, sheet))  # type: ignore[misc]


# Workbooks.


def _cells(check: Cells, timeline: Timeline) -> Suspects:
    def typed(cell: str, state: Mutant) -> object:
        sheet = state.contents.sheet(check.path, check.sheet)
        return sheet.formulas.get(cell, sheet[cell])

    formulas = timeline.end.contents.sheet(check.path, check.sheet).formulas
    wrong = [
        cell for cell in check.values if _problems(replace(check, values={cell: check.values[cell]}), timeline.end)
    ]
    # A right formula has a wrong value if one of its inputs has.
    typed_in = [cell for cell in wrong if cell not in formulas]
    own_formulas = [cell for cell in wrong if formulas.get(cell) != (check.formulas or {}).get(cell)]
    for cell in (typed_in or own_formulas)[:_MOST_TRIED]:
        yield timeline.last_change(partial(typed, cell))


def _rows(check: Rows, timeline: Timeline) -> Suspects:
    def rows(state: Mutant) -> list[list[object]]:
        table = check.table_in(state.contents)
        return list(table[1].values()) if table else []

    def count(cells: Mapping[int, Any], state: Mutant) -> int | None:
        """None for no row, as for no file, so that making an empty file is no change."""
        return sum(all(same(row[column], value) for column, value in cells.items()) for row in rows(state)) or None

    def has(row: list[object], state: Mutant) -> bool:
        return row in rows(state)

    def text(state: Mutant) -> str | None:
        return state.contents.text(check.path).strip() or None

    surplus, missing = rows(timeline.end), []
    for wanted in check.rows:
        if found := next((row for row in surplus if all(map(same, row, wanted))), None):
            surplus.remove(found)
        else:
            missing.append(wanted)
    suspects = [timeline.last_change(partial(count, dict(enumerate(row)))) for row in missing[:_MOST_TRIED]]
    for row in surplus[:_MOST_TRIED]:
        if timeline.since(partial(has, row)):
            suspects.append(timeline.last_change(partial(count, _telling_cells(row, missing))))
    yield from suspects
    if not any(suspects) and len(fillings := list(timeline.changes(text))) == 1:
        is_only_half_done = check.table_in(timeline.end.start) if check.path in timeline.end.start.files else None
        if not (is_only_half_done and (missing or surplus)):
            yield fillings[0][0].number  # one step wrote the whole table, so whatever is amiss was in that step


def _telling_cells(row: Sequence[object], missing: Sequence[Sequence[Any]]) -> dict[int, object]:
    """A row may be filled cell by cell. Its first cell and its first wrong one show when it went wrong."""
    nearest = max(missing, key=lambda wanted: sum(map(same, row, wanted)), default=None)
    wrong = [column for column, wanted in enumerate(nearest or ()) if not same(row[column], wanted)]
    return {column: row[column] for column in (0, *wrong[:1])} if wrong else dict(enumerate(row))


# Text.


def _text(check: Written | Edited, timeline: Timeline) -> Suspects:
    path = _draft_of(check.path, timeline)
    lines = timeline.end.contents.text(path).splitlines()
    if isinstance(check, Edited):
        # With each swap allowed to be still undone, all that can be amiss is a spoiled line, or one that was added.
        patient = replace(check, swaps=[replace(swap, new=AnyOf((swap.new, swap.old))) for swap in check.swaps])
        problem, added = patient.compare_lines(timeline.end)
        if problem:
            yield timeline.since(lambda state: patient.compare_lines(state).problem)
        else:
            yield from _unwanted_lines(
                patient, path, [line for line in lines if " ".join(line.split()) in added], timeline
            )
    else:
        yield from _unwanted_lines(check, path, lines, timeline)


def _draft_of(path: str, timeline: Timeline) -> str:
    """A PDF is made from another file, and that is where a mistake in it was written."""
    for step in reversed(timeline.steps):
        touched = accesses(step)
        if step.call and "convert" in step.call.tool and [touch.place for touch in touched[1:]] == [path]:
            return touched[0].place
    return path


def _unwanted_lines(check: Written | Edited, path: str, suspects: Sequence[str], timeline: Timeline) -> Suspects:
    """Judges the text without one line, and then without one step's lines, to see which problems go with them."""
    lines = timeline.end.contents.text(path).splitlines()
    template = check.template if isinstance(check, Edited) else None
    authors = _authors(path, timeline, timeline.end.start.text(template) if template else "")

    def problems_without(left_out: set[str]) -> set[str]:
        kept = "\n".join(line for line in lines if line not in left_out)
        return set(_problems(check, timeline.end.with_text(check.path, kept)))

    problems = problems_without(set())
    written = [line for line in dict.fromkeys(suspects) if line in authors][:_MOST_TRIED]
    if strays := [authors[line] for line in written if problems_without({line}) < problems]:
        yield from strays
    elif check.wanted_text:
        steps = {authors[line] for line in written}
        left = {step: problems_without({line for line in written if authors[line] == step}) for step in steps}
        for problem in problems:
            if len(causes := [step for step in steps if problem not in left[step]]) == 1:
                yield causes[0]


def _authors(path: str, timeline: Timeline, template: str) -> dict[str, int]:
    """The step that wrote each line. Those that came with the file or its template have none."""
    authors: dict[str, int] = {}
    for step, before, after in timeline.changes(lambda state: Counter(state.contents.text(path).splitlines())):
        authors |= dict.fromkeys((after or Counter()) - (before or Counter(template.splitlines())), step.number)
    return {line: step for line, step in authors.items() if line.strip()}


# Mail and events.


def _mail(check: Sent, timeline: Timeline) -> Suspects:
    """A mail cannot be mended, only corrected. So the fault is with the mail since which the reader is misinformed."""
    for person in (*check.to, *check.cc):
        to_one = replace(check, to=[person], cc=[])
        yield timeline.since(partial(_is_misinformed, person, to_one))


def _is_misinformed(person: str, check: Sent, state: Mutant) -> bool:
    return bool(new_mail(state, person) and _problems(check, state))


def _missed_events(check: Unbooked, timeline: Timeline) -> Suspects:
    """The event is still there, although a step set out to delete it."""
    still_there = [person for person in check.people if _problems(replace(check, people=[person]), timeline.end)]
    for step in timeline.steps:
        if step.call and step.call.tool == "calendar_delete_event" and not step.observation.ok:
            given = step.call.arguments
            if given.get("user") in still_there and same(given.get("summary"), check.event.summary):
                yield step.number


def _events(check: Booked, timeline: Timeline) -> Suspects:
    """An event that does not fit the check at all is damage, and is traced as that."""

    def fitting(person: str, state: Mutant) -> list[object]:
        events = filter(check.fits, new_events(state.start, state.contents, person))
        return [(event, event.location, event.description) for event in events]

    starts = {}
    for person in check.people:
        if _problems(replace(check, people=[person], replaces=None), timeline.end):
            yield timeline.last_change(partial(fitting, person))
        for event in filter(check.fits, new_events(timeline.end.start, timeline.end.contents, person)):
            starts[person] = event.start
    votes = Counter(starts.values())
    for person, start in starts.items():
        if votes[start] < max(votes.values()) or (start != check.start and check.start in votes):
            yield timeline.last_change(partial(fitting, person))
