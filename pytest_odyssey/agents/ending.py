"""Running an agent's code for one episode, and saying how it ended."""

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

_MAX_DETAIL_CHARACTERS = 8000


def run_agent(agent: Agent, episode: Episode) -> Ending:
    try:
        answer = agent(episode)
        if isinstance(answer, Awaitable):
            answer = _event_loop().run(_awaited(answer))
        return Ending(as_text(answer))
    except BaseException as error:
        return _ending_after(error)
    finally:
        episode.close()


@cache
def _event_loop() -> "asyncio.Runner":
    """One loop for all episodes: an async client made at import belongs to the loop that first uses it."""
    import asyncio

    return asyncio.Runner()


async def _awaited(answer: Awaitable[Any]) -> Any:
    import asyncio

    try:
        return await answer
    finally:
        if leftovers := asyncio.all_tasks() - {asyncio.current_task()}:
            for task in leftovers:
                task.cancel()
            await asyncio.gather(*leftovers, return_exceptions=True)


def as_text(answer: object) -> str | None:
    """What an agent returned, as its answer."""
    if answer is None:
        return None
    text = json.dumps(answer, default=str, ensure_ascii=False) if isinstance(answer, dict | list) else str(answer)
    return shorten(text, MAX_CALL_CHARACTERS)


def _ending_after(error: BaseException) -> Ending:
    summary = shorten(f"{type(error).__name__}: {error}", 500)
    if stop := next((cause for cause in causes(error) if isinstance(cause, OdysseyError)), None):
        return Ending(reason="provider", detail=str(stop), stops_run=True)
    outage = providers_fault(error)
    if outage and outage[0].stops_run:
        fault, cause = outage
        said = shorten(f"{type(cause).__name__}: {cause}", 500)
        return Ending(reason="provider", detail=f"{fault.value}: {said}", stops_run=True)
    if not outage and any(isinstance(cause, EpisodeOver) for cause in causes(error)):
        return Ending()
    own_frames = error.__traceback__
    while own_frames and own_frames.tb_next and _is_ours(own_frames.tb_frame.f_globals.get("__name__")):
        own_frames = own_frames.tb_next
    trace = "".join(traceback.format_exception(type(error), error, own_frames))[-_MAX_DETAIL_CHARACTERS:]
    detail = f"{summary}\n{trace}".rstrip()
    return Ending(reason="provider" if outage else "exception", detail=detail, error_origin=origin_of(error))


def _is_ours(module: object) -> bool:
    return module in (__name__, "pytest_odyssey.agents.loading", "asyncio.runners", "asyncio.base_events")
