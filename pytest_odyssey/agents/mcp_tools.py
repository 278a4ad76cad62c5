"""An episode's tools as an MCP server, on either major version of the official SDK."""

import base64
from typing import Any

from mcp import types
from mcp.server.lowlevel import Server

from pytest_odyssey import __version__
from pytest_odyssey.agents.wording import OVER, told
from pytest_odyssey.core.episode import Episode, ToolSchema
from pytest_odyssey.core.errors import EpisodeOver
from pytest_odyssey.core.observation import Observation
from pytest_odyssey.core.plain_data import Json

NAME = "odyssey"


class EpisodeTools:
    def __init__(self, episode: Episode) -> None:
        self.episode = episode
        self.schemas = list(episode.tools)

    async def call(self, name: str, arguments: Json) -> Observation:
        try:
            seen = await self.episode.acall(name, **arguments)
        except EpisodeOver:
            return Observation(OVER, ok=False)
        return Observation(told(seen), seen.ok, image=seen.image)


def server_for(tools: EpisodeTools, instructions: str | None = None) -> Server[Any]:
    """The SDK checks no arguments here, so a wrong call costs its step and gets the same message as any agent's."""
    listing = types.ListToolsResult.model_validate({"tools": [_listed(each) for each in tools.schemas]})

    async def list_tools(*_: object) -> types.ListToolsResult:
        return listing

    async def call_tool(_: object, asked: types.CallToolRequestParams) -> types.CallToolResult:
        return _result(await tools.call(asked.name, asked.arguments or {}))

    if not hasattr(Server, "call_tool"):
        return Server(
            NAME, version=__version__, instructions=instructions, on_list_tools=list_tools, on_call_tool=call_tool
        )

    wrapped: Any = types.ServerResult

    async def list_in_version_1(_: object) -> Any:
        return wrapped(listing)

    async def call_in_version_1(request: Any) -> Any:
        return wrapped(await call_tool(None, request.params))

    server: Any = Server(NAME, version=__version__, instructions=instructions)
    server.request_handlers |= {types.ListToolsRequest: list_in_version_1, types.CallToolRequest: call_in_version_1}
    return server  # type: ignore[no-any-return]


def _listed(tool: ToolSchema) -> Json:
    """MCP has no strict mode, and some clients check a call against `required`: what may be null may be left out."""
    properties = tool.parameters.get("properties", {})
    required = [name for name, each in properties.items() if {"type": "null"} not in each.get("anyOf", ())]
    return {"name": tool.name, "description": tool.description, "inputSchema": tool.parameters | {"required": required}}


def _result(seen: Observation) -> types.CallToolResult:
    """With no structured content: given that, Claude Code drops the text and the image."""
    content = [{"type": "text", "text": seen.text}]
    if seen.image:
        content.append({"type": "image", "data": base64.b64encode(seen.image).decode(), "mimeType": "image/png"})
    return types.CallToolResult.model_validate({"content": content, "isError": not seen.ok})
