"""This adapter gives an episode's tools to the OpenAI Agents SDK, and records its model calls."""

import copy
from typing import Any

from agents import FunctionTool, ModelSettings, RunConfig, RunHooks
from agents.models import get_default_model
from agents.run_config import CallModelData, ModelInputData, ToolErrorFormatterArgs, ToolExecutionConfig

from pytest_odyssey.agents.adapters.model_calls import ModelCallGate, max_model_calls
from pytest_odyssey.agents.wording import data_url, read_arguments, result_text, unreadable_arguments
from pytest_odyssey.core.episode import Episode, ToolSchema
from pytest_odyssey.core.errors import EpisodeOver
from pytest_odyssey.core.plain_data import Json


def adapt(episode: Episode, *, vision: bool) -> tuple[list[Any], dict[str, Any]]:
    hooks = _EpisodeHooks(episode, vision=vision)
    tools = [hooks.tool(schema) for schema in episode.tools]
    return tools, {"max_turns": max_model_calls(episode), "hooks": hooks, "run_config": hooks.config}


class _EpisodeHooks(RunHooks[Any]):
    """These hooks record each model call in the episode, and make the tool calls."""

    def __init__(self, episode: Episode, *, vision: bool) -> None:
        self._episode = episode
        self._gate = ModelCallGate(episode)
        self._new_images: list[bytes] = []
        """The images that tools have returned since the last model call."""
        self._requests: dict[int, Json] = {}
        """Each agent's latest request, by the agent's `id`."""
        self.config = RunConfig(
            model_settings=ModelSettings(preserve_raw_usage=True),  # only the raw usage has the provider's own cost
            tool_execution=ToolExecutionConfig(max_function_tool_concurrency=1),
            tool_not_found_behavior="return_error_to_model",
            tool_error_formatter=self._answer_invented_tool,
            call_model_input_filter=self._add_images if vision else None,
        )

    def tool(self, schema: ToolSchema) -> FunctionTool:
        async def invoke(_context: object, arguments_json: str) -> str:
            return await self._call_tool(schema.name, arguments_json)

        return FunctionTool(schema.name, schema.description, copy.deepcopy(schema.parameters), invoke)

    async def on_llm_start(self, context: Any, agent: Any, system_prompt: str | None, input_items: list[Any]) -> None:
        self._gate.before_model_call()
        model = self.config.model or agent.model or get_default_model()
        functions = [tool for tool in agent.tools if isinstance(tool, FunctionTool)]
        self._requests[id(agent)] = {
            "model": model if isinstance(model, str) else getattr(model, "model", None),
            "instructions": system_prompt,
            "tools": [ToolSchema(tool.name, tool.description, tool.params_json_schema) for tool in functions],
            "input": list(input_items),
        }

    async def on_llm_end(self, context: Any, agent: Any, response: Any) -> None:
        self._new_images.clear()
        reply = {"output": response.output, "usage": response.raw_usage or response.usage}
        self._episode.add_model_call(reply, self._requests.get(id(agent)))

    async def _answer_invented_tool(self, error: ToolErrorFormatterArgs[Any]) -> str | None:
        """Pass a call of a tool that does not exist on to the episode, so that it costs a step as for any agent."""
        if error.kind != "tool_not_found":
            return None
        return await self._call_tool(error.tool_name, "")

    def _add_images(self, call: CallModelData[Any]) -> ModelInputData:
        """Add the new images as a user's message. On chat completions, the SDK drops an image that a tool returns."""
        items: list[Any] = list(call.model_data.input)
        if self._new_images:
            content = [
                {"type": "input_image", "image_url": data_url(image), "detail": "auto"} for image in self._new_images
            ]
            items.append({"role": "user", "content": content})
        return ModelInputData(items, call.model_data.instructions)

    async def _call_tool(self, name: str, arguments_json: str) -> str:
        complaint = ""
        try:
            arguments = read_arguments(arguments_json)
        except ValueError as error:
            arguments = unreadable_arguments(arguments_json)
            complaint = f"{error}\n"
        try:
            observation = await self._episode.acall(name, **arguments)
        except EpisodeOver:
            self._gate.close()
            raise
        if observation.image:
            self._new_images.append(observation.image)
        return complaint + result_text(observation)
