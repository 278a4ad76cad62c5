"""This module keeps the messages of one episode, and decides what to leave out when they do not fit the context.

A provider caches the start of a prompt, and charges in full for all that follows a change. So the conversation only
grows at its end for as long as it can, and is then trimmed by a large step. All sizes here are in characters.

The "history" is the text of the earlier conversations that come with some tasks. The episode's own messages are the
"exchanges".
"""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace

from pytest_odyssey.agents.reference.settings import AgentSettings
from pytest_odyssey.agents.wording import data_url, format_prompt
from pytest_odyssey.core.episode import Episode
from pytest_odyssey.core.plain_data import Json

CHARACTERS_PER_TOKEN = 4
_IMAGE_SIZE = 1000 * CHARACTERS_PER_TOKEN
_MESSAGE_OVERHEAD = 40
_OPENING_OVERHEAD = 6 * _MESSAGE_OVERHEAD
"""An allowance for the first messages and the headings in them."""

_STUB_SIZE = 300
"""An old observation is cut to this size, since its start says what it was."""
_MIN_LATEST_SIZE = 1000
"""The latest observation is never cut below this size."""
_CUT_NOTE_SIZE = 50
"""An allowance for the line that says how much of a text was left out."""
_FILLED_AFTER_TRIM = 0.6
"""The exchanges are trimmed to this share of their room, so that many more fit before the next trim."""
_MIN_SLACK = 6
"""By default, `window` and `observations` may be exceeded by at least this many exchanges, to keep trims rare."""
_FIELDS_WITHOUT_REASONING = ("role", "content", "tool_calls")


@dataclass(frozen=True)
class Exchange:
    """An exchange is one reply of the model, with the observations that it led to."""

    reply: Json | None
    """The assistant's message. The opening observation is an exchange with none."""
    results: tuple[str, ...]
    images: tuple[bytes, ...] = ()
    reply_size: int = 0

    @property
    def size(self) -> int:
        return self.reply_size + sum(len(result) + _MESSAGE_OVERHEAD for result in self.results)

    def cut(self, limit: int) -> "Exchange":
        """Return this exchange with each result cut to the limit, or itself if none is longer."""
        if all(len(result) <= limit for result in self.results):
            return self
        return replace(self, results=tuple(_cut_middle(result, limit) for result in self.results))


class Conversation:
    """A conversation holds all that the model has been told and has replied, and builds the next request from it."""

    def __init__(self, episode: Episode, settings: AgentSettings, system: str, tools: list[Json]) -> None:
        self._episode = episode
        self._settings = settings
        self._system = system
        self._tools = tools
        self._history = episode.context
        self._exchanges: list[Exchange] = []
        self._uncut_count = 0
        """How many of the latest exchanges have not been cut short for their age."""
        self._has_gap = False
        """Whether any exchange has been dropped."""
        self._fixed_size = len(system) + len(json.dumps(tools)) + len(episode.instruction) + _OPENING_OVERHEAD
        self._limit: int | None = None
        if settings.max_prompt_tokens:
            self._limit = settings.max_prompt_tokens * CHARACTERS_PER_TOKEN
        self._logged_omissions: set[str] = set()

        opening = episode.observation
        self.add(None, [opening.text], [opening.image] if opening.image else [])

    def add(self, reply: Json | None, results: Sequence[str], images: Sequence[bytes]) -> None:
        """Add an exchange, and trim the conversation if it has grown too long."""
        if self._exchanges:  # only the latest images are ever sent
            self._exchanges[-1] = replace(self._exchanges[-1], images=())
        if not self._settings.vision:
            images = ()
        reply_size = len(json.dumps(_without_reasoning(reply), ensure_ascii=False))
        self._exchanges.append(Exchange(reply, tuple(results), tuple(images), reply_size))
        self._uncut_count += 1
        self._cut_old_observations()
        self._drop_exchanges_outside_window()
        self._fit_to_limit()

    def request(self, correction: Sequence[Json] = ()) -> Json:
        """Build the next request. `correction` is a failed reply and our answer to it, which are sent only once."""
        opening, *later = self._exchanges
        [observation] = opening.results
        if self._has_gap:  # this gives no count, which would change the start of the prompt at each trim
            observation += "\n\n[That was at the start. The turns that came next are not shown.]"
        task = format_prompt(self._history, self._episode.instruction, self._episode.max_steps, observation)

        messages = [{"role": "system", "content": self._system}, _user_message(task, opening.images)]
        for exchange in later:
            messages += _as_messages(exchange)
        messages += correction
        if self._tools:
            return {"messages": messages, "tools": self._tools}
        return {"messages": messages}

    def shrink(self) -> bool:
        """After an overflow, aim at four fifths of the refused size. Return False if nothing more can be left out."""
        refused_size = self._size()
        old_limit = self._limit
        self._limit = refused_size * 4 // 5
        self._fit_to_limit()
        if self._size() < refused_size:
            return True
        self._limit = old_limit
        return False

    def forget_reasoning(self) -> bool:
        """Drop the model's reasoning from all its replies. Return False if there was none."""
        before = self._exchanges
        self._exchanges = [replace(exchange, reply=_without_reasoning(exchange.reply)) for exchange in before]
        return self._exchanges != before

    # Trimming by age. The setting `observations` says how many stay whole, and `window` how many exchanges are sent.

    def _cut_old_observations(self) -> None:
        kept = self._settings.observations
        if kept and self._uncut_count > kept + self._slack(kept):
            self._exchanges[:-kept] = [exchange.cut(_STUB_SIZE) for exchange in self._exchanges[:-kept]]
            self._uncut_count = kept

    def _drop_exchanges_outside_window(self) -> None:
        window = self._settings.window
        opening, *later = self._exchanges
        if window and len(later) > window + self._slack(window):
            self._exchanges = [opening, *later[-window:]]
            self._has_gap = True

    def _slack(self, setting: int) -> int:
        """Return by how many exchanges a setting may be exceeded before we trim."""
        if self._settings.slack is not None:
            return self._settings.slack
        return max(setting, _MIN_SLACK)

    # Trimming by size.

    def _size(self) -> int:
        return self._untrimmable_size() + len(self._history) + _total_size(self._exchanges)

    def _untrimmable_size(self) -> int:
        return self._fixed_size + _IMAGE_SIZE * len(self._exchanges[-1].images)

    def _fit_to_limit(self) -> None:
        if not self._limit or self._size() <= self._limit:
            return
        room = max(self._limit - self._untrimmable_size(), 0)
        self._trim_history(room)

        room -= len(self._history)
        target_size = int(room * _FILLED_AFTER_TRIM)
        self._cut_observations_to(target_size)
        self._drop_exchanges_to(target_size, room)
        self._cut_latest_to(room)

    def _trim_history(self, room: int) -> None:
        """Drop the start of the history if the exchanges need the room. It may always fill half of the room."""
        *earlier, latest = self._exchanges
        needed = latest.size + _total_size([exchange.cut(_STUB_SIZE) for exchange in earlier])
        half_the_room = room // 2
        if len(self._history) <= max(room - needed, half_the_room):
            return
        self._log_omission("the oldest part of the history")
        note = "[The start is left out.]\n"
        spare = room * 4 // 5 - needed  # a fifth of the room stays free for the exchanges to come
        kept = max(max(spare, half_the_room) - len(note), 0)
        trimmed = note + self._history[len(self._history) - kept :]
        if len(trimmed) < len(self._history):
            self._history = trimmed

    def _cut_observations_to(self, target_size: int) -> None:
        """Cut observations to stubs, oldest first and never the latest, until the exchanges fit `target_size`."""
        size = _total_size(self._exchanges)
        for index, exchange in enumerate(self._exchanges[:-1]):
            if size <= target_size:
                return
            stub = exchange.cut(_STUB_SIZE)
            if stub is not exchange:
                self._log_omission("old observations")
                self._exchanges[index] = stub
                size -= exchange.size - stub.size

    def _drop_exchanges_to(self, target_size: int, room: int) -> None:
        """Drop exchanges, oldest first and never the opening or the latest, until they fit `target_size`."""
        *earlier, latest = self._exchanges
        earlier_size = _total_size(earlier)
        while earlier_size + latest.size > target_size and len(self._exchanges) > 2:
            # One huge page must not wipe out the record of what has been done, which may keep a quarter of the room.
            if earlier_size <= room // 4 and room - earlier_size >= _MIN_LATEST_SIZE:
                return
            self._log_omission("old turns")
            self._has_gap = True
            oldest = self._exchanges.pop(1)
            earlier_size -= oldest.size

    def _cut_latest_to(self, room: int) -> None:
        excess = _total_size(self._exchanges) - room
        if excess <= 0:
            return
        self._log_omission("part of the latest observation")
        latest = self._exchanges[-1]
        limit = _limit_that_saves(excess, [len(result) for result in latest.results])
        self._exchanges[-1] = latest.cut(max(limit, _MIN_LATEST_SIZE))

    def _log_omission(self, what: str) -> None:
        if what not in self._logged_omissions:
            self._logged_omissions.add(what)
            self._episode.log(f"To fit the model's context, the prompt leaves out {what}.")


def _without_reasoning(reply: Json | None) -> Json | None:
    if reply is None:
        return None
    return {name: value for name, value in reply.items() if name in _FIELDS_WITHOUT_REASONING}


def _total_size(exchanges: Sequence[Exchange]) -> int:
    return sum(exchange.size for exchange in exchanges)


def _limit_that_saves(excess: int, lengths: list[int]) -> int:
    """Return the greatest length at which to cut some texts so as to save `excess`. Short ones then stay whole."""
    room = sum(lengths) - excess
    texts_left = len(lengths)
    for length in sorted(lengths):
        equal_share = room // texts_left
        if length > equal_share:
            return equal_share
        room -= length
        texts_left -= 1
    return max(lengths)


def _cut_middle(text: str, limit: int) -> str:
    """Keep the start of a text and a little of its end, in whole lines where there are any."""
    if len(text) <= limit:
        return text
    kept = limit - _CUT_NOTE_SIZE
    tail_size = kept // 5
    head = text[: kept - tail_size]
    tail = text[-tail_size:]

    last_line_break = head.rfind("\n")
    if last_line_break > len(head) // 2:
        head = head[:last_line_break]
    _partial_line, _, whole_lines = tail.partition("\n")
    if whole_lines:
        tail = whole_lines
    left_out = len(text) - len(head) - len(tail)
    return f"{head}\n[{left_out:,} characters left out]\n{tail}"


def _as_messages(exchange: Exchange) -> list[Json]:
    reply = exchange.reply
    assert reply is not None
    if "tool_calls" not in reply:
        return [reply, _user_message(exchange.results[0], exchange.images)]
    messages = [reply]
    for call, result in zip(reply["tool_calls"], exchange.results, strict=True):
        messages.append({"role": "tool", "tool_call_id": call["id"], "content": result})
    if exchange.images:  # a tool's message cannot hold an image
        messages.append(_user_message("The image from that call:", exchange.images))
    return messages


def _user_message(text: str, images: Sequence[bytes]) -> Json:
    if not images:
        return {"role": "user", "content": text}
    image_parts = [{"type": "image_url", "image_url": {"url": data_url(image)}} for image in images]
    return {"role": "user", "content": [{"type": "text", "text": text}, *image_parts]}
