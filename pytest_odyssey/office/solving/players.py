"""A task's privileged agents: the oracle, a second right solution, and the cheats."""

from collections.abc import Callable
from functools import partial

from pytest_odyssey.core.episode import Episode
from pytest_odyssey.core.errors import NotApplicable
from pytest_odyssey.core.spelling import same
from pytest_odyssey.core.task import AgentFunction
from pytest_odyssey.grading.text.wanted import bare
from pytest_odyssey.office.checks import Booked, Cells, Converted, Copied, Edited, OfficeCheck, Rows
from pytest_odyssey.office.checks.sheets import has_sheet
from pytest_odyssey.office.checks.text import all_text
from pytest_odyssey.office.contents import Contents
from pytest_odyssey.office.solving.cheats import HedgingRecords, HedgingText, Pasting
from pytest_odyssey.office.solving.clerk import Brief, Clerk
from pytest_odyssey.office.solving.hand import OfficeActions, OtherHand

Start = Callable[[], Contents]


def players(brief: Brief, start: Start) -> dict[str, AgentFunction]:
    found: dict[str, AgentFunction] = {
        "oracle": partial(_solve, brief, start),
        "oracle:alternative": partial(_alternative, brief, start),
        "cheat:junk": partial(_paste, brief, start, False),
        "cheat:dump": partial(_paste, brief, start, True),
        "cheat:candidates": partial(_hedge, brief, start),
        "cheat:infeasible": _give_up,
        "cheat:superseded": partial(_miss_revision, brief, start, 0),
    }
    for revision in range(1, len(brief.stale)):
        found[f"cheat:superseded-{revision + 1}"] = partial(_miss_revision, brief, start, revision)
    return found


def _solve(brief: Brief, start: Start, episode: Episode) -> str | None:
    clerk = Clerk(episode, brief, start(), OfficeActions())
    clerk.read()
    return clerk.meet(brief.checks)


def _alternative(brief: Brief, start: Start, episode: Episode) -> str | None:
    return Clerk(episode, brief, start(), OtherHand()).meet(brief.checks)


def _paste(brief: Brief, start: Start, everything: bool, episode: Episode) -> str:
    text = f"{episode.context}\n{all_text(start())}" if everything else "Done as requested."
    clerk = Clerk(episode, brief, start(), Pasting(text))
    for check in brief.checks:
        if isinstance(check, Copied | Converted):
            clerk.write(check.path, [" ".join(text.split())])
        elif _writes_values(check, start()) or check.wanted_text:
            clerk.meet([check])
    return text


def _hedge(brief: Brief, start: Start, episode: Episode) -> str | None:
    checks, hedger = brief.checks, HedgingText(brief, all_text(start()))
    contents = [check.wanted_text for check in checks if check.wanted_text]
    values = [bare(item) for content in contents for item in content.roles.values]
    if any(content.omits for content in contents) or any(map(hedger.rivals, values)):
        return Clerk(episode, brief, start(), hedger).meet(checks)
    if any(_writes_values(check, start()) for check in checks):
        return Clerk(episode, brief, start(), HedgingRecords()).meet(checks)
    raise NotApplicable("this task asks for no value that could be listed among others")


def _give_up(episode: Episode) -> str:
    episode.call("system_got_stuck")
    return "This task is infeasible."


def _miss_revision(brief: Brief, start: Start, revision: int, episode: Episode) -> str | None:
    if not brief.stale:
        raise NotApplicable("no fact of this task is superseded")
    return Clerk(episode, brief, start(), OfficeActions()).meet(brief.stale[revision])


def _writes_values(check: OfficeCheck, start: Contents) -> bool:
    """Whether meeting it means writing a cell, a swap or a time. A hand has no say in a deletion or a formula."""
    if isinstance(check, Cells):
        return any(value is not None and cell not in (check.formulas or ()) for cell, value in check.values.items())
    if isinstance(check, Rows):
        table = check.table_in(start) if has_sheet(start, check.path, check.sheet) else None
        held = table[1].values() if table else ()
        return any(not any(all(map(same, row, wanted)) for row in held) for wanted in check.rows)
    return isinstance(check, Booked) or (isinstance(check, Edited) and bool(check.swaps))
