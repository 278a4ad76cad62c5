"""This adapter gives an episode's tools to LangChain and LangGraph, and records their model calls."""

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

from pytest_odyssey.agents.adapters.model_calls import ModelCallGate
from pytest_odyssey.agents.wording import result_text
from pytest_odyssey.core.episode import Episode
from pytest_odyssey.core.errors import EpisodeOver
from pytest_odyssey.core.plain_data import Json

_SECONDS_TO_START = 2.0
"""How long a tool call waits for an earlier one that has not started."""

_CallId = str | None


def adapt(episode: Episode, *, vision: bool) -> tuple[list[Any], dict[str, Any]]:
    callbacks = _EpisodeCallbacks(episode, vision=vision)
    tools = []
    for schema in episode.tools:
        tool = _OrderedTool(
            name=schema.name,
            description=schema.description,
            args_schema=copy.deepcopy(schema.parameters),
            handle_tool_error=True,
        )
        tool._episode_callbacks = callbacks
        tools.append(tool)
    # The episode's budget is what should end a run. This leaves room for a graph that runs many nodes per step.
    recursion_limit = 10 * episode.max_steps + 25
    return tools, {"callbacks": [callbacks], "recursion_limit": recursion_limit}


class _CallOrder:
    """This makes tool calls run in the order in which the model wrote them. LangGraph starts them all at once."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._queues: dict[_CallId, list[_CallId]] = {}
        """For each call, the calls of its reply that are still to be made. The calls of a reply share one list."""
        self._running = 0

    def expect(self, call_ids: list[_CallId]) -> None:
        """Note the calls of one reply."""
        with self._changed:
            for call_id in call_ids:
                self._queues[call_id] = call_ids

    def wait_for_turn(self, call_id: _CallId) -> None:
        with self._changed:
            queue = self._queues.get(call_id, [])
            while call_id in queue and queue[0] != call_id:
                awaited = queue[0]
                timed_out = not self._changed.wait(_SECONDS_TO_START)
                is_still_first = bool(queue) and queue[0] == awaited
                # A call that never starts, as when a guardrail has refused it, must not hold up the rest.
                if timed_out and is_still_first and self._running == 0:
                    queue.pop(0)
                    self._changed.notify_all()
            self._running += 1

    def finish(self, call_id: _CallId) -> None:
        with self._changed:
            self._running -= 1
            queue = self._queues.get(call_id, [])
            if call_id in queue:
                queue.remove(call_id)
            self._changed.notify_all()


class _EpisodeCallbacks(BaseCallbackHandler):
    """This handler records each model call in the episode, and makes the tool calls."""

    run_inline = True
    raise_error = True

    def __init__(self, episode: Episode, *, vision: bool) -> None:
        self.order = _CallOrder()
        self._episode = episode
        self._vision = vision
        self._gate = ModelCallGate(episode)
        self._tool_names = {tool.name for tool in episode.tools}
        self._requests: dict[UUID, Json] = {}

    def on_llm_start(self, serialized: Any, prompts: list[str], *, run_id: UUID, **kwargs: Any) -> None:
        self._note_request(run_id, prompts, kwargs)

    def on_chat_model_start(
        self, serialized: Any, messages: list[list[BaseMessage]], *, run_id: UUID, **kwargs: Any
    ) -> None:
        conversation = messages[0]  # there is only one: even in a batch, LangChain reports each separately
        self._note_request(run_id, [_as_sent(message) for message in conversation], kwargs)

    def on_llm_end(self, response: LLMResult, *, run_id: UUID, **_: Any) -> None:
        request = self._requests.pop(run_id, None)
        for choices in response.generations:
            if not choices:
                continue
            choice = choices[0]
            message = getattr(choice, "message", None)  # a model that is not a chat model gives only text
            self._episode.add_model_call(message or {"content": choice.text}, request)
            calls = getattr(message, "tool_calls", ())
            self.order.expect([call["id"] for call in calls if call["name"] in self._tool_names])

    def _note_request(self, run_id: UUID, messages: list[Any], kwargs: dict[str, Any]) -> None:
        self._gate.before_model_call()
        parameters = kwargs.get("invocation_params") or {}
        request = {name: parameters[name] for name in ("model", "tools") if name in parameters}
        request["messages"] = messages
        self._requests[run_id] = request

    def call_tool(self, name: str, arguments: dict[str, Any]) -> str | list[dict[str, str]]:
        """Make a step, and return its observation as the content of a tool message."""
        try:
            observation = self._episode.call(name, **arguments)
        except EpisodeOver:
            self._gate.close()
            raise
        text = result_text(observation)
        if not observation.ok:
            raise ToolException(text)
        if observation.image and self._vision:
            data = base64.b64encode(observation.image).decode()
            return [{"type": "text", "text": text}, {"type": "image", "base64": data, "mime_type": "image/png"}]
        return text


def _as_sent(message: BaseMessage) -> Json:
    """Return a message without what LangChain notes on it for itself."""
    sent: Json = {"role": message.type, "content": message.content}
    if calls := getattr(message, "tool_calls", None):
        sent["tool_calls"] = calls
    return sent


class _OrderedTool(BaseTool):
    """This is one of the episode's tools. A call of it first waits for those that the model wrote before it."""

    _episode_callbacks: _EpisodeCallbacks = PrivateAttr()

    def _run(self, /, **arguments: Any) -> Any:
        return self._episode_callbacks.call_tool(self.name, arguments)

    def run(self, *args: Any, tool_call_id: str | None = None, **kwargs: Any) -> Any:
        order = self._episode_callbacks.order
        order.wait_for_turn(tool_call_id)
        try:
            return super().run(*args, tool_call_id=tool_call_id, **kwargs)
        finally:
            order.finish(tool_call_id)

    async def arun(self, *args: Any, tool_call_id: str | None = None, **kwargs: Any) -> Any:
        order = self._episode_callbacks.order
        # It waits on a thread of its own: in the loop's pool, the calls that wait could crowd out the one they await.
        executor = ThreadPoolExecutor(max_workers=1)
        turn = executor.submit(order.wait_for_turn, tool_call_id)
        try:
            await asyncio.shield(asyncio.wrap_future(turn))
            return await super().arun(*args, tool_call_id=tool_call_id, **kwargs)
        finally:
            turn.add_done_callback(lambda _: order.finish(tool_call_id))  # even if we were cancelled while waiting
            executor.shutdown(wait=False)
