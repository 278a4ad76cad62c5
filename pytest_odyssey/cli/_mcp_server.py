"""Serves one episode over MCP for `odyssey mcp`, to a client that has been told nothing else.

Two tools are added to the task's own: one gives the task, and one ends it.
"""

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
from pytest_odyssey.cli._play_commands import split_into_pages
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
_OVER_FOR_MCP = "The episode is over. odyssey_finish takes the answer and gives the verdict."
"""This replaces `OVER`, which tells an agent to call no more tools: an MCP client must still call one."""
_PAGE_CHARACTERS = 60_000
"""Clients cut a tool's result short too, some at 25,000 tokens."""
_SECONDS_TO_DELIVER_VERDICT = 2
_POLL_SECONDS = 0.2
_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


@tool
def odyssey_task(served: "ServedEpisode", page: int = 1) -> Observation:
    """Read your task, with the conversations that came before it. Call this first. It costs no step."""
    page_count = len(served.pages)
    if not 1 <= page <= page_count:
        raise ActionError(f"The pages are 1 to {page_count}.")
    text = served.pages[page - 1]
    if page < page_count:
        text += f"\n\n[Page {page} of {page_count}. The task is on the last: ask for page={page + 1}.]"
    return Observation(text, image=served.opening_image)


@tool
def odyssey_finish(served: "ServedEpisode", answer: str | float = "") -> str:
    """End the task, with the answer if one was asked for, and see the verdict. No call can follow."""
    return served.end_turn(str(answer) or None)


_ADDED_TOOLS = {odyssey_task.name: odyssey_task, odyssey_finish.name: odyssey_finish}


class ServedEpisode(EpisodeTools):
    """This offers an episode's tools to an MCP client, together with `odyssey_task` and `odyssey_finish`."""

    def __init__(self, episode: StartedEpisode) -> None:
        super().__init__(episode)
        for added in _ADDED_TOOLS.values():
            self.schemas.append(ToolSchema(added.name, added.description, added.parameters))
        self.pages = split_into_pages(prompt(self.episode), _PAGE_CHARACTERS)
        self.opening_image = self.episode.observation.image
        self.finished = threading.Event()
        self._started_episode = episode
        self._verdict: tuple[Result, str] | None = None
        self._grading_lock = threading.RLock()

    async def call(self, name: str, arguments: Json) -> Observation:
        if name not in _ADDED_TOOLS:
            observation = await super().call(name, arguments)
            return Observation(observation.text.replace(OVER, _OVER_FOR_MCP), observation.ok, image=observation.image)
        try:
            return await asyncio.to_thread(_ADDED_TOOLS[name], self, arguments)
        except ActionError as refusal:
            return Observation(str(refusal), ok=False)

    def end_turn(self, answer: str | None) -> str:
        """Take the client's answer. Return the user's next request if there is one, and otherwise the verdict."""
        with self._grading_lock:
            if self._verdict or not self._started_episode.has_next_turn:
                _, explanation = self.finish(answer)
                return explanation
            self._started_episode.next_turn(answer)
            self.pages = split_into_pages(prompt(self.episode), _PAGE_CHARACTERS)
            return f"The task goes on. Do this too, then call odyssey_finish again.\n\n{self.episode.instruction}"

    def finish(self, answer: str | None = None) -> tuple[Result, str]:
        """Grade the episode, and return the result with its explanation.

        The first verdict stands, so a client that has seen it cannot try again for a better one.
        """
        with self._grading_lock:
            if self._verdict is None:
                result = self._started_episode.finish(answer)
                self._verdict = (result, self._started_episode.explain())
            self.finished.set()
            return self._verdict


def serve(arguments: Namespace, options: Options) -> int:
    """Serve the episode until the client finishes or leaves, and return the exit status."""
    loopback = _listen(arguments.port) if arguments.http or arguments.port else None
    # Without HTTP the protocol runs on standard output, so nothing else may be printed there.
    verdict_stream = sys.stdout if loopback else sys.stderr
    with contextlib.redirect_stdout(sys.stderr):
        episode = StartedEpisode(catalog.find_task(arguments.task, options), replace(options, agent="mcp"))
    served = ServedEpisode(episode)
    server = server_for(served, INSTRUCTIONS)

    def grade_and_report() -> int:
        for number in _STOP_SIGNALS:
            signal.signal(number, signal.SIG_IGN)
        with contextlib.closing(episode):
            result, explanation = served.finish()
        with contextlib.redirect_stdout(verdict_stream), contextlib.suppress(BrokenPipeError):
            emit(arguments, result.to_json(), [explanation])
            sys.stdout.flush()
        return 0 if result.passed else 1

    def on_stop_signal(*_: object) -> NoReturn:
        os._exit(grade_and_report())  # the SDK's thread that reads standard input would hold up an ordinary exit

    for number in _STOP_SIGNALS:
        signal.signal(number, on_stop_signal)
    try:
        if loopback:
            _serve_over_http(server, served, loopback, as_json=arguments.json)
        else:
            asyncio.run(_serve_over_standard_streams(server))
    finally:
        # However the client leaves, the episode is graded as it stands.
        status = grade_and_report()
    return status


def _listen(port: int) -> Loopback:
    try:
        return Loopback(port)
    except OSError as error:
        raise OdysseyError(f"--port {port}: {os.strerror(error.errno or 0)}") from None


def _serve_over_http(server: Server[Any], served: ServedEpisode, loopback: Loopback, *, as_json: bool) -> None:
    with loopback.serving(server) as url:
        print(json.dumps({"url": url}) if as_json else url, flush=True)
        # A signal that another thread takes would not end a wait that has no timeout.
        while not served.finished.wait(_POLL_SECONDS):
            pass
        time.sleep(_SECONDS_TO_DELIVER_VERDICT)


async def _serve_over_standard_streams(server: Server[Any]) -> None:
    async with stdio_server() as (read_stream, write_stream):
        await server.run(read_stream, write_stream, server.create_initialization_options())
