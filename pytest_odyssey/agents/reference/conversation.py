"""The messages of one episode, and what to leave out when they do not fit.

A provider caches the start of a prompt, and charges in full for all that follows a change. So the conversation only
grows at its end for as long as it can, and is then trimmed by a large step.
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace

from pytest_odyssey.agents.reference.settings import AgentSettings
from pytest_odyssey.agents.wording import data_url, laid_out
from pytest_odyssey.core.episode import Episode
from pytest_odyssey.core.plain_data import Json

CHARACTERS_PER_TOKEN = 4
_STUB = 300
"""What is left of an old observation: its start says what it was."""
_LEAST = 1000
"""The latest observation is never cut below this."""
_IMAGE = 1000 * CHARACTERS_PER_TOKEN
_FRAME = 40
"""Around each message."""
_FILLED_AFTER_TRIM = 0.6
"""The share of their room that the turns are trimmed to, so that many more fit before the next trim."""
_LEAST_SLACK = 6
_PLAIN_FIELDS = ("role", "content", "tool_calls")


@dataclass(frozen=True)
class Exchange:
    """A reply and what came of it. The opening observation is a turn with no reply."""

    said: Json | None
    results: tuple[str, ...]
    images: tuple[bytes, ...] = ()
    said_size: int = 0

    @property
    def size(self) -> int:
        return self.said_size + sum(len(text) + _FRAME for text in self.results)

    def cut(self, limit: int) -> "Exchange":
        if all(len(text) <= limit for text in self.results):
            return self
        return replace(self, results=tuple(_cut(text, limit) for text in self.results))


class Conversation:
    """All sizes are in characters."""

    def __init__(self, episode: Episode, settings: AgentSettings, system: str, tools: list[Json]) -> None:
        self._episode, self._settings, self._system, self._tools = episode, settings, system, tools
        self._context = episode.context
        self._turns: list[Exchange] = []
        self._whole = 0
        """How many of the latest turns have not been cut short for their age."""
        self._has_gap = False
        self._fixed = len(system) + len(json.dumps(tools)) + len(episode.instruction) + 6 * _FRAME
        self._limit = settings.max_prompt_tokens and settings.max_prompt_tokens * CHARACTERS_PER_TOKEN
        self._noted: set[str] = set()
        opening = episode.observation
        self.add(None, [opening.text], [opening.image] if opening.image else [])

    def add(self, said: Json | None, results: Sequence[str], images: Sequence[bytes]) -> None:
        if self._turns:  # only the latest images are ever sent
            self._turns[-1] = replace(self._turns[-1], images=())
        size = len(json.dumps(_plainly(said), ensure_ascii=False))
        self._turns.append(Exchange(said, tuple(results), tuple(images) if self._settings.vision else (), size))
        self._whole += 1
        self._age()
        self._fit()

    def request(self, aside: Sequence[Json] = ()) -> Json:
        """`aside` is a failed reply with its correction, which are sent once and not kept."""
        opening, *later = self._turns
        seen = opening.results[0]
        if self._has_gap:  # with no count, which would change the start of the prompt at each trim
            seen += "\n\n[That was at the start. The turns that came next are not shown.]"
        first = laid_out(self._context, self._episode.instruction, self._episode.max_steps, seen)
        messages = [{"role": "system", "content": self._system}, _user(first, opening.images)]
        for turn in later:
            messages += _messages(turn)
        return {"messages": [*messages, *aside]} | ({"tools": self._tools} if self._tools else {})

    def shrink(self) -> bool:
        """After an overflow, make the next request smaller than the last. False if nothing more can be left out."""
        refused, limit = self._size(), self._limit
        self._limit = refused * 4 // 5
        self._fit()
        if self._size() < refused:
            return True
        self._limit = limit
        return False

    def forget_reasoning(self) -> bool:
        """False if there was none to forget."""
        before = self._turns
        self._turns = [replace(turn, said=_plainly(turn.said)) for turn in before]
        return self._turns != before

    def _age(self) -> None:
        """Keep to `observations` and `window`, once either is over by its slack."""
        whole, window = self._settings.observations, self._settings.window
        if whole and self._whole > whole + self._slack(whole):
            self._turns[:-whole] = [turn.cut(_STUB) for turn in self._turns[:-whole]]
            self._whole = whole
        if window and len(self._turns) - 1 > window + self._slack(window):
            del self._turns[1:-window]
            self._has_gap = True

    def _slack(self, turns: int) -> int:
        return max(turns, _LEAST_SLACK) if self._settings.slack is None else self._settings.slack

    def _size(self) -> int:
        return self._fixed + _IMAGE * len(self._turns[-1].images) + len(self._context) + _size(self._turns)

    def _fit(self) -> None:
        if not self._limit or self._size() <= self._limit:
            return
        turns = self._turns
        room = max(self._limit - self._fixed - _IMAGE * len(turns[-1].images), 0)
        leanest = _size([turn.cut(_STUB) for turn in turns[:-1]]) + turns[-1].size
        if len(self._context) > max(room - leanest, room // 2):
            self._note("the oldest part of the history")
            mark = "[The start is left out.]\n"
            kept = max(max(room * 4 // 5 - leanest, room // 2) - len(mark), 0)
            self._context = min(self._context, mark + self._context[len(self._context) - kept :], key=len)
        self._trim_turns(room - len(self._context))

    def _trim_turns(self, room: int) -> None:
        """Give up old observations, then old turns, then part of the latest observation."""
        turns, wanted = self._turns, int(room * _FILLED_AFTER_TRIM)
        over = _size(turns) - wanted
        for index, turn in enumerate(turns[:-1]):
            if over > 0 and (stub := turn.cut(_STUB)) is not turn:
                self._note("old observations")
                turns[index], over = stub, over - (turn.size - stub.size)
        # One huge page must not wipe out the record of what has been done: that keeps a quarter of the room.
        record = _size(turns[:-1])
        while over > 0 and len(turns) > 2 and (record > room // 4 or room - record < _LEAST):
            self._note("old turns")
            self._has_gap = True
            dropped = turns.pop(1).size
            over, record = over - dropped, record - dropped
        if (over := _size(turns) - room) > 0:
            self._note("part of the latest observation")
            latest = turns[-1]
            turns[-1] = latest.cut(max(_ceiling([len(text) for text in latest.results], over), _LEAST))

    def _note(self, what: str) -> None:
        if what not in self._noted:
            self._noted.add(what)
            self._episode.log(f"To fit the model's context, the prompt leaves out {what}.")


def _plainly(said: Json | None) -> Json | None:
    """The message without its reasoning."""
    return said and {name: value for name, value in said.items() if name in _PLAIN_FIELDS}


def _size(turns: Sequence[Exchange]) -> int:
    return sum(turn.size for turn in turns)


def _ceiling(lengths: list[int], over: int) -> int:
    """The greatest length at which to cut the texts so as to save `over`."""
    room = sum(lengths) - over
    for index, length in enumerate(sorted(lengths)):
        if length > (share := room // (len(lengths) - index)):
            return share
        room -= length
    return max(lengths)


def _cut(text: str, limit: int) -> str:
    """The start and a little of the end, in whole lines where there are any."""
    if len(text) <= limit:
        return text
    kept = limit - 50
    head, tail = text[: kept - kept // 5], text[-(kept // 5) :]
    if (end := head.rfind("\n")) > len(head) // 2:
        head = head[:end]
    tail = tail.partition("\n")[2] or tail
    return f"{head}\n[{len(text) - len(head) - len(tail):,} characters left out]\n{tail}"


def _messages(turn: Exchange) -> list[Json]:
    assert turn.said is not None
    if "tool_calls" not in turn.said:
        return [turn.said, _user(turn.results[0], turn.images)]
    pairs = zip(turn.said["tool_calls"], turn.results, strict=True)
    results = [{"role": "tool", "tool_call_id": call["id"], "content": text} for call, text in pairs]
    pictures = [_user("The image from that call:", turn.images)] if turn.images else []  # a tool's message holds none
    return [turn.said, *results, *pictures]


def _user(text: str, images: Sequence[bytes]) -> Json:
    pictures = [{"type": "image_url", "image_url": {"url": data_url(image)}} for image in images]
    return {"role": "user", "content": [{"type": "text", "text": text}, *pictures] if pictures else text}
