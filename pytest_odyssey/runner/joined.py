"""`Joined` makes several environments into one, and `On` applies a check to one of them.

`Environment` explains the methods that are simply passed on to every part.
"""

import copy
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from pytest_odyssey.core.check import CheckProtocol, CheckResult, tag_of
from pytest_odyssey.core.environment import Environment, Peopled, with_defaults
from pytest_odyssey.core.errors import ActionError, ToolClash
from pytest_odyssey.core.observation import Observation
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.plain_data import Json
from pytest_odyssey.core.result import Diagnosis
from pytest_odyssey.core.step import Call, Step
from pytest_odyssey.core.tool import Tool


class Joined(Environment):
    """A joined environment has several named parts, and offers all their tools side by side."""

    def __init__(self, parts: Mapping[str, Any]) -> None:
        """The names tell the parts apart in checks and in stored states. Raises OdysseyError if tools clash."""
        self._originals = dict(parts)
        """The parts as they were given, which is how tools and checks get them."""
        self._parts = {name: with_defaults(part) for name, part in parts.items()}
        self._owners: dict[str, str] = {}
        """For each tool's name, the name of its part."""
        self._tools: list[Tool] = []
        for name, part in self._parts.items():
            self._tools += self._adopt(name, part.tools)

    def __getitem__(self, name: str) -> Any:
        return self._originals[name]

    def share_people_and_clock(self) -> None:
        """Have every part know the others' people, and keep the time of the first that has a clock."""
        parts_with_people = [part for part in self._originals.values() if isinstance(part, Peopled)]
        people: list[str] = []
        for part in parts_with_people:
            people += part.people
        everyone_once = list(dict.fromkeys(people))
        for part in parts_with_people:
            part.meet(everyone_once)
        if now := self.now:
            self.set_clock(now)

    @property
    def now(self) -> datetime | None:
        """The time of the first part that has a clock."""
        for part in self._originals.values():
            if now := clock_of(part):
                return now
        return None

    @property
    def tools(self) -> Sequence[Tool]:
        return self._tools

    @property
    def advice(self) -> str:
        return "\n\n".join(part.advice for part in self._parts.values() if part.advice)

    @property
    def kinds(self) -> Sequence[str]:
        kinds: list[str] = []
        for part in self._parts.values():
            kinds += part.kinds or ["other"]
        return kinds

    def equip(self, options: Options) -> Sequence[Tool]:
        tools: list[Tool] = []
        for name, part in self._parts.items():
            tools += self._adopt(name, part.equip(options))
        return tools

    def opening(self) -> Observation:
        """Combine the text and the data of all the parts' openings, with the first image among them."""
        texts = []
        image = None
        data: Json = {}
        for part in self._parts.values():
            opening = part.opening()
            if opening.text:
                texts.append(opening.text)
            if opening.image and image is None:
                image = opening.image
            data.update(opening.data)
        return Observation("\n\n".join(texts), image=image, data=data)

    def parse(self, text: str) -> Call:
        """Give the text to the first part that can read it as a call of one of its own tools."""
        refusals = []
        for name, part in self._parts.items():
            try:
                call = part.parse(text)
            except ActionError as refusal:
                refusals.append(str(refusal))
                continue
            if self._owners.get(call.tool) == name:
                return call
            refusals.append(f"{name} has no tool {call.tool!r}.")
        raise ActionError(" ".join(dict.fromkeys(refusals)))

    def finish(self, answer: str | None) -> None:
        for part in self._parts.values():
            part.finish(answer)

    def close(self) -> None:
        with ExitStack() as closing:  # one that fails to close does not keep the others open
            for part in self._parts.values():
                closing.callback(part.close)

    def reopen(self) -> None:
        for part in self._parts.values():
            part.reopen()

    def set_clock(self, now: datetime) -> None:
        for part in self._parts.values():
            part.set_clock(now)

    def settle(self) -> None:
        for part in self._parts.values():
            part.settle()

    def day_graded(self, number: int, checks: Sequence[CheckResult]) -> None:
        for part in self._parts.values():
            part.day_graded(number, checks)

    def snapshot(self) -> dict[str, bytes] | None:
        """Return every part's files, each part in a folder of its name. Return None if any part has no snapshot."""
        files: dict[str, bytes] = {}
        for name, part in self._parts.items():
            snapshot = part.snapshot()
            if snapshot is None:
                return None
            for path, content in snapshot.items():
                files[f"{name}/{path}"] = content
        return files

    def restore(self, snapshot: Mapping[str, bytes]) -> None:
        for name, part in self._parts.items():
            part.restore(files_under(name, snapshot))

    def view(self) -> Sequence[Json]:
        blocks: list[Json] = []
        for part in self._parts.values():
            blocks += part.view()
        return blocks

    def metrics(self) -> Json:
        metrics: Json = {}
        for part in self._parts.values():
            metrics.update(part.metrics())
        return metrics

    def diagnose(self, steps: Sequence[Step], checks: Sequence[CheckResult], max_steps: int) -> Sequence[Diagnosis]:
        """Leave the diagnosis to the first part, which is the task's main environment."""
        first_part, *_ = self._parts.values()
        return first_part.diagnose(steps, checks, max_steps)

    def _adopt(self, name: str, tools: Sequence[Tool]) -> list[Tool]:
        """Record that these tools belong to the named part, and return copies that act on it."""
        adopted = []
        for tool in tools:
            owner = self._owners.setdefault(tool.name, name)
            if owner != name:
                raise ToolClash(f"{owner} and {name} cannot be joined: both have a tool called {tool.name}")
            adopted.append(_bound(tool, self._originals[name]))
        return adopted


@dataclass(frozen=True)
class On:
    """This check applies another check to one named part of a `Joined`."""

    part: str
    check: CheckProtocol

    @property
    def tag(self) -> str:
        return tag_of(self.check)

    @property
    def is_damage(self) -> bool:
        return getattr(self.check, "is_damage", False)

    def evaluate(self, environment: Joined) -> CheckResult:
        return self.check.evaluate(environment[self.part])


def clock_of(environment: object) -> datetime | None:
    """Return the environment's time, or None. It has one if it has a `now` that is a datetime or ISO text."""
    now = getattr(environment, "now", None)
    if isinstance(now, str):
        return datetime.fromisoformat(now)
    return now if isinstance(now, datetime) else None


def files_under(folder: str, files: Mapping[str, bytes]) -> dict[str, bytes]:
    """Return the files in a folder, by their paths within it."""
    prefix = f"{folder}/"
    return {path.removeprefix(prefix): content for path, content in files.items() if path.startswith(prefix)}


def _bound(tool: Tool, part: object) -> Tool:
    """Return a copy of the tool that acts on its own part, whatever environment it is called with."""
    _ = tool.parameters  # this caches the schema on the original, so that no episode's copy has to build it again
    bound = copy.copy(tool)
    bound.function = lambda _joined, /, **arguments: tool.function(part, **arguments)
    return bound
