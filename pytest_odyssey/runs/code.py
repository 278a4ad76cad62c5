"""Records which version of the user's code played a run, so that one score does not mix two versions unnoticed."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from pytest_odyssey.core.plain_data import Json, digest, plain

COMMIT_DIGITS_SHOWN = 10
_FILES_NAMED = 3


@dataclass(frozen=True)
class Code:
    """This identifies the user's code. `run.json` stores it under `code`."""

    commit: str | None = None
    files: dict[str, str] = field(default_factory=dict)
    """The digest (a hash) of each source file of the agent, and of the user's own memory system."""
    tests: dict[str, str] = field(default_factory=dict)
    """The digest of each file of hand-written tests. A task's own digest would not show a changed assertion."""
    mixed: bool = False
    """Whether some of the run's episodes were played with other code, which the user allowed."""

    @classmethod
    def stored(cls, head: Json) -> "Code | None":
        """Read the record from the content of `run.json`. None if the run is too old to have one."""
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
        """Say what differs in `other`, or return None. A commit that changes none of the files is no difference."""
        all_files = self.files.keys() | other.files.keys()
        changed_files = [name for name in all_files if self.files.get(name) != other.files.get(name)]
        if changed_files:
            return f"the agent's code differs ({_name_a_few(changed_files)}{self._describe_commits(other)})"

        # A test that only one side has was just not selected by the other.
        shared_tests = self.tests.keys() & other.tests.keys()
        changed_tests = [name for name in shared_tests if self.tests[name] != other.tests[name]]
        if changed_tests:
            return f"a hand-written test differs ({_name_a_few(changed_tests)})"
        return None

    def joined(self, later: "Code") -> "Code":
        """Return the record of a run that has episodes of both versions."""
        mixed = self.mixed or later.mixed or self.change_to(later) is not None
        return replace(later, tests=self.tests | later.tests, mixed=mixed)

    def _describe_commits(self, other: "Code") -> str:
        if not self.commit or not other.commit or self.commit == other.commit:
            return ""
        return f"; commit {self.commit[:COMMIT_DIGITS_SHOWN]} there and {other.commit[:COMMIT_DIGITS_SHOWN]} here"


def caution(code: Code | None) -> str | None:
    """Return the warning to show beside the run's score, if the score mixes versions."""
    if code and code.mixed:
        return "This score mixes episodes from more than one version of the code."
    return None


def _name_a_few(names: Sequence[str]) -> str:
    text = ", ".join(sorted(names)[:_FILES_NAMED])
    if len(names) > _FILES_NAMED:
        text += f" and {len(names) - _FILES_NAMED:,} more"
    return text
