"""Serves one packaged task from the container beside the agent's. Its command-line arguments are those of `serve`.

The agent reaches it over MCP alone, and is never told a verdict. Grading is asked for by creating a file, which only a
command inside this container can do.
"""

import asyncio
import contextlib
import hashlib
import json
import os
import secrets
import sys
import threading
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

import uvicorn
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

from pytest_odyssey import catalog
from pytest_odyssey.agents.mcp_tools import server_for
from pytest_odyssey.cli._mcp_server import INSTRUCTIONS, ServedEpisode, odyssey_finish
from pytest_odyssey.core import seed
from pytest_odyssey.core.errors import EpisodeOver, OdysseyError
from pytest_odyssey.core.observation import Observation
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.core.result import Result
from pytest_odyssey.core.task import Spec
from pytest_odyssey.runner.lifecycle import draw
from pytest_odyssey.runner.started_episode import StartedEpisode
from pytest_odyssey.runs.episodes import json_line
from pytest_odyssey.runs.withholding import shareable

VERDICT = Path(os.environ.get("ODYSSEY_VERDICT", "/verdict"))
ADDRESS = os.environ.get("ODYSSEY_LISTEN", "0.0.0.0:8000")

_GRADING_REQUEST = VERDICT / "asked"
"""Creating this file asks for the verdict. It is removed once the two files below are written."""
_RESULT = VERDICT / "result.json"
_REWARD = VERDICT / "reward.json"

_POLL_SECONDS = 0.1
_KEEP_ALIVE_SECONDS = 3600
_FINISH_DESCRIPTION = "End the task, with the answer if one was asked for. No call can follow."


class _SidecarEpisode(ServedEpisode):
    """This episode hides its verdict from the agent. Given the token, it plays the oracle (the reference solution)."""

    def __init__(self, episode: StartedEpisode, spec: Spec, oracle_token_hash: str) -> None:
        super().__init__(episode)
        self._spec = spec
        self._oracle_token_hash = oracle_token_hash
        for index, schema in enumerate(self.schemas):
            if schema.name == odyssey_finish.name:  # its usual description promises the verdict
                self.schemas[index] = replace(schema, description=_FINISH_DESCRIPTION)

    async def call(self, name: str, arguments: Json) -> Observation:
        if name == "odyssey_oracle" and self._is_oracle_token(arguments.get("token")):
            return await asyncio.to_thread(self._play_oracle)
        return await super().call(name, arguments)

    def finish(self, answer: str | None = None) -> tuple[Result, str]:
        result, _explanation = super().finish(answer)
        return result, "Your work has been handed in."

    def _is_oracle_token(self, token: object) -> bool:
        token_hash = hashlib.sha256(str(token).encode(errors="replace")).hexdigest()
        return secrets.compare_digest(token_hash, self._oracle_token_hash)

    def _play_oracle(self) -> Observation:
        if "oracle" not in self._spec.privileged:
            return Observation("This task has no oracle.", ok=False)
        answer = None
        with contextlib.suppress(EpisodeOver):
            answer = self._spec.privileged["oracle"](self.episode)
        _, receipt = self.finish(answer)
        return Observation(receipt)


def serve(task_id: str, task_digest: str, oracle_token_hash: str) -> None:
    """Serve the task until the container is stopped. Raises OdysseyError if it does not have the packaged digest."""
    options = Options.read({"agent": "harbor", "seed": seed.from_environment()}, lambda _: seed.VARIABLE)
    task = catalog.find_task(task_id, options)
    spec = draw(task, 1)
    if seed.keyed(spec.digest, task.seed) != task_digest:
        raise OdysseyError(
            f"{task_id} is not the task that was packaged: give the same {seed.VARIABLE}, and build the image from "
            "the same package"
        )
    episode = _SidecarEpisode(StartedEpisode(task, options), spec, oracle_token_hash)
    server = server_for(episode, INSTRUCTIONS)

    VERDICT.mkdir(parents=True, exist_ok=True)
    threading.Thread(target=_grade_when_asked, args=[episode], daemon=True).start()
    _serve_over_http(server)


def _serve_over_http(server: Server[Any]) -> None:
    async def asgi_app(scope: Any, receive: Any, send: Any) -> None:
        if scope["method"] != "POST":  # 405 tells an MCP client that there is no stream of notifications
            await send({"type": "http.response.start", "status": 405, "headers": [(b"allow", b"POST")]})
            await send({"type": "http.response.body"})
            return
        sessions = StreamableHTTPSessionManager(server, json_response=True, stateless=True)
        async with sessions.run():
            await sessions.handle_request(scope, receive, send)

    host, _, port = ADDRESS.rpartition(":")
    uvicorn.run(
        asgi_app,
        host=host,
        port=int(port),
        interface="asgi3",
        lifespan="off",
        ws="none",
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        access_log=False,
    )


def _grade_when_asked(episode: _SidecarEpisode) -> None:
    while not _GRADING_REQUEST.exists():
        time.sleep(_POLL_SECONDS)
    try:
        result, _ = episode.finish()
        _RESULT.write_bytes(json_line(shareable(result).to_json()))
        if result.outcome != "error":  # with no reward file, the Harbor harness counts an error, not a failure
            _REWARD.write_text(json.dumps({"reward": float(result.passed), "partial_reward": result.reward}))
    finally:
        _GRADING_REQUEST.unlink()


if __name__ == "__main__":
    try:
        serve(*sys.argv[1:])
    except OdysseyError as mistake:
        sys.exit(str(mistake))
