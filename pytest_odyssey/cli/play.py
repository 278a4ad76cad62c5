"""Play one episode from a shell, one call a command. It shows only what an agent would see.

`odyssey play SUITE/NAME` starts an episode, and prints its id and how to go on. `odyssey play ID ...` goes on with it.
The exit status is 1 for a refused call or a failed task.
"""

import pickle
import shutil
import subprocess
import sys
from argparse import REMAINDER, Action, ArgumentParser, Namespace
from dataclasses import fields
from typing import Any

from pytest_odyssey.cli import _play_address as address
from pytest_odyssey.cli._output import emit
from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.plain_data import Json

OPTIONS = tuple(
    each.name for each in fields(Options) if each.metadata["condition"] or each.name in ("seed", "data", "report")
)
_MAX_IDLE_SECONDS = 7 * 24 * 3600


class _Words(Action):
    """After an id, a word with a dash is the player's own, as in `act pip install -U`. After a task it is an option."""

    def __call__(self, parser: ArgumentParser, namespace: Namespace, values: Any, option_string: Any = None) -> None:
        if "/" in namespace.target and values and values[0].startswith("-"):
            target = namespace.target
            parser.parse_args([*values, "--", target], namespace)
            if namespace.target != target:  # a stray word took its place
                namespace.target, namespace.words = target, [namespace.target]
        else:
            namespace.json = namespace.json or "--json" in values
            namespace.words = [word for word in values if word != "--json"]


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("target", metavar="TASK|ID", help="SUITE/NAME to start an episode, or the id of a started one")
    parser.add_argument(
        "words",
        nargs=REMAINDER,
        action=_Words,
        metavar="WORD",
        help="TOOL KEY=VALUE..., tools [NAME], history [PAGE], status, act TEXT, finish [ANSWER] or quit",
    )
    parser.add_argument(
        "--idle", type=float, default=3600, metavar="SECONDS", help="end the episode if left this long (default: 3600)"
    )


def run(arguments: Namespace, options: Options) -> int:
    if "/" not in arguments.target:
        reply = _go_on(arguments)
    elif arguments.words:
        raise OdysseyError(f"a call goes to the id that `odyssey play {arguments.target}` prints, not to the task")
    elif not 0 < arguments.idle <= _MAX_IDLE_SECONDS:
        raise OdysseyError(f"--idle {arguments.idle:g}: wanted seconds above 0, and at most {_MAX_IDLE_SECONDS}")
    else:
        reply = _start(arguments.target, options, arguments.idle)
    if "mistake" in reply:
        raise OdysseyError(reply["mistake"])
    emit(arguments, reply["data"], [reply["text"]])
    return int(reply["status"])


def _start(task: str, options: Options, idle: float) -> Json:
    address.sweep()
    folder = address.new_folder()
    log = folder / "output.txt"
    with log.open("wb") as output:
        command = [sys.executable, "-P", "-m", "pytest_odyssey.cli._play_server", str(folder)]
        server = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=output, start_new_session=True
        )
    assert server.stdin is not None
    assert server.stdout is not None
    with server.stdin as orders:  # not on the command line, where `ps` would show the seed
        pickle.dump((task, options, idle), orders)
    with server.stdout as replies:
        reply = address.receive(replies)
    if reply is None:
        server.wait()
        said = log.read_text(errors="replace")[-2000:] if log.exists() else ""
        shutil.rmtree(folder, ignore_errors=True)
        raise OdysseyError(f"{task} did not start\n{said}".rstrip())
    server.returncode = 0  # it is meant to outlive us, so Popen need not warn that it is running
    return reply


def _go_on(arguments: Namespace) -> Json:
    typed = {word.partition("=")[0] for word in arguments.words}
    for name in OPTIONS:
        # Not `options`, whose seed may come from a variable that is still set.
        if (flag := f"--{name.replace('_', '-')}") in typed or getattr(arguments, name) not in (None, False):
            raise OdysseyError(f"{flag} is given when the episode is started")
    wants_input = any(word == "-" or word.endswith("=@-") for word in arguments.words)
    piped = sys.stdin.buffer.read().decode("utf-8-sig", "replace") if wants_input else ""
    return address.ask(arguments.target, {"words": arguments.words, "piped": piped})
