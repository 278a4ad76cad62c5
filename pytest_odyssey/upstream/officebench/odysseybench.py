"""This module reads OdysseyBench, whose tasks pair OfficeBench's files with a short request and a chat history."""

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
from pytest_odyssey.upstream.officebench.tasks import Subtask, build_spec, name_of, tags_of

BENCHMARK = Benchmark("OdysseyBench", "https://github.com/microsoft/OdysseyBench", ("subtasks_plus", "subtasks_neo"))


class _SubtaskWithHistory(Subtask):
    """A task file of OdysseyBench. Its `task` is the full request, which the agent is not normally shown."""

    query_sentence: str = Field(min_length=1)
    """The short request, which makes sense only with the chat history."""
    ground_truth_memory: tuple[Any, ...] = ()
    """The facts in the history that the task needs."""


class _Chat(BaseModel):
    conversation: Json
    """Holds each session's turns under `session_N`, and its date under `session_N_date_time`."""


class _ChatTurn(BaseModel):
    speaker: str
    text: str


def tasks(suite: str, options: Options) -> list[Task]:
    """Return the tasks of both of its splits, `plus` and `neo`, with names such as `plus-1-1.0`."""
    paths = BENCHMARK.task_files(options.data)
    if options.history_tokens:
        raise SuiteUnavailable("OdysseyBench's histories are fixed, so --odyssey-history-tokens cannot stretch them")
    require_testbeds(paths)
    listed = []
    for path in paths:
        split = path.parent.name.removeprefix("subtasks_")
        history = path.parent.parent / f"chat_histories_{split}" / f"{path.stem}_day_session.json"
        subtask = validated(_SubtaskWithHistory, read_json(path), path)
        tags = {**tags_of(path), "split": split}
        build = partial(_spec_with_history, path, subtask, history)
        listed.append(Task(suite, f"{split}-{name_of(path)}", options.seed, tags, build))
    return listed


def _spec_with_history(path: Path, subtask: _SubtaskWithHistory, history: Path) -> Spec:
    spec = replace(
        build_spec(path, subtask, subtask.query_sentence),
        facts=tuple(Fact(_fact_text(memory)) for memory in subtask.ground_truth_memory),
        atomic=instruction(subtask.username, subtask.now, subtask.task),  # the version that needs no history
    )
    if history.is_file():
        return replace(spec, history=_history(history))

    def refuse_to_boot() -> NoReturn:
        # An OdysseyError would stop the run, and the other tasks have what they need.
        raise InfrastructureError(f"{path} has no chat history: {history} is missing")

    return replace(spec, boot=refuse_to_boot)


def _history(path: Path) -> tuple[Session, ...]:
    """Read a chat history. Sessions are ordered by number, since dates start again where chats were joined."""
    chats = read_json(path)
    if not isinstance(chats, list):
        chats = [chats]
    sessions = []
    for chat in chats:
        conversation = validated(_Chat, chat, path).conversation
        keys = [key for key in conversation if re.fullmatch(r"session_[0-9]{1,9}", key)]
        for key in sorted(keys, key=lambda key: int(key.removeprefix("session_"))):
            sessions.append(_session(conversation, key, path))
    if not sessions:
        raise OdysseyError(f"{path} holds no session")
    return tuple(sessions)


def _session(conversation: Json, key: str, path: Path) -> Session:
    date = conversation.get(f"{key}_date_time")
    raw_turns = conversation[key]
    if not isinstance(date, str) or not isinstance(raw_turns, list):
        raise OdysseyError(f"{path}: {key} must be a list of turns, and {key}_date_time its date")
    turns = []
    for number, raw_turn in enumerate(raw_turns, start=1):
        turn = validated(_ChatTurn, raw_turn, f"{path}: {key}, turn {number}")
        turns.append(Turn(turn.speaker, turn.text))
    return Session(date, tuple(turns))


def _fact_text(memory: object) -> str:
    """Put one entry of `ground_truth_memory` into words. Its keys are kept, since they may carry the meaning."""
    if isinstance(memory, dict):
        if list(memory) in (["fact"], ["note"]):  # these keys say nothing
            [value] = memory.values()
            return _fact_text(value)
        return "; ".join(f"{key}: {_fact_text(value)}" for key, value in memory.items())
    return memory if isinstance(memory, str) else json.dumps(memory, ensure_ascii=False)
