"""The process in which an agent runs. It speaks JSON lines with the worker, and holds no task but the briefing.

worker: {target, arguments, path}    host: {ready, confined} or {refused}
worker: {briefing, seconds}          host: any number of {log}, {usage}, {model_call}, {step} and {probe}, and then
                                           {end}. A step is answered by an observation, and a probe by {answer}

An order that also names `requests` makes this the warm host of `warm_host.py`, whose forks each begin with {ready}.
"""

import faulthandler
import json
import os
import sys
from typing import IO

from pytest_odyssey.agents.ending import run_agent
from pytest_odyssey.agents.loading import Agent, load_agent
from pytest_odyssey.core.episode import Briefing, Episode
from pytest_odyssey.core.errors import EpisodeOver, OdysseyError
from pytest_odyssey.core.models.call import ModelCall
from pytest_odyssey.core.observation import Observation
from pytest_odyssey.core.plain import Json, plain
from pytest_odyssey.core.result import Usage


class Lines:
    """One end of the conversation."""

    def __init__(self, incoming: IO[bytes], outgoing: IO[bytes]) -> None:
        self.incoming, self.outgoing = incoming, outgoing

    def send(self, message: Json) -> None:
        self.outgoing.write(json.dumps(message).encode() + b"\n")
        self.outgoing.flush()

    def receive(self) -> Json | None:
        """None once the other end is gone."""
        line = self.incoming.readline()
        return json.loads(line) if line.endswith(b"\n") else None


class _WorkerLink(Lines):
    seconds = 0.0
    """The agent's timeout."""

    def start_clock(self) -> None:
        # This watchdog needs no GIL, so it shows where the agent hung even in native code.
        faulthandler.dump_traceback_later(self.seconds, file=2, exit=True)

    def step(self, request: Json) -> Observation:
        self.send({"step": request})
        if (reply := self.receive()) is None:
            raise EpisodeOver
        seen = Observation.from_json(reply)
        if seen.day:
            self.start_clock()
        return seen

    def probe(self, question: str) -> Json | None:
        self.send({"probe": question})
        return (self.receive() or {}).get("answer")

    def log(self, text: str) -> None:
        self.send({"log": text})

    def add_usage(self, usage: Usage) -> None:
        self.send({"usage": plain(usage)})

    def add_model_call(self, call: ModelCall) -> None:
        self.send({"model_call": call.to_json()})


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


def _fork_hosts(order: Json, controller: Lines) -> Agent:
    """Returns in each new host."""
    from pytest_odyssey.agents.warm_host import Unforkable, WarmHost

    try:
        warm = WarmHost(order)
    except Unforkable as reason:
        controller.send({"unforkable": str(reason)})
        sys.exit()
    warm.fork()
    return warm.agent


def main() -> None:
    worker = _take_standard_streams()
    faulthandler.enable(2)
    if not (order := worker.receive()):
        return
    is_confined = "confined" in sys.argv
    del sys.argv[1:]  # an agent's module may parse them
    sys.path[:] = order["path"]
    is_forked = "requests" in order
    try:
        if is_forked:
            agent = _fork_hosts(order, worker)
            worker = _take_standard_streams()
        else:
            agent = load_agent(order["target"], order["arguments"])
    except OdysseyError as error:
        worker.send({"refused": str(error)})
        return
    worker.send({"ready": True, "confined": is_confined})
    while order := worker.receive():
        worker.seconds = order["seconds"]
        worker.start_clock()
        ending = run_agent(agent, Episode(Briefing.from_json(order["briefing"]), worker))
        faulthandler.cancel_dump_traceback_later()
        worker.send({"end": plain(ending)})
    if is_forked:
        from pytest_odyssey.agents.forking import leave

        leave()


if __name__ == "__main__":
    main()
