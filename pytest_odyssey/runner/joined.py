"""Several environments as one, with their tools side by side."""

import copy
from collections.abc import Iterator, Mapping, Sequence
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
    def __init__(self, parts: Mapping[str, Any]) -> None:
        """The names tell the parts apart in checks and in stored states. Raises OdysseyError if tools clash."""
        self._states = dict(parts)
        self._parts = {name: with_defaults(part) for name, part in parts.items()}
        self._owners: dict[str, str] = {}
        """The name of each tool's part."""
        self._tools = [tool for name, part in self._parts.items() for tool in self._adopt(name, part.tools)]

    def __getitem__(self, name: str) -> Any:
        return self._states[name]

    def share_people_and_clock(self) -> None:
        """Have every part know the others' people, and keep the time of the first that has a clock."""
        peopled = [part for part in self._states.values() if isinstance(part, Peopled)]
        everyone = list(dict.fromkeys(person for part in peopled for person in part.people))
        for part in peopled:
            part.meet(everyone)
        if now := self.now:
            self.set_clock(now)

    @property
    def now(self) -> datetime | None:
        return next(filter(None, map(clock_of, self._states.values())), None)

    @property
    def tools(self) -> Sequence[Tool]:
        return self._tools

    @property
    def advice(self) -> str:
        return "\n\n".join(part.advice for part in self._parts.values() if part.advice)

    @property
    def kinds(self) -> Sequence[str]:
        return [kind for part in self._parts.values() for kind in part.kinds or ["other"]]

    def equip(self, options: Options) -> Sequence[Tool]:
        return [tool for name, part in self._parts.items() for tool in self._adopt(name, part.equip(options))]

    def opening(self) -> Observation:
        openings = [part.opening() for part in self._parts.values()]
        image = next((seen.image for seen in openings if seen.image), None)
        data = {key: value for seen in openings for key, value in seen.data.items()}
        return Observation("\n\n".join(seen.text for seen in openings if seen.text), image=image, data=data)

    def parse(self, text: str) -> Call:
        """The first part that can read the text as a call of one of its own tools gets it."""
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
        files: dict[str, bytes] = {}
        for name, part in self._parts.items():
            if (snapshot := part.snapshot()) is None:
                return None
            files |= {f"{name}/{path}": content for path, content in snapshot.items()}
        return files

    def restore(self, snapshot: Mapping[str, bytes]) -> None:
        for name, part in self._parts.items():
            part.restore(files_under(name, snapshot))

    def view(self) -> Sequence[Json]:
        return [block for part in self._parts.values() for block in part.view()]

    def metrics(self) -> Json:
        return {key: value for part in self._parts.values() for key, value in part.metrics().items()}

    def diagnose(self, steps: Sequence[Step], checks: Sequence[CheckResult], max_steps: int) -> Sequence[Diagnosis]:
        """The first part's, as that is where the task was posed."""
        return next(iter(self._parts.values())).diagnose(steps, checks, max_steps)

    def _adopt(self, name: str, tools: Sequence[Tool]) -> Iterator[Tool]:
        for tool in tools:
            if (owner := self._owners.setdefault(tool.name, name)) != name:
                raise ToolClash(f"{owner} and {name} cannot be joined: both have a tool called {tool.name}")
            yield _bound(tool, self._states[name])


@dataclass(frozen=True)
class On:
    """A check of one part of a `Joined`."""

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
    """An environment has a clock if it has a `now`: a datetime, or one as ISO text."""
    now = getattr(environment, "now", None)
    if isinstance(now, str):
        return datetime.fromisoformat(now)
    return now if isinstance(now, datetime) else None


def files_under(folder: str, files: Mapping[str, bytes]) -> dict[str, bytes]:
    prefix = f"{folder}/"
    return {path.removeprefix(prefix): content for path, content in files.items() if path.startswith(prefix)}


def _bound(tool: Tool, part: object) -> Tool:
    """A copy of the tool that acts on its own part, whatever environment it is called with."""
    _ = tool.parameters  # worked out once, on the original, and not again for each episode
    bound = copy.copy(tool)
    bound.function = lambda _joined, /, **arguments: tool.function(part, **arguments)
    return bound
