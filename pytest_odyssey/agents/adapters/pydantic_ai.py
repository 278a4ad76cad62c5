"""This adapter gives an episode's tools to Pydantic AI, and records its model calls."""

import copy
from typing import Any

from pydantic_ai import BinaryContent, ModelResponse, RunContext, Tool, ToolReturn, UsageLimits
from pydantic_ai.capabilities import AbstractCapability
from pydantic_ai.models import ModelRequestContext

from pytest_odyssey.agents.adapters.model_calls import ModelCallGate, max_model_calls
from pytest_odyssey.agents.wording import result_text
from pytest_odyssey.core.episode import Episode, ToolSchema
from pytest_odyssey.core.errors import EpisodeOver


def adapt(episode: Episode, *, vision: bool) -> tuple[list[Any], dict[str, Any]]:
    capability = _EpisodeCapability(episode, vision=vision)
    tools = [capability.tool(schema) for schema in episode.tools]
    options = {
        "capabilities": [capability],
        "usage_limits": UsageLimits(request_limit=max_model_calls(episode)),
        "retries": {"tools": episode.max_steps},  # so that wrong calls do not end the run before the step budget does
    }
    return tools, options


class _EpisodeCapability(AbstractCapability[Any]):
    """This records each model call as it is made, since a run that raises has no result to read the usage from."""

    def __init__(self, episode: Episode, *, vision: bool) -> None:
        self._episode = episode
        self._vision = vision
        self._gate = ModelCallGate(episode)

    def tool(self, schema: ToolSchema) -> Tool[Any]:
        async def call(**arguments: Any) -> str | ToolReturn:
            try:
                observation = await self._episode.acall(schema.name, **arguments)
            except EpisodeOver:
                self._gate.close()
                raise
            text = result_text(observation)
            if observation.image and self._vision:
                return ToolReturn(text, content=[BinaryContent(observation.image, media_type="image/png")])
            return text

        parameters = copy.deepcopy(schema.parameters)
        return Tool.from_schema(call, schema.name, schema.description, parameters, sequential=True)

    async def before_model_request(
        self, ctx: RunContext[Any], request_context: ModelRequestContext
    ) -> ModelRequestContext:
        self._gate.before_model_call()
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
