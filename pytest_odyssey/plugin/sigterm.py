"""SIGTERM ends a run as Ctrl-C does: with its summary written, its temporary files gone, and ready to be resumed."""

import contextlib
import os
import signal
from typing import Any

import pytest

from pytest_odyssey.core.termination import Termination

NAME = "odyssey-sigterm"


class Sigterm:
    """This plugin object handles SIGTERM. The controller has one, and so has each of xdist's workers."""

    def __init__(self, config: pytest.Config) -> None:
        self._termination = Termination()
        self._to_workers: list[Any] = []
        handling = contextlib.ExitStack()
        handling.enter_context(self._termination.heeded())
        config.add_cleanup(handling.close)
        if from_controller := getattr(config, "workerinput", {}).get(NAME):
            from_controller.setcallback(lambda _: os.kill(os.getpid(), signal.SIGTERM))

    @pytest.hookimpl(optionalhook=True)
    def pytest_configure_node(self, node: Any) -> None:
        channel = node.gateway.newchannel()
        node.workerinput[NAME] = channel
        self._to_workers.append(channel)

    def pytest_keyboard_interrupt(self) -> None:
        """Pass a SIGTERM on to the workers. Unlike a terminal's Ctrl-C, it is often sent to the first process alone."""
        if self._termination.is_leaving:  # the interrupt came from a SIGTERM
            for channel in self._to_workers:
                with contextlib.suppress(OSError):  # it has gone already
                    channel.send(True)

    @pytest.hookimpl(tryfirst=True)
    def pytest_sessionfinish(self) -> None:
        """Ignore SIGTERM from here on, since it would only interrupt the writing of the summary."""
        self._termination.is_leaving = True
