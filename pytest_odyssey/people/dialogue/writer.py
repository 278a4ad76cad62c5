"""Lays the job's statements and the other matters out over the days."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import cycle

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.history import Fact, Session, Turn
from pytest_odyssey.core.resources import material
from pytest_odyssey.people.blanks import Blanks
from pytest_odyssey.people.dialogue.voice import Voice
from pytest_odyssey.people.dialogue.wording import Statement, spoken
from pytest_odyssey.people.names import Strangers

_MIN_TURNS = 100
_MIN_DAYS_WITH_FACTS = 3
_EXCHANGES_PER_SESSION = 40
"""A day that holds more, as in a stretched history, is split into several sessions."""


@dataclass(frozen=True)
class _Exchange:
    day: int
    place: float
    """Orders the day's exchanges."""
    turns: Sequence[Turn]
    fact: Fact | None = None


def write_history(
    statements: Sequence[Statement],
    *,
    topic: str,
    request: str,
    user: str,
    days: Sequence[date],
    taken: Collection[str],
    tokens: int,
    draw: Draw,
) -> tuple[tuple[Session, ...], tuple[Fact, ...]]:
    """A history of at least `tokens`, and where its facts are. The other matters use no name that is `taken`.

    Asking for more tokens only adds exchanges: the job's own keep their words, their day and their order.
    """
    voice = Voice(user, draw.fork("voice"))
    exchanges = list(_thread(statements, topic, days, voice, draw.fork("job"), is_job=True))
    exchanges += _courtesies(len(days), voice, draw.fork("courtesies"))
    others = _other_matters(f"{topic} {request}", days, Strangers(draw.fork("names"), taken), voice, draw.fork("rest"))
    characters, turns = _size(exchanges)
    while characters < 4 * tokens or turns < _MIN_TURNS:
        more = next(others)
        exchanges += more
        characters, turns = (total + added for total, added in zip((characters, turns), _size(more), strict=True))
    return _sessions(exchanges, days)


def _size(exchanges: Sequence[_Exchange]) -> tuple[int, int]:
    turns = [turn for exchange in exchanges for turn in exchange.turns]
    return sum(len(str(turn)) + 1 for turn in turns), len(turns)


def _thread(
    statements: Sequence[Statement], topic: str, days: Sequence[date], voice: Voice, draw: Draw, *, is_job: bool
) -> Iterator[_Exchange]:
    for statement, day in zip(statements, _days_for(statements, len(days), draw), strict=True):
        words, values = spoken(statement.text, days[day], draw)
        is_fact = is_job and statement.role != "aside"
        fact = Fact(words, values, superseded=statement.role == "superseded") if is_fact else None
        turns = voice.exchange(words, "that one" if statement.role == "aside" else topic)
        if is_fact and not turns:
            raise ValueError(f"a fact is said twice: {words}")
        yield _Exchange(day, draw.random(), turns, fact)


def _days_for(statements: Sequence[Statement], count: int, draw: Draw) -> list[int]:
    """Any days on which changes follow what they change, and over which the needed statements are spread."""
    needed = [at for at, each in enumerate(statements) if each.role == "needed"]
    while True:
        days = [draw.integer(0, count - 1) for _ in statements]
        is_ordered = all(each.follows is None or days[each.follows] < days[at] for at, each in enumerate(statements))
        if is_ordered and len({days[at] for at in needed}) >= min(_MIN_DAYS_WITH_FACTS, len(needed)):
            return days


def _courtesies(days: int, voice: Voice, draw: Draw) -> Iterator[_Exchange]:
    bank = material("people/chat.yaml")
    for kind, place in (("greetings", -1.0), ("farewells", 2.0)):
        for day, lines in enumerate(draw.sample(bank[kind], days)):
            if draw.chance(0.7):
                yield _Exchange(day, place, voice.chatter(lines))


def _other_matters(
    job: str, days: Sequence[date], strangers: Strangers, voice: Voice, draw: Draw
) -> Iterator[list[_Exchange]]:
    """Without end. A matter of the job's own kind is left out, since the request could be taken to mean it."""
    stems = _stems(job)
    matters = [each for each in material("people/matters.yaml") if stems.isdisjoint(_stems(each["topic"]))]
    small_talk = iter(draw.shuffled(material("people/chat.yaml")["small talk"]))
    for matter in cycle(draw.shuffled(matters)):
        blanks = Blanks(draw, strangers, days[-1])
        topic = blanks["topic"] = matter["topic"].format_map(blanks)
        blanks["Topic"] = topic[0].upper() + topic[1:]
        texts = [matter["says"][0], *(text for text in matter["says"][1:] if draw.chance(0.85))]
        statements = [Statement(text.format_map(blanks)) for text in texts]
        if draw.chance(0.6):
            statements.append(Statement(matter["then"].format_map(blanks), follows=0))
        found = list(_thread(statements, topic, days, voice, draw, is_job=False))
        if draw.chance(0.4) and (lines := next(small_talk, None)):
            found.append(_Exchange(draw.integer(0, len(days) - 1), draw.random(), voice.chatter(lines)))
        yield found


def _stems(text: str) -> set[str]:
    return {word[:5] for word in re.findall(r"[a-z]{4,}", re.sub(r"\{\w+\}", "", text.lower()))}


def _sessions(exchanges: Sequence[_Exchange], days: Sequence[date]) -> tuple[tuple[Session, ...], tuple[Fact, ...]]:
    sessions: list[Session] = []
    facts: list[Fact] = []
    for number, day in enumerate(days):
        own = sorted((each for each in exchanges if each.day == number and each.turns), key=lambda each: each.place)
        parts = -(-len(own) // _EXCHANGES_PER_SESSION)
        for part in range(parts):
            turns: list[Turn] = []
            for exchange in own[part * len(own) // parts : (part + 1) * len(own) // parts]:
                if fact := exchange.fact:
                    facts.append(Fact(fact.text, fact.values, len(sessions), len(turns), fact.superseded))
                turns += exchange.turns
            sessions.append(Session(day.isoformat(), tuple(turns)))
    return tuple(sessions), tuple(facts)
