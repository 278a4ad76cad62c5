"""`run_agent` calls an agent for one episode, and turns what it returns or raises into an `Ending`."""

import json
import traceback
from collections.abc import Awaitable
from functools import cache
from typing import TYPE_CHECKING, Any

from pytest_odyssey.agents.blame import causes, providers_fault
from pytest_odyssey.agents.loading import Agent
from pytest_odyssey.core.agent import Ending, origin_of
from pytest_odyssey.core.episode import MAX_CALL_CHARACTERS, Episode
from pytest_odyssey.core.errors import EpisodeOver, OdysseyError
from pytest_odyssey.core.plain_data import shorten

if TYPE_CHECKING:
    import asyncio

_MAX_SUMMARY_CHARACTERS = 500
_MAX_TRACEBACK_CHARACTERS = 8000
_CALLING_MODULES = (__name__, "pytest_odyssey.agents.loading", "asyncio.runners", "asyncio.base_events")
"""These modules lead from `run_agent` to the agent's code, so a traceback leaves their frames out."""


def run_agent(agent: Agent, episode: Episode) -> Ending:
    """Run a plain or an async agent, and close the episode. This never raises."""
    try:
        answer = agent(episode)
        if isinstance(answer, Awaitable):
            answer = _event_loop().run(_await_and_cancel_leftovers(answer))
        return Ending(as_text(answer))
    except BaseException as error:
        return _ending_after(error)
    finally:
        episode.close()


def as_text(answer: object) -> str | None:
    """Convert what an agent returned to the text of its answer. A dict or a list becomes JSON."""
    if answer is None:
        return None
    if isinstance(answer, dict | list):
        answer = json.dumps(answer, default=str, ensure_ascii=False)
    return shorten(str(answer), MAX_CALL_CHARACTERS)


@cache
def _event_loop() -> "asyncio.Runner":
    """Return the one loop for all episodes. An async client made at import belongs to the loop that first uses it."""
    import asyncio

    return asyncio.Runner()


async def _await_and_cancel_leftovers(answer: Awaitable[Any]) -> Any:
    """Await the answer, and then cancel the agent's other tasks, which would otherwise run on in the next episode."""
    import asyncio

    try:
        return await answer
    finally:
        if leftovers := asyncio.all_tasks() - {asyncio.current_task()}:
            for task in leftovers:
                task.cancel()
            await asyncio.gather(*leftovers, return_exceptions=True)


def _ending_after(error: BaseException) -> Ending:
    """Decide whose fault an exception is, and whether the run can go on."""
    for cause in causes(error):
        if isinstance(cause, OdysseyError):  # a mistake in the setup, which every episode would meet
            return Ending(reason="provider", detail=str(cause), stops_run=True)

    if blame := providers_fault(error):
        fault, cause = blame
        if fault.stops_run:
            return Ending(reason="provider", detail=f"{fault.value}: {_summary(cause)}", stops_run=True)
        return Ending(reason="provider", detail=_report(error), error_origin=origin_of(error))

    if any(isinstance(cause, EpisodeOver) for cause in causes(error)):  # a call after the last step is no failure
        return Ending()
    return Ending(reason="exception", detail=_report(error), error_origin=origin_of(error))


def _summary(error: BaseException) -> str:
    return shorten(f"{type(error).__name__}: {error}", _MAX_SUMMARY_CHARACTERS)


def _report(error: BaseException) -> str:
    """Return the exception's summary, followed by a traceback that starts in the agent's own code."""
    frames = error.__traceback__
    while frames and frames.tb_next and frames.tb_frame.f_globals.get("__name__") in _CALLING_MODULES:
        frames = frames.tb_next
    trace = "".join(traceback.format_exception(type(error), error, frames))
    return f"{_summary(error)}\n{trace[-_MAX_TRACEBACK_CHARACTERS:]}".rstrip()
