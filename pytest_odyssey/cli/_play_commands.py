"""Carries out each `odyssey play ID ...` command, and words its reply.

The player is the person or model that types the commands. Until `finish`, a reply holds only what an agent would see.
"""

from collections.abc import Callable, Sequence
from pathlib import Path

from pytest_odyssey.cli._play_arguments import read_arguments, signature
from pytest_odyssey.core.errors import EpisodeOver, OdysseyError
from pytest_odyssey.core.plain_data import Json, plain
from pytest_odyssey.runner.started_episode import StartedEpisode

# These three count characters.
_MAX_OUTPUT = 28_000
"""One command prints no more than this, since the shells that models use cut output at 30,000."""
_SMALLEST_PAGE = 8_000
_ROOM_FOR_HEADINGS = 400

_HOW_TO = """\
Episode {id}: {task}, at most {max_steps} steps. Only a call costs a step.
  odyssey play {id} tools [NAME]           the tools and their arguments; NAME may be part of a name
  odyssey play {id} TOOL KEY=VALUE ...     a call; a list is JSON, and KEY=@- reads a value from standard input
  odyssey play {id} TOOL '{{"KEY": VALUE}}'  the same in JSON; - in its place reads that from standard input
  odyssey play {id} status                 the instruction and the latest observation again
  odyssey play {id} finish [ANSWER]        end it, with the answer if one was asked for, and see the verdict"""


class PlayCommands:
    """This answers the commands for one episode. It writes images, and texts too long to print, into `folder`."""

    def __init__(self, episode: StartedEpisode, folder: Path, episode_id: str) -> None:
        self.over = False
        """Whether the player has finished or quit."""
        self._episode = episode
        self._folder = folder
        self._id = episode_id
        self._how_to = _HOW_TO.format(id=episode_id, task=episode.task_id, max_steps=episode.max_steps)
        self._history_file = folder / "history.txt"
        self._history_file.write_text(episode.context, encoding="utf-8")
        # The first page of the history is printed together with the rest of the opening.
        room = _MAX_OUTPUT - len(self._how_to) - len(self._status_text()) - _ROOM_FOR_HEADINGS
        self._pages = split_into_pages(episode.context, max(room, _SMALLEST_PAGE))

    def opening(self) -> Json:
        """Return the reply to the command that started the episode."""
        sections = [self._how_to]
        if self._pages:
            sections.append(self._page_text(1))
        sections.append(self._status_text())
        if len(self._pages) > 1:
            sections.append(self._next_page_hint(2))
        return _reply("\n\n".join(sections), self._status_data())

    def run(self, words: Sequence[str], piped: str) -> Json:
        """Return the reply to the words after the episode's id. `piped` is the command's standard input."""
        command, *rest = words or ["status"]
        text = piped.removesuffix("\n") if rest == ["-"] else " ".join(rest)
        match command:
            case "tools":
                return self._tools(rest)
            case "history":
                return self._history(text or "1")
            case "status":
                return _reply(f"{self._how_to}\n\n{self._status_text()}", self._status_data())
            case "act":
                return self._step(lambda: self._episode.act(text))
            case "call":
                return self._call(rest, piped)
            case "finish":
                return self._finish(text)
            case "quit":
                return self._quit()
            case _:  # any other word names a tool
                return self._call(words, piped)

    def _tools(self, name_parts: Sequence[str]) -> Json:
        tools = list(self._episode.tools)
        if name_parts:
            tools = [tool for tool in tools if _holds_any(tool.name, name_parts)]
        if not tools:
            raise OdysseyError(f"no tool's name holds {' or '.join(name_parts)}; {self._tool_names()}")
        descriptions = [f"{signature(tool)}\n    {tool.description}" for tool in tools]
        return _reply("\n".join(descriptions), tools)

    def _history(self, typed_page: str) -> Json:
        page_count = len(self._pages)
        if not page_count:
            return _reply("This episode shows no history.", {"page": 1, "pages": 0, "text": ""})
        if typed_page not in [str(page) for page in range(1, page_count + 1)]:
            raise OdysseyError(f"history {typed_page}: wanted a page from 1 to {page_count}")
        page = int(typed_page)
        text = self._page_text(page)
        if page < page_count:
            text += f"\n\n{self._next_page_hint(page + 1)}"
        return _reply(text, {"page": page, "pages": page_count, "text": self._pages[page - 1]})

    def _call(self, words: Sequence[str], piped: str) -> Json:
        if not words:
            raise OdysseyError(f"call: wanted a tool's name; {self._tool_names()}")
        name, *argument_words = words
        schemas = {tool.name: tool.parameters for tool in self._episode.tools}
        arguments = read_arguments(argument_words, piped, schemas.get(name, {}))
        return self._step(lambda: self._episode.call(name, **arguments))

    def _step(self, take_step: Callable[[], object]) -> Json:
        try:
            take_step()
        except EpisodeOver:
            raise OdysseyError(self._how_to_finish()) from None
        return _reply(self._observation_text(), self._observation_data(), ok=self._episode.observation.ok)

    def _finish(self, answer: str) -> Json:
        if self._episode.has_next_turn:
            self._episode.next_turn(answer or None)
            return _reply(f"The user has a further request.\n\n{self._status_text()}", self._status_data())
        self.over = True
        result = self._episode.finish(answer or None)
        return _reply(self._episode.explain(), result.to_json(), ok=result.passed)

    def _quit(self) -> Json:
        self.over = True
        return _reply(f"Episode {self._id} is given up.", {"episode": self._id})

    def _page_text(self, page: int) -> str:
        heading = f"History, page {page} of {len(self._pages)} (all of it is in {self._history_file})"
        return f"== {heading}\n{self._pages[page - 1]}"

    def _next_page_hint(self, page: int) -> str:
        return f"The history goes on: odyssey play {self._id} history {page}"

    def _how_to_finish(self) -> str:
        return f"no more calls can be made: `odyssey play {self._id} finish [ANSWER]` gives the verdict"

    def _tool_names(self) -> str:
        return "Tools: " + " ".join(tool.name for tool in self._episode.tools)

    def _status_text(self) -> str:
        sections = [
            f"== Instruction\n{self._episode.instruction}",
            f"== Observation\n{self._observation_text()}",
            self._tool_names(),
        ]
        return "\n\n".join(sections)

    def _status_data(self) -> Json:
        episode = self._episode
        return {
            "episode": self._id,
            "task_id": episode.task_id,
            "max_steps": episode.max_steps,
            "instruction": episode.instruction,
            "context": episode.context,
            "tools": episode.tools,
            "observation": self._observation_data(),
        }

    def _observation_text(self) -> str:
        episode = self._episode
        observation = episode.observation
        limit = _MAX_OUTPUT - _SMALLEST_PAGE  # the opening prints a page of the history as well
        lines = [observation.text[:limit]]
        if len(observation.text) > limit:
            path = self._folder / f"step-{episode.steps}.txt"
            path.write_text(observation.text, encoding="utf-8")
            lines.append(f"[cut short; all of it is in {path}]")
        if image := self._save_image():
            lines.append(f"[image: {image}]")

        progress = f"step {episode.steps} of {episode.max_steps}"
        if episode.days > 1:
            progress = f"day {episode.day} of {episode.days}, {progress}"
        if not observation.ok:
            progress += ", refused"
        lines.append(f"[{progress}]")
        if observation.done:
            lines.append(f"[{self._how_to_finish()}]")
        return "\n".join(lines)

    def _observation_data(self) -> Json:
        return vars(self._episode.observation) | {"image": self._save_image(), "step": self._episode.steps}

    def _save_image(self) -> Path | None:
        """Write the latest observation's image to a file and return its path, if there is an image."""
        if self._episode.observation.image is None:
            return None
        path = self._folder / f"step-{self._episode.steps}.png"
        path.write_bytes(self._episode.observation.image)
        return path


def _reply(text: str, data: object, *, ok: bool = True) -> Json:
    """Return what the command prints, what it prints with --json, and its exit status."""
    return {"text": text, "data": plain(data), "status": 0 if ok else 1}


def _holds_any(name: str, parts: Sequence[str]) -> bool:
    return any(part in name for part in parts)


def split_into_pages(text: str, size: int) -> list[str]:
    """Cut the text into pages of at most `size` characters. A cut falls between lines, unless a line is too long."""
    pages = []
    start = 0
    while start < len(text):
        end = start + size
        if end < len(text):
            last_newline = text.rfind("\n", start + 1, end)
            if last_newline != -1:
                end = last_newline + 1
        pages.append(text[start:end].rstrip("\n"))
        start = end
    return pages
