"""Exports an episode in the Agent Trajectory Interchange Format (ATIF), which the Harbor harness reads."""

import shutil
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from pytest_odyssey.core.plain_data import Json, plain
from pytest_odyssey.core.result import Result, Usage
from pytest_odyssey.reporting.turns import split_into_turns, tool_call_id, tool_definitions
from pytest_odyssey.runs.code import Code
from pytest_odyssey.runs.episodes import StoredEpisode, episode_folder, json_line, reading
from pytest_odyssey.runs.run import Run
from pytest_odyssey.runs.withholding import WITHHELD, shareable

TRAJECTORY = "trajectory.json"
_SCHEMA_VERSION = "ATIF-v1.8"
_RESULT_FIELDS = (
    "suite",
    "task",
    "seed",
    "trial",
    "digest",
    "outcome",
    "reason",
    "reward",
    "checks",
    "diagnoses",
    "tags",
)


def write(folder: Path, run: Run, result: Result, episode: StoredEpisode, *, withholds: bool) -> None:
    """Write the trajectory and its images into SUITE/TASK/TRIAL under the folder.

    `withholds` keeps a secret seed's answers out: all text and images go, and only tool names and figures remain.
    """
    target = folder / episode_folder(result.task, result.trial).removeprefix("episodes/")
    target.mkdir(parents=True)
    with reading(episode):
        details = episode.details()
        model_calls = episode.model_calls()
        steps = _steps(details, episode.lines(), model_calls)
        agent: Json = {"name": run.agent or "unknown", "version": _agent_version(run)}
        agent["model_name"] = _model(model_calls)
        if withholds:
            offered_tools = {tool["name"] for tool in details["tools"]}
            steps = [_without_text(step, offered_tools) for step in steps]
            agent["tool_definitions"] = None
            images = []
        else:
            agent["tool_definitions"] = tool_definitions(details)
            images = list(episode.folder.glob("step-*.png"))

    final_metrics = {f"total_{name}": value for name, value in _usage_metrics(result.usage).items()}
    final_metrics["total_steps"] = len(steps)
    exported_result = shareable(result) if withholds else run.in_full(result)
    trajectory = {
        "schema_version": _SCHEMA_VERSION,
        "session_id": run.name,
        "trajectory_id": f"{result.task}/{result.trial}",
        "agent": agent,
        "steps": [{"step_id": number, **step} for number, step in enumerate(steps, 1)],
        "final_metrics": final_metrics,
        "extra": {name: plain(getattr(exported_result, name)) for name in _RESULT_FIELDS},
    }
    (target / TRAJECTORY).write_bytes(json_line(trajectory))
    for image in images:
        shutil.copyfile(image, target / image.name)


def _agent_version(run: Run) -> str:
    code = Code.stored(run.head)
    commit = code.commit if code else None
    return run.options.get("label") or commit or "unknown"


def _model(model_calls: Sequence[Json]) -> str | None:
    """Return the first model that is named in the calls."""
    for call in model_calls:
        if call["model"]:
            return str(call["model"])
    return None


def _steps(details: Json, trace: Sequence[Json], model_calls: Sequence[Json]) -> list[Json]:
    """Return ATIF's steps: for each turn the user's request, the agent's actions, and its answer."""
    calls_after_step = defaultdict(list)
    for call in model_calls:
        calls_after_step[call["after_step"]].append(call)

    steps: list[Json] = []
    for turn in split_into_turns(details, trace):
        steps.append({"source": "user", "message": _content(turn.request, turn.image)})
        for line in turn.steps:
            # The model calls that led to an action are those made after the step before it.
            steps.append(_action(line) | _model_usage(calls_after_step[line["step"] - 1]))
        # A model call between two turns is counted with the step that follows it.
        closing_calls = calls_after_step[turn.ends_after] if turn.is_last else []
        if turn.answer or closing_calls:
            steps.append({"source": "agent", "message": turn.answer or ""} | _model_usage(closing_calls))
    return steps


def _action(line: Json) -> Json:
    """Convert one line of the trace to an ATIF step."""
    observation = line["observation"]
    outcome = {"content": _content(observation["text"], observation["image"]), "extra": {"ok": observation["ok"]}}
    step = {"source": "agent", "message": line["text"] or "\n".join(line["logs"]), "extra": {"step": line["step"]}}
    if line["tool"] is not None:
        call_id = tool_call_id(line)
        step["tool_calls"] = [{"tool_call_id": call_id, "function_name": line["tool"], "arguments": line["arguments"]}]
        outcome["source_call_id"] = call_id
    step["observation"] = {"results": [outcome]}
    return step


def _content(text: str, image: str | None) -> object:
    if image is None:
        return text
    return [{"type": "text", "text": text}, {"type": "image", "source": {"media_type": "image/png", "path": image}}]


def _model_usage(calls: Sequence[Json]) -> Json:
    """Return the fields that tell of a step's model calls, if it had any."""
    if not calls:
        return {}
    usage = Usage()
    for call in calls:
        usage += Usage(**call["usage"])
    return {"model_name": calls[-1]["model"], "llm_call_count": len(calls), "metrics": _usage_metrics(usage)}


def _usage_metrics(usage: Usage) -> Json:
    return {
        "prompt_tokens": usage.input_tokens,
        "completion_tokens": usage.output_tokens,
        "cached_tokens": usage.cached_tokens,
        "cost_usd": usage.cost,
    }


def _without_text(step: Json, offered_tools: set[str]) -> Json:
    withheld = step | {"message": WITHHELD}
    if "tool_calls" in step:
        [call] = step["tool_calls"]
        # A name that the agent made up could quote the task.
        name = call["function_name"] if call["function_name"] in offered_tools else "no such tool"
        withheld["tool_calls"] = [call | {"function_name": name, "arguments": {}}]
    if "observation" in step:
        [outcome] = step["observation"]["results"]
        withheld["observation"] = {"results": [outcome | {"content": WITHHELD}]}
    return withheld
