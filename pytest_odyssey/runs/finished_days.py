"""`days.jsonl`: the finished days of an episode under fresh days, kept until it has a verdict, for resuming.

A line holds all of one day, so a run that is killed while writing loses only that day.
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
    lines = []
    for day in days:
        state = {name: base64.b64encode(content).decode() for name, content in day.state.items()}
        line = {"digest": digest, "steps": list(map(_stored_step, day.steps)), "state": state}
        figures = {"usage": vars(day.usage), "seconds": day.seconds, "ending": vars(day.ending)}
        lines.append(json.dumps(storable(line | figures)).encode() + b"\n")
    return b"".join(lines)


def read_days(content: bytes, digest: str) -> list[FinishedDay]:
    """The days up to the first that is torn, or is of another version of the task. The rest are played again."""
    days = []
    with suppress(ValueError, LookupError, TypeError, AttributeError):
        for line in map(json.loads, content.splitlines()):
            if line["digest"] != digest:
                break
            state = {name: base64.b64decode(text) for name, text in line["state"].items()}
            steps = tuple(map(_step, line["steps"]))
            days.append(FinishedDay(steps, state, Usage(**line["usage"]), line["seconds"], Ending(**line["ending"])))
    return days


def _stored_step(step: Step) -> Json:
    return vars(step) | {"call": step.call and vars(step.call), "observation": step.observation.to_json()}


def _step(stored: Json) -> Step:
    call = stored["call"] and Call(**stored["call"])
    parts: Json = {"call": call, "observation": Observation.from_json(stored["observation"])}
    parts |= {"logs": tuple(stored["logs"]), "view": tuple(stored["view"])}
    return Step(**stored | parts)
