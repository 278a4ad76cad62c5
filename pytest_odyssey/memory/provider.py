"""This module gives a memory its client for a model on a server, and counts what the calls cost."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock
from typing import TYPE_CHECKING

from pytest_odyssey.core.errors import InfrastructureError, OdysseyError
from pytest_odyssey.core.models.call import ModelCall
from pytest_odyssey.core.models.prices import priced
from pytest_odyssey.core.result import Price
from pytest_odyssey.memory.measuring import Spending

if TYPE_CHECKING:
    from pytest_odyssey.agents.wire.client import Client

_TRIES = 9
_REQUEST_SECONDS = 120.0


class ServedModel:
    """This is the model of an option such as `--odyssey-summarizer openai:MODEL`. Its errors name the option."""

    def __init__(self, flag: str, value: str, price: Price | None) -> None:
        from pytest_odyssey.agents.wire.client import prepare
        from pytest_odyssey.agents.wire.settings import ModelSettings, model_arguments

        self._option = f"{flag} {value}"
        self._price = price
        self._spending_lock = Lock()  # summaries are written on several threads
        self._settings = ModelSettings.model_validate(model_arguments(value) | {"request_timeout": _REQUEST_SECONDS})
        self.name = self._settings.model
        if not self.name:
            raise OdysseyError(f"{self._option}: wanted a model's name after the colon")
        try:
            prepare(self._settings)
        except OdysseyError as error:
            raise OdysseyError(f"{self._option}: {error}") from None
        self.url = self._settings.url

    @contextmanager
    def client(self, spending: Spending) -> "Iterator[Client]":
        """Yield a client that charges its calls to `spending`."""
        from pytest_odyssey.agents.wire.client import Client, Overflow

        def charge(call: ModelCall) -> None:
            usage = priced(call, self._price)
            with self._spending_lock:
                spending.add(usage.tokens, usage.cost)

        try:
            yield Client(self._settings, charge, tries=_TRIES)
        except OdysseyError as error:
            raise OdysseyError(f"{self._option}: {error}") from None
        except (InfrastructureError, Overflow) as error:
            raise InfrastructureError(f"{self._option}: {error}") from None
