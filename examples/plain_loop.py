"""The least that makes an agent, on chat completions. For OpenAI's own current models, see with_responses.py.

pytest task_suites/neo --agent examples/plain_loop.py:run --agent-arg model=MODEL
"""

import json

from openai import OpenAI


def run(episode, model):
    tools = [{"type": "function", "function": {**vars(tool), "strict": True}} for tool in episode.tools]
    messages = [{"role": "user", "content": f"{episode.context}\n\n{episode.instruction}\n\n{episode.observation}"}]
    request = {"model": model, "tools": tools, "messages": messages}
    with OpenAI() as client:
        while not episode.observation.done:
            reply = client.chat.completions.create(**request)
            episode.add_model_call(reply, request)
            message = reply.choices[0].message
            if not message.tool_calls:
                return message.content
            messages.append(message)
            for call in message.tool_calls:
                seen = episode.call(call.function.name, **json.loads(call.function.arguments))
                messages.append({"role": "tool", "tool_call_id": call.id, "content": seen.text})
    return None
