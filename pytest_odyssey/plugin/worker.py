"""The worker is the side of a run where the tests run. It holds the agent, and hands each episode to the controller.

The controller is the side that writes the run folder. The plan lists the run's episodes, and is sent before any is
played.
"""

import json
from collections.abc import Callable
from dataclasses import replace

import pytest

from pytest_odyssey import catalog
from pytest_odyssey.agents.hosted import Hosted
from pytest_odyssey.agents.in_worker import Debugged
from pytest_odyssey.core.agent import AgentDriver
from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.plain_data import storable, storable_json
from pytest_odyssey.core.secrets import Secrets
from pytest_odyssey.core.seed import keyed, without_seed
from pytest_odyssey.plugin.collection import Collection
from pytest_odyssey.plugin.confinement import note_places
from pytest_odyssey.plugin.episode_outcome import EpisodeOutcome
from pytest_odyssey.plugin.errors import usage_error
from pytest_odyssey.plugin.items import is_task
from pytest_odyssey.plugin.messages import CODEC, DayEnded, Finished, Message, Orders, Planned, Stop, Unasked
from pytest_odyssey.plugin.options import GATE_WITHOUT_AGENT, OPTIONS, only_looks
from pytest_odyssey.plugin.plan import identify_code, make_plan
from pytest_odyssey.plugin.selection import Selection
from pytest_odyssey.plugin.worker_check import take_inventory
from pytest_odyssey.runner.attempt import Attempt, Memory
from pytest_odyssey.runs.episodes import DailyTrace, episode_folder
from pytest_odyssey.runs.finished_days import read_days
from pytest_odyssey.runs.run import readable


class Worker:
    """This plugin object sends the plan, starts the agent, and is the only one that talks to the controller."""

    # These two are set once collection is over, if there are episodes to play.
    agent: AgentDriver
    memory: Memory

    def __init__(self, config: pytest.Config, collection: Collection) -> None:
        self.options = config.stash[OPTIONS]
        self.secrets = Secrets(self.options.agent or "", self.options.agent_arguments)
        self.has_started_agent = False
        self.is_stopping = False
        self._config = config
        self._collection = collection

        self.send: Callable[[Message], None] | None = None
        """Sends the controller a message. It is None if there is no controller, as when no agent was named."""
        self.orders = Orders()
        if controller := config.pluginmanager.get_plugin("odyssey-controller"):
            self.send = controller.receive_now
            self.orders = controller.orders
        elif from_controller := getattr(config, "workerinput", {}).get("odyssey"):
            self.send = lambda message: from_controller["channel"].send(CODEC.encode(message))
            self.orders = Orders(**from_controller["orders"])
        self.selection = Selection(self.options, self.orders.finished)

    def play(self, attempt: Attempt) -> None:
        """Have the agent play the episode.

        If it spans many simulated days, it goes on after those that a resumed run has stored, and each day's trace is
        sent as that day ends.
        """
        attempt.on_new_day = DailyTrace(attempt, self._send_day).store
        if stored_days := self.orders.days.get(episode_folder(attempt.task.id, attempt.trial)):
            attempt.go_on_from(read_days(stored_days, keyed(attempt.spec.digest, attempt.task.seed)))
        attempt.play(self.agent)

    def hand_over(self, outcome: EpisodeOutcome) -> None:
        """Give the controller the episode, and stop the run if the outcome calls for that.

        This updates the outcome: its result becomes the one that was sent, and its files are dropped to save memory.
        """
        if outcome.result and self.send:
            folder = episode_folder(*outcome.result.key) if outcome.files else None
            outcome.result = replace(readable(outcome.result), folder=folder)
            stored_result = json.loads(storable_json(outcome.result.to_json()))
            self.send(Finished(stored_result, outcome.files, outcome.error_origin))
            outcome.files = {}
            self._config.hook.pytest_odyssey_episode_finished(result=outcome.result)
        if outcome.stop is not None:
            self.stop_run(OdysseyError(outcome.stop))

    def stop_run(self, mistake: OdysseyError) -> None:
        """Have the controller end the run with this message. The tasks that are left here are skipped."""
        message = storable(self.hide(str(mistake)))
        if self.send is None:
            raise usage_error(message)
        self.is_stopping = True
        self.send(Stop(message))

    def hide(self, text: str) -> str:
        """Take API keys and a secret seed out of the text."""
        return without_seed(self.secrets.hide(text), self.options.seed)

    def pytest_odyssey_objection(self) -> str | None:
        return "the run is stopping" if self.is_stopping else None

    @pytest.hookimpl(tryfirst=True)  # the controller must have the plan before xdist tells it that collection is over
    def pytest_collection_finish(self, session: pytest.Session) -> None:
        try:
            self._collection.raise_mistakes()
            if self.send and _tests_will_run(session):
                self._prepare_run(session, self.send)
        except OdysseyError as mistake:
            self.stop_run(mistake)

    def pytest_sessionfinish(self) -> None:
        if self.has_started_agent:
            self.agent.close()

    def _prepare_run(self, session: pytest.Session, send: Callable[[Message], None]) -> None:
        """Make the plan, start the agent, and tell the controller."""
        episodes = self.selection.episodes
        if self.selection.unasked:
            send(Unasked(self.selection.unasked))

        plan = {}
        if self.options.agent:
            will_be_compared = self.options.baseline or self.orders.finished or self.orders.send_inventory
            plan = make_plan(episodes, with_digests=bool(will_be_compared))
        code = identify_code(self.options, episodes).to_json()
        if self.orders.send_inventory:
            send(take_inventory(self._config, episodes, plan, code))

        if not self.options.agent:
            if any(is_task(item) for item in session.items):
                raise OdysseyError(GATE_WITHOUT_AGENT)
        elif self.selection.digest:  # there is one only if some task was selected
            self._start_agent(self.options.agent)
            send(Planned(plan, code, self.selection.digest))

    def _start_agent(self, name: str) -> None:
        note_places(self._config, self.orders.folder, self.selection.episodes)
        self.memory = catalog.find_memory(self.options)
        self.agent = catalog.find_agent(name, self.options)
        if isinstance(self.agent, Hosted) and self._config.getoption("usepdb", False):
            self.agent = Debugged(self.agent)
        self.agent.start()
        self.has_started_agent = True

    def _send_day(self, folder: str, files: dict[str, bytes], is_first: bool) -> None:
        if self.send:
            self.send(DayEnded(folder, files, is_first))


def _tests_will_run(session: pytest.Session) -> bool:
    """Say whether pytest will go on from collection to running tests."""
    config = session.config
    if only_looks(config):
        return False
    ignores_collection_errors = config.getoption("continue_on_collection_errors") or hasattr(config, "workerinput")
    return ignores_collection_errors or not session.testsfailed
