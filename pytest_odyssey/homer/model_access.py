"""Asking a model. Every reply is stored under its request, so a resumed run replays what it has paid for."""

import json
from collections import Counter
from dataclasses import dataclass
from functools import cache
from typing import TypeVar

import openai
import pydantic

from pytest_odyssey.agents.reference.settings import AgentSettings
from pytest_odyssey.agents.wire.client import Client, Overflow
from pytest_odyssey.agents.wire.format import ModelReply
from pytest_odyssey.core.errors import InfrastructureError
from pytest_odyssey.core.models.call import ModelCall
from pytest_odyssey.core.models.prices import priced
from pytest_odyssey.core.models.truncation import silent_cut
from pytest_odyssey.core.plain_data import Json, digest, plain, shorten, storable
from pytest_odyssey.core.resources import shipped
from pytest_odyssey.core.result import Price, Usage
from pytest_odyssey.core.secrets import Secrets
from pytest_odyssey.core.validation import describe
from pytest_odyssey.homer.job_pool import JobPool
from pytest_odyssey.homer.journal import Journal
from pytest_odyssey.homer.task_draft import DraftRejected

_SHAPE_A_REPLY = {"model", "temperature", "reasoning_effort", "max_tokens", "extra"}


class Form(pydantic.BaseModel, use_attribute_docstrings=True):
    """A reply's shape. To suit strict structured output, it has no open map and no default but None."""


Filled = TypeVar("Filled", bound=Form)


@cache
def prompt(role: str) -> str:
    return (shipped("fixtures") / "homer" / f"{role}.txt").read_text(encoding="utf-8").strip()


@dataclass(frozen=True)
class PricedModel:
    settings: AgentSettings
    price: Price | None


@dataclass
class SharedModelAccess:
    """What all the tasks of a run share."""

    writer: PricedModel
    solver: PricedModel
    max_cost: float | None
    secrets: Secrets
    journal: Journal
    crew: JobPool

    def __post_init__(self) -> None:
        self.spent, self.replies, self.is_priced = Usage(), 0, True
        for line in self.journal.replies.values():
            self._count(line)

    def pay(self, line: Json) -> None:
        self.journal.add_reply(line)
        self._count(line)

    def approve(self) -> None:
        """Raises Stopped if no more may be spent."""
        if self.max_cost is not None and not self.is_priced:
            self.crew.stop("the cost is unknown, so --max-cost cannot be kept: give --price IN,OUT")
        elif self.max_cost is not None and (self.spent.cost or 0) >= self.max_cost:
            self.crew.stop(f"--max-cost {self.max_cost:g} was reached")
        self.crew.go_on()

    def _count(self, line: Json) -> None:
        usage = Usage(**line["usage"]).priced((self.solver if line["by_solver"] else self.writer).price)
        self.spent, self.replies = self.spent + usage, self.replies + 1
        self.is_priced &= usage.cost is not None


class ModelConversation:
    """One task's line to one model."""

    def __init__(self, account: SharedModelAccess, task: str, *, solver: bool = False) -> None:
        model = account.solver if solver else account.writer
        self.settings, self._price = model.settings, model.price
        self._account, self._task, self._is_solver = account, task, solver
        self._asked: Counter[str] = Counter()

    def ask(self, request: Json) -> ModelReply:
        account, asked = self._account, digest([self._task, self.settings.model_dump(include=_SHAPE_A_REPLY), request])
        self._asked[asked] += 1
        key = f"{asked}-{self._asked[asked]}"
        if key not in account.journal.replies:
            account.approve()
            calls: list[ModelCall] = []
            # Before each wait for an outage to pass, a run that is ending leaves.
            client = Client(self.settings, calls.append, lambda _: account.crew.go_on())
            with account.crew.waiting():
                reply = client.ask(request)
            if cut := calls and silent_cut(calls[-1]):
                raise InfrastructureError(cut)
            usage = sum((priced(call, self._price) for call in calls), Usage())
            said = account.secrets.hide(plain(reply))
            account.pay({"key": key, "reply": said, "usage": plain(usage), "by_solver": self._is_solver})
        return ModelReply(**account.journal.replies[key]["reply"])

    def fill(self, form: type[Filled], role: str, material: Json) -> Filled:
        """The role's prompt is the system message. What came from files and from other models stays data, as JSON."""
        # Some servers ignore `response_format`, so the prompt gives the schema too.
        system = f"{prompt(role)}\n\n{prompt('schema')}\n{json.dumps(schema_of(form), ensure_ascii=False)}"
        messages = [
            {"role": "system", "content": system},
            {"role": "user", "content": storable(json.dumps(plain(material), ensure_ascii=False, indent=1))},
        ]
        shape = {"type": "json_schema", "json_schema": {"name": role, "strict": True, "schema": schema_of(form)}}
        who, tries = role.replace("_", " "), self.settings.retries + 1
        aside: list[Json] = []
        for _ in range(tries):
            try:
                reply = self.ask({"messages": [*messages, *aside], "response_format": shape})
            except Overflow as overflow:
                raise DraftRejected(
                    "model", f"the {who}'s prompt does not fit the model's context: {overflow}"
                ) from None
            if reply.refusal:
                raise DraftRejected("model", f"the {who} refused: {reply.refusal}")
            try:  # some servers take the schema as a hint, and put a fence around the JSON
                return form.model_validate_json(reply.text[max(reply.text.find("{"), 0) : reply.text.rfind("}") + 1])
            except pydantic.ValidationError as error:
                problem = reply.flaw or describe(error)
            aside = [
                {"role": "assistant", "content": shorten(reply.text, 1000) or "..."},
                {"role": "user", "content": prompt("malformed").format(problem=problem)},
            ]
        raise DraftRejected("model", f"the {who}'s reply was malformed ({tries} tried): {problem}")


@cache
def schema_of(form: type[Form]) -> Json:
    return dict(openai.pydantic_function_tool(form)["function"]["parameters"])
