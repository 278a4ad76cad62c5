"""Assembles a chat history from the threads of the job and of other matters, with some small talk.

A matter is a piece of work that the user talks about, and the job is the one that the task asks for. A thread is all
the talk about one matter, and a passage is an unbroken run of turns on one day. A stretched history is one that has
been made longer than usual by asking for more tokens.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import chain, cycle
from typing import NamedTuple

from pytest_odyssey.core.draw import Draw
from pytest_odyssey.core.history import Fact, Session, Turn
from pytest_odyssey.core.resources import material
from pytest_odyssey.people.dialogue.matter import Matter
from pytest_odyssey.people.dialogue.planning import plan_remarks
from pytest_odyssey.people.dialogue.thread import Passage, Thread, Utterance
from pytest_odyssey.people.dialogue.voice import ASSISTANT, Role, Voice

_MIN_TURNS = 100
_CHARACTERS_PER_TOKEN = 4
_TURNS_PER_SESSION = 80
"""A day with many more turns than this, as in a stretched history, is split into several sessions."""

_MAX_REPEATABLE_CHARACTERS = 40
"""A turn up to this long, such as "Noted.", may come any number of times."""
_MAX_WORDING_ATTEMPTS = 20
"""How often a thread is worded again to avoid repeating a longer turn."""
_REUSE_PHRASES_AFTER = 30_000
"""After every so many characters, used phrases become free again. Otherwise the job, which is written early, would
stand out in a stretched history by having had the pick of them."""

_CHANCE_OF_A_NICKNAME = 0.35
_CHANCE_OF_A_GREETING = 0.8
_STORIES = 2

# A thread's passages have a random position from 0 to 1 in their day. These come before and after them all.
_GREETING_POSITION = -2.0
_SELF_INTRODUCTION_POSITION = -1.0
_FAREWELL_POSITION = 2.0


@dataclass(frozen=True)
class History:
    """A history holds the sessions of a chat, and where in them the job's facts were said."""

    sessions: tuple[Session, ...]
    facts: tuple[Fact, ...]
    is_revised: bool
    """Whether the job's superseded statements were said. If not, the user gave the final values from the start."""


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
    """Write a history of at least `tokens` tokens about the job, using as many of the `others` as that takes.

    `taken` holds names that no colleague in the chat should have. Asking for more tokens only adds matters: the job's
    own turns keep their words, their day and their order.
    """
    _refuse_repeated_facts(job)
    chat = _Chat(job, days, Voice(user, taken, draw.fork("voice")))
    chat.add_small_talk(role, draw.fork("small talk"))
    # The first of the others may be of the same kind as the job. Whichever of the two is written second must find other
    # words, so the order is random: otherwise the job would always have the usual words.
    first_two = draw.shuffled([job, next(others)])
    for number, matter in enumerate(chain(first_two, others)):
        chat.add_matter(matter, draw.fork("matter", number))
        is_long_enough = chat.characters >= tokens * _CHARACTERS_PER_TOKEN and chat.turns >= _MIN_TURNS
        if chat.job_thread and is_long_enough:
            sessions, starts = _split_into_sessions(chat.passages, days)
            return History(sessions, _facts(chat.job_thread, starts), chat.job_is_revised)
    raise ValueError(f"the other matters ran out before {tokens} tokens")


def _refuse_repeated_facts(job: Matter) -> None:
    earlier_texts = set()
    for statement in job.statements:
        if statement.text in earlier_texts and statement.role != "aside":
            raise ValueError(f"a fact is said twice: {statement.text.replace('*', '')}")
        earlier_texts.add(statement.text)


class _Chat:
    """A chat collects passages, in no particular order, and keeps their longer turns from repeating."""

    def __init__(self, job: Matter, days: Sequence[date], voice: Voice) -> None:
        self.passages: list[Passage] = []
        self.characters = 0
        self.turns = 0
        self.job_thread: Thread | None = None
        self.job_is_revised = False
        self._job = job
        self._days = days
        self._voice = voice
        self._used_texts: set[str] = set()
        self._reuse_phrases_at = _REUSE_PHRASES_AFTER

    def add_matter(self, matter: Matter, draw: Draw) -> None:
        is_job = matter is self._job
        plan = plan_remarks(matter, len(self._days), self._voice.colleagues, draw)
        nickname = None
        if matter.name and draw.chance(_CHANCE_OF_A_NICKNAME):
            nickname = self._voice.nickname(is_for_the_job=is_job)

        # If every attempt repeats something, the last one is kept.
        for _ in range(_MAX_WORDING_ATTEMPTS):
            thread = Thread(matter, self._days, self._voice, nickname, draw)
            thread.write(plan.remarks, self._used_texts)
            long_turns = _long_turns(thread)
            repeats_itself = len(set(long_turns)) < len(long_turns)
            if not repeats_itself and self._used_texts.isdisjoint(long_turns):
                break

        self._add_passages(thread.passages)
        if is_job:
            self.job_thread = thread
            self.job_is_revised = plan.is_revised
        self._used_texts.update(long_turns, thread.wordings)
        if matter.opening:
            _, reply_to_opening = matter.opening
            self._used_texts.add(reply_to_opening)
        if self.characters > self._reuse_phrases_at:
            self._free_used_phrases()

    def add_small_talk(self, role: Role | None, draw: Draw) -> None:
        """Add greetings and farewells, the user's introduction of their role, and stories about life outside work."""
        day_count = len(self._days)
        for kind, position in (("greetings", _GREETING_POSITION), ("farewells", _FAREWELL_POSITION)):
            exchanges = draw.shuffled(self._voice.manner[kind])
            for day, lines in enumerate(exchanges[:day_count]):
                if draw.chance(_CHANCE_OF_A_GREETING):
                    self._add_exchange(day, position, lines)
        if role:
            self._add_exchange(day=0, position=_SELF_INTRODUCTION_POSITION, lines=role.says)
        for story in draw.sample(material("people/chat.yaml")["stories"], _STORIES):
            story_days = sorted(draw.sample(range(day_count), min(day_count, len(story))))
            for day, lines in zip(story_days, story, strict=False):
                self._add_exchange(day, draw.random(), lines)

    def _free_used_phrases(self) -> None:
        """Allow everything to be said again, except the job's remarks."""
        self._used_texts = set(self.job_thread.wordings) if self.job_thread else set()
        self._reuse_phrases_at += _REUSE_PHRASES_AFTER

    def _add_exchange(self, day: int, position: float, lines: Sequence[str]) -> None:
        speakers = cycle((self._voice.user, ASSISTANT))
        turns = [Turn(speaker, line) for speaker, line in zip(speakers, lines, strict=False)]
        self._add_passages([Passage(day, position, turns)])

    def _add_passages(self, passages: Sequence[Passage]) -> None:
        self.passages += passages
        for passage in passages:
            self.turns += len(passage.turns)
            self.characters += sum(len(f"{turn}\n") for turn in passage.turns)


def _long_turns(thread: Thread) -> list[str]:
    texts: list[str] = []
    for passage in thread.passages:
        texts += [turn.text for turn in passage.turns if len(turn.text) > _MAX_REPEATABLE_CHARACTERS]
    return texts


class _PassageStart(NamedTuple):
    session: int
    turn: int


def _split_into_sessions(
    passages: Sequence[Passage], days: Sequence[date]
) -> tuple[tuple[Session, ...], dict[Passage, _PassageStart]]:
    """Put the passages in order. Return the sessions, and where in them each passage starts."""
    sessions: list[Session] = []
    starts = {}
    for index, day in enumerate(days):
        passages_of_day = [passage for passage in passages if passage.day == index]
        passages_of_day.sort(key=lambda passage: passage.position)
        for passages_of_session in _split_day(passages_of_day):
            turns: list[Turn] = []
            for passage in passages_of_session:
                starts[passage] = _PassageStart(session=len(sessions), turn=len(turns))
                turns += passage.turns
            sessions.append(Session(day.isoformat(), tuple(turns)))
    return tuple(sessions), starts


def _split_day(passages: Sequence[Passage]) -> Iterator[Sequence[Passage]]:
    """Yield the passages of each session of one day. The sessions get about the same number of passages."""
    if not passages:
        return
    turn_count = sum(len(passage.turns) for passage in passages)
    # Taking off 0.25 makes the rounding lean downwards, so that even the busiest day of an ordinary history stays
    # one session.
    session_count = max(1, round(turn_count / _TURNS_PER_SESSION - 0.25))
    for session in range(session_count):
        start = session * len(passages) // session_count
        stop = (session + 1) * len(passages) // session_count
        yield passages[start:stop]


def _facts(thread: Thread, starts: Mapping[Passage, _PassageStart]) -> tuple[Fact, ...]:
    """Return the thread's needed and superseded remarks as facts, each with its session and turn."""

    def locate(utterance: Utterance) -> Fact:
        start = starts[utterance.passage]
        return Fact(utterance.text, utterance.values, start.session, start.turn + utterance.turn)

    facts = []
    for remark, utterance in thread.utterances.items():
        if remark.role not in ("needed", "superseded"):
            continue
        needs = dict.fromkeys(locate(needed) for needed in utterance.needs)
        is_superseded = remark.role == "superseded"
        facts.append(
            replace(locate(utterance), superseded=is_superseded, needs=tuple(needs), meaning=utterance.meaning)
        )
    return tuple(facts)
