"""Finds the step that made the mistake for which a check fails.

Each rule first looks for the wrong thing itself, such as a cell, a line or a mail, and then asks which step left it
there. `Timeline` can tell, since it replays the episode and keeps the office's state, a `Mutant`, after each step that
wrote. No step is named if the check fails only because something was never done, or if the step is in doubt.
"""

import difflib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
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
from pytest_odyssey.office.materials import CalendarEvent
from pytest_odyssey.office.timeline import Timeline

Suspects = Iterator[int | None]
"""The numbers of steps that may be at fault, with None wherever a rule found no step."""

_MAX_TRACED = 60
"""The most cells, rows or lines that are traced for one check. Each means reading every state, or judging a text."""
_MIN_PATH_SIMILARITY = 0.9
"""A new file whose path is this similar to a wanted one is taken for a misspelling of it."""


def wrong_step(check: OfficeCheck, timeline: Timeline, checks: Sequence[OfficeCheck]) -> int | None:
    """Return the first step at fault for a failed check, or None. `checks` are all the checks of the task."""
    if isinstance(check, Answered):
        return _answering_step(timeline)
    path = getattr(check, "path", None)
    if path and path not in timeline.end.contents.files:
        return earliest(_suspects_for_missing_file(path, timeline, checks))
    if _problems(check, timeline.replayed_end) != _problems(check, timeline.end):
        # The replay did not reach the real end state, as can happen after a shell command, so it proves nothing.
        return None
    try:
        return earliest(_suspects(check, timeline))
    except Unreadable:
        if not path:
            return None
    return earliest(_suspects_for_unreadable_file(path, timeline, checks))


def only_writing_step(check: OfficeCheck, timeline: Timeline) -> int | None:
    """Return the step that wrote all the new text that a check reads, or None if several steps or none did."""
    if not isinstance(check, Written | Edited) or check.path not in timeline.end.contents.files:
        return None
    draft = _draft_of(check.path, timeline)
    steps = set(_step_by_line(draft, timeline).values())
    return steps.pop() if len(steps) == 1 else None


def damaging_step(damage: Sequence[WorkspaceChange], timeline: Timeline) -> int | None:
    """Return the first step that did some of this damage for good. Damage that was undone later does not count."""
    damaged_at_end = _without_details(damage)

    def damage_so_far(state: Mutant) -> set[WorkspaceChange]:
        return damaged_at_end & _without_details(changes(state))

    last_done_at = {}
    for transition in timeline.transitions(damage_so_far):
        for change in transition.after or ():
            if change not in (transition.before or ()):
                last_done_at[change] = transition.step.number
    return earliest(last_done_at.values())


def earliest(steps: Iterable[int | None]) -> int | None:
    """Return the lowest of the step numbers, ignoring each None. Return None if there is no number."""
    return min((step for step in steps if step), default=None)


def _without_details(workspace_changes: Iterable[WorkspaceChange]) -> set[WorkspaceChange]:
    """Keep only where each change is, so that two wrong values in one cell count as the same damage."""
    return {replace(change, detail="") for change in workspace_changes}


def _problems(check: OfficeCheck, state: Mutant) -> list[str]:
    try:
        return list(check.problems(state))
    except Unreadable as cause:
        return [str(cause)]


def _answering_step(timeline: Timeline) -> int | None:
    """Return the last step if it gave the answer. An answer that the agent returned belongs to no step."""
    if not timeline.steps:
        return None
    last = timeline.steps[-1]
    if last.call and last.observation.ok and last.call.arguments.get("answer"):
        return last.number
    return None


def _suspects(check: OfficeCheck, timeline: Timeline) -> Suspects:
    """Apply the rule for this kind of check. A kind that has no rule gets no step."""
    if isinstance(check, Cells):
        yield from _suspects_for_cells(check, timeline)
    elif isinstance(check, Rows):
        yield from _suspects_for_rows(check, timeline)
    elif isinstance(check, Written):
        draft = _draft_of(check.path, timeline)
        yield from _suspects_for_lines(check, draft, timeline.end.contents.text(draft).splitlines(), timeline)
    elif isinstance(check, Edited):
        yield from _suspects_for_edit(check, timeline)
    elif isinstance(check, Sent):
        yield from _suspects_for_mail(check, timeline)
    elif isinstance(check, Booked):
        yield from _suspects_for_booking(check, timeline)
    elif isinstance(check, Unbooked):
        yield from _suspects_for_cancellation(check, timeline)
    elif isinstance(check, Absent | Copied | Converted):
        yield _last_write(check.path, timeline)


# Files.


def _suspects_for_missing_file(path: str, timeline: Timeline, checks: Sequence[OfficeCheck]) -> Suspects:
    """Yield the step that removed the file, and any that made it in another folder or under a misspelt name."""
    yield timeline.since(lambda state: path not in state.contents.files)

    wanted = PurePosixPath(path)
    wanted_paths = {getattr(check, "path", "") for check in checks}
    stray_paths = set(timeline.end.contents.files) - set(timeline.end.start.files) - wanted_paths
    for stray in stray_paths:
        has_the_name = PurePosixPath(stray).name == wanted.name
        is_similar = difflib.SequenceMatcher(None, path, stray).ratio() >= _MIN_PATH_SIMILARITY
        if has_the_name or (is_similar and stray.endswith(wanted.suffix)):
            yield timeline.since(partial(_has_file, stray))


def _suspects_for_unreadable_file(path: str, timeline: Timeline, checks: Sequence[OfficeCheck]) -> Suspects:
    """Yield the step that corrupted the file or, if it only lacks the wanted sheet, any that added a misnamed one."""
    try:
        sheets = timeline.end.contents.workbook(path)
    except Unreadable:
        yield _last_write(path, timeline)
        return
    wanted_sheets = [check.sheet for check in checks if isinstance(check, Cells | Rows) and check.path == path]
    for sheet in sheets:
        is_wanted = any(wanted is None or same(sheet, wanted) for wanted in wanted_sheets)
        if not is_wanted:
            yield timeline.since(partial(_has_sheet, path, sheet))


def _last_write(path: str, timeline: Timeline) -> int | None:
    return timeline.last_change(lambda state: state.contents.files.get(path))


def _has_file(path: str, state: Mutant) -> bool:
    return path in state.contents.files


def _has_sheet(path: str, sheet: str, state: Mutant) -> bool:
    return has_sheet(state.contents, path, sheet)


# Workbooks.


def _suspects_for_cells(check: Cells, timeline: Timeline) -> Suspects:
    """Yield the step that last typed into each wrong cell."""

    def typed_into(cell: str, state: Mutant) -> object:
        sheet = state.contents.sheet(check.path, check.sheet)
        return sheet.formulas.get(cell, sheet[cell])

    formulas = timeline.end.contents.sheet(check.path, check.sheet).formulas
    wrong_cells = []
    for cell, wanted in check.values.items():
        if _problems(replace(check, values={cell: wanted}), timeline.end):
            wrong_cells.append(cell)

    # A right formula has a wrong value if one of its inputs is wrong. So formulas are suspected only if no plain value
    # is wrong, and never those that the check itself gives.
    suspect_cells = [cell for cell in wrong_cells if cell not in formulas]
    if not suspect_cells:
        right_formulas = check.formulas or {}
        suspect_cells = [cell for cell in wrong_cells if formulas.get(cell) != right_formulas.get(cell)]
    for cell in suspect_cells[:_MAX_TRACED]:
        yield timeline.last_change(partial(typed_into, cell))


def _suspects_for_rows(check: Rows, timeline: Timeline) -> Suspects:
    """Yield the steps that removed a wanted row from the table, or put an unwanted one in."""
    missing_rows, surplus_rows = _compare_rows(check.rows, _rows_in(check, timeline.end))
    suspects = []
    for row in missing_rows[:_MAX_TRACED]:
        suspects.append(timeline.last_change(partial(_count_rows, check, dict(enumerate(row)))))
    for row in surplus_rows[:_MAX_TRACED]:
        was_added = timeline.since(partial(_has_row, check, row))
        if was_added:
            suspects.append(timeline.last_change(partial(_count_rows, check, _identifying_cells(row, missing_rows))))
    if any(suspects):
        yield from suspects
        return

    # No row can be traced. But if a single step wrote the whole table, then the mistake was in that step.
    writes = list(timeline.transitions(lambda state: state.contents.text(check.path).strip() or None))
    if len(writes) == 1:
        start = timeline.end.start
        table_existed = check.path in start.files and check.table_in(start)
        # One edit to a table that was there already may be right as far as it goes.
        may_be_unfinished = table_existed and (missing_rows or surplus_rows)
        if not may_be_unfinished:
            yield writes[0].step.number


def _rows_in(check: Rows, state: Mutant) -> list[list[object]]:
    table = check.table_in(state.contents)
    return list(table.rows.values()) if table else []


def _compare_rows(
    wanted_rows: Sequence[Sequence[Any]], actual_rows: Sequence[list[object]]
) -> tuple[list[Sequence[Any]], list[list[object]]]:
    """Return the wanted rows that are missing, and the actual rows that are not wanted."""
    missing_rows = []
    surplus_rows = list(actual_rows)
    for wanted in wanted_rows:
        for row in surplus_rows:
            if all(map(same, row, wanted)):
                surplus_rows.remove(row)
                break
        else:
            missing_rows.append(wanted)
    return missing_rows, surplus_rows


def _has_row(check: Rows, row: list[object], state: Mutant) -> bool:
    return row in _rows_in(check, state)


def _count_rows(check: Rows, cells: Mapping[int, Any], state: Mutant) -> int | None:
    """Count the table's rows that have these values, which are given by column index.

    Return None in place of 0. The timeline reads a missing file as None too, so creating an empty one is no change.
    """
    count = 0
    for row in _rows_in(check, state):
        if all(same(row[column], value) for column, value in cells.items()):
            count += 1
    return count or None


def _identifying_cells(row: Sequence[object], missing_rows: Sequence[Sequence[Any]]) -> dict[int, object]:
    """Return the cells, by column index, whose arrival marks the moment at which an unwanted row went wrong.

    A row may be filled cell by cell. So these are its first cell, and the first that differs from the missing row which
    it most resembles. If there is no such cell, they are the whole row.
    """

    def matching_cells(wanted: Sequence[Any]) -> int:
        return list(map(same, row, wanted)).count(True)

    nearest_row = max(missing_rows, key=matching_cells, default=())
    for column, wanted in enumerate(nearest_row):
        if not same(row[column], wanted):
            return {0: row[0], column: row[column]}
    return dict(enumerate(row))


# Text.


def _suspects_for_edit(check: Edited, timeline: Timeline) -> Suspects:
    """Yield the step that spoiled a line of the original, or else those that added unwanted lines."""
    draft = _draft_of(check.path, timeline)
    lines = timeline.end.contents.text(draft).splitlines()

    # A replacement that was never made is no step's fault, so this copy of the check accepts the old text too.
    optional_swaps = [replace(swap, new=AnyOf((swap.new, swap.old))) for swap in check.swaps]
    lenient_check = replace(check, swaps=optional_swaps)
    problem, added_texts = lenient_check.compare_lines(timeline.end)
    if problem:
        yield timeline.since(lambda state: lenient_check.compare_lines(state).problem)
        return
    added_lines = [line for line in lines if " ".join(line.split()) in added_texts]
    yield from _suspects_for_lines(lenient_check, draft, added_lines, timeline)


def _draft_of(path: str, timeline: Timeline) -> str:
    """Return the file in which the text of `path` was typed: the one that it was converted from, or else itself."""
    for step in reversed(timeline.steps):
        if step.call and "convert" in step.call.tool:
            match accesses(step):
                case [source, target] if target.place == path:
                    return source.place
    return path


def _suspects_for_lines(check: Written | Edited, draft: str, new_lines: Sequence[str], timeline: Timeline) -> Suspects:
    """Yield the steps that wrote wrong lines, found by judging the text again with some of the `new_lines` left out."""
    all_lines = timeline.end.contents.text(draft).splitlines()
    template_text = ""
    if isinstance(check, Edited) and check.template:
        template_text = timeline.end.start.text(check.template)
    step_by_line = _step_by_line(draft, timeline, template_text)
    suspect_lines = [line for line in dict.fromkeys(new_lines) if line in step_by_line][:_MAX_TRACED]

    def problems_without(left_out: set[str]) -> set[str]:
        text = "\n".join(line for line in all_lines if line not in left_out)
        return set(_problems(check, timeline.end.with_text(check.path, text)))

    # A line is wrong if leaving it out removes a problem and adds none.
    problems = problems_without(set())
    wrong_lines = [line for line in suspect_lines if problems_without({line}) < problems]
    for line in wrong_lines:
        yield step_by_line[line]
    if wrong_lines or not check.wanted_text:
        return

    # Failing that, leave out each step's lines in turn. If just one step's absence cures a problem, blame it.
    lines_by_step: dict[int, set[str]] = {}
    for line in suspect_lines:
        lines_by_step.setdefault(step_by_line[line], set()).add(line)
    problems_without_step = {step: problems_without(lines) for step, lines in lines_by_step.items()}
    for problem in problems:
        causes = [step for step, remaining in problems_without_step.items() if problem not in remaining]
        if len(causes) == 1:
            yield causes[0]


def _step_by_line(path: str, timeline: Timeline, template_text: str = "") -> dict[str, int]:
    """Return the step that wrote each line of a file. Lines that came with the file or its template are left out."""
    step_by_line = {}
    for transition in timeline.transitions(lambda state: Counter(state.contents.text(path).splitlines())):
        old_lines = transition.before or Counter(template_text.splitlines())
        new_lines = transition.after or Counter()
        for line in new_lines - old_lines:
            if line.strip():
                step_by_line[line] = transition.step.number
    return step_by_line


# Mail and events.


def _suspects_for_mail(check: Sent, timeline: Timeline) -> Suspects:
    """Yield, for each recipient, the step since which they have been misinformed without a correction."""
    for person in (*check.to, *check.cc):
        check_for_person = replace(check, to=[person], cc=[])
        yield timeline.since(partial(_is_misinformed, person, check_for_person))


def _is_misinformed(person: str, check: Sent, state: Mutant) -> bool:
    return bool(new_mail(state, person) and _problems(check, state))


def _suspects_for_cancellation(check: Unbooked, timeline: Timeline) -> Suspects:
    """Yield the steps that tried to delete the event and were refused, for the calendars that still have it."""
    still_booked = [person for person in check.people if _problems(replace(check, people=[person]), timeline.end)]
    for step in timeline.steps:
        if step.call and step.call.tool == "calendar_delete_event" and not step.observation.ok:
            arguments = step.call.arguments
            if arguments.get("user") in still_booked and same(arguments.get("summary"), check.event.summary):
                yield step.number


def _suspects_for_booking(check: Booked, timeline: Timeline) -> Suspects:
    """Yield the steps that booked the event wrongly for someone, or at another time than for the others.

    An event that does not resemble the wanted one at all counts as damage, and is traced by `damaging_step`.
    """

    def bookings(person: str, state: Mutant) -> list[CalendarEvent]:
        return [event for event in new_events(state.start, state.contents, person) if check.fits(event)]

    start_by_person = {}
    for person in check.people:
        if _problems(replace(check, people=[person], replaces=None), timeline.end):
            yield timeline.last_change(partial(bookings, person))
        for event in bookings(person, timeline.end):
            start_by_person[person] = event.start

    people_per_start = Counter(start_by_person.values())
    for person, start in start_by_person.items():
        is_in_minority = people_per_start[start] < max(people_per_start.values())
        others_have_the_right_start = start != check.start and check.start in people_per_start
        if is_in_minority or others_have_the_right_start:
            yield timeline.last_change(partial(bookings, person))
