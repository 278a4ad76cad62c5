"""One episode's folder: its trace, what the agent was told, and what is needed to grade it again."""

import hashlib
import io
import json
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.models.transcript import unpack
from pytest_odyssey.core.observation import Observation
from pytest_odyssey.core.plain_data import Json, digest, plain, storable_json
from pytest_odyssey.core.result import NOT_THE_AGENTS_DOING, Usage
from pytest_odyssey.core.seed import is_secret, keyed
from pytest_odyssey.core.step import Call, Step
from pytest_odyssey.runs.finished_days import FINISHED_DAYS, write_days

if TYPE_CHECKING:
    from pytest_odyssey.core.task import Spec
    from pytest_odyssey.runner.attempt import AgentTurn, Attempt

TRACE, DETAILS, STATE = "trace.jsonl", "episode.json", "state.zip"
MODEL_CALLS = "model_calls.jsonl"
BESIDE_BASELINE = "beside_baseline.json"
"""Of an episode that did worse or better than the baseline's: the two side by side."""
DAY_STATE = "state-day-{}.zip"
"""In a task of many days, the state on each evening but the last, by the day's number."""
FULL_RESULT = "result.json"
"""Under a secret seed: the result with all that its line in results.jsonl withholds."""


def episode_folder(task: str, trial: int) -> str:
    """Relative to the run folder."""
    suite, _, name = task.partition("/")
    return f"episodes/{file_name(suite)}/{file_name(name)}/{trial}"


def file_name(text: str) -> str:
    """A name that any file system takes, and that differs for different texts even where case is ignored."""
    if re.fullmatch(r"[a-z0-9_]([\w@.-]{0,78}[a-z0-9_])?", text, re.ASCII) and text == text.lower():
        return text
    mark = hashlib.sha256(text.encode(errors="replace")).hexdigest()[:8]
    return f"{re.sub(r'[^A-Za-z0-9_]+', '-', text).strip('-')[:60]}-{mark}".lstrip("-")


def json_line(value: Json) -> bytes:
    return storable_json(value).encode() + b"\n"


def setting(spec: "Spec") -> str:
    """A digest of what an agent is set to do, without the checks. While it is the same, a regrade is fair."""
    days = [replace(day, checks=()) for day in spec.days]
    return digest([spec.instruction, spec.world, spec.history, *days, *spec.follow_ups])


def pack(attempt: "Attempt") -> dict[str, bytes]:
    """The folder's files, by name. They go from a worker to the controller, which need share no disk with it."""
    files = _trace(attempt.server.steps)
    briefing, spec = attempt.turns[0].briefing, attempt.spec
    if transcript := attempt.server.ledger.transcript:
        files[MODEL_CALLS] = b"".join(map(json_line, transcript))
    details = {
        "instruction": briefing.instruction,
        "history": plain(spec.history),
        "facts": plain(spec.facts),
        "context": None if spec.history and briefing.history == spec.history else briefing.context,
        "tools": [vars(tool) for tool in briefing.tools],
        "opening": _stored(briefing.observation, 0, files),
        "answer": attempt.ending.answer,
        "closing_logs": attempt.server.logs,
        "ending": attempt.ending.reason,
        "setting": setting(spec),
        # It stays in this private file, so that the digests in a committed baseline confirm no guess at a value.
        "outline_key": keyed(attempt.task.id, attempt.task.seed) if is_secret(attempt.task.seed) else None,
    }
    if spec.days:
        details["days"] = attempt.days.first_steps
    if len(attempt.turns) > 1:
        details["turns"] = [_stored_turn(turn) for turn in attempt.turns]
    files[DETAILS] = json_line(details)
    if attempt.finished_days and attempt.ending.reason in NOT_THE_AGENTS_DOING:
        # The error's own result has their usage, and a later attempt's is added to that.
        counted = [replace(day, usage=Usage()) for day in attempt.finished_days]
        files[FINISHED_DAYS] = write_days(counted, keyed(spec.digest, attempt.task.seed))
    if (snapshot := attempt.snapshot()) is not None:
        with attempt.server.faults.contained("storing the end state"):
            files[STATE] = _zipped(snapshot)
            files |= {DAY_STATE.format(day): _zipped(state) for day, state in attempt.day_states.items()}
    return files


class DailyTrace:
    """Hands over each day's steps once the day is over, so that a long episode can be watched and is not lost."""

    def __init__(self, attempt: "Attempt", add_day: Callable[[str, dict[str, bytes], bool], None]) -> None:
        self._attempt = attempt
        self._add_day = add_day
        self._steps_stored = self._days_stored = 0

    def store(self) -> None:
        attempt, is_first = self._attempt, self._steps_stored == self._days_stored == 0
        fresh = attempt.server.steps[self._steps_stored :]
        files = _trace(fresh)
        if days := attempt.finished_days[self._days_stored :]:
            files[FINISHED_DAYS] = write_days(days, keyed(attempt.spec.digest, attempt.task.seed))
        self._add_day(episode_folder(attempt.task.id, attempt.trial), files, is_first)
        self._steps_stored += len(fresh)
        self._days_stored += len(days)


def _trace(steps: Sequence[Step]) -> dict[str, bytes]:
    """The lines for these steps, and their images."""
    files: dict[str, bytes] = {}
    lines = []
    for step in steps:
        call = step.call
        action = {"tool": call.tool if call else None, "arguments": call.arguments if call else {}, "text": step.text}
        notes = {"seconds": step.seconds, "logs": step.logs, "view": step.view}
        seen = _stored(step.observation, step.number, files)
        lines.append(json_line({"step": step.number} | action | {"observation": seen} | notes))
    return files | {TRACE: b"".join(lines)}


def _stored(observation: Observation, number: int, files: dict[str, bytes]) -> Json:
    """The observation as the trace has it. Its image is added to `files`, and named."""
    if observation.image is None:
        return observation.to_json()
    name = f"step-{number}.png"
    files[name] = observation.image
    return replace(observation, image=None).to_json() | {"image": name}


def _stored_turn(turn: "AgentTurn") -> Json:
    briefing = turn.briefing
    told = {"instruction": briefing.instruction, "opening": briefing.observation.text}
    return {"after_step": turn.steps_before} | told | {"answer": turn.answer}


def _zipped(snapshot: dict[str, bytes]) -> bytes:
    """In an archive, a `conftest.py` that an agent wrote cannot be run by the user's next `pytest`."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in sorted(snapshot.items()):
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, 1)
    return buffer.getvalue()


@dataclass(frozen=True)
class StoredEpisode:
    folder: Path

    def details(self) -> Json:
        """`context` is None where it was the whole history."""
        details: Json = json.loads((self.folder / DETAILS).read_bytes())
        return details

    def lines(self) -> list[Json]:
        return [json.loads(line) for line in (self.folder / TRACE).read_bytes().splitlines()]

    def model_calls(self) -> list[Json]:
        """Each with its whole request. None are kept of an agent that reports none."""
        path = self.folder / MODEL_CALLS
        return list(unpack(map(json.loads, path.read_bytes().splitlines()))) if path.exists() else []

    def steps(self) -> list[Step]:
        """The trace, without its images."""
        return [
            Step(
                number=line["step"],
                call=None if line["tool"] is None else Call(line["tool"], line["arguments"]),
                observation=Observation.from_json(_migrated(line) | {"image": None}),
                text=line["text"],
                seconds=line["seconds"],
                logs=tuple(line["logs"]),
                view=tuple(line["view"]),
            )
            for line in self.lines()
        ]

    def snapshot(self, day: int | None = None) -> dict[str, bytes]:
        """The end state, or that of an earlier day's evening."""
        with zipfile.ZipFile(self.folder / (STATE if day is None else DAY_STATE.format(day))) as archive:
            return {name: archive.read(name) for name in archive.namelist()}


def _migrated(line: Json) -> Json:
    """A line's observation. Version 0.1.0 stored no code for a refusal, so there its wording has to tell."""
    seen: Json = line["observation"]
    if seen["ok"] or "code" in seen:
        return seen
    said = seen["text"].partition("\n")[0]
    if said.startswith(f"There is no tool {line['tool']!r}"):
        return seen | {"code": "unknown_tool"}
    if said.startswith("The call was not made: "):
        return seen | {
            "code": "unsendable",
            "data": seen["data"] | {"cause": said.partition(": ")[2].removesuffix(".")},
        }
    if said.startswith(f"{line['tool']}: an argument holds NaN"):
        return seen | {"code": "unstorable"}
    return seen


@contextmanager
def reading(episode: StoredEpisode) -> Iterator[None]:
    """Name the episode if its files are missing or damaged."""
    try:
        yield
    except (OSError, ValueError, LookupError, TypeError, zipfile.BadZipFile, zlib.error) as error:
        raise OdysseyError(f"{episode.folder} is damaged: {type(error).__name__}: {error}") from None
