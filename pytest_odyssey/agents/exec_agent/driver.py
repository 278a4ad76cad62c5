"""`--agent exec:COMMAND`, as the worker holds it. `command.py` is its other half, in the agent's process."""

import contextlib
import json
import os
import shlex
import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

from pytest_odyssey.agents.exec_agent.usage_file import count_usage
from pytest_odyssey.agents.hosted import Hosted
from pytest_odyssey.core.agent import Ending
from pytest_odyssey.core.episode import Briefing, Link
from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.plain_data import digest
from pytest_odyssey.core.task import Spec

USAGE_FILE = "usage.json"
_SHELL_WORDS = {"|", "||", "&&", ";", "<", ">", ">>", "2>&1", "2>/dev/null", ">/dev/null"}


class Executed:
    """The episode's files are kept on this side, so that a timeout neither leaves them behind nor loses the usage."""

    def __init__(self, command: str, options: Options) -> None:
        self._image = options.exec_image
        self._words = words = _words(command) if self._image else _located(_words(command))
        self._scratch = tempfile.TemporaryDirectory(prefix="odyssey-exec-", ignore_cleanup_errors=True)
        arguments = {"odyssey_words": json.dumps(words), "odyssey_folder": self._scratch.name}
        arguments["odyssey_image"] = self._image or ""
        self._hosted = Hosted("pytest_odyssey.agents.exec_agent.run_command:run_command", options, arguments)

    def start(self) -> None:
        if self._image:
            from pytest_odyssey.agents.exec_agent.container import check

            check(self._image, self._words)
        self._hosted.start()

    def play(self, spec: Spec, briefing: Briefing, link: Link) -> Ending:
        folder = folder_of(Path(self._scratch.name), briefing.task_id, briefing.trial)
        folder.mkdir()
        try:
            ending = self._hosted.play(spec, briefing, link)
            if self._image:  # a container confines it on any system
                ending = replace(ending, confined=True)
            return count_usage(folder / USAGE_FILE, link, ending)
        finally:
            # Moved first: the name must be free for the next turn even if something in it cannot be removed.
            spent = tempfile.mkdtemp(dir=self._scratch.name)
            with contextlib.suppress(FileNotFoundError):
                folder.rename(Path(spent, "episode"))
            shutil.rmtree(spent, ignore_errors=True)

    def close(self) -> None:
        self._hosted.close()
        self._scratch.cleanup()


def folder_of(scratch: Path, task_id: str, trial: int) -> Path:
    """Where an episode's files are. Both halves work it out, so that one host can serve any episode."""
    return scratch / digest([task_id, trial])[:16]


def _words(command: str) -> list[str]:
    """Split as a shell would."""
    try:
        words = shlex.split(command.replace("\\", "\\\\") if os.name == "nt" else command)
    except ValueError as error:
        raise OdysseyError(f"--agent exec: the command cannot be split into words: {error}") from None
    if not words:
        raise OdysseyError("--agent exec: wanted a command, as in 'exec:python agent.py'")
    if shell_only := next((word for word in words if word in _SHELL_WORDS), None):
        raise OdysseyError(f"--agent exec: no shell runs the command, so {shell_only} means nothing; use sh -c '...'")
    return words


def _located(words: list[str]) -> list[str]:
    """The command starts in an empty folder, so paths to files here are made absolute."""
    program, *arguments = map(_anchored, words)
    if found := shutil.which(program):
        return [str(Path(found).absolute()), *arguments]
    if Path(program).is_file():
        raise OdysseyError(f"--agent exec: {program} is not executable; chmod +x it, or put its interpreter first")
    hint = "; set a variable with --agent-arg NAME=VALUE" if "=" in program else " on the PATH or in this folder"
    raise OdysseyError(f"--agent exec: there is no program {program.partition('=')[0]}{hint}")


def _anchored(word: str) -> str:
    flag, equals, value = word.partition("=")
    if equals and flag.startswith("-"):
        return f"{flag}={_anchored(value)}"
    path = os.path.expanduser(word)  # noqa: PTH111 - Path's own raises for ~nobody
    is_path = word.strip(".") and ("." in word or os.sep in word)  # a bare `run` or `test` is a subcommand
    return str(Path(path).absolute()) if is_path and os.path.exists(path) else word  # noqa: PTH110 - it may be too long
