"""These functions give an episode's tools in the form that an agent framework takes.

Each imports its framework only when it is called. With `vision`, the model is shown the images that tools return.
"""

from typing import Any

from pytest_odyssey.agents.wording import prompt
from pytest_odyssey.core.episode import Episode

__all__ = ["for_langchain", "for_openai_agents", "for_pydantic_ai", "prompt"]


def for_openai_agents(episode: Episode, *, vision: bool = False) -> tuple[list[Any], dict[str, Any]]:
    """Return the tools for an `agents.Agent`, and the keyword arguments for `Runner.run`."""
    from pytest_odyssey.agents.adapters.openai_agents import adapt

    return adapt(episode, vision=vision)


def for_langchain(episode: Episode, *, vision: bool = False) -> tuple[list[Any], dict[str, Any]]:
    """Return the tools for a LangChain agent or a LangGraph graph, and the config for its `invoke`."""
    from pytest_odyssey.agents.adapters.langchain import adapt

    return adapt(episode, vision=vision)


def for_pydantic_ai(episode: Episode, *, vision: bool = False) -> tuple[list[Any], dict[str, Any]]:
    """Return the tools for a `pydantic_ai.Agent`, and the keyword arguments for its `run`."""
    from pytest_odyssey.agents.adapters.pydantic_ai import adapt

    return adapt(episode, vision=vision)
