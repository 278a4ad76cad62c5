"""For LangChain and LangGraph."""

import asyncio
import base64
import copy
import threading
from concurrent.futures import ThreadPoolExecutor
from typing import Any
from uuid import UUID

from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import BaseMessage
from langchain_core.outputs import LLMResult
from langchain_core.tools import BaseTool, ToolException
from pydantic import PrivateAttr

from pytest_odyssey.agents.adapters.last_word import LastWord
from pytest_odyssey.agents.wording import told
from pytest_odyssey.core.episode import Episode
from pytest_odyssey.core.errors import EpisodeOver
from pytest_odyssey.core.plain_data import Json

_SECONDS_TO_SHOW_UP = 2.0


class _Order:
    """LangGraph starts the calls of one reply all at once. Here each waits for those that the model put before it."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._replies: dict[str | None, list[str | None]] = {}
        """By a call's id, the calls of its reply that are still to be made."""
        self._running = 0

    def expect(self, calls: list[str | None]) -> None:
        with self._changed:
            self._replies |= dict.fromkeys(calls, calls)

    def enter(self, call: str | None) -> None:
        with self._changed:
            waiting = self._replies.get(call, [])
            while call in waiting[1:] and waiting[0] != call:
                first = waiting[0]
                # One that never comes, as when a guardrail has refused it, must not hold up the rest.
                if not self._changed.wait(_SECONDS_TO_SHOW_UP) and not self._running and waiting[:1] == [first]:
                    del waiting[0]
                    self._changed.notify_all()
            self._running += 1

    def leave(self, call: str | None) -> None:
        with self._changed:
            self._running -= 1
            if call in (waiting := self._replies.get(call, [])):
                waiting.remove(call)
            self._changed.notify_all()


class _Bridge(BaseCallbackHandler):
    run_inline = True
    raise_error = True

    def __init__(self, episode: Episode, vision: bool) -> None:
        self.order = _Order()
        self._episode, self._vision = episode, vision
        self._last_word = LastWord(episode)
        self._names = {tool.name for tool in episode.tools}
        self._requests: dict[UUID, Json] = {}

    def on_llm_start(self, serialized: Any, prompts: list[str], *, run_id: UUID, **more: Any) -> None:
        self._begin(run_id, prompts, more.get("invocation_params") or {})

    def on_chat_model_start(
        self, serialized: Any, messages: list[list[BaseMessage]], *, run_id: UUID, **more: Any
    ) -> None:
        self._begin(run_id, [_as_sent(message) for message in messages[0]], more.get("invocation_params") or {})

    def on_llm_end(self, response: LLMResult, *, run_id: UUID, **_: Any) -> None:
        request = self._requests.pop(run_id, None)
        for choices in filter(None, response.generations):
            message = getattr(choices[0], "message", None)
            self._episode.add_model_call(message or {"content": choices[0].text}, request)
            calls = getattr(message, "tool_calls", ())
            self.order.expect([call["id"] for call in calls if call["name"] in self._names])

    def _begin(self, run_id: UUID, messages: list[Any], parameters: Json) -> None:
        self._last_word.before_model_call()
        named = {name: parameters[name] for name in ("model", "tools") if name in parameters}
        self._requests[run_id] = named | {"messages": messages}

    def call(self, name: str, arguments: dict[str, Any]) -> str | list[dict[str, str]]:
        try:
            seen = self._episode.call(name, **arguments)
        except EpisodeOver:
            self._last_word.forfeit()
            raise
        if not seen.ok:
            raise ToolException(told(seen))
        if not (seen.image and self._vision):
            return told(seen)
        image = {"type": "image", "base64": base64.b64encode(seen.image).decode(), "mime_type": "image/png"}
        return [{"type": "text", "text": told(seen)}, image]


def _as_sent(message: BaseMessage) -> Json:
    """Without what LangChain notes on a message for itself."""
    sent: Json = {"role": message.type, "content": message.content}
    if calls := getattr(message, "tool_calls", None):
        sent["tool_calls"] = calls
    return sent


class _Tool(BaseTool):
    _bridge: _Bridge = PrivateAttr()

    def _run(self, /, **arguments: Any) -> Any:
        return self._bridge.call(self.name, arguments)

    def run(self, *given: Any, tool_call_id: str | None = None, **named: Any) -> Any:
        self._bridge.order.enter(tool_call_id)
        try:
            return super().run(*given, tool_call_id=tool_call_id, **named)
        finally:
            self._bridge.order.leave(tool_call_id)

    async def arun(self, *given: Any, tool_call_id: str | None = None, **named: Any) -> Any:
        # On a thread of its own: in the loop's pool, the calls that wait could crowd out the one they wait for.
        thread = ThreadPoolExecutor(1)
        entered = thread.submit(self._bridge.order.enter, tool_call_id)
        try:
            await asyncio.shield(asyncio.wrap_future(entered))
            return await super().arun(*given, tool_call_id=tool_call_id, **named)
        finally:
            entered.add_done_callback(lambda _: self._bridge.order.leave(tool_call_id))
            thread.shutdown(wait=False)


def adapt(episode: Episode, vision: bool) -> tuple[list[Any], dict[str, Any]]:
    bridge = _Bridge(episode, vision)
    tools = []
    for schema in episode.tools:
        parameters = copy.deepcopy(schema.parameters)
        tool = _Tool(name=schema.name, description=schema.description, args_schema=parameters, handle_tool_error=True)
        tool._bridge = bridge
        tools.append(tool)
    # The episode's budget is what should end a run. This leaves room for a graph with several nodes to a step.
    return tools, {"callbacks": [bridge], "recursion_limit": 10 * episode.max_steps + 25}
