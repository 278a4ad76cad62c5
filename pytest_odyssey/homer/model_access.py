"""Sends the model requests of `odyssey generate`, counts their cost, and parses the replies into pydantic forms.

Every reply is stored in the journal under a hash of its request. A resumed run makes the same requests, and so replays
what it has paid for. Any change to a prompt or to a form's schema changes those hashes.
"""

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

_SETTINGS_THAT_SHAPE_A_REPLY = {"model", "temperature", "reasoning_effort", "max_tokens", "extra"}
_MAX_QUOTED_REPLY = 1000


class Form(pydantic.BaseModel, use_attribute_docstrings=True):
    """A form is the shape that a model's reply must have.

    A subclass's name, fields and docstrings go to the model as a JSON schema, so notes for readers are comments. To
    suit strict structured output, a form has no open map, and no default but None.
    """


AnyForm = TypeVar("AnyForm", bound=Form)


@cache
def schema_of(form: type[Form]) -> Json:
    """Return the form's JSON schema, in the strict dialect that structured output asks for."""
    return dict(openai.pydantic_function_tool(form)["function"]["parameters"])


@cache
def prompt(name: str) -> str:
    """Return the text of `fixtures/homer/NAME.txt`."""
    return (shipped("fixtures") / "homer" / f"{name}.txt").read_text(encoding="utf-8").strip()


@dataclass(frozen=True)
class PricedModel:
    """This is a model to call, with the price that the user gave for it, if any."""

    settings: AgentSettings
    price: Price | None


@dataclass
class SharedModelAccess:
    """All tasks of a run share this access to the two models. It stores their replies, and enforces `--max-cost`."""

    writer: PricedModel
    """The model that writes and judges tasks, and plays every other role but the solver's."""
    solver: PricedModel
    """The model that attempts each drafted task, to show that it can be done."""
    max_cost: float | None
    secrets: Secrets
    journal: Journal
    pool: JobPool

    def __post_init__(self) -> None:
        self.spent = Usage()
        self.reply_count = 0
        self.cost_is_known = True
        for entry in self.journal.replies.values():  # what earlier runs paid counts too
            self._add_to_totals(entry)

    def record_reply(self, entry: Json) -> None:
        """Store a reply's entry in the journal, and add its usage to the totals."""
        self.journal.add_reply(entry)
        self._add_to_totals(entry)

    def approve_request(self) -> None:
        """Raise Stopped if the run is ending, or if no more may be spent."""
        if self.max_cost is not None:
            if not self.cost_is_known:
                self.pool.stop("the cost is unknown, so --max-cost cannot be kept: give --price IN,OUT")
            elif (self.spent.cost or 0) >= self.max_cost:
                self.pool.stop(f"--max-cost {self.max_cost:g} was reached")
        self.pool.raise_if_stopped()

    def _add_to_totals(self, entry: Json) -> None:
        model = self.solver if entry["by_solver"] else self.writer
        usage = Usage(**entry["usage"]).priced(model.price)
        self.spent += usage
        self.reply_count += 1
        if usage.cost is None:
            self.cost_is_known = False


class ModelConversation:
    """A model conversation makes one task's requests to one of the two models."""

    def __init__(self, access: SharedModelAccess, task_name: str, *, solver: bool = False) -> None:
        model = access.solver if solver else access.writer
        self.settings = model.settings
        self._price = model.price
        self._access = access
        self._task_name = task_name
        self._is_solver = solver
        self._times_asked: Counter[str] = Counter()

    def ask(self, request: Json) -> ModelReply:
        """Return the reply to a request: from the journal if it is there, and otherwise from the model."""
        settings = self.settings.model_dump(include=_SETTINGS_THAT_SHAPE_A_REPLY)
        request_hash = digest([self._task_name, settings, request])
        # A request that is made again wants a fresh reply, so each repeat has its own key.
        self._times_asked[request_hash] += 1
        key = f"{request_hash}-{self._times_asked[request_hash]}"
        stored_replies = self._access.journal.replies
        if key not in stored_replies:
            self._send_and_record(request, key)
        return ModelReply(**stored_replies[key]["reply"])

    def _send_and_record(self, request: Json, key: str) -> None:
        access = self._access
        access.approve_request()
        calls: list[ModelCall] = []
        # The client calls the last argument before it waits out an outage, so a run that is ending leaves then.
        client = Client(self.settings, calls.append, lambda _: access.pool.raise_if_stopped())
        with access.pool.letting_others_work():
            reply = client.ask(request)
        truncation = silent_cut(calls[-1]) if calls else None  # a message, if the server dropped part of the prompt
        if truncation:
            raise InfrastructureError(truncation)
        usage = sum((priced(call, self._price) for call in calls), Usage())
        safe_reply = access.secrets.hide(plain(reply))
        access.record_reply({"key": key, "reply": safe_reply, "usage": plain(usage), "by_solver": self._is_solver})

    def fill(self, form: type[AnyForm], role: str, material: Json) -> AnyForm:
        """Have the model fill in a form, asking again while its reply is malformed. Raises DraftRejected.

        The role's prompt is the system message. The material comes from the user's files and from other models, and is
        sent as JSON so that it stays data.
        """
        # Some servers ignore `response_format`, so the prompt gives the schema too.
        schema = schema_of(form)
        system = f"{prompt(role)}\n\n{prompt('schema')}\n{json.dumps(schema, ensure_ascii=False)}"
        messages = [
            {"role": "system", "content": system},
            {"role": "user", "content": storable(json.dumps(plain(material), ensure_ascii=False, indent=1))},
        ]
        response_format = {"type": "json_schema", "json_schema": {"name": role, "strict": True, "schema": schema}}

        role_name = role.replace("_", " ")
        tries = self.settings.retries + 1
        correction: list[Json] = []
        for _ in range(tries):
            try:
                reply = self.ask({"messages": messages + correction, "response_format": response_format})
            except Overflow as overflow:
                reason = f"the {role_name}'s prompt does not fit the model's context: {overflow}"
                raise DraftRejected("model", reason) from None
            if reply.refusal:
                raise DraftRejected("model", f"the {role_name} refused: {reply.refusal}")
            try:
                return form.model_validate_json(_outermost_braces(reply.text))
            except pydantic.ValidationError as error:
                problem = reply.flaw or describe(error)
            correction = [
                {"role": "assistant", "content": shorten(reply.text, _MAX_QUOTED_REPLY) or "..."},
                {"role": "user", "content": prompt("malformed").format(problem=problem)},
            ]
        raise DraftRejected("model", f"the {role_name}'s reply was malformed ({tries} tried): {problem}")


def _outermost_braces(text: str) -> str:
    """Cut a reply down to its JSON object. Some servers take the schema as a hint, and put a code fence around it."""
    start = max(text.find("{"), 0)
    end = text.rfind("}") + 1
    return text[start:end]
