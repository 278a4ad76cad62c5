"""An agent that runs in a process of its own, where it can hang or crash and cannot read the answers."""

import contextlib
import os
import select
import socket
import sys
import threading
import time
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from pytest_odyssey.agents.process import fork_server, messages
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

_IMPORT_SECONDS = (30.0, 300.0)
_GRACE_SECONDS = 2.0
"""The host ends itself at the timeout, after printing its stacks. This much later, it is killed."""


class Hosted:
    """`target` is `module:Name` or `path/file.py:Name`. It gets `arguments`, and then those of `--agent-arg`.

    Each episode in flight has a process to itself, which then serves a later one.
    """

    def __init__(self, target: str, options: Options, arguments: Mapping[str, str] | None = None) -> None:
        self.target = target
        self.arguments = {**(arguments or {}), **options.agent_arguments}
        self.unforkable: str | None = None
        """What the agent's import does that keeps concurrent episodes from sharing it, if anything."""
        self._name = options.agent or target
        self._seconds = options.agent_timeout
        self._folder = Path.cwd()
        self._options = options
        self._confined: bool | None = None
        self._idle: list[AgentProcess] = []
        self._busy: set[AgentProcess] = set()
        self._lock = threading.Lock()
        self._is_closed = False
        self._warm_host: tuple[AgentProcess, socket.socket] | None = None

    def start(self) -> None:
        self._is_closed = False
        if self._options.concurrency > 1 and _may_fork():
            self._warm_up()
        try:
            self._give_back(self._take())
            self._note_why_unforkable()
        except BaseException:
            self.close()
            raise

    def play(self, spec: Spec, briefing: Briefing, link: Link) -> Ending:
        process = self._take()
        is_usable = False
        try:
            with process.deadline(self._seconds + _GRACE_SECONDS):
                ending = self._converse(process, briefing, link)
            is_usable = ending is not None
            return replace(ending or self._death_of(process), confined=self._confined, output=process.take_output())
        finally:
            if is_usable:
                self._give_back(process)
            else:
                self._discard(process)

    def close(self) -> None:
        """Idle processes leave in their own time. Those that are playing are killed."""
        with self._lock:
            self._is_closed = True
            idle, self._idle, busy = self._idle, [], list(self._busy)
        for process in idle:
            process.hang_up()
        for process in busy:
            process.stop(0)
        for process in idle:
            process.close(at_once=False)
        if self._warm_host:
            warm_host, requests = self._warm_host
            self._warm_host = None
            requests.close()
            warm_host.close(at_once=True)

    # Its processes.

    def _take(self) -> AgentProcess:
        while True:
            with self._lock:
                if not self._idle:
                    break
                process = self._idle.pop()
                self._busy.add(process)
            if process.alive:
                return process
            self._discard(process)
        return self._load()

    def _give_back(self, process: AgentProcess) -> None:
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

    def _load(self) -> AgentProcess:
        """A new process that has imported the agent. Raises OdysseyError if that fails."""
        seconds = min(max(self._seconds, _IMPORT_SECONDS[0]), _IMPORT_SECONDS[1])
        too_slow = f"importing it took over {seconds:g} s; move slow work into the agent's __init__"
        try:
            forked = self._fork(seconds)
        except TimeoutError:
            raise OdysseyError(f"--agent {self._name}: {too_slow}") from None
        process = forked or self._spawn()
        try:
            with self._lock:
                if self._is_closed:
                    raise OdysseyError("the run has ended")
                self._busy.add(process)
            with process.deadline(seconds):
                reply = process.lines.receive()
            if isinstance(reply, messages.Ready):
                self._confined = None if needs_the_tasks(self.target) else reply.confined
                return process
            if isinstance(reply, messages.LoadFailed):
                cause = reply.cause
            elif time.monotonic() - process.counting_since >= seconds:
                cause = too_slow
            else:
                cause = f"its process {process.stop()} while importing it\n{process.take_output()[-2000:]}"
            raise OdysseyError(f"--agent {self._name}: {cause}".rstrip())
        except BaseException:
            self._discard(process)
            raise

    def _spawn(self, requests: socket.socket | None = None) -> AgentProcess:
        """Start a host, without waiting for its import. With `requests`, it is a warm host that serves them."""
        is_confined = confinement.is_wanted() and not needs_the_tasks(self.target)
        plan = answers.plan_for(self.target, self._options) if is_confined else None
        descriptor = requests.fileno() if requests else None
        handed_on = [] if descriptor is None else [descriptor]
        process = AgentProcess.spawned(self._folder, agents_environment(self._options.seed), plan, handed_on)
        path = [str(self._folder), *map(str, sys.path)]
        with contextlib.suppress(OSError):  # it has died, which shows when it does not answer
            process.lines.send(messages.Load(self.target, self.arguments, path, descriptor))
        return process

    def _warm_up(self) -> None:
        ours, theirs = fork_server.line()
        with theirs:
            self._warm_host = self._spawn(theirs), ours

    def _fork(self, seconds: float) -> AgentProcess | None:
        """None if there is no warm host, or it has left."""
        if (warm_host := self._warm_host) is None:
            return None
        try:
            return AgentProcess.forked(warm_host[1], seconds)
        except TimeoutError:
            raise
        except OSError:
            return None

    def _note_why_unforkable(self) -> None:
        if self._warm_host:
            lines = self._warm_host[0].lines
            has_spoken = select.select([lines.incoming], [], [], 0)[0]
            if has_spoken and isinstance(message := lines.receive(), messages.Unforkable):
                self.unforkable = message.reason

    # One episode.

    def _converse(self, process: AgentProcess, briefing: Briefing, link: Link) -> Ending | None:
        """None if the host died, or stopped making sense."""
        with contextlib.suppress(OSError, ValueError, LookupError, TypeError, EpisodeOver):
            process.lines.send(messages.StartEpisode(briefing.to_json(), self._seconds))
            while True:
                match process.lines.receive():
                    case messages.StepRequest(request):
                        seen = link.step(request)
                        if seen.day:  # the timeout is for each day
                            process.extend_deadline(self._seconds + _GRACE_SECONDS)
                        process.lines.send(messages.Seen(seen.to_json()))
                    case messages.Probe(question):
                        process.lines.send(messages.Probed(link.probe(question)))
                    case messages.Log(text):
                        link.log(text)
                    case messages.UsageReport(usage):
                        link.add_usage(Usage(**usage))
                    case messages.ModelCalled(call):
                        link.add_model_call(ModelCall.from_json(call))
                    case messages.End(ending):
                        return Ending(**ending)
                    case _:
                        break
        return None

    def _death_of(self, process: AgentProcess) -> Ending:
        is_late = time.monotonic() - process.counting_since >= self._seconds
        death = process.stop()
        if is_late:
            return Ending(reason="timeout", detail=f"the agent ran past --agent-timeout {self._seconds:g}")
        if process.orphaned:
            return Ending(reason="worker", detail="the process that the agent's was forked from has died")
        return Ending(reason="crash", detail=f"the agent's process {death}")


def _may_fork() -> bool:
    return sys.platform == "linux" and os.environ.get("ODYSSEY_FORK", "").strip().lower() not in ("0", "no", "false")
