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
from pytest_odyssey.cli import flag_of
from pytest_odyssey.cli._output import emit
from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.plain_data import Json

# The options that change what is measured, such as the memory mode and the step budget.
_CONDITIONS = tuple(option.name for option in fields(Options) if option.metadata["condition"])
# The fields of `Options` that this command takes as flags.
OPTIONS = ("seed", "data", "report", *_CONDITIONS)

_MAX_IDLE_SECONDS = 7 * 24 * 3600
_LOG_CHARACTERS_SHOWN = 2000


class _WordsAction(Action):
    """This sorts out the words after the target, all of which argparse hands over unparsed.

    After a task, a word with a dash is an option. After an id it is the player's own, as in `act pip install -U`.
    """

    def __call__(self, parser: ArgumentParser, namespace: Namespace, values: Any, option_string: Any = None) -> None:
        target = namespace.target
        if _names_a_task(target) and values and values[0].startswith("-"):
            # Parse again with the options in front of the task, where argparse does read them.
            parser.parse_args([*values, "--", target], namespace)
            if namespace.target != target:  # a stray word among the options was taken for the target
                namespace.words = [namespace.target]
                namespace.target = target
            return
        if "--json" in values:
            namespace.json = True
        namespace.words = [word for word in values if word != "--json"]


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("target", metavar="TASK|ID", help="SUITE/NAME to start an episode, or the id of a started one")
    parser.add_argument(
        "words",
        nargs=REMAINDER,
        action=_WordsAction,
        metavar="WORD",
        help="TOOL KEY=VALUE..., tools [NAME], history [PAGE], status, act TEXT, finish [ANSWER] or quit",
    )
    parser.add_argument(
        "--idle", type=float, default=3600, metavar="SECONDS", help="end the episode if left this long (default: 3600)"
    )


def run(arguments: Namespace, options: Options) -> int:
    reply = _start_episode(arguments, options) if _names_a_task(arguments.target) else _send_command(arguments)
    if "mistake" in reply:  # the server's report of an error
        raise OdysseyError(reply["mistake"])
    emit(arguments, reply["data"], [reply["text"]])
    return int(reply["status"])


def _names_a_task(target: str) -> bool:
    return "/" in target  # SUITE/NAME, and not an episode's id


def _start_episode(arguments: Namespace, options: Options) -> Json:
    """Start a server process for the task, and return its first reply."""
    task_id = arguments.target
    if arguments.words:
        raise OdysseyError(f"a call goes to the id that `odyssey play {task_id}` prints, not to the task")
    if not 0 < arguments.idle <= _MAX_IDLE_SECONDS:
        raise OdysseyError(f"--idle {arguments.idle:g}: wanted seconds above 0, and at most {_MAX_IDLE_SECONDS}")

    address.remove_abandoned_folders()
    folder = address.new_folder()
    log = folder / "output.txt"
    command = [sys.executable, "-P", "-m", "pytest_odyssey.cli._play_server", str(folder)]
    with log.open("wb") as log_file:
        server = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=log_file, start_new_session=True
        )
    assert server.stdin is not None
    assert server.stdout is not None
    with server.stdin:  # not on the command line, where `ps` would show the seed
        pickle.dump((task_id, options, arguments.idle), server.stdin)
    with server.stdout:
        reply = address.receive(server.stdout)

    if reply is None:
        server.wait()
        log_text = log.read_text(errors="replace") if log.exists() else ""
        shutil.rmtree(folder, ignore_errors=True)
        raise OdysseyError(f"{task_id} did not start\n{log_text[-_LOG_CHARACTERS_SHOWN:]}".rstrip())
    server.returncode = 0  # it is meant to outlive us, so Popen need not warn that it is running
    return reply


def _send_command(arguments: Namespace) -> Json:
    """Pass the words on to the server of a started episode, and return its reply."""
    _refuse_options(arguments)
    piped = ""
    if any(word == "-" or word.endswith("=@-") for word in arguments.words):
        piped = sys.stdin.buffer.read().decode("utf-8-sig", "replace")
    return address.ask(arguments.target, {"words": arguments.words, "piped": piped})


def _refuse_options(arguments: Namespace) -> None:
    """Raise OdysseyError if a command for a started episode has an option that only its start can take."""
    # This reads the arguments and not `Options`, whose seed may come from an environment variable that is still set.
    for name in OPTIONS:
        flag = flag_of(name)
        is_before_id = getattr(arguments, name) not in (None, False)
        is_after_id = any(word == flag or word.startswith(f"{flag}=") for word in arguments.words)
        if is_before_id or is_after_id:
            raise OdysseyError(f"{flag} is given when the episode is started")
