"""Lays the job and the other matters out over the days."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import chain

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.history import Fact, Session, Turn
from pytest_odyssey.core.resources import material
from pytest_odyssey.people.dialogue.matter import Matter
from pytest_odyssey.people.dialogue.planning import RemarkPlan, plan
from pytest_odyssey.people.dialogue.thread import Passage, Thread, Words
from pytest_odyssey.people.dialogue.voice import ASSISTANT, Role, Voice

_MIN_TURNS = 100
_TURNS_PER_SESSION = 80
"""A day that holds more, as in a stretched history, is split into several sessions."""
_MAY_REPEAT = 40
"""A turn of up to this many characters may come any number of times."""
_REMEMBERED = 30_000
"""After this many characters, phrases may come again. Otherwise the job, which is written early, would stand out in a
stretched history by having had the pick of them."""
_ATTEMPTS = 20
_STORIES = 2


@dataclass(frozen=True)
class History:
    sessions: tuple[Session, ...]
    facts: tuple[Fact, ...]
    is_revised: bool
    """Whether the job's superseded statements were said. If not, the user gave the final values at once."""


def write_history(
    job: Matter,
    others: Iterator[Matter],
    *,
    user: str,
    days: Sequence[date],
    tokens: int,
    draw: Draw,
    taken: Collection[str] = (),
    role: Role | None = None,
) -> History:
    """A history of at least `tokens`, with as many of the `others` as that takes. No colleague's name is in `taken`.

    Asking for more tokens only adds matters: the job's own turns keep their words, their day and their order.
    """
    _refuse_repeats(job)
    chat = _Chat(days, Voice(user, taken, draw.fork("voice")))
    chat.add_small_talk(role, draw.fork("small talk"))
    # The first of the others may be of the job's own kind. Whichever of the two comes second must find other words, and
    # that should not always be the other.
    matters = chain(draw.shuffled([job, next(others)]), others)
    told = None
    for number, matter in enumerate(matters):
        written = chat.add(matter, draw.fork("matter", number), is_job=matter is job)
        if matter is job:
            told = written
        if told and chat.characters >= 4 * tokens and chat.turns >= _MIN_TURNS:
            sessions, starts = _sessions(chat.passages, days)
            return History(sessions, _facts(told[1], starts), told[0].is_revised)
    raise ValueError(f"the other matters ran out before {tokens} tokens")


def _refuse_repeats(job: Matter) -> None:
    seen = set()
    for statement in job.statements:
        if statement.text in seen and statement.role != "aside":
            raise ValueError(f"a fact is said twice: {statement.text.replace('*', '')}")
        seen.add(statement.text)


class _Chat:
    """The passages so far, in no order."""

    def __init__(self, days: Sequence[date], voice: Voice) -> None:
        self.passages: list[Passage] = []
        self.characters = 0
        self.turns = 0
        self._days = days
        self._voice = voice
        self._used: set[str] = set()
        self._of_the_job: set[str] = set()
        self._forget_at = _REMEMBERED

    def add(self, matter: Matter, draw: Draw, *, is_job: bool) -> tuple[RemarkPlan, Thread]:
        planned = plan(matter, len(self._days), self._voice.colleagues, draw)
        nickname = self._voice.nickname(is_for_the_job=is_job) if matter.name and draw.chance(0.35) else None
        for _ in range(_ATTEMPTS):
            thread = Thread(matter, self._days, self._voice, nickname, draw)
            thread.write(planned.remarks, self._used)
            long = [turn.text for passage in thread.passages for turn in passage.turns if len(turn.text) > _MAY_REPEAT]
            if self._used.isdisjoint(long) and len(set(long)) == len(long):
                break
        self._used.update(long, thread.wordings, matter.opening[1:])
        if is_job:
            self._of_the_job = thread.wordings
        self._keep(thread.passages)
        if self.characters > self._forget_at:
            self._used = set(self._of_the_job)
            self._forget_at += _REMEMBERED
        return planned, thread

    def add_small_talk(self, role: Role | None, draw: Draw) -> None:
        count = len(self._days)
        for kind, place in (("greetings", -2.0), ("farewells", 2.0)):
            for day, lines in zip(range(count), draw.shuffled(self._voice.manner[kind]), strict=False):
                if draw.chance(0.8):
                    self._chatter(day, place, lines)
        if role:
            self._chatter(0, -1.0, role.says)
        for story in draw.sample(material("people/chat.yaml")["stories"], _STORIES):
            days = sorted(draw.sample(range(count), min(count, len(story))))
            for day, lines in zip(days, story, strict=False):
                self._chatter(day, draw.random(), lines)

    def _chatter(self, day: int, place: float, lines: Sequence[str]) -> None:
        speakers = (self._voice.user, ASSISTANT)
        self._keep([Passage(day, place, [Turn(speakers[index % 2], line) for index, line in enumerate(lines)])])

    def _keep(self, passages: Sequence[Passage]) -> None:
        self.passages += passages
        for passage in passages:
            self.turns += len(passage.turns)
            self.characters += sum(len(str(turn)) + 1 for turn in passage.turns)


Starts = Mapping[Passage, tuple[int, int]]
"""The session and the turn at which each passage starts."""


def _sessions(passages: Sequence[Passage], days: Sequence[date]) -> tuple[tuple[Session, ...], Starts]:
    """No passage is split between two sessions."""
    sessions: list[Session] = []
    starts = {}
    for number, day in enumerate(days):
        todays = sorted((passage for passage in passages if passage.day == number), key=lambda passage: passage.place)
        # A history of ordinary length has one session a day, however its turns happen to fall.
        parts = max(1, round(sum(len(passage.turns) for passage in todays) / _TURNS_PER_SESSION - 0.25))
        for part in range(parts if todays else 0):
            turns: list[Turn] = []
            for passage in todays[part * len(todays) // parts : (part + 1) * len(todays) // parts]:
                starts[passage] = (len(sessions), len(turns))
                turns += passage.turns
            sessions.append(Session(day.isoformat(), tuple(turns)))
    return tuple(sessions), starts


def _facts(thread: Thread, starts: Starts) -> tuple[Fact, ...]:
    def placed(words: Words) -> Fact:
        session, start = starts[words.passage]
        return Fact(words.text, words.values, session, start + words.turn)

    facts = []
    for remark, words in thread.said.items():
        if remark.role in ("needed", "superseded"):
            needs = tuple(dict.fromkeys(map(placed, words.needs)))
            is_superseded = remark.role == "superseded"
            facts.append(replace(placed(words), superseded=is_superseded, needs=needs, meaning=words.meaning))
    return tuple(facts)
