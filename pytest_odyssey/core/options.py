"""Every option is declared here, once. pytest's flags and ini keys and the `odyssey` command's flags are made from it.

pytest imports this module in every run on the machine, so it must stay light.
"""

from collections.abc import Callable, Mapping
from dataclasses import Field, dataclass, field, fields
from typing import Any

from pytest_odyssey.core import option_values as values
from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.seed import read_seed

CURRICULA = ("agent", "human")


def _option(default: Any, metavar: str, read: Callable[[str], Any], help: str, *, condition: bool = False) -> Any:
    """Declare an option that takes a value. `read` turns the typed text into that value.

    A condition is an option that changes what is measured, so runs that differ in it cannot be compared.
    """
    return field(default=default, metadata={"metavar": metavar, "read": read, "help": help, "condition": condition})


def _switch(help: str, *, condition: bool = False) -> Any:
    """Declare an option that takes no value, and is off unless it is given."""
    return field(default=False, metadata={"read": bool, "help": help, "condition": condition})


def is_switch(option: Field[Any]) -> bool:
    return option.default is False


def is_repeatable(option: Field[Any]) -> bool:
    """Say whether the option may be given many times. Its value is then a tuple."""
    return isinstance(option.default, tuple)


@dataclass(frozen=True, eq=False, repr=False)
class Options:
    """These are the options of one run. The field `max_steps` is the flag `--odyssey-max-steps`, and so on."""

    # The agent.
    agent: str | None = _option(
        None, "AGENT", values.text, "module:Name, path/file.py:Name, or a built-in such as oracle"
    )
    agent_arg: tuple[tuple[str, str], ...] = _option((), "KEY=VALUE", values.pair, "a keyword argument for the agent")
    agent_timeout: float = _option(
        1800.0, "SECONDS", values.seconds, "how long an agent may take over one episode, turn or day"
    )
    label: str | None = _option(None, "TEXT", values.text, "your own name for this version of the agent")
    exec_image: str | None = _option(None, "IMAGE", values.text, "run an exec: agent in a container of this image")

    # The run: where it is kept, and which episodes it plays.
    report: str | None = _option(None, "DIR", values.text, "the run folder (default: reports/<time>-<agent>)")
    trials: int = _option(1, "K", values.trials, "episodes per task")
    concurrency: int = _option(1, "N", values.concurrency, "how many episodes of suites' tasks are in flight at once")
    max_steps: int | None = _option(
        None, "N", values.count, "a step budget in place of each task's own", condition=True
    )
    seed: int | str = _option(
        0, "SEED", read_seed, "fresh instances of the tasks; secret if text or from 10000 (ODYSSEY_SEED)"
    )
    data: str | None = _option(None, "DIR", values.text, "your copy of an original benchmark's data")
    sample: int | None = _option(None, "N", values.count, "run N of the selected tasks, always the same ones")
    curriculum: str | None = _option(
        None, "WHOSE", values.one_of(*CURRICULA), "work: the original's sampling, for agent or human"
    )
    shard: tuple[int, int] | None = _option(None, "I/N", values.shard, "run one of N disjoint parts, counted from 1")
    resume: bool = _switch("keep the run folder's finished episodes, and run the rest")
    allow_changes: bool = _switch("resume or merge although the agent's code, its label or a hand-written test differs")

    # Cost, and the gates, which turn a run's score into an exit status.
    price: tuple[float, ...] | None = _option(
        None,
        "IN,OUT[,CACHED[,CACHE_WRITE]]",
        values.price,
        "prices per million tokens, in place of the model's known ones",
    )
    max_cost: float | None = _option(None, "AMOUNT", values.amount, "stop, resumably, at this cost or if it is unknown")
    fail_under: float | None = _option(None, "RATE", values.rate, "gate: the lowest pass rate allowed in any suite")
    baseline: str | None = _option(None, "RUN", values.text, "gate: fail on a real drop from this run or results.jsonl")
    max_cost_ratio: float | None = _option(
        None, "TIMES", values.ratio, "gate: fail if an episode costs more than this many times the baseline's"
    )
    alone: bool = _switch("run tasks by themselves: set aside any gate, sample, shard and run folder in the ini file")

    # What the agent is shown of the history: the user's chats that came before the task.
    memory: str = _option("full", "MODE", values.text, "what the agent is shown of the history", condition=True)
    top_k: int = _option(5, "K", values.count, "how many pieces a memory store retrieves", condition=True)
    context_tokens: int | None = _option(
        None, "N", values.count, "show at most this much of the history", condition=True
    )
    embedder: str = _option(
        "Xenova/all-MiniLM-L6-v2",
        "MODEL",
        values.text,
        "what embeds a store: a fastembed model, a folder, or openai:MODEL",
        condition=True,
    )
    summarizer: str = _option(
        "extractive",
        "MODEL",
        values.text,
        "what writes a store's summaries: extractive, or a served model",
        condition=True,
    )
    memory_price: tuple[float, float, float] | None = _option(
        None, "EMBED,IN,OUT", values.memory_price, "a store's prices per million embedded, read and written tokens"
    )
    history_tokens: int | None = _option(
        None, "N", values.history_length, "stretch each history to this length", condition=True
    )

    # The environments. A help text that starts with a name, such as "work:" (the service desk), is for that one alone.
    observe: str | None = _option(
        None, "WHAT", values.observation_parts, "work: add html, screenshot or marks to observations", condition=True
    )
    rules: bool = _switch("arena and tenure: give the agent the hidden rules", condition=True)
    days: str = _option(
        "continuous",
        "HOW",
        values.one_of("continuous", "fresh"),
        "in a task of many days: fresh calls the agent anew each morning",
        condition=True,
    )
    sandbox: str = _option(
        "none",
        "KIND",
        values.one_of("none", "bwrap", "docker"),
        "office: give the agent a shell, in bwrap or docker (default: none)",
        condition=True,
    )
    sandbox_image: str | None = _option(
        None, "IMAGE", values.text, "the docker sandbox's image, in place of the one built on first use", condition=True
    )
    option: tuple[tuple[str, str], ...] = _option(
        (), "NAME=VALUE", values.pair, "an option of an environment from another package", condition=True
    )

    @property
    def own(self) -> dict[str, str]:
        """The options that other packages' environments take through `--odyssey-option`, as text by name."""
        return dict(self.option)

    @property
    def agent_arguments(self) -> dict[str, str]:
        return dict(self.agent_arg)

    def conditions(self) -> dict[str, Any]:
        """Return the conditions that differ from their defaults, with the options of other packages."""
        changed = {}
        for option in fields(self):
            value = getattr(self, option.name)
            if option.metadata["condition"] and value != option.default:
                changed[option.name] = value
        changed.pop("option", None)  # each of those is listed under its own name
        return changed | self.own

    @classmethod
    def read(cls, given: Mapping[str, Any], flag: Callable[[str], str]) -> "Options":
        """Read the options from what the user typed, by option name. Raises OdysseyError for a wrong value.

        `flag` gives the name under which the user knows an option, for that message.
        """
        chosen: dict[str, Any] = {}
        for option in fields(cls):
            typed = given.get(option.name)
            if typed is not None:
                chosen[option.name] = _read_value(option, typed, flag)
        if "sandbox_image" in chosen and chosen.get("sandbox") != "docker":
            raise OdysseyError(f"{flag('sandbox_image')} is for the docker sandbox: set {flag('sandbox')} to docker")
        return cls(**chosen)


def _read_value(option: Field[Any], typed: Any, flag: Callable[[str], str]) -> Any:
    read = option.metadata["read"]
    try:
        if is_repeatable(option):
            return tuple(read(text) for text in typed)
        return read(typed)
    except ValueError as wanted:
        if is_repeatable(option):  # the text is not shown, since an agent's arguments may hold a key
            raise OdysseyError(f"{flag(option.name)}: wanted {wanted}") from None
        raise OdysseyError(f"{flag(option.name)} {typed}: wanted {wanted}") from None
