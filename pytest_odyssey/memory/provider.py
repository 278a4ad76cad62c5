"""A served model, as a store uses it."""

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
_REPLY_SECONDS = 120.0


class Provider:
    def __init__(self, flag: str, name: str, price: Price | None) -> None:
        """`name` is `openai:MODEL` or `anthropic:MODEL`, as it was given to the option `flag`."""
        from pytest_odyssey.agents.wire.client import prepare
        from pytest_odyssey.agents.wire.settings import ModelSettings, model_arguments

        self._named, self._price = f"{flag} {name}", price
        self._adding = Lock()
        self._settings = ModelSettings.model_validate(model_arguments(name) | {"request_timeout": _REPLY_SECONDS})
        self.model = self._settings.model
        if not self.model:
            raise OdysseyError(f"{self._named}: wanted a model's name after the colon")
        try:
            prepare(self._settings)
        except OdysseyError as mistake:
            raise OdysseyError(f"{self._named}: {mistake}") from None
        self.server = self._settings.url

    @contextmanager
    def client(self, spending: Spending) -> "Iterator[Client]":
        """A client that charges its calls to `spending`. What it raises names the option."""
        from pytest_odyssey.agents.wire.client import Client, Overflow

        def charge(call: ModelCall) -> None:
            usage = priced(call, self._price)
            with self._adding:
                spending.add(usage.tokens, usage.cost)

        try:
            yield Client(self._settings, charge, tries=_TRIES)
        except OdysseyError as mistake:
            raise OdysseyError(f"{self._named}: {mistake}") from None
        except (InfrastructureError, Overflow) as error:
            raise InfrastructureError(f"{self._named}: {error}") from None
