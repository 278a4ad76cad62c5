"""OdysseyBench: OfficeBench's folders, with short requests and the chat histories that explain them."""

import json
import re
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NoReturn

from pydantic import BaseModel, Field

from pytest_odyssey.core.errors import InfrastructureError, OdysseyError, SuiteUnavailable
from pytest_odyssey.core.history import Fact, Session, Turn
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.core.task import Spec, Task
from pytest_odyssey.office.environment import instruction
from pytest_odyssey.upstream.officebench.folders import Benchmark, read_json, require_testbeds, validated
from pytest_odyssey.upstream.officebench.tasks import Subtask, name_of, specify, tags_of

BENCHMARK = Benchmark("OdysseyBench", "https://github.com/microsoft/OdysseyBench", ("subtasks_plus", "subtasks_neo"))


class _Subtask(Subtask):
    query_sentence: str = Field(min_length=1)
    ground_truth_memory: tuple[Any, ...] = ()


class _Chat(BaseModel):
    conversation: Json


class _Turn(BaseModel):
    speaker: str
    text: str


def tasks(suite: str, options: Options) -> list[Task]:
    paths = BENCHMARK.task_files(options.data)
    if options.history_tokens:
        raise SuiteUnavailable("OdysseyBench's histories are fixed, so --odyssey-history-tokens cannot stretch them")
    require_testbeds(paths)
    found = []
    for path in paths:
        split = path.parent.name.removeprefix("subtasks_")
        history = path.parent.parent / f"chat_histories_{split}" / f"{path.stem}_day_session.json"
        build = partial(_specify, path, validated(_Subtask, read_json(path), path), history)
        found.append(Task(suite, f"{split}-{name_of(path)}", options.seed, {**tags_of(path), "split": split}, build))
    return found


def _specify(path: Path, subtask: _Subtask, history: Path) -> Spec:
    spec = replace(
        specify(path, subtask, subtask.query_sentence),
        facts=tuple(Fact(_worded(memory)) for memory in subtask.ground_truth_memory),
        atomic=instruction(subtask.username, subtask.now, subtask.task),
    )
    if history.is_file():
        return replace(spec, history=_history(history))

    def refuse_to_boot() -> NoReturn:
        # An OdysseyError would stop the run, and the other tasks have what they need.
        raise InfrastructureError(f"{path} has no chat history: {history} is missing")

    return replace(spec, boot=refuse_to_boot)


def _history(path: Path) -> tuple[Session, ...]:
    """In the order of the sessions' numbers, since dates start again where one task's chat follows another's."""
    chats = read_json(path)
    sessions = []
    for chat in chats if isinstance(chats, list) else [chats]:
        conversation = validated(_Chat, chat, path).conversation
        keys = [key for key in conversation if re.fullmatch(r"session_[0-9]{1,9}", key)]
        for key in sorted(keys, key=lambda key: int(key.removeprefix("session_"))):
            sessions.append(_session(conversation, key, path))
    if not sessions:
        raise OdysseyError(f"{path} holds no session")
    return tuple(sessions)


def _session(conversation: Json, key: str, path: Path) -> Session:
    date, turns = conversation.get(f"{key}_date_time"), conversation[key]
    if not isinstance(date, str) or not isinstance(turns, list):
        raise OdysseyError(f"{path}: {key} must be a list of turns, and {key}_date_time its date")
    said = (validated(_Turn, turn, f"{path}: {key}, turn {number}") for number, turn in enumerate(turns, 1))
    return Session(date, tuple(Turn(turn.speaker, turn.text) for turn in said))


def _worded(memory: object) -> str:
    """A memory has no fixed keys, and a key may carry part of the meaning."""
    if isinstance(memory, dict):
        if len(memory) == 1 and memory.keys() <= {"fact", "note"}:
            return _worded(*memory.values())
        return "; ".join(f"{key}: {_worded(value)}" for key, value in memory.items())
    return memory if isinstance(memory, str) else json.dumps(memory, ensure_ascii=False)
