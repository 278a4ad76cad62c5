"""This module presents an episode's tools as an MCP server, on either major version of the official SDK."""

import base64
from typing import Any

from mcp import types
from mcp.server.lowlevel import Server

from pytest_odyssey import __version__
from pytest_odyssey.agents.wording import OVER, is_optional, result_text
from pytest_odyssey.core.episode import Episode, ToolSchema
from pytest_odyssey.core.errors import EpisodeOver
from pytest_odyssey.core.observation import Observation
from pytest_odyssey.core.plain_data import Json

SERVER_NAME = "odyssey"


class EpisodeTools:
    """These are the tools that an MCP server lists, and the way to call them."""

    def __init__(self, episode: Episode) -> None:
        self.episode = episode
        self.schemas = list(episode.tools)

    async def call(self, name: str, arguments: Json) -> Observation:
        """Make a step. An MCP client cannot see `done`, so the text says when the episode is over."""
        try:
            observation = await self.episode.acall(name, **arguments)
        except EpisodeOver:
            return Observation(OVER, ok=False)
        return Observation(result_text(observation), observation.ok, image=observation.image)


def server_for(tools: EpisodeTools, instructions: str | None = None) -> Server[Any]:
    """Return an MCP server for the tools.

    The SDK is not asked to check arguments, so a wrong call costs its step and gets the same message as any agent's.
    """
    listing = types.ListToolsResult.model_validate({"tools": [_as_mcp_tool(schema) for schema in tools.schemas]})

    async def list_tools(*_: object) -> types.ListToolsResult:
        return listing

    async def call_tool(_context: object, call: types.CallToolRequestParams) -> types.CallToolResult:
        observation = await tools.call(call.name, call.arguments or {})
        return _as_mcp_result(observation)

    is_version_1 = hasattr(Server, "call_tool")
    if is_version_1:
        return _version_1_server(instructions, list_tools, call_tool)
    return Server(
        SERVER_NAME, version=__version__, instructions=instructions, on_list_tools=list_tools, on_call_tool=call_tool
    )


def _version_1_server(instructions: str | None, list_tools: Any, call_tool: Any) -> Server[Any]:
    """Version 1 of the SDK keeps its handlers by the type of request, and wants each result wrapped."""
    wrap: Any = types.ServerResult

    async def on_list_tools(_request: object) -> Any:
        return wrap(await list_tools())

    async def on_call_tool(request: Any) -> Any:
        return wrap(await call_tool(None, request.params))

    server: Any = Server(SERVER_NAME, version=__version__, instructions=instructions)
    server.request_handlers[types.ListToolsRequest] = on_list_tools
    server.request_handlers[types.CallToolRequest] = on_call_tool
    return server  # type: ignore[no-any-return]


def _as_mcp_tool(tool: ToolSchema) -> Json:
    # Our schemas are strict: they require every argument, and let optional ones be null. MCP has no strict mode, and
    # some clients check a call against `required`, so here `required` leaves the optional ones out.
    properties = tool.parameters.get("properties", {})
    required = [name for name, schema in properties.items() if not is_optional(schema)]
    return {"name": tool.name, "description": tool.description, "inputSchema": tool.parameters | {"required": required}}


def _as_mcp_result(observation: Observation) -> types.CallToolResult:
    # There is no structured content: given any, Claude Code drops the text and the image.
    content = [{"type": "text", "text": observation.text}]
    if observation.image:
        data = base64.b64encode(observation.image).decode()
        content.append({"type": "image", "data": data, "mimeType": "image/png"})
    return types.CallToolResult.model_validate({"content": content, "isError": not observation.ok})
