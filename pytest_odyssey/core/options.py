"""Every option, declared once. pytest's flags and ini keys and the `odyssey` command's flags are all made from this.

pytest imports this module in every run on the machine, so it must stay light.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from typing import Any

from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.seed import read_seed

CURRICULA = ("agent", "human")


def _number(kind: Callable[[str], float], low: float, high: float, wanted: str) -> Callable[[str], float]:
    def read(text: str) -> float:
        try:
            number = kind(text)
        except ValueError:
            raise ValueError(wanted) from None
        if not low <= number <= high or number == math.inf:
            raise ValueError(wanted)
        return number

    return read


_count = _number(int, 1, 10**9, "a whole number from 1 to 1000000000")
_trials = _number(int, 1, 1000, "a whole number from 1 to 1000")
_concurrency = _number(int, 1, 4096, "a whole number from 1 to 4096")
_history = _number(int, 1, 10**6, "a whole number of tokens, up to 1000000")
_seconds = _number(float, 0.001, 10**6, "a number of seconds above 0, and at most 1000000")
_amount = _number(float, 0, math.inf, "a number from 0, such as 2.50")
_ratio = _number(float, 0.001, math.inf, "a multiple of the baseline's cost, such as 1.25")
_rate = _number(float, 0, 1, "a rate from 0 to 1, such as 0.8")


def _text(text: str) -> str:
    if not text.strip():
        raise ValueError("a value; is a variable unset?")
    return text.strip()


def _pair(text: str) -> tuple[str, str]:
    key, equals, value = text.partition("=")
    if not equals or not key.strip().isidentifier():
        raise ValueError("KEY=VALUE, where KEY is a Python name")
    return key.strip(), value


def _price(text: str) -> tuple[float, ...]:
    wanted = "two to four prices per million tokens (input, output, cached, cache-written), such as 2,10,0.20"
    try:
        prices = tuple(map(_amount, text.split(",")))
    except ValueError:
        raise ValueError(wanted) from None
    if not 2 <= len(prices) <= 4:
        raise ValueError(wanted)
    return prices


def _memory_price(text: str) -> tuple[float, float, float]:
    try:
        embedding, price_in, price_out = map(_amount, text.split(","))
    except ValueError:
        raise ValueError("three prices per million tokens, such as 0.13,2.50,10") from None
    return embedding, price_in, price_out


def _observe(text: str) -> str:
    parts = {part.strip() for part in text.lower().split(",")}
    if not parts <= {"html", "screenshot", "marks"} or {"screenshot", "marks"} <= parts:
        raise ValueError("html, screenshot or marks, or html with one of the others, such as html,marks")
    return ",".join(sorted(parts))


def _sandbox(text: str) -> str:
    if (name := text.strip().lower()) not in ("none", "bwrap", "docker"):
        raise ValueError("none, bwrap or docker")
    return name


def _curriculum(text: str) -> str:
    if (name := text.strip().lower()) not in CURRICULA:
        raise ValueError(" or ".join(CURRICULA))
    return name


def _days(text: str) -> str:
    if (name := text.strip().lower()) not in ("continuous", "fresh"):
        raise ValueError("continuous or fresh")
    return name


def _shard(text: str) -> tuple[int, int]:
    index, _, count = text.partition("/")
    if not (index.isdecimal() and count.isdecimal() and 1 <= int(index) <= int(count)):
        raise ValueError("I/N with I from 1 to N, such as 2/4")
    return int(index), int(count)


def _option(default: Any, metavar: str, read: Callable[[str], Any], help: str, *, condition: bool = False) -> Any:
    """A condition changes what is measured, so that runs which differ in it cannot be compared."""
    return field(default=default, metadata={"metavar": metavar, "read": read, "help": help, "condition": condition})


def _switch(help: str, *, condition: bool = False) -> Any:
    return field(default=False, metadata={"read": bool, "help": help, "condition": condition})


@dataclass(frozen=True, eq=False, repr=False)
class Options:
    agent: str | None = _option(None, "AGENT", _text, "module:Name, path/file.py:Name, or a built-in such as oracle")
    agent_arg: tuple[tuple[str, str], ...] = _option((), "KEY=VALUE", _pair, "a keyword argument for the agent")
    agent_timeout: float = _option(
        1800.0, "SECONDS", _seconds, "how long an agent may take over one episode, turn or day"
    )
    label: str | None = _option(None, "TEXT", _text, "your own name for this version of the agent")
    exec_image: str | None = _option(None, "IMAGE", _text, "run an exec: agent in a container of this image")
    report: str | None = _option(None, "DIR", _text, "the run folder (default: reports/<time>-<agent>)")
    trials: int = _option(1, "K", _trials, "episodes per task")
    concurrency: int = _option(1, "N", _concurrency, "how many episodes of suites' tasks are in flight at once")
    max_steps: int | None = _option(None, "N", _count, "a step budget in place of each task's own", condition=True)
    seed: int | str = _option(
        0, "SEED", read_seed, "fresh instances of the tasks; secret if text or from 10000 (ODYSSEY_SEED)"
    )
    data: str | None = _option(None, "DIR", _text, "your copy of an original benchmark's data")
    sample: int | None = _option(None, "N", _count, "run N of the selected tasks, always the same ones")
    curriculum: str | None = _option(None, "WHOSE", _curriculum, "work: the original's sampling, for agent or human")
    shard: tuple[int, int] | None = _option(None, "I/N", _shard, "run one of N disjoint parts, counted from 1")
    resume: bool = _switch("keep the run folder's finished episodes, and run the rest")
    allow_changes: bool = _switch("resume or merge although the agent's code, its label or a hand-written test differs")
    price: tuple[float, ...] | None = _option(
        None, "IN,OUT[,CACHED[,CACHE_WRITE]]", _price, "prices per million tokens, in place of the model's known ones"
    )
    max_cost: float | None = _option(None, "AMOUNT", _amount, "stop, resumably, at this cost or if it is unknown")
    fail_under: float | None = _option(None, "RATE", _rate, "gate: the lowest pass rate allowed in any suite")
    baseline: str | None = _option(None, "RUN", _text, "gate: fail on a real drop from this run or results.jsonl")
    max_cost_ratio: float | None = _option(
        None, "TIMES", _ratio, "gate: fail if an episode costs more than this many times the baseline's"
    )
    alone: bool = _switch("run tasks by themselves: set aside any gate, sample, shard and run folder in the ini file")
    memory: str = _option("full", "MODE", _text, "what the agent is shown of the history", condition=True)
    top_k: int = _option(5, "K", _count, "how many pieces a memory store retrieves", condition=True)
    context_tokens: int | None = _option(None, "N", _count, "show at most this much of the history", condition=True)
    embedder: str = _option(
        "Xenova/all-MiniLM-L6-v2",
        "MODEL",
        _text,
        "what embeds a store: a fastembed model, a folder, or openai:MODEL",
        condition=True,
    )
    summarizer: str = _option(
        "extractive", "MODEL", _text, "what writes a store's summaries: extractive, or a served model", condition=True
    )
    memory_price: tuple[float, float, float] | None = _option(
        None, "EMBED,IN,OUT", _memory_price, "a store's prices per million embedded, read and written tokens"
    )
    history_tokens: int | None = _option(None, "N", _history, "stretch each history to this length", condition=True)
    observe: str | None = _option(
        None, "WHAT", _observe, "work: add html, screenshot or marks to observations", condition=True
    )
    rules: bool = _switch("arena and tenure: give the agent the hidden rules", condition=True)
    days: str = _option(
        "continuous", "HOW", _days, "in a task of many days: fresh calls the agent anew each morning", condition=True
    )
    sandbox: str = _option(
        "none", "KIND", _sandbox, "office: give the agent a shell, in bwrap or docker (default: none)", condition=True
    )
    sandbox_image: str | None = _option(
        None, "IMAGE", _text, "the docker sandbox's image, in place of the one built on first use", condition=True
    )
    option: tuple[tuple[str, str], ...] = _option(
        (), "NAME=VALUE", _pair, "an option of an environment from another package", condition=True
    )

    @property
    def own(self) -> dict[str, str]:
        """The options of other packages, as text by name."""
        return dict(self.option)

    @property
    def agent_arguments(self) -> dict[str, str]:
        return dict(self.agent_arg)

    def conditions(self) -> dict[str, Any]:
        """The conditions that differ from their defaults."""
        values = ((each, getattr(self, each.name)) for each in fields(self) if each.metadata["condition"])
        conditions = {each.name: value for each, value in values if value != each.default}
        conditions.pop("option", None)
        return conditions | self.own

    @classmethod
    def read(cls, given: Mapping[str, Any], flag: Callable[[str], str]) -> "Options":
        """From text as the user typed it, by option name. `flag` gives the name under which they know an option."""
        values: dict[str, Any] = {}
        for each in fields(cls):
            text, read = given.get(each.name), each.metadata["read"]
            if text is None:
                continue
            try:
                values[each.name] = tuple(map(read, text)) if each.default == () else read(text)
            except ValueError as wanted:
                shown = "" if each.default == () else f" {text}"  # an agent's arguments may hold a key
                raise OdysseyError(f"{flag(each.name)}{shown}: wanted {wanted}") from None
        if "sandbox_image" in values and values.get("sandbox") != "docker":
            raise OdysseyError(f"{flag('sandbox_image')} is for the docker sandbox: set {flag('sandbox')} to docker")
        return cls(**values)
