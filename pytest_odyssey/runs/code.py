"""The user's code behind a run, as `run.json` records it. One score must not mix two versions of it unnoticed."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from pytest_odyssey.core.plain_data import Json, digest, plain


@dataclass(frozen=True)
class Code:
    commit: str | None = None
    files: dict[str, str] = field(default_factory=dict)
    """The digest of each file of the agent, and of the user's memory."""
    tests: dict[str, str] = field(default_factory=dict)
    """The same for hand-written tests, whose assertions no task's digest covers."""
    mixed: bool = False
    """Some of the run's episodes were played with other code, which the user allowed."""

    @classmethod
    def stored(cls, head: Json) -> "Code | None":
        """None if the run is from before its code was recorded."""
        match head.get("code"):
            case {"commit": commit, "files": dict(files), "tests": dict(tests), "mixed": bool(mixed)}:
                return cls(commit, files, tests, mixed)
        return None

    @property
    def digest(self) -> str | None:
        return digest(self.files) if self.files else None

    def to_json(self) -> Json:
        return {"digest": self.digest, **plain(self)}

    def change_to(self, other: "Code") -> str | None:
        """Says what differs, if anything does. A commit that changes none of the files is no difference."""
        files = [name for name in self.files | other.files if self.files.get(name) != other.files.get(name)]
        if files:
            commits = f"; commit {self.commit:.10} there and {other.commit:.10} here" if self._moved_to(other) else ""
            return f"the agent's code differs ({_listed(files)}{commits})"
        tests = [name for name in self.tests.keys() & other.tests.keys() if self.tests[name] != other.tests[name]]
        return f"a hand-written test differs ({_listed(tests)})" if tests else None

    def joined(self, other: "Code") -> "Code":
        """The record of a run that has episodes of both. `other` is the later."""
        mixed = self.mixed or other.mixed or self.change_to(other) is not None
        return replace(other, tests=self.tests | other.tests, mixed=mixed)

    def _moved_to(self, other: "Code") -> bool:
        return bool(self.commit and other.commit and self.commit != other.commit)


def caution(code: Code | None) -> str | None:
    """For wherever the run's score is shown."""
    return "This score mixes episodes from more than one version of the code." if code and code.mixed else None


def _listed(names: Sequence[str]) -> str:
    shown = sorted(names)[:3]
    return ", ".join(shown) + (f" and {len(names) - len(shown):,} more" if len(names) > len(shown) else "")
