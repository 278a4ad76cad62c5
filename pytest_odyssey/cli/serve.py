"""Sit a service desk task yourself, in your own browser. The time and the outcome go into a run folder.

A console beside the application shows the goal, takes an answer, and offers Validate, Infeasible and Give up.
Validate says only whether the task is solved, and may be used again. The clock starts when the address is first opened.
However the task ends, it is graded as it stands, with what is then in the answer box.
The exit status is 0 if the task was solved, and 1 if not.
"""

import contextlib
import signal
import sys
import threading
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from pytest_odyssey import catalog
from pytest_odyssey.cli._output import emit
from pytest_odyssey.core.agent import Ending
from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.recollection import Recollection
from pytest_odyssey.core.result import Result
from pytest_odyssey.core.task import Task
from pytest_odyssey.runner.attempt import Attempt
from pytest_odyssey.runner.lifecycle import brief
from pytest_odyssey.runner.verdict import evaluate, passes
from pytest_odyssey.runs.episodes import episode_folder, pack
from pytest_odyssey.runs.run import not_run
from pytest_odyssey.runs.run_folder import RunWriter, check_is_free, default_folder

# The fields of `Options` that this command takes as flags.
OPTIONS = ("seed", "report")

_STOP_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGBREAK")
"""A terminal that is closed sends SIGHUP, or on Windows SIGBREAK."""
_POLL_SECONDS = 0.1
# A person plays the task once, so the episode is always its first trial.
_TRIAL = 1
_OUTCOME_IN_WORDS = {"passed": "solved", "failed": "not solved", "error": "never opened"}


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("task", metavar="TASK", help="SUITE/NAME, such as work_l1/create-incident")
    parser.add_argument("--port", type=int, default=0, metavar="N", help="on 127.0.0.1 (default: any that is free)")
    parser.add_argument("--open", action="store_true", help="open the address in your default browser")


def run(arguments: Namespace, options: Options) -> int:
    from pytest_odyssey.work.web.console import Console
    from pytest_odyssey.work.web.server import Server

    options = replace(options, agent="human")
    episode = _HumanEpisode(catalog.find_task(arguments.task, options), options)
    console = Console(episode)
    try:
        server = Server(episode.desk, console, arguments.port)
    except (OSError, OverflowError) as error:
        raise OdysseyError(f"--port {arguments.port}: {error}") from None

    with contextlib.closing(server), _collecting_stop_signals() as stop_signals:
        episode.open_run_folder()
        address = f"{server.address}/?key={server.key}"
        print(f"Open {address}\nThe clock starts then. Ctrl-C ends the task as it stands.", file=sys.stderr, flush=True)
        if arguments.open:
            _open_in_browser(address)
        while not stop_signals and not console.over.is_set():
            console.over.wait(_POLL_SECONDS)
        console.close()
        # If the person ended the task in the console, this just returns that result.
        result = episode.end(Ending(reason="timeout", detail="the episode was left unfinished"))

    outcome = _OUTCOME_IN_WORDS[result.outcome]
    message = f"{result.task}: {outcome}, after {result.seconds:.0f} s. The run is in {episode.folder}"
    data = {"task": result.task, "solved": result.passed, "seconds": result.seconds, "run": episode.folder}
    with contextlib.suppress(OSError):  # the terminal may be gone
        emit(arguments, data, [message])
    return 0 if result.passed else 1


def _open_in_browser(address: str) -> None:
    import webbrowser

    # This needs a thread, since for a browser that runs in the terminal the call returns only when it is closed.
    threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()


@contextlib.contextmanager
def _collecting_stop_signals() -> Iterator[list[int]]:
    """Collect the signals that ask us to stop. They raise nothing, so a second one cannot cut the recording short."""
    received: list[int] = []
    with contextlib.ExitStack() as cleanup:
        for name in _STOP_SIGNALS:
            number = getattr(signal, name, None)
            if number is None or signal.getsignal(number) == signal.SIG_IGN:  # as under nohup
                continue
            previous_handler = signal.signal(number, lambda caught, frame: received.append(caught))
            cleanup.callback(signal.signal, number, previous_handler)
        yield received


class _HumanEpisode:
    """This is one person's episode, from the first opening of the console to its line in the run folder.

    The console calls `begin` when it is opened, and its three buttons call `validate`, `refuse` and `give_up`. Each
    of those three returns whether the task is solved.
    """

    def __init__(self, task: Task, options: Options) -> None:
        from pytest_odyssey.work.environment import OwnBrowser, Workstation

        self._task = task
        self._spec = task.build()
        self._options = options
        with contextlib.closing(self._spec.boot()) as booted:
            if not isinstance(booted, Workstation):
                raise OdysseyError(f"{task.id} is no service desk task; `odyssey play {task.id}` plays it in a shell")
            self.desk = OwnBrowser(booted, booted.address)
        self.folder = Path(options.report or default_folder(options)).expanduser().absolute()
        check_is_free(self.folder)
        self.answer = ""
        """The text in the console's answer box."""
        self._result_if_unopened = not_run(task.suite, task.id, task.seed, _TRIAL, dict(task.tags))
        self._attempt: Attempt | None = None
        self._result: Result | None = None

    def open_run_folder(self) -> None:
        """Start writing the run. This waits until the server is up, so that a port in use leaves no folder behind."""
        self._writer = RunWriter(self.folder, self._options, plan=[self._result_if_unopened])

    def begin(self) -> tuple[str, str]:
        if self._attempt is None:
            # This starts the episode, and with it the clock.
            self._attempt = brief(self._task, self._spec, _TRIAL, self.desk, self._options, Recollection.whole)
        # Go back to the latest page, so that reloading the console does not undo a filter.
        visited = [page for page in self.desk.activity.pages if not page.startswith("/error")]
        page = visited[-1] if visited else self.desk.address
        return self._spec.instruction, page

    def validate(self) -> bool:
        self.desk.validations += 1
        # Check a copy, since an answer that was only tried must not count later.
        desk_copy = self.desk.copy()
        desk_copy.activity.messages = [self.answer] if self.answer.strip() else []
        if not passes(evaluate(self._spec, desk_copy), self._spec.pass_mark):
            return False
        return self.end(Ending()).passed

    def refuse(self) -> bool:
        """Report the task as infeasible, with the text in the box as the reason. Return whether that was right."""
        self.desk.report_infeasible(self.answer)
        self.answer = ""  # the text was the reason, and not an answer
        return self.end(Ending()).passed

    def give_up(self) -> bool:
        return self.end(Ending(detail="given up")).passed

    def end(self, ending: Ending) -> Result:
        """Grade and store the episode, with the text in the box as its answer. Only the first call counts."""
        if self._result is not None:
            return self._result
        result = self._result_if_unopened
        if self._attempt:
            self._attempt.end(replace(ending, answer=self.answer.strip() or None))
            result = replace(self._attempt.grade(), folder=episode_folder(self._task.id, _TRIAL))
            self._writer.add(result, pack(self._attempt))
        self._writer.finish()
        self._result = result
        return result
