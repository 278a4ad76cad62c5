"""Exports an episode as an example for fine-tuning, in OpenAI's chat format."""

import json

from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.core.result import Result
from pytest_odyssey.reporting.turns import split_into_turns, tool_call_id, tool_definitions
from pytest_odyssey.runs.episodes import StoredEpisode

NO_ANSWER = "Done."
"""A turn must end with a message of the assistant's. This stands in if the agent returned none."""


def chat_example(result: Result, episode: StoredEpisode) -> Json:
    """Return what the agent was shown and what it did, as one conversation. Images are left out."""
    details = episode.details()
    trace = episode.lines()
    messages: list[Json] = []
    for turn in split_into_turns(details, trace):
        messages.append({"role": "user", "content": turn.request})
        for step in turn.steps:
            messages += _messages_of_step(step)
        messages.append({"role": "assistant", "content": turn.answer or NO_ANSWER})

    example: Json = {"messages": messages}
    acted_only_in_text = bool(trace) and all(step["text"] is not None for step in trace)
    if not acted_only_in_text:
        example["tools"] = tool_definitions(details)
    return example | example_labels(result)


def example_labels(result: Result) -> Json:
    """Return the fields that say which episode an example comes from, and how well it went."""
    return {
        "task": result.task,
        "seed": result.seed,
        "trial": result.trial,
        "outcome": result.outcome,
        "reward": result.reward,
    }


def _messages_of_step(step: Json) -> list[Json]:
    """Return the assistant's action and the reply to it."""
    observation = step["observation"]
    action: Json = {"role": "assistant"}
    if not observation["ok"]:
        action["weight"] = 0  # a refused step is not to be learned

    if step["text"] is not None:  # the agent acted by writing text, and not by calling a tool
        action["content"] = step["text"]
        return [action, {"role": "user", "content": observation["text"]}]

    call_id = tool_call_id(step)
    function = {"name": step["tool"], "arguments": json.dumps(step["arguments"], ensure_ascii=False)}
    action["content"] = None
    action["tool_calls"] = [{"id": call_id, "type": "function", "function": function}]
    return [action, {"role": "tool", "tool_call_id": call_id, "content": observation["text"]}]
