"""This module makes a task file's history: the chat that the file gives, or else one written around its facts.

The history is the user's earlier chat with the assistant, in dated sessions. A fact is something said there that the
task needs. The file puts *stars* around a fact's values.
"""

import heapq
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.history import Fact, Session, Turn, count_tokens, transcript
from pytest_odyssey.core.spelling import Name, mentions
from pytest_odyssey.core.yaml_document import Place, YamlDocument
from pytest_odyssey.people.clock import workdays_after
from pytest_odyssey.people.dialogue import Matter, Statement, side_projects, write_history
from pytest_odyssey.people.dialogue.wording import spoken
from pytest_odyssey.people.names import NameSupply
from pytest_odyssey.taskfiles.model import Revision, SessionEntry, TaskFile

History = tuple[tuple[Session, ...], tuple[Fact, ...]]
"""The sessions of a chat, and the facts that the task needs from them."""
DEFAULT_TOKENS = 3600
_WORKDAYS = 5
"""A written history covers this many working days before the request."""


def history_of(
    task: TaskFile, document: YamlDocument, people: Sequence[str], tokens: int | None, draw: Draw
) -> History:
    """Return the task's history. If it is shorter than `tokens`, chat about other matters is added."""
    write = partial(_write_history, task, document, people, draw)
    statements = _statements(task)
    wanted_tokens = tokens or 0

    if task.history:
        sessions = [_session(entry) for entry in task.history]
        facts = []
        for place, statement in statements.items():
            text, values = spoken(statement.text, task.now.date(), draw)
            session, turn = _position_of(text, values, sessions)
            if values and session is None:
                raise document.mistake(place, f"no turn of the history holds {' and '.join(values)}")
            facts.append(Fact(text, values, session, turn, superseded=statement.role == "superseded"))
        missing_tokens = wanted_tokens - count_tokens(transcript(sessions))
        if missing_tokens <= 0:
            return tuple(sessions), tuple(facts)
        filler, _ = write([], missing_tokens)
        return _merged(sessions, facts, filler)

    if statements:
        try:
            asides = [Statement(text, "aside") for text in task.asides]
            return write([*statements.values(), *asides], max(DEFAULT_TOKENS, wanted_tokens))
        except ValueError as mistake:
            raise document.mistake(("facts",), str(mistake)) from None

    if wanted_tokens:
        return write([], wanted_tokens)
    return (), ()


def _statements(task: TaskFile) -> dict[Place, Statement]:
    """Return what the user says in the task's facts, by place in the file. A revision makes two statements."""
    statements: dict[Place, Statement] = {}
    for index, fact in enumerate(task.facts):
        if isinstance(fact, Revision):
            number_of_first = len(statements)
            statements["facts", index, "first"] = Statement(fact.first, "superseded")
            statements["facts", index, "then"] = Statement(fact.then, follows=number_of_first)
        else:
            statements["facts", index] = Statement(fact)
    return statements


def _write_history(
    task: TaskFile,
    document: YamlDocument,
    people: Sequence[str],
    draw: Draw,
    statements: Sequence[Statement],
    tokens: int,
) -> History:
    """Write a chat in which the user makes these statements, among other matters."""
    days = [workdays_after(task.now.date(), offset) for offset in range(-_WORKDAYS, 0)]
    # Any capitalised word of the file may be a name, which the chat about other matters must not use.
    taken_names = set(re.findall(r"[A-Z][a-z]+", f"{document.data} {people}"))
    topic = task.topic if "topic" in task.model_fields_set else ""
    # That chat is only about side projects. Chat from a built-in task might seem to be what the request refers to.
    others = side_projects(f"{topic} {task.request}", days[-1], NameSupply(draw, taken_names), draw.fork("others"))
    matter = Matter(topic, statements, verbatim=True)
    user = Name(task.user).first
    history = write_history(matter, others, user=user, days=days, tokens=tokens, draw=draw, taken=taken_names)
    return history.sessions, history.facts


def _session(entry: SessionEntry) -> Session:
    return Session(str(entry.date), tuple(Turn(turn.speaker, turn.text) for turn in entry.turns))


def _position_of(text: str, values: Sequence[str], sessions: Sequence[Session]) -> tuple[int | None, int | None]:
    """Return the indexes of the session and the turn that state a fact, or None twice.

    That is the first turn that has the fact's text word for word, or else the first that has all of its values.
    """
    searches = [[text], values] if values else [[text]]
    for phrases in searches:
        for session_index, session in enumerate(sessions):
            for turn_index, turn in enumerate(session.turns):
                if all(mentions(turn.text, phrase) for phrase in phrases):
                    return session_index, turn_index
    return None, None


def _merged(sessions: Sequence[Session], facts: Sequence[Fact], filler: Sequence[Session]) -> History:
    """Put the filler among the sessions by date, and point each fact to its session's new index."""
    merged = tuple(heapq.merge(sessions, filler, key=lambda session: session.date))
    own_sessions = {id(session) for session in sessions}
    new_indexes = [index for index, session in enumerate(merged) if id(session) in own_sessions]
    moved_facts = []
    for fact in facts:
        if fact.session is not None:
            fact = replace(fact, session=new_indexes[fact.session])
        moved_facts.append(fact)
    return merged, tuple(moved_facts)
