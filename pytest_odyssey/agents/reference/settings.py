"""The reference agent's arguments, and what it assumes of each kind of world."""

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
    """An entry of `fixtures/agents/worlds.yaml`."""

    advice: str
    takes_answer: bool = True
    """A reply with no call ends the episode. Otherwise it is a mistake."""
    words_actions: bool = False
    """Its tasks say how an action is written as text, so text mode must not ask for another form."""
    example: list[dict[str, str]] = []
    defaults: dict[str, str] = {}
    paper: dict[str, str] = {}

    @classmethod
    def of(cls, kinds: Sequence[str], advice: str = "") -> "WorldPrompts":
        """From what an episode's environments say of themselves: our own their kinds, and any its own advice."""
        worlds = [cls(**material("agents/worlds.yaml")[kind]) for kind in dict.fromkeys(kinds or ["other"])]
        if len(worlds) == 1:
            return worlds[0].model_copy(update={"advice": advice or worlds[0].advice})
        # One world's example, or its way of writing actions, would mislead about the others.
        told = dict.fromkeys([*(world.advice for world in worlds), advice])
        return cls(advice="\n\n".join(filter(None, told)))


class AgentSettings(ModelSettings):
    preset: Literal["paper"] | None = None
    mode: Literal["tools", "text"] = "tools"
    vision: bool = False
    example: bool = False
    retries: NonNegativeInt = 3
    window: PositiveInt | None = None
    observations: PositiveInt | None = None
    slack: NonNegativeInt | None = None
    thoughts: bool = True
    max_repeats: PositiveInt | None = None
    max_prompt_tokens: PositiveInt | None = None

    @classmethod
    def read(cls, arguments: Mapping[str, str], world: WorldPrompts | None = None) -> "AgentSettings":
        """What the user typed wins over the preset, and an empty value takes a setting away."""
        given = {name: value.strip() for name, value in arguments.items()}
        if world:
            given = world.defaults | (world.paper if given.get("preset") else {}) | given
        try:
            return cls.model_validate({k: v for k, v in given.items() if v or k not in cls.model_fields})
        except pydantic.ValidationError as error:
            problem = error.errors()[0]
        name = str(problem["loc"][0])
        if problem["type"] == "missing":
            raise OdysseyError("name a model, as in openai:gpt-6.2-sol")
        if problem["type"] == "extra_forbidden":
            near = difflib.get_close_matches(name, cls.model_fields, n=1)
            hint = f"did you mean {near[0]}?" if near else f"it takes {', '.join(cls.model_fields)}"
            raise OdysseyError(f"there is no --agent-arg {name}; {hint}")
        raise OdysseyError(f"--agent-arg {name}: {problem_of(problem)}")
