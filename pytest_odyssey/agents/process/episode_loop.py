"""The process in which an agent runs. It speaks `messages.py` with the worker, and holds no task but the briefing."""

import faulthandler
import os
import sys

from pytest_odyssey.agents.ending import run_agent
from pytest_odyssey.agents.loading import Agent, load_agent
from pytest_odyssey.agents.process import messages
from pytest_odyssey.agents.process.messages import Lines
from pytest_odyssey.core.episode import Briefing, Episode
from pytest_odyssey.core.errors import EpisodeOver, OdysseyError
from pytest_odyssey.core.models.call import ModelCall
from pytest_odyssey.core.observation import Observation
from pytest_odyssey.core.plain_data import Json, plain
from pytest_odyssey.core.result import Usage


class _WorkerLink(Lines):
    seconds = 0.0
    """The agent's timeout."""

    def start_clock(self) -> None:
        # This watchdog needs no GIL, so it shows where the agent hung even in native code.
        faulthandler.dump_traceback_later(self.seconds, file=2, exit=True)

    def step(self, request: Json) -> Observation:
        self.send(messages.StepRequest(request))
        if not isinstance(reply := self.receive(), messages.Seen):
            raise EpisodeOver
        seen = Observation.from_json(reply.observation)
        if seen.day:
            self.start_clock()
        return seen

    def probe(self, question: str) -> Json | None:
        self.send(messages.Probe(question))
        reply = self.receive()
        return reply.answer if isinstance(reply, messages.Probed) else None

    def log(self, text: str) -> None:
        self.send(messages.Log(text))

    def add_usage(self, usage: Usage) -> None:
        self.send(messages.UsageReport(plain(usage)))

    def add_model_call(self, call: ModelCall) -> None:
        self.send(messages.ModelCalled(call.to_json()))


def _take_standard_streams() -> _WorkerLink:
    """Move the pipes out of the agent's reach, so that what it prints or reads cannot disturb them."""
    pipes = os.dup(0), os.dup(1)
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    os.dup2(2, 1)
    link = _WorkerLink(os.fdopen(pipes[0], "rb"), os.fdopen(pipes[1], "wb"))

    def let_go() -> None:
        for pipe in (link.incoming, link.outgoing):
            os.dup2(nothing, pipe.fileno(), inheritable=False)

    if hasattr(os, "register_at_fork"):  # a forked child would hold the pipes open, and could speak on them
        os.register_at_fork(after_in_child=let_go)
    return link


def _fork_hosts(order: messages.Load, worker: Lines) -> Agent:
    """Returns in each new host."""
    from pytest_odyssey.agents.process.preloading import UnforkableError, WarmHost

    try:
        warm = WarmHost(order)
    except UnforkableError as reason:
        worker.send(messages.Unforkable(str(reason)))
        sys.exit()
    warm.fork()
    return warm.agent


def main() -> None:
    worker = _take_standard_streams()
    faulthandler.enable(2)
    if not isinstance(order := worker.receive(), messages.Load):
        return
    is_confined = "confined" in sys.argv
    del sys.argv[1:]  # an agent's module may parse them
    sys.path[:] = order.path
    try:
        if order.requests is None:
            agent = load_agent(order.target, order.arguments)
        else:
            agent = _fork_hosts(order, worker)
            worker = _take_standard_streams()
    except OdysseyError as error:
        worker.send(messages.LoadFailed(str(error)))
        return
    worker.send(messages.Ready(is_confined))
    while isinstance(play := worker.receive(), messages.StartEpisode):
        worker.seconds = play.seconds
        worker.start_clock()
        ending = run_agent(agent, Episode(Briefing.from_json(play.briefing), worker))
        faulthandler.cancel_dump_traceback_later()
        worker.send(messages.End(plain(ending)))


if __name__ == "__main__":
    main()
