"""A task file's history: the one that it gives, or one written around its facts."""

import heapq
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.history import Fact, Session, Turn, count_tokens, transcript
from pytest_odyssey.core.spelling import mentions
from pytest_odyssey.core.yaml_document import Place, YamlDocument
from pytest_odyssey.people.clock import workdays_after
from pytest_odyssey.people.dialogue import Matter, Statement, side_projects, write_history
from pytest_odyssey.people.dialogue.wording import spoken
from pytest_odyssey.people.names import NameSupply
from pytest_odyssey.taskfiles.model import Revision, TaskFile

History = tuple[tuple[Session, ...], tuple[Fact, ...]]
DEFAULT_TOKENS = 3600


def history_of(
    task: TaskFile, document: YamlDocument, people: Sequence[str], tokens: int | None, draw: Draw
) -> History:
    def write(statements: Sequence[Statement], tokens: int) -> History:
        """The other matters are side projects alone. A shipped job could be a rival that the request fits as well."""
        days = [workdays_after(task.now.date(), ago) for ago in range(-5, 0)]
        taken = set(re.findall(r"[A-Z][a-z]+", f"{document.data} {people}"))
        topic = task.topic if "topic" in task.model_fields_set else ""
        others = side_projects(f"{topic} {task.request}", days[-1], NameSupply(draw, taken), draw.fork("others"))
        job, user = Matter(topic, statements, verbatim=True), task.user.partition(" ")[0]
        history = write_history(job, others, user=user, days=days, tokens=tokens, draw=draw, taken=taken)
        return history.sessions, history.facts

    statements = dict(_statements(task))
    if not task.history:
        if not statements:
            return write([], tokens=tokens) if tokens else ((), ())
        try:
            asides = [Statement(text, "aside") for text in task.asides]
            return write([*statements.values(), *asides], tokens=max(DEFAULT_TOKENS, tokens or 0))
        except ValueError as mistake:
            raise document.mistake(("facts",), str(mistake)) from None
    sessions = [Session(str(x.date), tuple(Turn(turn.speaker, turn.text) for turn in x.turns)) for x in task.history]
    facts = [_found(document, place, each, sessions, task, draw) for place, each in statements.items()]
    lacking = (tokens or 0) - count_tokens(transcript(sessions))
    if lacking <= 0:
        return tuple(sessions), tuple(facts)
    longer = list(heapq.merge(sessions, write([], tokens=lacking)[0], key=lambda session: session.date))
    moved = [at for at, session in enumerate(longer) if any(session is own for own in sessions)]
    return tuple(longer), tuple(x if x.session is None else replace(x, session=moved[x.session]) for x in facts)


def _statements(task: TaskFile) -> Iterator[tuple[Place, Statement]]:
    count = 0
    for index, fact in enumerate(task.facts):
        if isinstance(fact, Revision):
            yield ("facts", index, "first"), Statement(fact.first, "superseded")
            yield ("facts", index, "then"), Statement(fact.then, follows=count)
        else:
            yield ("facts", index), Statement(fact)
        count += 2 if isinstance(fact, Revision) else 1


def _found(
    document: YamlDocument, place: Place, statement: Statement, sessions: Sequence[Session], task: TaskFile, draw: Draw
) -> Fact:
    """At the turn that says it word for word, or else at the first that holds all of its values."""
    text, values = spoken(statement.text, task.now.date(), draw)
    turns = [(day, at, turn.text) for day, each in enumerate(sessions) for at, turn in enumerate(each.turns)]
    holding = [each for each in turns if mentions(each[2], text)]
    holding = holding or [each for each in turns if values and all(mentions(each[2], value) for value in values)]
    if values and not holding:
        raise document.mistake(place, f"no turn of the history holds {' and '.join(values)}")
    session, turn, _ = holding[0] if holding else (None, None, "")
    return Fact(text, values, session, turn, statement.role == "superseded")
