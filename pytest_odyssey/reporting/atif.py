"""Episodes as trajectories in the Agent Trajectory Interchange Format, which Harbor and its viewers read."""

import shutil
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path

from pytest_odyssey.core.plain_data import Json, plain
from pytest_odyssey.core.result import Result, Usage
from pytest_odyssey.reporting.exports import AgentCall, turns
from pytest_odyssey.runs.code import Code
from pytest_odyssey.runs.episodes import StoredEpisode, episode_folder, json_line, reading
from pytest_odyssey.runs.run import Run
from pytest_odyssey.runs.withholding import WITHHELD, shareable

TRAJECTORY = "trajectory.json"
_VERSION = "ATIF-v1.8"
_VERDICT = ("suite", "task", "seed", "trial", "digest", "outcome", "reason", "reward", "checks", "diagnoses", "tags")


def write(folder: Path, run: Run, result: Result, episode: StoredEpisode, *, withholds: bool) -> None:
    """Into SUITE/TASK/TRIAL under the folder. With `withholds`, it has only the tools' names and the figures."""
    target = folder / episode_folder(*result.key).removeprefix("episodes/")
    target.mkdir(parents=True)
    with reading(episode):
        details, model_calls = episode.details(), episode.model_calls()
        steps = [step for turn in turns(details, episode.lines()) for step in _steps(turn, model_calls)]
        pictures = [] if withholds else list(episode.folder.glob("step-*.png"))
        if withholds:
            offered = {tool["name"] for tool in details["tools"]}
            steps = [_without_text(step, offered) for step in steps]
        model = next((call["model"] for call in model_calls if call["model"]), None)
        tools = None if withholds else [{"type": "function", "function": tool} for tool in details["tools"]]
    told = shareable(result) if withholds else run.in_full(result)
    code = Code.stored(run.head)
    version = run.options.get("label") or (code and code.commit) or "unknown"
    trajectory = {
        "schema_version": _VERSION,
        "session_id": run.name,
        "trajectory_id": f"{result.task}/{result.trial}",
        "agent": {"name": run.agent or "unknown", "version": version, "model_name": model, "tool_definitions": tools},
        "steps": [{"step_id": number, **step} for number, step in enumerate(steps, 1)],
        "final_metrics": {f"total_{name}": value for name, value in _metrics(result.usage).items()}
        | {"total_steps": len(steps)},
        "extra": {name: plain(getattr(told, name)) for name in _VERDICT},
    }
    (target / TRAJECTORY).write_bytes(json_line(trajectory))
    for picture in pictures:
        shutil.copyfile(picture, target / picture.name)


def _steps(turn: AgentCall, model_calls: Sequence[Json]) -> Iterator[Json]:
    calls_after = defaultdict(list)
    for call in model_calls:
        calls_after[call["after_step"]].append(call)
    yield {"source": "user", "message": _content(turn.request, turn.image)}
    for line in turn.steps:
        yield _action(line) | _spent(calls_after[line["step"] - 1])
    # A model call between two turns is counted with the step that follows it.
    closing_calls = calls_after[turn.ends_after] if turn.is_last else []
    if turn.answer or closing_calls:
        yield {"source": "agent", "message": turn.answer or ""} | _spent(closing_calls)


def _action(line: Json) -> Json:
    seen, call_id = line["observation"], f"call{line['step']:05}"
    outcome = {"content": _content(seen["text"], seen["image"]), "extra": {"ok": seen["ok"]}}
    step = {"source": "agent", "message": line["text"] or "\n".join(line["logs"]), "extra": {"step": line["step"]}}
    if line["tool"] is not None:
        step["tool_calls"] = [{"tool_call_id": call_id, "function_name": line["tool"], "arguments": line["arguments"]}]
        outcome["source_call_id"] = call_id
    return step | {"observation": {"results": [outcome]}}


def _content(text: str, image: str | None) -> object:
    if image is None:
        return text
    return [{"type": "text", "text": text}, {"type": "image", "source": {"media_type": "image/png", "path": image}}]


def _spent(calls: Sequence[Json]) -> Json:
    if not calls:
        return {}
    usage = sum((Usage(**call["usage"]) for call in calls), Usage())
    return {"model_name": calls[-1]["model"], "llm_call_count": len(calls), "metrics": _metrics(usage)}


def _metrics(usage: Usage) -> Json:
    tokens = {"prompt_tokens": usage.input_tokens, "completion_tokens": usage.output_tokens}
    return tokens | {"cached_tokens": usage.cached_tokens, "cost_usd": usage.cost}


def _without_text(step: Json, offered: set[str]) -> Json:
    bare = step | {"message": WITHHELD}
    for call in step.get("tool_calls", ()):
        name = call["function_name"] if call["function_name"] in offered else "no such tool"
        bare["tool_calls"] = [call | {"function_name": name, "arguments": {}}]
    for outcome in step.get("observation", {}).get("results", ()):
        bare["observation"] = {"results": [outcome | {"content": WITHHELD}]}
    return bare
