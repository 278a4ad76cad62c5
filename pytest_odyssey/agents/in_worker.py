"""These drivers run an agent in the pytest worker itself: an oracle or a cheat, and any agent under `--pdb`."""

import sys
import threading
import traceback
from dataclasses import replace
from pathlib import Path

from pytest_odyssey.agents.ending import run_agent
from pytest_odyssey.agents.hosted import Hosted
from pytest_odyssey.agents.loading import Agent, load_agent
from pytest_odyssey.core.agent import Ending, origin_of
from pytest_odyssey.core.episode import Briefing, Episode, Link
from pytest_odyssey.core.errors import EpisodeOver, NotApplicable, OdysseyError
from pytest_odyssey.core.task import Spec


class Privileged:
    """This driver runs the task's own oracle or cheat, which knows the task but acts through the ordinary tools.

    An oracle is a solution that must pass. A cheat is a shortcut that must fail.
    """

    def __init__(self, name: str) -> None:
        self._name = name

    def start(self) -> None:
        pass

    def play(self, spec: Spec, briefing: Briefing, link: Link) -> Ending:
        if self._name not in spec.privileged:
            offered = ", ".join(spec.privileged) or "none"
            raise NotApplicable(f"this task has no {self._name} (its privileged agents: {offered})")
        agent = spec.privileged[self._name]
        try:
            return Ending(agent(Episode(briefing, link)))
        except EpisodeOver:
            return Ending()
        except NotApplicable:
            raise
        except Exception as error:
            detail = f"{type(error).__name__}: {error}\n{traceback.format_exc()}"
            return Ending(reason="exception", detail=detail, error_origin=origin_of(error))

    def close(self) -> None:
        pass


class Debugged:
    """This driver runs an agent in the worker, and not in its own process, so that `breakpoint()` has the terminal.

    The agent then has no timeout, and nothing hides the tasks' answers from it.
    """

    def __init__(self, hosted: Hosted) -> None:
        self._hosted = hosted
        self._agent: Agent | None = None

    def start(self) -> None:
        sys.path.insert(0, str(Path.cwd()))
        try:
            self._agent = load_agent(self._hosted.target, self._hosted.arguments)
        except OdysseyError as error:
            raise OdysseyError(f"--agent {self._hosted.target}: {error}") from None

    def play(self, spec: Spec, briefing: Briefing, link: Link) -> Ending:
        agent = self._agent
        assert agent is not None
        endings = []

        def run() -> None:
            endings.append(run_agent(agent, Episode(briefing, link)))

        # `run_agent` would catch Ctrl-C as the agent's own exception. Only the main thread gets it, so use another.
        thread = threading.Thread(target=run, daemon=True)
        thread.start()
        thread.join()
        [ending] = endings
        return replace(ending, confined=False)

    def close(self) -> None:
        pass
