"""This is the main program of the agent's process: it loads the agent, then plays each episode that it is sent.

It is sent only a task's briefing, which is what the agent is told before its first step, and then the observations.
The checks and the seed stay in the pytest worker.
"""

import faulthandler
import os
import sys

from pytest_odyssey.agents.ending import run_agent
from pytest_odyssey.agents.loading import Agent, load_agent
from pytest_odyssey.agents.process import messages
from pytest_odyssey.agents.process.messages import MessagePipes
from pytest_odyssey.core.episode import Briefing, Episode
from pytest_odyssey.core.errors import EpisodeOver, OdysseyError
from pytest_odyssey.core.models.call import ModelCall
from pytest_odyssey.core.observation import Observation
from pytest_odyssey.core.plain_data import Json, plain
from pytest_odyssey.core.result import Usage

_STDIN = 0
_STDOUT = 1
_STDERR = 2


def main() -> None:
    worker = _take_standard_streams()
    faulthandler.enable(_STDERR)
    load = worker.receive()
    if not isinstance(load, messages.LoadAgent):
        return

    is_confined = "confined" in sys.argv  # our parent adds this argument if it has hidden the tasks' answers from us
    del sys.argv[1:]  # an agent's module may parse the arguments when it is imported
    sys.path[:] = load.sys_path
    try:
        if load.fork_requests is None:
            agent = load_agent(load.target, load.arguments)
        else:
            agent = _preload_and_fork(load, worker)
            worker = _take_standard_streams()  # a fork has pipes of its own
    except OdysseyError as error:
        worker.send(messages.LoadFailed(str(error)))
        return

    worker.send(messages.Ready(is_confined))
    _play_episodes(agent, worker)


def _play_episodes(agent: Agent, worker: "_WorkerLink") -> None:
    """Play one episode after another, until the worker closes its pipe."""
    while True:
        start = worker.receive()
        if not isinstance(start, messages.StartEpisode):
            return
        worker.timeout = start.timeout
        worker.restart_timeout()
        episode = Episode(Briefing.from_json(start.briefing), worker)
        ending = run_agent(agent, episode)
        faulthandler.cancel_dump_traceback_later()
        worker.send(messages.EpisodeEnded(plain(ending)))


def _preload_and_fork(load: messages.LoadAgent, worker: MessagePipes) -> Agent:
    """Import the agent and become a fork server. This returns once in each fork, and never in the server."""
    from pytest_odyssey.agents.process.preloading import PreloadedAgent, UnforkableError

    try:
        preloaded = PreloadedAgent(load)
    except UnforkableError as reason:
        worker.send(messages.Unforkable(str(reason)))
        sys.exit()
    preloaded.serve_forks()
    return preloaded.agent


def _take_standard_streams() -> "_WorkerLink":
    """Move the worker's pipes off stdin and stdout, so that what the agent reads or prints cannot disturb them."""
    incoming = os.fdopen(os.dup(_STDIN), "rb")
    outgoing = os.fdopen(os.dup(_STDOUT), "wb")
    devnull = os.open(os.devnull, os.O_RDWR)
    os.dup2(devnull, _STDIN)
    os.dup2(_STDERR, _STDOUT)

    def disconnect() -> None:
        for pipe in (incoming, outgoing):
            os.dup2(devnull, pipe.fileno(), inheritable=False)

    # A child that the agent forks would otherwise hold the pipes open, and could write to them.
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(after_in_child=disconnect)
    return _WorkerLink(incoming, outgoing)


class _WorkerLink(MessagePipes):
    """This `Link` passes all that the agent does with its episode on to the worker."""

    timeout = 0.0
    """The agent's timeout, in seconds."""

    def restart_timeout(self) -> None:
        """Arrange for this process to print its stacks and exit when the timeout has passed."""
        # faulthandler's timer needs no GIL, so it shows where the agent hung even in native code.
        faulthandler.dump_traceback_later(self.timeout, file=_STDERR, exit=True)

    def step(self, request: Json) -> Observation:
        self.send(messages.StepRequest(request))
        reply = self.receive()
        if not isinstance(reply, messages.StepReply):
            raise EpisodeOver
        observation = Observation.from_json(reply.observation)
        if observation.day:  # in a task of many days, each new day gets the whole timeout
            self.restart_timeout()
        return observation

    def probe(self, question: str) -> Json | None:
        self.send(messages.ProbeRequest(question))
        reply = self.receive()
        return reply.answer if isinstance(reply, messages.ProbeReply) else None

    def log(self, text: str) -> None:
        self.send(messages.Log(text))

    def add_usage(self, usage: Usage) -> None:
        self.send(messages.UsageReport(plain(usage)))

    def add_model_call(self, call: ModelCall) -> None:
        self.send(messages.ModelCalled(call.to_json()))


if __name__ == "__main__":
    main()
