"""One episode's folder: its trace, what the agent was told, and what is needed to grade it again."""

import hashlib
import io
import json
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.models.transcript import unpack
from pytest_odyssey.core.observation import Observation
from pytest_odyssey.core.plain import Json, digest, plain, storable
from pytest_odyssey.core.seed import is_secret, keyed
from pytest_odyssey.core.step import Call, Step

if TYPE_CHECKING:
    from pytest_odyssey.core.task import Spec
    from pytest_odyssey.runner.attempt import Attempt

TRACE, DETAILS, STATE = "trace.jsonl", "episode.json", "state.zip"
MODEL_CALLS = "model_calls.jsonl"
BESIDE_BASELINE = "beside_baseline.json"
"""Of an episode that did worse or better than the baseline's: the two side by side."""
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
    with suppress(ValueError):  # nearly every value is storable as it is, and this way is five times as fast
        if "\\ud" not in (text := json.dumps(value, allow_nan=False)):
            return text.encode() + b"\n"
    return json.dumps(storable(value), allow_nan=False).encode() + b"\n"


def setting(spec: "Spec") -> str:
    """A digest of what an agent is set to do, without the checks. While it is the same, a regrade is fair."""
    return digest([spec.instruction, spec.world, spec.history])


def pack(attempt: "Attempt") -> dict[str, bytes]:
    """The folder's files, by name. They go from a worker to the controller, which need share no disk with it."""
    files: dict[str, bytes] = {}

    def seen(observation: Observation, number: int) -> Json:
        image = None if observation.image is None else f"step-{number}.png"
        if image and observation.image is not None:
            files[image] = observation.image
        return vars(observation) | {"image": image}

    def line(step: Step) -> Json:
        call = step.call
        action = {"tool": call.tool if call else None, "arguments": call.arguments if call else {}, "text": step.text}
        notes = {"seconds": step.seconds, "logs": step.logs, "view": step.view}
        return {"step": step.number} | action | {"observation": seen(step.observation, step.number)} | notes

    briefing, spec = attempt.briefing, attempt.spec
    files[TRACE] = b"".join(json_line(line(step)) for step in attempt.referee.steps)
    if transcript := attempt.referee.ledger.transcript:
        files[MODEL_CALLS] = b"".join(map(json_line, transcript))
    details = {
        "instruction": briefing.instruction,
        "history": plain(spec.history),
        "facts": plain(spec.facts),
        "context": None if spec.history and briefing.history == spec.history else briefing.context,
        "tools": [vars(tool) for tool in briefing.tools],
        "opening": seen(briefing.observation, 0),
        "answer": attempt.ending.answer,
        "closing_logs": attempt.referee.logs,
        "ending": attempt.ending.reason,
        "setting": setting(spec),
        # It stays in this private file, so that the digests in a committed baseline confirm no guess at a value.
        "outline_key": keyed(attempt.task.id, attempt.task.seed) if is_secret(attempt.task.seed) else None,
    }
    files[DETAILS] = json_line(details)
    if (snapshot := attempt.snapshot()) is not None:
        with attempt.referee.faults.contained("storing the end state"):
            files[STATE] = _zipped(snapshot)
    return files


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
                observation=Observation(**line["observation"] | {"image": None}),
                text=line["text"],
                seconds=line["seconds"],
                logs=tuple(line["logs"]),
                view=tuple(line["view"]),
            )
            for line in self.lines()
        ]

    def snapshot(self) -> dict[str, bytes]:
        with zipfile.ZipFile(self.folder / STATE) as archive:
            return {name: archive.read(name) for name in archive.namelist()}


@contextmanager
def reading(episode: StoredEpisode) -> Iterator[None]:
    """Name the episode if its files are missing or damaged."""
    try:
        yield
    except (OSError, ValueError, LookupError, TypeError, zipfile.BadZipFile, zlib.error) as error:
        raise OdysseyError(f"{episode.folder} is damaged: {type(error).__name__}: {error}") from None
