"""An agent that runs in a process of its own, where it can hang or crash and cannot read the answers."""

import contextlib
import socket
import sys
import time
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from pytest_odyssey.agents import forking
from pytest_odyssey.agents.process import AgentProcess, agents_environment
from pytest_odyssey.core.agent import Ending
from pytest_odyssey.core.episode import Briefing, Link
from pytest_odyssey.core.errors import EpisodeOver, OdysseyError
from pytest_odyssey.core.models.call import ModelCall
from pytest_odyssey.core.options import Options
from pytest_odyssey.core.plain import Json, digest
from pytest_odyssey.core.result import Usage
from pytest_odyssey.core.task import Spec
from pytest_odyssey.isolation import answers, confinement
from pytest_odyssey.isolation.shipped_tasks import needs_the_tasks
from pytest_odyssey.reporting.failure import printable

_IMPORT_SECONDS = (30.0, 300.0)
_GRACE_SECONDS = 2.0
"""The host ends itself at the timeout, after printing its stacks. This much later, it is killed."""


class Hosted:
    """`target` is `module:Name` or `path/file.py:Name`. It gets `arguments`, and then those of `--agent-arg`."""

    _warm_host: socket.socket | None = None
    """The line to it, in a worker that was itself forked."""

    def __init__(self, target: str, options: Options, arguments: Mapping[str, str] | None = None) -> None:
        self.target = target
        self.arguments = {**(arguments or {}), **options.agent_arguments}
        self._name = options.agent or target
        self._seconds = options.agent_timeout
        self._folder = Path.cwd()
        self._options = options
        self._process: AgentProcess | None = None
        self._confined: bool | None = None

    def start(self) -> None:
        self._running()
        if self._warm_host:
            forking.trim()

    def play(self, spec: Spec, briefing: Briefing, link: Link) -> Ending:
        ending = self._play(self._running(), briefing, link)
        return replace(ending, confined=self._confined)

    def _play(self, process: AgentProcess, briefing: Briefing, link: Link) -> Ending:
        ending = None
        try:
            with process.deadline(self._seconds + _GRACE_SECONDS):
                ending = self._converse(process, briefing, link)
            if ending:
                return ending
            late = time.monotonic() - process.counting_since >= self._seconds
            death = process.stop()
            if process.orphaned and not late:
                return Ending(reason="worker", detail="the process that the agent's was forked from has died")
            if late:
                return Ending(reason="timeout", detail=f"the agent ran past --agent-timeout {self._seconds:g}")
            return Ending(reason="crash", detail=f"the agent's process {death}")
        finally:
            sys.stdout.write(printable(process.take_output()))  # with -s it goes straight to the log
            if not ending:
                self.close(at_once=True)

    def close(self, *, at_once: bool = False) -> None:
        if self._process:
            self._process.close(at_once=at_once)
            self._process = None

    def _warm_up(self, requests: socket.socket) -> AgentProcess:
        """Start a warm host that serves `requests`, without waiting for its import."""
        plan = self._plan()
        process = AgentProcess.spawned(self._folder, self._environment(), plan, [requests.fileno()])
        order = {"requests": requests.fileno(), "setting": self._setting(), "hidden": plan["hidden"] if plan else []}
        with contextlib.suppress(OSError):
            process.lines.send(self._order() | order)
        return process

    def _running(self) -> AgentProcess:
        if self._process and self._process.alive:
            return self._process
        self.close()
        try:
            return self._load()
        except BaseException:
            self.close(at_once=True)
            raise

    def _load(self) -> AgentProcess:
        seconds = min(max(self._seconds, _IMPORT_SECONDS[0]), _IMPORT_SECONDS[1])
        too_slow = f"importing it took over {seconds:g} s; move slow work into the agent's __init__"
        try:
            forked = self._fork(seconds)
        except TimeoutError:
            raise OdysseyError(f"--agent {self._name}: {too_slow}") from None
        process = self._process = forked or AgentProcess.spawned(self._folder, self._environment(), self._plan())
        started = time.monotonic()
        with process.deadline(seconds):
            if not forked:
                with contextlib.suppress(OSError):  # it has died, which is told below
                    process.lines.send(self._order())
            reply = process.lines.receive()
        if reply is None and time.monotonic() - started >= seconds:
            reply = {"refused": too_slow}
        elif reply is None:
            reply = {"refused": f"its process {process.stop()} while importing it\n{process.take_output()[-2000:]}"}
        if "refused" in reply:
            raise OdysseyError(f"--agent {self._name}: {reply['refused']}".rstrip())
        self._confined = None if needs_the_tasks(self.target) else bool(reply.get("confined"))
        return process

    def _fork(self, seconds: float) -> AgentProcess | None:
        if self._warm_host is None:
            return None
        to_hide = answers.required(self.target, self._options) if self._is_to_be_confined() else []
        request = {"setting": self._setting(), "path": self._order()["path"], "to_hide": to_hide}
        try:
            return AgentProcess.forked(self._warm_host, request, seconds)
        except TimeoutError:
            raise
        except OSError:
            return None

    def _is_to_be_confined(self) -> bool:
        return confinement.is_wanted() and not needs_the_tasks(self.target)

    def _plan(self) -> confinement.Plan | None:
        return answers.plan_for(self.target, self._options) if self._is_to_be_confined() else None

    def _environment(self) -> dict[str, str]:
        return agents_environment(self._options.seed)

    def _order(self) -> Json:
        return {"target": self.target, "arguments": self.arguments, "path": [str(self._folder), *map(str, sys.path)]}

    def _setting(self) -> str:
        """All that an import can depend on, apart from the module path."""
        return digest([self.target, self.arguments, self._folder, self._environment()])

    def _converse(self, process: AgentProcess, briefing: Briefing, link: Link) -> Ending | None:
        """None if the host died, or stopped making sense."""
        try:
            process.lines.send({"briefing": briefing.to_json(), "seconds": self._seconds})
            while message := process.lines.receive():
                if "step" in message:
                    seen = link.step(message["step"])
                    if seen.day:  # the timeout is for each day
                        process.extend_deadline(self._seconds + _GRACE_SECONDS)
                    process.lines.send(seen.to_json())
                elif "probe" in message:
                    process.lines.send({"answer": link.probe(message["probe"])})
                elif "log" in message:
                    link.log(message["log"])
                elif "usage" in message:
                    link.add_usage(Usage(**message["usage"]))
                elif "model_call" in message:
                    link.add_model_call(ModelCall.from_json(message["model_call"]))
                else:
                    return Ending(**message["end"])
        except (OSError, ValueError, LookupError, TypeError, EpisodeOver):
            pass
        return None
