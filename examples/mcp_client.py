"""A program that knows nothing of pytest-odyssey but the MCP address. It needs version 2 of the `mcp` package.

pytest task_suites/neo --agent "exec:python examples/mcp_client.py MODEL"
"""

import asyncio
import json
import os
import sys
from pathlib import Path

import openai
from mcp import Client


async def main(model):
    messages = [{"role": "user", "content": sys.stdin.read()}]
    async with Client(os.environ["ODYSSEY_MCP_URL"]) as mcp, openai.AsyncOpenAI() as client:
        listed = (await mcp.list_tools()).tools
        functions = [{"name": t.name, "description": t.description, "parameters": t.input_schema} for t in listed]
        tools = [{"type": "function", "function": function} for function in functions]
        request = {"model": model, "tools": tools, "messages": messages}
        for _ in range(60):
            reply = await client.chat.completions.create(**request)
            with Path(os.environ["ODYSSEY_USAGE_FILE"]).open("a") as file:
                print(json.dumps({"request": request, "response": reply.to_dict()}), file=file)
            message = reply.choices[0].message
            messages.append(message.to_dict())
            if not message.tool_calls:
                print(message.content)
                break
            for call in message.tool_calls:
                result = await mcp.call_tool(call.function.name, json.loads(call.function.arguments))
                messages.append({"role": "tool", "tool_call_id": call.id, "content": result.content[0].text})


asyncio.run(main(sys.argv[1]))
