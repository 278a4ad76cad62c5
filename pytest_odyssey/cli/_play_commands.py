"""What each `odyssey play ID ...` does and prints. Until the finish it reads the episode alone, as an agent would."""

from collections.abc import Callable, Sequence
from pathlib import Path

from pytest_odyssey.cli._play_words import read_arguments, signature
from pytest_odyssey.core.errors import EpisodeOver, OdysseyError
from pytest_odyssey.core.plain_data import Json, plain
from pytest_odyssey.runner.started_episode import StartedEpisode

_SCREEN = 28_000
"""Characters that one command prints at most, since the shells that models use cut output at 30,000."""
_SMALLEST_PAGE = 8_000

_HOW_TO = """\
Episode {id}: {task}, at most {max_steps} steps. Only a call costs a step.
  odyssey play {id} tools [NAME]           the tools and their arguments; NAME may be part of a name
  odyssey play {id} TOOL KEY=VALUE ...     a call; a list is JSON, and KEY=@- reads a value from standard input
  odyssey play {id} TOOL '{{"KEY": VALUE}}'  the same in JSON; - in its place reads that from standard input
  odyssey play {id} status                 the instruction and the latest observation again
  odyssey play {id} finish [ANSWER]        end it, with the answer if one was asked for, and see the verdict"""


class PlayCommands:
    def __init__(self, episode: StartedEpisode, folder: Path, name: str) -> None:
        self.over = False
        self._episode = episode
        self._folder, self._name = folder, name
        self._how_to = _HOW_TO.format(id=name, task=self._episode.task_id, max_steps=self._episode.max_steps)
        self._history_file = folder / "history.txt"
        self._history_file.write_text(self._episode.context, encoding="utf-8")
        room = _SCREEN - len(self._how_to) - len(self._standing()) - 400
        self._pages = paged(self._episode.context, max(room, _SMALLEST_PAGE))

    def opening(self) -> Json:
        first_page = [self._page(1)] if self._pages else []
        more = [f"The history goes on: odyssey play {self._name} history 2"] if len(self._pages) > 1 else []
        return _reply("\n\n".join([self._how_to, *first_page, self._standing(), *more]), self._all())

    def run(self, words: Sequence[str], piped: str) -> Json:
        name, *rest = words or ["status"]
        text = piped.removesuffix("\n") if rest == ["-"] else " ".join(rest)
        commands: dict[str, Callable[[], Json]] = {
            "tools": lambda: self._tools(rest),
            "history": lambda: self._history(text or "1"),
            "status": lambda: _reply(f"{self._how_to}\n\n{self._standing()}", self._all()),
            "act": lambda: self._stepped(lambda: self._episode.act(text)),
            "call": lambda: self._call(rest, piped),
            "finish": lambda: self._finish(text),
            "quit": self._quit,
        }
        return commands[name]() if name in commands else self._call(words, piped)

    def _tools(self, wanted: Sequence[str]) -> Json:
        tools = [each for each in self._episode.tools if not wanted or any(part in each.name for part in wanted)]
        if not tools:
            raise OdysseyError(f"no tool's name holds {' or '.join(wanted)}; {self._tool_names()}")
        lines = [f"{signature(each)}\n    {each.description}" for each in tools]
        return _reply("\n".join(lines), tools)

    def _history(self, number: str) -> Json:
        if not self._pages:
            return _reply("This episode shows no history.", {"page": 1, "pages": 0, "text": ""})
        if number not in map(str, range(1, len(self._pages) + 1)):
            raise OdysseyError(f"history {number}: wanted a page from 1 to {len(self._pages)}")
        page = int(number)
        more = f"\n\nThe history goes on: odyssey play {self._name} history {page + 1}" * (page < len(self._pages))
        return _reply(self._page(page) + more, {"page": page, "pages": len(self._pages), "text": self._pages[page - 1]})

    def _call(self, words: Sequence[str], piped: str) -> Json:
        if not words:
            raise OdysseyError(f"call: wanted a tool's name; {self._tool_names()}")
        schema = next((each.parameters for each in self._episode.tools if each.name == words[0]), {})
        arguments = read_arguments(words[1:], piped, schema)
        return self._stepped(lambda: self._episode.call(words[0], **arguments))

    def _stepped(self, step: Callable[[], object]) -> Json:
        try:
            step()
        except EpisodeOver:
            raise OdysseyError(self._ended()) from None
        return _reply(self._seen(), self._observation(), self._episode.observation.ok)

    def _finish(self, answer: str) -> Json:
        if self._episode.has_next_turn:
            self._episode.next_turn(answer or None)
            return _reply(f"The user has a further request.\n\n{self._standing()}", self._all())
        self.over = True
        result = self._episode.finish(answer or None)
        return _reply(self._episode.explain(), result.to_json(), result.passed)

    def _quit(self) -> Json:
        self.over = True
        return _reply(f"Episode {self._name} is given up.", {"episode": self._name})

    def _page(self, number: int) -> str:
        heading = f"History, page {number} of {len(self._pages)} (all of it is in {self._history_file})"
        return f"== {heading}\n{self._pages[number - 1]}"

    def _standing(self) -> str:
        return f"== Instruction\n{self._episode.instruction}\n\n== Observation\n{self._seen()}\n\n{self._tool_names()}"

    def _tool_names(self) -> str:
        return "Tools: " + " ".join(each.name for each in self._episode.tools)

    def _seen(self) -> str:
        episode, seen = self._episode, self._episode.observation
        lines = [seen.text]
        if len(seen.text) > (room := _SCREEN - _SMALLEST_PAGE):
            whole = self._folder / f"step-{episode.steps}.txt"
            whole.write_text(seen.text, encoding="utf-8")
            lines = [seen.text[:room], f"[cut short; all of it is in {whole}]"]
        if image := self._image():
            lines.append(f"[image: {image}]")
        day = f"day {episode.day} of {episode.days}, " if episode.days > 1 else ""
        lines.append(f"[{day}step {episode.steps} of {episode.max_steps}{'' if seen.ok else ', refused'}]")
        return "\n".join([*lines, f"[{self._ended()}]"] if seen.done else lines)

    def _ended(self) -> str:
        return f"no more calls can be made: `odyssey play {self._name} finish [ANSWER]` gives the verdict"

    def _image(self) -> Path | None:
        if self._episode.observation.image is None:
            return None
        path = self._folder / f"step-{self._episode.steps}.png"
        path.write_bytes(self._episode.observation.image)
        return path

    def _observation(self) -> Json:
        return vars(self._episode.observation) | {"image": self._image(), "step": self._episode.steps}

    def _all(self) -> Json:
        names = ("task_id", "max_steps", "instruction", "context", "tools")
        told = {name: getattr(self._episode, name) for name in names}
        return {"episode": self._name, **told, "observation": self._observation()}


def _reply(text: str, data: object, ok: bool = True) -> Json:
    return {"text": text, "data": plain(data), "status": 0 if ok else 1}


def paged(text: str, size: int) -> list[str]:
    """Cut between lines, unless one is longer than a page."""
    pages, start = [], 0
    while start < len(text):
        end = start + size
        if end < len(text):
            end = text.rfind("\n", start + 1, end) + 1 or end
        pages.append(text[start:end].rstrip("\n"))
        start = end
    return pages
