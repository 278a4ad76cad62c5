"""Writes and reads the folder of one episode: its trace, what the agent was told, and the state to grade again."""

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
from pytest_odyssey.core.history import Session, transcript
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

TRACE = "trace.jsonl"
"""A line for each step."""
DETAILS = "episode.json"
"""What the agent was told, and what it answered."""
STATE = "state.zip"
"""The environment's end state."""
DAY_STATE = "state-day-{}.zip"
"""In a task of many days, the state on each evening but the last, by the day's number."""
MODEL_CALLS = "model_calls.jsonl"
"""The requests that the agent sent to its model, if it reports them."""
BESIDE_BASELINE = "beside_baseline.json"
"""If the episode did worse or better than the baseline's, the two side by side."""
FULL_RESULT = "result.json"
"""The whole result. It is written if the seed is secret, since results.jsonl then leaves out the tasks' answers."""

# Up to 80 characters in lower case, with no punctuation at either end, such as "travel-refund-1" or "payables@3".
_PORTABLE_NAME = re.compile(r"[a-z0-9_]([a-z0-9_@.-]{0,78}[a-z0-9_])?")


def episode_folder(task: str, trial: int) -> str:
    """Return the path of an episode's folder, relative to the run folder."""
    suite, _, name = task.partition("/")
    return f"episodes/{file_name(suite)}/{file_name(name)}/{trial}"


def file_name(text: str) -> str:
    """Return a name that any file system takes, and that differs for different texts even where case is ignored."""
    if _PORTABLE_NAME.fullmatch(text):
        return text
    slug = re.sub(r"[^A-Za-z0-9_]+", "-", text).strip("-")[:60]
    short_hash = hashlib.sha256(text.encode(errors="replace")).hexdigest()[:8]
    return f"{slug}-{short_hash}" if slug else short_hash


def json_line(value: Json) -> bytes:
    return storable_json(value).encode() + b"\n"


def setting(spec: "Spec") -> str:
    """Return a hash of the task without its checks. While that is unchanged, a stored episode may be graded again."""
    days = [replace(day, checks=()) for day in spec.days]
    return digest([spec.instruction, spec.world, spec.history, *days, *spec.follow_ups])


def pack(attempt: "Attempt") -> dict[str, bytes]:
    """Return the files of a finished episode's folder, by name.

    They are not written here, since under pytest-xdist a worker sends them to the controller, which may be on another
    machine.
    """
    files = _trace_files(attempt.server.steps)
    if model_calls := attempt.server.ledger.transcript:
        files[MODEL_CALLS] = b"".join(json_line(call) for call in model_calls)
    files |= _details_files(attempt)

    if attempt.finished_days and attempt.ending.reason in NOT_THE_AGENTS_DOING:
        # The episode ended in an error, so a resumed run goes on from these days. Their tokens and cost are in the
        # error's result already, and must not count twice.
        days = [replace(day, usage=Usage()) for day in attempt.finished_days]
        files[FINISHED_DAYS] = write_days(days, keyed(attempt.spec.digest, attempt.task.seed))

    snapshot = attempt.snapshot()
    if snapshot is not None:
        with attempt.server.faults.contained("storing the end state"):
            files[STATE] = _zip(snapshot)
            files |= {DAY_STATE.format(day): _zip(state) for day, state in attempt.day_states.items()}
    return files


class DailyTrace:
    """This stores each day's steps once the day is over, so that a long episode can be watched and is not lost.

    `add_day` is given the episode's folder, the bytes to append to each file, and whether they are the first.
    """

    def __init__(self, attempt: "Attempt", add_day: Callable[[str, dict[str, bytes], bool], None]) -> None:
        self._attempt = attempt
        self._add_day = add_day
        self._steps_stored = 0
        self._days_stored = 0

    def store(self) -> None:
        """Hand over the steps and the finished days that are new since the last call."""
        attempt = self._attempt
        new_steps = attempt.server.steps[self._steps_stored :]
        new_days = attempt.finished_days[self._days_stored :]
        files = _trace_files(new_steps)
        if new_days:
            files[FINISHED_DAYS] = write_days(new_days, keyed(attempt.spec.digest, attempt.task.seed))

        is_first = self._steps_stored == 0 and self._days_stored == 0
        self._add_day(episode_folder(attempt.task.id, attempt.trial), files, is_first)
        self._steps_stored += len(new_steps)
        self._days_stored += len(new_days)


def _trace_files(steps: Sequence[Step]) -> dict[str, bytes]:
    """Return the trace of these steps, and their images."""
    files: dict[str, bytes] = {}
    lines = []
    for step in steps:
        line = {
            "step": step.number,
            "tool": step.call.tool if step.call else None,
            "arguments": step.call.arguments if step.call else {},
            "text": step.text,
            "observation": _store_observation(step.observation, step.number, files),
            "seconds": step.seconds,
            "logs": step.logs,
            "view": step.view,
        }
        lines.append(json_line(line))
    files[TRACE] = b"".join(lines)
    return files


def _details_files(attempt: "Attempt") -> dict[str, bytes]:
    """Return `episode.json`, and the opening image if there is one."""
    files: dict[str, bytes] = {}
    briefing = attempt.turns[0].briefing
    spec = attempt.spec
    saw_whole_history = spec.history and briefing.history == spec.history
    details = {
        "instruction": briefing.instruction,
        "history": plain(spec.history),
        "facts": plain(spec.facts),
        "context": None if saw_whole_history else briefing.context,  # see `context_of`
        "tools": [vars(tool) for tool in briefing.tools],
        "opening": _store_observation(briefing.observation, 0, files),
        "answer": attempt.ending.answer,
        "closing_logs": attempt.server.logs,
        "ending": attempt.ending.reason,
        "setting": setting(spec),
        # The key for the hashes in a baseline. It stays here, so that nobody can test a guessed answer against them.
        "outline_key": keyed(attempt.task.id, attempt.task.seed) if is_secret(attempt.task.seed) else None,
    }
    if spec.days:
        details["days"] = attempt.days.first_steps
    if len(attempt.turns) > 1:
        details["turns"] = [_turn_to_json(turn) for turn in attempt.turns]
    files[DETAILS] = json_line(details)
    return files


def _store_observation(observation: Observation, step: int, files: dict[str, bytes]) -> Json:
    """Return the observation as JSON. Its image is added to `files`, and the file's name takes its place."""
    if observation.image is None:
        return observation.to_json()
    name = f"step-{step}.png"
    files[name] = observation.image
    return replace(observation, image=None).to_json() | {"image": name}


def _turn_to_json(turn: "AgentTurn") -> Json:
    return {
        "after_step": turn.steps_before,
        "instruction": turn.briefing.instruction,
        "opening": turn.briefing.observation.text,
        "answer": turn.answer,
    }


def _zip(snapshot: dict[str, bytes]) -> bytes:
    # In an archive, a `conftest.py` that an agent wrote cannot be run by the user's next `pytest`.
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in sorted(snapshot.items()):
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, compresslevel=zlib.Z_BEST_SPEED)
    return buffer.getvalue()


@dataclass(frozen=True)
class StoredEpisode:
    """This reads the files in an episode's folder. Use it inside `reading`, which reports any damage."""

    folder: Path

    def details(self) -> Json:
        """Return the content of `episode.json`."""
        details: Json = json.loads((self.folder / DETAILS).read_bytes())
        return details

    def lines(self) -> list[Json]:
        """Return the trace as it is stored, with one JSON object for each step."""
        return self._read_json_lines(TRACE)

    def steps(self) -> list[Step]:
        """Return the trace as `Step` objects, without its images."""
        return [_step_from_line(line) for line in self.lines()]

    def model_calls(self) -> list[Json]:
        """Return the calls that the agent reported, each with its whole request."""
        if not (self.folder / MODEL_CALLS).exists():
            return []
        return list(unpack(self._read_json_lines(MODEL_CALLS)))

    def snapshot(self, day: int | None = None) -> dict[str, bytes]:
        """Return the end state, or the state on the evening of an earlier day."""
        archive_name = STATE if day is None else DAY_STATE.format(day)
        with zipfile.ZipFile(self.folder / archive_name) as archive:
            return {name: archive.read(name) for name in archive.namelist()}

    def _read_json_lines(self, name: str) -> list[Json]:
        return [json.loads(line) for line in (self.folder / name).read_bytes().splitlines()]


@contextmanager
def reading(episode: StoredEpisode) -> Iterator[None]:
    """Turn what a missing or damaged file raises into an OdysseyError that names the episode."""
    try:
        yield
    except (OSError, ValueError, LookupError, TypeError, zipfile.BadZipFile, zlib.error) as error:
        raise OdysseyError(f"{episode.folder} is damaged: {type(error).__name__}: {error}") from None


def context_of(details: Json) -> str:
    """Return the context that the agent was given. Where that was the whole history, it is not stored twice."""
    context: str | None = details["context"]
    if context is None:
        return transcript(Session.from_json(session) for session in details["history"])
    return context


def _step_from_line(line: Json) -> Step:
    observation = _with_refusal_code(line["observation"], line["tool"])
    return Step(
        number=line["step"],
        call=None if line["tool"] is None else Call(line["tool"], line["arguments"]),
        observation=Observation.from_json(observation | {"image": None}),
        text=line["text"],
        seconds=line["seconds"],
        logs=tuple(line["logs"]),
        view=tuple(line["view"]),
    )


def _with_refusal_code(observation: Json, tool: str | None) -> Json:
    """Add the code that version 0.1.0 did not store for a refused call. There, only the wording can tell it."""
    if observation["ok"] or "code" in observation:
        return observation
    message, _, _ = observation["text"].partition("\n")
    if message.startswith(f"There is no tool {tool!r}"):
        return observation | {"code": "unknown_tool"}
    if message.startswith("The call was not made: "):
        cause = message.removeprefix("The call was not made: ").removesuffix(".")
        return observation | {"code": "unsendable", "data": observation["data"] | {"cause": cause}}
    if message.startswith(f"{tool}: an argument holds NaN"):
        return observation | {"code": "unstorable"}
    return observation
