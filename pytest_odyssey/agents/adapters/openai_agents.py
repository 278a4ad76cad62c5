"""For the OpenAI Agents SDK."""

import copy
from typing import Any

from agents import FunctionTool, ModelSettings, RunConfig, RunHooks
from agents.models import get_default_model
from agents.run_config import CallModelData, ModelInputData, ToolErrorFormatterArgs, ToolExecutionConfig

from pytest_odyssey.agents.adapters.last_word import LastWord
from pytest_odyssey.agents.wording import data_url, read_arguments, told, unreadable
from pytest_odyssey.core.episode import Episode, ToolSchema
from pytest_odyssey.core.errors import EpisodeOver
from pytest_odyssey.core.plain_data import Json


class _Bridge(RunHooks[Any]):
    def __init__(self, episode: Episode, vision: bool) -> None:
        self._episode = episode
        self._last_word = LastWord(episode)
        self._images: list[bytes] = []
        self._requests: dict[int, Json] = {}
        """The latest of each agent's."""
        self.config = RunConfig(
            model_settings=ModelSettings(preserve_raw_usage=True),  # only that has a cost that the provider states
            tool_execution=ToolExecutionConfig(max_function_tool_concurrency=1),
            tool_not_found_behavior="return_error_to_model",
            tool_error_formatter=self.answer_invented_tool,
            call_model_input_filter=self.show_images if vision else None,
        )

    def tool(self, schema: ToolSchema) -> FunctionTool:
        async def invoke(_: object, written: str) -> str:
            return await self._call(schema.name, written)

        return FunctionTool(schema.name, schema.description, copy.deepcopy(schema.parameters), invoke)

    async def on_llm_start(self, context: Any, agent: Any, system_prompt: str | None, input_items: list[Any]) -> None:
        self._last_word.before_model_call()
        model = self.config.model or agent.model or get_default_model()
        functions = [tool for tool in agent.tools if isinstance(tool, FunctionTool)]
        self._requests[id(agent)] = {
            "model": model if isinstance(model, str) else getattr(model, "model", None),
            "instructions": system_prompt,
            "tools": [ToolSchema(tool.name, tool.description, tool.params_json_schema) for tool in functions],
            "input": list(input_items),
        }

    async def on_llm_end(self, context: Any, agent: Any, response: Any) -> None:
        self._images.clear()
        said = {"output": response.output, "usage": response.raw_usage or response.usage}
        self._episode.add_model_call(said, self._requests.get(id(agent)))

    async def answer_invented_tool(self, error: ToolErrorFormatterArgs[Any]) -> str | None:
        """It costs a step, as it does any agent."""
        return await self._call(error.tool_name, "") if error.kind == "tool_not_found" else None

    def show_images(self, call: CallModelData[Any]) -> ModelInputData:
        """As the user's message: on chat completions, the SDK drops an image that a tool returns."""
        pictures = [{"type": "input_image", "image_url": data_url(each), "detail": "auto"} for each in self._images]
        shown: list[Any] = [{"role": "user", "content": pictures}] if pictures else []
        return ModelInputData([*call.model_data.input, *shown], call.model_data.instructions)

    async def _call(self, name: str, written: str) -> str:
        try:
            arguments, complaint = read_arguments(written), ""
        except ValueError as error:
            arguments, complaint = unreadable(written), f"{error}\n"
        try:
            seen = await self._episode.acall(name, **arguments)
        except EpisodeOver:
            self._last_word.forfeit()
            raise
        self._images += [seen.image] if seen.image else []
        return complaint + told(seen)


def adapt(episode: Episode, vision: bool) -> tuple[list[Any], dict[str, Any]]:
    bridge = _Bridge(episode, vision)
    # The episode's budget is what should end a run. This leaves room for turns spent on the agent's own tools.
    options = {"max_turns": 4 * episode.max_steps + 10, "hooks": bridge, "run_config": bridge.config}
    return [bridge.tool(schema) for schema in episode.tools], options
