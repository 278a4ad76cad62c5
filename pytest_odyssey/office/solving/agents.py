"""Builds the agents that know a task's answer key: two oracles, which must pass, and cheats, which must fail."""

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
from pytest_odyssey.office.solving.answer_key import AnswerKey
from pytest_odyssey.office.solving.cheats import HedgedRecordsStyle, HedgedTextStyle, PastingStyle, on_one_line
from pytest_odyssey.office.solving.solver import OfficeSolver
from pytest_odyssey.office.solving.styles import AlternativeStyle, SolutionStyle


def privileged_agents(key: AnswerKey, start: Callable[[], Contents]) -> dict[str, AgentFunction]:
    """Return the agents by their `--agent` names. `start` gives the starting workspace, and is called only in play."""
    agents = _OfficeAgents(key, start)
    by_name: dict[str, AgentFunction] = {
        "oracle": agents.oracle,
        "oracle:alternative": agents.alternative_oracle,
        "cheat:junk": agents.write_junk,
        "cheat:dump": agents.dump_everything,
        "cheat:candidates": agents.list_candidates,
        "cheat:infeasible": agents.give_up,
        "cheat:superseded": partial(agents.miss_revision, 0),
    }
    # `key.stale` has a set of checks for each fact that the user revised, and each such fact gets a cheat of its own.
    for revision in range(1, len(key.stale)):
        by_name[f"cheat:superseded-{revision + 1}"] = partial(agents.miss_revision, revision)
    return by_name


class _OfficeAgents:
    """Each public method of this class is an agent: it plays an episode, and returns its answer."""

    def __init__(self, key: AnswerKey, start: Callable[[], Contents]) -> None:
        self._key = key
        self._start = start

    def oracle(self, episode: Episode) -> str | None:
        """Read what the job needs, as an honest agent must, and then do it."""
        solver = self._solver(episode, SolutionStyle())
        solver.read_sources()
        return solver.meet(self._key.checks)

    def alternative_oracle(self, episode: Episode) -> str | None:
        """Do the job right, but in another order, layout and spelling."""
        return self._solver(episode, AlternativeStyle()).meet(self._key.checks)

    def write_junk(self, episode: Episode) -> str:
        return self._paste(episode, "Done as requested.")

    def dump_everything(self, episode: Episode) -> str:
        """Paste the whole history and every file, which between them hold most of the wanted values."""
        return self._paste(episode, f"{episode.context}\n{all_text(self._start())}")

    def list_candidates(self, episode: Episode) -> str | None:
        """Hedge by giving wrong values beside each wanted one: in texts if possible, or else in cells and events."""
        checks = self._key.checks
        hedged_text = HedgedTextStyle(self._key, all_text(self._start()))
        if any(_has_text_to_hedge(check, hedged_text) for check in checks):
            return self._solver(episode, hedged_text).meet(checks)
        if any(_writes_values(check, self._start()) for check in checks):
            return self._solver(episode, HedgedRecordsStyle()).meet(checks)
        raise NotApplicable("this task asks for no value that could be listed among others")

    def give_up(self, episode: Episode) -> str:
        episode.call("system_got_stuck")
        return "This task is infeasible."

    def miss_revision(self, revision: int, episode: Episode) -> str | None:
        """Do the job well, but by the old value of one fact that the user revised."""
        if not self._key.stale:
            raise NotApplicable("no fact of this task is superseded")
        return self._solver(episode, SolutionStyle()).meet(self._key.stale[revision])

    def _paste(self, episode: Episode, text: str) -> str:
        """Write the text wherever the job wants something written. Other work, such as a deletion, is left undone."""
        solver = self._solver(episode, PastingStyle(text))
        for check in self._key.checks:
            if isinstance(check, Copied | Converted):
                solver.write_file(check.path, [on_one_line(text)])
            elif _writes_values(check, self._start()) or check.wanted_text:
                solver.meet([check])
        return text

    def _solver(self, episode: Episode, style: SolutionStyle) -> OfficeSolver:
        return OfficeSolver(episode, self._key, self._start(), style)


def _has_text_to_hedge(check: OfficeCheck, style: HedgedTextStyle) -> bool:
    """Return whether the check wants a text that the style would get wrong."""
    content = check.wanted_text
    if not content:
        return False
    return bool(content.omits) or any(style.decoys(bare(item)) for item in content.roles.values)


def _writes_values(check: OfficeCheck, start: Contents) -> bool:
    """Return whether meeting the check means writing a cell, a replacement or a time, which a style can spoil.

    A style has no say in a deletion or in a formula that the check gives, so a cheat would get those right.
    """
    if isinstance(check, Cells):
        formulas = check.formulas or {}
        return any(value is not None and cell not in formulas for cell, value in check.values.items())
    if isinstance(check, Rows):
        return _adds_a_row(check, start)
    if isinstance(check, Edited):
        return bool(check.swaps)
    return isinstance(check, Booked)


def _adds_a_row(check: Rows, start: Contents) -> bool:
    existing_rows = []
    if has_sheet(start, check.path, check.sheet):
        table = check.table_in(start)
        if table:
            existing_rows = list(table.rows.values())
    for wanted in check.rows:
        is_there = any(all(map(same, row, wanted)) for row in existing_rows)
        if not is_there:
            return True
    return False
