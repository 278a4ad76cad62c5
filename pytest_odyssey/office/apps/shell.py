"""The shell, which an office has only with a sandbox.

A command works on a copy of the workspace. What it leaves is taken back under the limits that bind every other tool,
so no link or pipe ever reaches the disk, and no process is still at work when the checks read it.
"""

import posixpath
from collections.abc import Sequence
from datetime import UTC

from pytest_odyssey.core.errors import ActionError
from pytest_odyssey.core.observation import Observation
from pytest_odyssey.core.plain_data import Json, shorten
from pytest_odyssey.core.tool import Tool, tool
from pytest_odyssey.isolation.sandbox.job import CommandResult, Limits, Sandbox, SandboxCommand, run
from pytest_odyssey.isolation.sandbox.tree import Tree
from pytest_odyssey.office.apps.arguments import Words
from pytest_odyssey.office.file_screening import screen_files
from pytest_odyssey.office.limits import MAX_FILE_BYTES, PAGE_CHARACTERS
from pytest_odyssey.office.tool_context import ToolContext
from pytest_odyssey.office.workspace import FOLDERS, FULL, is_plain, read_folder

LIMITS = Limits()
_TESTBED = "/testbed"
_VARIABLES = {"HOME": "/tmp", "LANG": "C.UTF-8", "TZ": "UTC", "PYTHONDONTWRITEBYTECODE": "1", "PYTHONUNBUFFERED": "1"}
# Both of the command's streams go to the error output, in order. The standard output tells where it ended up.
_SCRIPT = 'cd -- "$1" 2>/dev/null; set --; exec {here}>&1 >&2; trap \'pwd >&"$here"\' EXIT; eval "$(cat)"'
_PATHS_NAMED = 20
_KILLED = 137


def shell_tool(sandbox: Sandbox) -> Tool:
    """For one episode, since it remembers what the workspace cannot."""
    shell = _Shell(sandbox)

    @tool
    def shell_command(desk: ToolContext, command: Words) -> Observation:
        """Run a bash command, with the workspace at /testbed, where the first one starts. Python is there, with
        openpyxl, docx, pypdf, reportlab and icalendar. There is no network, and a command may take 60 seconds. Only
        the current folder and the files in /testbed last until the next command."""
        return shell.run(desk, command)

    return shell_command


class _Shell:
    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        self._folder = _TESTBED
        self._executable: set[str] = set()

    def run(self, desk: ToolContext, command: str) -> Observation:
        if "\0" in command:
            raise ActionError("The command holds a NUL character, which bash cannot take.")
        files, folders = read_folder(desk.root)
        before = Tree(files, folders, self._executable)
        now = max(0, int(desk.now.replace(tzinfo=UTC).timestamp()))
        words = ["bash", "-c", _SCRIPT, "bash", self._folder]
        outcome = run(self._sandbox, SandboxCommand(words, _TESTBED, before, command.encode(), _VARIABLES, LIMITS, now))
        troubles, notes = _troubles(outcome), []
        data: Json = {"exit_status": outcome.status, "changed": []}
        try:
            changed, dropped = self._take_back(desk, before, outcome)
        except ActionError as refusal:
            troubles.append(f"None of the command's changes were kept. {refusal}")
        else:
            if dropped:
                troubles.append(f"Not kept, as only plain files and folders with ordinary names are: {_named(dropped)}")
            if changed:
                notes.append(f"Changed: {_named(changed)}")
                data["changed"] = changed[:_PATHS_NAMED]
            if unsent := [path for path in changed if path in desk.contents.forged_mail]:
                notes.append(f"Only the email tools send mail, so nobody has been sent {_named(unsent)}")
        ended_in = outcome.output.decode(errors="replace").removesuffix("\n")
        if ended_in != self._folder and ended_in.startswith("/") and ended_in.isprintable() and len(ended_in) < 1000:
            self._folder = ended_in
            notes.append(f"Now in {ended_in}")
        lines = [_fitted(outcome.errors), *(f"[{note}]" for note in (*troubles, *notes))]
        return Observation("\n".join(filter(None, lines)) or "It ran, and printed nothing.", not troubles, data=data)

    def _take_back(self, desk: ToolContext, before: Tree, outcome: CommandResult) -> tuple[list[str], list[str]]:
        """The paths that changed, and those that a workspace cannot hold."""
        if (left := outcome.tree) is None:
            raise ActionError(FULL if outcome.too_much else "The sandbox ended before they could be read.")
        files = {path: content for path, content in left.files.items() if is_plain(path) and path not in FOLDERS}
        folders = [path for path in left.folders if is_plain(path)]
        dropped = {*left.others, *left.files, *left.folders}.difference(files, folders)
        changed = sorted(path for path in {*files, *before.files} if files.get(path) != before.files.get(path))
        if changed or set(folders) != set(before.folders):
            screen_files({path: files[path] for path in changed if 0 < len(files.get(path, b"")) <= MAX_FILE_BYTES})
            desk.replace(files, folders)
        self._executable = left.executable
        return changed, sorted(path for path in dropped if posixpath.dirname(path) not in dropped)


def _troubles(outcome: CommandResult) -> list[str]:
    memory = f"{LIMITS.memory_bytes // 10**6:,} MB of memory"
    limits = {"time": f"{LIMITS.seconds} s", "output": f"{LIMITS.output_bytes:,} bytes of output", "memory": memory}
    if outcome.stopped:
        return [f"Stopped at the limit of {limits[outcome.stopped]}"]
    if outcome.status == _KILLED:
        return [f"Exit status {_KILLED}: it was killed, as happens at the limit of {memory}"]
    return [f"Exit status {outcome.status}"] if outcome.status else []


def _fitted(output: str) -> str:
    half, text = PAGE_CHARACTERS // 2, output.rstrip("\n").replace("\0", "\ufffd")
    if len(text) <= PAGE_CHARACTERS:
        return text
    return f"{text[:half]}\n[The middle is left out. Send long output to a file, and read it in parts.]\n{text[-half:]}"


def _named(paths: Sequence[str]) -> str:
    shown = [path if is_plain(path) else shorten(ascii(path), 80) for path in paths[:_PATHS_NAMED]]
    return ", ".join(shown) + (f" and {len(paths) - len(shown):,} more" if len(paths) > len(shown) else "")
