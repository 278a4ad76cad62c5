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
from pytest_odyssey.runs.run_folder import RunWriter, check_is_free, default_folder, not_run

OPTIONS = ("seed", "report")
_STOP_SIGNALS = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGBREAK")
"""A terminal that is closed sends SIGHUP, or on Windows SIGBREAK."""


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("task", metavar="TASK", help="SUITE/NAME, such as work_l1/create-incident")
    parser.add_argument("--port", type=int, default=0, metavar="N", help="on 127.0.0.1 (default: any that is free)")
    parser.add_argument("--open", action="store_true", help="open the address in your default browser")


def run(arguments: Namespace, options: Options) -> int:
    import webbrowser

    from pytest_odyssey.work.web.console import Console
    from pytest_odyssey.work.web.server import Server

    options = replace(options, agent="human")
    exam = _Exam(catalog.find_task(arguments.task, options), options)
    console = Console(exam)
    try:
        server = Server(exam.desk, console, arguments.port)
    except (OSError, OverflowError) as error:
        raise OdysseyError(f"--port {arguments.port}: {error}") from None
    with contextlib.closing(server), _noting_signals() as signals:
        exam.open_run()
        address = f"{server.address}/?key={server.key}"
        print(f"Open {address}\nThe clock starts then. Ctrl-C ends the task as it stands.", file=sys.stderr, flush=True)
        if arguments.open:
            # A browser that runs in the terminal returns only when it is closed.
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        while not signals and not console.over.wait(0.1):
            pass
        console.close()
        result = exam.end(Ending(reason="timeout", detail="the episode was left unfinished"))
    outcome = {"passed": "solved", "failed": "not solved", "error": "never opened"}[result.outcome]
    told = {"task": result.task, "solved": result.passed, "seconds": result.seconds, "run": exam.folder}
    with contextlib.suppress(OSError):  # the terminal may be gone
        emit(arguments, told, [f"{result.task}: {outcome}, after {result.seconds:.0f} s. The run is in {exam.folder}"])
    return 0 if result.passed else 1


@contextlib.contextmanager
def _noting_signals() -> Iterator[list[int]]:
    """Collect the signals that ask us to stop. They raise nothing, so a second one cannot cut the recording short."""
    received: list[int] = []
    with contextlib.ExitStack() as handlers:
        for name in _STOP_SIGNALS:
            number = getattr(signal, name, None)
            if number is None or signal.getsignal(number) == signal.SIG_IGN:  # as under nohup
                continue
            earlier = signal.signal(number, lambda caught, frame: received.append(caught))
            handlers.callback(signal.signal, number, earlier)
        yield received


class _Exam:
    """One person's attempt, from the first opening of the console to its line in the run folder."""

    def __init__(self, task: Task, options: Options) -> None:
        from pytest_odyssey.work.environment import OwnBrowser, Workstation

        self._task, self._spec, self._options = task, task.build(), options
        with contextlib.closing(self._spec.boot()) as booted:
            if not isinstance(booted, Workstation):
                raise OdysseyError(f"{task.id} is no service desk task; `odyssey play {task.id}` plays it in a shell")
            self.desk = OwnBrowser(booted, booted.address)
        self.folder = Path(options.report or default_folder(options)).expanduser().absolute()
        check_is_free(self.folder)
        self._attempt: Attempt | None = None
        self._result: Result | None = None
        self.answer = ""

    def open_run(self) -> None:
        task = self._task
        self._unopened = not_run(task.suite, task.id, task.seed, 1, dict(task.tags))
        self._run = RunWriter(self.folder, self._options, [self._unopened])

    def begin(self) -> tuple[str, str]:
        if self._attempt is None:
            self._attempt = brief(self._task, self._spec, 1, self.desk, self._options, Recollection.whole)
        pages = [page for page in self.desk.activity.pages if not page.startswith("/error")]
        return self._spec.instruction, pages[-1] if pages else self.desk.address  # reloading must not undo a filter

    def validate(self) -> bool:
        self.desk.validations += 1
        trial = self.desk.copy()  # an answer that was only tried must not count later
        trial.activity.messages = [self.answer] if self.answer.strip() else []
        if not passes(evaluate(self._spec, trial), self._spec.pass_mark):
            return False
        return self.end(Ending()).passed

    def refuse(self) -> bool:
        self.desk.report_infeasible(self.answer)
        self.answer = ""  # it was the reason, and no answer
        return self.end(Ending()).passed

    def give_up(self) -> bool:
        return self.end(Ending(detail="given up")).passed

    def end(self, ending: Ending) -> Result:
        """Grade and record the attempt. What is in the box is what an agent returns. Only the first call counts."""
        if self._result is None:
            result = self._unopened
            if self._attempt:
                self._attempt.end(replace(ending, answer=self.answer.strip() or None))
                result = replace(self._attempt.grade(), folder=episode_folder(self._task.id, 1))
                self._run.add(result, pack(self._attempt))
            self._run.finish()
            self._result = result
        return self._result
