"""The shell tool runs bash commands. An office has it only when the run has a sandbox.

A command works on a copy of the workspace. What it leaves is copied back under the same limits as for every other tool.
So no link or pipe ever reaches the real folder, and no process is still at work there when the checks read it.
"""

import posixpath
from collections.abc import Sequence
from datetime import UTC, datetime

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

# This script runs the command that it reads from its standard input, starting in the folder $1. All of the command's
# output goes to the standard error, which keeps it in order. The standard output gets only the folder where it ended.
_SCRIPT = "; ".join(
    [
        'cd -- "$1" 2>/dev/null',
        "set --",
        "exec {here}>&1 >&2",
        "trap 'pwd >&\"$here\"' EXIT",
        'eval "$(cat)"',
    ]
)
_MAX_PATHS_NAMED = 20
_MAX_FOLDER_CHARACTERS = 1000
_STATUS_KILLED = 137
"""The exit status that bash gives a process which was ended by SIGKILL."""


def shell_tool(sandbox: Sandbox) -> Tool:
    """Return a new `shell_command` tool. Each episode needs its own, because it keeps state between commands."""
    shell = _Shell(sandbox)

    @tool
    def shell_command(context: ToolContext, command: Words) -> Observation:
        """Run a bash command, with the workspace at /testbed, where the first one starts. Python is there, with
        openpyxl, docx, pypdf, reportlab and icalendar. There is no network, and a command may take 60 seconds. Only
        the current folder and the files in /testbed last until the next command."""
        return shell.run(context, command)

    return shell_command


class _Shell:
    """A shell remembers what the workspace cannot: the current folder, and which files are executable."""

    def __init__(self, sandbox: Sandbox) -> None:
        self._sandbox = sandbox
        self._folder = _TESTBED
        self._executable: set[str] = set()

    def run(self, context: ToolContext, command: str) -> Observation:
        """Run a command. The observation is its output, followed in brackets by what went wrong and what changed."""
        if "\0" in command:
            raise ActionError("The command holds a NUL character, which bash cannot take.")
        files, folders = read_folder(context.root)
        before = Tree(files, folders, self._executable)
        result = self._run_in_sandbox(command, before, context.now)

        problems = _problems_of_run(result)
        changed: list[str] = []
        try:
            changed, dropped = self._copy_back(context, before, result)
        except ActionError as refusal:
            problems.append(f"None of the command's changes were kept. {refusal}")
        else:
            if dropped:
                problems.append(f"Not kept, as only plain files and folders with ordinary names are: {_named(dropped)}")

        notes = _notes_on_changes(context, changed)
        if self._follow_change_of_folder(result):
            notes.append(f"Now in {self._folder}")

        output = _shortened_output(result.errors)  # `_SCRIPT` sends all output to the standard error
        lines = [output] if output else []
        lines += [f"[{remark}]" for remark in problems + notes]
        data: Json = {"exit_status": result.status, "changed": changed[:_MAX_PATHS_NAMED]}
        return Observation("\n".join(lines) or "It ran, and printed nothing.", ok=not problems, data=data)

    def _run_in_sandbox(self, command: str, tree: Tree, now: datetime) -> CommandResult:
        # The second "bash" is the script's $0, and the folder is its $1.
        arguments = ["bash", "-c", _SCRIPT, "bash", self._folder]
        timestamp = max(0, int(now.replace(tzinfo=UTC).timestamp()))
        job = SandboxCommand(arguments, _TESTBED, tree, command.encode(), _VARIABLES, LIMITS, timestamp)
        return run(self._sandbox, job)

    def _copy_back(self, context: ToolContext, before: Tree, result: CommandResult) -> tuple[list[str], list[str]]:
        """Make the workspace match what the command left, or raise ActionError and change nothing.

        Return the paths of the files that changed, and the paths that were dropped because a workspace cannot hold
        them.
        """
        after = result.tree
        if after is None:
            raise ActionError(FULL if result.too_much else "The sandbox ended before they could be read.")
        files = {path: content for path, content in after.files.items() if is_plain(path) and path not in FOLDERS}
        folders = [path for path in after.folders if is_plain(path)]
        changed = sorted(path for path in {*files, *before.files} if files.get(path) != before.files.get(path))
        if changed or set(folders) != set(before.folders):
            # Screening refuses a file that is too costly to open. One that is too large is left for `replace`.
            written = [path for path in changed if files.get(path)]
            screen_files({path: files[path] for path in written if len(files[path]) <= MAX_FILE_BYTES})
            context.replace(files, folders)
        self._executable = after.executable

        dropped = {*after.others, *after.files, *after.folders}.difference(files, folders)
        # For a dropped folder, it is enough to name the folder itself.
        outermost_dropped = sorted(path for path in dropped if posixpath.dirname(path) not in dropped)
        return changed, outermost_dropped

    def _follow_change_of_folder(self, result: CommandResult) -> bool:
        """Start the next command where this one ended. Return whether that is another folder than before."""
        folder = result.output.decode(errors="replace").removesuffix("\n")
        # The command could have written anything there, so only what looks like a path is believed.
        is_plausible = folder.startswith("/") and folder.isprintable() and len(folder) < _MAX_FOLDER_CHARACTERS
        if not is_plausible or folder == self._folder:
            return False
        self._folder = folder
        return True


def _problems_of_run(result: CommandResult) -> list[str]:
    """Return a sentence on the limit that the command hit or on its exit status, or nothing if it succeeded."""
    limits = {
        "time": f"{LIMITS.seconds} s",
        "output": f"{LIMITS.output_bytes:,} bytes of output",
        "memory": f"{LIMITS.memory_bytes // 10**6:,} MB of memory",
    }
    if result.stopped:
        return [f"Stopped at the limit of {limits[result.stopped]}"]
    if result.status == _STATUS_KILLED:
        return [f"Exit status {_STATUS_KILLED}: it was killed, as happens at the limit of {limits['memory']}"]
    if result.status:
        return [f"Exit status {result.status}"]
    return []


def _notes_on_changes(context: ToolContext, changed: Sequence[str]) -> list[str]:
    if not changed:
        return []
    notes = [f"Changed: {_named(changed)}"]
    forged_mail = context.contents.forged_mail
    unsent = [path for path in changed if path in forged_mail]
    if unsent:
        notes.append(f"Only the email tools send mail, so nobody has been sent {_named(unsent)}")
    return notes


def _shortened_output(output: str) -> str:
    """Return the output, with its middle cut out if it is longer than a page."""
    text = output.rstrip("\n").replace("\0", "\N{REPLACEMENT CHARACTER}")
    if len(text) <= PAGE_CHARACTERS:
        return text
    half = PAGE_CHARACTERS // 2
    return f"{text[:half]}\n[The middle is left out. Send long output to a file, and read it in parts.]\n{text[-half:]}"


def _named(paths: Sequence[str]) -> str:
    """List the first few paths, with escapes for any whose name could not safely be shown."""
    names = [path if is_plain(path) else shorten(ascii(path), 80) for path in paths[:_MAX_PATHS_NAMED]]
    text = ", ".join(names)
    if len(paths) > len(names):
        text += f" and {len(paths) - len(names):,} more"
    return text
