"""`Hosted` runs an agent in a process of its own, where it may hang or crash and cannot read the tasks' answers.

Hiding the answers from the process is called confining it. When episodes run concurrently on Linux, one process, the
fork server, imports the agent once, and the others are forked from it.
"""

import contextlib
import os
import select
import socket
import sys
import threading
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from pytest_odyssey.agents.process import messages
from pytest_odyssey.agents.process.fork_server import socket_pair
from pytest_odyssey.agents.process.handle import AgentProcess, agents_environment
from pytest_odyssey.core.agent import Ending
from pytest_odyssey.core.episode import Briefing, Link
from pytest_odyssey.core.errors import EpisodeOver, OdysseyError
from pytest_odyssey.core.models.call import ModelCall
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.result import Usage
from pytest_odyssey.core.task import Spec
from pytest_odyssey.isolation import answers, confinement
from pytest_odyssey.isolation.shipped_tasks import needs_the_tasks

# Importing the agent may take as long as its timeout, within these bounds.
_MIN_IMPORT_SECONDS = 30.0
_MAX_IMPORT_SECONDS = 300.0
_GRACE_SECONDS = 2.0
"""At the timeout, the agent's process prints its stacks and exits. If still alive this much later, it is killed."""
_QUOTED_OUTPUT_CHARACTERS = 2000


class _ForkServer(NamedTuple):
    process: AgentProcess
    requests: socket.socket


class Hosted:
    """This driver plays each episode in an agent's process, and keeps the process for a later episode.

    `target` is `module:Name` or `path/file.py:Name`. The agent gets `arguments`, overridden by those of `--agent-arg`.
    `role` and `flag` are what messages call the hosted code and the option that named it.
    """

    def __init__(
        self,
        target: str,
        options: Options,
        arguments: Mapping[str, str] | None = None,
        *,
        role: str = "agent",
        flag: str = "--agent",
    ) -> None:
        self.target = target
        self.arguments = {**(arguments or {}), **options.agent_arguments}
        self.unforkable: str | None = None
        """Why the fork server cannot be used, if it cannot: what the agent's import does, such as "starts a thread"."""
        self._role = role
        self._option = f"{flag} {options.agent or target}"
        self._timeout = options.agent_timeout
        self._folder = Path.cwd()
        self._options = options
        self._confined: bool | None = None
        self._fork_server: _ForkServer | None = None

        self._lock = threading.Lock()  # guards the three below, since episodes may run on many threads
        self._idle: list[AgentProcess] = []
        self._busy: set[AgentProcess] = set()
        self._is_closed = False

    def start(self) -> None:
        """Start the first process, so that an agent which cannot be imported stops the run before any episode."""
        self._is_closed = False
        if self._options.concurrency > 1 and _may_fork():
            self._start_fork_server()
        try:
            self._release(self._acquire())
            self._note_why_unforkable()
        except BaseException:
            self.close()
            raise

    def play(self, spec: Spec, briefing: Briefing, link: Link) -> Ending:
        process = self._acquire()
        is_reusable = False
        try:
            with process.deadline(self._timeout + _GRACE_SECONDS):
                ending = self._run_episode(process, briefing, link)
            is_reusable = ending is not None
            if ending is None:
                ending = self._explain_death(process)
            return replace(ending, confined=self._confined, output=process.take_output())
        finally:
            if is_reusable:
                self._release(process)
            else:
                self._discard(process)

    def close(self) -> None:
        """End all processes. Idle ones get a moment to exit by themselves, and those in an episode are killed."""
        with self._lock:
            self._is_closed = True
            idle = self._idle
            self._idle = []
            busy = list(self._busy)
        for process in idle:
            process.hang_up()
        for process in busy:
            process.kill()
        for process in idle:
            process.close(at_once=False)
        if fork_server := self._fork_server:
            self._fork_server = None
            fork_server.requests.close()
            fork_server.process.close(at_once=True)

    # One episode.

    def _run_episode(self, process: AgentProcess, briefing: Briefing, link: Link) -> Ending | None:
        """Serve the agent's messages until it ends. Return None if its process dies, or sends what is no message."""
        with contextlib.suppress(OSError, ValueError, LookupError, TypeError, EpisodeOver):
            process.pipes.send(messages.StartEpisode(briefing.to_json(), self._timeout))
            while True:
                match process.pipes.receive():
                    case messages.StepRequest(request):
                        observation = link.step(request)
                        if observation.day:  # in a task of many days, each new day gets the whole timeout
                            process.restart_deadline(self._timeout + _GRACE_SECONDS)
                        process.pipes.send(messages.StepReply(observation.to_json()))
                    case messages.ProbeRequest(question):
                        process.pipes.send(messages.ProbeReply(link.probe(question)))
                    case messages.Log(text):
                        link.log(text)
                    case messages.UsageReport(usage):
                        link.add_usage(Usage(**usage))
                    case messages.ModelCalled(call):
                        link.add_model_call(ModelCall.from_json(call))
                    case messages.EpisodeEnded(ending):
                        return Ending(**ending)
                    case _:
                        break
        return None

    def _explain_death(self, process: AgentProcess) -> Ending:
        """Stop a process that broke off its episode, and return the ending that says why it did."""
        timed_out = process.elapsed >= self._timeout
        how_it_ended = process.stop()
        if timed_out:
            return Ending(reason="timeout", detail=f"the {self._role} ran past --agent-timeout {self._timeout:g}")
        if process.orphaned:
            return Ending(reason="worker", detail=f"the process that the {self._role}'s was forked from has died")
        return Ending(reason="crash", detail=f"the {self._role}'s process {how_it_ended}")

    # The pool of processes.

    def _acquire(self) -> AgentProcess:
        """Take an idle process that is still alive, or else start a new one."""
        while True:
            with self._lock:
                if not self._idle:
                    break
                process = self._idle.pop()
                self._busy.add(process)
            if process.alive:
                return process
            self._discard(process)
        return self._start_process()

    def _release(self, process: AgentProcess) -> None:
        with self._lock:
            self._busy.discard(process)
            if not self._is_closed:
                self._idle.append(process)
                return
        process.close(at_once=True)

    def _discard(self, process: AgentProcess) -> None:
        with self._lock:
            self._busy.discard(process)
        process.close(at_once=True)

    # Starting a process.

    def _start_process(self) -> AgentProcess:
        """Return a new process that has imported the agent. Raises OdysseyError if the import fails."""
        process = self._fork() or self._spawn()
        try:
            with self._lock:
                if self._is_closed:
                    raise OdysseyError("the run has ended")
                self._busy.add(process)
            self._wait_for_import(process)
        except BaseException:
            self._discard(process)
            raise
        return process

    def _wait_for_import(self, process: AgentProcess) -> None:
        with process.deadline(self._import_timeout):
            reply = process.pipes.receive()
        if isinstance(reply, messages.Ready):
            # A built-in agent that lives beside the tasks, such as the arena's learner, is never confined.
            self._confined = None if needs_the_tasks(self.target) else reply.confined
            return
        if isinstance(reply, messages.LoadFailed):
            raise self._import_error(reply.cause)
        if process.elapsed >= self._import_timeout:
            raise self._slow_import_error()
        how_it_ended = process.stop()
        output = process.take_output()[-_QUOTED_OUTPUT_CHARACTERS:]
        raise self._import_error(f"its process {how_it_ended} while importing it\n{output}")

    @property
    def _import_timeout(self) -> float:
        return min(max(self._timeout, _MIN_IMPORT_SECONDS), _MAX_IMPORT_SECONDS)

    def _slow_import_error(self) -> OdysseyError:
        advice = "move slow work into the agent's __init__"
        return self._import_error(f"importing it took over {self._import_timeout:g} s; {advice}")

    def _import_error(self, cause: str) -> OdysseyError:
        return OdysseyError(f"{self._option}: {cause}".rstrip())

    def _spawn(self, fork_requests: int | None = None) -> AgentProcess:
        """Start a fresh process without waiting for its import. Given a socket's descriptor, it is a fork server."""
        plan = None
        if confinement.is_wanted() and not needs_the_tasks(self.target):
            plan = answers.plan_for(self.target, self._options)
        extra_descriptors = [] if fork_requests is None else [fork_requests]
        process = AgentProcess.spawned(self._folder, agents_environment(self._options.seed), plan, extra_descriptors)

        sys_path = [str(folder) for folder in (self._folder, *sys.path)]
        with contextlib.suppress(OSError):  # if it has died, that shows when no message comes
            process.pipes.send(messages.LoadAgent(self.target, self.arguments, sys_path, fork_requests))
        return process

    def _start_fork_server(self) -> None:
        our_end, servers_end = socket_pair()
        with servers_end:
            self._fork_server = _ForkServer(self._spawn(servers_end.fileno()), our_end)

    def _fork(self) -> AgentProcess | None:
        """Ask the fork server for a process. Return None if there is no server, or it has exited."""
        fork_server = self._fork_server
        if fork_server is None:
            return None
        try:
            return AgentProcess.forked(fork_server.requests, self._import_timeout)
        except TimeoutError:
            raise self._slow_import_error() from None
        except OSError:
            return None

    def _note_why_unforkable(self) -> None:
        """Read the fork server's reason for exiting, if it has sent one."""
        if self._fork_server is None:
            return
        pipes = self._fork_server.process.pipes
        readable, _, _ = select.select([pipes.incoming], [], [], 0)
        if readable:
            message = pipes.receive()
            if isinstance(message, messages.Unforkable):
                self.unforkable = message.reason


def _may_fork() -> bool:
    is_turned_off = os.environ.get("ODYSSEY_FORK", "").strip().lower() in ("0", "no", "false")
    return sys.platform == "linux" and not is_turned_off
