"""Writes and reads `days.jsonl`, from which an episode of many days is resumed.

If the agent starts afresh each day, a finished day need not be played again. The file keeps those days until the
episode has a verdict. A line holds all of one day, so a run that is killed while writing loses only that day.
"""

import base64
import json
from collections.abc import Sequence
from contextlib import suppress

from pytest_odyssey.core.agent import Ending
from pytest_odyssey.core.observation import Observation
from pytest_odyssey.core.plain_data import Json, storable
from pytest_odyssey.core.result import Usage
from pytest_odyssey.core.step import Call, Step
from pytest_odyssey.runner.days import FinishedDay

FINISHED_DAYS = "days.jsonl"


def write_days(days: Sequence[FinishedDay], digest: str) -> bytes:
    """Return the lines for these days. `digest` identifies the version of their task."""
    lines = []
    for day in days:
        line = {
            "digest": digest,
            "steps": [_step_to_json(step) for step in day.steps],
            "state": {name: base64.b64encode(content).decode() for name, content in day.state.items()},
            "usage": vars(day.usage),
            "seconds": day.seconds,
            "ending": vars(day.ending),
            "model_calls": day.model_calls,
            "logs": day.logs,
            "faults": day.faults,
        }
        lines.append(json.dumps(storable(line)).encode() + b"\n")
    return b"".join(lines)


def read_days(content: bytes, digest: str) -> list[FinishedDay]:
    """Return the days before the first that is half written, or is of another version of the task."""
    days = []
    with suppress(ValueError, LookupError, TypeError, AttributeError):
        for text in content.splitlines():
            line = json.loads(text)
            if line["digest"] != digest:
                break
            days.append(_day_from_json(line))
    return days


def _day_from_json(line: Json) -> FinishedDay:
    return FinishedDay(
        steps=tuple(_step_from_json(step) for step in line["steps"]),
        state={name: base64.b64decode(text) for name, text in line["state"].items()},
        usage=Usage(**line["usage"]),
        seconds=line["seconds"],
        ending=Ending(**line["ending"]),
        model_calls=tuple(line["model_calls"]),
        logs=tuple(line["logs"]),
        faults=tuple(line["faults"]),
    )


def _step_to_json(step: Step) -> Json:
    return {
        **vars(step),
        "call": vars(step.call) if step.call else None,
        "observation": step.observation.to_json(),
    }


def _step_from_json(stored: Json) -> Step:
    fields: Json = {
        **stored,
        "call": Call(**stored["call"]) if stored["call"] else None,
        "observation": Observation.from_json(stored["observation"]),
        "logs": tuple(stored["logs"]),
        "view": tuple(stored["view"]),
    }
    return Step(**fields)
