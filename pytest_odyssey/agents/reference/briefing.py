"""This module builds the reference agent's system prompt from the wording in `fixtures/agents/`."""

import json
from collections.abc import Sequence
from typing import Literal

from pytest_odyssey.agents.reference.moves import as_text
from pytest_odyssey.agents.reference.settings import AgentSettings, WorldPrompts
from pytest_odyssey.agents.wording import is_optional
from pytest_odyssey.core.episode import ToolSchema
from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.core.resources import material
from pytest_odyssey.core.step import Call

ReplyForm = Literal["tools", "text", "tags"]
"""The model acts by native tool calls, by JSON in its text, or by action text such as `<action>3</action>`."""


def system_prompt(settings: AgentSettings, prompts: WorldPrompts, tools: Sequence[ToolSchema]) -> str:
    form = reply_form(settings, prompts)
    sections = [material("agents/prompts.yaml")["role"], prompts.advice, how_to_reply(settings, prompts)]
    if form == "text":
        lines = ["# Tools"]
        for tool in tools:
            lines.append(f"- {tool.name} {_compact_schema(tool.parameters)}\n  {tool.description}")
        sections.append("\n".join(lines))
    if settings.example and prompts.example:
        lines = ["# An example, from another task"]
        for step in prompts.example:
            lines += _example_lines(step, form)
        sections.append("\n".join(lines))
    return "\n\n".join(sections)


def reply_form(settings: AgentSettings, prompts: WorldPrompts) -> ReplyForm:
    if settings.mode == "text" and prompts.words_actions:  # the task itself says how to write an action as text
        return "tags"
    return settings.mode


def how_to_reply(settings: AgentSettings, prompts: WorldPrompts) -> str:
    """Return the sentences that tell the model how to make a call, and how to end the episode."""
    wording = material("agents/prompts.yaml")[reply_form(settings, prompts)]
    how_to_end = wording["answer"] if prompts.takes_answer else wording["no answer"]
    return f"{wording['call']} {how_to_end}"


def _example_lines(step: dict[str, str], form: ReplyForm) -> list[str]:
    """Write one step of the worked example as lines of a dialogue."""
    reply = f"{step.get('think', '')} {_example_move(step, form)}".strip()
    texts_by_label = {"Task": step.get("task"), "You": reply, "Result": step.get("result")}
    return [f"{label}: {text}" for label, text in texts_by_label.items() if text]


def _example_move(step: dict[str, str], form: ReplyForm) -> str:
    """Write the step's answer or call in the form that the model is to use."""
    if "answer" in step:
        return step["answer"] if form == "tools" else json.dumps({"answer": step["answer"]})
    if "call" not in step:
        return ""
    if form == "tags":
        return f"<action>{step['action']}</action>"
    if form == "tools":
        return f"(you call {step['call']})"
    tool, _, arguments = step["call"].partition(" ")
    return as_text(Call(tool, json.loads(arguments)))


def _compact_schema(schema: Json) -> str:
    """Write a JSON Schema in a third of its tokens, such as `{"page"?: integer from 1 (Which page.)}`."""
    if "description" in schema:
        return f"{_compact_type(schema)} ({schema['description']})"
    return _compact_type(schema)


def _compact_type(schema: Json) -> str:
    if "anyOf" in schema:
        alternatives = [alternative for alternative in schema["anyOf"] if alternative.get("type") != "null"]
        return " | ".join(_compact_schema(alternative) for alternative in alternatives)
    if "enum" in schema or "const" in schema:
        values = schema.get("enum") or [schema["const"]]
        return " | ".join(json.dumps(value) for value in values)
    if schema.get("type") == "array":
        return f"[{_compact_schema(schema.get('items', {}))}, ...]"
    if schema.get("type") == "object":
        fields = []
        for name, subschema in schema["properties"].items():
            mark = "?" if is_optional(subschema) else ""
            fields.append(f'"{name}"{mark}: {_compact_schema(subschema)}')
        return "{" + ", ".join(fields) + "}"

    text = str(schema.get("type", "any"))
    if "minimum" in schema:
        text += f" from {schema['minimum']}"
    if "maximum" in schema:
        text += f" to {schema['maximum']}"
    return text
