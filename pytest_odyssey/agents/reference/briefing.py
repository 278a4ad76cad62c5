"""The system prompt, from the wording in `fixtures/agents/`."""

import json
from collections.abc import Sequence

from pytest_odyssey.agents.reference.moves import as_text
from pytest_odyssey.agents.reference.settings import AgentSettings, WorldPrompts
from pytest_odyssey.core.episode import ToolSchema
from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.core.resources import material
from pytest_odyssey.core.step import Call


def system_prompt(settings: AgentSettings, world: WorldPrompts, tools: Sequence[ToolSchema]) -> str:
    form = form_of_reply(settings, world)
    parts = [material("agents/prompts.yaml")["role"], world.advice, how_to_reply(settings, world)]
    if form == "text":
        parts.append("\n".join(["# Tools", *map(_described, tools)]))
    if settings.example and world.example:
        lines = [line for step in world.example for line in _example_lines(step, form)]
        parts.append("\n".join(["# An example, from another task", *lines]))
    return "\n\n".join(parts)


def form_of_reply(settings: AgentSettings, world: WorldPrompts) -> str:
    return "tags" if settings.mode == "text" and world.words_actions else settings.mode


def how_to_reply(settings: AgentSettings, world: WorldPrompts) -> str:
    wording = material("agents/prompts.yaml")[form_of_reply(settings, world)]
    return f"{wording['call']} {wording['answer' if world.takes_answer else 'no answer']}"


def _example_lines(step: dict[str, str], form: str) -> list[str]:
    said = [step.get("think", "")]
    if "answer" in step:
        said.append(step["answer"] if form == "tools" else json.dumps({"answer": step["answer"]}))
    elif "call" in step and form == "tags":
        said.append(f"<action>{step['action']}</action>")
    elif "call" in step:
        name, _, arguments = step["call"].partition(" ")
        said.append(as_text(Call(name, json.loads(arguments))) if form == "text" else f"(you call {step['call']})")
    lines = {"Task": step.get("task"), "You": " ".join(said).strip(), "Result": step.get("result")}
    return [f"{who}: {text}" for who, text in lines.items() if text]


def _described(tool: ToolSchema) -> str:
    return f"- {tool.name} {_shape(tool.parameters)}\n  {tool.description}"


def _shape(schema: Json) -> str:
    """A schema in a third of its JSON's tokens, with ? after what may be left out."""
    note = f" ({schema['description']})" if "description" in schema else ""
    if "anyOf" in schema:
        return " | ".join(_shape(each) for each in schema["anyOf"] if each.get("type") != "null") + note
    if "enum" in schema or "const" in schema:
        return " | ".join(map(json.dumps, schema.get("enum") or [schema["const"]])) + note
    if schema.get("type") == "array":
        return f"[{_shape(schema.get('items', {}))}, ...]{note}"
    if schema.get("type") == "object":
        fields = (
            f'"{name}"{"?" * ({"type": "null"} in each.get("anyOf", ()))}: {_shape(each)}'
            for name, each in schema["properties"].items()
        )
        return f"{{{', '.join(fields)}}}{note}"
    bounds = "".join(
        f" {word} {schema[key]}" for key, word in (("minimum", "from"), ("maximum", "to")) if key in schema
    )
    return f"{schema.get('type', 'any')}{bounds}{note}"
