"""An agent on Anthropic's Messages API, with prompt caching. pip install anthropic

pytest task_suites/neo --agent examples/with_anthropic.py:run --agent-arg model=MODEL
"""

from anthropic import Anthropic

from pytest_odyssey.agents.adapters import prompt


def run(episode, model="claude-sonnet-5-6"):
    tools = [{"name": t.name, "description": t.description, "input_schema": t.parameters} for t in episode.tools]
    messages = [{"role": "user", "content": prompt(episode)}]
    request = {"model": model, "max_tokens": 16000, "tools": tools, "messages": messages}
    request["cache_control"] = {"type": "ephemeral"}
    with Anthropic() as client:
        while not episode.observation.done:
            reply = client.messages.create(**request)
            episode.add_model_call(reply, request)
            calls = [block for block in reply.content if block.type == "tool_use"]
            if not calls:
                return "".join(block.text for block in reply.content if block.type == "text")
            results = []
            for call in calls:
                seen = episode.call(call.name, **call.input)
                results.append({"type": "tool_result", "tool_use_id": call.id, "content": seen.text})
            messages.append({"role": "assistant", "content": reply.content})  # with its thinking, unchanged
            messages.append({"role": "user", "content": results})
    return None
