"""An agent on OpenAI's Responses API.

pytest task_suites/neo --agent examples/with_responses.py:run --agent-arg model=MODEL
"""

import json

from openai import OpenAI

from pytest_odyssey.agents.adapters import prompt


def run(episode, model="gpt-6.2-sol"):
    tools = [{"type": "function", **vars(tool), "strict": True} for tool in episode.tools]
    items = [{"role": "user", "content": prompt(episode)}]
    request = {"model": model, "tools": tools, "input": items}
    with OpenAI() as client:
        while not episode.observation.done:
            response = client.responses.create(**request)
            episode.add_model_call(response, request)
            calls = [item for item in response.output if item.type == "function_call"]
            if not calls:
                return response.output_text
            items.extend(response.output)  # all of it, since the model needs its reasoning back
            for call in calls:
                seen = episode.call(call.name, **json.loads(call.arguments))
                items.append({"type": "function_call_output", "call_id": call.call_id, "output": seen.text})
    return None
