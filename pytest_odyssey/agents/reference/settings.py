"""This module holds the reference agent's settings, and what it tells the model about each kind of environment."""

import difflib
from collections.abc import Mapping, Sequence
from typing import Literal

import pydantic
from pydantic import BaseModel, NonNegativeInt, PositiveInt

from pytest_odyssey.agents.wire.settings import ModelSettings
from pytest_odyssey.core.errors import OdysseyError
from pytest_odyssey.core.resources import material
from pytest_odyssey.core.validation import problem_of


class WorldPrompts(BaseModel):
    """These are the prompts and default settings for one kind of environment, from `fixtures/agents/worlds.yaml`."""

    advice: str
    takes_answer: bool = True
    """Whether a reply with no call ends the episode. Otherwise it is a mistake."""
    # Read "words" as a verb: the task puts its actions into words.
    words_actions: bool = False
    """Whether the tasks say how to write an action as text, so that text mode must not ask for another form."""
    example: list[dict[str, str]] = []
    """The steps of a worked example."""
    defaults: dict[str, str] = {}
    paper: dict[str, str] = {}
    """The settings of the original benchmark's paper, for `preset=paper`."""

    @classmethod
    def of(cls, kinds: Sequence[str], advice: str = "") -> "WorldPrompts":
        """Return the prompts for an episode, given the kinds of its built-in environments and any advice of its own."""
        distinct_kinds = dict.fromkeys(kinds or ["other"])
        entries = [cls(**material("agents/worlds.yaml")[kind]) for kind in distinct_kinds]
        if len(entries) == 1:
            [entry] = entries
            return entry.model_copy(update={"advice": advice or entry.advice})

        # One environment's example, or its way of writing actions, would mislead about the others. Only advice stays.
        paragraphs = [entry.advice for entry in entries] + [advice]
        distinct_paragraphs = dict.fromkeys(paragraph for paragraph in paragraphs if paragraph)
        return cls(advice="\n\n".join(distinct_paragraphs))


class AgentSettings(ModelSettings):
    """These are the reference agent's `--agent-arg` settings, beside those of its model."""

    preset: Literal["paper"] | None = None
    mode: Literal["tools", "text"] = "tools"
    """Whether the model makes native tool calls, or writes its calls as text."""
    vision: bool = False
    example: bool = False
    """Whether the system prompt has a worked example."""
    retries: NonNegativeInt = 3
    """How often an unusable reply is asked for again before it costs a step."""
    # An exchange is one reply of the model, with the observations that it led to.
    window: PositiveInt | None = None
    """How many of the latest exchanges are sent."""
    observations: PositiveInt | None = None
    """How many of the latest observations are sent whole."""
    slack: NonNegativeInt | None = None
    """By how many exchanges `window` and `observations` may be exceeded, so that the prompt stays cached."""
    thoughts: bool = True
    """Whether the text around the model's calls is shown to it again."""
    max_repeats: PositiveInt | None = None
    """The agent stops after making the same move this many times in a row."""
    max_prompt_tokens: PositiveInt | None = None

    @classmethod
    def read(cls, arguments: Mapping[str, str], prompts: WorldPrompts | None = None) -> "AgentSettings":
        """Parse the user's arguments, which win over the preset and the defaults. An empty one unsets its setting."""
        typed = {name: value.strip() for name, value in arguments.items()}
        values: dict[str, str] = {}
        if prompts:
            values |= prompts.defaults
            if typed.get("preset"):
                values |= prompts.paper
        values |= typed
        for name in cls.model_fields:
            if values.get(name) == "":
                del values[name]
        try:
            return cls.model_validate(values)
        except pydantic.ValidationError as error:
            raise OdysseyError(cls._explain(error)) from None

    @classmethod
    def _explain(cls, error: pydantic.ValidationError) -> str:
        problem = error.errors()[0]
        name = str(problem["loc"][0])
        if problem["type"] == "missing":  # only the model has no default
            return "name a model, as in openai:gpt-6.2-sol"
        if problem["type"] == "extra_forbidden":
            similar = difflib.get_close_matches(name, cls.model_fields, n=1)
            hint = f"did you mean {similar[0]}?" if similar else f"it takes {', '.join(cls.model_fields)}"
            return f"there is no --agent-arg {name}; {hint}"
        return f"--agent-arg {name}: {problem_of(problem)}"
