"""`odyssey mcp`: one episode as an MCP server, for a client that has been told nothing else."""

import asyncio
import contextlib
import json
import os
import signal
import sys
import threading
import time
from argparse import Namespace
from dataclasses import replace
from typing import Any, NoReturn

from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from pytest_odyssey import catalog
from pytest_odyssey.agents.mcp_http import Loopback
from pytest_odyssey.agents.mcp_tools import EpisodeTools, server_for
from pytest_odyssey.agents.wording import OVER, prompt
from pytest_odyssey.cli._output import emit
from pytest_odyssey.cli._play_commands import paged
from pytest_odyssey.core.episode import ToolSchema
from pytest_odyssey.core.errors import ActionError, OdysseyError
from pytest_odyssey.core.observation import Observation
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.core.result import Result
from pytest_odyssey.core.tool import tool
from pytest_odyssey.runner.started_episode import StartedEpisode

# The task comes from a tool, since clients cut a server's instructions short.
INSTRUCTIONS = "Call odyssey_task to read your task. Do it with the other tools, then call odyssey_finish."
_PAGE = 60_000
"""Characters. Clients cut a tool's result too, some at 25,000 tokens."""
_SECONDS_TO_SAY_GOODBYE = 2


@tool
def odyssey_task(served: "Served", page: int = 1) -> Observation:
    """Read your task, with the conversations that came before it. Call this first. It costs no step."""
    if not 1 <= page <= len(served.pages):
        raise ActionError(f"The pages are 1 to {len(served.pages)}.")
    more = f"\n\n[Page {page} of {len(served.pages)}. The task is on the last: ask for page={page + 1}.]"
    return Observation(served.pages[page - 1] + more * (page < len(served.pages)), image=served.image)


@tool
def odyssey_finish(served: "Served", answer: str | float = "") -> str:
    """End the task, with the answer if one was asked for, and see the verdict. No call can follow."""
    return served.end_turn(str(answer) or None)


_OWN = {each.name: each for each in (odyssey_task, odyssey_finish)}


class Served(EpisodeTools):
    def __init__(self, episode: StartedEpisode) -> None:
        super().__init__(episode)
        self.schemas += [ToolSchema(each.name, each.description, each.parameters) for each in _OWN.values()]
        self.pages, self.image = paged(prompt(self.episode), _PAGE), self.episode.observation.image
        self.finished = threading.Event()
        self._started = episode
        self._verdict: tuple[Result, str] | None = None
        self._grading = threading.RLock()

    async def call(self, name: str, arguments: Json) -> Observation:
        if name not in _OWN:
            seen = await super().call(name, arguments)
            text = seen.text.replace(
                OVER, "The episode is over. odyssey_finish takes the answer and gives the verdict."
            )
            return Observation(text, seen.ok, image=seen.image)
        try:
            return await asyncio.to_thread(_OWN[name], self, arguments)
        except ActionError as refusal:
            return Observation(str(refusal), ok=False)

    def end_turn(self, answer: str | None) -> str:
        """The verdict, or the user's next request if there is one."""
        with self._grading:
            if self._verdict or not self._started.has_next_turn:
                return self.finish(answer)[1]
            self._started.next_turn(answer)
            self.pages = paged(prompt(self.episode), _PAGE)
            return f"The task goes on. Do this too, then call odyssey_finish again.\n\n{self.episode.instruction}"

    def finish(self, answer: str | None = None) -> tuple[Result, str]:
        """The first verdict stands, so that seeing it is no way to a better one."""
        with self._grading:
            self._verdict = self._verdict or (self._started.finish(answer), self._started.explain())
            self.finished.set()
            return self._verdict


def serve(arguments: Namespace, options: Options) -> int:
    loopback = None
    if arguments.http or arguments.port:
        try:
            loopback = Loopback(arguments.port)
        except OSError as error:
            raise OdysseyError(f"--port {arguments.port}: {os.strerror(error.errno or 0)}") from None
    with contextlib.redirect_stdout(sys.stderr):
        episode = StartedEpisode(catalog.find_task(arguments.task, options), replace(options, agent="mcp"))
    served = Served(episode)
    server = server_for(served, INSTRUCTIONS)
    stopping = (signal.SIGINT, signal.SIGTERM)

    def conclude() -> int:
        """However the client leaves, the episode is graded as it stands."""
        for number in stopping:
            signal.signal(number, signal.SIG_IGN)
        with contextlib.closing(episode):
            result, verdict = served.finish()
        with contextlib.redirect_stdout(sys.stdout if loopback else sys.stderr), contextlib.suppress(BrokenPipeError):
            emit(arguments, result.to_json(), [verdict])
            sys.stdout.flush()
        return 0 if result.passed else 1

    def leave(*_: object) -> NoReturn:
        os._exit(conclude())  # the SDK's thread that reads standard input would hold up an ordinary exit

    for number in stopping:
        signal.signal(number, leave)
    try:
        if loopback:
            with loopback.serving(server) as url:
                print(json.dumps({"url": url}) if arguments.json else url, flush=True)
                while not served.finished.wait(0.2):  # a signal that another thread takes would not end the wait
                    pass
                time.sleep(_SECONDS_TO_SAY_GOODBYE)
        else:
            asyncio.run(_on_standard_streams(server))
    finally:
        status = conclude()
    return status


async def _on_standard_streams(server: Server[Any]) -> None:
    async with stdio_server() as (reading, writing):
        await server.run(reading, writing, server.create_initialization_options())
