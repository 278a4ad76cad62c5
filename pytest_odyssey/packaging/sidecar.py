"""The container that holds a packaged task's world. Its arguments are those of `serve`.

The agent reaches it over MCP alone, and is never told a verdict. Grading is asked for through a file, which only a
command inside this container can write.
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
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

from pytest_odyssey import catalog
from pytest_odyssey.agents.mcp_tools import server_for
from pytest_odyssey.cli._mcp_server import INSTRUCTIONS, Served, odyssey_finish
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

_ASKED, _RESULT, _REWARD = VERDICT / "asked", VERDICT / "result.json", VERDICT / "reward.json"
_PAUSE_SECONDS = 0.1
_FINISH = "End the task, with the answer if one was asked for. No call can follow."


class _World(Served):
    def __init__(self, episode: StartedEpisode, spec: Spec, oracle_digest: str) -> None:
        super().__init__(episode)
        self._spec, self._oracle_digest = spec, oracle_digest
        self.schemas = [
            replace(schema, description=_FINISH) if schema.name == odyssey_finish.name else schema
            for schema in self.schemas
        ]

    async def call(self, name: str, arguments: Json) -> Observation:
        token = hashlib.sha256(str(arguments.get("token")).encode(errors="replace")).hexdigest()
        if name == "odyssey_oracle" and secrets.compare_digest(token, self._oracle_digest):
            return await asyncio.to_thread(self._play_oracle)
        return await super().call(name, arguments)

    def finish(self, answer: str | None = None) -> tuple[Result, str]:
        return super().finish(answer)[0], "Your work has been handed in."

    def _play_oracle(self) -> Observation:
        if "oracle" not in self._spec.privileged:
            return Observation("This task has no oracle.", ok=False)
        answer = None
        with contextlib.suppress(EpisodeOver):
            answer = self._spec.privileged["oracle"](self.episode)
        return Observation(self.finish(answer)[1])


def serve(task_id: str, expected: str, oracle_digest: str) -> None:
    options = Options.read({"agent": "harbor", "seed": seed.from_environment()}, lambda _: seed.VARIABLE)
    task = catalog.find_task(task_id, options)
    spec = draw(task, 1)
    if seed.keyed(spec.digest, task.seed) != expected:
        raise OdysseyError(
            f"{task_id} is not the task that was packaged: give the same {seed.VARIABLE}, and build the image from "
            "the same package"
        )
    world = _World(StartedEpisode(task, options), spec, oracle_digest)
    server = server_for(world, INSTRUCTIONS)

    async def answer(scope: Any, receive: Any, send: Any) -> None:
        if scope["method"] != "POST":  # 405 tells a client that there is no stream of notices
            await send({"type": "http.response.start", "status": 405, "headers": [(b"allow", b"POST")]})
            await send({"type": "http.response.body"})
            return
        sessions = StreamableHTTPSessionManager(server, json_response=True, stateless=True)
        async with sessions.run():
            await sessions.handle_request(scope, receive, send)

    VERDICT.mkdir(parents=True, exist_ok=True)
    threading.Thread(target=_grade_when_asked, args=[world], daemon=True).start()
    host, _, port = ADDRESS.rpartition(":")
    settings: Json = {"interface": "asgi3", "lifespan": "off", "ws": "none", "timeout_keep_alive": 3600}
    uvicorn.run(answer, host=host, port=int(port), access_log=False, **settings)


def _grade_when_asked(world: _World) -> None:
    while not _ASKED.exists():
        time.sleep(_PAUSE_SECONDS)
    try:
        result, _ = world.finish()
        _RESULT.write_bytes(json_line(shareable(result).to_json()))
        if result.outcome != "error":  # with no reward, Harbor counts an error, and not a failure of the agent's
            _REWARD.write_text(json.dumps({"reward": float(result.passed), "partial_reward": result.reward}))
    finally:
        _ASKED.unlink()


if __name__ == "__main__":
    try:
        serve(*sys.argv[1:])
    except OdysseyError as mistake:
        sys.exit(str(mistake))
