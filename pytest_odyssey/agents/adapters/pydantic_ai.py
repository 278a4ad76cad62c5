"""For Pydantic AI."""

import copy
from typing import Any

from pydantic_ai import BinaryContent, ModelResponse, RunContext, Tool, ToolReturn, UsageLimits
from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.models import ModelRequestContext

from pytest_odyssey.agents.adapters.last_word import LastWord
from pytest_odyssey.agents.wording import told
from pytest_odyssey.core.episode import Episode, ToolSchema
from pytest_odyssey.core.errors import EpisodeOver


class _Bridge(AbstractCapability[Any]):
    """It counts each call as it is made, since a run that raises has no result to read the usage from."""

    def __init__(self, episode: Episode, vision: bool) -> None:
        self._episode, self._vision = episode, vision
        self._last_word = LastWord(episode)

    def tool(self, schema: ToolSchema) -> Tool[Any]:
        async def call(**arguments: Any) -> str | ToolReturn:
            try:
                seen = await self._episode.acall(schema.name, **arguments)
            except EpisodeOver:
                self._last_word.forfeit()
                raise
            if seen.image and self._vision:
                return ToolReturn(told(seen), content=[BinaryContent(seen.image, media_type="image/png")])
            return told(seen)

        parameters = copy.deepcopy(schema.parameters)
        return Tool.from_schema(call, schema.name, schema.description, parameters, sequential=True)

    async def before_model_request(
        self, ctx: RunContext[Any], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        self._last_word.before_model_call()
        return request_context

    async def after_model_request(
        self, ctx: RunContext[Any], *, request_context: ModelRequestContext, response: ModelResponse
    ) -> ModelResponse:
        messages = request_context.messages
        tools = request_context.model_request_parameters.function_tools
        request = {
            "model": request_context.model.model_name,
            "instructions": getattr(messages[-1], "instructions", None),
            "tools": [ToolSchema(tool.name, tool.description or "", tool.parameters_json_schema) for tool in tools],
            "messages": [{"role": message.kind, "content": message.parts} for message in messages],
        }
        self._episode.add_model_call(response, request)
        return response


def adapt(episode: Episode, vision: bool) -> tuple[list[Any], dict[str, Any]]:
    bridge = _Bridge(episode, vision)
    # The episode's budget is what should end a run. This leaves room for turns spent on the agent's own tools.
    limits = UsageLimits(request_limit=4 * episode.max_steps + 10)
    options = {"capabilities": [bridge], "usage_limits": limits, "retries": {"tools": episode.max_steps}}
    return [bridge.tool(schema) for schema in episode.tools], options
